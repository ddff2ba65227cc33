"""Whether one dataset has a higher share of outlying non-edges than others, in every model."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from supergat.analysis.measuring import measures_of
from supergat.analysis.results.lineup import Entry
from supergat.analysis.statistics import FEWEST_SEEDS, Estimate
from supergat.analysis.views import View


class Ruling(Enum):
    """What the numbers say of the claim that a dataset has the higher share."""

    HOLDS = auto()
    FAILS = auto()
    NOT_DETECTABLE = auto()
    TOO_FEW_SEEDS = auto()
    NO_COMMON_MODEL = auto()


class Excess(NamedTuple):
    """By how much a dataset's share exceeds a rival's, in one model."""

    model: str  # its title
    rival: str  # likewise
    difference: Estimate


def _measured(view: View, name: str) -> np.ndarray:
    """Return one of the measures of a view's right model in its layer, for each seed."""
    replicas = view.run.replicas_of(view.right)
    return np.array([measures_of(view.run, each)[view.layer - 1][name] for each in replicas])


def outlier_shares(entry: Entry) -> dict[str, np.ndarray]:
    """Return the share of non-edges beyond the whiskers in each seed, by the model's title.

    A model that gives every pair the same score is passed over.
    """
    return {
        title: _measured(view, "outliers")
        for title, view in entry.views.items()
        if _measured(view, "spread").any()
    }


def welch_difference(first: np.ndarray, second: np.ndarray) -> Estimate:
    """Return the difference of two independent samples' means, with Welch's 95% interval."""
    mean = float(first.mean() - second.mean())
    counts = np.array([len(first), len(second)])
    seeds = int(counts.min())
    if seeds < FEWEST_SEEDS or not (np.ptp(first) or np.ptp(second)):
        return Estimate(mean, np.nan, np.nan, seeds)
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / counts  # of the two means
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    margin = float(stdtrit(freedom, 0.975) * variances.sum() ** 0.5)
    return Estimate(mean, mean - margin, mean + margin, seeds)


def excesses(subject: Entry, rivals: list[Entry]) -> list[Excess]:
    """Compare a dataset with each rival, in each model that all of them have."""
    of_rivals = [outlier_shares(rival) for rival in rivals]
    return [
        Excess(model, rival.title, welch_difference(shares, of_rival[model]))
        for model, shares in outlier_shares(subject).items()
        if all(model in of_rival for of_rival in of_rivals)
        for rival, of_rival in zip(rivals, of_rivals, strict=True)
    ]


def outcome_of(compared: list[Excess]) -> Ruling:
    """Judge the claim, which needs every interval above zero and fails if one lies below it."""
    if not compared:
        return Ruling.NO_COMMON_MODEL
    differences = [excess.difference for excess in compared]
    if any(difference.sign < 0 for difference in differences):
        return Ruling.FAILS
    if all(difference.sign > 0 for difference in differences):
        return Ruling.HOLDS
    if any(difference.seeds < FEWEST_SEEDS for difference in differences):
        return Ruling.TOO_FEW_SEEDS
    return Ruling.NOT_DETECTABLE
