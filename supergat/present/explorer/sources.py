"""Where the explorer's records come from: the nodes of one graph, or the graphs of a collection.

`source_of` is the one place in this folder that asks which of the two a run has. An example is a
node or a graph accordingly, and `held` are the examples that a record is limited to, ascending.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from supergat.analysis.inspect import inspect
from supergat.analysis.node.neighbourhood import nodes_around
from supergat.analysis.snapshot import Snapshot
from supergat.analysis.views import View, typed
from supergat.core.errors import SpecError
from supergat.core.examples import Examples, Graphs, Nodes
from supergat.core.graph import Graph
from supergat.core.split import TEST
from supergat.present.explorer import graph_records, map_records, node_records
from supergat.present.explorer.packing import Record


class Key(NamedTuple):
    """A request for one record, as assets/explorer/view/keys.js writes it."""

    kind: str
    view: View
    model: str  # its name, or "" if the record is no one model's
    graphs: np.ndarray  # those that are asked for, of a collection too large to send whole


class Source(ABC):
    """What the explorer asks about a run's examples."""

    most_nodes: int  # that a shared file holds
    words: Record | None  # what a collection calls its graphs and nodes
    ids: Sequence[str]
    names: Sequence[str]
    sizes: np.ndarray  # a node's links, or a graph's nodes

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def in_view(self, view: View) -> int:
        """Return the example that a view is about."""

    @abstractmethod
    def needed_by(self, view: View) -> np.ndarray:
        """Return the examples that must be held to draw a view."""

    @abstractmethod
    def first(self, view: View, most_nodes: int) -> np.ndarray:
        """Return the examples that a file with room for so many nodes should hold."""

    @abstractmethod
    def named_in(self, held: np.ndarray, records: Iterable[Record]) -> np.ndarray:
        """Return the examples of which these records say anything."""

    @abstractmethod
    def part_note(self, held: np.ndarray, named: np.ndarray) -> str:
        """Say how much of the data a file holds."""

    @abstractmethod
    def record(self, key: Key, held: np.ndarray | None) -> Record:
        """Return the record that a key asks for."""

    @abstractmethod
    def drawing_record(self, kind: str, snapshot: Snapshot, held: np.ndarray) -> Record:
        """Return one of the records that draw a model's picture of the held examples."""


class NodeSource(Source):
    """The nodes of one graph."""

    most_nodes = 20_000

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.words = None
        self.ids = graph.node_ids
        self.names = graph.node_names
        self.sizes = graph.degrees

    def in_view(self, view: View) -> int:
        return view.centre

    def needed_by(self, view: View) -> np.ndarray:
        return nodes_around(view)

    def first(self, view: View, most_nodes: int) -> np.ndarray:
        """Return the nodes nearest to the view's centre."""
        reached, _ = sparse.csgraph.breadth_first_order(self.graph.adjacency, view.centre)
        unreached = np.setdiff1d(np.arange(self.graph.num_nodes), reached)
        return np.append(reached, unreached)[:most_nodes]

    def named_in(self, held: np.ndarray, records: Iterable[Record]) -> np.ndarray:
        """Return the held nodes and their neighbours, in the graph or in a model's own edges."""
        listed = [record["nodes"] for record in records if record.get("nodes") is not None]
        return np.unique(np.concatenate([held, *listed]))

    def part_note(self, held: np.ndarray, named: np.ndarray) -> str:
        return (
            f"It holds the neighbourhoods of {len(held):,} of the {self.graph.num_nodes:,} nodes, "
            f"the nearest first. With their neighbours, that is {len(named):,} nodes."
        )

    def record(self, key: Key, held: np.ndarray | None) -> Record:
        """Return a key's record. If its view names a node, it holds what lies around that one."""
        view = key.view
        match key.kind:
            case "pairs":
                return node_records.pairs_record(view)
            case "found":
                return node_records.rankings_record(view, held)
            case "layout":
                return map_records.layout_record(self.graph, held)
        model = view.run.model(key.model)
        epoch = view.epoch if model.has("attention") else None
        snapshot = inspect(view.run, model, view.seed, epoch, view.edits)
        match key.kind:
            case "map":
                return map_records.map_record(snapshot, self.graph, held)
            case "points":
                return map_records.points_record(snapshot, self.graph, held, view.arrangement)
        if view.node is not None:
            held = nodes_around(view)
        if key.kind == "prediction":
            unchanged = inspect(view.run, model, view.seed, epoch)
            return node_records.prediction_record(snapshot, held, unchanged)
        return self.drawing_record(key.kind, snapshot, held)

    def drawing_record(self, kind: str, snapshot: Snapshot, held: np.ndarray | None) -> Record:
        if kind != "attention":
            raise SpecError(f"There is no record of the kind {kind!r}.")
        return node_records.neighbourhood_record(snapshot, held)


class GraphSource(Source):
    """The graphs of a collection."""

    most_nodes = 40_000

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.graphs = graph.graphs
        self.words = {
            "unit": self.graphs.unit,
            "node": self.graphs.node_word,
            "marks": self.graphs.marks_note,
        }
        self.ids = self.names = self.graphs.names
        self.sizes = self.graphs.sizes

    def in_view(self, view: View) -> int:
        return view.subject

    def needed_by(self, view: View) -> np.ndarray:
        return np.array([view.subject])

    def first(self, view: View, most_nodes: int) -> np.ndarray:
        """Return whole graphs, those of the test set first."""
        order = np.argsort(self.graph.task.split != TEST, kind="stable")
        return order[self.sizes[order].cumsum() <= most_nodes]

    def named_in(self, held: np.ndarray, records: Iterable[Record]) -> np.ndarray:
        return held

    def part_note(self, held: np.ndarray, named: np.ndarray) -> str:
        count = len(self.graphs)
        return f"It holds {len(held):,} of the {count:,} {self.graphs.unit}s, test ones first."

    def record(self, key: Key, held: np.ndarray | None) -> Record:
        """Return a key's record. If it lists graphs, it holds only those."""
        if key.view.smiles:
            return self._typed_record(key)
        if held is None:
            held = np.arange(len(self.graphs))
        if len(key.graphs):
            held = np.intersect1d(key.graphs, held)
        if key.kind == "graphs":
            return graph_records.graphs_record(self.graph, held)
        view = key.view
        snapshot = inspect(view.run, view.run.model(key.model), view.seed, view.epoch)
        if key.kind == "verdicts":
            return {"predicted": snapshot.predictions[held]}
        return self.drawing_record(key.kind, snapshot, held)

    def _typed_record(self, key: Key) -> Record:
        """Return a record of the view's new molecule, as of a collection that has only that one."""
        view = key.view
        molecule = typed.molecule_of(self.graph, view.smiles)
        only = np.array([0])
        if key.kind == "graphs":
            similar = typed.most_similar(self.graph, view.smiles)
            return graph_records.graphs_record(molecule, only) | {"similar": similar._asdict()}
        model = view.run.model(key.model)
        if model not in view.pair:
            raise SpecError(f"{model.title} is not one of this view's models.")
        snapshot = typed.typed_snapshot(view, model)
        return GraphSource(molecule).drawing_record(key.kind, snapshot, only)

    def drawing_record(self, kind: str, snapshot: Snapshot, held: np.ndarray) -> Record:
        """Return the held graphs' attention or their pooling."""
        if kind == "pooling":
            return graph_records.pooling_record(snapshot, held)
        if kind != "attention":
            raise SpecError(f"A collection has no record of the kind {kind!r}.")
        if len(held) == len(self.graphs):
            return node_records.attention_record(snapshot, None)
        return node_records.attention_record(snapshot, self.graphs.nodes_in(held))


_SOURCES: dict[type[Examples], type[Source]] = {Nodes: NodeSource, Graphs: GraphSource}


def source_of(graph: Graph) -> Source:
    """Return the source that answers for a graph's examples."""
    return _SOURCES[type(graph.examples)](graph)
