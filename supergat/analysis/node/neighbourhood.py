"""The nodes that a view of one node needs, and what the explorer made of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.layer import Layer
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.graph import Graph
from supergat.models.samplers.uniform import non_neighbours
from supergat.runs.model import having

MOST_SECOND_HOP_EDGES = 20_000


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """What the explorer shows around one node, for slides and exports."""

    view: View
    finding: Finding
    note: str  # what the picture leaves out
    neighbours: int  # drawn or not
    links: list[pd.DataFrame]  # of each model with attention: those drawn, in the same order
    table: list[pd.DataFrame]  # likewise, all that lead to the centre
    scene: dict[str, Any]  # the shapes to draw, as the explorer's JavaScript made them

    @property
    def graph(self) -> Graph:
        return self.view.run.graph

    @property
    def centre(self) -> int:
        return self.view.centre


def likely_missing_links(layer: Layer, node: int, count: int) -> list[int]:
    """Return the unlinked sources with the highest φ towards the node."""
    others = non_neighbours(layer.graph, node)
    logits = layer.edge_logits(others, np.full(len(others), node)).mean(axis=1)
    return others[np.argsort(-logits, kind="stable")[:count]].tolist()


def likely_sources(view: View) -> list[int]:
    """Return the sources that either model would most like to link to the centre."""
    if not view.likely:
        return []
    sources = []
    for model in having("any pair", view.scored_models):
        # At the kept epoch, so that they stay in place during a replay.
        layer = inspect(view.run, model, view.seed).layer(view.layer)
        sources += likely_missing_links(layer, view.centre, view.likely)
    return sources


def nodes_around(view: View) -> np.ndarray:
    """Return the nodes whose incoming edges it takes to draw this view."""
    graph = view.run.graph
    edited = [node for edit in view.edits for node in edit]
    nodes = [view.centre, *view.named, *(view.edge or ()), *edited, *likely_sources(view)]
    if view.hops == 2:  # as many neighbours as the budget allows, the smallest first
        neighbours = graph.neighbours(view.centre)
        neighbours = neighbours[np.argsort(graph.degrees[neighbours], kind="stable")]
        affordable = graph.degrees[neighbours].cumsum() <= MOST_SECOND_HOP_EDGES
        nodes += neighbours[affordable].tolist()
    return np.unique(nodes)
