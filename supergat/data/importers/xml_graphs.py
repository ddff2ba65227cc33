"""GraphML and GEXF, in any namespace and at any depth of nesting.

networkx's readers hold the whole document in memory, know only some namespaces and types, and
pass over the nodes in a closed group.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importers.choices import Log
from supergat.data.importers.network import Builder, Network
from supergat.data.importers.table import cell_text
from supergat.data.importers.upload import Upload

_BLOCK = 2**16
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


def _elements(upload: Upload, builder: Builder) -> Iterator[tuple[str, Element, Element]]:
    """Each tag, element and parent as it closes. Nodes and edges are then let go."""
    content, report = upload.content.lstrip(), upload.progress(builder.log)
    if re.search(rb"<\0?!\0?E\0?N\0?T\0?I\0?T\0?Y", content):
        raise DataError(f"{upload.name} declares XML entities, which can expand without limit.")
    limits.require_graph_size(content.count(b"<node "), content.count(b"<edge "))
    parser: Any = XMLPullParser(("start", "end"))
    path = [Element("document")]
    holders: list[str] = []
    for start in range(0, len(content), _BLOCK):
        if not start % (16 * _BLOCK):
            report(start)
        parser.feed(content[start : start + _BLOCK])
        for event, element in parser.read_events():
            tag = _tag(element)
            if event == "start":
                path.append(element)
                if tag == "node":
                    builder.groups.update(holders[-1:])
                    holders.append(cell_text(element.get("id")))
                continue
            yield tag, path.pop(), path[-1]
            if tag in ("node", "edge"):
                path[-1].remove(element)
            if tag == "node":
                holders.pop()
    parser.close()


def _add_edge(builder: Builder, edge: Element, attributes: list[str]) -> None:
    builder.add_edge(cell_text(edge.get("source")), cell_text(edge.get("target")), attributes)


def _drawn(data: Element) -> dict[str, Any]:
    """What yEd keeps among its drawing instructions."""
    found: dict[str, Any] = {}
    for part in data.iter():
        if _tag(part) == "NodeLabel" and (part.text or "").strip():
            found.setdefault("label", part.text)
        elif _tag(part) in ("Shape", "GenericNode"):
            found["shape_type"] = part.get("type") or part.get("configuration")
    return found


def read_graphml(upload: Upload, log: Log) -> Network:
    builder = Builder(upload.name, log)
    keys: dict[str | None, tuple[str, str]] = {}
    defaults: dict[str, Any] = {}

    def attributes(element: Element) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for data in (child for child in element if _tag(child) == "data"):
            name, kind = keys.get(data.get("key"), (data.get("key", ""), ""))
            found |= _drawn(data) if len(data) else {name: _typed(data.text, kind)}
        return found

    for tag, element, parent in _elements(upload, builder):
        if tag == "edge":
            _add_edge(builder, element, list(attributes(element)))
        elif tag == "node":
            if element.get("yfiles.foldertype"):
                builder.groups.add(cell_text(element.get("id")))
            labels = {"labels": element.get("labels")} if element.get("labels") else {}  # Neo4j's
            builder.add_node(cell_text(element.get("id")), defaults | labels | attributes(element))
        elif tag == "key":
            name = element.get("attr.name") or element.get("id", "")
            kind = "list" if element.get("attr.list") else element.get("attr.type", "")
            keys[element.get("id")] = name, kind
            default = element.findtext("{*}default")
            if default is not None and element.get("for", "all") in ("node", "all"):
                defaults[name] = _typed(default, kind)
        elif tag == "hyperedge":
            raise DataError(f"{upload.name} has hyperedges. Replace each with edges of two ends.")
        elif tag == "graph" and _tag(parent) != "node":
            builder.directed = element.get("edgedefault") == "directed"
            if upload.content.count(b"<graph ") > 1 + len(builder.groups):
                log.note(f"{upload.name} holds several graphs; only the first was read.")
            break
    return builder.network()


def read_gexf(upload: Upload, log: Log) -> Network:
    builder = Builder(upload.name, log)
    keys: dict[tuple[str, str | None], tuple[str, str]] = {}
    defaults: dict[str, Any] = {}

    def attributes(element: Element) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for value in (x for child in element if _tag(child) == "attvalues" for x in child):
            code = value.get("for") or value.get("id", "")
            name, kind = keys.get((_tag(element), code), (code, ""))
            if name in found:
                log.note(f"{upload.name}: {name} changes over time; its last value was taken.")
            found[name] = _typed(value.get("value"), kind)
        return found

    for tag, element, parent in _elements(upload, builder):
        if tag == "edge":
            weight = ["weight"] if element.get("weight") else []
            _add_edge(builder, element, [*weight, *attributes(element)])
        elif tag == "node":
            builder.groups.add(cell_text(element.get("pid")))
            found = defaults | attributes(element)
            found.setdefault("name" if "label" in found else "label", element.get("label"))
            builder.add_node(cell_text(element.get("id")), found)
        elif tag == "attribute":
            name, kind = element.get("title") or element.get("id", ""), element.get("type", "")
            keys[parent.get("class", "node"), element.get("id")] = name, kind.lower()
            default = element.findtext("{*}default")
            if default is not None and parent.get("class", "node") == "node":
                defaults[name] = _typed(default, kind)
        elif tag == "graph":
            builder.directed = element.get("defaultedgetype") == "directed"
    return builder.network()
