"""Charts as SVG and PNG. Matplotlib redraws `figures.canvas`'s marks, so no browser is needed."""

import html
import io
import re
import warnings
from threading import Lock
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib import rc_context
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from supergat.errors import SpecError
from supergat.figures.palette import DIVERGING

_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_SYMBOLS = {"circle": "o", "star": "*", "diamond-open": "D"}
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


def _text(markup: str | None) -> str:
    text = (markup or "").replace("<sub>", "_").replace("<br>", "\n")
    return html.unescape(re.sub(r"</?(b|sub)>", "", text))


def _colour(colour: Any) -> Any:
    if not str(colour).startswith("rgba"):
        return colour
    *channels, opacity = map(float, colour[5:-1].split(","))
    return (*(channel / 255 for channel in channels), opacity)


def _scatter(axes: Any, trace: Any) -> Any:
    if trace.fill:
        return axes.fill(trace.x, trace.y, color=_colour(trace.fillcolor), linewidth=0)[0]
    if "lines" in trace.mode:
        style = {"color": trace.line.color, "linestyle": _DASHES[trace.line.dash]}
        return axes.plot(trace.x, trace.y, marker="o" * ("markers" in trace.mode), **style)[0]
    marker = trace.marker
    return axes.errorbar(
        trace.x,
        trace.y,
        trace.error_y.array,
        fmt=_SYMBOLS[marker.symbol],
        color=_colour(marker.color),
        markersize=0.6 * marker.size,
        fillstyle="none" if marker.symbol.endswith("open") else "full",
    )


def _box(axes: Any, trace: Any) -> Any:
    parts = (trace.lowerfence, trace.q1, trace.median, trace.q3, trace.upperfence, trace.mean)
    names = ("whislo", "q1", "med", "q3", "whishi", "mean")
    line = {"color": trace.line.color}
    return axes.bxp(
        [{name: part[0] for name, part in zip(names, parts, strict=True)}],
        positions=trace.x,
        widths=trace.width,
        patch_artist=True,
        manage_ticks=False,
        showfliers=False,
        showmeans=True,
        meanline=True,
        boxprops={"edgecolor": trace.line.color, "facecolor": _colour(trace.fillcolor)},
        **{f"{part}props": line for part in ("whisker", "cap", "median", "mean")},
    )["boxes"][0]


def _bar(axes: Any, trace: Any) -> Any:
    return axes.bar(trace.x, trace.y, trace.width, color=trace.marker.color)


def _heatmap(axes: Any, trace: Any) -> Any:
    colours = LinearSegmentedColormap.from_list("diverging", DIVERGING)
    cells = axes.pcolormesh(
        *(np.arange(size + 1) - 0.5 for size in np.shape(trace.z)[::-1]),
        np.array(trace.z, float),
        cmap=colours,
        vmin=trace.zmin,
        vmax=trace.zmax,
    )
    if trace.showscale:
        axes.figure.colorbar(cells, ax=axes, label=_text(trace.colorbar.title.text))
    for row, texts in enumerate(trace.text or ()):
        for column, text in enumerate(texts):
            axes.text(column, row, text, ha="center", va="center")
    return cells


def _style_axis(axes: Any, letter: str, layout: Any) -> None:
    axis = getattr(axes, f"{letter}axis")
    axis.set_label_text(_text(layout.title.text))
    if layout.type == "log":
        axes.set(**{f"{letter}scale": "log"})
    if layout.tickvals is not None:
        names = [_text(name) for name in layout.ticktext]
        slanted = letter == "x" and sum(map(len, names)) > 90 / len(axes.figure.axes)
        axis.set_ticks(layout.tickvals, names, **{"rotation": 35, "ha": "right"} if slanted else {})
    elif "%" in (layout.tickformat or ""):
        axis.set_major_formatter(PercentFormatter(1))
    if layout.showticklabels is False:
        axis.set_ticks([])
    if layout.range:
        axes.set(**{f"{letter}lim": layout.range})
    if layout.autorange == "reversed":
        axis.set_inverted(True)


def chart_bytes(chart: go.Figure, kind: str) -> bytes:
    suffixes = sorted(name[5:] for name in chart.layout if name.startswith("xaxis"))
    figure = Figure((4 + 2.6 * len(suffixes), 4.2), layout="constrained")
    panels = dict(zip(suffixes, figure.subplots(1, len(suffixes), squeeze=False)[0], strict=True))
    drawers, legend = {"scatter": _scatter, "box": _box, "bar": _bar, "heatmap": _heatmap}, {}
    for trace in chart.data:
        mark = drawers[trace.type](panels[trace.xaxis[1:]], trace)
        if trace.showlegend:
            legend[_text(trace.name)] = mark
    for suffix, axes in panels.items():
        axes.spines[["top", "right"]].set_visible(False)
        for letter in "xy":
            _style_axis(axes, letter, chart.layout[f"{letter}axis{suffix}"])
    for heading in chart.layout.annotations:
        panels[heading.xref.split()[0][1:]].set_title(_text(heading.text))
    if legend:
        place: Any = {"loc": "outside upper left", "ncols": 1 + 2 * len(suffixes), "frameon": False}
        figure.legend(list(legend.values()), list(legend), **place)
    return image_bytes(figure, kind)
