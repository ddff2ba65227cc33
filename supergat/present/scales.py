"""Scales with a least range, so that a difference that is next to nothing looks like it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from supergat.present import palette

MOST_MAGNIFIED = 1000  # beyond this, float32's rounding would start to show
MOST_DOUBLINGS = 3  # of a ratio's colours, or one α near zero would wash out all the others
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def magnification(factor: float) -> str:
    """Say how much a scale is magnified, or return "" if the eye could not tell."""
    if factor < 1.05:
        return ""
    digits = 1 if factor < 9.95 else 0
    return f"magnified {factor:.{digits}f}×"


class Scale(NamedTuple):
    """Colours that diverge from `centre`. On a log scale, distances count in doublings."""

    title: str
    centre: float
    least: float  # how far the colours reach to either side, however close the values lie
    unit: str = ""
    log: bool = False
    furthest: float = 0  # of the values
    magnify: bool = False
    colours: tuple[str, ...] = palette.DIVERGING

    def _offset(self, values: Any) -> Any:
        """Return how far the values lie from the centre."""
        values = np.asarray(values, float)
        if self.log:
            return np.log2(np.maximum(values, 1e-9) / self.centre)
        return values - self.centre

    def covering(self, tables: Iterable[Any]) -> "Scale":
        """Return the scale for the values in these tables."""
        distances = (np.nanmax(abs(self._offset(table)), initial=0) for table in tables)
        return self._replace(furthest=float(max(distances)))

    @property
    def reach(self) -> float:
        """How far the colours reach from the centre. On a log scale they end at a whole ratio."""
        if self.magnify and self.furthest < self.least:
            return max(self.furthest, self.least / MOST_MAGNIFIED)
        reach = max(self.least, self.furthest)
        if not self.log:
            return reach
        whole_ratio = np.ceil(2**reach - 1e-9)
        return float(min(np.log2(whole_ratio), MOST_DOUBLINGS))

    @property
    def magnification(self) -> str:
        return magnification(self.least / self.reach)

    def values(self, count: int) -> list[float]:
        """Return so many values from end to end, evenly spaced in colour."""
        offsets = np.linspace(-self.reach, self.reach, count)
        values = self.centre * 2**offsets if self.log else self.centre + offsets
        return values.tolist()

    def colour(self, value: float) -> str:
        if np.isnan(value):
            return palette.NEUTRAL
        return palette.between(self.colours, self._offset(value) / self.reach)

    def ticks(self) -> dict[float, str]:
        """Return the texts of both ends and the centre, by their values."""
        fewest_digits = 3 if self.log and self.reach >= 3 else 2  # an eighth needs three
        digits = max(fewest_digits, 1 - int(np.floor(np.log10(self.reach / 2))))
        values = self.values(3)
        texts = [f"{round(value, digits):g}{self.unit}".replace("-", "−") for value in values]
        if self.furthest > self.reach:
            low, centre, high = texts
            texts = [f"≤ {low}", centre, f"≥ {high}"]
        return dict(zip(values, texts, strict=True))


RATIO = Scale("α over uniform", 1, 1, "×", log=True, colours=palette.SHADES)  # from half to double
AUC = Scale("AUC", 0.5, 0.5)
GAIN = Scale("Points over GAT", 0, 5)


def _round_values(low: float, high: float, are_ratios: bool) -> list[float]:
    """Return a few round values that span a log axis. Some may lie beyond its ends."""
    if high / low < 3:  # nearly linear
        step = 10 ** np.floor(np.log10((high - low) / 2))
        step *= next(factor for factor in (1, 2, 5, 10) if (high - low) / (factor * step) <= 6)
        return (step * np.arange(np.ceil(low / step), high / step)).tolist()
    if are_ratios and high / low < 200:
        return [2.0**power for power in range(-8, 9)]
    decades = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
    factors = (1, 2, 5) if high / low < 100 else (1,)
    return [factor * 10.0**power for power in decades for factor in factors]


def _tick_text(value: float) -> str:
    """Write a value plainly or, if it is very small or large, with a raised power of ten."""
    if 0.005 < value < 10_000:
        return f"{value:g}"
    digits, power = f"{value:.5e}".split("e")
    raised = str(int(power)).translate(_RAISED)
    return f"{float(digits):g}·10{raised}".removeprefix("1·")


def log_ticks(low: float, high: float, unit: str = "") -> dict[float, str]:
    """Return round values on a log axis, each with a text that needs no markup."""
    values = _round_values(low, high, are_ratios=bool(unit))
    return {value: _tick_text(value) + unit for value in values if low <= value <= high}
