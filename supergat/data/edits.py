"""Changed copies of a graph, for experiments."""

from typing import NamedTuple

import numpy as np

from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.models.samplers.uniform import distinct_non_edges

VALIDATION_SHARE, TEST_SHARE = 0.05, 0.10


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
