"""A chart as the JSON that plotly draws. Plain dictionaries spare pages plotly's validation."""

from typing import Any, assert_never

import numpy as np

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
from supergat.present.palette import translucent

Json = dict[str, Any]
_DEFAULT_HEIGHT = 450  # plotly's, in pixels


def _numbers(values: Any) -> list[Any]:
    """Return values as lists, with None for what JSON cannot hold."""
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()


def _trace(kind: str, x: Any, y: Any, **options: Any) -> Json:
    return {"type": kind, "x": _numbers(x), "y": _numbers(y), **options}


def _line(line: Line) -> list[Json]:
    """Return the trace of a line, and that of its band if it has one."""
    x = np.asarray(line.x, float)
    y = np.asarray(line.y, float)
    middle = _trace(
        "scatter",
        x,
        y,
        mode="lines+markers" if line.shows_points else "lines",
        line={"color": line.colour, "width": line.width, "dash": line.dash},
        customdata=line.picks,
        hoverinfo="skip" if line.dash == "dash" else "all",
    )
    if line.sd is None:
        return [middle]
    sd = np.nan_to_num(np.asarray(line.sd, float))
    if not sd.any():
        return [middle]
    band = _trace(  # along its upper edge, and back along the lower
        "scatter",
        [*x, *x[::-1]],
        [*(y + sd), *(y - sd)[::-1]],
        mode="none",
        fill="toself",
        fillcolor=translucent(line.colour, 0.2),
        hoverinfo="skip",
    )
    return [middle, band]


def _points(points: Points) -> Json:
    """Return the trace of points, with their error bars and tooltips."""
    colour = translucent(points.colour, points.opacity)
    marker = {"color": colour, "size": points.size, "symbol": points.symbol}
    trace = _trace("scatter", points.x, points.y, mode="markers", marker=marker)
    trace["customdata"] = points.picks
    if points.error is not None:
        trace["error_y"] = {"array": _numbers(points.error), "color": colour, "thickness": 2}
    if points.x_error is not None:
        bars = {"color": colour, "thickness": 2, "width": 0}
        trace["error_x"] = {"array": _numbers(points.x_error), **bars}
    tips_field = "text"
    if points.labels is not None:
        side = "left" if points.symbol == "triangle-right" else "right"
        trace["mode"] = "markers+text"
        trace["text"] = [notation.plotly(label) for label in points.labels]
        trace["textposition"] = f"middle {side}"
        tips_field = "hovertext"
    if points.tips is not None:
        trace[tips_field] = [notation.plotly(tip) for tip in points.tips]
        trace["hoverinfo"] = "text+name"
    return trace


def _box(box: Box) -> Json:
    """Return the trace of a box, from its figures and not from raw values."""
    names = ("x", "mean", "lowerfence", "q1", "median", "q3", "upperfence")
    figures = _numbers([box.x, box.mean, *box.summary])
    return {
        "type": "box",
        "fillcolor": translucent(box.colour, box.opacity),
        "line": {"color": box.colour, "width": 1.5},
        "width": box.width,
        **{name: [figure] for name, figure in zip(names, figures, strict=True)},
    }


def _heat(heat: Heat, bar_at: float | None) -> Json:
    """Return the trace of a heat map, with a colour bar if that is given a place."""
    scale = heat.scale
    ticks = scale.ticks()
    stops = scale.values(17)  # z keeps its true values, so a log scale needs uneven stops
    low = stops[0]
    high = stops[-1]
    trace = {
        "type": "heatmap",
        "z": _numbers(heat.z),
        "zmin": low,
        "zmax": high,
        "colorscale": [((stop - low) / (high - low), scale.colour(stop)) for stop in stops],
        "colorbar": {
            "title": {"text": notation.plotly(scale.title), "side": "right"},
            "thickness": 12,
            "x": bar_at or 1,
            "outlinewidth": 0,
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
        },
        "showscale": bar_at is not None,
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
        "text": heat.labels,
        "texttemplate": "%{text}" if heat.labels else None,
        "textfont": {"color": "black", "weight": "bold"},  # plotly's own grey is lost on mid green
        "customdata": heat.picks,
        "hovertemplate": "%{z:.4f}<extra></extra>",
    }
    if heat.sd is not None:
        trace["customdata"] = _numbers(heat.sd)
        trace["hovertemplate"] = "%{z:.4f} ± %{customdata:.4f}<extra></extra>"
    return trace


def _traces(element: Element, bar_at: float | None) -> list[Json]:
    """Return the traces that draw an element."""
    match element:
        case Line():
            return _line(element)
        case Points():
            return [_points(element)]
        case Bars():
            marker = {"color": element.colour, "opacity": element.opacity}
            return [_trace("bar", element.x, element.y, width=element.width, marker=marker)]
        case Box():
            return [_box(element)]
        case Heat():
            return [_heat(element, bar_at)]
    assert_never(element)


def _axis(axis: Axis, shown: Range | None, anchor: str, domain: Range) -> Json:
    """Return an axis's layout. `domain` is its part of the figure, and `anchor` its partner."""
    layout: Json = {
        "title": {"text": notation.plotly(axis.title), "standoff": 8},
        "anchor": anchor,
        "domain": domain,
        "automargin": True,
        "zeroline": False,
        "ticks": "",
        "showticklabels": axis.numbered,
        "showgrid": axis.numbered and axis.names is None,
    }
    ticks = axis.ticks(shown)
    if ticks:
        layout["tickvals"] = list(ticks)
        layout["ticktext"] = [notation.plotly(text) for text in ticks.values()]
    if axis.names is not None:
        layout["autotickangles"] = [0, -40, -90]
        layout["ticklabelstandoff"] = 4
    if axis.percent:
        layout["tickformat"] = ".4~%"
    if axis.log:
        layout["type"] = "log"
    if shown:
        layout["range"] = shown
    if axis.reversed:
        layout["autorange"] = "reversed"
    return layout


def _columns(chart: Chart) -> list[Range]:
    """Return where each panel starts and ends, as shares of the figure's width."""
    if any(chart.colour_bars()[:-1]):
        gap = 0.17
    elif chart.panels[-1].y.numbered:
        gap = 0.085
    else:
        gap = 0.03
    count = len(chart.panels)
    width = (1 - gap * (count - 1)) / count
    starts = [place * (width + gap) for place in range(count)]
    return [(start, min(start + width, 1)) for start in starts]


def _heading(panel: Panel, x_axis: str, top: float) -> Json:
    """Return the annotation that puts a panel's title above it."""
    return {
        "text": f"<b>{notation.plotly(panel.title)}</b>",
        "showarrow": False,
        "xref": f"{x_axis} domain",
        "x": 0.5,
        "yref": "paper",
        "y": top,
        "yanchor": "bottom",
    }


def _add_title(layout: Json, title: str) -> None:
    """Head a figure with the first line of a title in bold, and make room for the other lines."""
    heading, _, details = title.partition("\n")
    layout["title"] = {
        "text": f"<b>{notation.plotly(heading)}</b>",
        "subtitle": {"text": notation.plotly(details)},
        "font": {"size": 17},
        "x": 0.01,
        "y": 1,
        "yanchor": "top",
        "pad": {"t": 22},
    }
    room = 44 + 20 * title.count("\n")
    layout["margin"]["t"] += room
    layout["legend"]["y"] = 1 - room / _DEFAULT_HEIGHT


def _bare_layout() -> Json:
    """Return the layout of a figure that has no panels yet."""
    return {
        "template": {},
        "font": {"size": 15},
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yref": "container",
            "yanchor": "top",
            "itemsizing": "constant",
        },
        "hovermode": "closest",
        "barmode": "overlay",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "annotations": [],
    }


def plotly_json(chart: Chart, titled: bool = False) -> Json:
    """Return a chart's `data` and `layout`."""
    data = []
    layout = _bare_layout()
    in_legend = {""}
    has_bar = chart.colour_bars()
    # Headings stay out of the margin, which a legend of several lines fills.
    top = 0.9 if any(panel.title for panel in chart.panels) else 1
    for place, (panel, column) in enumerate(zip(chart.panels, _columns(chart), strict=True)):
        number = place + 1 if place else ""  # plotly counts x, x2, x3
        x_axis = f"x{number}"
        y_axis = f"y{number}"
        layout[f"xaxis{number}"] = _axis(panel.x, panel.x_range, y_axis, column)
        layout[f"yaxis{number}"] = _axis(panel.y, panel.y_range, x_axis, (0, top))
        if panel.title:
            layout["annotations"].append(_heading(panel, x_axis, top))
        bar_at = column[1] if has_bar[place] else None
        for element in panel.elements:
            for trace in _traces(element, bar_at):
                trace.update(
                    xaxis=x_axis,
                    yaxis=y_axis,
                    name=notation.plotly(element.name),
                    legendgroup=element.name,
                    showlegend=element.name not in in_legend,
                )
                data.append({key: value for key, value in trace.items() if value is not None})
                in_legend.add(element.name)
    layout["showlegend"] = len(in_legend) > 1
    if titled:
        _add_title(layout, chart.title)
    return {"data": data, "layout": layout}
