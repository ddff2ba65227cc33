"""What every sampler of non-edges is made of."""

from dataclasses import dataclass

import numpy as np

from supergat.core import limits
from supergat.core.graph import Graph, entries


@dataclass(frozen=True, eq=False)
class NonEdges:
    """Ordered non-edges, numbered 0 to count - 1, so that drawing one needs no rejection.

    A pair's key is target × nodes + source. If `listed`, `table` holds the keys themselves.
    Otherwise table[k] is the number of non-edges before the k-th edge or self-pair.
    """

    nodes: int
    count: int
    table: np.ndarray
    listed: bool

    @classmethod
    def of(cls, graph: Graph, kind: str = "uniform") -> "NonEdges":
        nodes = graph.num_nodes
        source, target = entries(graph.looped)
        taken = target * nodes + source
        if kind == "uniform":
            return cls(nodes, nodes**2 - len(taken), taken - np.arange(len(taken)), listed=False)
        paths = int((graph.degrees.astype(np.int64) ** 2).sum())
        limits.require_at_most(
            paths, limits.TWO_HOP_PATHS, "two-hop paths", "Use uniform negatives."
        )
        source, target = entries(graph.adjacency @ graph.adjacency)
        keys = np.setdiff1d(target * nodes + source, taken)
        return cls(nodes, len(keys), keys, listed=True)

    def pairs(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(source, target) of the non-edges with these numbers."""
        if self.listed:
            keys = self.table[numbers]
        else:
            keys = numbers + np.searchsorted(self.table, numbers, side="right")
        return keys % self.nodes, keys // self.nodes

    def sample(self, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """With replacement; empty for a complete graph."""
        generator = np.random.default_rng(seed)
        return self.pairs(generator.integers(max(self.count, 1), size=size if self.count else 0))
