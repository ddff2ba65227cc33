"""The measures by which predictions are judged, and how each is written."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np

from supergat.core.words import percent, points, signed

Array = Any  # a torch tensor or a NumPy array
_SIDES: tuple[Literal["left"], Literal["right"]] = ("left", "right")


class Metric(ABC):
    """A measure of predictions. Curves, stopping, verdicts and tables all ask it what it means."""

    name: ClassVar[str]  # in settings and in the names of columns
    title: ClassVar[str]  # within a sentence
    direction: ClassVar[int] = 1  # 1 where higher is better, and -1 where lower is
    better: ClassVar[str]  # as in "SuperGAT is more accurate than GAT"
    worse: ClassVar[str]
    behind: ClassVar[str] = "below"  # as in "GAT is below label propagation"
    is_percentage: ClassVar[bool] = False
    # How a table writes a value and a difference, as printf patterns. Percentages count to 100.
    pattern: ClassVar[str] = "%.3f"
    difference_pattern: ClassVar[str] = "%+.3f"
    bounds: ClassVar[tuple[float, float]]  # the values that are possible
    # The least range of an axis, so that a small difference looks small.
    least_range: float

    @abstractmethod
    def measure(self, xp: Any, outputs: Array, labels: Array) -> Array:
        """Return the metric, [...], of outputs [..., example, output] against labels [example].

        `xp` is torch or NumPy. Shapes stay fixed, so that a GPU can replay the computation.
        """

    @abstractmethod
    def format(self, value: float) -> str:
        """Write a value for a sentence."""

    @abstractmethod
    def format_difference(self, difference: float) -> str:
        """Write the difference of two values with its sign, but without its unit."""

    def result_words(self, value: float) -> str:
        """Write a value where nothing else in the sentence names the metric."""
        return self.format(value) if self.is_percentage else f"{self.title} {self.format(value)}"

    def difference_words(self, difference: float) -> str:
        """Write a difference with its unit, as in "+0.52 points"."""
        return f"{self.format_difference(difference)} {self.difference_unit}".strip()

    def with_difference_unit(self, heading: str) -> str:
        """Add the unit of a difference to a heading, as in "Change (points)"."""
        return f"{heading} ({self.difference_unit})" if self.difference_unit else heading

    @property
    def difference_unit(self) -> str:
        return "points" if self.is_percentage else ""

    @property
    def difference_factor(self) -> float:
        """What a difference is multiplied by to be in its unit."""
        return 100 if self.is_percentage else 1

    @property
    def widest_difference(self) -> float:
        low, high = self.bounds
        return high - low

    @property
    def noticeable(self) -> float:
        """The least difference that is worth a sentence."""
        return self.least_range / 10

    @property
    def heading(self) -> str:
        """The title at the start of a line."""
        return self.title[0].upper() + self.title[1:]

    @property
    def train_column(self) -> str:
        return f"train_{self.name}"

    @property
    def validation_column(self) -> str:
        return f"val_{self.name}"

    @property
    def test_column(self) -> str:
        return f"test_{self.name}"

    @property
    def columns(self) -> tuple[str, str, str]:
        """The names of its values on the training, validation and test examples."""
        return self.train_column, self.validation_column, self.test_column

    def score(self, outputs: np.ndarray, labels: np.ndarray) -> float:
        """Return the metric of outputs [example, output], in double precision."""
        return float(self.measure(np, outputs.astype(np.float64), labels))


class Accuracy(Metric):
    """The share of examples whose highest class score is that of their class."""

    name = "accuracy"
    title = "accuracy"
    better = "is more accurate than"
    worse = "is less accurate than"
    is_percentage = True
    pattern = "%.1f"
    difference_pattern = "%+.2f"
    bounds = (0, 1)
    least_range = 0.1

    def measure(self, xp: Any, outputs: Array, labels: Array) -> Array:
        correct = outputs.argmax(-1) == labels
        return correct.sum(-1, dtype=outputs.dtype) / len(labels)

    def format(self, value: float) -> str:
        return percent(value)

    def format_difference(self, difference: float) -> str:
        return points(difference)


class RocAuc(Metric):
    """How often an example of the second class is ranked above one of the first.

    A tie counts half. Unlike accuracy, it gains nothing from guessing the commoner class.
    """

    name = "roc_auc"
    title = "ROC AUC"
    better = "has a higher ROC AUC than"
    worse = "has a lower ROC AUC than"
    bounds = (0, 1)
    least_range = 0.1

    @property
    def test_column(self) -> str:
        return self.name

    def measure(self, xp: Any, outputs: Array, labels: Array) -> Array:
        log_odds = outputs[..., 1] - outputs[..., 0]
        positives = labels.sum()
        negatives = len(labels) - positives
        # Mann and Whitney's U, doubled so that it is a whole number and adds up exactly.
        twice_u = _twice_rank_sum(xp, log_odds, labels) - positives * positives
        pairs = xp.asarray(positives * negatives, dtype=outputs.dtype)
        return xp.asarray(twice_u, dtype=outputs.dtype) / (2 * pairs)

    def format(self, value: float) -> str:
        return f"{value:.3f}"

    def format_difference(self, difference: float) -> str:
        return signed(difference, 3)


def _twice_rank_sum(xp: Any, values: Array, labels: Array) -> Array:
    """Sum, over the examples of class 1, how many values lie below each and how many not above."""
    if xp is not np:  # torch searches each replica's own row, and needs fixed shapes
        ordered = values.sort(-1).values
        below = xp.searchsorted(ordered, values)
        not_above = xp.searchsorted(ordered, values, right=True)
        return ((below + not_above) * labels).sum(-1)
    sums = []
    for row in np.atleast_2d(values):
        ordered = np.sort(row)
        wanted = np.sort(row[labels == 1])  # sorted queries are found several times as fast
        sums.append(sum(ordered.searchsorted(wanted, side).sum() for side in _SIDES))
    return np.reshape(sums, values.shape[:-1])


class Rmse(Metric):
    """The root of the mean squared error, in the units of the measurement."""

    name = "rmse"
    title = "RMSE"
    direction = -1
    better = "has a lower RMSE than"
    worse = "has a higher RMSE than"
    behind = "worse than"
    bounds = (0, math.inf)
    pattern = "%.4g"  # a measurement may be of any size
    difference_pattern = "%+.3g"

    def __init__(self, spread: float = 1) -> None:
        """Scale the axis and the digits to `spread`, the measurements' standard deviation."""
        self.least_range = spread / 4
        self.digits = max(2 - math.floor(math.log10(spread)), 0)

    @property
    def test_column(self) -> str:
        return self.name

    def measure(self, xp: Any, outputs: Array, labels: Array) -> Array:
        errors = outputs[..., 0] - labels
        return (errors * errors).mean(-1) ** 0.5

    def format(self, value: float) -> str:
        return f"{value:,.{self.digits}f}"

    def format_difference(self, difference: float) -> str:
        return signed(difference, self.digits + 1)


ACCURACY = Accuracy()
ROC_AUC = RocAuc()
# By the values of the setting `metric`. A dataset's own Rmse also knows its measurements' spread.
METRICS: dict[str, Metric] = {metric.name: metric for metric in (ACCURACY, ROC_AUC, Rmse())}
