"""The explorer's scenes as SVG, PNG and PDF. Every position, width and colour is given.

Throughout, `pen` is the points for each unit of the scene.
"""

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon, Rectangle

from supergat.present import notation
from supergat.present.export.images import MOST_VECTOR_POINTS
from supergat.present.export.sheet import Keys, Sheet
from supergat.present.notation import Verbatim
from supergat.present.palette import THEMES

INK = THEMES["light"]["ink"]
POINTS_PER_INCH = 72
NARROW = 5  # inches; a sheet under this width stacks its panels
PAPER_PATCH = {"boxstyle": "round,pad=0.12", "fc": "#ffffffd9", "ec": "none"}
Json = dict[str, Any]


def _draw_link(axes: Any, link: Json, pen: float) -> None:
    """Draw an arrow. In an SVG, its id has its ends and its panel's number."""
    panel_number = axes.figure.axes.index(axes) + 1
    x, y = np.reshape(link["shaft"], (2, 2)).T
    axes.plot(
        x,
        y,
        color=link["colour"],
        linewidth=pen * link["width"],
        linestyle=(0, (2, 2)) if link["dashed"] else "-",
        solid_capstyle="butt",
        zorder=1,
        gid=f"link-{link['source']}-{link['target']}-{panel_number}",
    )
    if link["head"]:
        axes.add_patch(Polygon(np.reshape(link["head"], (3, 2)), color=link["colour"], lw=0))


def _draw_node(axes: Any, node: Json, pen: float) -> None:
    """Draw a dot or a square, and its cross if it has one."""
    x = node["x"]
    y = node["y"]
    size = node["size"]
    style = {"fc": node["fill"], "ec": node["colour"], "lw": pen * node["border"], "zorder": 2}
    if node["square"]:
        axes.add_patch(Rectangle((x - size, y - size), 2 * size, 2 * size, **style))
    else:
        axes.add_patch(Circle((x, y), size, **style))
    if node["cross"]:
        reach = pen * node["cross"]
        axes.plot(x, y, "x", color=INK, ms=2 * reach, mew=0.4 * reach, zorder=3)


def _draw_neighbourhood(axes: Any, panel: Json, pen: float) -> None:
    for link in panel["links"]:
        _draw_link(axes, link, pen)
    for node in panel["nodes"]:
        _draw_node(axes, node, pen)


def _draw_lines(axes: Any, points: np.ndarray, lines: Json, pen: float, zorder: int) -> None:
    """Draw lines of one look between the map's points."""
    ends: Any = points[np.array(lines["ends"], int).reshape(-1, 2)]
    collection = LineCollection(
        ends,
        color=lines["colour"],
        linewidth=pen * lines["width"],
        linestyle=":" if lines["dashed"] else "-",
        zorder=zorder,
        rasterized=len(ends) > MOST_VECTOR_POINTS,
    )
    axes.add_collection(collection)


def _draw_map(axes: Any, panel: Json, pen: float) -> None:
    """Draw the map's links, its dots, the lines over them, and the rings of named nodes."""
    points = np.column_stack([panel["x"], panel["y"]])
    _draw_lines(axes, points, panel["faint"], pen, zorder=1)
    for lines in panel["lines"]:
        _draw_lines(axes, points, lines, pen, zorder=3)
    order = panel["order"]
    diameters = 2 * np.array(panel["radii"])[order]
    dots = EllipseCollection(
        diameters,
        diameters,
        angles=0,
        units="xy",
        offsets=points[order],
        offset_transform=axes.transData,
        facecolors=np.array(panel["colours"])[order],
        edgecolors=np.array(panel["borders"])[order],
        linewidths=pen,
        zorder=2,
    )
    axes.add_collection(dots)
    for x, y, radius in panel["rings"]:
        axes.add_patch(Circle((x, y), radius, fill=False, color=INK, lw=2 * pen, zorder=4))


def _draw_graph(axes: Any, panel: Json, pen: float) -> None:
    """Draw one graph of a collection: its nodes' discs, and its edges over them."""
    for disc in panel["discs"]:
        style = {"fc": disc["fill"], "ec": disc["colour"], "lw": pen * disc["border"], "zorder": 1}
        axes.add_patch(Circle((disc["x"], disc["y"]), disc["size"], gid=disc["id"], **style))
    strokes = panel["strokes"]
    ends: Any = np.reshape([stroke["shaft"] for stroke in strokes], (-1, 2, 2))
    colours = [stroke["colour"] for stroke in strokes]
    widths = [pen * stroke["width"] for stroke in strokes]
    axes.add_collection(LineCollection(ends, colors=colours, linewidths=widths, capstyle="round"))


_DRAWERS = {"neighbourhood": _draw_neighbourhood, "map": _draw_map, "graph": _draw_graph}


def _verbatim(words: str) -> str:
    return notation.matplotlib(Verbatim(words))


def _write_label(axes: Any, label: Json, pen: float, on_paper: bool) -> None:
    """Write a label, if need be on a patch of paper."""
    axes.text(
        label["x"],
        label["y"],
        _verbatim(label["text"]),
        size=0.87 * pen * label["size"],  # matplotlib's font is wider than the page's
        weight="bold" if label["bold"] else "normal",
        color=label["colour"],
        ha=label["align"],
        va="center",
        bbox=PAPER_PATCH if on_paper else None,
        zorder=5,
        in_layout=False,
    )


def _draw_panel(axes: Any, scene: Json, panel: Json, pen: float) -> None:
    """Draw one model's shapes and labels, under its heading."""
    _DRAWERS[scene["kind"]](axes, panel, pen)
    for label in panel["labels"]:
        _write_label(axes, label, pen, on_paper=scene["kind"] == "map" or "halo" in label)
    axes.set_title(_verbatim(panel["title"]), pad=24 * pen, wrap=True)
    under_title = {"ha": "center", "va": "bottom", "size": "small", "in_layout": False}
    axes.text(0.5, 1, _verbatim(panel["subtitle"]), transform=axes.transAxes, **under_title)
    half_width = scene["frame"]["width"] / 2
    half_height = scene["frame"]["height"] / 2
    axes.set(xlim=(-half_width, half_width), ylim=(half_height, -half_height), aspect="equal")
    axes.set_axis_off()


def _draw_scale(figure: Figure, panels: Any, scale: Json, share_of_width: float) -> None:
    """Draw a colour bar under the panels."""
    shades = ScalarMappable(cmap=LinearSegmentedColormap.from_list("", scale["shades"]))
    bar = figure.colorbar(
        shades,
        ax=panels,
        label=", ".join(filter(None, (scale["title"], scale["magnified"]))),
        location="bottom",
        shrink=share_of_width,
        aspect=30,
        pad=0.01,
    )
    bar.set_ticks([0, 0.5, 1], labels=scale["ticks"])


def scene_bytes(scene: Json, kind: str, title: str, notes: str, width: float | None) -> bytes:
    """Return a scene as a picture file.

    Args:
        scene: As assets/explorer/headless.js returns it.
        kind: The file's ending.
        title: What stands above the picture.
        notes: What stands under it, after the legend's keys.
        width: In inches, or None for the usual one.
    """
    legend = scene["legend"]
    frame = scene["frame"]
    count = len(scene["panels"])
    sheet = Sheet.of(kind, width, on_screen=max(5.5 * count, 7.5))
    columns = 1 if sheet.width < NARROW else count
    rows = count // columns
    scales = [scale for scale in (legend["scale"], *legend.get("otherScales", ())) if scale]
    inches_per_unit = (sheet.width / columns - 0.1) / frame["width"]

    def draw(figure: Figure) -> Keys:
        """Draw the panels and the colour bars, and return the legend's swatches."""
        grid = figure.subplots(rows, columns, squeeze=False).ravel()
        for axes, panel in zip(grid, scene["panels"], strict=True):
            _draw_panel(axes, scene, panel, POINTS_PER_INCH * inches_per_unit)
        for scale in scales:
            _draw_scale(figure, grid, scale, 0.7 / columns)
        return {
            Verbatim(name): Line2D([], [], mfc=fill, mec=border, marker="o", linestyle="")
            for name, fill, border in legend["swatches"]
        }

    line_height = sheet.text_size / POINTS_PER_INCH
    panel_height = frame["height"] * inches_per_unit + 3.5 * line_height
    height = rows * panel_height + 4.5 * line_height * len(scales)
    keys = "     ".join(key.replace(" ", "\N{NO-BREAK SPACE}") for key in legend["keys"])
    return sheet.save(draw, height, title, f"{keys}\n{notes}")
