"""Charts as SVG and PNG. Matplotlib draws the marks, so no browser is needed."""

import io
import warnings
from threading import Lock
from typing import Any, assert_never

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from supergat.errors import SpecError
from supergat.figures.marks import Axis, Bars, Box, Chart, Heat, Line, Mark, Points
from supergat.figures.palette import DIVERGING

_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_SYMBOLS: Any = {
    "circle": {"fmt": "o"},
    "star": {"fmt": "*"},
    "diamond-open": {"fmt": "D", "fillstyle": "none"},
}
_saving = Lock()  # matplotlib's settings and fonts are shared by all threads


def image_bytes(figure: Figure, kind: str) -> bytes:
    if kind not in ("svg", "png"):
        raise SpecError(f"A picture is saved as .svg or .png, not .{kind}.")
    for text in figure.findobj(Text):
        if not text.get_text().startswith(r"$\mathdefault"):
            text.set_parse_math(False)  # a name between dollar signs is still a name
    buffer = io.BytesIO()
    with _saving, rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(buffer, format=kind, dpi=200, bbox_inches="tight")
    return buffer.getvalue()


def _draw(axes: Axes, mark: Mark) -> Any:
    """Returns what stands for the mark in a legend."""
    match mark:
        case Line():
            if mark.sd is not None:
                y, sd = np.asarray(mark.y, float), np.nan_to_num(np.asarray(mark.sd, float))
                axes.fill_between(mark.x, y - sd, y + sd, color=mark.colour, alpha=0.2, linewidth=0)
            style: Any = {
                "linestyle": _DASHES[mark.dash],
                "marker": "o" if mark.shows_points else "",
            }
            return axes.plot(mark.x, mark.y, color=mark.colour, **style)[0]
        case Points():
            style = {"color": mark.colour, "alpha": mark.opacity, "markersize": 0.6 * mark.size}
            return axes.errorbar(mark.x, mark.y, mark.error, **_SYMBOLS[mark.symbol], **style)
        case Bars():
            return axes.bar(mark.x, mark.y, mark.width, color=mark.colour)
        case Box():
            return _box(axes, mark)
        case Heat():
            return _heat(axes, mark)
    assert_never(mark)


def _box(axes: Axes, box: Box) -> Any:
    parts = dict(zip(("whislo", "q1", "med", "q3", "whishi"), box.summary, strict=True))
    lines: Any = {f"{x}props": {"color": box.colour} for x in ("whisker", "cap", "median", "mean")}
    return axes.bxp(
        [parts | {"mean": box.mean}],
        positions=[box.x],
        widths=0.55,
        patch_artist=True,
        manage_ticks=False,
        showfliers=False,
        showmeans=True,
        meanline=True,
        boxprops={"edgecolor": box.colour, "facecolor": (box.colour, box.opacity)},
        **lines,
    )["boxes"][0]


def _heat(axes: Axes, heat: Heat) -> Any:
    z, scale = np.asarray(heat.z, float), heat.scale
    for row, texts in enumerate(heat.labels or ()):
        for column, text in enumerate(texts):
            axes.text(column, row, text, ha="center", va="center")
    return axes.pcolormesh(
        *(np.arange(size + 1) - 0.5 for size in z.shape[::-1]),
        z,
        cmap=LinearSegmentedColormap.from_list("diverging", DIVERGING),
        vmin=scale.centre - scale.reach,
        vmax=scale.centre + scale.reach,
    )


def _style_axis(axes: Axes, letter: str, axis: Axis, panels: int) -> None:
    drawn = getattr(axes, f"{letter}axis")
    drawn.set_label_text(axis.title)
    if axis.log:
        axes.set(**{f"{letter}scale": "log"})
    if axis.names is not None:
        slanted = letter == "x" and sum(map(len, axis.names)) > 90 / panels
        slant = {"rotation": 35, "ha": "right"} if slanted else {}
        drawn.set_ticks(range(len(axis.names)), axis.names, **slant)
    if axis.percent:
        drawn.set_major_formatter(PercentFormatter(1))
    if not axis.numbered:
        drawn.set_ticks([])
    if axis.limits:
        axes.set(**{f"{letter}lim": axis.limits})
    drawn.set_inverted(axis.reversed)


def chart_bytes(chart: Chart, kind: str) -> bytes:
    count, legend = len(chart.panels), dict[str, Any]()
    figure = Figure((4 + 2.6 * count, 4.2), layout="constrained")
    row = figure.subplots(1, count, squeeze=False)[0]
    for axes, panel, has_bar in zip(row, chart.panels, chart.colour_bars(), strict=True):
        for mark in panel.marks:
            drawn = _draw(axes, mark)
            if mark.name:
                legend.setdefault(mark.name, drawn)
            if has_bar and isinstance(mark, Heat):
                figure.colorbar(drawn, ax=axes, label=mark.scale.title)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_title(panel.title)
        _style_axis(axes, "x", panel.x, count)
        _style_axis(axes, "y", panel.y, count)
    if legend:
        place: Any = {"loc": "outside upper left", "ncols": 1 + 2 * count, "frameon": False}
        figure.legend(list(legend.values()), list(legend), **place)
    return image_bytes(figure, kind)
