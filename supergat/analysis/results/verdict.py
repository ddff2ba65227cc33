"""Which of two models is better by the run's metric, and how sure that is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from supergat.analysis.statistics import FEWEST_SEEDS, Estimate, estimate
from supergat.core.metrics import Metric
from supergat.core.split import TEST
from supergat.core.words import counted, joined, sentences
from supergat.runs.model import Model, having, left_out
from supergat.runs.run import Run


class Verdict(NamedTuple):
    """A comparison of a left and a right model on the test examples."""

    results: tuple[float, float]  # each one's mean of the metric
    difference: Estimate  # right minus left, paired by seed
    headline: str
    left_out: str  # what diverged or could not be recorded, as whole sentences
    plain: str  # the headline without its interval

    @property
    def sentence(self) -> str:
        return sentences(f"{self.headline}.", self.left_out)


def too_few(count: int, unit: str = "seed") -> str:
    """Start a sentence, to go on with a verb, on what so few seeds cannot do."""
    return f"One {unit} cannot" if count < 2 else f"Two {unit}s are too few to"


def is_close(difference: Estimate, metric: Metric) -> bool:
    """Tell whether a difference that is not detectable is also small enough to call a tie."""
    return abs(difference.mean) <= 2 * metric.noticeable


def _ranking(challenger: str, baseline: str, difference: Estimate, metric: Metric) -> str:
    """Say which is better, for a difference that is detectable."""
    relation = metric.better if difference.outcome(metric) > 0 else metric.worse
    return f"{challenger} {relation} {baseline}"


def compare_words(
    challenger: str,
    baseline: str,
    difference: Estimate,
    metric: Metric,
    unit: str = "seed",
) -> str:
    """Say how a challenger compares with a baseline, with the difference and its interval."""
    both = f"{challenger} and {baseline}"
    if not difference.seeds:
        return f"{both} have no seed in common to compare"
    if difference.seeds < FEWEST_SEEDS:
        words = metric.difference_words(difference.mean)
        return f"{too_few(difference.seeds, unit)} rank {both}: {words}"
    if difference.is_unjudged:
        opening = f"So few {unit}s cannot rank {both}"
    elif difference.sign:
        opening = _ranking(challenger, baseline, difference, metric)
    else:
        opening = f"No detectable difference in {metric.title} between {both}"
    return f"{opening}: {difference.in_words(metric, unit)} over {difference.seeds} {unit}s"


def _plain_opening(left: Model, right: Model, difference: Estimate, metric: Metric) -> str:
    """Say how two models compare, without a figure."""
    both = f"{right.title} and {left.title}"
    if difference.seeds < FEWEST_SEEDS:
        return f"{too_few(difference.seeds)} rank {both}"
    if difference.is_unjudged:  # it is the same in each seed
        return f"So few seeds cannot rank {both}"
    if difference.sign:
        return f"{_ranking(right.title, left.title, difference, metric)} here"
    if is_close(difference, metric):
        return f"{both} are too close to call here"
    return f"Seeds vary too much to rank {both}"


def _stated(run: Run, means: dict[Model, float], seeds: int) -> tuple[str, str]:
    """Return a headline and its plain form, for results that cannot be ranked."""
    scored = having("accuracy", means)
    if not scored:
        reason = left_out("accuracy", means, f"test {run.metric.title}")
        return reason.removesuffix("."), reason
    task = run.graph.task
    figures = {model: f"{model.title} {task.metric.format(means[model])}" for model in scored}
    listed = joined(
        f"{figure} (over {counted(seeds, 'seed')})" if model.has("seeds") else figure
        for model, figure in figures.items()
    )
    if having("comparison", scored) == scored:
        tested = counted(len(task.examples_in(TEST)), f"test {task.unit}")
        headline = f"{task.metric.heading} on {tested}: {listed}"
        why_unranked = "One recorded pass gives no interval"
    else:
        headline = f"Test {task.metric.title}: {listed}"
        why_unranked = f"They were tested on different {task.unit}s"
    if len(scored) > 1:
        headline += f". {why_unranked}, so this does not rank them"
    return headline, f"Test {task.metric.title}: {', '.join(figures.values())}."


def cautions(run: Run, models: Sequence[Model]) -> tuple[str, ...]:
    """Return the notes that a verdict on these models repeats. They all concern users' models."""
    return run.cautions if set(models) & set(run.own_models) else ()


def verdict_of(run: Run, left: Model, right: Model) -> Verdict:
    """Compare two of a run's models on the test examples, paired by seed."""
    metric = run.metric
    seeds = run.shared_seeds(left, right)
    pair = list(dict.fromkeys((right, left)))
    of_left, of_right = (
        np.array([run.replica(model, seed).kept(metric.test_column) for seed in seeds])
        for model in (left, right)
    )
    left_mean = float(of_left.mean())
    right_mean = float(of_right.mean())
    can_rank = all(
        model.has("seeds") and model.has("accuracy") and model.has("comparison") for model in pair
    )
    if not can_rank:
        difference = Estimate(right_mean - left_mean, np.nan, np.nan, 1)
        headline, plain = _stated(run, {right: right_mean, left: left_mean}, len(seeds))
    elif left == right:
        difference = estimate(of_right - of_left)
        result = metric.result_words(right_mean)
        headline = f"{right.title} reaches {result} over {counted(len(seeds), 'seed')}"
        plain = f"{headline}."
    else:
        difference = estimate(of_right - of_left)
        headline = compare_words(right.title, left.title, difference, metric=metric)
        opening = _plain_opening(left, right, difference, metric)
        plain = f"{opening}: {metric.result_words(right_mean)} against {metric.format(left_mean)}."
    unscored = ""
    if having("accuracy", pair):
        unscored = left_out("accuracy", pair, f"test {metric.title}")
    omissions = sentences(unscored, *cautions(run, pair), run.divergence_note(left, right))
    return Verdict((left_mean, right_mean), difference, headline, omissions, plain)
