"""The map of the whole graph as SVG, PNG and PDF."""

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from supergat.present import notation
from supergat.present.explorer.graph_map import Json
from supergat.present.export.images import COLOURS, MOST_VECTOR_POINTS
from supergat.present.export.sheet import Keys, Sheet
from supergat.present.notation import Verbatim, shortened
from supergat.present.palette import NEUTRAL

INK = "#1b2030"
MOST_NAMES = 10


def _write_names(axes: Any, drawn: Json, panel: Json, em: float) -> None:
    """Regions, then the largest nodes, wherever there is room. `em` is in the map's units."""
    names = [
        (name, x, y + em * np.array([0, 1, -1, 2, -2]), "bold", colour)
        for name, colour, x, y in panel["regions"]
    ]
    for n in np.argsort(-np.array(drawn["degrees"]), kind="stable")[:MOST_NAMES]:
        heights = panel["y"][n] + (drawn["radii"][n] + 0.6 * em) * np.array([-1, 1])
        names.append((shortened(drawn["names"][n]), panel["x"][n], heights, "normal", None))
    taken: list[tuple[float, float, float]] = []
    for name, x, heights, weight, colour in names:
        half = (0.3 * len(name) + 0.3) * em
        x = np.clip(x, half - drawn["extent"][0] / 2, drawn["extent"][0] / 2 - half)
        beside = [v for u, v, other in taken if abs(x - u) < half + other]
        for y in [y for y in heights if all(abs(y - v) > 1.3 * em for v in beside)][:1]:
            taken.append((x, y, half))
            box = {"boxstyle": "round,pad=0.15", "fc": "#ffffffd9", "ec": colour or "none"}
            style = {"ha": "center", "va": "center", "size": "small", "color": INK, "bbox": box}
            axes.text(x, y, notation.matplotlib(Verbatim(name)), weight=weight, **style)


def _draw_panel(axes: Any, drawn: Json, panel: Json, pen: float) -> None:
    points, (width, height) = np.column_stack([panel["x"], panel["y"]]), drawn["extent"]
    links: Any = points[np.array(drawn["links"], int).reshape(-1, 2)]
    faint, many = min(5 / (len(links) + 1) ** 0.5, 0.5), len(links) > MOST_VECTOR_POINTS
    axes.add_collection(
        LineCollection(links, color=NEUTRAL, alpha=faint, lw=0.5 * pen, rasterized=many)
    )
    sizes, colours = 2 * np.array(drawn["radii"]), [panel["inks"][k] for k in panel["ink"]]
    place = {"units": "xy", "offsets": points, "offset_transform": axes.transData}
    axes.add_collection(EllipseCollection(sizes, sizes, 0, fc=colours, lw=0, zorder=2, **place))
    for source, target, darkness in panel["strongest"]:
        axes.plot(*points[[source, target]].T, color=INK, alpha=darkness, lw=pen)
    axes.set(xlim=(-width / 2, width / 2), ylim=(height / 2, -height / 2), aspect=1)
    axes.set_title(notation.matplotlib(f"{panel['title']}\n{panel['subtitle']}".strip()))
    axes.set_axis_off()


def map_bytes(drawn: Json, kind: str, title: bool = True) -> bytes:
    """`drawn` is from `figures.graph_map`. Narrow sheets stack the panels."""
    count = len(drawn["panels"])
    sheet = Sheet.of(kind, None, on_screen=1 + 5 * count)
    rows, columns = (count, 1) if sheet.width < 5 else (1, count)
    each = sheet.width / columns

    def draw(figure: Figure) -> Keys:
        grid = figure.subplots(rows, columns, squeeze=False).ravel()
        for axes, panel in zip(grid, drawn["panels"], strict=True):
            _draw_panel(axes, drawn, panel, sheet.text_size / 12)
            _write_names(axes, drawn, panel, drawn["extent"][0] / each * sheet.text_size / 76)
        if scale := drawn["scale"]:
            label = ", ".join(filter(None, (scale["title"], scale["magnified"])))
            shape: Any = {"location": "bottom", "shrink": 0.6, "aspect": 30, "pad": 0.01}
            bar = figure.colorbar(ScalarMappable(cmap=COLOURS), ax=grid, label=label, **shape)
            bar.set_ticks([0, 0.5, 1], labels=scale["ticks"])
        return {
            Verbatim(name): Line2D([], [], color=colour, marker="o", linestyle="", mew=0)
            for name, colour in drawn["classes"]
        }

    height = rows * (0.74 * each + 0.45) + (0.7 if drawn["scale"] else 0)
    keys = "; ".join(drawn["keys"])
    caption = f"{drawn['sample']} {drawn['caption']} {keys[0].upper()}{keys[1:]}.".strip()
    return sheet.save(draw, height, *((drawn["title"], caption) if title else ("", "")))
