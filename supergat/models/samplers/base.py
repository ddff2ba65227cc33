"""What every sampler of non-edges is made of. Non-edges are numbered, so that drawing one needs
no rejection: a number is drawn uniformly, and one sorted lookup turns it into a pair."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from supergat.core.graph import Graph, entries
from supergat.models.scores.base import Array


@dataclass(frozen=True, eq=False)
class NonEdges(ABC):
    """Ordered non-edges, numbered 0 to count - 1. A likelier pair has more numbers.

    The numbers run through the pairs by target and then by source, and step over the gaps that
    edges and self-pairs leave. A pair's key is target × nodes + source.
    """

    nodes: int
    count: int
    gaps: Array  # [gap], ascending: how many numbers come before it

    @abstractmethod
    def ends(self, numbers: Array, gaps_before: Array) -> tuple[Array, Array]:
        """The source and the target of each number. Use only operators and indexing, so that one
        writing serves NumPy and torch."""

    def ends_of_keys(self, keys: Array) -> tuple[Array, Array]:
        target = keys // self.nodes
        return keys - target * self.nodes, target

    def pairs(self, numbers: np.ndarray) -> np.ndarray:
        """[pair, 2] (source, target) of the non-edges with these numbers."""
        ends = self.ends(numbers, np.searchsorted(self.gaps, numbers, side="right"))
        return np.stack(ends, axis=1, dtype=np.int64)

    def sample(self, size: int, seed: int) -> np.ndarray:
        """With replacement; empty if there is no such pair, as in a complete graph."""
        generator = np.random.default_rng(seed)
        return self.pairs(generator.integers(max(self.count, 1), size=size if self.count else 0))


class Sampler(NamedTuple):
    label: str
    non_edges: Callable[[Graph], NonEdges]


def taken_keys(graph: Graph) -> np.ndarray:
    """Those of the edges and self-pairs, ascending."""
    source, target = entries(graph.looped)
    return target * graph.num_nodes + source
