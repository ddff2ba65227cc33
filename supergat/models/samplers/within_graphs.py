"""The non-edges of a collection, whose two ends lie in one graph."""

from dataclasses import dataclass

import numpy as np

from supergat.core.graph import Graph, entries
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
        places, target = numbers + self.skipped[gaps_before], self.passed[gaps_before]
        target = target + (places >= self.offsets[target + 1])
        stub = self.first_stub[target] + (places - self.offsets[target]) // self.weights[target]
        return self.stubs[stub], target


def non_edges(graph: Graph, weights: np.ndarray) -> WithinGraphs:
    """Both ends in proportion to their whole-number weights."""
    graphs, weights = graph.graphs, weights.astype(np.int64)
    (source, target), before = entries(graph.looped), np.append(0, weights.cumsum())
    first_stub = graphs.spread(before[graphs.starts[:-1]])
    offsets = np.append(0, (weights * graphs.spread(graphs.sum(weights))).cumsum())
    skipped = np.append(0, (weights[source] * weights[target]).cumsum())
    gaps = offsets[target] + (before[source] - first_stub[target]) * weights[target] - skipped[:-1]
    stubs = np.repeat(np.arange(graph.num_nodes), weights)
    tables = skipped, np.append(0, target), stubs, first_stub, offsets, weights
    return WithinGraphs(graph.num_nodes, int(offsets[-1] - skipped[-1]), gaps, *tables)
