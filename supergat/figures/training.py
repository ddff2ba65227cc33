"""Learning curves."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from supergat.analysis.results import curve
from supergat.figures.canvas import PERCENT, Canvas, named_ticks
from supergat.figures.palette import arm_colour
from supergat.spec import Arm

ACCURACIES = {"val_accuracy": "Validation", "test_accuracy": "Test", "train_accuracy": "Training"}


def dashes(arms: list[Arm]) -> dict[Arm, str]:
    """Arms of one model share its colour, so later ones are dotted."""
    return {
        arm: "dot" if any(other.model == arm.model for other in arms[:place]) else "solid"
        for place, arm in enumerate(arms)
    }


def curves_figure(
    histories: dict[Arm, list[np.ndarray]], accuracy: str = "val_accuracy"
) -> go.Figure:
    """Accuracy, L_V and L_E as the mean over seeds, with a band of one standard deviation."""
    arms = [arm for arm, seeds in histories.items() if seeds]
    panels = [
        (accuracy, f"{ACCURACIES[accuracy]} accuracy", arms),
        ("loss_v", "Node loss L<sub>V</sub>", arms),
        ("loss_e", "Edge loss L<sub>E</sub>", [arm for arm in arms if arm.has_attention]),
    ]
    panels = [panel for panel in panels if panel[2]]
    canvas = Canvas(len(panels), gap=0.085)
    for column, title, drawn in panels:
        canvas.panel("Epoch", title, y=PERCENT if column == accuracy else None)
        for arm in drawn:
            table = curve(histories[arm], column)
            mean, sd = table["mean"].round(5), table["sd"].round(5)
            canvas.line(arm.title, arm_colour(arm), table["x"], mean, sd, dashes(arms)[arm])
    return canvas.figure()


def seeds_figure(table: pd.DataFrame, arms: list[Arm]) -> go.Figure:
    """Each seed's test accuracy, from `results.replica_table`."""
    canvas, seeds = Canvas(), list(table["seed"].unique())
    canvas.panel("Seed", "Test accuracy", x=named_ticks(seeds), y=PERCENT)
    for place, arm in enumerate(dict.fromkeys(arms)):
        own = table[table["model"] == arm.name]
        at = [seeds.index(seed) + 0.1 * place - 0.05 for seed in own["seed"]]
        canvas.points(arm.title, arm_colour(arm), at, own["test_accuracy"], size=16)
    return canvas.figure()
