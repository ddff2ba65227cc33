"""Scales with a least range, so that a difference that is next to nothing looks like it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from supergat.present import palette

MOST_MAGNIFIED = 1000  # beyond this, float32's rounding would start to show
MOST_DOUBLINGS = 3  # of a ratio's colours, or one α near zero would wash out all the others
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def magnification(factor: float) -> str:
    """In words, or nothing if the eye could not tell."""
    if factor < 1.05:
        return ""
    return f"magnified {factor:.0f}×" if factor >= 9.95 else f"magnified {factor:.1f}×"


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
        values = np.asarray(values, float)
        return np.log2(np.maximum(values, 1e-9) / self.centre) if self.log else values - self.centre

    def covering(self, tables: Iterable[Any]) -> "Scale":
        distances = (np.nanmax(abs(self._offset(table)), initial=0) for table in tables)
        return self._replace(furthest=float(max(distances)))

    @property
    def reach(self) -> float:
        if self.magnify and self.furthest < self.least:
            return max(self.furthest, self.least / MOST_MAGNIFIED)
        reach = max(self.least, self.furthest)
        return (
            float(np.log2(min(np.ceil(2**reach - 1e-9), 2**MOST_DOUBLINGS))) if self.log else reach
        )

    @property
    def magnification(self) -> str:
        return magnification(self.least / self.reach)

    def values(self, count: int) -> list[float]:
        """From end to end, evenly spaced in colour."""
        offsets = np.linspace(-self.reach, self.reach, count)
        return (self.centre * 2**offsets if self.log else self.centre + offsets).tolist()

    def colour(self, value: float) -> str:
        if np.isnan(value):
            return palette.NEUTRAL
        return palette.between(self.colours, self._offset(value) / self.reach)

    def ticks(self) -> dict[float, str]:
        """Both ends and the centre."""
        digits = max(
            3 if self.log and self.reach >= 3 else 2, 1 - int(np.floor(np.log10(self.reach / 2)))
        )
        values = self.values(3)
        low, centre, high = (f"{round(x, digits):g}{self.unit}".replace("-", "−") for x in values)
        if self.furthest > self.reach:
            low, high = f"≤ {low}", f"≥ {high}"
        return dict(zip(values, (low, centre, high), strict=True))


RATIO = Scale("α over uniform", 1, 1, "×", log=True, colours=palette.SHADES)  # from half to double
AUC = Scale("AUC", 0.5, 0.5)
GAIN = Scale("Points over GAT", 0, 5)


def log_ticks(low: float, high: float, unit: str = "") -> dict[float, str]:
    """Round values on a log axis, as text that needs no markup."""
    decades = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
    if high / low < 3:  # nearly linear
        step = 10 ** np.floor(np.log10((high - low) / 2))
        step *= next(k for k in (1, 2, 5, 10) if (high - low) / (k * step) <= 6)
        values = (step * np.arange(np.ceil(low / step), high / step)).tolist()
    elif unit and high / low < 200:
        values = [2.0**power for power in range(-8, 9)]
    elif high / low < 100:
        values = [k * 10.0**power for power in decades for k in (1, 2, 5)]
    else:
        values = [10.0**power for power in decades]

    def text(x: float) -> str:
        if 0.005 < x < 10_000:
            return f"{x:g}"
        digits, power = f"{x:.5e}".split("e")
        return f"{float(digits):g}·10{str(int(power)).translate(_RAISED)}".removeprefix("1·")

    return {x: text(x) + unit for x in values if low <= x <= high}
