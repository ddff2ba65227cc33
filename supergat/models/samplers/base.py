"""What every sampler of non-edges is made of. Non-edges are numbered, so that drawing one needs
no rejection: a number is drawn uniformly, and one sorted lookup turns it into a pair."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from supergat.core.edges import entries
from supergat.core.graph import Graph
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
        """Return the source and the target of each number.

        Use only operators and indexing, so that one writing serves NumPy and torch.
        """

    def ends_of_keys(self, keys: Array) -> tuple[Array, Array]:
        """Return the source and the target of each key."""
        target = keys // self.nodes
        return keys - target * self.nodes, target

    def pairs(self, numbers: np.ndarray) -> np.ndarray:
        """Return [pair, 2], the source and target of the non-edges with these numbers."""
        ends = self.ends(numbers, np.searchsorted(self.gaps, numbers, side="right"))
        return np.stack(ends, axis=1, dtype=np.int64)

    def sample(self, size: int, seed: int) -> np.ndarray:
        """Draw [pair, 2] with replacement."""
        if not self.count:  # as in a complete graph
            return np.empty((0, 2), np.int64)
        return self.pairs(np.random.default_rng(seed).integers(self.count, size=size))


class Sampler(NamedTuple):
    """A value of the setting `negatives`."""

    label: str
    non_edges: Callable[[Graph], NonEdges]


def taken_keys(graph: Graph) -> np.ndarray:
    """Return the keys of the edges and self-pairs, in ascending order."""
    source, target = entries(graph.looped)
    return target * graph.num_nodes + source
