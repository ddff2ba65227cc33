"""Which of the graph's nodes a call's rows are, after pooling or the model has reordered them."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from supergat.recording.flow import Origins
from supergat.recording.levels import Level

UNKNOWN_ORDER = "unknown order"  # the origin of values whose nodes cannot be told any more


@dataclass(frozen=True, eq=False)
class Reordering:
    """One time that the model moved the rows of a tensor by node."""

    rows: np.ndarray  # the former place of each
    upstream: Origins  # of the tensor that was moved


class Numbering:
    """The orders that the nodes have had in one pass.

    Throughout, `nodes` are the graph's numbers for a call's rows, and `ends` are the call's
    [2, edge] edges among those rows.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        self.graph = level.graph
        self.original = np.arange(self.graph.num_nodes)
        self.counts = {self.graph.num_nodes}  # of nodes, also after each pooling
        self._selections: dict[Hashable, np.ndarray] = {}  # the nodes that each pooling call kept
        self._reorderings: list[Reordering] = []  # in the order of the pass
        self._edge_ends: set[bytes] = set()

    def add_selection(self, call: Hashable, nodes: np.ndarray) -> None:
        self._selections[call] = nodes
        self.counts.add(len(nodes))

    def has_selection(self, call: Hashable) -> bool:
        return call in self._selections

    def add_reordering(self, rows: np.ndarray, upstream: Origins) -> Reordering:
        self._reorderings.append(Reordering(rows, upstream))
        return self._reorderings[-1]

    def add_edges(self, ends: np.ndarray) -> None:
        """Note a layer's edges, so that its messages are not taken for a reordering.

        Where each node has exactly one edge, as in a directed ring, gathering by the sources and
        adding up by the targets each move every row once.
        """
        if ends.shape[-1] in self.counts:
            for side in ends.astype(np.int64):
                self._edge_ends |= {side.tobytes(), side.argsort().tobytes()}

    def after_pooling(self, of_edges: Origins, of_values: Origins) -> np.ndarray | None:
        """Return the nodes of the last selection that a call's edges come from; None if unknown."""
        if UNKNOWN_ORDER in of_edges:
            return None
        nodes = self.original
        for call, kept in self._selections.items():
            if call in of_edges:
                nodes = kept
            elif call in of_values and len(kept) == len(nodes):
                return None  # the values may be in another order than the edges
        moves = self._reorderings_in(of_edges | of_values)
        if any(call in move.upstream for move in moves for call in self._selections):
            return None
        return nodes

    def after_reordering(self, ends: np.ndarray, origins: Origins) -> np.ndarray | None:
        """Return the order of the nodes under which a call's edges are the graph's own.

        Edges that the model built itself fit no order. They get the original one if the call's
        input stands in it, and otherwise None.
        """
        orders = [self._order_after(move) for move in reversed(self._reorderings_in(origins))]
        if not orders:
            return self.original
        # The original order comes last: it is that of features shuffled over unchanged edges.
        for nodes in (*orders, self.original):
            if self.level.is_readout(ends, nodes) or self.are_graphs_edges(ends, nodes):
                return nodes
        if orders[0] is self.original:
            return self.original
        return None

    def order_of(self, origins: Origins) -> np.ndarray:
        """Return the nodes of a tensor's rows, from the last reordering that it went through."""
        moves = self._reorderings_in(origins)
        if moves:
            return self._order_after(moves[-1])
        return self.original

    def are_graphs_edges(self, ends: np.ndarray, nodes: np.ndarray) -> bool:
        """Say whether every edge is one of the graph's, or a self-loop."""
        if len(ends) != 2 or not ends.size or ends.max() >= len(nodes):
            return False
        source, target = nodes[ends]
        return bool(self.graph.looped[source, target].all())

    def _reorderings_in(self, origins: Origins) -> list[Reordering]:
        moves = (move for move in self._reorderings if move in origins)
        return [move for move in moves if move.rows.tobytes() not in self._edge_ends]

    def _order_after(self, move: Reordering) -> np.ndarray:
        if len(move.rows) != len(self.original):  # of pooled nodes, which `after_pooling` refuses
            return self.order_of(move.upstream)
        nodes = self.order_of(move.upstream)[move.rows]
        if np.array_equal(nodes, self.original):
            return self.original
        return nodes
