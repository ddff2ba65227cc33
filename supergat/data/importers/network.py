"""What every graph file is read into: a table of edges, and the file's own table of nodes."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importers.choices import Log, examples
from supergat.data.importers.table import Column, Table, cell_text, key

FROM_ZERO = "id from 0"


@dataclass(frozen=True)
class Network:
    edges: Table
    nodes: Table | None = None  # with a column "id", which the edges' source and target name


def _network(file: str, cells: dict[str, Column], pairs: np.ndarray) -> Network:
    if not len(pairs):
        raise DataError(f"{file} has no edges.")
    ends = {"source": cells["id"].take(pairs[:, 0]), "target": cells["id"].take(pairs[:, 1])}
    return Network(Table.of(file, ends, "edge"), Table.of(file, cells, "node"))


def numbered_network(file: str, size: int, pairs: np.ndarray, names: Sequence[str] = ()) -> Network:
    """From a matrix. Without names its nodes count from 1, unless a node table counts from 0."""
    if names:
        return _network(file, {"id": Column.of(names)}, pairs)
    return _network(
        file, {"id": Column.counting(1, size), FROM_ZERO: Column.counting(0, size)}, pairs
    )


def _attribute_columns(name: str, values: list[Any], spread: bool) -> dict[str, list[str]]:
    lists = [value for value in values if isinstance(value, list)]
    lengths = {len(value) for value in lists} - {0}
    if spread and len(lengths) == 1 and len(lists) == len(values):
        columns = zip(*(value or [None] * max(lengths) for value in values), strict=True)
        return {f"{name} {k + 1}": list(map(cell_text, x)) for k, x in enumerate(columns)}
    if lengths == {1}:
        values = [value[0] if isinstance(value, list) and value else value for value in values]
    elif lengths:  # GML writes a list of one as a plain value
        values = [value if isinstance(value, list | None) else [value] for value in values]
    return {name: list(map(cell_text, values))}


def _flat(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if not isinstance(value, list | tuple):
        return value
    if any(isinstance(item, list | tuple) for item in value):
        return [
            x for item in map(_flat, value) for x in (item if isinstance(item, list) else [item])
        ]
    return list(value)


def attribute_cells(
    records: Sequence[Mapping[Any, Any]], file: str, spread: bool
) -> dict[str, Column]:
    """`spread` gives each element of equally long lists a column. Dicts, which hold drawing
    instructions, are left out."""
    found: dict[Any, tuple[list[int], list[Any]]] = {}
    for row, record in enumerate(records):
        for name, value in record.items():
            if not isinstance(value, dict):
                rows, values = found.setdefault(name, ([], []))
                rows.append(row)
                values.append(value if isinstance(value, str) else _flat(value))
    limits.require_cells(file, len(records) * len(found))
    cells = {}
    for name, (rows, values) in found.items():
        places = np.full(len(records), -1, np.int32)
        places[rows] = np.arange(len(rows))
        for title, words in _attribute_columns(str(name), values, spread).items():
            cells[title] = Column(pa.array(words, pa.string()), places)
    return cells


class Builder:
    """Collects nodes and edges as a parser meets them, within the limits."""

    def __init__(self, file: str, log: Log) -> None:
        self.file, self.log = file, log
        self.numbers: dict[str, int] = {}  # in the order of first mention
        self.nodes: dict[int, dict[Any, Any]] = {}  # in the order of declaration
        self.ends = array("i")
        self.groups: set[str] = set()  # nodes that hold other nodes
        self.edge_attributes: Counter[str] = Counter()
        self.directed = False

    def _number(self, node: str) -> int:
        if (number := self.numbers.get(node)) is None:
            if not node:
                raise DataError(f"{self.file} has a node without an id, or an edge without an end.")
            number = self.numbers[node] = len(self.numbers)
            if number == limits.NODES:
                raise limits.passed(self.file, limits.NODES, "nodes")
        return number

    def add_node(self, node: str, attributes: dict[Any, Any]) -> None:
        known = self.nodes.setdefault(self._number(node), attributes)
        if known is not attributes:
            if any(known.get(name, value) != value for name, value in attributes.items()):
                raise DataError(f"{self.file} lists the node {node!r} again, with other values.")
            known |= attributes

    def add_edge(self, source: str, target: str, attributes: Iterable[str] = ()) -> None:
        self.ends.append(self._number(source))
        self.ends.append(self._number(target))
        for name in attributes:
            self.edge_attributes[name] += 1

    def network(self, spread: bool = False) -> Network:
        ids, pairs = list(self.numbers), np.array(self.ends, np.int32).reshape(-1, 2)
        linked = np.bincount(pairs.ravel(), minlength=len(ids)) > 0
        boxes = {n for n in self.nodes if ids[n] in self.groups and not linked[n]}
        undeclared = [number for number in range(len(ids)) if number not in self.nodes]
        for numbers, what in (
            (sorted(boxes), "group(s) that only hold other nodes were left out"),
            (undeclared, "node(s) are named only by edges"),
        ):
            if numbers:
                shown = examples([ids[number] for number in numbers[:4]])
                self.log.note(f"{self.file}: {len(numbers):,} {what} ({shown}).")
        if self.directed:
            self.log.note(f"The direction of {len(pairs):,} edges is ignored.")
        if ignored := [str(x) for x in self.edge_attributes if x not in ("id", "source", "target")]:
            self.log.note(f"Ignored on the edges: {', '.join(ignored[:8])}.")
        order = [number for number in self.nodes if number not in boxes] + undeclared
        rows = np.zeros(len(ids), np.int32)
        rows[order] = np.arange(len(order))
        attributes = attribute_cells([self.nodes.get(n, {}) for n in order], self.file, spread)
        cells = {"id": Column.of(ids[number] for number in order)}
        cells |= {"id attribute" if key(x) == "id" else x: attributes[x] for x in attributes}
        return _network(self.file, cells, rows[pairs])


def from_networkx(graph: Any, log: Log) -> Network:
    limits.require_graph_size(len(graph), graph.number_of_edges() // (1 + graph.is_directed()))
    builder = Builder("the networkx graph", log)
    ids = {node: cell_text(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise DataError("The networkx graph has different nodes whose ids read the same as text.")
    defaults = graph.graph.get("node_default", {})
    for node, attributes in graph.nodes(data=True):
        builder.add_node(ids[node], defaults | attributes)
    for source, target, attributes in graph.edges(data=True):
        builder.add_edge(ids[source], ids[target], attributes)
    builder.directed = graph.is_directed()
    return builder.network(spread=True)
