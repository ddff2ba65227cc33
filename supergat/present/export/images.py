"""Charts as SVG, PNG and PDF. Matplotlib draws the marks, so no browser is needed."""

from typing import Any, assert_never

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from supergat.present import notation
from supergat.present.charts.marks import (
    Axis,
    Bars,
    Box,
    Chart,
    Heat,
    Line,
    Mark,
    Panel,
    Points,
    Range,
)
from supergat.present.export.sheet import Keys, Sheet

MOST_VECTOR_POINTS = 2000  # of one mark; more become an image inside the file
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_SYMBOLS: Any = {
    "circle": {"fmt": "o"},
    "star": {"fmt": "*"},
    "diamond-open": {"fmt": "D", "fillstyle": "none"},
}


def _draw(axes: Axes, mark: Mark, pen: float) -> Any:
    """Returns what stands for the mark in a legend. `pen` is points per pixel of a page."""
    match mark:
        case Line():
            if mark.sd is not None:
                y, sd = np.asarray(mark.y, float), np.nan_to_num(np.asarray(mark.sd, float))
                axes.fill_between(mark.x, y - sd, y + sd, color=mark.colour, alpha=0.2, linewidth=0)
            style: Any = {
                "linestyle": _DASHES[mark.dash],
                "marker": "o" if mark.shows_points else "",
            }
            style |= {"linewidth": pen * mark.width, "markersize": 7 * pen}
            return axes.plot(mark.x, mark.y, color=mark.colour, **style)[0]
        case Points():
            style = {"color": mark.colour, "alpha": mark.opacity, "markersize": pen * mark.size}
            style["rasterized"] = len(mark.x) > MOST_VECTOR_POINTS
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
        widths=box.width,
        patch_artist=True,
        manage_ticks=False,
        showfliers=False,
        showmeans=True,
        meanline=True,
        boxprops={"edgecolor": box.colour, "facecolor": (box.colour, box.opacity)},
        **lines,
    )["boxes"][0]


def _heat(axes: Axes, heat: Heat) -> Any:
    z = np.asarray(heat.z, float)
    for row, texts in enumerate(heat.labels or ()):
        for column, text in enumerate(texts):
            axes.text(column, row, text, ha="center", va="center", size="small", weight="bold")
    borders = (np.arange(size + 1) - 0.5 for size in z.shape[::-1])
    low, high = heat.scale.values(2)
    norm = LogNorm(low, high) if heat.scale.log else Normalize(low, high)
    z = np.maximum(z, 1e-9) if heat.scale.log else z  # a zero is a value, not a blank
    colours = LinearSegmentedColormap.from_list("", heat.scale.colours)
    return axes.pcolormesh(*borders, z, cmap=colours, norm=norm, edgecolor="white", linewidth=0.3)


def _style_axis(drawn: Any, axis: Axis, shown: Range | None, **labels: Any) -> None:
    letter = drawn.axis_name
    drawn.set_label_text(notation.matplotlib(axis.title), wrap=True)
    if axis.log:
        drawn.axes.set(**{f"{letter}scale": "log"})
        drawn.set_minor_locator(NullLocator())
    if ticks := axis.ticks(shown):
        drawn.set_ticks([*ticks], [*map(notation.matplotlib, ticks.values())], **labels)
    if axis.percent:
        drawn.set_major_formatter(PercentFormatter(1))
    if not axis.numbered:
        drawn.set_ticks([])
    if shown:
        drawn.axes.set(**{f"{letter}lim": np.power(10, shown) if axis.log else shown})
    drawn.set_inverted(axis.reversed)


def _draw_panel(
    axes: Any, panel: Panel, has_bar: bool, sheet: Sheet, slant: dict[str, Any]
) -> Keys:
    keys: Keys = {}
    for mark in panel.marks:
        drawn = _draw(axes, mark, sheet.text_size / 18)
        keys.setdefault(mark.name, drawn)
        if has_bar and isinstance(mark, Heat):
            bar, ticks = axes.figure.colorbar(drawn, label=mark.scale.title), mark.scale.ticks()
            bar.set_ticks([*ticks], labels=[*ticks.values()])
            bar.minorticks_off()
    axes.set_title(notation.matplotlib(panel.title), wrap=True)
    _style_axis(axes.xaxis, panel.x, panel.x_range, **slant)
    _style_axis(axes.yaxis, panel.y, panel.y_range)
    return keys


def _longest(axis: Axis) -> int:
    return max((len(line) for name in axis.names or () for line in name.split("\n")), default=0)


def _slant(axis: Axis, room: float, text_size: float) -> dict[str, Any]:
    """How to turn the names along an x axis of `room` inches, so that they stay apart."""
    each = 72 * room / len(axis.names or [""])
    if 0.6 * text_size * _longest(axis) <= each:
        return {}
    if each > 1.7 * text_size:
        return {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    return {"rotation": 90, "size": min(text_size, max(each, 4))}


def chart_bytes(chart: Chart, kind: str, title: bool = True, width: float | None = None) -> bytes:
    """Without `title` the caption goes too, as a paper sets its own. Narrow sheets stack panels."""
    count, first = len(chart.panels), chart.panels[0]
    sheet = Sheet.of(kind, width, on_screen=5 + 2.6 * count)
    stacked, em = sheet.width / count < 2, sheet.text_size / 72
    room = (sheet.width - (4 + 0.55 * _longest(first.y)) * em) / (1 if stacked else count) - 4 * em
    slanted = [_slant(panel.x, room, sheet.text_size) for panel in chart.panels]
    height = em * max(16 if stacked else 25, 6 + 1.4 * len(first.y.names or ()))
    if any(slanted):
        height += 0.4 * em * max(_longest(panel.x) for panel in chart.panels)

    def draw(figure: Figure) -> Keys:
        grid = figure.subplots(*((count, 1) if stacked else (1, count)), squeeze=False).ravel()
        keys: Keys = {}
        for axes, panel, bar, slant in zip(
            grid, chart.panels, chart.colour_bars(), slanted, strict=True
        ):
            if stacked and not panel.y.numbered:  # side by side, it would borrow the first's axis
                panel = panel._replace(y=first.y)
            for name, drawn in _draw_panel(axes, panel, bar or stacked, sheet, slant).items():
                keys.setdefault(name, drawn)
        return {name: drawn for name, drawn in keys.items() if name}

    texts = (chart.title, chart.caption) if title else ("", "")
    return sheet.save(draw, height * (count if stacked else 1), *texts)
