"""Where the nodes of a collection's graphs are drawn, if they bring no coordinates."""

import numpy as np
from scipy import sparse

from supergat.analysis.map.layout import as_complex, as_points, start_of, tsne
from supergat.core.graph import Graph

EDGE_LENGTH = 1.5  # as a molecule's bonds have
MOST_FOR_STRESS = 300  # which is quadratic in the nodes


def _classical_scaling(distances: np.ndarray) -> np.ndarray:
    """Return the points, as complex numbers, whose inner products best fit the distances."""
    squares = distances**2 - (distances**2).mean(axis=0)
    inner_products = (squares.mean(axis=1, keepdims=True) - squares) / 2
    values, vectors = np.linalg.eigh(inner_products)  # the largest comes last, and goes across
    return (vectors[:, -2:] * abs(values[-2:]) ** 0.5) @ [1j, 1]


def _stress(links: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """Lay out a graph by stress majorisation (Gansner, Koren and North 2004), in hops."""
    hops = sparse.csgraph.shortest_path(links, unweighted=True)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    z = _classical_scaling(hops)
    z = z + as_complex(random.normal(0, 0.05, (len(z), 2)))  # twins must part
    weights = np.where(hops > 0, 1 / np.maximum(hops, 1) ** 2, 0)
    for _ in range(50):
        gaps = z[:, None] - z
        wanted = z + hops * gaps / (abs(gaps) + 1e-9)  # where each other node would have it
        z = 0.2 * z + 0.8 * (weights * wanted).sum(axis=1) / weights.sum(axis=1)
    return as_points(z)


def _points(links: sparse.csr_array) -> np.ndarray:
    """Lay out one graph as [node, 2], with edges about `EDGE_LENGTH` long."""
    count = links.shape[0]
    random = np.random.default_rng(0)
    if count == 1:
        return np.zeros((1, 2))
    if count <= MOST_FOR_STRESS:
        return EDGE_LENGTH * _stress(links, random)
    points = tsne(links, start_of(links, random))
    return points * EDGE_LENGTH * count**0.5 / np.ptp(points, axis=0).mean()


def lay_out_graphs(graph: Graph, numbers: np.ndarray) -> np.ndarray:
    """Return points, [node, 2], for these graphs. Each one's depend on its own edges alone."""
    points = []
    for number in numbers:
        nodes = graph.graphs.nodes_of(number)
        points.append(_points(graph.adjacency[nodes, nodes]))
    return np.vstack(points).round(2).astype(np.float32)
