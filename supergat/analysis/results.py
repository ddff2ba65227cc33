"""Accuracy, learning curves and the verdict."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.analysis.abilities import having, left_out
from supergat.analysis.baselines import floors
from supergat.analysis.inspect import inspect
from supergat.analysis.pairs import beside, edge_auc, sampled_non_edges, training_baselines
from supergat.analysis.statistics import (
    FEWEST_SEEDS,
    Estimate,
    counted,
    estimate,
    joined,
    percent,
    points,
)
from supergat.errors import SpecError
from supergat.graph import TEST
from supergat.memory import remembered
from supergat.run import HISTORY, Recording, Run
from supergat.spec import Arm


def replica_table(run: Run) -> pd.DataFrame:
    """One row per model and seed, at the kept epoch. Each layer adds columns such as auc_1."""
    if not run.replicas:
        raise SpecError(left_out("weights", run.arms, "results by seed"))
    return pd.DataFrame(
        {
            "model": replica.arm.name,
            "seed": replica.seed,
            "test_accuracy": replica.kept("test_accuracy"),
            "val_accuracy": replica.kept("val_accuracy"),
            "kept_epoch": replica.kept_epoch,
            "epochs": len(replica.history),
            **layer_columns(replica.measures),
            **(training_baselines(run.graph) if replica.measures else {}),
        }
        for replica in run.replicas
    )


def layer_columns(layers: Iterable[dict[str, float]]) -> dict[str, float]:
    """Measures by layer as one row of a file."""
    numbered = enumerate(layers, start=1)
    return {f"{name}_{number}": x for number, layer in numbered for name, x in layer.items()}


def layer_rows(table: pd.DataFrame, *measures: str) -> pd.DataFrame:
    """The reverse: a row for each row and layer, with these measures and a `layer` column."""
    numbered = table.rename_axis("row").reset_index()
    return pd.wide_to_long(numbered, list(measures), "row", "layer", sep="_").reset_index()


@remembered
def _recorded_auc(run: Run, arm: Arm, layer: int) -> float:
    if arm.lacks("scores") or not len(non_edges := sampled_non_edges(run.graph)):
        return np.nan
    return edge_auc(inspect(run, arm, run.seeds[0]).layer(layer), run.graph.edges, non_edges)


def auc_of(run: Run, arm: Arm, seed: int, layer: int) -> float:
    """Edge AUC, or NaN where the model or the graph cannot give it."""
    if arm.recorded:
        return _recorded_auc(run, arm, layer)
    return run.replica(arm, seed).measure("auc", layer)


def _recorded_row(run: Run, recording: Recording) -> dict[str, object]:
    accuracies = {name: recording.kept(name) for name in ("test_accuracy", "val_accuracy")}
    row = {"model": recording.arm.name, **accuracies}
    if np.isnan(auc := auc_of(run, recording.arm, run.seeds[0], 1)):
        return row
    row |= {"edge_auc": auc, "phi_is_probe": recording.arm.has_probe_in(1)}
    return row | training_baselines(run.graph)


def summary_table(run: Run) -> pd.DataFrame:
    """One row per model: means over seeds, and the sample standard deviation of test accuracy.
    A recorded model has the figures of its one pass."""
    recorded = pd.DataFrame(_recorded_row(run, x) for x in run.recordings)
    if not run.replicas:
        return recorded
    rows = replica_table(run).assign(auc=[replica.measure("auc") for replica in run.replicas])
    table = (
        rows.groupby("model", sort=False)
        .agg(
            seeds=("seed", "size"),
            test_accuracy=("test_accuracy", "mean"),
            test_accuracy_sd=("test_accuracy", "std"),
            val_accuracy=("val_accuracy", "mean"),
            edge_auc=("auc", "mean"),
            kept_epoch=("kept_epoch", "mean"),
        )
        .reset_index()
    )
    probes = [run.trained_spec.arm(name).has_probe for name in table["model"]]
    table = table.assign(phi_is_probe=probes, **training_baselines(run.graph))
    return pd.concat([table, recorded], ignore_index=True) if run.recordings else table


def has_summary(run: Run) -> bool:
    """Recordings of α alone have no figure for it."""
    return bool(run.replicas) or bool(
        summary_table(run).drop(columns="model").notna().any(axis=None)
    )


def curve(histories: list[np.ndarray], column: str, most_points: int = 250) -> pd.DataFrame:
    """Mean and standard deviation by epoch, over the seeds that were still training."""
    longest = max(map(len, histories))
    values = np.full((len(histories), longest), np.nan)
    for row, history in zip(values, histories, strict=True):
        row[: len(history)] = history[:, HISTORY.index(column)]
    shown = np.union1d(np.arange(0, longest, -(-longest // most_points)), [longest - 1])
    values = values[:, shown]
    seeds, mean = np.isfinite(values).sum(axis=0), np.nanmean(values, axis=0)
    sd = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / np.maximum(seeds - 1, 1))
    return pd.DataFrame({"x": shown + 1, "mean": mean, "sd": sd, "seeds": seeds})


def histories_of(run: Run, arms: list[Arm]) -> dict[Arm, list[np.ndarray]]:
    return {arm: [replica.history for replica in run.replicas_of(arm)] for arm in arms}


class Verdict(NamedTuple):
    accuracy: tuple[float, float]  # left, right
    auc: tuple[float, float]  # first-layer φ on training edges; NaN without attention
    difference: Estimate  # right minus left, paired by seed
    headline: str
    attention: str
    left_out: str  # what diverged or could not be recorded, as whole sentences
    plain: str  # the headline without its interval

    @property
    def sentence(self) -> str:
        found = f"{self.headline}; {self.attention}" if self.attention else self.headline
        return f"{found}. {self.left_out}".strip()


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


def _plainly(left: Arm, right: Arm, accuracy: tuple[float, float], difference: Estimate) -> str:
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


def _recorded_verdict(run: Run, left: Arm, right: Arm) -> Verdict:
    """One pass has no spread, so its accuracy is stated and never ranked."""
    seeds = run.shared_seeds(left, right)
    mean = {
        arm: float(np.mean([run.result(arm, seed).kept("test_accuracy") for seed in seeds]))
        for arm in (left, right)
    }
    difference = Estimate(mean[right] - mean[left], np.nan, np.nan, 1)
    plain = headline = left_out("accuracy", (right, left)).removesuffix(".")
    if able := having("accuracy", (right, left)):
        figures = {arm: f"{arm.title} {percent(mean[arm])}" for arm in able}
        plain = f"Test accuracy: {', '.join(figures.values())}"
        over_seeds = f" (over {counted(len(seeds), 'seed')})"
        listed = joined(x if arm.recorded else x + over_seeds for arm, x in figures.items())
        nodes = counted(len(run.graph.nodes_in(TEST)), "test node")
        headline = f"Accuracy on {nodes}: {listed}"
        if able[1:]:
            headline += ". One recorded pass gives no interval, so this does not rank them"
    notes = [left_out("accuracy", (right, left)) if able else "", *run.notes]
    notes.append(run.divergence_note(left, right))
    return Verdict(
        (mean[left], mean[right]),
        (np.nan, np.nan),
        difference,
        headline,
        "",
        " ".join(filter(None, notes)),
        f"{plain}.",
    )


def verdict(run: Run, left: Arm, right: Arm) -> Verdict:
    if left.recorded or right.recorded:
        return _recorded_verdict(run, left, right)
    seeds = run.shared_seeds(left, right)
    before, after = (
        np.array([run.replica(arm, seed).kept("test_accuracy") for seed in seeds])
        for arm in (left, right)
    )
    auc = tuple(float(np.mean([auc_of(run, arm, n, 1) for n in seeds])) for arm in (left, right))
    difference = estimate(after - before)
    headline, attention = compare_words(right.title, left.title, difference), ""
    if left == right:
        headline = (
            f"{right.title} reaches {percent(after.mean())} over {counted(len(seeds), 'seed')}"
        )
    elif np.isfinite(auc).all():
        first, second = (
            f"{value:.2f} (fitted probe)" if arm.has_probe else f"{value:.2f}"
            for value, arm in zip(auc, (left, right), strict=True)
        )
        edges = "edges, seen and unseen," if left.inductive or right.inductive else "training edges"
        attention = f"its attention spots {edges} with AUC {second}, against {first}"
        attention += beside(training_baselines(run.graph))
    means, lost = (before.mean(), after.mean()), run.divergence_note(left, right)
    plain = f"{headline}." if left == right else _plainly(left, right, means, difference)
    return Verdict(means, (auc[0], auc[1]), difference, headline, attention, lost, plain)


def still_improving(run: Run, arm: Arm) -> bool:
    """Whether, in most seeds, training was cut off while validation was setting records: the last
    tenth of the epochs brought a point of accuracy, or a fiftieth of the loss's whole fall."""

    def cut_short(history: np.ndarray) -> bool:
        if not run.stopped and len(history) < run.trained_spec.epochs:
            return False  # patience, or the model's own recipe, ended it
        accuracy, loss = (history[:, HISTORY.index(x)] for x in ("val_accuracy", "val_loss"))
        before = len(history) - max(len(history) // 10, 1)
        gain = accuracy.max() - accuracy[:before].max(initial=0)
        fall = loss[:before].min(initial=np.inf) - loss.min()
        return gain >= 0.01 or fall > 0.02 * (loss[0] - loss.min())

    cut = [cut_short(replica.history) for replica in run.replicas_of(arm)]
    return 2 * sum(cut) > len(cut)


def below_floors(run: Run, accuracies: dict[Arm, float]) -> str:
    """A sentence if a model does worse than a method that needs no training."""
    majority, propagation = floors(run.graph)
    for floor, method in (
        (majority, "always guessing the commonest class"),
        (propagation, "label propagation, which needs no features"),
    ):
        if below := [arm.title for arm, accuracy in accuracies.items() if accuracy < floor - 5e-4]:
            verb = "is" if len(below) == 1 else "are"
            return f"{joined(below)} {verb} below {method} ({percent(floor)})."
    return ""


def notices(run: Run, arms: Sequence[Arm]) -> list[str]:
    """What a reader of these arms' accuracies must know, beside any divergence."""
    seeds = run.shared_seeds(*arms) or run.seeds
    accuracies = {
        arm: np.mean([x.kept("test_accuracy") for x in run.results_of(arm, seeds)]) for arm in arms
    }
    lines = [below_floors(run, accuracies)]
    if cut := [arm.title for arm in arms if still_improving(run, arm)]:
        lines.append(f"Training ended while {joined(cut)} still improved on validation.")
    return [line for line in lines if line]
