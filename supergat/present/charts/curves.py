"""Learning curves, and each seed's result."""

import numpy as np
import pandas as pd

from supergat.analysis.results.curves import curve
from supergat.models.arm import Arm
from supergat.present.charts.marks import (
    Axis,
    Chart,
    Dash,
    Line,
    Mark,
    Panel,
    Points,
    accuracy_axis,
    categories,
)
from supergat.present.palette import arm_colour

ACCURACIES = {"val_accuracy": "Validation", "test_accuracy": "Test", "train_accuracy": "Training"}


def mean_lines(tables: dict[Arm, pd.DataFrame]) -> list[Line]:
    """From columns x, mean and sd. Arms of one model share its colour, so later ones are dotted."""
    lines: list[Line] = []
    for arm, table in tables.items():
        dash: Dash = "dot" if any(line.colour == arm_colour(arm) for line in lines) else "solid"
        lines.append(Line(arm.title, arm_colour(arm), table["x"], table["mean"], table["sd"], dash))
    return lines


def curves_chart(histories: dict[Arm, list[np.ndarray]], accuracy: str = "val_accuracy") -> Chart:
    arms, panels = [arm for arm, seeds in histories.items() if seeds], []
    for column, y, drawn in (
        (accuracy, accuracy_axis(f"{ACCURACIES[accuracy]} accuracy"), arms),
        ("loss_v", Axis("Node loss L_V", span=0.5), arms),
        ("loss_e", Axis("Edge loss L_E", span=0.5), [arm for arm in arms if arm.has_attention]),
    ):
        if lines := mean_lines({arm: curve(histories[arm], column).round(5) for arm in drawn}):
            panels.append(Panel(Axis("Epoch"), y, [*lines]))
    return Chart(
        panels,
        "Mean ± one standard deviation over the seeds still training. Losses are those of the "
        "training step, with dropout; without edge supervision, L_E is measured but never trained.",
    )


def seeds_chart(table: pd.DataFrame, arms: list[Arm]) -> Chart:
    """Each seed's test accuracy, from `results.replica_table`."""
    seeds = list(table["seed"].unique())
    marks: list[Mark] = []
    for place, arm in enumerate(dict.fromkeys(arms)):
        own = table[table["model"] == arm.name]
        at = [seeds.index(seed) + 0.1 * place - 0.05 for seed in own["seed"]]
        marks.append(Points(arm.title, arm_colour(arm), at, own["test_accuracy"], size=16))
    x = categories("Seed", seeds) if len(seeds) <= 30 else Axis("Seeds, in order")
    return Chart([Panel(x, accuracy_axis("Test accuracy"), marks)])
