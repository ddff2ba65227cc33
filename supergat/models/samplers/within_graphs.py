"""The non-edges of a collection, whose two ends lie in one graph."""

from dataclasses import dataclass

import numpy as np

from supergat.core.edges import entries
from supergat.core.graph import Graph
from supergat.models.samplers.base import NonEdges
from supergat.models.scores.base import Array


@dataclass(frozen=True, eq=False)
class WithinGraphs(NonEdges):
    """Node i has w_i stubs, and the pair (i, j) has a number for each of its w_i w_j pairs of
    them. Every target has a gap, its self-pair, so the last gap passed all but names it."""

    skipped: Array  # [gap + 1]: the width of the gaps before it
    passed: Array  # [gap + 1]: the target of the gap before it
    stubs: Array  # [stub]: its node
    first_stub: Array  # [node]: of its graph
    offsets: Array  # [node + 1]: the pairs of stubs whose target is an earlier node
    weights: Array  # [node]

    def ends(self, numbers: Array, gaps_before: Array) -> tuple[Array, Array]:
        places = numbers + self.skipped[gaps_before]
        target = self.passed[gaps_before]
        # A place past that target's last belongs to the next, whose first gap is still to come.
        is_past = places >= self.offsets[target + 1]
        target = target + is_past
        stub = self.first_stub[target] + (places - self.offsets[target]) // self.weights[target]
        return self.stubs[stub], target


def non_edges(graph: Graph, weights: np.ndarray) -> WithinGraphs:
    """Number the non-edges, so that both ends are drawn in proportion to whole-number weights."""
    graphs = graph.graphs
    weights = weights.astype(np.int64)
    stubs_before = np.append(0, weights.cumsum())
    first_stub = graphs.spread(stubs_before[graphs.starts[:-1]])
    stubs_in_graph = graphs.spread(graphs.sum(weights))
    offsets = np.append(0, (weights * stubs_in_graph).cumsum())
    source, target = entries(graph.looped)  # each of these leaves a gap
    skipped = np.append(0, (weights[source] * weights[target]).cumsum())
    gap_starts = offsets[target] + (stubs_before[source] - first_stub[target]) * weights[target]
    return WithinGraphs(
        nodes=graph.num_nodes,
        count=int(offsets[-1] - skipped[-1]),
        gaps=gap_starts - skipped[:-1],
        skipped=skipped,
        passed=np.append(0, target),
        stubs=np.repeat(np.arange(graph.num_nodes), weights),
        first_stub=first_stub,
        offsets=offsets,
        weights=weights,
    )
