"""Which nodes to show around one node, and each model's numbers on the links between them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from supergat.analysis.attention.profiles import FLAT
from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Layer, Snapshot, of_head
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.graph import Edges, Graph
from supergat.models.samplers.uniform import non_neighbours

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
    def neighbours(self) -> list[int]:
        """Those that the centre listens to in either model, drawn or not."""
        return sources_into([x.layer(self.view.layer).edges for x in self.snapshots], self.centre)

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


def sources_into(edge_sets: list[Edges], node: int) -> list[int]:
    """The other nodes with an edge into this one, in ascending order."""
    sources = {j for edges in edge_sets for j in edges.source[edges.into(node)].tolist()}
    return sorted(sources - {node})


def link_table(
    layer: Layer, source: np.ndarray, target: np.ndarray, head: int | None
) -> pd.DataFrame:
    """e, α and φ for any pairs. α is NaN for a non-edge, and e and φ in a layer without scores."""
    (alpha, ratio, e, phi), repeats = np.full((4, len(source)), np.nan), np.zeros(len(source), int)
    for node in np.unique(target):
        incoming = layer.into(node)
        rows = np.flatnonzero((target == node) & np.isin(source, incoming.source))
        found = np.searchsorted(incoming.source, source[rows])
        alpha[rows], ratio[rows] = (
            of_head(x[found], head) for x in (incoming.alpha, incoming.ratio)
        )
        repeats[rows] = incoming.repeats[found]
    if layer.known_score:
        e, phi = of_head(layer.e(source, target), head).astype(float), layer.phi(source, target)
    kinds = np.array([["non-edge", "edge"], ["no self-loop", "self-loop"]])
    kind = kinds[(source == target).astype(int), repeats.clip(max=1)]
    return pd.DataFrame(
        {
            "source": source,
            "target": target,
            "kind": kind,
            "repeats": repeats,
            "e": e,
            "alpha": alpha,
            "ratio": ratio,
            "phi": phi,
        }
    )


def likely_missing_links(layer: Layer, node: int, count: int) -> list[int]:
    """The unlinked sources with the highest φ towards the node."""
    others = non_neighbours(layer.graph, node)
    logits = layer.edge_logits(others, np.full(len(others), node)).mean(axis=1)
    return others[np.argsort(-logits, kind="stable")[:count]].tolist()


def most_uneven(layers: list[Layer], head: int | None, node: int, count: int) -> list[int]:
    """The neighbours whose α in these layers is furthest from uniform, in any of them."""
    heard = sources_into([layer.edges for layer in layers], node)
    if len(heard) <= count:
        return heard
    incoming = (layer.into(node) for layer in layers)
    distances = [pd.Series(abs(of_head(x.ratio, head) - 1), x.source) for x in incoming]
    return pd.concat(distances, axis=1).max(axis=1)[heard].nlargest(count).index.tolist()


def favourite_of(sources: np.ndarray, ratio: np.ndarray) -> int | None:
    """Whom a node listens to most, unless it listens almost evenly."""
    if not len(ratio) or ratio.max() < FLAT * ratio.min():
        return None
    return int(sources[ratio.argmax()])


def by_class(graph: Graph, nodes: Iterable[int]) -> list[int]:
    """The order of a ring."""
    return sorted(nodes, key=lambda j: (graph.labels[j], j))


def _second_hop(edge_sets: list[Edges], node: int, ring: list[int]) -> tuple[dict[int, int], int]:
    """Neighbours take turns, so that one hub among them cannot fill the picture."""
    children = {parent: sources_into(edge_sets, parent) for parent in sources_into(edge_sets, node)}
    near = {node, *ring, *children}
    families = [
        [(child, parent) for child in children.get(parent, ()) if child not in near]
        for parent in ring
    ]
    parents: dict[int, int] = {}
    for child, parent in filter(None, chain.from_iterable(zip_longest(*families))):
        if len(parents) < MOST_SECOND_HOP:
            parents.setdefault(child, parent)
    everyone = set(chain.from_iterable(children.values())) - near
    return parents, len(everyone) - len(parents)


def explore(view: View) -> Neighbourhood:
    run, node = view.run, view.centre
    if not view.models:
        raise SpecError("None of these models has attention.")
    trained = [view.snapshot(model) for model in view.models]
    finished = [inspect(run, model, view.seed, None, view.edits) for model in view.models]
    snapshots = [inspect(run, model, view.seed, view.epoch, view.edits) for model in view.models]

    # Chosen at the kept epoch, so that nodes stay in place during a replay.
    ring = most_uneven([x.layer(view.layer) for x in finished], view.head, node, view.neighbours)
    for incoming in (x.layer(view.layer).into(node) for x in snapshots):  # a headline names it
        favourite = favourite_of(incoming.source, of_head(incoming.ratio, view.head))
        ring += [] if favourite is None else [favourite]
    ring += view.named
    ring += [a + b - node for a, b in view.edits if node in (a, b)]
    ring += [view.edge[0]] if view.edge and view.edge[1] == node else []
    for model in view.scored_models if view.likely else ():
        ring += likely_missing_links(view.snapshot(model).layer(view.layer), node, view.likely)
    edge_sets = [x.layer(view.layer).edges for x in trained]
    was_linked = set(sources_into(edge_sets, node))
    ring = sorted(by_class(run.graph, set(ring) - {node}), key=lambda j: j not in was_linked)
    # Cut edges stay in the layout, so that they stay in sight.
    final = [x.layer(view.layer).edges for x in finished]
    parents, hidden = _second_hop(edge_sets + final, node, ring) if view.hops == 2 else ({}, 0)

    source = np.array([node, *ring, *parents])
    target = np.array([node] * (len(ring) + 1) + list(parents.values()))
    links, finished_links = (
        [link_table(x.layer(view.layer), source, target, view.head) for x in group]
        for group in (snapshots, finished)
    )
    hidden_neighbours = len(set(sources_into(final, node)) - set(ring))
    return Neighbourhood(
        view, node, snapshots, ring, parents, links, finished_links, hidden_neighbours, hidden
    )
