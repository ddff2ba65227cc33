"""The nodes that a view of one node needs, and what the explorer made of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Layer
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.graph import Graph
from supergat.models.samplers.uniform import non_neighbours
from supergat.runs.model import having

MOST_SECOND_HOP_EDGES = 20_000


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    view: View
    finding: Finding
    note: str  # what the picture leaves out
    neighbours: int  # drawn or not
    links: list[pd.DataFrame]  # of each model with attention: those drawn, in the same order
    table: list[pd.DataFrame]  # likewise, all that lead to the centre
    scene: dict[str, Any]  # see assets/explorer/scene.js

    @property
    def graph(self) -> Graph:
        return self.view.run.graph

    @property
    def centre(self) -> int:
        return self.view.centre


def likely_missing_links(layer: Layer, node: int, count: int) -> list[int]:
    """The unlinked sources with the highest φ towards the node."""
    others = non_neighbours(layer.graph, node)
    logits = layer.edge_logits(others, np.full(len(others), node)).mean(axis=1)
    return others[np.argsort(-logits, kind="stable")[:count]].tolist()


def likely_sources(view: View) -> list[int]:
    """In either model, at the kept epoch, so that they stay in place during a replay."""
    models = having("any pair", view.scored_models) if view.likely else []
    layers = (inspect(view.run, model, view.seed).layer(view.layer) for model in models)
    return [j for layer in layers for j in likely_missing_links(layer, view.centre, view.likely)]


def nodes_around(view: View) -> np.ndarray:
    """Those whose incoming edges it takes to draw this view."""
    graph, changed = view.run.graph, [node for edit in view.edits for node in edit]
    nodes = [view.centre, *view.named, *(view.edge or ()), *changed, *likely_sources(view)]
    if view.hops == 2:
        ring = graph.neighbours(view.centre)
        ring = ring[np.argsort(graph.degrees[ring], kind="stable")]
        nodes += ring[graph.degrees[ring].cumsum() <= MOST_SECOND_HOP_EDGES].tolist()
    return np.unique(nodes)
