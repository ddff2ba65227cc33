"""A chart as the JSON that plotly draws. Plain dictionaries spare pages plotly's validation."""

from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from supergat.present import notation
from supergat.present.charts.marks import Axis, Bars, Box, Chart, Heat, Line, Mark, Points, Range
from supergat.present.palette import translucent

Json = dict[str, Any]


def _numbers(values: Any) -> list[Any]:
    """With None for what JSON cannot hold."""
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()


def _at(kind: str, x: Any, y: Any, **trace: Any) -> Json:
    return {"type": kind, "x": _numbers(x), "y": _numbers(y), **trace}


def _line(line: Line) -> Iterator[Json]:
    x, y = np.asarray(line.x, float), np.asarray(line.y, float)
    style = {"color": line.colour, "width": line.width, "dash": line.dash}
    mode = "lines+markers" if line.shows_points else "lines"
    hover = "skip" if line.dash == "dash" else "all"
    yield _at("scatter", x, y, mode=mode, line=style, customdata=line.picks, hoverinfo=hover)
    if line.sd is not None and (sd := np.nan_to_num(np.asarray(line.sd, float))).any():
        outline = ([*x, *x[::-1]], [*(y + sd), *(y - sd)[::-1]])
        band = {"fill": "toself", "fillcolor": translucent(line.colour, 0.2), "hoverinfo": "skip"}
        yield _at("scatter", *outline, mode="none", **band)


def _points(points: Points) -> Json:
    colour = translucent(points.colour, points.opacity)
    marker = {"color": colour, "size": points.size, "symbol": points.symbol}
    trace = _at("scatter", points.x, points.y, mode="markers", marker=marker)
    if points.error is not None:
        trace["error_y"] = {"array": _numbers(points.error), "color": colour, "thickness": 2}
    if points.tips is not None:
        trace |= {"text": [notation.plotly(tip) for tip in points.tips], "hoverinfo": "text+name"}
    return trace | {"customdata": points.picks}


def _box(box: Box) -> Json:
    names = ("x", "mean", "lowerfence", "q1", "median", "q3", "upperfence")
    parts = dict(zip(names, _numbers(np.c_[[box.x, box.mean, *box.summary]]), strict=True))
    style = {"line": {"color": box.colour, "width": 2.5}, "width": box.width}
    return {"type": "box", "fillcolor": translucent(box.colour, box.opacity), **parts, **style}


def _heat(heat: Heat, bar_at: float | None) -> Json:
    scale, ticks = heat.scale, heat.scale.ticks()
    values = scale.values(17)  # z keeps its true values, so a log scale needs uneven stops
    stops = [((x - values[0]) / (values[-1] - values[0]), scale.colour(x)) for x in values]
    title = {"text": notation.plotly(scale.title), "side": "right"}
    bar = {"title": title, "thickness": 12, "x": bar_at or 1, "outlinewidth": 0}
    spread = "" if heat.sd is None else " ± %{customdata:.4f}"
    return {
        "type": "heatmap",
        "z": _numbers(heat.z),
        "zmin": values[0],
        "zmax": values[-1],
        "colorscale": stops,
        "colorbar": bar | {"tickvals": [*ticks], "ticktext": [*ticks.values()]},
        "showscale": bar_at is not None,
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
        "text": heat.labels,
        "texttemplate": "%{text}" if heat.labels else None,
        "textfont": {"color": "black", "weight": "bold"},  # plotly's own grey is lost on mid green
        "customdata": heat.picks if heat.sd is None else _numbers(heat.sd),
        "hovertemplate": f"%{{z:.4f}}{spread}<extra></extra>",
    }


def _traces(mark: Mark, bar_at: float | None) -> list[Json]:
    match mark:
        case Line():
            return list(_line(mark))
        case Points():
            return [_points(mark)]
        case Bars():
            return [_at("bar", mark.x, mark.y, width=mark.width, marker={"color": mark.colour})]
        case Box():
            return [_box(mark)]
        case Heat():
            return [_heat(mark, bar_at)]
    assert_never(mark)


def _axis(axis: Axis, shown: Range | None) -> Json:
    title = {"text": notation.plotly(axis.title), "standoff": 8}
    layout: Json = {"title": title, "automargin": True, "zeroline": False, "ticks": ""}
    layout |= {"showticklabels": axis.numbered, "showgrid": axis.numbered and axis.names is None}
    if ticks := axis.ticks(shown):
        layout |= {"tickvals": [*ticks], "ticktext": [*map(notation.plotly, ticks.values())]}
    if axis.names is not None:
        layout |= {"autotickangles": [0, -40, -90], "ticklabelstandoff": 4}
    if axis.percent:
        layout["tickformat"] = ".4~%"
    if axis.log:
        layout["type"] = "log"
    if shown:
        layout["range"] = shown
    if axis.reversed:
        layout["autorange"] = "reversed"
    return layout


def plotly_json(chart: Chart, titled: bool = False) -> Json:
    data, headings, axes, named = [], [], {}, {""}
    count, bars = len(chart.panels), chart.colour_bars()
    gap = 0.17 if any(bars[:-1]) else 0.085 if chart.panels[-1].y.numbered else 0.03
    width = (1 - gap * (count - 1)) / count
    # Headings stay out of the margin, which a legend of several lines fills.
    top = 0.9 if any(panel.title for panel in chart.panels) else 1
    for place, panel in enumerate(chart.panels):
        x, y = (f"{letter}{place + 1 if place else ''}" for letter in "xy")
        start, end = place * (width + gap), min(place * (width + gap) + width, 1)
        axes[f"xaxis{x[1:]}"] = _axis(panel.x, panel.x_range) | {
            "anchor": y,
            "domain": [start, end],
        }
        axes[f"yaxis{y[1:]}"] = _axis(panel.y, panel.y_range) | {"anchor": x, "domain": [0, top]}
        if panel.title:
            above = {
                "xref": f"{x} domain",
                "yref": "paper",
                "x": 0.5,
                "y": top,
                "yanchor": "bottom",
            }
            headings.append(
                above | {"text": f"<b>{notation.plotly(panel.title)}</b>", "showarrow": False}
            )
        for mark in panel.marks:
            for trace in _traces(mark, end if bars[place] else None):
                trace |= {"xaxis": x, "yaxis": y, "name": notation.plotly(mark.name)}
                trace |= {"legendgroup": mark.name, "showlegend": mark.name not in named}
                data.append({key: value for key, value in trace.items() if value is not None})
                named.add(mark.name)
    legend = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"}
    layout: Json = {
        "template": {},
        "font": {"size": 15},
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": legend | {"itemsizing": "constant"},
        "showlegend": len(named) > 1,
        "hovermode": "closest",
        "barmode": "overlay",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "annotations": headings,
    }
    if titled:
        heading, _, details = map(notation.plotly, chart.title.partition("\n"))
        words = {"text": f"<b>{heading}</b>", "subtitle": {"text": details}, "font": {"size": 17}}
        layout["title"] = words | {"x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 22}}
        room = 44 + 20 * chart.title.count("\n")
        layout["margin"]["t"] += room
        layout["legend"]["y"] = 1 - room / 450  # plotly's default height
    return {"data": data, "layout": layout | axes}
