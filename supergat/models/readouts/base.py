"""What every readout is made of. With final node vectors h, a scorer gives each node a number s, and
the readout makes a vector for each graph from both.

The arithmetic uses `PoolingOperations`, so one writing serves the kernels, torch and inspection.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from supergat.models.scores.base import Array


class Pooling(NamedTuple):
    """One pooling step, by node in the original numbering. A node that an earlier step dropped has
    NaN for its score and weight."""

    score: np.ndarray  # s, in the order of the weights
    weight: np.ndarray  # what its vector is multiplied by
    kept: np.ndarray
    gated: bool  # its weights are gates from -1 to 1, and not shares that sum to 1 in a graph


class PoolingOperations(Protocol):
    """N is nodes, G graphs and D units. `graphs` says which nodes make up each graph."""

    def project(self, rows: Any, weight: Array, drop: Any) -> Array: ...

    def linear(self, x: Array, weight: Array) -> Array: ...

    def tanh(self, s: Array) -> Array: ...

    def graph_softmax(self, s: Array, graphs: Any) -> Array:
        """[N, 1], over each graph's nodes."""

    def graph_top(self, s: Array, graphs: Any) -> Array:
        """[N, 1]: 1 for each graph's `keep` highest, the earlier of equal ones first, or else 0."""

    def graph_mean(self, h: Array, weight: Array, kept: Array, graphs: Any) -> Array:
        """[G, D] of weight × h over the kept nodes, from [N, D] and twice [N, 1]."""

    def graph_max(self, h: Array, weight: Array, kept: Array, graphs: Any) -> Array:
        """Likewise."""

    def graph_sum(self, h: Array, weight: Array, graphs: Any) -> Array:
        """[G, D] of weight × h over all nodes."""


@dataclass(frozen=True, eq=False)
class Readout:
    """One pass. `graphs` has `adjacency`, `even` ([N, 1], 1 over the graph's size) and `keep`."""

    label: ClassVar[str]
    scorer: ClassVar[tuple[str, ...]] = ()  # PyG's names of its [D, 1] maps; the first has a bias
    parts: ClassVar[int] = 1  # how many vectors it joins
    gated: ClassVar[bool] = False

    ops: PoolingOperations
    graphs: Any

    def scores(self, h: Array, maps: list[Array]) -> Array:
        """[N, 1], before the bias."""
        return self.ops.linear(h, maps[0])

    def weights(self, s: Array) -> tuple[Array, Array]:
        """Each node's weight, and which are kept if not all."""
        raise NotImplementedError

    def vectors(self, h: Array, weight: Array, kept: Array) -> list[Array]:
        return [self.ops.graph_sum(h, weight, self.graphs)]

    @classmethod
    def pyg_state(cls) -> dict[str, np.ndarray]:
        """The constants that PyG's layer needs besides."""
        return {}
