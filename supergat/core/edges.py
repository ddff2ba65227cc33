"""Edges as arrays: the undirected pairs of a graph, and the directed ones of an attention layer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Edges:
    """Directed edges in the order of their targets: what one layer attends over."""

    source: np.ndarray  # [edge]
    starts: np.ndarray  # [node + 1]

    @cached_property
    def sizes(self) -> np.ndarray:
        """[node]: how many edges come in."""
        return np.diff(self.starts)

    @cached_property
    def target(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def into(self, node: int) -> slice:
        """Return the places of the edges that lead to a node."""
        return slice(self.starts[node], self.starts[node + 1])

    def only(self, kept: np.ndarray) -> "Edges":
        """Return the edges at which a mask is true."""
        kept_before = np.append(0, kept.cumsum())
        return Edges(self.source[kept], kept_before[self.starts].astype(np.int32))

    def reaching(self, nodes: np.ndarray, layers: int) -> list["Edges"]:
        """Return, for each layer from the first, the edges that these nodes' outputs depend on."""
        wanted = np.zeros(len(self.sizes), bool)
        by_layer: list[Edges] = []
        for _ in range(layers):
            wanted[nodes] = True
            by_layer.insert(0, self.only(wanted[self.target]))
            nodes = by_layer[0].source
        return by_layer

    def matrix(self, weights: np.ndarray) -> sparse.csr_array:
        """Return [target, source], with a weight at each edge."""
        nodes = len(self.sizes)
        return sparse.csr_array((weights, self.source, self.starts), shape=(nodes, nodes))

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Add up [edge, ...] values by target."""
        count = len(values)
        layout = (np.ones(count, values.dtype), np.arange(count), self.starts)
        return sparse.csr_array(layout, shape=(len(self.sizes), count)) @ values

    def softmax(self, e: np.ndarray) -> np.ndarray:
        """Return α: the softmax of scores [edge, head] over each target's edges (Eq. 1)."""
        targets = np.flatnonzero(self.sizes)
        peaks = np.maximum.reduceat(e, self.starts[targets])
        weight = np.exp(e - peaks.repeat(self.sizes[targets], axis=0))
        return weight / self.sum(weight).repeat(self.sizes, axis=0)


def entries(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the source and target of each entry of an adjacency. The row is the target."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return matrix.indices, rows


def undirected_edges(pairs: np.ndarray) -> np.ndarray:
    """Drop direction, repeats and self-loops from [edge, 2] node numbers, and sort them."""
    first, second = np.asarray(pairs, np.int32).reshape(-1, 2).T
    proper = first != second
    keys = np.minimum(first, second)[proper].astype(np.int64) << 32
    keys |= np.maximum(first, second)[proper]
    keys.sort()  # np.unique hashes, which takes many times as long
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1, dtype=np.int32)


def both_directions(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sources and targets of [pair, 2] as they stand, and then reversed."""
    first, second = pairs[:, 0], pairs[:, 1]
    return np.concatenate([first, second]), np.concatenate([second, first])


def adjacency_of(edges: np.ndarray, num_nodes: int) -> sparse.csr_array:
    """Return the symmetric matrix of [edge, 2] pairs, with each row in ascending order."""
    rows, columns = both_directions(edges)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=(num_nodes, num_nodes))
