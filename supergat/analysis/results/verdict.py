"""Which of two models is more accurate, and how sure that is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from supergat.analysis.statistics import FEWEST_SEEDS, Estimate, estimate
from supergat.core.task import TEST
from supergat.core.words import counted, joined, percent, points
from supergat.runs.model import Model, having, left_out
from supergat.runs.run import Run


class Verdict(NamedTuple):
    accuracy: tuple[float, float]  # left, right
    difference: Estimate  # right minus left, paired by seed
    headline: str
    left_out: str  # what diverged or could not be recorded, as whole sentences
    plain: str  # the headline without its interval

    @property
    def sentence(self) -> str:
        return f"{self.headline}. {self.left_out}".strip()


def too_few(count: int, unit: str = "seed") -> str:
    """The start of a sentence that goes on with a verb."""
    return f"One {unit} cannot" if count < 2 else f"Two {unit}s are too few to"


def compare_words(challenger: str, baseline: str, difference: Estimate, unit: str = "seed") -> str:
    if not difference.seeds:
        return f"{challenger} and {baseline} have no seed in common to compare"
    if difference.seeds < FEWEST_SEEDS:
        opening = f"{too_few(difference.seeds, unit)} rank {challenger} and {baseline}"
        return f"{opening}: {points(difference.mean)} points"
    opening = {
        1: f"{challenger} is more accurate than {baseline}",
        0: f"No detectable difference in accuracy between {challenger} and {baseline}",
        -1: f"{challenger} is less accurate than {baseline}",
    }[difference.sign]
    if difference.is_unjudged:
        opening = f"So few {unit}s cannot rank {challenger} and {baseline}"
    return f"{opening}: {difference.in_points(unit)} over {difference.seeds} {unit}s"


def _plainly(left: Model, right: Model, accuracy: tuple[float, float], difference: Estimate) -> str:
    figures = f"{percent(accuracy[1])} against {percent(accuracy[0])}"
    if difference.seeds < FEWEST_SEEDS:
        return f"{too_few(difference.seeds)} rank {right.title} and {left.title}: {figures}."
    opening = {
        1: f"{right.title} is more accurate than {left.title} here",
        0: f"{right.title} and {left.title} are too close to call here",
        -1: f"{right.title} is less accurate than {left.title} here",
    }[difference.sign]
    if difference.is_unjudged:  # the same in each seed
        opening = f"So few seeds cannot rank {right.title} and {left.title}"
    elif not difference.sign and abs(difference.mean) > 0.02:
        opening = f"Seeds vary too much to rank {right.title} and {left.title}"
    return f"{opening}: {figures}."


def _stated(run: Run, means: dict[Model, float], seeds: int) -> tuple[str, str]:
    """A headline and its plain form, for accuracies that cannot be ranked."""
    if not (able := having("accuracy", means)):
        return (words := left_out("accuracy", means)).removesuffix("."), words
    figures = {model: f"{model.title} {percent(means[model])}" for model in able}
    task = run.graph.task
    over_seeds = f" (over {counted(seeds, 'seed')})"
    listed = joined(x + over_seeds * model.has("seeds") for model, x in figures.items())
    nodes = counted(len(task.examples_in(TEST)), f"test {task.unit}")
    headline, why = f"Accuracy on {nodes}: {listed}", "One recorded pass gives no interval"
    if having("comparison", able) != able:
        headline, why = f"Test accuracy: {listed}", f"They were tested on different {task.unit}s"
    headline += f". {why}, so this does not rank them" if able[1:] else ""
    return headline, f"Test accuracy: {', '.join(figures.values())}."


def cautions(run: Run, models: Sequence[Model]) -> tuple[str, ...]:
    """The notes that a verdict on these models repeats. They all concern users' models."""
    return () if all(model.has("weights") for model in models) else run.cautions


def verdict_of(run: Run, left: Model, right: Model) -> Verdict:
    seeds, pair = run.shared_seeds(left, right), list(dict.fromkeys((right, left)))
    before, after = (
        np.array([run.replica(model, seed).kept("test_accuracy") for seed in seeds])
        for model in (left, right)
    )
    means = (float(before.mean()), float(after.mean()))
    if not all(x.has("seeds") and x.has("accuracy") and x.has("comparison") for x in pair):
        difference = Estimate(means[1] - means[0], np.nan, np.nan, 1)
        headline, plain = _stated(run, {right: means[1], left: means[0]}, len(seeds))
    elif left == right:
        difference = estimate(after - before)
        headline = f"{right.title} reaches {percent(means[1])} over {counted(len(seeds), 'seed')}"
        plain = f"{headline}."
    else:
        difference = estimate(after - before)
        headline = compare_words(right.title, left.title, difference)
        plain = _plainly(left, right, means, difference)
    unscored = left_out("accuracy", pair) if having("accuracy", pair) else ""
    notes = (unscored, *cautions(run, pair), run.divergence_note(left, right))
    return Verdict(means, difference, headline, " ".join(filter(None, notes)), plain)
