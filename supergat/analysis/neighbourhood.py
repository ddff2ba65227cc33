"""Which nodes to show around one node, and each model's numbers on the links between them."""

from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from supergat.analysis.inspect import edited, inspect
from supergat.analysis.snapshot import Layer, Snapshot, of_head
from supergat.analysis.views import View
from supergat.errors import SpecError
from supergat.graph import Graph

MOST_SECOND_HOP = 60


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    view: View
    centre: int
    snapshots: list[Snapshot]  # one per model with attention
    ring: list[int]  # the centre's shown neighbours, then the unlinked nodes
    parents: dict[int, int]  # second-hop node to the neighbour that it hangs from
    links: list[pd.DataFrame]  # per model, in the same row order
    finished_links: list[pd.DataFrame]  # the same at the kept epoch, to hold scales still
    hidden_neighbours: int
    hidden_second_hop: int

    @property
    def graph(self) -> Graph:
        return self.snapshots[0].graph

    @property
    def nodes(self) -> list[int]:
        return [self.centre, *self.ring, *self.parents]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """(source, target) of each row of `links`."""
        return list(
            zip(*(self.links[0][end].tolist() for end in ("source", "target")), strict=True)
        )

    @property
    def selected(self) -> tuple[int, int]:
        """The view's edge if it is drawn, or else the first neighbour's."""
        pairs = self.pairs
        return (
            self.view.edge
            if self.view.edge and self.view.edge in pairs
            else pairs[min(1, len(pairs) - 1)]
        )


def link_table(
    layer: Layer, source: np.ndarray, target: np.ndarray, head: int | None
) -> pd.DataFrame:
    """e, α and φ for any pairs. α is NaN for a non-edge."""
    edges, alpha = layer.edges, np.full(len(source), np.nan)
    for row, (j, i) in enumerate(zip(source, target, strict=True)):
        if (found := edges.source[edges.into(i)] == j).any():
            alpha[row] = of_head(layer.alpha[edges.into(i)][found], head)[0]
    kind = np.where(source == target, "self-loop", np.where(np.isnan(alpha), "non-edge", "edge"))
    return pd.DataFrame(
        {
            "source": source,
            "target": target,
            "kind": kind,
            "e": of_head(layer.e(source, target), head).astype(float),
            "alpha": alpha,
            "ratio": alpha * edges.sizes[target],
            "phi": layer.phi(source, target),
        }
    )


def _unlinked(graph: Graph, node: int) -> np.ndarray:
    return np.setdiff1d(np.arange(graph.num_nodes), [node, *graph.neighbours(node)])


def likely_missing_links(layer: Layer, node: int, count: int) -> list[int]:
    """The unlinked sources with the highest φ towards the node."""
    others = _unlinked(layer.graph, node)
    logits = layer.edge_logits(others, np.full(len(others), node)).mean(axis=1)
    return others[np.argsort(-logits, kind="stable")[:count]].tolist()


def random_non_neighbours(graph: Graph, node: int, count: int) -> tuple[int, ...]:
    """Typical negatives for the node; always the same ones."""
    return tuple(np.random.default_rng(node).permutation(_unlinked(graph, node))[:count].tolist())


def _most_uneven(trained: list[Snapshot], node: int, count: int) -> list[int]:
    """Neighbours whose first-layer α is furthest from uniform in any model. Neither layer, head
    nor epoch enters, so the picture keeps its nodes while those change."""
    edges = trained[0].layer(1).edges
    incoming, uniform = edges.into(node), 1 / edges.sizes[node]
    uneven = np.max([abs(x.layer(1).alpha[incoming].mean(1) - uniform) for x in trained], axis=0)
    ordered = edges.source[incoming][np.argsort(-uneven, kind="stable")]
    return ordered[ordered != node][:count].tolist()


def _second_hop(graph: Graph, node: int, ring: list[int]) -> tuple[dict[int, int], int]:
    """Neighbours take turns, so that one hub among them cannot fill the picture."""
    near = {node, *ring, *graph.neighbours(node).tolist()}
    linked = [parent for parent in ring if parent in graph.neighbours(node)]
    families = [
        [(child, parent) for child in graph.neighbours(parent).tolist() if child not in near]
        for parent in linked
    ]
    parents: dict[int, int] = {}
    for child, parent in filter(None, chain.from_iterable(zip_longest(*families))):
        if len(parents) < MOST_SECOND_HOP:
            parents.setdefault(child, parent)
    everyone = set(graph.adjacency[graph.neighbours(node)].indices.tolist()) - near
    return parents, len(everyone) - len(parents)


def explore(view: View) -> Neighbourhood:
    run, node = view.run, view.centre
    if not view.arms:
        raise SpecError("None of these models has attention.")
    trained = [view.snapshot(arm) for arm in view.arms]
    finished = [inspect(run, arm, view.seed, None, view.edits) for arm in view.arms]
    snapshots = [inspect(run, arm, view.seed, view.epoch, view.edits) for arm in view.arms]

    ring = _most_uneven(trained, node, view.neighbours) + list(view.named)
    ring += [a + b - node for a, b in view.edits if node in (a, b)]
    ring += [view.edge[0]] if view.edge and view.edge[1] == node else []
    for snapshot in trained if view.likely else ():
        ring += likely_missing_links(snapshot.layer(view.layer), node, view.likely)
    was_linked = set(run.graph.neighbours(node).tolist())
    ring = sorted(set(ring) - {node}, key=lambda j: (j not in was_linked, run.graph.labels[j], j))
    # Cut edges stay in the layout, so that they stay in sight.
    added = frozenset((a, b) for a, b in view.edits if b not in run.graph.neighbours(a))
    parents, hidden = (
        _second_hop(edited(run.graph, added), node, ring) if view.hops == 2 else ({}, 0)
    )

    source = np.array([node, *ring, *parents])
    target = np.array([node] * (len(ring) + 1) + list(parents.values()))
    links, finished_links = (
        [link_table(x.layer(view.layer), source, target, view.head) for x in group]
        for group in (snapshots, finished)
    )
    hidden_neighbours = len(np.setdiff1d(snapshots[0].graph.neighbours(node), ring))
    return Neighbourhood(
        view, node, snapshots, ring, parents, links, finished_links, hidden_neighbours, hidden
    )
