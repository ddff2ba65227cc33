"""Where the nodes of a collection's graphs are drawn, if they bring no coordinates."""

import numpy as np
from scipy import sparse

from supergat.analysis.map.layout import start_of, tsne
from supergat.core.graph import Graph

EDGE_LENGTH = 1.5  # as a molecule's bonds have
MOST_FOR_STRESS = 300  # which is quadratic in the nodes


def _stress(links: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """Stress majorisation (Gansner, Koren and North 2004), from classical scaling."""
    hops = sparse.csgraph.shortest_path(links, unweighted=True)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    squares = hops**2 - (hops**2).mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    z = (vectors[:, -2:] * abs(values[-2:]) ** 0.5) @ [1j, 1]
    z = z + random.normal(0, 0.05, (len(z), 2)) @ [1, 1j]  # twins must part
    weights = (hops > 0) / np.maximum(hops, 1) ** 2
    for _ in range(50):
        gaps = z[:, None] - z
        wanted = z + hops * gaps / (abs(gaps) + 1e-9)
        z = 0.2 * z + 0.8 * (weights * wanted).sum(axis=1) / weights.sum(axis=1)
    return np.stack([z.real, z.imag], axis=1)


def _points(links: sparse.csr_array) -> np.ndarray:
    count, random = links.shape[0], np.random.default_rng(0)
    if count == 1:
        return np.zeros((1, 2))
    if count <= MOST_FOR_STRESS:
        return EDGE_LENGTH * _stress(links, random)
    points = tsne(links, start_of(links, random))
    return points * EDGE_LENGTH * count**0.5 / np.ptp(points, axis=0).mean()


def lay_out_graphs(graph: Graph, numbers: np.ndarray) -> np.ndarray:
    """[node, 2] for these graphs. Each one's places depend on its own edges alone."""
    spans = map(graph.graphs.nodes_of, numbers)
    return np.vstack([_points(graph.adjacency[x, x]) for x in spans]).round(2).astype(np.float32)
