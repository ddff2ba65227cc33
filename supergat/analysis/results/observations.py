"""The paper's observations on the scores e, as far as one run's seeds can judge them."""

from typing import NamedTuple

import numpy as np

from supergat.analysis.measuring import measures_of
from supergat.analysis.statistics import Estimate, estimate
from supergat.runs.model import Model
from supergat.runs.run import Run

NORMAL_OUTLIER_SHARE = 0.007  # of a normal distribution, beyond Tukey's fences


class Observation(NamedTuple):
    """One of the paper's claims, and what a run says of it."""

    claim: str
    value: Estimate  # what the finding is read from
    threshold: float  # it holds if the interval lies above this
    figure: str
    detail: str
    explanation: str

    @property
    def finding(self) -> str:
        if np.isnan(self.value.low):
            return "needs more seeds"
        if self.value.low > self.threshold:
            return "holds"
        return "does not hold" if self.value.high < self.threshold else "not detectable"


def _is_larger(claim: str, sizes: np.ndarray, what: str) -> Observation:
    """Judge whether the right model's sizes exceed the left one's, from [model, seed]."""
    # Seeds differ several times over in the scale of e, so sizes are compared as log ratios.
    left_sizes, right_sizes = sizes
    left_mean, right_mean = np.exp(np.log(sizes).mean(axis=1))
    return Observation(
        claim=claim,
        value=estimate(np.log(right_sizes / left_sizes)),
        threshold=0,
        figure=f"{right_mean:.2g} against {left_mean:.2g}",
        detail="",
        explanation=(
            f"{what}, as geometric means over the seeds. It holds if the 95% interval of their "
            "ratio lies above 1."
        ),
    )


def _has_outliers(shares: np.ndarray) -> Observation:
    """Judge whether both models' non-edges have outliers, from their shares [model, seed]."""
    share = estimate(shares.min(axis=0))
    return Observation(
        claim="Non-edges have outliers",
        value=share,
        threshold=NORMAL_OUTLIER_SHARE,
        figure=f"{share.mean:.1%}",
        detail="" if np.isnan(share.low) else f"{max(share.low, 0):.1%} to {share.high:.1%}",
        explanation=(
            "The share of non-edges beyond the whiskers, in the model that has fewer. It holds if "
            "the 95% interval lies above a normal distribution's 0.7%. The paper goes on to "
            "compare this between datasets, which takes other runs: add them under the box "
            "plots of e."
        ),
    )


def observations(run: Run, left: Model, right: Model, layer: int) -> list[Observation]:
    """Judge the paper's claims for the right model against the left, in one layer.

    The list is empty where a model has no seeds, no scores, or the same score for every pair.
    """
    if left == right or not (left.has("seeds") and right.has("seeds")):
        return []
    by_model = []
    for model in (left, right):
        by_seed = [
            measures_of(run, run.replica(model, seed)) for seed in run.shared_seeds(left, right)
        ]
        if len(by_seed[0]) < layer:
            return []
        by_model.append([layers[layer - 1] for layers in by_seed])

    def measured(name: str) -> np.ndarray:
        return np.array([[measures[name] for measures in by_seed] for by_seed in by_model])

    gaps = abs(measured("gap"))  # f_e may learn either sign, so a gap counts by its size
    if not (gaps > 0).all():
        return []
    return [
        _is_larger("The gap is wider", gaps, "The distance between mean e on edges and non-edges"),
        _is_larger("Scores are more dispersed", measured("spread"), "The standard deviation of e"),
        _has_outliers(measured("outliers")),
    ]
