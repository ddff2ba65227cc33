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
    """Return a value as its declared type, or as text if it is not of that type."""
    text = text or ""
    with suppress(KeyError, ValueError):
        return _TYPES[kind](text)
    is_list = kind.startswith(("list", "vector")) and text.strip()
    if is_list:
        return f"[{text.strip().strip('[]')}]"
    return text


def _elements(text: str, builder: Builder) -> Iterator[tuple[str, Element, Element]]:
    """Yield each tag, element and parent as it closes. Nodes and edges are then let go."""
    parser: Any = XMLPullParser(("start", "end"))
    path = [Element("document")]
    for start in range(0, len(text), _BLOCK):
        builder.log.report(f"Reading {builder.file}", start / len(text))
        parser.feed(text[start : start + _BLOCK])
        for event, element in parser.read_events():
            if event == "start":
                path.append(element)
                continue
            path.pop()
            tag = _tag(element)
            yield tag, element, path[-1]
            if tag in ("node", "edge"):
                path[-1].remove(element)
            if tag == "node" and _tag(path[-2]) == "node":
                builder.groups.add(cell_text(path[-2].get("id")))
    parser.close()


def _drawn(data: Element) -> dict[str, Any]:
    """Return the label and the shape that yEd keeps among its drawing instructions."""
    values: dict[str, Any] = {}
    for part in data.iter():
        if _tag(part) == "NodeLabel" and (part.text or "").strip():
            values.setdefault("label", part.text)
        elif _tag(part) in ("Shape", "GenericNode"):
            values["shape_type"] = part.get("type") or part.get("configuration")
    return values


def _moment(text: str) -> float:
    if _DATE.match(text):
        return pd.Timestamp(text).timestamp()
    return float(text)


def _period(value: Element) -> tuple[float, float]:
    """Return when a GEXF value starts to hold, and when it ends."""
    start = value.get("start") or value.get("startopen") or value.get("timestamp") or "-inf"
    end = value.get("end") or value.get("endopen") or "inf"
    return _moment(start), _moment(end)


class _Reader:
    """Adds a document's elements to a builder, with the attributes that it has declared so far."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        # An attribute's name and type, by its id in GraphML and by (owner, id) in GEXF.
        self.keys: dict[Any, tuple[str, str]] = {}
        self.defaults: dict[str, dict[str, Any]] = defaultdict(dict)  # "node", "edge" or "all"

    def declare(self, tag: str, element: Element, parent: Element) -> None:
        """Take in GraphML's key or GEXF's attribute."""
        get = element.attrib.get
        code: Any = get("id")
        if tag == "key":
            owner = get("for", "all")
        else:
            owner = parent.get("class", "node")
            code = owner, code
        name = get("attr.name") or get("title") or get("id", "")
        kind = get("attr.type") or get("type", "").lower()
        if get("attr.list"):
            kind = "list"
        self.keys[code] = name, kind
        default = element.findtext("{*}default")
        if default is not None:
            self.defaults[owner][name] = _typed(default, kind)

    def _attributes(self, element: Element) -> dict[str, Any]:
        """Return the values in GraphML's data or GEXF's attvalues."""
        values: dict[str, Any] = {}
        for child in element:
            tag = _tag(child)
            if tag == "data" and len(child):
                values.update(_drawn(child))
            elif tag == "data":
                name, kind = self.keys.get(child.get("key"), (child.get("key", ""), ""))
                values[name] = _typed(child.text, kind)
            elif tag == "attvalues":
                for value in sorted(child, key=_period):
                    code = value.get("for") or value.get("id", "")
                    name, kind = self.keys.get((_tag(element), code), (code, ""))
                    if name in values:
                        note = f"{name} changes over time; its latest value was taken."
                        self.builder.log.note(note)
                    values[name] = _typed(value.get("value"), kind)
        return values

    def add_edge(self, element: Element) -> None:
        get = element.attrib.get
        values = dict(self.defaults["edge"])
        if get("weight"):
            values["weight"] = get("weight")
        values.update(self._attributes(element))
        self.builder.add_edge(cell_text(get("source")), cell_text(get("target")), values)

    def add_node(self, element: Element) -> None:
        """Add a node, and remember the group that it is or that it is in."""
        get = element.attrib.get
        group = get("id") if get("yfiles.foldertype") else get("pid")
        self.builder.groups.add(cell_text(group))
        values = self.defaults["all"] | self.defaults["node"]
        if get("labels"):  # Neo4j's
            values["labels"] = get("labels")
        values.update(self._attributes(element))
        if get("label"):
            column = "name" if "label" in values else "label"
            values.setdefault(column, get("label"))
        self.builder.add_node(cell_text(get("id")), values)


def read_xml(upload: Upload, log: Log) -> GraphTables:
    """Read the first graph of a GraphML or GEXF file."""
    declaration = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", upload.content)
    encoding = declaration[1].decode() if declaration else "UTF-8"
    text = upload.text(encoding).lstrip()
    if "<!ENTITY" in text:
        raise DataError(f"{upload.name} declares XML entities, which can expand without limit.")
    limits.require_graph_size(text.count("<node "), text.count("<edge "))
    builder = Builder(upload.name, log)
    reader = _Reader(builder)
    for tag, element, parent in _elements(text, builder):
        if tag == "edge":
            reader.add_edge(element)
        elif tag == "node":
            reader.add_node(element)
        elif tag in ("key", "attribute"):
            reader.declare(tag, element, parent)
        elif tag in ("nodes", "edges"):
            builder.declared[tag] = element.get("count")
        elif tag == "hyperedge":
            raise DataError(f"{upload.name} has hyperedges. Replace each with edges of two ends.")
        elif tag == "graph" and _tag(parent) != "node":
            for what in ("nodes", "edges"):
                builder.declared.setdefault(what, element.get(f"parse.{what}"))
            if text.count("<graph ") > 1 + len(builder.groups - {""}):
                builder.note_further_graphs()
            break
    return builder.tables()
