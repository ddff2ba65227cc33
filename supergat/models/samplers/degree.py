"""Both ends of a non-edge in proportion to their degree, so that degree no longer tells edges from
non-edges (Aiyappa et al. 2024, "Implicit degree bias in the link prediction task")."""

from dataclasses import dataclass

import numpy as np

from supergat.core.edges import entries
from supergat.core.graph import Graph
from supergat.models.samplers import within_graphs
from supergat.models.samplers.base import NonEdges
from supergat.models.scores.base import Array


@dataclass(frozen=True, eq=False)
class DegreeMatched(NonEdges):
    """A stub is one end of an edge. The pair (i, j) has a number for each of its d_i d_j pairs of
    stubs, and the gap that an edge leaves is as wide."""

    skipped: Array  # [gap + 1]: the width of the gaps before it
    stubs: Array  # [stub]: its node
    offsets: Array  # [node]: the pairs of stubs whose target is an earlier node
    degrees: Array  # [node]

    def ends(self, numbers: Array, gaps_before: Array) -> tuple[Array, Array]:
        places = numbers + self.skipped[gaps_before]
        target = self.stubs[places // max(len(self.stubs), 1)]
        source_stub = (places - self.offsets[target]) // self.degrees[target]
        return self.stubs[source_stub], target


def non_edges(graph: Graph) -> NonEdges:
    """Number a graph's non-edges, so that each is drawn in proportion to its ends' degrees."""
    if graph.collection:
        return within_graphs.non_edges(graph, graph.degrees)
    degrees = graph.degrees.astype(np.int64)
    first_stub = graph.adjacency.indptr.astype(np.int64)
    stubs = np.repeat(np.arange(graph.num_nodes, dtype=np.int32), degrees)
    source, target = entries(graph.looped)  # each of these leaves a gap
    offsets = first_stub[:-1] * len(stubs)
    skipped = np.append(0, (degrees[source] * degrees[target]).cumsum())
    gaps = offsets[target] + first_stub[source] * degrees[target] - skipped[:-1]
    count = len(stubs) ** 2 - int(skipped[-1])
    return DegreeMatched(graph.num_nodes, count, gaps, skipped, stubs, offsets, degrees)
