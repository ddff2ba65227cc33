"""Means over seeds with their intervals."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from supergat.core.words import points

FEWEST_SEEDS = 3  # for an interval; that of two is ±12.7 standard errors, or by chance nothing


class Finding(NamedTuple):
    """A sentence that a student could repeat, and a quieter one with the figures behind it."""

    plain: str
    detail: str = ""


class Estimate(NamedTuple):
    """A mean with its 95% Student interval, which is NaN if the spread is unknown."""

    mean: float
    low: float
    high: float
    seeds: int

    @property
    def sign(self) -> int:
        """+1 or -1 if the interval excludes zero, else 0."""
        return int(self.low > 0) - int(self.high < 0)

    @property
    def has_interval(self) -> bool:
        """For a difference of fractions. An interval wider than ±100 points says nothing."""
        return 0 < self.high - self.mean < 1

    @property
    def is_unjudged(self) -> bool:
        """Not 0, and without an interval that could say whether by chance."""
        return bool(np.isnan(self.low) and abs(self.mean) > 1e-9)

    def in_points(self, unit: str = "seed") -> str:
        """A difference of fractions, in percentage points."""
        if self.has_interval:
            low, high = points(max(self.low, -1)), points(min(self.high, 1))
            return f"{points(self.mean)} points (95% interval {low} to {high})"
        why = f"too few {unit}s for an interval"
        if self.seeds < 2:
            why = f"one {unit}, so no interval"
        elif self.seeds >= FEWEST_SEEDS and not self.high > self.low:
            why = f"the same in each {unit}, so no interval"
        return f"{points(self.mean)} points ({why})"


NO_ESTIMATE = Estimate(np.nan, np.nan, np.nan, 0)


def estimate(values: Any) -> Estimate:
    sample = np.asarray(values, np.float64)
    count, mean = len(sample), float(sample.mean())
    alike = np.allclose(sample, mean, rtol=1e-4, atol=0)
    # A few equal differences, as on a small test set, do not show that there is no spread.
    # From six on, even a sign test finds them significant.
    if count < (6 if alike else FEWEST_SEEDS):
        return Estimate(mean, np.nan, np.nan, count)
    half = 0 if alike else float(stdtrit(count - 1, 0.975) * sample.std(ddof=1) / count**0.5)
    return Estimate(mean, mean - half, mean + half, count)


def paired(challenger: pd.DataFrame, baseline: pd.DataFrame, column: str) -> Estimate | None:
    """Challenger minus baseline over the seeds that both tables have."""
    difference = challenger.set_index("seed")[column] - baseline.set_index("seed")[column]
    return estimate(difference.dropna()) if difference.notna().any() else None
