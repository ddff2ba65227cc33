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
    """Make tables of a matrix's entries. Unnamed nodes count from 1, or from 0 if a table does."""
    ids = {"id": names} if names else {"id": counting(1, size), FROM_ZERO: counting(0, size)}
    edges = Table.of(file, {"source": pairs[:, 0], "target": pairs[:, 1], "weight": 1}, "edge")
    return GraphTables(edges, Table.of(file, ids, "node"))


def _flat(value: Any) -> Any:
    """Return an array, a set or nested lists as one list, and any other value as it is."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if not isinstance(value, list | tuple):
        return value
    items = []
    for item in map(_flat, value):
        if isinstance(item, list):
            items += item
        else:
            items.append(item)
    return items


def _attribute_column(records: Sequence[Mapping[Any, Any]], name: Any) -> pd.Series:
    """Return one attribute of all records, either all as lists or all as single values."""
    values = [_flat(record.get(name)) for record in records]
    values = [None if value == "" else value for value in values]
    if any(isinstance(value, list) and len(value) > 1 for value in values):
        # GML writes a list of one as a plain value.
        values = [value if isinstance(value, list | None) else [value] for value in values]
    else:
        values = [next(iter(value), None) if isinstance(value, list) else value for value in values]
    return typed(pd.Series(values, dtype=object))


def attribute_columns(records: Sequence[Mapping[Any, Any]], file: str) -> dict[str, pd.Series]:
    """Return a column for each attribute, apart from dicts, which hold drawing instructions."""
    names = dict.fromkeys(
        name for record in records for name, value in record.items() if not isinstance(value, dict)
    )
    limits.require_cells(file, len(records) * len(names))
    return {str(name): _attribute_column(records, name) for name in names}


class Builder:
    """The nodes and edges that a parser has met so far."""

    def __init__(self, file: str, log: Log) -> None:
        self.file = file
        self.log = log
        self.nodes: dict[str, dict[Any, Any]] = {}
        self.ends: list[str] = []  # two for each edge
        self.weights: list[Any] = []
        self.groups: set[str] = set()  # nodes that hold other nodes
        self.edge_attributes: dict[str, Any] = {}
        self.declared: dict[str, Any] = {}  # the file's own counts of "nodes" and "edges"

    def add_node(self, node: str, attributes: dict[Any, Any]) -> None:
        """Add a node, or more attributes of one that is known."""
        known = self.nodes.setdefault(node, attributes)
        if known is not attributes:
            if any(known.get(name, value) != value for name, value in attributes.items()):
                raise DataError(f"{self.file} lists the node {node!r} again, with other values.")
            known.update(attributes)

    def add_edge(self, source: str, target: str, attributes: Mapping[Any, Any]) -> None:
        """Add an edge. Of its attributes only the weight is kept."""
        self.ends += sys.intern(source), sys.intern(target)  # ends come by the million
        weights = (attributes[name] for name in ("weight", "Weight", "value") if name in attributes)
        self.weights.append(next(weights, None))
        self.edge_attributes.update(attributes)

    def note_further_graphs(self) -> None:
        self.log.note(f"{self.file} holds several graphs; only the first was read.")

    def _node_table(self) -> Table:
        """Return the listed nodes without mere groups, and then those that only edges name."""
        linked = dict.fromkeys(self.ends)
        listed = [node for node in self.nodes if node in linked or node not in self.groups]
        ids = listed + [node for node in linked if node not in self.nodes]
        limits.require_graph_size(len(ids))
        if "" in linked or "" in self.nodes:
            raise DataError(f"{self.file} has a node without an id, or an edge without an end.")
        mere_groups = len(self.nodes) - len(listed)
        if mere_groups:
            self.log.note(f"{mere_groups:,} group(s) that only hold other nodes were left out.")
        columns = {"id": pd.Series(ids, dtype="str")}
        records = [self.nodes.get(node, {}) for node in ids]
        for name, column in attribute_columns(records, self.file).items():
            if key(name) == "id":  # which is not the node's own
                name = "id attribute"
            columns[name] = column
        return Table.of(self.file, columns, "node", declared={"nodes": len(listed)})

    def tables(self) -> GraphTables:
        """Return all that was added."""
        nodes = self._node_table()
        ignored = [name for name in self.edge_attributes if name not in ("id", "source", "target")]
        if ignored:
            self.log.note(f"Ignored on the edges: {', '.join(map(str, ignored[:8]))}.")
        places = positions(self.ends, nodes.frame["id"])
        weights = typed(pd.Series(self.weights, dtype=object))
        columns = {"source": places[::2], "target": places[1::2], "weight": weights}
        declared = {} if self.groups - {""} else self.declared  # groups count their own nodes
        return GraphTables(Table.of(self.file, columns, "edge", declared=declared), nodes)


def read_networkx(graph: Any, log: Log) -> GraphTables:
    """Read a networkx graph, whose nodes' attributes are the node table."""
    fewest_edges = graph.number_of_edges()
    if graph.is_directed():
        fewest_edges //= 2
    limits.require_graph_size(len(graph), fewest_edges)
    ids = {node: cell_text(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise DataError("The networkx graph has different nodes whose ids read the same as text.")
    builder = Builder("the networkx graph", log)
    for node, attributes in graph.nodes(data=True):
        builder.add_node(ids[node], graph.graph.get("node_default", {}) | attributes)
    for source, target, attributes in graph.edges(data=True):
        builder.add_edge(ids[source], ids[target], attributes)
    return builder.tables()
