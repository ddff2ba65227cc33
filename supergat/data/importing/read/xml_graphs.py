"""GraphML and GEXF, in any namespace and at any depth of nesting.

networkx's readers hold the whole document in memory, know only some namespaces and types, and
pass over the nodes in a closed group.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import cell_text
from supergat.data.importing.choices import Log
from supergat.data.importing.read.builder import Builder
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables

_BLOCK = 2**16
_DATE = re.compile(r"\d{4}[-/]\d")
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: _TRUTH[text.strip().lower()],
}


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _typed(text: str | None, kind: str) -> Any:
    """A value that is not of its declared type stays text."""
    text = text or ""
    with suppress(KeyError, ValueError):
        return _TYPES[kind](text)
    is_list = kind.startswith(("list", "vector")) and text.strip()
    return f"[{text.strip().strip('[]')}]" if is_list else text


def _elements(text: str, builder: Builder) -> Iterator[tuple[str, Element, Element]]:
    """Each tag, element and parent as it closes. Nodes and edges are then let go."""
    parser: Any = XMLPullParser(("start", "end"))
    path = [Element("document")]
    for start in range(0, len(text), _BLOCK):
        builder.log.report(f"Reading {builder.file}", start / len(text))
        parser.feed(text[start : start + _BLOCK])
        for event, element in parser.read_events():
            if event == "start":
                path.append(element)
                continue
            yield (tag := _tag(element)), path.pop(), path[-1]
            if tag in ("node", "edge"):
                path[-1].remove(element)
            if tag == "node" and _tag(path[-2]) == "node":
                builder.groups.add(cell_text(path[-2].get("id")))
    parser.close()


def _drawn(data: Element) -> dict[str, Any]:
    """What yEd keeps among its drawing instructions."""
    found: dict[str, Any] = {}
    for part in data.iter():
        if _tag(part) == "NodeLabel" and (part.text or "").strip():
            found.setdefault("label", part.text)
        elif _tag(part) in ("Shape", "GenericNode"):
            found["shape_type"] = part.get("type") or part.get("configuration")
    return found


def _period(value: Element) -> list[float]:
    """When a GEXF value starts to hold, and when it ends."""
    start = value.get("start") or value.get("startopen") or value.get("timestamp") or "-inf"
    end = value.get("end") or value.get("endopen") or "inf"
    return [pd.Timestamp(x).timestamp() if _DATE.match(x) else float(x) for x in (start, end)]


def _attributes(element: Element, keys: dict[Any, tuple[str, str]], log: Log) -> dict[str, Any]:
    """From GraphML's data or GEXF's attvalues."""
    found: dict[str, Any] = {}
    for child in element:
        if _tag(child) == "data":
            name, kind = keys.get(child.get("key"), (child.get("key", ""), ""))
            found |= _drawn(child) if len(child) else {name: _typed(child.text, kind)}
        for value in sorted(child, key=_period) if _tag(child) == "attvalues" else ():
            code = value.get("for") or value.get("id", "")
            name, kind = keys.get((_tag(element), code), (code, ""))
            if name in found:
                log.note(f"{name} changes over time; its latest value was taken.")
            found[name] = _typed(value.get("value"), kind)
    return found


def read_xml(upload: Upload, log: Log) -> GraphTables:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", upload.content)
    text = upload.text(declared[1].decode() if declared else None).lstrip()
    if "<!ENTITY" in text:
        raise DataError(f"{upload.name} declares XML entities, which can expand without limit.")
    limits.require_graph_size(text.count("<node "), text.count("<edge "))
    builder, keys = Builder(upload.name, log), dict[Any, tuple[str, str]]()
    defaults: dict[str, dict[str, Any]] = defaultdict(dict)
    for tag, element, parent in _elements(text, builder):
        get = element.attrib.get
        if tag == "edge":
            weight = {"weight": get("weight")} if get("weight") else {}
            found = defaults[tag] | weight | _attributes(element, keys, log)
            builder.add_edge(cell_text(get("source")), cell_text(get("target")), found)
        elif tag == "node":
            builder.groups.add(cell_text(get("id") if get("yfiles.foldertype") else get("pid")))
            labels = {"labels": get("labels")} if get("labels") else {}  # Neo4j's
            found = defaults["all"] | defaults[tag] | labels | _attributes(element, keys, log)
            if get("label"):
                found.setdefault("name" if "label" in found else "label", get("label"))
            builder.add_node(cell_text(get("id")), found)
        elif tag in ("key", "attribute"):  # GraphML's and GEXF's
            owner = get("for", "all") if tag == "key" else parent.get("class", "node")
            name = get("attr.name") or get("title") or get("id", "")
            kind = "list" if get("attr.list") else get("attr.type") or get("type", "").lower()
            keys[get("id") if tag == "key" else (owner, get("id"))] = name, kind
            if (default := element.findtext("{*}default")) is not None:
                defaults[owner][name] = _typed(default, kind)
        elif tag in ("nodes", "edges"):
            builder.declared[tag] = get("count")
        elif tag == "hyperedge":
            raise DataError(f"{upload.name} has hyperedges. Replace each with edges of two ends.")
        elif tag == "graph" and _tag(parent) != "node":
            builder.declared = {x: get(f"parse.{x}") for x in ("nodes", "edges")} | builder.declared
            if text.count("<graph ") > 1 + len(builder.groups - {""}):
                log.note(f"{upload.name} holds several graphs; only the first was read.")
            break
    return builder.tables()
