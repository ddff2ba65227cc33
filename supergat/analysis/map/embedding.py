"""The last hidden layer in two dimensions."""

import numpy as np
from scipy import sparse

from supergat.analysis.map.layout import tsne

NEIGHBOURS = 10  # t-SNE's affinities are even over this many nearest nodes
_ROWS_AT_ONCE = 500  # of the matrix of distances, which bounds the memory


def pca(embeddings: np.ndarray) -> np.ndarray:
    """Project embeddings, [node, unit], onto their first two principal components."""
    centred = embeddings - embeddings.mean(axis=0, dtype=np.float64)
    centred = np.pad(centred, ((0, 0), (0, 1)))  # a single hidden unit still needs two axes
    _, axes = np.linalg.eigh(centred.T @ centred)  # in ascending order of variance
    points = centred @ axes[:, ::-1][:, :2]
    # An axis's sign is arbitrary. Fixing it by the skew gives like models like pictures.
    skew = (points**3).sum(axis=0)
    return points * np.where(skew < 0, -1, 1)


def nearest(embeddings: np.ndarray) -> sparse.csr_array:
    """Return a [node, node] matrix whose row i is 1 at the nodes that are closest to i."""
    centred = embeddings - embeddings.mean(axis=0)
    count = len(centred)
    neighbours = min(NEIGHBOURS, count // 3)
    half_squares = (centred**2).sum(axis=1) / 2
    columns = []
    for rows in np.array_split(np.arange(count), count // _ROWS_AT_ONCE + 1):
        # Half the squared distance, less a term that is the same along a row.
        distances = half_squares - centred[rows] @ centred.T
        distances[np.arange(len(rows)), rows] = np.inf
        closest = distances.argpartition(neighbours, axis=1)[:, :neighbours]
        columns.append(closest.ravel())
    ones = np.ones(count * neighbours)
    starts = neighbours * np.arange(count + 1)
    return sparse.csr_array((ones, np.concatenate(columns), starts), shape=(count, count))


def embedding_points(embeddings: np.ndarray, method: str) -> np.ndarray:
    """Return the embeddings as points, [node, 2], by the method "pca" or "tsne"."""
    points = pca(embeddings)
    if method == "tsne" and points.any():  # equal embeddings have no nearest neighbours
        return tsne(nearest(embeddings), points)
    return points
