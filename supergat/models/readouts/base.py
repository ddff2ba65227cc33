"""What every readout is made of. A scorer gives each node a number s from its final vector h, the
readout turns s into weights, and a graph's vector is made of the weighted h.

The arithmetic uses `PoolingOperations`, so one writing serves the kernels, torch and inspection.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from supergat.core.graph import Graph
from supergat.models.scores.base import Array


class Pooling(NamedTuple):
    """One pooling step, by node in the original numbering. A node that an earlier step dropped has
    NaN for its score and weight."""

    score: np.ndarray  # s, in the order of the weights
    weight: np.ndarray  # what its vector is multiplied by
    kept: np.ndarray
    gated: bool  # its weights are gates from -1 to 1, and not shares that sum to 1 in a graph


class Members(NamedTuple):
    """Which of N nodes make up each of G graphs, in the arrays of one device. The graphs stand in
    the order in which their outputs are wanted."""

    spans: Array  # [G, 3]: the first node, the one after the last, and how many `sag` keeps
    graph: Array  # [N]: its graph's place among the G
    first: Array  # [N]: its graph's first node
    even: Array  # [N, 1]: 1 over its graph's size
    top: Array  # [N]: 1 over the number kept for that many of each graph's first nodes, else 0
    adjacency: Any

    @classmethod
    def of(cls, graph: Graph, ratio: float, order: np.ndarray | None = None) -> "Members":
        graphs = graph.graphs
        order = np.arange(len(graphs)) if order is None else order
        keep = np.ceil(ratio * graphs.sizes.astype(np.float32))  # in float32, as PyG rounds it
        spans = np.stack([graphs.starts[:-1], graphs.starts[1:], keep], axis=1).astype(np.int64)
        top = (graphs.places < graphs.spread(keep)) / graphs.spread(keep)
        even = graphs.spread(1 / graphs.sizes).astype(np.float32)[:, None]
        place, first = graphs.spread(order.argsort()), graphs.spread(spans[:, 0])
        return cls(spans[order], place, first, even, top, graph.adjacency)


class PoolingOperations(Protocol):
    """D is units. Values by node are [N, 1]."""

    def project(self, rows: Any, weight: Array, drop: Any) -> Array: ...

    def linear(self, x: Array, weight: Array) -> Array: ...

    def tanh(self, s: Array) -> Array: ...

    def graph_softmax(self, s: Array, members: Members) -> Array:
        """Over each graph's nodes."""

    def graph_top(self, s: Array, members: Members) -> Array:
        """1 / k for the k highest of each graph, the earlier of equal ones first, and else 0."""

    def graph_sum(self, h: Array, weight: Array, members: Members) -> Array:
        """[G, D] of weight × h, from [N, D]."""

    def graph_max(self, h: Array, weight: Array, kept: Array, members: Members) -> Array:
        """Likewise, over the nodes where `kept` is not 0."""


@dataclass(frozen=True, eq=False)
class Readout:
    """A readout in one pass."""

    label: ClassVar[str]
    scorer: ClassVar[tuple[str, ...]] = ()  # PyG's names of its [D, 1] maps; the first has a bias
    constants: ClassVar[dict[str, np.ndarray]] = {}  # what PyG's layer needs besides
    parts: ClassVar[int] = 1  # how many vectors it joins
    gated: ClassVar[bool] = False  # as in `Pooling`

    ops: PoolingOperations
    members: Members

    def scores(self, h: Array, maps: list[Array]) -> Array:
        """Before the bias."""
        return self.ops.linear(h, maps[0])

    def weights(self, s: Array) -> tuple[Array, Array]:
        """Each node's weight, and `kept`: 1 over the number that its graph keeps, or 0."""
        raise NotImplementedError

    def vectors(self, h: Array, weight: Array, kept: Array) -> list[Array]:
        return [self.ops.graph_sum(h, weight, self.members)]
