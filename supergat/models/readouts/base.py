"""What every readout is made of. A scorer gives each node a number s from its final vector h, the
readout turns s into weights, and a graph's vector is made of the weighted h.

The arithmetic uses `PoolingOperations`, so one writing serves the kernels, torch and inspection.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from supergat.core.draws import Dropout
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
    def of(cls, graph: Graph, keep_ratio: float, order: np.ndarray | None = None) -> "Members":
        """Describe a collection's graphs in NumPy, in their own order unless one is given."""
        graphs = graph.graphs
        if order is None:
            order = np.arange(len(graphs))
        keep = np.ceil(keep_ratio * graphs.sizes.astype(np.float32))  # in float32, as PyG rounds
        keep_by_node = graphs.spread(keep)
        spans = np.stack([graphs.starts[:-1], graphs.starts[1:], keep], axis=1).astype(np.int64)
        return cls(
            spans=spans[order],
            graph=graphs.spread(order.argsort()),
            first=graphs.spread(spans[:, 0]),
            even=graphs.spread(1 / graphs.sizes).astype(np.float32)[:, None],
            top=np.where(graphs.places < keep_by_node, 1 / keep_by_node, 0),
            adjacency=graph.adjacency,
        )

    def converted(self, convert: Callable[[Array], Array], adjacency: Any) -> "Members":
        """Return the same in another library's arrays."""
        arrays = (self.spans, self.graph, self.first, self.even, self.top)
        return Members._make([*map(convert, arrays), adjacency])


class PoolingOperations(Protocol):
    """N is nodes, G graphs, F inputs and D units. Values by node are [N, 1]."""

    def project(self, rows: Any, weight: Array, drop: Dropout | None) -> Array:
        """Return dropout(sparse rows [N, F]) @ weight [F, D]."""

    def linear(self, x: Array, weight: Array) -> Array:
        """Return x [N, F] @ weight [F, D]."""

    def activate(self, x: Array, bias: Array, elu_alpha: float, drop: Dropout | None) -> Array:
        """Return dropout(ELU(x + bias)) on [N, D]. An alpha of 0 makes it ReLU."""

    def tanh(self, s: Array) -> Array: ...

    def graph_softmax(self, s: Array, members: Members) -> Array:
        """Return the softmax of s over each graph's nodes."""

    def graph_top(self, s: Array, members: Members) -> Array:
        """Return 1 / k for each graph's k highest s, the earlier of equal ones, and else 0."""

    def graph_sum(self, h: Array, weight: Array, members: Members) -> Array:
        """Return each graph's sum of weight × h, from [N, D] to [G, D]."""

    def graph_max(self, h: Array, weight: Array, kept: Array, members: Members) -> Array:
        """Return each graph's maximum of weight × h, over the nodes where `kept` is not 0."""


@dataclass(frozen=True, eq=False)
class Readout:
    """A readout in one pass."""

    label: ClassVar[str]
    scorer: ClassVar[tuple[str, ...]] = ()  # PyG's names of its [D, 1] maps; the first has a bias
    constants: ClassVar[dict[str, np.ndarray]] = {}  # what PyG's layer needs besides
    parts: ClassVar[int] = 1  # how many vectors it joins
    gated: ClassVar[bool] = False  # as in `Pooling`
    factor: ClassVar[float] = 1  # in its weights; an export for PyG moves it into the classifier

    ops: PoolingOperations
    members: Members

    def scores(self, h: Array, maps: list[Array]) -> Array:
        """Return each node's s, before its bias."""
        return self.ops.linear(h, maps[0])

    def weights(self, s: Array) -> tuple[Array, Array]:
        """Return each node's weight, and `kept`: 1 over the number that its graph keeps, or 0."""
        raise NotImplementedError

    def vectors(self, h: Array, weight: Array, kept: Array) -> list[Array]:
        """Return the `parts` vectors, each [G, D], that stand for a graph."""
        return [self.ops.graph_sum(h, weight, self.members)]

    def vectors_by_node(self, h: np.ndarray, weight: np.ndarray, kept: np.ndarray) -> list[Array]:
        """Return each node's part, [N, D], of each of `vectors`. A graph's parts add up to it."""
        return [h * weight]
