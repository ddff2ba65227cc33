"""The first screen's two small charts, which compare the models in view, and its caption."""

from typing import NamedTuple

import numpy as np

from supergat.analysis.measuring import further_results
from supergat.analysis.results.curves import histories_of
from supergat.analysis.views import View, passes
from supergat.core.words import clipped, sentences
from supergat.present import titles
from supergat.present.charts import of_predictions, of_scores
from supergat.present.charts.axes import across, categories, metric_axis
from supergat.present.charts.curves import curve_panel
from supergat.present.charts.elements import (
    Axis,
    Bars,
    Box,
    Element,
    Line,
    Panel,
    Points,
    reference,
)
from supergat.present.explorer.figures import explore
from supergat.runs.model import Model, having

LONGEST_LABEL = 24


class Glance(NamedTuple):
    """One panel, under a heading that stands for its axes' titles and its legend."""

    title: str
    subtitle: str
    panel: Panel


def _labels(view: View) -> dict[Model, str]:
    """Return the shortest names that tell the two models apart."""
    if len({model.short_title for model in view.pair}) == len(view.pair):
        return {model: clipped(model.short_title, LONGEST_LABEL) for model in view.pair}
    return {model: model.variant.strip("()") or model.title for model in view.pair}


def curves(view: View) -> Glance | None:
    """Return the pair's validation curves, if either was trained."""
    models = having("curves", view.pair)
    if not models:
        return None
    metric = view.run.metric
    y = metric_axis(metric, "Validation")
    panel = curve_panel(histories_of(view.run, models), metric.validation_column, y)
    labels = _labels(view)
    lines = [
        line._replace(name=labels[model])
        for model, line in zip(models, panel.elements, strict=True)
    ]
    seeds = len(view.run.shared_seeds(*models))
    subtitle = f"by epoch, mean of {seeds} seeds" if seeds > 1 else "by epoch"
    last_epochs = {np.max(line.x) for line in lines if isinstance(line, Line)}
    if metric.direction < 0:
        subtitle += "; lower is better"
    elif len(last_epochs) > 1:
        subtitle += ", until stopped"
    return Glance(y.title, subtitle, panel._replace(elements=lines))


def scores(view: View) -> Glance | None:
    """Return the box plots of e, or else of α, without outliers and degree-matched pairs."""
    if not (view.models and view.run.graph.num_edges):
        return None
    has_scores = view.models == view.scored_models
    view = view.changed(quantity="e" if has_scores else "alpha")
    (panel,) = of_scores.boxes(view, matched=False).panels
    labels = {model.title: label for model, label in _labels(view).items()}
    boxes: list[Element] = [
        box._replace(name=labels[box.name]) for box in panel.elements if isinstance(box, Box)
    ]
    place = f"layer {view.layer}, head {view.head}" if view.head else f"layer {view.layer}"
    if any(len(dots.y) for dots in panel.elements if isinstance(dots, Points)):
        place += ", outliers hidden"
    if has_scores:
        heading = ("Attention score e", f"of pairs of nodes, {place}")
    else:
        heading = ("Attention α", f"as a multiple of an even share, {place}")
    return Glance(*heading, panel._replace(elements=boxes))


def _marks_aucs(view: View, model: Model) -> np.ndarray:
    """Return a model's AUC on the marks in each seed that has one."""
    replicas = [view.run.replica(model, seed) for seed in view.options("seed")]
    results = [further_results(view.run, replica) for replica in replicas]
    return np.array([each["marks_auc"] for each in results if "marks_auc" in each])


def marks_or_scores(view: View) -> Glance | None:
    """Return how well each model's pooling finds the marks or, without that, the box plots."""
    aucs = {model: _marks_aucs(view, model) for model in view.pair}
    if not all(len(by_seed) for by_seed in aucs.values()):
        return scores(view)
    labels = _labels(view)
    elements: list[Element] = []
    for place, (model, by_seed) in enumerate(aucs.items()):
        at = place + np.linspace(-0.2, 0.2, len(by_seed) + 2)[1:-1]
        elements.append(Bars("", model.colour, [place], [by_seed.mean()], width=0.5, opacity=0.3))
        elements.append(Points("", model.colour, at, by_seed, size=9))
    elements.append(reference("chance", across(len(aucs)), [0.5, 0.5]))
    x = categories("", (f"{labels[model]} {aucs[model].mean():.0%}" for model in aucs), width=30)
    y = Axis("AUC on the marks", percent=True, least=(0, 1), within=(0, 1))
    node = view.run.graph.graphs.node_word
    title = f"How often a marked {node} outranks another"
    return Glance(title, "a dot is a seed", Panel(x, y, elements))


def predictions(view: View) -> Glance | None:
    """Return both models' test predictions against the measured values, or else the box plots."""
    models = of_predictions.drawn_models(view)
    if not models:
        return scores(view)
    labels = _labels(view)
    panels = of_predictions.model_panels(view)
    clouds = [panel.elements[0]._replace(name=labels[model]) for model, panel in panels.items()]
    first = panels[models[0]]
    _, diagonal = first.elements
    subtitle = f"{of_predictions.examples_words(view)}, {passes(models, [view.seed])}"
    panel = first._replace(x=first.x._replace(title="measured"), elements=[*clouds, diagonal])
    return Glance(first.y.title, subtitle, panel)


def neighbourhood_caption(view: View) -> str:
    """Say what the picture of a node shows, and what it leaves out."""
    around = explore(view)
    title = titles.without_settings(titles.of_node(around, "attention around"))
    return sentences(f"{title}.", around.note, "Click the picture to explore it.")


def graph_caption(view: View) -> str:
    return f"{titles.without_settings(titles.of_graph(view))}. Click it to see the others."
