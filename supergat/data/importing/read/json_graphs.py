"""Node-link JSON as networkx, D3, Cytoscape and others write it, and JSON as a table."""

import json
import re
from typing import Any

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import cell_text
from supergat.data.importing.choices import Log, examples
from supergat.data.importing.read.builder import Builder, attribute_columns
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables, Table


def _load(upload: Upload) -> Any:
    """Parse JSON or JSON lines, unless counting its keys shows that it is too large."""
    content = upload.content
    edges = content.count(b'"target"') + content.count(b'"to"')
    if b'"adjacency"' not in content:  # parsed, a file takes ten times its size
        limits.require_graph_size(content.count(b'"id"') - edges, edges)
        limits.require_graph_size(content.count(b'"name"') - edges)
    text = upload.text().rstrip()
    try:
        if upload.suffix in (".jsonl", ".ndjson"):
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        return json.loads(text)
    except json.JSONDecodeError as error:
        if re.fullmatch(r'"[^"]*|[\w.+-]*', error.doc[error.pos :]):  # within the last value
            raise EOFError from None
        raise


def _unwrapped(record: Any) -> dict[str, Any]:
    """Return a node or an edge as one flat object, also where its values have a wrapper."""
    if not isinstance(record, dict):
        return {"id": record}
    for name in ("data", "attributes", "metadata", "properties"):
        if isinstance(record.get(name), dict):
            outer = ("id", "key", "label", "source", "target", "weight")
            return record[name] | {key: record[key] for key in outer if key in record}
    return record


def _records(value: Any, name: str) -> list[dict[str, Any]]:
    """Read a list of objects, or an object whose keys are ids and whose plain values get `name`."""
    if not isinstance(value, dict):
        return [_unwrapped(record) for record in value]
    records = []
    for node, item in value.items():
        attributes = _unwrapped(item) if isinstance(item, dict) else {name: item}
        records.append({"id": node} | attributes)
    return records


def _ends(link: Any) -> list[str]:
    """Return the ids of a link's two ends."""
    if isinstance(link, dict):
        names = ("source", "target")
        if "to" in link and "target" not in link:
            names = ("from", "to")
        link = [link[name] for name in names]
    return [cell_text(end["id"] if isinstance(end, dict) else end) for end in link[:2]]


def _node_ids(file: str, nodes: list[dict[str, Any]], linked: set[str], log: Log) -> list[str]:
    """Return what the links call the nodes: an id, a key, a name, or a place from 0."""
    options = {}
    for name in ("id", "key", "name", "label"):
        if all(name in node for node in nodes):
            options[name] = [cell_text(node[name]) for node in nodes]
    options["place in the list, from 0"] = list(map(str, range(len(nodes))))
    name = max(options, key=lambda name: len(linked.intersection(options[name])))
    ids_mostly_fit = 2 * len(linked.intersection(options.get("id", ()))) > len(linked)
    if ids_mostly_fit and linked.difference(options[name]):  # only a perfect fit beats the ids
        name = "id"
    log.note(f"The links of {file} name each node by its {name}.")
    if name == "id":
        for node in nodes:
            del node["id"]
    return options[name]


def read_node_link(upload: Upload, log: Log) -> GraphTables:
    """Read a graph with a list of nodes and a list of links, or an adjacency for each node."""
    file = upload.name
    document = _load(upload)
    if isinstance(document, list) and document:  # of edges alone
        document = {"edges": document}
    for wrapper in ("elements", "graph"):
        if "nodes" not in document and isinstance(document.get(wrapper), dict):
            document = document[wrapper]
    nodes = _records(document.get("nodes", []), "value")
    links = document.get("links") or document.get("edges")
    if "adjacency" in document:
        links = [
            neighbour | {"source": node["id"], "target": neighbour["id"]}
            for node, neighbours in zip(nodes, document["adjacency"], strict=True)
            for neighbour in neighbours
        ]
    if not links:
        raise DataError(
            f"{file} is JSON, but not a node-link graph: it needs a list of links or edges, each "
            f"with a source and a target, and it has {examples(list(document), 8) or 'nothing'}."
        )
    links = [_unwrapped(link) if isinstance(link, dict) else link for link in links]
    pairs = list(map(_ends, links))
    builder = Builder(file, log)
    if nodes:
        ids = _node_ids(file, nodes, {end for pair in pairs for end in pair}, log)
        for node, attributes in zip(ids, nodes, strict=True):
            builder.add_node(node, attributes)
    for link, (source, target) in zip(links, pairs, strict=True):
        attributes = link if isinstance(link, dict) else {}
        builder.add_edge(source, target, attributes)
    return builder.tables()


def read_json_table(upload: Upload) -> Table:
    """Read JSON as a node table."""
    document = _load(upload)
    if isinstance(document, dict):
        document = document.get("nodes", document)
    limits.require_rows(upload.name, len(document), of_edges=False)
    records = _records(document, upload.name.partition(".")[0])
    columns = attribute_columns(records, upload.name)
    if not columns:
        raise DataError(f"{upload.name} is empty.")
    return Table.of(upload.name, columns, "entry")
