"""Which of two models is more accurate, and how sure that is."""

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
    return f"One {unit} cannot" if count < 2 else f"{count} {unit}s are too few to"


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
    if not difference.sign and abs(difference.mean) > 0.02:
        opening = f"Seeds vary too much to rank {right.title} and {left.title}"
    return f"{opening}: {figures}."


def _one_pass_verdict(run: Run, left: Model, right: Model) -> Verdict:
    """One pass has no spread, so its accuracy is stated and never ranked."""
    seeds = run.shared_seeds(left, right)
    mean = {
        model: float(np.mean([run.replica(model, seed).kept("test_accuracy") for seed in seeds]))
        for model in (left, right)
    }
    difference = Estimate(mean[right] - mean[left], np.nan, np.nan, 1)
    plain = headline = left_out("accuracy", (right, left)).removesuffix(".")
    if able := having("accuracy", (right, left)):
        figures = {model: f"{model.title} {percent(mean[model])}" for model in able}
        plain = f"Test accuracy: {', '.join(figures.values())}"
        over_seeds = f" (over {counted(len(seeds), 'seed')})"
        listed = joined(x + over_seeds * model.has("seeds") for model, x in figures.items())
        nodes = counted(len(run.graph.nodes_in(TEST)), "test node")
        headline = f"Accuracy on {nodes}: {listed}"
        if able[1:]:
            headline += ". One recorded pass gives no interval, so this does not rank them"
    notes = [left_out("accuracy", (right, left)) if able else "", *run.notes]
    notes.append(run.divergence_note(left, right))
    return Verdict(
        (mean[left], mean[right]),
        difference,
        headline,
        " ".join(filter(None, notes)),
        f"{plain}.",
    )


def verdict_of(run: Run, left: Model, right: Model) -> Verdict:
    if not (left.has("seeds") and right.has("seeds")):
        return _one_pass_verdict(run, left, right)
    seeds = run.shared_seeds(left, right)
    before, after = (
        np.array([run.replica(model, seed).kept("test_accuracy") for seed in seeds])
        for model in (left, right)
    )
    difference = estimate(after - before)
    headline = compare_words(right.title, left.title, difference)
    if left == right:
        headline = (
            f"{right.title} reaches {percent(after.mean())} over {counted(len(seeds), 'seed')}"
        )
    means, lost = (before.mean(), after.mean()), run.divergence_note(left, right)
    plain = f"{headline}." if left == right else _plainly(left, right, means, difference)
    return Verdict(means, difference, headline, lost, plain)
