"""A neighbourhood as a picture, or as GraphML with its attention."""

import io
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon, Rectangle
from matplotlib.patheffects import withStroke

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.core.errors import SpecError
from supergat.core.task import SPLIT_NAMES
from supergat.present import notation, titles
from supergat.present.explorer.panels import cap_note, panels
from supergat.present.explorer.rings import PAGE, layout
from supergat.present.export.images import COLOURS
from supergat.present.export.sheet import Keys, Sheet
from supergat.present.notation import Verbatim, printable


def _draw_link(axes: Any, edge: dict[str, Any], pen: float, panel: int) -> None:
    """`pen` is points per unit of the panel."""
    line = {
        "color": edge["color"],
        "linewidth": pen * edge["width"],
        "gid": f"link-{edge['from']}-{edge['to']}-{panel}",
        "zorder": 1,
    }
    if "loop" in edge:
        axes.add_patch(Circle(edge["loop"][:2], edge["loop"][2], fill=False, **line))
        return
    dash = "--" if edge["dashes"] else "-"
    axes.plot(*np.transpose(edge["shaft"]), dash, solid_capstyle="butt", **line)
    axes.add_patch(Polygon(edge["head"], color=edge["color"], linewidth=0, zorder=1))


def _draw_node(axes: Any, node: dict[str, Any], pen: float) -> None:
    at, size = np.array([node["x"], node["y"]]), node["size"]
    style = {"color": node["color"], "linewidth": 0, "zorder": 2}
    half = 0.886 * size  # a square of the circle's area
    square = Rectangle(tuple(at - half), 2 * half, 2 * half, **style)
    axes.add_patch(square if node["shape"] == "square" else Circle(tuple(at), size, **style))
    if node["wrong"]:
        reach = pen * max(2.5, 0.36 * size)
        outline = [withStroke(linewidth=0.9 * reach, foreground="#1b2030")]
        axes.plot(*at, "wx", ms=2 * reach, mew=0.45 * reach, path_effects=outline, zorder=3)


def _draw_panel(axes: Any, panel: dict[str, Any], pen: float) -> None:
    for edge in panel["edges"]:
        _draw_link(axes, edge, pen, axes.figure.axes.index(axes) + 1)
    for node in panel["nodes"]:
        _draw_node(axes, node, pen)
    for each in (x for x in panel["edges"] + panel["nodes"] if x.get("at")):
        border = each["color"] if "shaft" in each else "none"
        axes.text(
            *each["at"],
            notation.matplotlib(Verbatim(each["label"])),
            ha="center",
            va="center",
            size=0.87 * pen * PAGE.text_size,  # matplotlib's font is wider than the page's
            bbox={"boxstyle": "round,pad=0.2", "fc": "white", "ec": border, "lw": 1.5 * pen},
        )
    axes.set_title(notation.matplotlib(panel["title"]), color=panel["colour"], pad=22 * pen)
    subtitle = notation.matplotlib(Verbatim(panel["subtitle"]))
    axes.text(0.5, 1, subtitle, ha="center", va="bottom", transform=axes.transAxes, in_layout=False)
    width, height = PAGE.extent / 2
    axes.set(xlim=(-width, width), ylim=(height, -height), aspect="equal")
    axes.set_axis_off()


def _picture(
    around: Neighbourhood, view: dict[str, Any], kind: str, title: bool, width: float | None
) -> bytes:
    count, scale = len(view["panels"]), view["scale"]
    sheet = Sheet.of(kind, width, on_screen=max(5.5 * count, 7.5))
    rows, columns = (count, 1) if sheet.width < 5 else (1, count)
    inches, em = (sheet.width / columns - 0.1) / PAGE.extent[0], sheet.text_size / 72

    def draw(figure: Figure) -> Keys:
        grid = figure.subplots(rows, columns, squeeze=False).ravel()
        for axes, panel in zip(grid, view["panels"], strict=True):
            _draw_panel(axes, panel, 72 * inches)
        if scale:
            label = ", ".join(filter(None, (scale["title"], scale["magnified"])))
            place: Any = {"location": "bottom", "shrink": 0.7 / columns, "aspect": 30, "pad": 0.01}
            bar = figure.colorbar(ScalarMappable(cmap=COLOURS), ax=grid, label=label, **place)
            bar.set_ticks([0, 0.5, 1], labels=scale["ticks"])
        dot: Any = {"marker": "o", "linestyle": ""}
        return {name: Line2D([], [], color=colour, **dot) for name, colour in view["classes"]}

    height = rows * (PAGE.extent[1] * inches + 3.5 * em) + (4.5 * em if scale else 0)
    heading = titles.of_node(around, "attention around") if title else ""
    keys = "  ·  ".join(key.replace(" ", "\N{NO-BREAK SPACE}") for key in view["keys"])
    return sheet.save(draw, height, heading, f"{keys}\n{cap_note(around)}")


def _graphml(around: Neighbourhood) -> bytes:
    graph, view, positions = around.graph, around.view, layout(around)
    ids, snapshots = {n: printable(graph.node_ids[n]) for n in around.nodes}, around.snapshots
    network = nx.DiGraph(seed=view.seed, layer=view.layer, head=str(view.head or "mean"))
    network.graph |= {
        "dataset": printable(graph.title),
        "models": titles.names(x.model for x in snapshots),
    }
    for node in around.nodes:
        details: dict[str, Any] = {
            "label": graph.node_names[node],
            "class": graph.class_name(graph.labels[node]),
            "split": SPLIT_NAMES[graph.split[node]],
            "x": float(positions[node][0]),
            "y": -float(positions[node][1]),
        }
        details |= {
            f"{x.model.name} predicted": graph.class_name(x.predictions[node])
            for x in snapshots
            if x.model.has("predictions")
        }
        network.add_node(
            ids[node], **{k: printable(x) if isinstance(x, str) else x for k, x in details.items()}
        )
    for snapshot, links in zip(snapshots, around.links, strict=True):
        for link in links[links["kind"] != "no self-loop"].to_dict("records"):
            known = (name for name in ("e", "alpha", "phi") if not np.isnan(link[name]))
            values = {f"{snapshot.model.name} {name}": link[name] for name in known}
            ends = ids[link["source"]], ids[link["target"]]
            if link["repeats"] or not network.has_edge(*ends):  # an edge in one model is an edge
                values["kind"] = link["kind"]
            network.add_edge(*ends, **values)
    buffer = io.BytesIO()
    nx.write_graphml(network, buffer)
    return buffer.getvalue()


def neighbourhood_bytes(
    around: Neighbourhood,
    kind: str,
    title: bool = True,
    width: float | None = None,
) -> bytes:
    if kind == "graphml":
        return _graphml(around)
    if kind not in ("svg", "png", "pdf"):
        raise SpecError(f"A neighbourhood is saved as .svg, .png, .pdf or .graphml, not .{kind}.")
    return _picture(around, panels(around), kind, title, width)
