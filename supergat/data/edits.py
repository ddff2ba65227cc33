"""Changed copies of a graph, for experiments."""

from typing import NamedTuple

import numpy as np

from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.models.samplers.uniform import distinct_non_edges

VALIDATION_SHARE = 0.05
TEST_SHARE = 0.10


class HiddenEdges(NamedTuple):
    """Edges that are held out, to be told from non-edges."""

    graph: Graph  # without them
    edges: dict[str, np.ndarray]  # "validation" and "test"
    non_edges: dict[str, np.ndarray]  # as many for each, unlinked in the whole graph


def hide_edges(graph: Graph, seed: int) -> HiddenEdges:
    """Hold out 5% of the edges for validation and 10% for the test."""
    validation = round(VALIDATION_SHARE * graph.num_edges)
    test = round(TEST_SHARE * graph.num_edges)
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
    """Return the graph with `share` × its edges added at random, and those edges."""
    false = distinct_non_edges(graph, round(share * graph.num_edges), seed)
    return graph.with_edges(np.concatenate([graph.edges, false])), false
