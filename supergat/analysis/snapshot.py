"""The record of one forward pass in evaluation mode, from which all attention analysis starts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from supergat.analysis.pooling_operations import NumpyPooling
from supergat.core.cache import size_of
from supergat.core.errors import SpecError
from supergat.core.graph import Edges, Graph
from supergat.models.network import Attention, Network, Weights
from supergat.models.readouts.base import Members, Pooling
from supergat.models.scores.base import LEAKY_SLOPE, Backend, Score
from supergat.runs.model import Model, left_out
from supergat.runs.run import Replica

SUM_TOLERANCE = 0.02  # of a node's α, which may have been computed in half precision
_PAIRS_AT_ONCE = 20_000  # some scores gather every channel of a pair
Reweigh = Callable[[int, Edges, np.ndarray], np.ndarray]  # a layer's number, edges and α, to α


def _elu(x: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    return np.maximum(x, 0) + alpha * np.expm1(np.minimum(x, 0))


NUMPY = Backend(
    take=lambda values, nodes: values.take(nodes, axis=0),
    leaky_relu=lambda x: np.maximum(x, LEAKY_SLOPE * x),
    elu=_elu,
    sigmoid=expit,
)


def of_head(values: np.ndarray, head: int | None) -> np.ndarray:
    """One head's column (from 1) of [pair, head] values, or the mean over heads for None."""
    return values.mean(axis=1) if head is None else values[:, head - 1]


def _in_parts(value: Callable[..., np.ndarray], source: np.ndarray, target: np.ndarray) -> Any:
    parts = (slice(n, n + _PAIRS_AT_ONCE) for n in range(0, len(source) or 1, _PAIRS_AT_ONCE))
    return np.concatenate([value(source[part], target[part]) for part in parts])


def sums_to_one(edges: Edges, alpha: np.ndarray) -> bool:
    """And is nowhere negative, as after a softmax."""
    totals = edges.sum(alpha)[edges.sizes > 0]
    return bool(alpha.min(initial=0) >= 0 and (abs(totals - 1) <= SUM_TOLERANCE).all())


class Incoming(NamedTuple):
    """What one node attends to, a row for each source in ascending order."""

    source: np.ndarray
    repeats: np.ndarray  # how many edges come from it
    alpha: np.ndarray  # [source, head], summed over those edges
    ratio: np.ndarray  # [source, head], over what uniform attention would give them


@dataclass(frozen=True, eq=False)
class Layer:
    """One layer's attention. Pair methods take node arrays, and need a `score`."""

    graph: Graph
    edges: Edges
    alpha: np.ndarray  # [edge, head]
    known_score: Score | None  # rates any pair, linked or not
    normalised: bool = True  # whether each node's α sums to 1, as a user's arrays need not
    # The weights or features that a recording's data gave each edge; NaN on one that it lacked.
    edge_values: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def score(self) -> Score:
        if self.known_score is None:
            raise SpecError("Only α was recorded of this layer, so it has no e or φ.")
        return self.known_score

    @cached_property
    def shares(self) -> np.ndarray:
        """The size of α, scaled to sum to 1 for each target, to set against uniform attention."""
        if self.normalised:
            return self.alpha
        totals = self.edges.sum(abs(self.alpha))[self.edges.target]
        even = np.ones_like(self.alpha) / self.edges.sizes[self.edges.target, None]
        return np.divide(abs(self.alpha), totals, out=even, where=totals > 0)

    @property
    def heads(self) -> int:
        return int(self.alpha.shape[1])

    @property
    def messages(self) -> np.ndarray:
        """[node, channel, head]"""
        return self.score.z[0]

    def e(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        return _in_parts(self.score.e, source, target)

    def edge_logits(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        return _in_parts(self.score.edge_logits, source, target)

    def phi(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """[pair]: φ belongs to the layer, not to a head."""
        return expit(self.edge_logits(source, target).mean(axis=1, dtype=np.float64))

    def ratio(self, head: int | None) -> np.ndarray:
        """[edge]: α as a multiple of uniform attention over the target's incoming edges."""
        return of_head(self.shares, head) * self.edges.sizes[self.edges.target]

    def into(self, node: int) -> Incoming:
        rows = self.edges.into(node)
        source, first, repeats = np.unique(
            self.edges.source[rows], return_index=True, return_counts=True
        )
        alpha, shares = (np.add.reduceat(x[rows], first) for x in (self.alpha, self.shares))
        return Incoming(source, repeats, alpha, shares * (repeats.sum() / repeats[:, None]))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What the model is `missing` is empty here."""

    graph: Graph
    model: Model
    layers: tuple[Layer, ...]  # empty without attention
    embeddings: np.ndarray  # [node, unit]: the last hidden layer, or a lone layer's output
    logits: np.ndarray  # [example, class]
    weights: Weights
    poolings: tuple[Pooling, ...] = ()  # of a collection

    def layer(self, number: int) -> Layer:
        if not 1 <= number <= len(self.layers):
            raise SpecError(f"{self.model.title} has no attention layer {number} in this run.")
        return self.layers[number - 1]

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self.logits, axis=1)

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.graph.task.predict(self.logits)

    @property
    def nbytes(self) -> int:
        """Without the graph, which is shared."""
        return size_of([self.embeddings, *((x.alpha, x.known_score) for x in self.layers)])

    def on_graph(self, graph: Graph) -> "Snapshot":
        """The same weights on a graph with other edges."""
        return take_snapshot(graph, self.model, self.weights)

    def logits_with(self, incoming: list[Edges], reweigh: Reweigh | None = None) -> np.ndarray:
        """The same weights and features, with these edges in each layer and with α changed."""
        network = _network(self.graph, self.model)
        parameters = network.from_pyg(self.weights)
        if not network.pooler:
            recorder = _Recorder(self.graph, reweigh, self.layers[0].score)
            return network.forward(recorder, parameters, None, incoming)[0]
        features = self.graph.model_input(network.arm.scale_features)
        h = network.forward(_Recorder(self.graph, reweigh), parameters, features, incoming)[0]
        return _pooled(self.graph, network, parameters, h)[0]

    def logits_pooled(self, pooling: Pooling) -> np.ndarray:
        """The same final vectors under other pooling weights."""
        network = _network(self.graph, self.model)
        parameters = network.from_pyg(self.weights)
        return _pooled(self.graph, network, parameters, self.embeddings, pooling)[0]

    def with_f_e(self, predictors: list[np.ndarray]) -> "Snapshot":
        fitted = zip(self.layers, predictors, strict=True)
        layers = tuple(replace(x, known_score=replace(x.score, f_e=f_e)) for x, f_e in fitted)
        named = {f"conv{number}.f_e": f_e for number, f_e in enumerate(predictors, start=1)}
        return replace(self, layers=layers, weights=self.weights | named)


@dataclass
class _Recorder(NumpyPooling):
    """The network's operations in NumPy, so that looking at a run needs no torch."""

    graph: Graph
    reweigh: Reweigh | None = None
    first: Score | None = None  # the first layer's, if known: it does not depend on the edges
    hidden: list[np.ndarray] = field(default_factory=list)

    def project(self, rows: Any, weight: np.ndarray, drop: Any) -> np.ndarray:
        return rows @ weight if self.first is None else self.first.z[0].reshape(-1, weight.shape[1])

    def linear(self, x: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return x @ weight

    def activate(self, x: np.ndarray, bias: np.ndarray, elu_alpha: float, drop: Any) -> np.ndarray:
        self.hidden.append(_elu(x + bias, elu_alpha))
        return self.hidden[-1]

    def attend(
        self, z: list[Any], a: Any, f_e: Any, attention: Attention
    ) -> tuple[np.ndarray, Layer]:
        number, edges = len(self.hidden) + 1, attention.neighbourhoods
        score = self.first if self.first and number == 1 else attention.score(z, a, f_e, NUMPY)
        alpha = edges.softmax(_in_parts(score.e, edges.source, edges.target))
        layer = Layer(
            self.graph, edges, self.reweigh(number, edges, alpha) if self.reweigh else alpha, score
        )
        by_head = zip(layer.alpha.T, layer.messages.transpose(2, 0, 1), strict=True)
        return np.stack([edges.matrix(weights) @ sent for weights, sent in by_head], axis=2), layer


def _network(graph: Graph, model: Model) -> Network:
    if model.arm is None:
        raise SpecError(left_out("weights", [model]))
    return Network(model.arm, graph.num_features, graph.num_classes)


def _pooled(
    graph: Graph, network: Network, p: Any, h: np.ndarray, pooling: Pooling | None = None
) -> tuple[np.ndarray, Pooling]:
    """The logits, and the pooling that gave them: this one, or else the network's own."""
    assert network.pooler
    ops, members = _Recorder(graph), Members.of(graph, network.arm.keep_ratio)
    if pooling is None:
        s, weight, kept = network.pooler.weigh(ops, p, h, members)
        s = np.zeros_like(weight) if s is None else s
        pooling = Pooling(s[:, 0], weight[:, 0], kept[:, 0] > 0, network.pooler.readout.gated)
    kept = pooling.kept / graph.graphs.spread(graph.graphs.sum(pooling.kept.astype(np.float32)))
    weights = pooling.weight[:, None], kept[:, None]
    return network.pooler.classify(ops, p, h, members, *weights), pooling


def take_snapshot(graph: Graph, model: Model, weights: Weights) -> Snapshot:
    network, recorder = _network(graph, model), _Recorder(graph)
    arm = network.arm
    incoming = graph.incoming if arm.has_attention else graph.propagation(arm.model_type.uses_edges)
    features, parameters = graph.model_input(arm.scale_features), network.from_pyg(weights)
    logits, layers = network.forward(recorder, parameters, features, [incoming] * arm.layers)
    hidden, poolings = [logits, *recorder.hidden][-1], list[Pooling]()
    if network.pooler:
        logits, *poolings = _pooled(graph, network, parameters, hidden)
    return Snapshot(graph, model, tuple(layers), hidden, logits, weights, tuple(poolings))


def snapshot_of(graph: Graph, replica: Replica) -> Snapshot:
    """At the kept epoch. A recording's probes are not fitted yet."""
    if not (recording := replica.recording):
        return take_snapshot(graph, replica.model, replica.weights)
    layers = tuple(
        Layer(graph, x.edges, x.alpha, x.score, sums_to_one(x.edges, x.alpha), dict(x.edge_values))
        for x in recording.layers
    )
    outputs = recording.embeddings, recording.logits
    return Snapshot(graph, replica.model, layers, *outputs, {}, recording.poolings)
