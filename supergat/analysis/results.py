"""Accuracy, learning curves and the verdict."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.analysis.statistics import Estimate, counted, estimate
from supergat.run import HISTORY, Run
from supergat.spec import Arm

NORMAL_OUTLIER_SHARE = 0.007  # of a normal distribution, beyond Tukey's fences


def replica_table(run: Run) -> pd.DataFrame:
    """One row per model and seed, at the kept epoch. Each layer adds columns such as auc_1."""
    return pd.DataFrame(
        {
            "model": replica.arm.name,
            "seed": replica.seed,
            "test_accuracy": replica.kept("test_accuracy"),
            "val_accuracy": replica.kept("val_accuracy"),
            "kept_epoch": replica.kept_epoch,
            "epochs": len(replica.history),
            **layer_columns(replica.measures),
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


def summary_table(run: Run) -> pd.DataFrame:
    """One row per model: means over seeds, and the sample standard deviation of test accuracy."""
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
    return table.assign(phi_is_probe=[run.spec.arm(name).has_probe for name in table["model"]])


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


def _measure(run: Run, arm: Arm, name: str, layer: int, seeds: list[int]) -> np.ndarray:
    return np.array([run.replica(arm, seed).measure(name, layer) for seed in seeds])


class Verdict(NamedTuple):
    accuracy: tuple[float, float]  # left, right
    auc: tuple[float, float]  # first-layer φ on training edges; NaN without attention
    difference: Estimate  # right minus left, paired by seed
    headline: str
    attention: str
    left_out: str  # what diverged, as whole sentences

    @property
    def sentence(self) -> str:
        found = f"{self.headline}; {self.attention}" if self.attention else self.headline
        return f"{found}. {self.left_out}".strip()


def compare_words(challenger: str, baseline: str, difference: Estimate) -> str:
    if not difference.seeds:
        return f"{challenger} and {baseline} have no seed in common to compare"
    if difference.seeds < 2:
        return f"One seed cannot rank {challenger} and {baseline}: {difference.in_points()}"
    opening = {
        1: f"{challenger} is more accurate than {baseline}",
        0: f"No detectable difference in accuracy between {challenger} and {baseline}",
        -1: f"{challenger} is less accurate than {baseline}",
    }[difference.sign]
    return f"{opening}: {difference.in_points()} over {difference.seeds} seeds"


def verdict(run: Run, left: Arm, right: Arm) -> Verdict:
    seeds = run.shared_seeds(left, right)
    before, after = (
        np.array([run.replica(arm, seed).kept("test_accuracy") for seed in seeds])
        for arm in (left, right)
    )
    auc = tuple(float(_measure(run, arm, "auc", 1, seeds).mean()) for arm in (left, right))
    difference = estimate(after - before)
    headline, attention = compare_words(right.title, left.title, difference), ""
    if left == right:
        headline = f"{right.title} reaches {after.mean():.1%} over {counted(len(seeds), 'seed')}"
    elif np.isfinite(auc).all():
        first, second = (
            f"{value:.2f} (fitted probe)" if arm.has_probe else f"{value:.2f}"
            for value, arm in zip(auc, (left, right), strict=True)
        )
        edges = "edges, seen and unseen," if left.inductive or right.inductive else "training edges"
        attention = f"its attention spots {edges} with AUC {second}, against {first}"
    means, left_out = (before.mean(), after.mean()), run.divergence_note(left, right)
    return Verdict(means, (auc[0], auc[1]), difference, headline, attention, left_out)


def observations(run: Run, left: Arm, right: Arm, layer: int) -> pd.DataFrame:
    """The paper's three observations on e, judged over all seeds. Empty without non-edges."""
    seeds = run.shared_seeds(left, right)
    claims = {
        "gap": "The gap is wider",
        "spread": "Scores are more dispersed",
        "outliers": "Non-edges have outliers",
    }
    rows = []
    for measure, claim in claims.items():
        before, after = (_measure(run, arm, measure, layer, seeds) for arm in (left, right))
        if not np.isfinite(before + after).all():
            continue
        if measure == "outliers":  # the paper says so of both models alike
            excess = estimate(np.minimum(before, after) - NORMAL_OUTLIER_SHARE)
        else:  # f_e may learn either sign, so the gap counts by its size
            before, after = np.abs(before), np.abs(after)
            excess = estimate(after - before)
        finding = {1: "holds", 0: "not detectable", -1: "does not hold"}[excess.sign]
        rows.append(
            {
                "measure": measure,
                "observation": claim,
                "left": before.mean(),
                "right": after.mean(),
                "finding": finding if len(seeds) > 1 else "needs more seeds",
            }
        )
    return pd.DataFrame(rows)


def attention_sentence(run: Run, left: Arm, right: Arm, layer: int) -> str:
    if not (left.has_attention or right.has_attention):
        return "Neither of these models has attention."
    if left == right or not (left.has_attention and right.has_attention):
        arm = right if right.has_attention else left
        gap = _measure(run, arm, "gap", layer, run.shared_seeds(arm)).mean()
        if np.isfinite(gap):
            return f"Edges and non-edges lie {abs(gap):.2g} apart in {arm.title}'s scores."
    table = observations(run, left, right, layer)
    if table.empty:
        return "This graph lacks edges or non-edges, so their scores cannot be compared."
    gap, spread, _ = table.itertuples()
    held = int((table["finding"] == "holds").sum())
    tally = f"{held} of the paper's 3 observations {'holds' if held == 1 else 'hold'}"
    if gap.finding == "needs more seeds":
        tally = "one seed cannot confirm the paper's observations"
    return (
        f"Edges and non-edges lie {gap.right:.2g} apart in {right.title}'s scores and "
        f"{gap.left:.2g} in {left.title}'s, with spreads of {spread.right:.2g} and "
        f"{spread.left:.2g}: {tally}."
    )
