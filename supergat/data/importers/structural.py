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


def structural_features(
    edges: np.ndarray, nodes: int, ids: Sequence[str] = (), columns: int = COLUMNS
) -> tuple[sparse.csr_array, str]:
    """A 1 for the node itself and for each neighbour, and a note. `edges` are undirected."""
    everyone = np.arange(nodes, dtype=np.int32)
    rows, marked = (np.concatenate([edges[:, a], edges[:, 1 - a], everyone]) for a in (0, 1))
    ones = np.ones(len(rows), np.float32)
    column = np.empty(nodes, np.int32)
    column[_structural_order(sparse.csr_array((ones, (rows, marked))), ids)] = everyone % columns
    matrix = sparse.csr_array((ones, (rows, column[marked])), shape=(nodes, min(nodes, columns)))
    folded = f", folded into {columns:,} columns" if nodes > columns else ""
    return matrix, (
        "There are no features, so each node gets its row of the adjacency matrix: a 1 for itself "
        f"and for each neighbour{folded}."
    )
