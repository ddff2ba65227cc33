"""What the map shows of each node and link."""

from typing import NamedTuple

import numpy as np
import scipy

from supergat.analysis.map.embedding import embedding_points
from supergat.analysis.map.layout import framed, separated
from supergat.analysis.snapshot import Layer, Snapshot, of_head
from supergat.core.cache import remembered


class StrongestLinks(NamedTuple):
    """Their ends are places among the map's nodes."""

    source: np.ndarray
    target: np.ndarray
    ratio: np.ndarray  # α over uniform


def attention_received(layer: Layer, head: int | None) -> np.ndarray:
    """[node]: the α that other nodes give it, over what uniform attention would give it. The sum
    alone would show little but degree."""
    edges, count = layer.edges, layer.graph.num_nodes
    others = edges.source != edges.target
    given, uniform = (
        np.bincount(edges.source[others], weights[others], count)
        for weights in (of_head(layer.shares, head), 1 / edges.sizes[edges.target])
    )
    return given / np.where(uniform > 0, uniform, np.nan)


def strongest_links(
    layer: Layer, head: int | None, places: np.ndarray, most: int
) -> StrongestLinks:
    """By α over uniform, since α itself is largest wherever a node has few neighbours.
    Repeated edges are one link, as they are around a node."""
    edges = layer.edges
    first = np.flatnonzero(np.diff(edges.target << 32 | edges.source, prepend=-1))
    repeats = np.diff(first, append=len(edges.source))
    source, target = places[edges.source[first]], places[edges.target[first]]
    ratio = np.add.reduceat(layer.ratio(head), first) / repeats
    above_uniform = ratio > 1 + 1e-5  # by more than float32's rounding
    found = np.flatnonzero((source != target) & (source >= 0) & (target >= 0) & above_uniform)
    if len(found) > most > 0:  # sorting them all would take far longer
        found = found[ratio[found] >= np.partition(ratio[found], -most)[-most]]
    found = found[np.argsort(-ratio[found], kind="stable")[:most]]
    return StrongestLinks(source[found], target[found], ratio[found])


@remembered
def embedded(snapshot: Snapshot, nodes: bytes, method: str) -> np.ndarray:
    """Dots are moved apart only in t-SNE, whose small distances mean nothing anyway."""
    rows = np.frombuffer(nodes, np.int32)
    points = framed(embedding_points(snapshot.embeddings[rows], method))
    return separated(points, snapshot.graph.degrees[rows]) if method == "tsne" else points


def regions(points: np.ndarray, labels: np.ndarray) -> dict[int, np.ndarray]:
    """The heart of each class that is the clear majority somewhere, largest class first."""
    near = scipy.spatial.KDTree(points).query(points, int(np.clip(len(points) // 60, 4, 40)))[1]
    purity = (np.append(labels, -2)[near] == labels[:, None]).mean(axis=1)
    at_home = (purity >= 0.6) & (labels >= 0)
    sizes, found = np.bincount(labels[at_home]), {}
    for label in np.argsort(-sizes, kind="stable")[:12].tolist():
        if sizes[label] >= max(3, (labels == label).sum() / 10):
            members = points[at_home & (labels == label)]
            crowds = scipy.spatial.KDTree(members).query_ball_point(
                members, 0.14, return_length=True
            )
            found[label] = members[crowds.argmax()]
    return found


def within_class(ends: np.ndarray) -> tuple[float, float] | None:
    """The share of links within a class, and what links at random would give, from the [link, 2]
    labels of their ends."""
    ends = ends[(ends >= 0).all(axis=1)]
    if not len(ends):
        return None
    chance = ((np.bincount(ends.ravel()) / ends.size) ** 2).sum()
    return float((ends[:, 0] == ends[:, 1]).mean()), float(chance)
