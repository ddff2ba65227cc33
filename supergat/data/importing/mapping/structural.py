"""What the edges alone give: features for a graph that has none, and which graphs are alike."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from supergat.core.edges import both_directions, entries

COLUMNS = 2**15
MOST_DEGREE = 63
_ORDERING_ROUNDS = 3
# Of Weisfeiler-Leman, when graphs are hashed. Another number would change which graphs count as
# duplicates, and with that the split of an import.
_HASHING_ROUNDS = 8


def _mixed(values: np.ndarray) -> np.ndarray:
    """Hash each 64-bit value."""
    mixed = values * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(31))) ** np.uint64(3)


def _structural_order(looped: sparse.csr_array, ids: Sequence[str]) -> np.ndarray:
    """Order the nodes by falling degree, then by a hash of their surroundings, then by id."""
    degrees = np.diff(looped.indptr)
    colours = degrees.astype(np.uint64)
    for _ in range(
        _ORDERING_ROUNDS
    ):  # Weisfeiler-Leman; sums of whole numbers do not depend on order
        colours = np.add.reduceat(_mixed(colours)[looped.indices], looped.indptr[:-1])
    by_id = np.arange(len(degrees))
    if len(ids):
        by_id = np.array(sorted(range(len(ids)), key=ids.__getitem__))
    return by_id[np.lexsort((colours[by_id], -degrees[by_id]))]


def _shared_columns(looped: sparse.csr_array, columns: int) -> np.ndarray:
    """Give evenly spaced nodes a column each, and every other node the nearest one's."""
    from scipy.sparse.csgraph import dijkstra  # it loads slowly

    nodes = np.arange(looped.shape[0])
    owners = np.arange(columns) * len(nodes) // columns
    looped.sort_indices()
    _, _, nearest = dijkstra(
        looped, indices=owners, unweighted=True, min_only=True, return_predecessors=True
    )
    return np.where(nearest >= 0, np.searchsorted(owners, nearest), nodes % columns)


def structural_features(
    edges: np.ndarray, nodes: int, ids: Sequence[str] = (), columns: int = COLUMNS
) -> tuple[sparse.csr_array, str]:
    """Return features with a 1 for the node itself and for each neighbour, and a note on them."""
    everyone = np.arange(nodes, dtype=np.int32)
    rows = np.concatenate([edges[:, 0], edges[:, 1], everyone])
    neighbours = np.concatenate([edges[:, 1], edges[:, 0], everyone])
    ones = np.ones(len(rows), np.float32)
    column = np.empty(nodes, np.int32)
    looped = sparse.csr_array((ones, (rows, neighbours)))
    column[_structural_order(looped, ids)] = everyone
    del looped  # it is as large as the graph
    note = (
        "There are no features, so each node gets its row of the adjacency matrix: a 1 for itself "
        "and for each neighbour."
    )
    if nodes > columns:
        in_order = sparse.csr_array((ones, (column[rows], column[neighbours])))
        column = _shared_columns(in_order, columns).astype(np.int32)[column]
        note += f" Nodes that are close in the graph share one of {columns:,} columns."
    shape = nodes, min(nodes, columns)
    matrix = sparse.csr_array((ones, (rows, column[neighbours])), shape=shape)
    matrix.data[:] = 1  # counts in shared columns would let hubs drown out the rest
    return matrix, note


def degree_features(edges: np.ndarray, nodes: int) -> sparse.csr_array:
    """Return each node's degree, one-hot, which means the same in each graph of a collection."""
    degrees = np.bincount(edges.ravel(), minlength=nodes).clip(max=MOST_DEGREE)
    return sparse.csr_array((np.ones(nodes, np.float32), (np.arange(nodes), degrees)))


def duplicate_numbers(
    edges: np.ndarray, features: sparse.csr_array, starts: np.ndarray
) -> np.ndarray:
    """Number the graphs so that those that Weisfeiler-Leman cannot tell apart are equal."""
    columns, rows = entries(features)
    source, target = both_directions(edges)
    bits = features.data.astype(np.float32).view(np.uint32).astype(np.uint64)
    entry_hashes = _mixed(_mixed(bits) + columns.astype(np.uint64))
    entry_hashes[bits == 0] = 0  # a stored zero is like an absent one
    colours = np.ones(starts[-1], np.uint64)
    np.add.at(colours, rows, entry_hashes)
    for _ in range(_HASHING_ROUNDS):
        sent = _mixed(colours)
        colours = _mixed(sent + np.uint64(1))
        np.add.at(colours, target, sent[source])
    hashes = np.add.reduceat(_mixed(colours), starts[:-1])
    return np.unique(hashes, return_inverse=True)[1].astype(np.int32)
