"""A neighbourhood as a picture, or as GraphML with its attention."""

import io
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch

from supergat.analysis.neighbourhood import Neighbourhood
from supergat.errors import SpecError
from supergat.export.images import image_bytes
from supergat.figures.network import cap_note, layout, panels
from supergat.figures.palette import NEUTRAL
from supergat.graph import SPLIT_NAMES

_LABEL = {"ha": "center", "va": "center", "fontsize": 7, "zorder": 4}
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0.6, "alpha": 0.8}


def _draw_panel(axes: Any, panel: dict[str, Any]) -> None:
    nodes = {node["id"]: node for node in panel["nodes"]}
    at = {number: np.array([node["x"], node["y"]]) for number, node in nodes.items()}
    for edge in panel["edges"]:
        start, end = at[edge["from"]], at[edge["to"]]
        style = {"color": edge["color"], "linewidth": 0.55 * edge["width"]}
        middle = 0.6 * start + 0.4 * end
        if edge["from"] == edge["to"]:
            axes.add_patch(Circle((end[0], end[1] - 28), 16, fill=False, **style))
            middle = end - [0, 56]
        else:
            gap = 0.8 * nodes[edge["to"]]["size"]
            arrow = {"arrowstyle": "-|>", "mutation_scale": 9, "shrinkB": gap}
            dash = "--" if edge["dashes"] else "-"
            axes.add_patch(
                FancyArrowPatch(tuple(start), tuple(end), linestyle=dash, **arrow, **style)
            )
        if edge["label"]:
            axes.text(*middle, edge["label"], bbox=_BACKING, **_LABEL)
    for number, node in nodes.items():
        marker, size = "s" if node["shape"] == "square" else "o", 1.2 * node["size"]
        axes.plot(*at[number], marker, color=node["color"], markersize=size, zorder=3)
        if node["wrong"]:
            axes.plot(*at[number], "x", color="black", markersize=0.6 * size, zorder=3)
        axes.text(node["x"], node["y"] + node["size"] + 9, node["label"], **_LABEL)
    axes.set_title(f"{panel['title']}\n{panel['subtitle']}", fontsize=10)


def _picture(around: Neighbourhood, colouring: str, kind: str) -> bytes:
    view = panels(around, colouring)
    figure = Figure((5.5 * len(view["panels"]), 5.4), layout="constrained")
    row = figure.subplots(1, len(view["panels"]), squeeze=False)[0]
    width, height = np.array(view["extent"]) / 2
    for axes, panel in zip(row, view["panels"], strict=True):
        _draw_panel(axes, panel)
        axes.set(xlim=(-width, width), ylim=(height, -height), aspect="equal")
        axes.set_axis_off()
    scale = view["scale"]
    colours = ScalarMappable(cmap=LinearSegmentedColormap.from_list("scale", scale["colours"]))
    bar = figure.colorbar(
        colours, ax=list(row), location="bottom", shrink=0.35, label=scale["title"]
    )
    bar.set_ticks([0, 0.5, 1], labels=scale["ticks"])
    keys = [(name, "o", colour) for name, colour in view["classes"]]
    keys += [("training node", "s", NEUTRAL), ("predicted wrongly", "x", "black")]
    marks = [
        Line2D([], [], marker=marker, color=colour, linestyle="") for _, marker, colour in keys
    ]
    place: dict[str, Any] = {"loc": "outside lower center", "ncols": 2 + 2 * len(row)}
    figure.legend(marks, [key[0] for key in keys], title=cap_note(around), frameon=False, **place)
    return image_bytes(figure, kind)


def _graphml(around: Neighbourhood) -> bytes:
    graph, focus, positions = around.graph, around.focus, layout(around)
    ids, snapshots = graph.node_ids, around.snapshots
    network = nx.DiGraph(seed=focus.seed, layer=focus.layer, head=str(focus.head or "mean"))
    for node in around.nodes:
        details: dict[str, Any] = {
            "label": graph.node_names[node],
            "class": graph.class_name(graph.labels[node]),
            "split": SPLIT_NAMES[graph.split[node]],
            "x": float(positions[node][0]),
            "y": -float(positions[node][1]),
        }
        details |= {
            f"{x.arm.name} predicted": graph.class_name(x.predictions[node]) for x in snapshots
        }
        network.add_node(ids[node], **details)
    for snapshot, links in zip(snapshots, around.links, strict=True):
        for link in links.to_dict("records"):
            known = (name for name in ("e", "alpha", "phi") if not np.isnan(link[name]))
            values = {f"{snapshot.arm.name} {name}": link[name] for name in known}
            network.add_edge(ids[link["source"]], ids[link["target"]], kind=link["kind"], **values)
    buffer = io.BytesIO()
    nx.write_graphml(network, buffer)
    return buffer.getvalue()


def neighbourhood_bytes(around: Neighbourhood, colouring: str, kind: str) -> bytes:
    if kind not in ("svg", "png", "graphml"):
        raise SpecError(f"A neighbourhood is saved as .svg, .png or .graphml, not .{kind}.")
    return _graphml(around) if kind == "graphml" else _picture(around, colouring, kind)
