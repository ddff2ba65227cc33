"""Non-edges whose ends share a neighbour, which are the hardest to tell from edges."""

import numpy as np

from supergat.core import limits
from supergat.core.graph import Graph, entries
from supergat.models.samplers.base import NonEdges, taken_keys


def non_edges(graph: Graph) -> NonEdges:
    paths = int((graph.degrees.astype(np.int64) ** 2).sum())
    limits.require_at_most(paths, limits.TWO_HOP_PATHS, "two-hop paths", "Use uniform negatives.")
    source, target = entries(graph.adjacency @ graph.adjacency)
    keys = np.setdiff1d(target * graph.num_nodes + source, taken_keys(graph))
    return NonEdges(graph.num_nodes, len(keys), keys, listed=True)
