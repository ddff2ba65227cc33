"""Features for a graph that has none: each node's row of the adjacency. docs/data.md says why."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

COLUMNS = 2**15
_ROUNDS = 3


def _structural_order(looped: sparse.csr_array, ids: Sequence[str]) -> np.ndarray:
    """Nodes by falling degree, then by a hash of their surroundings, then by id."""
    degrees = np.diff(looped.indptr)
    colours = degrees.astype(np.uint64)
    for _ in range(_ROUNDS):  # Weisfeiler-Leman; sums of whole numbers do not depend on order
        mixed = colours * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> np.uint64(31))) ** np.uint64(3)
        colours = np.add.reduceat(mixed[looped.indices], looped.indptr[:-1])
    by_id = np.array(sorted(range(len(ids)), key=ids.__getitem__) or range(len(degrees)))
    return by_id[np.lexsort((colours[by_id], -degrees[by_id]))]


def _shared_columns(looped: sparse.csr_array, columns: int) -> np.ndarray:
    """Evenly spaced nodes have a column each, and every other node shares the nearest one's."""
    from scipy.sparse.csgraph import dijkstra  # it loads slowly

    nodes = np.arange(looped.shape[0])
    owners = np.arange(columns) * len(nodes) // columns
    looped.sort_indices()
    search = dijkstra(
        looped, indices=owners, unweighted=True, min_only=True, return_predecessors=True
    )
    return np.where(search[2] >= 0, np.searchsorted(owners, search[2]), nodes % columns)


def structural_features(
    edges: np.ndarray, nodes: int, ids: Sequence[str] = (), columns: int = COLUMNS
) -> tuple[sparse.csr_array, str]:
    """A 1 for the node itself and for each neighbour, and a note. `edges` are undirected."""
    everyone = np.arange(nodes, dtype=np.int32)
    rows, marked = (np.concatenate([edges[:, a], edges[:, 1 - a], everyone]) for a in (0, 1))
    ones = np.ones(len(rows), np.float32)
    column = np.empty(nodes, np.int32)
    column[_structural_order(sparse.csr_array((ones, (rows, marked))), ids)] = everyone
    note = (
        "There are no features, so each node gets its row of the adjacency matrix: a 1 for itself "
        "and for each neighbour."
    )
    if nodes > columns:
        in_order = sparse.csr_array((ones, (column[rows], column[marked])))
        column = _shared_columns(in_order, columns).astype(np.int32)[column]
        note += f" Nodes that are close in the graph share one of {columns:,} columns."
    matrix = sparse.csr_array((ones, (rows, column[marked])), shape=(nodes, min(nodes, columns)))
    matrix.data[:] = 1  # counts in shared columns would let hubs drown out the rest
    return matrix, note
