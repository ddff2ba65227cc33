"""What the edges alone give: features for a graph that has none, and which graphs are alike."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from supergat.core.graph import both_directions, entries
from supergat.core.limits import MOST_LAYERS

COLUMNS = 2**15
MOST_DEGREE = 63
_ROUNDS = 3


def _mixed(values: np.ndarray) -> np.ndarray:
    mixed = values * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(31))) ** np.uint64(3)


def _structural_order(looped: sparse.csr_array, ids: Sequence[str]) -> np.ndarray:
    """Nodes by falling degree, then by a hash of their surroundings, then by id."""
    degrees = np.diff(looped.indptr)
    colours = degrees.astype(np.uint64)
    for _ in range(_ROUNDS):  # Weisfeiler-Leman; sums of whole numbers do not depend on order
        colours = np.add.reduceat(_mixed(colours)[looped.indices], looped.indptr[:-1])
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


def degree_features(edges: np.ndarray, nodes: int) -> sparse.csr_array:
    """For a collection, where a column must mean the same in each graph."""
    degrees = np.bincount(edges.ravel(), minlength=nodes).clip(max=MOST_DEGREE)
    return sparse.csr_array((np.ones(nodes, np.float32), (np.arange(nodes), degrees)))


def duplicate_numbers(
    edges: np.ndarray, features: sparse.csr_array, starts: np.ndarray
) -> np.ndarray:
    """[graph]: equal for graphs that Weisfeiler-Leman cannot tell apart, as no model here can."""
    (columns, rows), (source, target) = entries(features), both_directions(edges)
    values = features.data.astype(np.float32).view(np.uint32).astype(np.uint64)
    colours = np.ones(starts[-1], np.uint64)
    np.add.at(colours, rows, _mixed(_mixed(values) + columns.astype(np.uint64)) * (values > 0))
    for _ in range(2 * MOST_LAYERS):
        sent = _mixed(colours)
        colours = _mixed(sent + np.uint64(1))
        np.add.at(colours, target, sent[source])
    hashes = np.add.reduceat(_mixed(colours), starts[:-1])
    return np.unique(hashes, return_inverse=True)[1].astype(np.int32)
