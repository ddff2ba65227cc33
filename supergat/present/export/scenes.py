"""The explorer's scenes as SVG, PNG and PDF. Every position, width and colour is given."""

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon, Rectangle
from matplotlib.patheffects import withStroke

from supergat.present import notation
from supergat.present.export.images import MOST_VECTOR_POINTS
from supergat.present.export.sheet import Keys, Sheet
from supergat.present.notation import Verbatim
from supergat.present.palette import THEMES

INK = THEMES["light"]["ink"]
Json = dict[str, Any]


def _draw_link(axes: Any, link: Json, pen: float, number: int) -> None:
    """`pen` is points per unit of the scene."""
    line = {"color": link["colour"], "linewidth": pen * link["width"], "zorder": 1}
    line["gid"] = f"link-{link['source']}-{link['target']}-{number}"
    dash = (0, (2, 2)) if link["dashed"] else "-"
    axes.plot(*np.reshape(link["shaft"], (2, 2)).T, linestyle=dash, solid_capstyle="butt", **line)
    if link["head"]:
        axes.add_patch(Polygon(np.reshape(link["head"], (3, 2)), color=link["colour"], lw=0))


def _draw_node(axes: Any, node: Json, pen: float) -> None:
    at, size = np.array([node["x"], node["y"]]), node["size"]
    style = {"fc": node["fill"], "ec": node["colour"], "lw": pen * node["border"], "zorder": 2}
    square = Rectangle(tuple(at - size), 2 * size, 2 * size, **style)
    axes.add_patch(square if node["square"] else Circle(tuple(at), size, **style))
    if reach := pen * node["cross"]:
        outline = [withStroke(linewidth=0.9 * reach, foreground=INK)]
        axes.plot(*at, "wx", ms=2 * reach, mew=0.45 * reach, path_effects=outline, zorder=3)


def _draw_map(axes: Any, panel: Json, pen: float) -> None:
    points, sizes = np.column_stack([panel["x"], panel["y"]]), 2 * np.array(panel["radii"])
    for lines, depth in ((panel["faint"], 1), *((x, 3) for x in panel["lines"])):
        ends: Any = points[np.array(lines["ends"], int).reshape(-1, 2)]
        style = {"color": lines["colour"], "lw": pen * lines["width"], "zorder": depth}
        style |= {
            "ls": ":" if lines["dashed"] else "-",
            "rasterized": len(ends) > MOST_VECTOR_POINTS,
        }
        axes.add_collection(LineCollection(ends, **style))
    order, fills = panel["order"], np.array(panel["colours"])
    place: Any = {"units": "xy", "offsets": points[order], "offset_transform": axes.transData}
    place |= {"fc": fills[order], "ec": np.array(panel["borders"])[order], "lw": pen, "zorder": 2}
    axes.add_collection(EllipseCollection(sizes[order], sizes[order], 0, **place))
    for x, y, radius in panel["rings"]:
        axes.add_patch(Circle((x, y), radius, fill=False, color=INK, lw=2 * pen, zorder=4))


def _draw_graph(axes: Any, panel: Json, pen: float) -> None:
    for disc in panel["discs"]:
        style = {"fc": disc["fill"], "ec": disc["colour"], "lw": pen * disc["border"], "zorder": 1}
        axes.add_patch(Circle((disc["x"], disc["y"]), disc["size"], gid=disc["id"], **style))
    strokes = panel["strokes"]
    ends: Any = np.reshape([x["shaft"] for x in strokes], (-1, 2, 2))
    colours, widths = [x["colour"] for x in strokes], [pen * x["width"] for x in strokes]
    axes.add_collection(LineCollection(ends, colors=colours, linewidths=widths, capstyle="round"))


def _draw_panel(axes: Any, panel: Json, frame: Json, pen: float) -> None:
    if "radii" in panel:
        _draw_map(axes, panel, pen)
    if "discs" in panel:
        _draw_graph(axes, panel, pen)
    for link in panel.get("links", ()):
        _draw_link(axes, link, pen, axes.figure.axes.index(axes) + 1)
    for node in panel.get("nodes", ()):
        _draw_node(axes, node, pen)
    box = {"boxstyle": "round,pad=0.12", "fc": "#ffffffd9", "ec": "none"}
    for label in panel["labels"]:
        style = {"ha": label["align"], "va": "center", "color": label["colour"], "zorder": 5}
        style |= {"weight": "bold" if label["bold"] else "normal", "in_layout": False}
        style |= {"bbox": box if "radii" in panel or "halo" in label else None}
        size = 0.87 * pen * label["size"]  # matplotlib's font is wider than the page's
        words = notation.matplotlib(Verbatim(label["text"]))
        axes.text(label["x"], label["y"], words, size=size, **style)
    title, subtitle = (notation.matplotlib(Verbatim(panel[x])) for x in ("title", "subtitle"))
    axes.set_title(title, pad=24 * pen, wrap=True)
    under = {"ha": "center", "va": "bottom", "size": "small", "in_layout": False}
    axes.text(0.5, 1, subtitle, transform=axes.transAxes, **under)
    width, height = frame["width"] / 2, frame["height"] / 2
    axes.set(xlim=(-width, width), ylim=(height, -height), aspect="equal")
    axes.set_axis_off()


def scene_bytes(scene: Json, kind: str, title: str, notes: str, width: float | None) -> bytes:
    """Narrow sheets stack the panels."""
    count, legend, frame = len(scene["panels"]), scene["legend"], scene["frame"]
    sheet = Sheet.of(kind, width, on_screen=max(5.5 * count, 7.5))
    rows, columns = (count, 1) if sheet.width < 5 else (1, count)
    scales = [x for x in (legend["scale"], legend.get("second")) if x]
    inches, em = (sheet.width / columns - 0.1) / frame["width"], sheet.text_size / 72

    def draw(figure: Figure) -> Keys:
        grid = figure.subplots(rows, columns, squeeze=False).ravel()
        for axes, panel in zip(grid, scene["panels"], strict=True):
            _draw_panel(axes, panel, frame, 72 * inches)
        for scale in scales:
            label = ", ".join(filter(None, (scale["title"], scale["magnified"])))
            place: Any = {"location": "bottom", "shrink": 0.7 / columns, "aspect": 30, "pad": 0.01}
            shades = ScalarMappable(cmap=LinearSegmentedColormap.from_list("", scale["shades"]))
            bar = figure.colorbar(shades, ax=grid, label=label, **place)
            bar.set_ticks([0, 0.5, 1], labels=scale["ticks"])
        return {
            Verbatim(name): Line2D([], [], mfc=fill, mec=border, marker="o", linestyle="")
            for name, fill, border in legend["swatches"]
        }

    height = rows * (frame["height"] * inches + 3.5 * em) + 4.5 * em * len(scales)
    keys = "     ".join(key.replace(" ", "\N{NO-BREAK SPACE}") for key in legend["keys"])
    return sheet.save(draw, height, title, f"{keys}\n{notes}")
