"""Every non-edge is as likely as any other, as in the paper."""

import numpy as np

from supergat.core.edges import undirected_edges
from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.models.samplers import within_graphs
from supergat.models.samplers.base import NonEdges, taken_keys
from supergat.models.scores.base import Array


class UniformNonEdges(NonEdges):
    """Each non-edge has one number, and each gap is one key wide."""

    def ends(self, numbers: Array, gaps_before: Array) -> tuple[Array, Array]:
        return self.ends_of_keys(numbers + gaps_before)


def non_edges(graph: Graph) -> NonEdges:
    """Number a graph's non-edges, once each."""
    if graph.collection:
        return within_graphs.non_edges(graph, np.ones(graph.num_nodes))
    taken = taken_keys(graph)
    count = graph.num_nodes**2 - len(taken)
    return UniformNonEdges(graph.num_nodes, count, gaps=taken - np.arange(len(taken)))


def distinct_non_edges(graph: Graph, count: int, seed: int) -> np.ndarray:
    """Draw [count, 2] different unordered pairs that are not linked, in random order."""
    pool = non_edges(graph)
    generator = np.random.default_rng(seed)
    if 2 * count > pool.count:
        raise DataError(f"{graph.title} is too dense: it has fewer than {count:,} non-edges.")
    # Each unordered pair has two numbers, so this many always give at least `count` pairs.
    numbers = generator.choice(pool.count, size=2 * count, replace=False)
    return generator.permutation(undirected_edges(pool.pairs(numbers)))[:count]


def non_neighbours(graph: Graph, node: int) -> np.ndarray:
    return np.setdiff1d(np.arange(graph.num_nodes), [node, *graph.neighbours(node)])


def random_non_neighbours(graph: Graph, node: int, count: int) -> tuple[int, ...]:
    """Pick some nodes that are not linked to this one, the same ones at every call."""
    shuffled = np.random.default_rng(node).permutation(non_neighbours(graph, node))
    return tuple(shuffled[:count].tolist())
