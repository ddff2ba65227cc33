"""The last hidden layer in two dimensions."""

import numpy as np
from scipy import sparse

from supergat.analysis.map.layout import tsne

NEIGHBOURS = 10  # t-SNE's affinities are even over this many nearest nodes


def pca(embeddings: np.ndarray) -> np.ndarray:
    centred = embeddings - embeddings.mean(axis=0, dtype=np.float64)
    centred = np.pad(centred, ((0, 0), (0, 1)))  # a single hidden unit still needs two axes
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    return points * np.where((points**3).sum(axis=0) < 0, -1, 1)  # like models get like signs


def nearest(embeddings: np.ndarray) -> sparse.csr_array:
    """Row i marks the nodes that are closest to i."""
    x = embeddings - embeddings.mean(axis=0)
    count, most, found = len(x), min(NEIGHBOURS, len(x) // 3), []
    halves = (x**2).sum(axis=1) / 2
    for rows in np.array_split(np.arange(count), count // 500 + 1):
        distances = halves - x[rows] @ x.T
        distances[np.arange(len(rows)), rows] = np.inf
        found.append(distances.argpartition(most, axis=1)[:, :most].ravel())
    parts = (np.ones(count * most), np.concatenate(found), most * np.arange(count + 1))
    return sparse.csr_array(parts, shape=(count, count))


def embedding_points(embeddings: np.ndarray, method: str) -> np.ndarray:
    """[node, 2], by "pca" or "tsne"."""
    points = pca(embeddings)
    return tsne(nearest(embeddings), points) if method == "tsne" and points.any() else points
