"""Charts as SVG, PNG and PDF. Matplotlib draws the elements, so no browser is needed."""

from typing import Any, assert_never

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from supergat.present import notation
from supergat.present.charts.elements import (
    Axis,
    Bars,
    Box,
    Chart,
    Element,
    Heat,
    Line,
    Panel,
    Points,
    Range,
)
from supergat.present.export.sheet import Keys, Sheet

MOST_VECTOR_POINTS = 2000  # of one element; more become an image inside the file
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_SYMBOLS: Any = {
    "circle": {"fmt": "o"},
    "star": {"fmt": "*"},
    "diamond-open": {"fmt": "D", "fillstyle": "none"},
    "triangle-left": {"fmt": "<"},
    "triangle-right": {"fmt": ">"},
}


def _draw(axes: Axes, element: Element, pen: float) -> Any:
    """Draw an element, and return what stands for it in a legend.

    `pen` is the number of points for one pixel of a page.
    """
    match element:
        case Line():
            return _line(axes, element, pen)
        case Points():
            return _points(axes, element, pen)
        case Bars():
            return axes.bar(
                element.x, element.y, element.width, color=element.colour, alpha=element.opacity
            )
        case Box():
            return _box(axes, element)
        case Heat():
            return _heat(axes, element)
    assert_never(element)


def _line(axes: Axes, line: Line, pen: float) -> Any:
    """Draw a line over its band."""
    if line.sd is not None:
        y = np.asarray(line.y, float)
        sd = np.nan_to_num(np.asarray(line.sd, float))
        axes.fill_between(line.x, y - sd, y + sd, color=line.colour, alpha=0.2, linewidth=0)
    (drawn,) = axes.plot(
        line.x,
        line.y,
        color=line.colour,
        linestyle=_DASHES[line.dash],
        linewidth=pen * line.width,
        marker="o" if line.shows_points else "",
        markersize=7 * pen,
    )
    return drawn


def _points(axes: Axes, points: Points, pen: float) -> Any:
    """Draw points with their error bars and labels."""
    side = -1 if points.symbol == "triangle-right" else 1
    for label, x, y in zip(points.labels or (), points.x, points.y, strict=False):
        axes.annotate(
            notation.matplotlib(label),
            (x, y),
            (side * pen * points.size, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            size="small",
        )
    return axes.errorbar(
        points.x,
        points.y,
        points.error,
        points.x_error,
        color=points.colour,
        alpha=points.opacity,
        markersize=pen * points.size,
        rasterized=len(points.x) > MOST_VECTOR_POINTS,
        **_SYMBOLS[points.symbol],
    )


def _box(axes: Axes, box: Box) -> Any:
    """Draw a box from its figures."""
    figures = dict(zip(("whislo", "q1", "med", "q3", "whishi"), box.summary, strict=True))
    figures["mean"] = box.mean
    parts = ("whisker", "cap", "median", "mean")
    line_styles: Any = {f"{part}props": {"color": box.colour} for part in parts}
    drawn = axes.bxp(
        [figures],
        positions=[box.x],
        widths=box.width,
        patch_artist=True,
        manage_ticks=False,
        showfliers=False,
        showmeans=True,
        meanline=True,
        boxprops={"edgecolor": box.colour, "facecolor": (box.colour, box.opacity)},
        **line_styles,
    )
    return drawn["boxes"][0]


def _heat(axes: Axes, heat: Heat) -> Any:
    """Draw a heat map with its cells' labels."""
    for row, texts in enumerate(heat.labels or ()):
        for column, text in enumerate(texts):
            axes.text(column, row, text, ha="center", va="center", size="small", weight="bold")
    z = np.asarray(heat.z, float)
    low, high = heat.scale.values(2)
    norm = Normalize(low, high)
    if heat.scale.log:
        norm = LogNorm(low, high)
        z = np.maximum(z, 1e-9)  # a zero is a value, not a blank
    rows, columns = z.shape
    return axes.pcolormesh(
        np.arange(columns + 1) - 0.5,
        np.arange(rows + 1) - 0.5,
        z,
        cmap=LinearSegmentedColormap.from_list("", heat.scale.colours),
        norm=norm,
        edgecolor="white",
        linewidth=0.3,
    )


def _style_axis(drawn: Any, axis: Axis, shown: Range | None, **labels: Any) -> None:
    """Give one of matplotlib's axes its title, ticks and range. `labels` styles the ticks."""
    letter = drawn.axis_name
    drawn.set_label_text(notation.matplotlib(axis.title), wrap=True)
    if axis.log:
        drawn.axes.set(**{f"{letter}scale": "log"})
        drawn.set_minor_locator(NullLocator())
    ticks = axis.ticks(shown)
    if ticks:
        texts = [notation.matplotlib(text) for text in ticks.values()]
        drawn.set_ticks(list(ticks), texts, **labels)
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
    """Draw a panel, and return its legend's entries."""
    keys: Keys = {}
    for element in panel.elements:
        drawn = _draw(axes, element, sheet.text_size / 18)
        keys.setdefault(element.name, drawn)
        if has_bar and isinstance(element, Heat):
            ticks = element.scale.ticks()
            bar = axes.figure.colorbar(drawn, label=element.scale.title)
            bar.set_ticks(list(ticks), labels=list(ticks.values()))
            bar.minorticks_off()
    axes.set_title(notation.matplotlib(panel.title), wrap=True)
    _style_axis(axes.xaxis, panel.x, panel.x_range, **slant)
    _style_axis(axes.yaxis, panel.y, panel.y_range)
    return keys


def _longest(axis: Axis) -> int:
    """Count the letters in the longest line of an axis's names."""
    return max((len(line) for name in axis.names or () for line in name.split("\n")), default=0)


def _slant(axis: Axis, room: float, text_size: float) -> dict[str, Any]:
    """Return how to turn the names along an x axis of `room` inches, so that they stay apart."""
    points_each = 72 * room / len(axis.names or [""])
    if 0.6 * text_size * _longest(axis) <= points_each:
        return {}
    if points_each > 1.7 * text_size:
        return {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    return {"rotation": 90, "size": min(text_size, max(points_each, 4))}


def chart_bytes(chart: Chart, kind: str, title: bool = True, width: float | None = None) -> bytes:
    """Draw a chart as a file with the ending `kind`. A narrow sheet stacks its panels.

    Without `title` the caption goes too, as a paper sets its own. `width` is in inches.
    """
    count = len(chart.panels)
    first = chart.panels[0]
    sheet = Sheet.of(kind, width, on_screen=5 + 2.6 * count)
    stacked = sheet.width / count < chart.narrowest_panel
    rows, columns = (count, 1) if stacked else (1, count)
    em = sheet.text_size / 72  # in inches
    y_labels_width = (4 + 0.55 * _longest(first.y)) * em
    room = (sheet.width - y_labels_width) / columns - 4 * em
    slants = [_slant(panel.x, room, sheet.text_size) for panel in chart.panels]
    row_height = em * max(16 if stacked else 25, 6 + 1.4 * len(first.y.names or ()))
    if any(slants):
        row_height += 0.4 * em * max(_longest(panel.x) for panel in chart.panels)

    def draw(figure: Figure) -> Keys:
        """Draw the panels, and return the legend's entries."""
        grid = figure.subplots(rows, columns, squeeze=False).ravel()
        has_bar = chart.colour_bars()
        keys: Keys = {}
        for place, panel in enumerate(chart.panels):
            if stacked and not panel.y.numbered:  # side by side, it would borrow the first's axis
                panel = panel._replace(y=first.y)
            drawn = _draw_panel(grid[place], panel, has_bar[place] or stacked, sheet, slants[place])
            for name, key in drawn.items():
                keys.setdefault(name, key)
        keys.pop("", None)
        return keys

    texts = (chart.title, chart.caption) if title else ("", "")
    return sheet.save(draw, rows * row_height, *texts)
