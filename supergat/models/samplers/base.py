"""What every sampler of non-edges is made of. Non-edges are numbered, so that drawing one needs
no rejection: a drawn number becomes a pair through one lookup."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from supergat.core.graph import Graph, entries


@dataclass(frozen=True, eq=False)
class NonEdges:
    """Ordered non-edges, numbered 0 to count - 1.

    A pair's key is target × nodes + source. If `listed`, `table` holds the keys themselves.
    Otherwise table[k] is the number of non-edges before the k-th edge or self-pair.
    """

    nodes: int
    count: int
    table: np.ndarray
    listed: bool

    def pairs(self, numbers: np.ndarray) -> np.ndarray:
        """[pair, 2] (source, target) of the non-edges with these numbers."""
        if self.listed:
            keys = self.table[numbers]
        else:
            keys = numbers + np.searchsorted(self.table, numbers, side="right")
        return np.stack([keys % self.nodes, keys // self.nodes], axis=1)

    def sample(self, size: int, seed: int) -> np.ndarray:
        """With replacement; empty for a complete graph."""
        generator = np.random.default_rng(seed)
        return self.pairs(generator.integers(max(self.count, 1), size=size if self.count else 0))


class Sampler(NamedTuple):
    label: str
    non_edges: Callable[[Graph], NonEdges]


def taken_keys(graph: Graph) -> np.ndarray:
    """Those of the edges and self-pairs, ascending."""
    source, target = entries(graph.looped)
    return target * graph.num_nodes + source
