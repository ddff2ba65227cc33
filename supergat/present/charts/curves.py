"""Learning curves, and each seed's result."""

import pandas as pd

from supergat.analysis.results.curves import curve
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
from supergat.runs.model import Model
from supergat.runs.replica import History

ACCURACIES = {"val_accuracy": "Validation", "test_accuracy": "Test", "train_accuracy": "Training"}


def mean_lines(tables: dict[Model, pd.DataFrame]) -> list[Line]:
    """From columns x, mean and sd. Arms of one model share its colour, so later ones are dotted."""
    lines: list[Line] = []
    for model, table in tables.items():
        dash: Dash = "dot" if any(line.colour == model.colour for line in lines) else "solid"
        lines.append(Line(model.title, model.colour, table["x"], table["mean"], table["sd"], dash))
    return lines


def curves_chart(histories: dict[Model, list[History]], accuracy: str = "val_accuracy") -> Chart:
    models, panels = [model for model, seeds in histories.items() if seeds], []
    pooled = any("loss_p" in histories[model][0].columns for model in models)

    def measured(column: str) -> list[Model]:
        return [model for model in models if histories[model][0][column].any()]

    supervised = [x for x in measured("loss_p") if x.lambda_p or not x.arm] if pooled else []
    for column, y, drawn in (
        (accuracy, accuracy_axis(f"{ACCURACIES[accuracy]} accuracy"), models),
        ("loss_v", Axis("Class loss" if pooled else "Node loss L_V", span=0.5), models),
        ("loss_e", Axis("Edge loss L_E", span=0.5), measured("loss_e")),
        ("loss_p", Axis("Pooling loss L_P", span=0.5), supervised),
    ):
        if lines := mean_lines(
            {model: curve(histories[model], column).round(5) for model in drawn}
        ):
            panels.append(Panel(Axis("Epoch"), y, [*lines]))
    return Chart(
        panels,
        "Mean ± one standard deviation over the seeds still training, until most have stopped. "
        "Losses are those of the training step, with dropout; without edge supervision, L_E is "
        "measured but never trained.",
    )


def seeds_chart(table: pd.DataFrame, models: list[Model]) -> Chart:
    """Each seed's test accuracy, from `results.replica_table`."""
    seeds = sorted(table["seed"].unique())
    marks: list[Mark] = []
    for place, model in enumerate(dict.fromkeys(models)):
        own = table[table["model"] == model.name]
        at = [seeds.index(seed) + 0.1 * place - 0.05 for seed in own["seed"]]
        marks.append(Points(model.title, model.colour, at, own["test_accuracy"], size=16))
    x = categories("Seed", seeds) if len(seeds) <= 30 else Axis("Seeds, in order")
    return Chart([Panel(x, accuracy_axis("Test accuracy"), marks)])
