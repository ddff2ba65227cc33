"""A measurement as the models predict it, against what was measured."""

import numpy as np

from supergat.analysis.views import View, passes
from supergat.core.errors import SpecError
from supergat.core.split import TEST
from supergat.core.task import Regression
from supergat.core.words import clipped, counted, sentences
from supergat.present import titles
from supergat.present.charts.elements import Axis, Chart, Panel, Points, reference
from supergat.runs.model import Model, having, left_out

MOST_POINTS = 2000  # of one model; a browser draws more of them slowly, and they hide each other
LONGEST_NAME = 30  # of the measurement, or of an example


def _task(view: View) -> Regression:
    task = view.run.graph.task
    if not isinstance(task, Regression):
        raise SpecError("This chart needs a measured number, and this run predicts classes.")
    return task


def drawn_models(view: View) -> list[Model]:
    """Return the models in view that were tested on the run's own test examples."""
    if not len(view.run.graph.task.examples_in(TEST)):
        return []
    return having("comparison", having("accuracy", view.pair))


def _drawn_examples(task: Regression) -> np.ndarray:
    """Return the test examples, or a random sample of them that is the same every time."""
    tested = task.examples_in(TEST)
    if len(tested) <= MOST_POINTS:
        return tested
    return np.sort(np.random.default_rng(0).choice(tested, MOST_POINTS, replace=False))


def examples_words(view: View) -> str:
    """Count the test examples that are drawn, and own up to any that are not."""
    task = _task(view)
    tested = len(task.examples_in(TEST))
    words = counted(tested, f"test {task.unit}")
    return words if tested <= MOST_POINTS else f"a random {MOST_POINTS:,} of {words}"


def _points(view: View, model: Model) -> Points:
    """Return one model's predictions in the view's seed, each over its measured value."""
    task = _task(view)
    examples = _drawn_examples(task)
    *_, names = task.examples.name_columns().values()
    measured = task.labels[examples]
    predicted = view.run.replica(model, view.seed).predictions[examples]
    write = task.metric.format
    tips = [
        f"{clipped(names[example], LONGEST_NAME)}\nmeasured {write(x)}, predicted {write(y)}"
        for example, x, y in zip(examples, measured, predicted, strict=True)
    ]
    size = 7 if len(examples) < 300 else 4
    return Points(model.title, model.colour, measured, predicted, size=size, opacity=0.6, tips=tips)


def model_panels(view: View) -> dict[Model, Panel]:
    """Return a panel for each model, with its points and then the diagonal.

    All their axes have one range, so that a point's distance from the diagonal is its error.

    Raises:
        SpecError: If the run predicts classes, or neither model has test predictions.
    """
    name = clipped(_task(view).name, LONGEST_NAME)
    clouds = {model: _points(view, model) for model in drawn_models(view)}
    if not clouds:
        raise SpecError("Neither of these models has predictions for the run's test examples.")
    values = np.concatenate([[*cloud.x, *cloud.y] for cloud in clouds.values()])
    ends = (float(np.nanmin(values)), float(np.nanmax(values)))
    x = Axis(f"Measured {name}", least=ends, span=view.run.metric.least_range)
    y = x._replace(title=f"Predicted {name}")
    diagonal = reference("", ends, ends)
    return {model: Panel(x, y, [cloud, diagonal]) for model, cloud in clouds.items()}


def predicted(view: View) -> Chart:
    """Draw each model's predictions for the test examples against their measured values."""
    metric = view.run.metric
    panels = []
    for model, panel in model_panels(view).items():
        result = view.run.replica(model, view.seed).kept(metric.test_column)
        panels.append(panel._replace(title=f"{model.title}, {metric.result_words(result)}"))
    models = drawn_models(view)
    seed = passes(models, [view.seed])
    caption = (
        f"{seed.capitalize()}, on {examples_words(view)}. A point on the dashed line is predicted "
        "exactly, and one above it too high."
    )
    return Chart(
        panels,
        sentences(caption, titles.direction(metric), left_out("predictions", view.pair)),
        titles.of_models(view.run, models, "predicted against measured", seed),
    )
