"""Changed copies of a graph, for experiments."""

from typing import NamedTuple

import numpy as np

from supergat.core.errors import DataError
from supergat.core.graph import Graph, undirected_edges
from supergat.models.samplers.base import NonEdges

VALIDATION_SHARE, TEST_SHARE = 0.05, 0.10


def distinct_non_edges(graph: Graph, count: int, seed: int) -> np.ndarray:
    """[count, 2] different unordered pairs that are not linked, in random order."""
    pool, generator = NonEdges.of(graph), np.random.default_rng(seed)
    if 2 * count > pool.count:
        raise DataError(f"{graph.title} is too dense: it has fewer than {count:,} non-edges.")
    # Each unordered pair has two numbers, so this many always give at least `count` pairs.
    numbers = generator.choice(pool.count, size=2 * count, replace=False)
    return generator.permutation(undirected_edges(np.stack(pool.pairs(numbers), axis=1)))[:count]


class HiddenEdges(NamedTuple):
    graph: Graph  # without them
    edges: dict[str, np.ndarray]  # "validation" and "test"
    non_edges: dict[str, np.ndarray]  # as many for each, unlinked in the whole graph


def hide_edges(graph: Graph, seed: int) -> HiddenEdges:
    validation, test = (round(share * graph.num_edges) for share in (VALIDATION_SHARE, TEST_SHARE))
    if not validation:
        raise DataError(f"{graph.title} has too few edges to hide 5% of them.")
    edges = np.random.default_rng(seed).permutation(graph.edges)
    non_edges = distinct_non_edges(graph, validation + test, seed)
    parts = {"validation": slice(validation), "test": slice(validation, validation + test)}
    return HiddenEdges(
        graph.with_edges(edges[validation + test :]),
        {name: edges[part] for name, part in parts.items()},
        {name: non_edges[part] for name, part in parts.items()},
    )


def add_false_edges(graph: Graph, share: float, seed: int) -> tuple[Graph, np.ndarray]:
    """The graph with `share` × its edges added at random, and those edges."""
    false = distinct_non_edges(graph, round(share * graph.num_edges), seed)
    return graph.with_edges(np.concatenate([graph.edges, false])), false
