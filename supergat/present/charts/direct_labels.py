"""A panel for plotly that needs no legend: names stand beside its lines and under its boxes."""

from itertools import groupby

import numpy as np

from supergat.present import notation
from supergat.present.charts.elements import Box, Chart, Line, Panel, Points
from supergat.present.charts.plotly_json import Json, plotly_json

_LABELLED_PART = 0.2  # of a line, at its end, which its name has to keep clear of
_NAME_HEIGHT = 0.16  # as a share of the lowest plot


def _in_colour(name: str, colour: str) -> str:
    return f'<b><span style="color:{colour}">{notation.plotly(name)}</span></b>'


def _end_of(line: Line) -> tuple[float, float]:
    """Return the lowest and the highest y near a line's end, with its band."""
    x = np.asarray(line.x, float)
    near = x >= x[-1] - _LABELLED_PART * np.ptp(x)
    y = np.asarray(line.y, float)[near]
    sd = 0 if line.sd is None else np.nan_to_num(np.asarray(line.sd, float))[near]
    return float(np.nanmin(y - sd)), float(np.nanmax(y + sd))


def _line_names(lines: list[Line]) -> list[Json]:
    """Put the name of the higher of two lines above its end, and the other's below."""
    ends = [(_end_of(line), line) for line in lines]
    ends.sort(key=lambda end: -sum(end[0]))
    labels = []
    for rank, ((low, high), line) in enumerate(ends):
        is_above = rank == 0
        labels.append(
            {
                "text": _in_colour(line.name, line.colour),
                "showarrow": False,
                "x": float(np.max(line.x)),
                "xanchor": "right",
                "y": high if is_above else low,
                "yanchor": "bottom" if is_above else "top",
            }
        )
    return labels


def _cloud_names(clouds: list[Points], x_title: str) -> list[Json]:
    """Name clouds that rise along the diagonal, and their x axis, in the two empty corners."""
    names = "<br>".join(_in_colour(cloud.name, cloud.colour) for cloud in clouds)
    in_a_corner = {"showarrow": False, "xref": "paper", "yref": "paper", "align": "left"}
    return [
        in_a_corner | {"text": names, "x": 0, "y": 1},
        in_a_corner | {"text": f"{notation.plotly(x_title)} →", "x": 1, "y": 0},
    ]


def _add_box_names(axis: Json, boxes: list[Box]) -> None:
    """Write each model's name on a second line of ticks, under the middle of its boxes."""
    names = dict(zip(axis["tickvals"], axis["ticktext"], strict=True))
    for (name, colour), of_model in groupby(boxes, lambda box: (box.name, box.colour)):
        middle = float(np.mean([box.x for box in of_model]))
        names[middle] = f"{names.get(middle, ' ')}<br>{_in_colour(name, colour)}"
    axis["tickvals"] = list(names)
    axis["ticktext"] = list(names.values())


def labelled_json(panel: Panel) -> Json:
    """Return plotly's JSON for a panel of at most two lines, whose heading stands elsewhere."""
    boxes = [element for element in panel.elements if isinstance(element, Box)]
    named = [element for element in panel.elements if element.name]
    lines = [element for element in named if isinstance(element, Line)]
    clouds = [element for element in named if isinstance(element, Points)]
    figure = plotly_json(Chart([panel]))
    layout = figure["layout"]
    layout["showlegend"] = False
    layout["margin"] = {"l": 8, "r": 16, "t": 20 if lines else 8, "b": 4}  # room for a name
    layout["annotations"] = _line_names(lines)
    if clouds:
        layout["annotations"] += _cloud_names(clouds, panel.x.title)
    layout["yaxis"].update(title=None, ticklabelstandoff=4)
    layout["xaxis"].update(title=None, tickangle=0, ticklabelstandoff=0)
    if len(lines) > 1 and panel.y_range:  # the lower line's name must clear the axis
        bottom, top = panel.y_range
        lowest_end = min(_end_of(line)[0] for line in lines)
        layout["yaxis"]["range"] = (min(bottom, lowest_end - _NAME_HEIGHT * (top - bottom)), top)
    if boxes:
        _add_box_names(layout["xaxis"], boxes)
    return figure
