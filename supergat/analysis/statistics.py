"""Means over seeds with their intervals."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from supergat.core.metrics import Metric

FEWEST_SEEDS = 3  # for an interval; that of two is ±12.7 standard errors, or by chance nothing
# A few equal differences, as on a small test set, do not show that there is no spread. From six
# on, even a sign test finds them significant.
FEWEST_EQUAL_SEEDS = 6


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
        """+1 or -1 if the interval excludes zero, and otherwise 0."""
        if self.low > 0:
            return 1
        return -1 if self.high < 0 else 0

    @property
    def is_unjudged(self) -> bool:
        """Whether it is not 0, but has no interval that could say whether that is chance."""
        return bool(np.isnan(self.low) and abs(self.mean) > 1e-9)

    def outcome(self, metric: Metric) -> int:
        """Return 1 if a difference in a metric is detectably for the better, and -1 if worse."""
        return metric.direction * self.sign

    def has_interval_in(self, metric: Metric) -> bool:
        """Tell whether a difference has an interval that is narrower than all that is possible."""
        return 0 < self.high - self.mean < metric.widest_difference

    def in_words(self, metric: Metric, unit: str = "seed") -> str:
        """Write a difference in a metric, with its interval or the reason why it has none."""
        difference = metric.difference_words(self.mean)
        if self.has_interval_in(metric):
            low = metric.format_difference(max(self.low, -metric.widest_difference))
            high = metric.format_difference(min(self.high, metric.widest_difference))
            return f"{difference} (95% interval {low} to {high})"
        if self.seeds < 2:
            return f"{difference} (one {unit}, so no interval)"
        if self.seeds >= FEWEST_SEEDS and not self.high > self.low:
            return f"{difference} (the same in each {unit}, so no interval)"
        if self.high > self.low:
            return f"{difference} (its interval is wider than all that is possible)"
        return f"{difference} (too few {unit}s for an interval)"


NO_ESTIMATE = Estimate(np.nan, np.nan, np.nan, 0)


def estimate(values: Any, test_share: float = 0) -> Estimate:
    """Return the mean of a value for each seed or split, with its interval.

    Splits of one dataset are not independent. Given `test_share`, the share of the examples that
    each one tests, the interval has Nadeau and Bengio's (2003) correction, which takes that share
    for the correlation between two splits.
    """
    sample = np.asarray(values, np.float64)
    count = len(sample)
    mean = float(sample.mean())
    if np.allclose(sample, mean, rtol=1e-4, atol=0):
        margin = 0 if count >= FEWEST_EQUAL_SEEDS else np.nan
    elif count >= FEWEST_SEEDS:
        variance = sample.var(ddof=1) * (1 / count + test_share / (1 - test_share))
        margin = float(stdtrit(count - 1, 0.975) * variance**0.5)
    else:
        margin = np.nan
    return Estimate(mean, mean - margin, mean + margin, count)


def paired(challenger: pd.DataFrame, baseline: pd.DataFrame, column: str) -> Estimate | None:
    """Estimate challenger minus baseline, over the seeds that both tables have, if any."""
    differences = challenger.set_index("seed")[column] - baseline.set_index("seed")[column]
    differences = differences.dropna()
    return estimate(differences) if len(differences) else None


def rank_correlations(first: pd.Series, second: pd.Series) -> pd.Series:
    """Return Spearman's correlation within each group, which both series have as their index.

    A group in which either is constant is left out.
    """
    centred = []
    for values in (first, second):
        ranks = values.groupby(level=0).rank()
        centred.append((ranks - ranks.groupby(level=0).transform("mean")).to_numpy())
    a, b = centred
    products = pd.DataFrame({"ab": a * b, "aa": a * a, "bb": b * b}, first.index)
    sums = products.groupby(level=0).sum()
    return (sums["ab"] / (sums["aa"] * sums["bb"]) ** 0.5).dropna()
