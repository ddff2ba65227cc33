"""The whole graph in two models: what is true of each node, and what that adds up to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from supergat.analysis.map.embedding import embedding_points
from supergat.analysis.map.layout import Layout, framed, separated
from supergat.analysis.snapshot import Layer, Snapshot, of_head
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.task import TEST
from supergat.core.words import counted
from supergat.runs.model import Model


class Links(NamedTuple):
    """Their ends are places among the map's nodes."""

    source: np.ndarray
    target: np.ndarray
    ratio: np.ndarray  # α over uniform


class Side(NamedTuple):
    """One model. Arrays have a row for each node of the map."""

    model: Model
    points: np.ndarray
    predictions: np.ndarray
    received: np.ndarray  # NaN without attention or without neighbours
    strongest: Links


@dataclass(frozen=True, eq=False)
class GraphMap:
    view: View
    nodes: np.ndarray
    edges: np.ndarray  # [edge, 2] of places among the nodes
    sides: list[Side]

    @property
    def graph(self) -> Graph:
        return self.view.run.graph

    @property
    def labels(self) -> np.ndarray:
        return self.graph.labels[self.nodes]

    @property
    def tested(self) -> np.ndarray:
        return self.graph.split[self.nodes] == TEST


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


def strongest_links(layer: Layer, head: int | None, places: np.ndarray, most: int) -> Links:
    """By α over uniform, since α itself is largest wherever a node has few neighbours.
    Repeated edges are one link, as they are around a node."""
    edges = layer.edges
    first = np.flatnonzero(np.diff(edges.target << 32 | edges.source, prepend=-1))
    repeats = np.diff(first, append=len(edges.source))
    source, target = places[edges.source[first]], places[edges.target[first]]
    ratio = np.add.reduceat(layer.ratio(head), first) / repeats
    above_uniform = ratio > 1 + 1e-5  # by more than float32's rounding
    found = np.flatnonzero((source != target) & (source >= 0) & (target >= 0) & above_uniform)
    found = found[np.argsort(-ratio[found], kind="stable")[:most]]
    return Links(source[found], target[found], ratio[found])


@remembered
def _embedded(snapshot: Snapshot, nodes: bytes, method: str) -> np.ndarray:
    """Dots are moved apart only in t-SNE, whose small distances mean nothing anyway."""
    rows = np.frombuffer(nodes, np.int32)
    points = framed(embedding_points(snapshot.embeddings[rows], method))
    return separated(points, snapshot.graph.degrees[rows]) if method == "tsne" else points


def graph_map(view: View, layout: Layout) -> GraphMap:
    """At the kept epoch. A sample's figures still come from the pass over the whole graph."""
    graph, nodes, sides = view.run.graph, layout.nodes, []
    places = np.full(graph.num_nodes, -1, np.int32)
    places[nodes] = np.arange(len(nodes))
    for model in view.pair:
        snapshot, points = view.snapshot(model), layout.points
        if view.arrangement != "links":
            points = _embedded(snapshot, nodes.tobytes(), view.arrangement)
        received, links = np.full(len(nodes), np.nan), Links(*np.zeros((3, 0), int))
        if model in view.models:
            layer = snapshot.layer(view.layer)
            received = attention_received(layer, view.head)[nodes]
            links = strongest_links(layer, view.head, places, view.strongest)
        predictions = view.run.replica(model, view.seed).predictions[nodes].astype(int)
        sides.append(Side(model, points, predictions, received, links))
    edges = places[graph.edges]
    return GraphMap(view, nodes, edges[(edges >= 0).all(axis=1)], sides)


def regions(points: np.ndarray, labels: np.ndarray) -> dict[int, np.ndarray]:
    """The heart of each class that is the clear majority somewhere, largest class first."""
    near = KDTree(points).query(points, int(np.clip(len(points) // 60, 4, 40)))[1]
    purity = (np.append(labels, -2)[near] == labels[:, None]).mean(axis=1)
    at_home = (purity >= 0.6) & (labels >= 0)
    sizes, found = np.bincount(labels[at_home]), {}
    for label in np.argsort(-sizes, kind="stable")[:12].tolist():
        if sizes[label] >= max(3, (labels == label).sum() / 10):
            members = points[at_home & (labels == label)]
            crowds = KDTree(members).query_ball_point(members, 0.14, return_length=True)
            found[label] = members[crowds.argmax()]
    return found


def _middle_range(received: np.ndarray) -> str:
    """From the 5th percentile to the 95th."""
    return "{:.2f}× to {:.2f}×".format(*np.nanpercentile(received, [5, 95]))


def _classes(whole: GraphMap) -> Finding:
    ends, nodes = whole.labels[whole.edges], counted(len(whole.nodes), "node")
    ends = ends[(ends >= 0).all(axis=1)]
    if not len(ends):
        return Finding(f"No link joins two labelled nodes among these {nodes}.")
    chance = ((np.bincount(ends.ravel()) / ends.size) ** 2).sum()
    within = (ends[:, 0] == ends[:, 1]).mean()
    return Finding(
        f"Among these {nodes}, {within:.0%} of links stay within a class.",
        f"Links drawn at random would give {chance:.0%}.",
    )


def _predictions(whole: GraphMap) -> Finding:
    if len(whole.sides) == 1:
        return Finding("Both sides are the same model, so there is nothing to disagree on.")
    left, right = whole.sides
    differ = left.predictions != right.predictions
    wins = [(differ & whole.tested & (x.predictions == whole.labels)).sum() for x in whole.sides]
    detail = (
        f"Of the {counted((differ & whole.tested).sum(), 'test node')} among them, "
        f"{left.model.title} gets {wins[0]:,} right and {right.model.title} {wins[1]:,}."
    )
    return Finding(
        f"The models predict different classes for {differ.sum():,} of these "
        f"{counted(len(differ), 'node')}.",
        detail if (differ & whole.tested).any() else "",
    )


def _errors(whole: GraphMap) -> Finding:
    if not whole.tested.any():
        return Finding("None of these nodes is a test node.")
    counts = " and ".join(
        f"{side.model.title} gets {(side.predictions != whole.labels)[whole.tested].sum():,} wrong"
        for side in whole.sides
    )
    return Finding(
        f"Of {counted(whole.tested.sum(), 'test node')} here, {counts}.",
        "The colours cover all labelled nodes, also those trained on.",
    )


def _attention(whole: GraphMap) -> Finding:
    sides = [side for side in whole.sides if not np.isnan(side.received).all()]
    if not sides:
        return Finding("No node receives attention from another here.")
    ranges = " and ".join(f"{_middle_range(x.received)} in {x.model.title}" for x in sides)
    return Finding(
        f"Nine linked nodes in ten receive {ranges}.",
        "1× is the attention that a node would get if its neighbours listened to all alike.",
    )


def describe(whole: GraphMap) -> Finding:
    by_paint = {"class": _classes, "correct": _errors, "received": _attention}
    return by_paint.get(whole.view.paint, _predictions)(whole)
