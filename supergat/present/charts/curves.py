"""Learning curves, and each seed's result."""

import pandas as pd

from supergat.analysis.results.curves import curve, histories_of
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.metrics import Metric
from supergat.core.words import seed_words, sentences
from supergat.present import titles
from supergat.present.charts.axes import categories, metric_axis
from supergat.present.charts.elements import Axis, Chart, Dash, Element, Line, Panel, Points
from supergat.runs.model import Model, having, left_out
from supergat.runs.replica import History

LEAST_LOSS_RANGE = 0.5
MOST_NAMED_SEEDS = 30  # on an axis
# The part of the split that each value of a link's `accuracy` stands for, whatever the metric.
PARTS = {"val_accuracy": "Validation", "test_accuracy": "Test", "train_accuracy": "Training"}


def mean_lines(tables: dict[Model, pd.DataFrame]) -> list[Line]:
    """Return a line with a band for each model, from its columns x, mean and sd."""
    lines: list[Line] = []
    for model, table in tables.items():
        # Arms of one model share its colour, so the later ones are dotted.
        colour_is_taken = any(line.colour == model.colour for line in lines)
        dash: Dash = "dot" if colour_is_taken else "solid"
        lines.append(Line(model.title, model.colour, table["x"], table["mean"], table["sd"], dash))
    return lines


def curve_panel(histories: dict[Model, list[History]], column: str, y: Axis) -> Panel:
    """Return one column of these models' histories, by epoch."""
    tables = {model: curve(by_seed, column).round(5) for model, by_seed in histories.items()}
    return Panel(Axis("Epoch"), y, [*mean_lines(tables)])


def _loss_panels(histories: dict[Model, list[History]]) -> list[Panel]:
    """Return a panel for each loss that any of these models has."""
    first_seeds = {model: by_seed[0] for model, by_seed in histories.items()}
    pooled = {model: first for model, first in first_seeds.items() if "loss_p" in first.columns}
    with_edge_loss = [model for model, first in first_seeds.items() if first["loss_e"].any()]
    # A built-in model measures L_P even where it does not train it.
    with_pooling_loss = [
        model
        for model, first in pooled.items()
        if first["loss_p"].any() and (model.lambda_p or not model.has("weights"))
    ]
    panels = []
    for column, title, models in (
        ("loss_v", "Prediction loss" if pooled else "Node loss L_V", list(histories)),
        ("loss_e", "Edge loss L_E", with_edge_loss),
        ("loss_p", "Pooling loss L_P", with_pooling_loss),
    ):
        if models:
            drawn = {model: histories[model] for model in models}
            panels.append(curve_panel(drawn, column, Axis(title, span=LEAST_LOSS_RANGE)))
    return panels


def curves_chart(
    histories: dict[Model, list[History]], metric: Metric, part: str = "Validation"
) -> Chart:
    """Draw the metric and the losses by epoch. `part` is the part of the split, from `PARTS`."""
    column = dict(zip(("Training", "Validation", "Test"), metric.columns, strict=True))[part]
    started = {model: by_seed for model, by_seed in histories.items() if by_seed}
    panels = []
    if started:
        y = metric_axis(metric, part)
        panels = [curve_panel(started, column, y), *_loss_panels(started)]
    caption = (
        "Mean ± one standard deviation over the seeds still training, until most have stopped. "
        "Losses are those of the training step, with dropout; without edge supervision, L_E is "
        "measured but never trained."
    )
    if metric.name == "rmse":
        caption += " The RMSE is in the measurement's units, and the loss in standardised ones."
    return Chart(panels, caption)


def curves(view: View) -> Chart:
    """Draw a run's learning curves. Of a series of models, only those in view are drawn."""
    run = view.run
    trained = having("curves", run.models)
    missing = left_out("curves", run.models)
    if not trained:
        raise SpecError(missing)
    models = [model for model in trained if model in view.pair or not run.series_of(model)]
    chart = curves_chart(histories_of(run, models), run.metric, PARTS[view.accuracy])
    seeds = seed_words(replica.seed for replica in run.replicas if replica.model in trained)
    return chart._replace(
        title=titles.of_models(run, models, "learning curves", seeds),
        caption=sentences(chart.caption, titles.direction(run.metric), missing),
    )


def seeds_panel(table: pd.DataFrame, models: list[Model], metric: Metric) -> Panel:
    """Draw each seed's test result, from a `replica_table`."""
    seeds = sorted(table["seed"].unique())
    elements: list[Element] = []
    for place, model in enumerate(dict.fromkeys(models)):
        rows = table[table["model"] == model.name]
        at = [seeds.index(seed) + 0.1 * place - 0.05 for seed in rows["seed"]]
        elements.append(Points(model.title, model.colour, at, rows[metric.test_column], size=16))
    x = categories("Seed", seeds) if len(seeds) <= MOST_NAMED_SEEDS else Axis("Seeds, in order")
    return Panel(x, metric_axis(metric), elements)
