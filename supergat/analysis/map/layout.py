"""Where nodes go on a map. Only the links decide, never the labels or a model."""

import heapq
from typing import NamedTuple

import numpy as np
import scipy  # which loads each of its parts on first use
from scipy import sparse

from supergat.core.graph import Graph

MOST_NODES = 5000
ASPECT = 1.35  # a map is this wide and 1 high, around the origin
_GRID = 64
_LINKS_A_NODE = 8  # about how many pull on a node of a dense graph


class Layout(NamedTuple):
    nodes: np.ndarray  # ascending
    points: np.ndarray  # [node, 2]


def sample(graph: Graph, most: int = MOST_NODES) -> np.ndarray:
    """All nodes, or else a connected set that grows from the largest component's hub, always by
    the neighbour of highest degree. If that component runs out, the next largest follows."""
    if graph.num_nodes <= most:
        return np.arange(graph.num_nodes)
    component = sparse.csgraph.connected_components(graph.adjacency, directed=False)[1]
    order = np.lexsort((-graph.degrees, -np.bincount(component)[component]))
    rank, seen = np.argsort(order), np.zeros(graph.num_nodes, bool)
    starts = (node for node in order if not seen[node])
    frontier: list[int] = []
    chosen: list[int] = []
    while len(chosen) < most:
        node = order[heapq.heappop(frontier)] if frontier else next(starts)
        chosen.append(node)
        new = graph.neighbours(node)[~seen[graph.neighbours(node)]]
        seen[node] = seen[new] = True
        for place in rank[new].tolist():
            heapq.heappush(frontier, place)
    return np.sort(chosen)


def _sum_at(places: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(places, values.real, count) + 1j * np.bincount(places, values.imag, count)


def repulsion(z: np.ndarray) -> np.ndarray:
    """t-SNE's Σ_j w_ij² (z_i − z_j) / Σ w, with w = 1 / (1 + |z_i − z_j|²), for points as complex
    numbers. The sums are convolutions on a grid, so a step takes linear time."""
    cell = max(np.ptp(z.real), np.ptp(z.imag), 1e-6) / (_GRID - 1.001)
    (u, column), (v, row) = (np.modf((x - x.min()) / cell) for x in (z.real, z.imag))
    corners = (row * _GRID + column).astype(int) + np.array([[0], [1], [_GRID], [_GRID + 1]])
    shares = np.array([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])
    mass = np.bincount(corners.ravel(), shares.ravel(), _GRID**2).reshape(_GRID, _GRID)
    steps = (cell * scipy.fft.fftfreq(2 * _GRID, 1 / (2 * _GRID))).astype(np.float32)
    w = 1 / (1 + steps**2 + steps[:, None] ** 2)
    spectrum = scipy.fft.fft2(mass.astype(np.float32), w.shape)
    field = scipy.fft.ifft2(spectrum * scipy.fft.fft2(w * w * (steps + 1j * steps[:, None])))[
        :_GRID, :_GRID
    ]
    total = float((abs(spectrum) ** 2 * scipy.fft.fft2(w).real).mean())  # by Parseval's theorem
    return (field.ravel()[corners] * shares).sum(axis=0) / max(total - len(z), len(z) / 2)


def tsne(links: sparse.csr_array, start: np.ndarray) -> np.ndarray:
    """[node, 2]: t-SNE in which each node shares its affinity evenly among its `links`."""
    count = len(start)
    shares = sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links
    pairs = sparse.triu(shares + shares.T, 1).tocoo()
    first, second, p = pairs.row.astype(int), pairs.col.astype(int), pairs.data / (2 * count)
    stiffness = np.maximum(np.bincount(first, p, count) + np.bincount(second, p, count), 1 / count)
    z, velocity = 0.1 * (start @ [1, 1j]) / (start.std() or 1), np.zeros(count, complex)
    for exaggeration in np.concatenate([np.geomspace(8, 1.5, 150), np.full(70, 1.5)]):
        gap = z[second] - z[first]
        pull = gap * (p / (1 + gap.real**2 + gap.imag**2))
        force = _sum_at(first, pull, count) - _sum_at(second, pull, count)
        force += repulsion(z) / exaggeration
        force -= 2e-4 * z / count  # or loose pieces would drift away
        velocity = 0.85 * velocity + force / stiffness
        z = z + velocity
    return np.stack([z.real, z.imag], axis=1)


def framed(points: np.ndarray) -> np.ndarray:
    """Centred and as large as fits a map, in their own proportions."""
    centred = points - (points.min(axis=0) + points.max(axis=0)) / 2
    return centred / ((np.ptp(points, axis=0) / [ASPECT, 1]).max() or 1)


def spacing(count: int) -> float:
    """The distance between dots that leaves a map some empty room."""
    return min(0.76 / count**0.5, 0.07)


def radii(degrees: np.ndarray) -> np.ndarray:
    """Of the dots, as a share of the map's height."""
    size = (degrees + 2.0) ** 0.35
    return np.minimum(0.43 * spacing(len(size)) * size / size.mean(), 0.04)


def separated(points: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """On a map, dots that overlap push each other aside."""
    count, reach, radius = len(points), spacing(len(points)), radii(degrees)
    jitter = np.random.default_rng(0).normal(0, 0.1 * reach, points.shape)  # twins must part too
    z = (points + jitter) @ [1, 1j]
    for _ in range(30):
        tree = scipy.spatial.KDTree(np.stack([z.real, z.imag], axis=1))
        near = tree.query(tree.data, min(7, count))[1].reshape(count, -1)
        gap = z[:, None] - z[near]
        overlap = np.maximum(radius[:, None] + radius[near] + 0.2 * reach - abs(gap), 0)
        z = z + 0.5 * (gap / (abs(gap) + 1e-12) * overlap).sum(axis=1)
    return framed(np.stack([z.real, z.imag], axis=1))


def _evened(points: np.ndarray) -> np.ndarray:
    """Filling the unit square: the crowded middle gains room from the sparse rim."""
    for _ in range(2):
        ranks = points.argsort(axis=0, kind="stable").argsort(axis=0) / len(points) - 0.5
        points = 0.75 * points / np.maximum(np.ptp(points, axis=0), 1e-9) + 0.25 * ranks
    return points


def start_of(links: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """Noise smoothed along the links, which leaves the graph's coarsest structure."""
    degrees, points = links.sum(axis=1)[:, None], random.normal(size=(links.shape[0], 2))
    for _ in range(40):
        # The constant keeps small components and long tails from taking both axes.
        points = (links @ points + points) / (degrees + 1 + degrees.mean())
        points -= points.mean(axis=0)
        points = np.linalg.qr(points)[0] if len(points) > 2 else points
    return np.tanh(points / (np.median(abs(points)) or 1)) + random.normal(0, 0.05, points.shape)


def lay_out(graph: Graph) -> Layout:
    nodes, random = sample(graph), np.random.default_rng(0)
    links = graph.adjacency[nodes][:, nodes]
    chance = _LINKS_A_NODE / np.maximum(np.diff(links.indptr), 1)
    links.data *= random.random(links.nnz) < chance.repeat(np.diff(links.indptr))
    links.eliminate_zeros()
    points = tsne(links, start_of(links + links.T, random))
    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]  # the long way across
    points = separated(_evened(points) * [ASPECT, 1], graph.degrees[nodes])
    return Layout(nodes.astype(np.int32), points.astype(np.float32))
