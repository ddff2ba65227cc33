"""The axes that several charts share, and the lines that stand beside every edge AUC."""

import textwrap
from collections.abc import Iterable
from typing import Any

from supergat.core.metrics import Metric
from supergat.present.charts.elements import Axis, Dash
from supergat.present.notation import Verbatim, shortened

BASELINE_LINES: dict[str, tuple[str, Dash]] = {
    "degree_auc": ("Degree product", "solid"),
    "cosine_auc": ("Feature cosine", "dot"),
}


def metric_axis(metric: Metric, part: str = "Test") -> Axis:
    """Return the axis of a metric on one part of the split."""
    title = f"{part} {metric.title}"
    return Axis(title, percent=metric.is_percentage, span=metric.least_range, within=metric.bounds)


def difference_axis(metric: Metric, title: str) -> Axis:
    """Return an axis about zero, for differences times the metric's `difference_factor`."""
    reach = metric.difference_factor * metric.least_range / 2
    return Axis(metric.with_difference_unit(title), least=(-reach, reach))


def ratio_axis(title: str) -> Axis:
    """Return a log axis that reaches at least from half to double."""
    return Axis(title, log=True, unit="×", least=(0.5, 2))


def categories(title: str, names: Iterable[Any], width: int = 24, **options: Any) -> Axis:
    """Return an axis of names, each in lines of at most `width` letters."""
    labels = [Verbatim(textwrap.fill(shortened(str(name)), width)) for name in names]
    return Axis(title, labels, **options)


def across(count: int) -> list[float]:
    """Return both ends of an axis of so many categories."""
    return [-0.5, count - 0.5]


def aside(place: int, count: int, step: float) -> float:
    """Return how far one of several models stands from the middle of a category."""
    return step * (place - (count - 1) / 2)


def with_cut(title: str, shown: int, count: int) -> str:
    """Return the title of an axis of classes, which owns up to any that are left out."""
    return title if shown == count else f"{title} ({shown} largest of {count:,})"
