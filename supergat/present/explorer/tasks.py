"""What the explorer's records say of labels and predictions: classes, or a measured number.

`labelling_of` is the one place in this folder that asks which of the two a run has.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy.special import softmax

from supergat.analysis.map import graph_map
from supergat.core.graph import Graph
from supergat.core.metrics import Rmse
from supergat.core.split import TRAIN
from supergat.core.task import Classification, Regression, Standardisation, Task
from supergat.present import palette
from supergat.present.explorer.packing import Record

OUTLYING_PERCENT = 1  # at either end of the measurements, which the colours need not cover


class Labelling(ABC):
    """What differs in records and exports between classes and a measurement."""

    heading: str  # of a column of labels

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def record(self) -> Record:
        """Return the facts from which assets/explorer/tasks/ makes words and colours."""

    @abstractmethod
    def percents(self, outputs: np.ndarray) -> np.ndarray | None:
        """Return the probabilities, [example, class], in whole percent, if there are classes."""

    @abstractmethod
    def likeness(self, ends: np.ndarray) -> tuple[float, float] | None:
        """Return how alike the labels [link, 2] of linked nodes are, and what chance would give."""

    @abstractmethod
    def exported(self, label: float) -> str | float:
        """Return a label or a prediction as it stands in a file."""


class ClassLabelling(Labelling):
    """Each example has a class."""

    heading = "class"

    def record(self) -> Record:
        return {
            "measurement": None,
            "classNames": self.graph.class_names,
            "classColours": palette.class_colours(self.graph.labels),
        }

    def percents(self, outputs: np.ndarray) -> np.ndarray:
        return np.rint(100 * softmax(outputs, axis=1).astype(float)).astype(np.int8)

    def likeness(self, ends: np.ndarray) -> tuple[float, float] | None:
        """Return the share of links within a class."""
        return graph_map.within_class(ends)

    def exported(self, label: float) -> str:
        return self.graph.class_name(int(label))


def _coloured_range(values: np.ndarray, scale: Standardisation) -> list[float]:
    """Return round numbers between which nearly all these measurements lie."""
    ends = [scale.mean - scale.sd / 2, scale.mean + scale.sd / 2]  # a least range
    if len(values):
        ends += np.percentile(values, [OUTLYING_PERCENT, 100 - OUTLYING_PERCENT]).tolist()
    step = 10 ** math.floor(math.log10((max(ends) - min(ends)) / 3))
    return [math.floor(min(ends) / step) * step, math.ceil(max(ends) / step) * step]


class MeasuredLabelling(Labelling):
    """Each example has a measured number."""

    heading = "measured"

    def record(self) -> Record:
        """Return what the explorer needs to name, round and colour the measurement."""
        task = self.graph.task
        assert isinstance(task, Regression)
        values = task.labels[task.labelled]
        # A recording may have no training examples, and so no scale of its own.
        scale = task.scale if len(task.examples_in(TRAIN)) else Standardisation.of(values)
        measurement = {
            "name": task.name or "the measurement",
            "digits": Rmse(scale.sd).digits,
            "range": _coloured_range(values, scale),
            "spread": float(f"{scale.sd:.2g}"),
            "tolerance": task.tolerance,
        }
        return {"measurement": measurement, "classNames": [], "classColours": {}}

    def percents(self, outputs: np.ndarray) -> None:
        return None

    def likeness(self, ends: np.ndarray) -> tuple[float, float] | None:
        """Return the correlation between the measurements at the two ends of a link."""
        ends = ends[~np.isnan(ends).any(axis=1)]
        if not len(ends) or not np.ptp(ends):
            return None
        deviations = ends - ends.mean()  # a link has no direction, so both ends share one mean
        return float(deviations.prod(axis=1).mean() / deviations.var()), 0

    def exported(self, label: float) -> float:
        return float(label)


_LABELLINGS: dict[type[Task], type[Labelling]] = {
    Classification: ClassLabelling,
    Regression: MeasuredLabelling,
}


def labelling_of(graph: Graph) -> Labelling:
    """Return the labelling that answers for a graph's task."""
    return _LABELLINGS[type(graph.task)](graph)
