"""Means over seeds with their intervals."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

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


def signed(value: float) -> str:
    return "undefined" if np.isnan(value) else f"{round(value, 2) + 0.0:+.2f}".replace("-", "−")


def hundredths(fractions: Any) -> Any:
    """Means that differ only by float32's noise or the order of a sum must round alike."""
    return 100 * np.round(fractions, 6)


def points(fraction: float) -> str:
    return signed(float(hundredths(fraction)))


def percent(fraction: float) -> str:
    return f"{hundredths(fraction):.1f}%"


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def clipped(name: str, most: int = 40) -> str:
    """A user's name for something, on one line and short enough for a sentence."""
    name = " ".join(name.splitlines())
    return name if len(name) <= most else f"{name[: most - 1]}…"


def joined(words: Iterable[str]) -> str:
    *first, last = dict.fromkeys(words)
    return f"{', '.join(first)} and {last}" if first else last


def seed_words(numbers: Iterable[int]) -> str:
    ordered = sorted(set(numbers))
    if len(ordered) == 1:
        return f"seed {ordered[0]}"
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"seeds {ordered[0]} to {ordered[-1]}"
    return f"seeds {joined(map(str, ordered))}" if len(ordered) <= 10 else f"{len(ordered)} seeds"
