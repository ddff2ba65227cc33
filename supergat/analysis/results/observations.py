"""The paper's three observations on the scores e, judged over all seeds."""

from typing import NamedTuple

import numpy as np

from supergat.analysis.measuring import measures_of
from supergat.analysis.statistics import Estimate, estimate
from supergat.runs.model import Model
from supergat.runs.run import Run

NORMAL_OUTLIER_SHARE = 0.007  # of a normal distribution, beyond Tukey's fences


class Observation(NamedTuple):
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


def observations(run: Run, left: Model, right: Model, layer: int) -> list[Observation]:
    """Seeds differ several times over in the scale of e, so sizes are compared as log ratios.
    Empty where a model has no seeds, no scores, or the same score for every pair."""
    if not (left.has("seeds") and right.has("seeds")):
        return []
    seeds = run.shared_seeds(left, right)
    measures = [[measures_of(run, run.replica(x, seed)) for seed in seeds] for x in (left, right)]
    if any(len(own[0]) < layer for own in measures):
        return []
    gap, spread, outliers = (
        np.array([[x[layer - 1][name] for x in own] for own in measures])
        for name in ("gap", "spread", "outliers")
    )
    if left == right or not (abs(gap) > 0).all():
        return []

    def ratio(claim: str, sizes: np.ndarray, what: str) -> Observation:
        before, after = np.exp(np.log(sizes).mean(axis=1))
        explanation = (
            f"{what}, as geometric means over the seeds. It holds if the 95% interval of their "
            "ratio lies above 1."
        )
        logs, figure = estimate(np.log(sizes[1] / sizes[0])), f"{after:.2g} against {before:.2g}"
        return Observation(claim, logs, 0, figure, "", explanation)

    share = estimate(outliers.min(axis=0))
    interval = "" if np.isnan(share.low) else f"{max(share.low, 0):.1%} to {share.high:.1%}"
    return [
        # f_e may learn either sign, so the gap counts by its size.
        ratio("The gap is wider", abs(gap), "The distance between mean e on edges and non-edges"),
        ratio("Scores are more dispersed", spread, "The standard deviation of e"),
        Observation(
            "Non-edges have outliers",
            share,
            NORMAL_OUTLIER_SHARE,
            f"{share.mean:.1%}",
            interval,
            "The share of non-edges beyond the whiskers, in the model that has fewer. It holds if "
            "the 95% interval lies above a normal distribution's 0.7%.",
        ),
    ]
