"""What the explorer shows as a file: a picture, GraphML with its attention, or its table."""

import io
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import Graph
from supergat.core.split import SPLIT_NAMES
from supergat.core.words import counted
from supergat.present import titles
from supergat.present.explorer.figures import FRAME, explore, graph_scene, map_scene
from supergat.present.explorer.tasks import labelling_of
from supergat.present.export.scenes import scene_bytes
from supergat.present.export.tables import table_bytes
from supergat.present.notation import printable
from supergat.runs.model import Model

SYMBOLS = {"e": "e", "alpha": "α", "phi": "φ"}
PICTURES = ("svg", "png", "pdf")
TABLES = ("csv", "tex")


def neighbour_table(around: Neighbourhood) -> pd.DataFrame:
    """Return a row for the node itself, each neighbour (drawn or not) and each non-edge in view."""
    graph = around.graph
    view = around.view
    sources = around.table[0]["source"].tolist()
    kinds_by_row = zip(*(links["kind"] for links in around.table), strict=True)
    labelling = labelling_of(graph)
    columns: dict[str, Any] = {
        "node": [graph.node_names[node] for node in sources],
        labelling.heading: [labelling.exported(graph.task.labels[node]) for node in sources],
        "split": [SPLIT_NAMES[graph.split[node]] for node in sources],
        "link": [" / ".join(dict.fromkeys(kinds)) for kinds in kinds_by_row],
    }
    for model, links in zip(view.models, around.table, strict=True):
        quantities = list(SYMBOLS) if model.has("scores") else ["alpha"]
        for name in quantities:
            heading = f"{model.title} {SYMBOLS[name]}"
            if name == "phi" and view.layer in model.probed:
                heading += " (probe)"
            columns[heading] = links[name].to_numpy()
    return pd.DataFrame(columns, index=sources)


def _attributes(details: dict[str, str | float]) -> dict[str, str | float]:
    """Return a node's details as GraphML can hold them, without the numbers that are unknown."""
    attributes: dict[str, str | float] = {}
    for name, value in details.items():
        if isinstance(value, str):
            attributes[name] = printable(value)
        elif not np.isnan(value):
            attributes[name] = value
    return attributes


def _add_nodes(network: nx.DiGraph, graph: Graph, model: Model, dots: list[dict[str, Any]]) -> None:
    """Add a panel's nodes, with their places and what the model predicts for them."""
    labelling = labelling_of(graph)
    for dot in dots:
        node = dot["id"]
        if not isinstance(node, int):  # the dots for "itself" and for the rest
            continue
        details: dict[str, str | float] = {
            "label": graph.node_names[node],
            "split": SPLIT_NAMES[graph.split[node]],
            labelling.heading: labelling.exported(graph.task.labels[node]),
        }
        if model.has("predictions"):
            details[f"{model.name} predicted"] = labelling.exported(dot["predicted"])
        place = {"x": float(dot["x"]), "y": -float(dot["y"])}
        network.add_node(printable(graph.node_ids[node]), **_attributes(details), **place)


def _add_links(network: nx.DiGraph, graph: Graph, model: Model, links: pd.DataFrame) -> None:
    """Add a model's links, with their e, α and φ."""
    for link in links[links["kind"] != "no self-loop"].to_dict("records"):
        known = [name for name in SYMBOLS if not np.isnan(link[name])]
        values = {f"{model.name} {name}": link[name] for name in known}
        ends = [printable(graph.node_ids[link[end]]) for end in ("source", "target")]
        if link["repeats"] or not network.has_edge(*ends):  # an edge in one model is an edge
            values["kind"] = link["kind"]
        network.add_edge(*ends, **values)


def _graphml(around: Neighbourhood) -> bytes:
    """Return the drawn nodes and links as GraphML."""
    view = around.view
    network = nx.DiGraph(
        seed=view.seed,
        layer=view.layer,
        head=str(view.head or "mean"),
        dataset=printable(around.graph.title),
        models=titles.names(view.models),
    )
    for model, panel, links in zip(view.models, around.scene["panels"], around.links, strict=True):
        _add_nodes(network, around.graph, model, panel["nodes"])
        _add_links(network, around.graph, model, links)
    buffer = io.BytesIO()
    nx.write_graphml(network, buffer)
    return buffer.getvalue()


def _require_kind(kind: str, kinds: tuple[str, ...], what: str) -> None:
    """Refuse an ending that is none of these."""
    if kind not in kinds:
        *others, last = (f".{ending}" for ending in kinds)
        raise SpecError(f"A {what} is saved as {', '.join(others)} or {last}, not .{kind}.")


def _graph_bytes(view: View, kind: str, title: bool, width: float | None) -> bytes:
    """Return one graph of a collection as a file."""
    _require_kind(kind, (*PICTURES, *TABLES), view.run.graph.graphs.unit)
    heading = titles.of_graph(view) if title else ""
    scene = graph_scene(view, FRAME | {"height": 0})  # as high as the drawing needs
    if kind in TABLES:
        return table_bytes(pd.DataFrame(scene["nodes"]), kind, heading)
    return scene_bytes(scene, kind, heading, scene["note"], width)


def _node_bytes(view: View, kind: str, title: bool, width: float | None) -> bytes:
    """Return a node's neighbourhood as a file."""
    _require_kind(kind, (*PICTURES, "graphml", *TABLES), "neighbourhood")
    # A sheet can grow, so that names keep their size however many are drawn.
    neighbours = min(view.run.graph.degrees[view.centre], view.neighbours)
    rows = neighbours / 2 + 14 * (view.hops - 1)
    around = explore(view, FRAME | {"height": max(360, 60 + 19 * rows)})
    if kind == "graphml":
        return _graphml(around)
    heading = ""
    if title:
        heading = titles.of_node(around, "links into" if kind in TABLES else "attention around")
    if kind in TABLES:
        return table_bytes(neighbour_table(around), kind, heading)
    return scene_bytes(around.scene, kind, heading, around.note, width)


_WRITERS = {Nodes: _node_bytes, Graphs: _graph_bytes}


def neighbourhood_bytes(
    view: View, kind: str, title: bool = True, width: float | None = None
) -> bytes:
    """Return the view's neighbourhood, or its graph of a collection, as a file.

    Args:
        view: What to save.
        kind: The file's ending.
        title: Whether a title says what it shows.
        width: Of a picture, in inches.

    Raises:
        SpecError: If it cannot be saved with that ending.
    """
    write = _WRITERS[type(view.run.graph.examples)]
    return write(view, kind, title, width)


def _map_title(view: View) -> str:
    """Say which models, layer, pass and changes a map shows."""
    details = [f"layer {view.layer}", titles.head(view.head)] if view.models else []
    details.append(view.passes([view.seed]))
    if view.epoch is not None:
        details.append(f"epoch {view.epoch}")
    if view.edits:
        details.append(f"with {counted(len(view.edits), 'changed edge')}")
    return titles.of_models(view.run, view.pair, "map of the nodes", *details)


def map_bytes(view: View, kind: str, title: bool = True) -> bytes:
    """Return the view's map as a picture file, with or without its title and note."""
    scene = map_scene(view)
    if not title:
        return scene_bytes(scene, kind, "", "", None)
    return scene_bytes(scene, kind, _map_title(view), scene["note"], None)
