"""Where a replica's controls come from: further passes of its weights, or its recording.

`reruns_of` decides that once. Each kind returns rows with the test metric and `changed`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from supergat.analysis.controls import tampering
from supergat.analysis.controls.tampering import LEARNED, ORDERS, SHUFFLED, UNIFORM
from supergat.analysis.inspect import inspect
from supergat.analysis.numpy_operations import Reweigh
from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.core.cache import remembered
from supergat.core.edges import Edges
from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import Graph
from supergat.core.split import TEST
from supergat.runs.model import Model
from supergat.runs.replica import Recording, Replica
from supergat.runs.run import Run

EDGE_SHARES = (0.1, 0.25, 0.5, 0.75)  # how much is removed, between nothing and all
NODE_SHARES = (0.1, 0.25, 0.5)
ControlRows = list[dict[str, object]]


def _tampering_in(only_layer: int | None, control: str, seed: int) -> Reweigh:
    """Return a function that tampers with α in one layer, or for None in all."""

    def reweigh(layer: int, edges: Edges, alpha: np.ndarray) -> np.ndarray:
        if only_layer not in (None, layer):
            return alpha
        return tampering.tampered_alpha(control, seed, layer, edges, alpha)

    return reweigh


def controlled_logits(
    snapshot: Snapshot, nodes: np.ndarray, control: str, seed: int, layer: int | None = None
) -> np.ndarray:
    """Return some nodes' outputs with α tampered with, in one layer or in all."""
    incoming = snapshot.graph.incoming.reaching(nodes, len(snapshot.layers))
    return snapshot.logits_with(incoming, _tampering_in(layer, control, seed))[nodes]


def removal_order(
    snapshot: Snapshot, order: str, seed: int, layer: int, head: int | None
) -> np.ndarray:
    """Return the places of the directed edges, without self-loops, in the order of removal."""
    edges = snapshot.layer(layer).edges
    # Attention counts as a multiple of uniform, or leaves would always come first.
    ratio = snapshot.layer(layer).ratio(head).astype(np.float32)
    places = np.argsort(tampering.edge_draws(edges, seed, 0))  # this also settles ties
    places = places[edges.source[places] != edges.target[places]]
    return places[np.argsort(tampering.SORT_SIGNS[order] * ratio[places], kind="stable")]


def remaining(snapshot: Snapshot, order: str, share: float, seed: int) -> np.ndarray:
    """Return the nodes that stay when each graph loses a share, to the nearest node but not all."""
    graphs = snapshot.graph.graphs
    sort_key = tampering.SORT_SIGNS[order] * snapshot.poolings[0].score.round(5)
    in_order = np.lexsort((tampering.node_draws(graphs, seed), sort_key, graphs.graph_of))
    lost = np.minimum(np.floor(share * graphs.sizes + 0.5), graphs.sizes - 1)
    return np.sort(in_order[graphs.places >= graphs.spread(lost)])


def _scores(snapshot: Snapshot, outputs: np.ndarray) -> dict[str, float]:
    return tampering.scores_on_test(snapshot.graph, snapshot.predictions, outputs)


@dataclass(frozen=True)
class Reruns(ABC):
    """The controls of one replica."""

    run: Run
    replica: Replica

    @abstractmethod
    def control_rows(self, layer: int | None) -> ControlRows:
        """Return a row for each `control`, in one layer or in all."""

    def deletion_rows(self, layer: int, head: int | None) -> ControlRows:
        """Return a row for each `order` of removal and `share` that is removed."""
        return []

    @property
    def can_delete(self) -> bool:
        return False

    @property
    def layers_alone(self) -> int:
        """For how many of its first layers a control in that layer alone can be had."""
        model = self.replica.model
        return model.layers if model.has("attention") else 0


class _OnNodes(Reruns):
    """A built-in model on one graph. What can be removed is edges."""

    @property
    def can_delete(self) -> bool:
        return self.replica.model.has("attention")

    def _snapshot(self) -> Snapshot:
        return inspect(self.run, self.replica.model, self.replica.seed)

    def control_rows(self, layer: int | None) -> ControlRows:
        snapshot = self._snapshot()
        test = self.run.graph.task.examples_in(TEST)
        outputs = {LEARNED: snapshot.logits[test]}
        for control in (UNIFORM, SHUFFLED):
            outputs[control] = controlled_logits(snapshot, test, control, self.replica.seed, layer)
        return [{"control": name, **_scores(snapshot, outputs[name])} for name in outputs]

    def deletion_rows(self, layer: int, head: int | None) -> ControlRows:
        """Return the test results as more and more edges are removed, in each order."""
        snapshot = self._snapshot()
        edges = self.run.graph.incoming
        test = self.run.graph.task.examples_in(TEST)

        def without(places: np.ndarray) -> dict[str, float]:
            kept = np.ones(len(edges.source), bool)
            kept[places] = False
            incoming = edges.only(kept).reaching(test, len(snapshot.layers))
            return _scores(snapshot, snapshot.logits_with(incoming)[test])

        with_all = _scores(snapshot, snapshot.logits[test])
        with_none = without(np.flatnonzero(edges.source != edges.target))
        rows: ControlRows = []
        for order in ORDERS:
            places = removal_order(snapshot, order, self.replica.seed, layer, head)
            rows.append({"order": order, "share": 0.0, **with_all})
            for share in EDGE_SHARES:
                scores = without(places[: round(share * len(places))])
                rows.append({"order": order, "share": share, **scores})
            rows.append({"order": order, "share": 1.0, **with_none})
        return rows


@remembered
def _test_graphs(graph: Graph) -> Graph:
    return graph.subgraph(graph.nodes_in(TEST))


class _OnGraphs(Reruns):
    """A built-in model on a collection, of which only the test graphs run again.

    Its pooling has controls too, and what can be removed is nodes.
    """

    @property
    def can_delete(self) -> bool:
        return self.replica.model.scores_nodes()

    def _snapshot(self) -> Snapshot:
        return take_snapshot(_test_graphs(self.run.graph), self.replica.model, self.replica.weights)

    def control_rows(self, layer: int | None) -> ControlRows:
        """Return the test results with α tampered with and, if no layer is named, pooling too."""
        snapshot = self._snapshot()
        seed = self.replica.seed
        outputs = {LEARNED: snapshot.logits}
        if snapshot.layers:
            incoming = [snapshot.graph.incoming] * len(snapshot.layers)
            for control in (UNIFORM, SHUFFLED):
                reweigh = _tampering_in(layer, control, seed)
                outputs[control] = snapshot.logits_with(incoming, reweigh)
        if layer is None:
            graphs = snapshot.graph.graphs
            for control in (tampering.UNIFORM_POOLING, tampering.SHUFFLED_POOLING):
                pooling = tampering.tampered_pooling(control, seed, graphs, snapshot.poolings[0])
                outputs[control] = snapshot.logits_pooled(pooling)
        return [{"control": name, **_scores(snapshot, outputs[name])} for name in outputs]

    def deletion_rows(self, layer: int, head: int | None) -> ControlRows:
        """Return the test results as more and more of each graph's nodes go, in each order."""
        whole = self._snapshot()
        rows: ControlRows = []
        for order in ORDERS:
            rows.append({"order": order, "share": 0.0, **_scores(whole, whole.logits)})
            for share in NODE_SHARES:
                nodes = remaining(whole, order, share, self.replica.seed)
                cut = whole.on_graph(whole.graph.subgraph(nodes))
                rows.append({"order": order, "share": share, **_scores(whole, cut.logits)})
        return rows


@dataclass(frozen=True)
class _FromRecording(Reruns):
    """A user's model, which was measured while it was at hand and cannot run again."""

    recording: Recording

    @property
    def layers_alone(self) -> int:
        return max((control.layer or 0 for control in self.recording.controls), default=0)

    def control_rows(self, layer: int | None) -> ControlRows:
        return [
            {"control": each.control, **each.scores}
            for each in self.recording.controls
            if each.layer == layer
        ]


_OF_BUILT_IN_MODELS: dict[type, type[_OnNodes | _OnGraphs]] = {Nodes: _OnNodes, Graphs: _OnGraphs}


def reruns_of(run: Run, model: Model, seed: int | None = None) -> Reruns:
    """Return the controls of a model's seed, or of its first one."""
    replica = run.replicas_of(model)[0] if seed is None else run.replica(model, seed)
    if replica.recording:
        return _FromRecording(run, replica, replica.recording)
    return _OF_BUILT_IN_MODELS[type(run.graph.examples)](run, replica)
