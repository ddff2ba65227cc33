"""A graph file's nodes and edges, collected into tables."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import cell_text, counting, positions, typed
from supergat.data.importing.choices import Log
from supergat.data.importing.table import FROM_ZERO, GraphTables, Table, key


def numbered_graph(file: str, size: int, pairs: np.ndarray, names: Any = ()) -> GraphTables:
    """From a matrix. Without names its nodes count from 1, unless a node table counts from 0."""
    ids = {"id": names} if names else {"id": counting(1, size), FROM_ZERO: counting(0, size)}
    edges = Table.of(file, {"source": pairs[:, 0], "target": pairs[:, 1], "weight": 1}, "edge")
    return GraphTables(edges, Table.of(file, ids, "node"))


def _flat(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if not isinstance(value, list | tuple):
        return value
    return [x for item in map(_flat, value) for x in (item if isinstance(item, list) else [item])]


def attribute_columns(records: Sequence[Mapping[Any, Any]], file: str) -> dict[str, pd.Series]:
    """Dicts, which hold drawing instructions, are left out."""
    names = {name: 0 for x in records for name, value in x.items() if not isinstance(value, dict)}
    limits.require_cells(file, len(records) * len(names))
    columns = {}
    for name in names:
        values = [None if (value := _flat(x.get(name))) == "" else value for x in records]
        lengths = {len(value) for value in values if isinstance(value, list)} - {0}
        if lengths <= {1}:
            values = [next(iter(x), None) if isinstance(x, list) else x for x in values]
        else:  # GML writes a list of one as a plain value
            values = [x if isinstance(x, list | None) else [x] for x in values]
        columns[str(name)] = typed(pd.Series(values, dtype=object))
    return columns


class Builder:
    """Collects nodes and edges as a parser meets them."""

    def __init__(self, file: str, log: Log) -> None:
        self.file, self.log = file, log
        self.nodes: dict[str, dict[Any, Any]] = {}
        self.ends, self.weights = list[str](), list[Any]()
        self.groups: set[str] = set()  # nodes that hold other nodes
        self.edge_attributes: dict[str, Any] = {}
        self.declared: dict[str, Any] = {}

    def add_node(self, node: str, attributes: dict[Any, Any]) -> None:
        known = self.nodes.setdefault(node, attributes)
        if known is not attributes:
            if any(known.get(name, value) != value for name, value in attributes.items()):
                raise DataError(f"{self.file} lists the node {node!r} again, with other values.")
            known |= attributes

    def add_edge(self, source: str, target: str, attributes: Mapping[Any, Any]) -> None:
        self.ends += sys.intern(source), sys.intern(target)  # ends come by the million
        found = (attributes[x] for x in ("weight", "Weight", "value") if x in attributes)
        self.weights.append(next(found, None))
        self.edge_attributes |= attributes

    def tables(self) -> GraphTables:
        linked = dict.fromkeys(self.ends)
        listed = [node for node in self.nodes if node in linked or node not in self.groups]
        ids = pd.Series(listed + [node for node in linked if node not in self.nodes], dtype="str")
        limits.require_graph_size(len(ids))
        if "" in linked or "" in self.nodes:
            raise DataError(f"{self.file} has a node without an id, or an edge without an end.")
        if boxes := len(self.nodes) - len(listed):
            self.log.note(f"{boxes:,} group(s) that only hold other nodes were left out.")
        if ignored := [str(x) for x in self.edge_attributes if x not in ("id", "source", "target")]:
            self.log.note(f"Ignored on the edges: {', '.join(ignored[:8])}.")
        found = attribute_columns([self.nodes.get(node, {}) for node in ids.tolist()], self.file)
        columns = {"id": ids} | {"id attribute" if key(x) == "id" else x: found[x] for x in found}
        places, weights = positions(self.ends, ids), typed(pd.Series(self.weights, dtype=object))
        ends = {"source": places[::2], "target": places[1::2], "weight": weights}
        declared = {} if self.groups - {""} else self.declared  # groups count their own nodes
        nodes = Table.of(self.file, columns, "node", declared={"nodes": len(listed)})
        return GraphTables(Table.of(self.file, ends, "edge", declared=declared), nodes)


def read_networkx(graph: Any, log: Log) -> GraphTables:
    limits.require_graph_size(len(graph), graph.number_of_edges() // (1 + graph.is_directed()))
    builder = Builder("the networkx graph", log)
    ids = {node: cell_text(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise DataError("The networkx graph has different nodes whose ids read the same as text.")
    for node, attributes in graph.nodes(data=True):
        builder.add_node(ids[node], graph.graph.get("node_default", {}) | attributes)
    for source, target, attributes in graph.edges(data=True):
        builder.add_edge(ids[source], ids[target], attributes)
    return builder.tables()
