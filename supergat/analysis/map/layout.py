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
    """The nodes that a map shows, and where."""

    nodes: np.ndarray  # ascending
    points: np.ndarray  # [node, 2]


def sample(graph: Graph, most: int = MOST_NODES) -> np.ndarray:
    """Choose the nodes to show: all of them, or else a connected set of `most`.

    The set grows from the largest component's hub, always by the neighbour of highest degree. If
    that component runs out, the next largest follows.
    """
    if graph.num_nodes <= most:
        return np.arange(graph.num_nodes)
    _, component = sparse.csgraph.connected_components(graph.adjacency, directed=False)
    component_size = np.bincount(component)[component]
    by_priority = np.lexsort((-graph.degrees, -component_size))
    rank = np.argsort(by_priority)
    seen = np.zeros(graph.num_nodes, bool)
    fresh_starts = (node for node in by_priority if not seen[node])
    frontier: list[int] = []  # a heap of ranks
    chosen: list[int] = []
    while len(chosen) < most:
        node = by_priority[heapq.heappop(frontier)] if frontier else next(fresh_starts)
        chosen.append(node)
        neighbours = graph.neighbours(node)
        unseen = neighbours[~seen[neighbours]]
        seen[node] = True
        seen[unseen] = True
        for place in rank[unseen].tolist():
            heapq.heappush(frontier, place)
    return np.sort(chosen)


def as_complex(points: np.ndarray) -> np.ndarray:
    """Turn points [node, 2] into complex numbers [node], whose differences have an `abs`."""
    return points @ [1, 1j]


def as_points(z: np.ndarray) -> np.ndarray:
    """Turn complex numbers [node] into points [node, 2]."""
    return np.stack([z.real, z.imag], axis=1)


def _sum_at(places: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Sum complex values by their places, as `np.bincount` does with real ones."""
    return np.bincount(places, values.real, count) + 1j * np.bincount(places, values.imag, count)


def repulsion(z: np.ndarray) -> np.ndarray:
    """Return t-SNE's repulsive force on each point, for points as complex numbers.

    It is Σ_j w_ij² (z_i − z_j) / Σ w, with w = 1 / (1 + |z_i − z_j|²). The sums are convolutions on
    a grid, so a step takes linear time.
    """
    # Share each point among the four corners of its cell. u and v are its place within the cell.
    cell = max(np.ptp(z.real), np.ptp(z.imag), 1e-6) / (_GRID - 1.001)
    u, column = np.modf((z.real - z.real.min()) / cell)
    v, row = np.modf((z.imag - z.imag.min()) / cell)
    corners = (row * _GRID + column).astype(int) + np.array([[0], [1], [_GRID], [_GRID + 1]])
    shares = np.array([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])
    mass = np.bincount(corners.ravel(), shares.ravel(), _GRID**2).reshape(_GRID, _GRID)

    # Convolve on a grid of twice the size, so that forces do not wrap around.
    steps = (cell * scipy.fft.fftfreq(2 * _GRID, 1 / (2 * _GRID))).astype(np.float32)
    w = 1 / (1 + steps**2 + steps[:, None] ** 2)
    push = w * w * (steps + 1j * steps[:, None])
    spectrum = scipy.fft.fft2(mass.astype(np.float32), w.shape)
    field = scipy.fft.ifft2(spectrum * scipy.fft.fft2(push))[:_GRID, :_GRID]
    forces = (field.ravel()[corners] * shares).sum(axis=0)

    total_w = float((abs(spectrum) ** 2 * scipy.fft.fft2(w).real).mean())  # by Parseval's theorem
    between_points = max(total_w - len(z), len(z) / 2)  # without each point's w with itself
    return forces / between_points


def tsne(links: sparse.csr_array, start: np.ndarray) -> np.ndarray:
    """Return points, [node, 2], by t-SNE from `start`.

    Each node shares its affinity evenly among its `links`.
    """
    count = len(start)
    shares = sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links
    pairs = sparse.triu(shares + shares.T, 1).tocoo()
    first = pairs.row.astype(int)
    second = pairs.col.astype(int)
    affinity = pairs.data / (2 * count)
    by_node = np.bincount(first, affinity, count) + np.bincount(second, affinity, count)
    stiffness = np.maximum(by_node, 1 / count)  # a hub takes smaller steps, or it would overshoot
    z = 0.1 * as_complex(start) / (start.std() or 1)
    velocity = np.zeros(count, complex)
    for exaggeration in np.concatenate([np.geomspace(8, 1.5, 150), np.full(70, 1.5)]):
        gap = z[second] - z[first]
        pull = gap * (affinity / (1 + gap.real**2 + gap.imag**2))
        force = _sum_at(first, pull, count) - _sum_at(second, pull, count)
        force += repulsion(z) / exaggeration
        force -= 2e-4 * z / count  # or loose pieces would drift away
        velocity = 0.85 * velocity + force / stiffness
        z = z + velocity
    return as_points(z)


def framed(points: np.ndarray) -> np.ndarray:
    """Centre the points, and make them as large as fits a map in their own proportions."""
    centred = points - (points.min(axis=0) + points.max(axis=0)) / 2
    return centred / ((np.ptp(points, axis=0) / [ASPECT, 1]).max() or 1)


def spacing(count: int) -> float:
    """Return the distance between so many dots that leaves a map some empty room."""
    return min(0.76 / count**0.5, 0.07)


def radii(degrees: np.ndarray) -> np.ndarray:
    """Return each dot's radius, as a share of the map's height."""
    size = (degrees + 2.0) ** 0.35
    return np.minimum(0.43 * spacing(len(size)) * size / size.mean(), 0.04)


def separated(points: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Return a map's points after dots that overlap have pushed each other aside."""
    count = len(points)
    reach = spacing(count)
    radius = radii(degrees)
    jitter = np.random.default_rng(0).normal(0, 0.1 * reach, points.shape)  # twins must part too
    z = as_complex(points + jitter)
    for _ in range(30):
        tree = scipy.spatial.KDTree(as_points(z))
        _, nearest = tree.query(tree.data, min(7, count))
        nearest = nearest.reshape(count, -1)
        gap = z[:, None] - z[nearest]
        overlap = np.maximum(radius[:, None] + radius[nearest] + 0.2 * reach - abs(gap), 0)
        direction = gap / (abs(gap) + 1e-12)
        z = z + 0.5 * (direction * overlap).sum(axis=1)
    return framed(as_points(z))


def _evened(points: np.ndarray) -> np.ndarray:
    """Spread points over the unit square, so that the crowded middle gains room from the rim."""
    for _ in range(2):
        ranks = points.argsort(axis=0, kind="stable").argsort(axis=0) / len(points) - 0.5
        points = 0.75 * points / np.maximum(np.ptp(points, axis=0), 1e-9) + 0.25 * ranks
    return points


def start_of(links: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """Return points to start from: noise smoothed along the links, to their coarsest structure."""
    degrees = links.sum(axis=1)[:, None]
    points = random.normal(size=(links.shape[0], 2))
    for _ in range(40):
        # The constant keeps small components and long tails from taking both axes.
        points = (links @ points + points) / (degrees + 1 + degrees.mean())
        points -= points.mean(axis=0)
        if len(points) > 2:
            points, _ = np.linalg.qr(points)  # keeps the two axes from becoming one
    typical_size = np.median(abs(points)) or 1
    return np.tanh(points / typical_size) + random.normal(0, 0.05, points.shape)


def _thinned(links: sparse.csr_array, random: np.random.Generator) -> sparse.csr_array:
    """Return the links with about `_LINKS_A_NODE` left in each row that has more."""
    degrees = np.diff(links.indptr)
    chance = _LINKS_A_NODE / np.maximum(degrees, 1)
    thinned = links.copy()
    thinned.data[random.random(links.nnz) >= chance.repeat(degrees)] = 0
    thinned.eliminate_zeros()
    return thinned


def lay_out(graph: Graph) -> Layout:
    """Place a graph's nodes on a map, the same way every time."""
    nodes = sample(graph)
    random = np.random.default_rng(0)
    links = _thinned(graph.adjacency[nodes][:, nodes], random)
    points = tsne(links, start_of(links + links.T, random))
    points -= points.mean(axis=0)
    _, axes = np.linalg.eigh(points.T @ points)
    points = points @ axes[:, ::-1]  # the long way across
    points = separated(_evened(points) * [ASPECT, 1], graph.degrees[nodes])
    return Layout(nodes.astype(np.int32), points.astype(np.float32))
