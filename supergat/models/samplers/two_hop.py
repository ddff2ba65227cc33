"""Non-edges whose ends share a neighbour, which are the hardest to tell from edges."""

from dataclasses import dataclass

import numpy as np

from supergat.core import limits
from supergat.core.edges import entries
from supergat.core.graph import Graph
from supergat.models.samplers.base import NonEdges, taken_keys
from supergat.models.scores.base import Array


@dataclass(frozen=True, eq=False)
class TwoHop(NonEdges):
    """A list of the two-hop non-edges, which are few enough for that. It has no gaps."""

    keys: Array

    def ends(self, numbers: Array, gaps_before: Array) -> tuple[Array, Array]:
        return self.ends_of_keys(self.keys[numbers])


def non_edges(graph: Graph) -> TwoHop:
    """List the unlinked pairs that have a neighbour in common."""
    paths = int((graph.degrees.astype(np.int64) ** 2).sum())
    limits.require_at_most(paths, limits.TWO_HOP_PATHS, "two-hop paths", "Use uniform negatives.")
    source, target = entries(graph.adjacency @ graph.adjacency)
    keys = np.setdiff1d(target * graph.num_nodes + source, taken_keys(graph))
    return TwoHop(graph.num_nodes, len(keys), gaps=keys[:0], keys=keys)
