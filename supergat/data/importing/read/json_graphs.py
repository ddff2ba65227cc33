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
        at_end = re.fullmatch(r'"[^"]*|[\w.+-]*', error.doc[error.pos :])
        raise (EOFError() if at_end else error) from None


def _unwrapped(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {"id": record}
    for name in ("data", "attributes", "metadata", "properties"):
        if isinstance(record.get(name), dict):
            outer = ("id", "key", "label", "source", "target", "weight")
            return record[name] | {key: record[key] for key in outer if key in record}
    return record


def _records(value: Any, name: str) -> list[dict[str, Any]]:
    """From a list of objects, or from an object whose keys are ids."""
    if isinstance(value, dict):
        records = (_unwrapped(x) if isinstance(x, dict) else {name: x} for x in value.values())
        return [{"id": node} | record for node, record in zip(value, records, strict=True)]
    return [_unwrapped(record) for record in value]


def _ends(link: Any) -> list[str]:
    if isinstance(link, dict):
        names = ("from", "to") if "to" in link and "target" not in link else ("source", "target")
        link = [link[name] for name in names]
    return [cell_text(end["id"] if isinstance(end, dict) else end) for end in link[:2]]


def _node_ids(file: str, nodes: list[dict[str, Any]], linked: set[str], log: Log) -> list[str]:
    """Links name an id, a key or a name, or else count the nodes from 0."""
    common = [name for name in ("id", "key", "name", "label") if all(name in x for x in nodes)]
    options = {name: [cell_text(node[name]) for node in nodes] for name in common}
    options["place in the list, from 0"] = list(map(str, range(len(nodes))))
    name = max(options, key=lambda name: len(linked.intersection(options[name])))
    if "id" in options and 2 * len(linked.intersection(options["id"])) > len(linked):
        name = "id" if linked.difference(options[name]) else name
    log.note(f"The links of {file} name each node by its {name}.")
    for node in nodes if name == "id" else ():
        del node["id"]
    return options[name]


def read_node_link(upload: Upload, log: Log) -> GraphTables:
    file, document = upload.name, _load(upload)
    if isinstance(document, list) and document:  # of edges alone
        document = {"edges": document}
    for wrapper in ("elements", "graph"):
        if "nodes" not in document and isinstance(document.get(wrapper), dict):
            document = document[wrapper]
    nodes = _records(document.get("nodes", []), "value")
    links = document.get("links") or document.get("edges")
    if "adjacency" in document:
        lists = zip(nodes, document["adjacency"], strict=True)
        links = [x | {"source": node["id"], "target": x["id"]} for node, row in lists for x in row]
    if not links:
        raise DataError(
            f"{file} is JSON, but not a node-link graph: it needs a list of links or edges, each "
            f"with a source and a target, and it has {examples(list(document), 8) or 'nothing'}."
        )
    links = [_unwrapped(link) if isinstance(link, dict) else link for link in links]
    pairs, builder = list(map(_ends, links)), Builder(file, log)
    if nodes:
        ids = _node_ids(file, nodes, {end for pair in pairs for end in pair}, log)
        for node, attributes in zip(ids, nodes, strict=True):
            builder.add_node(node, attributes)
    for link, (source, target) in zip(links, pairs, strict=True):
        builder.add_edge(source, target, link if isinstance(link, dict) else {})
    return builder.tables()


def read_json_table(upload: Upload) -> Table:
    document = _load(upload)
    document = document.get("nodes", document) if isinstance(document, dict) else document
    limits.require_rows(upload.name, len(document), of_edges=False)
    records = _records(document, upload.name.partition(".")[0])
    if not (cells := attribute_columns(records, upload.name)):
        raise DataError(f"{upload.name} is empty.")
    return Table.of(upload.name, cells, "entry")
