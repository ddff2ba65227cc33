"""Which of the graph's nodes a call runs on, once pooling has dropped some and reordered others."""

import numpy as np

from supergat.core.graph import Graph

POOLED = 1  # the mark of nodes in an order that is not known; the calls have the marks above it
RENUMBERED = "a pooling layer before it has renumbered the nodes"


class Numbering:
    """`nodes` are the graph's numbers for a call's rows, and `ends` its edges among those rows."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.original = graph, np.arange(graph.num_nodes)
        self.chosen: dict[int, np.ndarray] = {}  # each selection's nodes, by its call's mark

    def nodes(self, of_edges: int, of_values: int) -> np.ndarray | None:
        """From these marks: the last selection that the edges come from. None if unknown."""
        nodes = self.original
        for mark, chosen in self.chosen.items():
            if mark & of_edges:
                nodes = chosen
            elif mark & of_values and len(chosen) == len(nodes):
                return None  # the values may be in another order than the edges
        return None if of_edges & POOLED else nodes

    def reads_out(self, ends: np.ndarray, nodes: np.ndarray) -> bool:
        """Whether the edges lead from each node to its graph."""
        own = self.graph.collection
        return own is not None and np.array_equal(ends, [range(len(nodes)), own.graph_of[nodes]])

    def fits(self, ends: np.ndarray | None, nodes: np.ndarray) -> bool:
        """The check on a new numbering: it turns the edges into the graph's own."""
        if nodes is self.original:
            return True
        return ends is not None and bool(self.graph.looped[*nodes[ends]].all())
