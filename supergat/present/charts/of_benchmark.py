"""A benchmark's paired differences with their intervals: a panel for each dataset."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import ceil, isnan
from typing import NamedTuple

from supergat.analysis.statistics import Estimate
from supergat.core.metrics import Metric
from supergat.core.words import joined, sentences
from supergat.data.catalogue import dataset_title
from supergat.experiments.benchmark.report import Report
from supergat.experiments.benchmark.results import Result
from supergat.models.table import own_colours
from supergat.present import scales
from supergat.present.charts.elements import Axis, Chart, Element, Panel, Points, Range, reference
from supergat.present.palette import NEUTRAL
from supergat.present.titles import direction

_MOST_PANELS = 4  # in a row of a page
_BEYOND = 0.08  # how far a triangle stands past the end of the axis, as a share of its length
_APART = 0.22  # how far a model's two differences stand from its row's middle
_LEAST_REACH = 0.2  # to either side of zero, as a share of the metric's least range
_NAME_LETTERS = 24  # in a line


class _Mark(NamedTuple):
    """One difference of one cell."""

    result: Result
    difference: Estimate
    is_from_twin: bool

    @property
    def metric(self) -> Metric:
        return self.result.cell.metric

    @property
    def middle(self) -> float:
        return self.metric.difference_factor * self.difference.mean

    @property
    def margin(self) -> float:
        """Half of its interval's length, or 0 if it has none."""
        if not self.difference.has_interval_in(self.metric):
            return 0
        return self.metric.difference_factor * (self.difference.high - self.difference.mean)


def _marks(report: Report) -> Iterator[_Mark]:
    """Yield every difference once: where the twin is the baseline, it counts as the twin's."""
    for result in report.results:
        if result.minus_twin:
            yield _Mark(result, result.minus_twin, is_from_twin=True)
        if result.minus_baseline and result.cell.twin != report.plan.baseline_name:
            yield _Mark(result, result.minus_baseline, is_from_twin=False)


def _scale_key(mark: _Mark) -> str:
    """Name the axis of a mark. Datasets share one, unless their metric has units of its own."""
    is_bounded = mark.metric.widest_difference < float("inf")
    return mark.metric.name if is_bounded else mark.result.cell.dataset


def _range(marks: list[_Mark], about: list[str], least_reach: float) -> Range:
    """Return an axis's ends, which hold zero and the intervals of the models that it is about."""
    ends = [-least_reach, least_reach]
    for mark in marks:
        if mark.result.cell.name in about or mark.is_from_twin:
            ends += [mark.middle - mark.margin, mark.middle + mark.margin]
    # Another model may stretch the axis a little. One that is far off is shown at its edge.
    slack = (max(ends) - min(ends)) / 2
    near = [mark for mark in marks if min(ends) - slack <= mark.middle <= max(ends) + slack]
    ends += [mark.middle + side * mark.margin for mark in near for side in (-1, 1)]
    return min(ends), max(ends)


def _colours(report: Report) -> dict[str, str]:
    """Return each model's colour by its name. A user's model shares one with its twin."""
    built_in = {
        cell.name: cell.entrant.arm.model_type.colour
        for cell in report.plan.cells
        if not cell.entrant.own
    }
    names = [own.name for own in report.plan.own]
    of_user = dict(zip(names, own_colours(built_in.values()), strict=False))
    return built_in | {
        cell.name: of_user[cell.entrant.own.name] for cell in report.plan.cells if cell.entrant.own
    }


def _points(mark: _Mark, y: float, colour: str, shown: Range, other: str) -> Points:
    """Draw one difference, or a triangle with its value where it lies beyond the axis."""
    cell = mark.result.cell
    words = mark.difference.in_words(mark.metric, cell.design.unit)
    points = Points(
        "",
        colour,
        [mark.middle],
        [y],
        x_error=[mark.margin],
        symbol="circle" if mark.is_from_twin else "diamond-open",
        size=12 if mark.is_from_twin else 9,
        tips=[f"{cell.entrant.title} minus {other}:\n{words}"],
        picks=[cell.key],
    )
    low, high = shown
    if low <= mark.middle <= high:
        return points
    room = _BEYOND * (high - low)
    return points._replace(
        x=[low - room if mark.middle < low else high + room],
        x_error=None,
        symbol="triangle-left" if mark.middle < low else "triangle-right",
        size=11,
        labels=[mark.metric.format_difference(mark.difference.mean)],
    )


def _marks_drawn(
    report: Report, marks: list[_Mark], names: list[str], shown: Range
) -> list[Element]:
    """Draw one dataset's marks, each in the row that `names` gives its model."""
    colours = _colours(report)
    titles = report.titles
    counts = Counter(mark.result.cell.name for mark in marks)
    drawn: list[Element] = []
    for mark in marks:
        cell = mark.result.cell
        row: float = names.index(cell.name)
        if counts[cell.name] > 1:
            row += _APART if mark.is_from_twin else -_APART
        other = cell.twin if mark.is_from_twin else report.plan.baseline_name
        drawn.append(_points(mark, row, colours[cell.name], shown, titles[other]))
    return drawn


def _legend(marks: list[_Mark], baseline: str) -> list[Element]:
    """Return points that lie nowhere, for a legend of the symbols in a neutral colour."""
    nowhere = [float("nan")]
    keys: list[Element] = []
    if any(mark.is_from_twin for mark in marks):
        keys.append(Points("Minus its twin, without supervision", NEUTRAL, nowhere, nowhere))
    if not all(mark.is_from_twin for mark in marks):
        name = f"Minus {baseline}"
        keys.append(Points(name, NEUTRAL, nowhere, nowhere, size=9, symbol="diamond-open"))
    return keys


def _x_axis(metric: Metric, shown: Range) -> Axis:
    title = "Difference (points)" if metric.is_percentage else f"Difference in {metric.title}"
    return Axis(title, least=shown)


def _title(report: Report) -> str:
    """Return the plan's title, and a second line with its splits, seeds, tuning and epochs."""
    plan = report.plan
    over = joined(design.words for design in plan.designs)
    if any(cell.seeds < cell.design.seeds for cell in plan.cells):
        over = f"{plan.other_seeds} to {over}"
    tuning = f"{plan.tune} trials each" if plan.tune else "not tuned"
    return f"{plan.title}\nPaired differences · {over} · {tuning} · up to {plan.epochs:,} epochs"


def _caption(marks: list[_Mark], elements: list[Element]) -> str:
    """Say what the bars and any triangles mean."""
    metrics = {mark.metric.name: mark.metric for mark in marks}.values()
    measured = joined(metric.title for metric in metrics) if marks else "results"
    parts = [f"Each mark is a mean difference in test {measured}.", *map(direction, metrics)]
    if any(mark.margin for mark in marks):
        parts.append("Its bar is the 95% interval, so one that crosses zero may be chance.")
    if not all(mark.margin for mark in marks):
        parts.append("A mark without a bar has too few runs, or too equal ones, for an interval.")
    if any(isinstance(element, Points) and element.labels for element in elements):
        parts.append("A triangle lies beyond the axis, at the value beside it.")
    return sentences(*parts)


def _with_room_for_triangles(panels: list[Panel]) -> list[Panel]:
    """Widen together the axes that were equal, as a triangle in one of them widens that one."""
    ends: dict[Axis, list[float]] = defaultdict(list)
    for panel in panels:
        points = [element for element in panel.elements if isinstance(element, Points)]
        ends[panel.x] += [*(panel.x.least or ()), *(x for each in points for x in each.x)]
    return [
        panel._replace(x=panel.x._replace(least=(min(ends[panel.x]), max(ends[panel.x]))))
        for panel in panels
    ]


def differences_chart(report: Report, magnify: bool = False) -> Chart:
    """Draw each model minus its twin and minus the baseline. A click reports a cell's key."""
    marks = [mark for mark in _marks(report) if not isnan(mark.middle)]
    titles = report.titles
    marked = {mark.result.cell.name for mark in marks}
    names = [name for name in reversed(titles) if name in marked]  # an axis counts from its foot
    labels = [textwrap.fill(titles[name], _NAME_LETTERS) for name in names]
    y = Axis(names=labels, least=(-0.5, max(len(names), 1) - 0.5))
    by_scale = defaultdict(list)
    for mark in marks:
        by_scale[_scale_key(mark)].append(mark)

    panels: list[Panel] = []
    for dataset in report.plan.dataset_names:
        metric = report.plan.metric_on(dataset)
        here = [mark for mark in marks if mark.result.cell.dataset == dataset]
        on_scale = by_scale[_scale_key(here[0])] if here else []
        least_reach = _LEAST_REACH * metric.difference_factor * metric.least_range
        usual = _range(on_scale, report.subjects, least_reach)
        shown = usual
        title = dataset_title(dataset)
        if magnify:
            shown = _range(here, report.subjects, least_reach / scales.MOST_MAGNIFIED)
            words = scales.magnification((usual[1] - usual[0]) / (shown[1] - shown[0]))
            title = f"{title}, {words}" if words else title
        elements = [reference("", [0, 0], y.least), *_marks_drawn(report, here, names, shown)]
        is_first = not panels  # which alone has the models' names beside it
        panels.append(Panel(_x_axis(metric, shown), y._replace(numbered=is_first), elements, title))

    panels = _with_room_for_triangles(panels)
    drawn = [element for panel in panels for element in panel.elements]
    panels[0].elements.extend(_legend(marks, report.baseline_title))
    return Chart(panels, _caption(marks, drawn), _title(report), narrowest_panel=1.5)


def in_rows(chart: Chart) -> list[Chart]:
    """Split a chart of many datasets into rows that fit a page, each with the models' names."""
    count = len(chart.panels)
    size = ceil(count / ceil(count / _MOST_PANELS))
    rows = []
    for start in range(0, count, size):
        first, *others = chart.panels[start : start + size]
        rows.append(chart._replace(panels=[first._replace(y=chart.panels[0].y), *others]))
    return rows
