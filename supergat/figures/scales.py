"""What a colour means."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from supergat.figures import palette


class Scale(NamedTuple):
    """Colours that diverge from `centre` over ± `reach`."""

    title: str
    centre: float
    reach: float
    unit: str = ""

    def colour(self, value: float) -> str:
        if np.isnan(value):
            return palette.NEUTRAL
        return palette.diverging((value - self.centre) / self.reach)

    def legend(self) -> dict[str, Any]:
        digits = max(2, 1 - int(np.floor(np.log10(self.reach))))
        ends = (self.centre - self.reach, self.centre, self.centre + self.reach)
        ticks = [f"{value:.{digits}f}{self.unit}".replace("-", "−") for value in ends]
        if self.centre == 1 and self.reach > 1:  # α cannot go below zero
            stops = [self.colour(value) for value in np.linspace(0, ends[2], 9)]
            ticks = ["0×", f"{ends[2] / 2:.2f}×", ticks[2]]
            return {"title": self.title, "ticks": ticks, "colours": stops}
        return {"title": self.title, "ticks": ticks, "colours": list(palette.DIVERGING)}


def reach_of(tables: Iterable[Any], centre: float) -> float:
    """How far any value lies from the centre; never zero, as a colour scale needs a range."""
    distances = [np.nanmax(abs(np.asarray(table, float) - centre), initial=0) for table in tables]
    return max(*distances, 1e-6)
