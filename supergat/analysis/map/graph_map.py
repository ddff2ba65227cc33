"""What the map shows of each node and link."""

from typing import NamedTuple

import numpy as np
import scipy

from supergat.analysis.layer import Layer, of_head
from supergat.analysis.map.embedding import embedding_points
from supergat.analysis.map.layout import framed, separated
from supergat.analysis.snapshot import Snapshot
from supergat.core.cache import remembered

_MOST_REGIONS = 12
_LEAST_PURITY = 0.6  # the share of a dot's neighbours in its class, for it to be at home there
_REGION_RADIUS = 0.14  # as a share of the map's height


class StrongestLinks(NamedTuple):
    """Some links, strongest first. Their ends are places among the map's nodes."""

    source: np.ndarray
    target: np.ndarray
    ratio: np.ndarray  # α over uniform


def attention_received(layer: Layer, head: int | None) -> np.ndarray:
    """Return the α that other nodes give each node, over what uniform attention would give it.

    The result is [node], with NaN for a node that no other attends to.
    """
    edges = layer.edges
    is_link = edges.source != edges.target

    def sum_by_source(weights: np.ndarray) -> np.ndarray:
        return np.bincount(edges.source[is_link], weights[is_link], layer.graph.num_nodes)

    received = sum_by_source(of_head(layer.shares, head))
    # The sum alone would show little but degree.
    uniform = sum_by_source(1 / edges.sizes[edges.target])
    return received / np.where(uniform > 0, uniform, np.nan)


def strongest_links(
    layer: Layer, head: int | None, places: np.ndarray, most: int
) -> StrongestLinks:
    """Return the `most` links whose α is furthest above uniform.

    `places` is each node's place on the map, or -1 if it is not shown.
    """
    edges = layer.edges
    # Repeated edges lie together, and are one link, as they are around a node.
    pair_codes = edges.target << 32 | edges.source
    link_starts = np.flatnonzero(np.diff(pair_codes, prepend=-1))
    repeats = np.diff(link_starts, append=len(edges.source))
    source = places[edges.source[link_starts]]
    target = places[edges.target[link_starts]]
    # α itself would be largest wherever a node has few neighbours.
    ratio = np.add.reduceat(layer.ratio(head), link_starts) / repeats
    is_shown = (source != target) & (source >= 0) & (target >= 0)
    above_uniform = ratio > 1 + 1e-5  # by more than float32's rounding
    candidates = np.flatnonzero(is_shown & above_uniform)
    if len(candidates) > most > 0:  # sorting them all would take far longer
        weakest = np.partition(ratio[candidates], -most)[-most]
        candidates = candidates[ratio[candidates] >= weakest]
    strongest = candidates[np.argsort(-ratio[candidates], kind="stable")[:most]]
    return StrongestLinks(source[strongest], target[strongest], ratio[strongest])


@remembered
def embedded(snapshot: Snapshot, nodes: bytes, method: str) -> np.ndarray:
    """Place some nodes on a map by their embeddings, as [node, 2].

    `nodes` is an int32 array as bytes, which the cache can use as a key.
    """
    rows = np.frombuffer(nodes, np.int32)
    points = framed(embedding_points(snapshot.embeddings[rows], method))
    if method == "tsne":  # its small distances mean nothing, so dots may be moved apart
        return separated(points, snapshot.graph.degrees[rows])
    return points


def regions(points: np.ndarray, labels: np.ndarray) -> dict[int, np.ndarray]:
    """Return the heart of each class that is the clear majority somewhere, largest class first."""
    neighbours = int(np.clip(len(points) // 60, 4, 40))
    _, nearest = scipy.spatial.KDTree(points).query(points, neighbours)
    # On a tiny map, a missing neighbour has the index len(points). It is in no class.
    nearest_labels = np.append(labels, -2)[nearest]
    purity = (nearest_labels == labels[:, None]).mean(axis=1)
    at_home = (purity >= _LEAST_PURITY) & (labels >= 0)
    sizes = np.bincount(labels[at_home])
    hearts = {}
    for label in np.argsort(-sizes, kind="stable")[:_MOST_REGIONS].tolist():
        in_class = labels == label
        if sizes[label] < max(3, in_class.sum() / 10):
            continue
        members = points[at_home & in_class]
        tree = scipy.spatial.KDTree(members)
        crowds = tree.query_ball_point(members, _REGION_RADIUS, return_length=True)
        hearts[label] = members[crowds.argmax()]
    return hearts


def within_class(ends: np.ndarray) -> tuple[float, float] | None:
    """Return the share of links within a class, and the share that links at random would have.

    `ends` holds the labels of each link's ends, [link, 2]. Without a labelled link, return None.
    """
    ends = ends[(ends >= 0).all(axis=1)]
    if not len(ends):
        return None
    chance = ((np.bincount(ends.ravel()) / ends.size) ** 2).sum()
    return float((ends[:, 0] == ends[:, 1]).mean()), float(chance)
