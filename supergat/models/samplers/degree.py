"""Both ends of a non-edge in proportion to their degree, so that degree no longer tells edges from
non-edges (Aiyappa et al. 2024, "Implicit degree bias in the link prediction task")."""

from dataclasses import dataclass

import numpy as np

from supergat.core.graph import Graph, entries
from supergat.models.samplers.base import NonEdges


@dataclass(frozen=True, eq=False)
class DegreeMatched(NonEdges):
    """A stub is one end of an edge, so the pair (i, j) has d_i d_j pairs of stubs. Those are
    numbered by target and then by source. The blocks of edges and self-pairs are skipped, and
    table[k] is how many numbers come before the k-th such block."""

    skipped: np.ndarray  # [block + 1]: the size of the blocks before it
    stubs: np.ndarray  # [stub]: its node
    starts: np.ndarray  # [node + 1]: its first stub

    def pairs(self, numbers: np.ndarray) -> np.ndarray:
        places = numbers + self.skipped[np.searchsorted(self.table, numbers, side="right")]
        target = self.stubs[places // max(len(self.stubs), 1)]
        first, degree = self.starts[target], np.diff(self.starts)[target]
        return np.stack([self.stubs[(places - first * len(self.stubs)) // degree], target], axis=1)


def non_edges(graph: Graph) -> DegreeMatched:
    degrees, starts = graph.degrees.astype(np.int64), graph.adjacency.indptr.astype(np.int64)
    (source, target), stubs = entries(graph.looped), entries(graph.adjacency)[1]
    skipped = np.append(0, (degrees[source] * degrees[target]).cumsum())
    table = starts[target] * len(stubs) + starts[source] * degrees[target] - skipped[:-1]
    count = len(stubs) ** 2 - int(skipped[-1])
    return DegreeMatched(graph.num_nodes, count, table, False, skipped, stubs, starts)
