"""What the explorer shows as a file: a picture, GraphML with its attention, or its table."""

import io
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.task import SPLIT_NAMES
from supergat.core.words import counted
from supergat.present import titles
from supergat.present.explorer.figures import FRAME, explore, graph_scene, map_scene
from supergat.present.export.scenes import scene_bytes
from supergat.present.export.tables import table_bytes
from supergat.present.notation import printable

SYMBOLS = {"e": "e", "alpha": "α", "phi": "φ"}


def neighbour_table(around: Neighbourhood) -> pd.DataFrame:
    """The node itself, all its neighbours (drawn or not) and the non-edges in view."""
    graph, view, source = around.graph, around.view, around.table[0]["source"].tolist()
    kinds = zip(*(links["kind"] for links in around.table), strict=True)
    columns: dict[str, Any] = {
        "node": [graph.node_names[j] for j in source],
        "class": [graph.class_name(graph.labels[j]) for j in source],
        "split": [SPLIT_NAMES[graph.split[j]] for j in source],
        "link": [" / ".join(dict.fromkeys(row)) for row in kinds],
    }
    for model, links in zip(view.models, around.table, strict=True):
        for name in SYMBOLS if model.has("scores") else ["alpha"]:
            probe = " (probe)" if name == "phi" and view.layer in model.probed else ""
            columns[f"{model.title} {SYMBOLS[name]}{probe}"] = links[name].to_numpy()
    return pd.DataFrame(columns, index=source)


def _graphml(around: Neighbourhood) -> bytes:
    graph, view, panels = around.graph, around.view, around.scene["panels"]
    network = nx.DiGraph(seed=view.seed, layer=view.layer, head=str(view.head or "mean"))
    network.graph |= {"dataset": printable(graph.title), "models": titles.names(view.models)}
    for model, panel, links in zip(view.models, panels, around.links, strict=True):
        for drawn in (x for x in panel["nodes"] if isinstance(x["id"], int)):
            node = drawn["id"]
            details = {"label": graph.node_names[node], "split": SPLIT_NAMES[graph.split[node]]}
            details["class"] = graph.class_name(graph.labels[node])
            if model.has("predictions"):
                details[f"{model.name} predicted"] = graph.class_name(drawn["predicted"])
            at = {"x": float(drawn["x"]), "y": -float(drawn["y"])}
            words = {name: printable(x) for name, x in details.items()}
            network.add_node(printable(graph.node_ids[node]), **words, **at)
        for link in links[links["kind"] != "no self-loop"].to_dict("records"):
            values = {f"{model.name} {x}": link[x] for x in SYMBOLS if not np.isnan(link[x])}
            ends = [printable(graph.node_ids[link[end]]) for end in ("source", "target")]
            if link["repeats"] or not network.has_edge(*ends):  # an edge in one model is an edge
                values["kind"] = link["kind"]
            network.add_edge(*ends, **values)
    buffer = io.BytesIO()
    nx.write_graphml(network, buffer)
    return buffer.getvalue()


def _graph_bytes(view: View, kind: str, title: bool, width: float | None) -> bytes:
    """One graph of a collection."""
    graphs, heading = view.run.graph.graphs, titles.of_graph(view) * title
    if kind not in ("svg", "png", "pdf", "csv", "tex"):
        raise SpecError(f"A {graphs.unit} is saved as .svg, .png, .pdf, .csv or .tex, not .{kind}.")
    scene = graph_scene(view, FRAME | {"height": 0})  # as high as the drawing needs
    if kind in ("csv", "tex"):
        return table_bytes(pd.DataFrame(scene["nodes"]), kind, heading)
    return scene_bytes(scene, kind, heading, scene["note"], width)


def neighbourhood_bytes(
    view: View, kind: str, title: bool = True, width: float | None = None
) -> bytes:
    if view.run.graph.collection:
        return _graph_bytes(view, kind, title, width)
    if kind not in ("svg", "png", "pdf", "graphml", "csv", "tex"):
        raise SpecError(
            f"A neighbourhood is saved as .svg, .png, .pdf, .graphml, .csv or .tex, not .{kind}."
        )
    # A sheet can grow, so that names keep their size however many are drawn.
    rows = min(view.run.graph.degrees[view.centre], view.neighbours) / 2 + 14 * (view.hops - 1)
    around = explore(view, FRAME | {"height": max(360, 60 + 19 * rows)})
    if kind == "graphml":
        return _graphml(around)
    if kind in ("csv", "tex"):
        return table_bytes(
            neighbour_table(around), kind, titles.of_node(around, "links into") * title
        )
    heading = titles.of_node(around, "attention around") * title
    return scene_bytes(around.scene, kind, heading, around.note, width)


def map_bytes(view: View, kind: str, title: bool = True) -> bytes:
    scene = map_scene(view)
    details = [f"layer {view.layer}", titles.head(view.head)] if view.models else []
    details += [view.passes([view.seed]), "" if view.epoch is None else f"epoch {view.epoch}"]
    details += [f"with {counted(len(view.edits), 'changed edge')}"] if view.edits else []
    heading = titles.of_models(view.run, view.pair, "map of the nodes", *details)
    return scene_bytes(scene, kind, heading * title, scene["note"] * title, None)
