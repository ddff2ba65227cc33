"""The charts of whether attention or pooling matters."""

import numpy as np
import pandas as pd

from supergat.analysis.baselines import floors
from supergat.analysis.controls import tables as controls
from supergat.analysis.controls.tampering import (
    CONTROLS,
    LEARNED,
    SHUFFLED,
    SHUFFLED_POOLING,
    UNIFORM,
    UNIFORM_POOLING,
)
from supergat.analysis.statistics import FEWEST_SEEDS, estimate
from supergat.analysis.views import View
from supergat.core.words import seed_words, sentences
from supergat.present import titles
from supergat.present.charts.axes import across, aside, categories, difference_axis, metric_axis
from supergat.present.charts.elements import (
    Axis,
    Chart,
    Dash,
    Element,
    Line,
    Panel,
    Points,
    reference,
    sharing_y,
)
from supergat.present.findings.controls import (
    attention_results,
    by_model,
    pair_replicas,
    pooling_results,
    weighs_nodes,
)
from supergat.present.findings.tables import Tables
from supergat.present.palette import NEUTRAL, SHADES
from supergat.runs.model import having, left_out

_ORDER_LINES: dict[str, tuple[str, str, Dash]] = {  # in the colours of much and little α
    "most attended": ("Most attended first", SHADES[-1], "solid"),
    "least attended": ("Least attended first", SHADES[0], "solid"),
    "random": ("At random", NEUTRAL, "dot"),
}
_ON_A_COLLECTION = {
    LEARNED: "As learned",
    UNIFORM_POOLING: "Uniform pooling",
    SHUFFLED_POOLING: "Shuffled pooling",
    UNIFORM: "Uniform α",
    SHUFFLED: "Shuffled α",
}
_PREDICTIONS_CHANGED = Axis("Predictions changed", percent=True, span=0.1, within=(0, 1))


def _means_and_margins(by_seed: pd.DataFrame) -> tuple[list[float], list[float]]:
    """Return each column's mean over the seeds in its rows, and half its 95% interval."""
    estimates = [estimate(by_seed[column]) for column in by_seed]
    return [each.mean for each in estimates], [each.high - each.mean for each in estimates]


def _spread_words(view: View) -> str:
    """Say over which seeds the means are taken, and whether they have intervals."""
    seeds = view.sample_seeds
    if len(seeds) < 2:
        return f"One {'seed' if view.has('seeds') else 'pass'} gives no interval."
    if len(seeds) < FEWEST_SEEDS:
        return f"Means over {seed_words(seeds)}, which are too few for intervals."
    return f"Means and 95% intervals over {seed_words(seeds)}."


def _reading_words(view: View) -> str:
    return sentences(_spread_words(view), titles.direction(view.run.metric))


def _points(tables: Tables) -> list[Element]:
    """Return a point for each model and column, from a row for each seed."""
    elements: list[Element] = []
    for place, (model, table) in enumerate(tables.items()):
        at = np.arange(table.shape[1]) + aside(place, len(tables), 0.24)
        means, margins = _means_and_margins(table)
        elements.append(Points(model.title, model.colour, at, means, margins, size=12))
    return elements


def _results_panel(view: View, tables: Tables, x_title: str, names: dict[str, str]) -> Panel:
    """Draw the test result under each control, whose `names` are by column.

    The baseline that ignores its input is drawn too, if any result comes near it.
    """
    metric = view.run.metric
    tables = {model: table.reindex(columns=list(names)) for model, table in tables.items()}
    elements = _points(tables)
    results = pd.concat(tables.values())
    for baseline, floor in list(floors(view.run.graph).items())[:1]:
        leads = metric.direction * (results - floor)
        if (leads < metric.least_range).any(axis=None):
            ends = across(len(names))
            elements.append(Line(baseline.title, NEUTRAL, ends, [floor, floor], dash="dot"))
    return Panel(categories(x_title, names.values()), metric_axis(metric), elements)


def control_layers(view: View) -> list[int | None]:
    """Return None for all layers at once, and then each that both models have by itself."""
    depths = [controls.layers_alone(view.run, model) for model in having("controls", view.models)]
    depth = min(depths, default=0)
    return [None, *range(1, depth + 1)] if depth > 1 else [None]


def _change_panel(view: View, control: str, by_layer: dict[str, Tables]) -> Panel:
    """Draw what one control changes in each layer, paired by seed."""
    metric = view.run.metric
    changes = {}
    for model in having("controls", view.models):
        columns = {
            layer: tables[model][control] - tables[model][LEARNED]
            for layer, tables in by_layer.items()
        }
        changes[model] = metric.difference_factor * pd.DataFrame(columns)
    zero = reference("No change", across(len(by_layer)), [0, 0])
    x = categories(f"{control.title()} in layer", by_layer)
    y_title = "Change" if metric.difference_unit else f"Change in {metric.title}"
    return Panel(x, difference_axis(metric, y_title), [*_points(changes), zero])


def _attention_caption(view: View) -> str:
    """Say what the controls of α did, and what they could not do."""
    models = having("controls", view.models)
    lines = [
        "The trained weights, with α made uniform or shuffled within each neighbourhood; nothing "
        "is retrained."
    ]
    if any(model.layer_names for model in models):
        lines.append(f"α is changed only in {controls.layers_changed(models)}.")
    if view.has("seeds"):
        lines.append("Changes are paired by seed.")
    lines += [_reading_words(view), left_out("controls", view.models)]
    if not all(controls.layers_alone(view.run, model) for model in models):
        lines.append("Single layers were not tried, since a recording this large would take long.")
    return sentences(*lines)


def attention_controls(view: View) -> Chart:
    """Draw the test result with α as learned, uniform and shuffled, and the change by layer."""
    in_all = attention_results(view)
    is_recorded = any(model.layer_names for model in in_all)
    by_layer = {"All recorded" if is_recorded else "All": in_all}
    for layer in control_layers(view)[1:]:
        by_layer[str(layer)] = attention_results(view, layer)
    results = _results_panel(view, in_all, "Attention", {name: name.title() for name in CONTROLS})
    changes = [_change_panel(view, control, by_layer) for control in (UNIFORM, SHUFFLED)]
    subject = f"{view.run.metric.title} without learned attention"
    return Chart(
        [results, *sharing_y(changes)],
        _attention_caption(view),
        titles.of_pair(view, subject, view.sample_seeds),
    )


def pooling_controls(view: View) -> Chart:
    """Draw a collection's test result with its pooling or its α uniform or shuffled."""
    if not weighs_nodes(view) and view.models:
        return attention_controls(view)
    tables = pooling_results(view)
    graphs = view.run.graph.graphs
    measured = {control for table in tables.values() for control in table}
    names = {control: name for control, name in _ON_A_COLLECTION.items() if control in measured}
    caption = (
        f"Nothing is retrained. Uniform pooling gives every {graphs.node_word} the mean weight of "
        f"those that its {graphs.unit} kept, and a shuffle deals the weights out again within it. "
        f"Shuffled weights keep their sizes, which can tell the {view.run.graph.task.label_word} "
        "by themselves."
    )
    subject = f"{view.run.metric.title} without learned pooling or attention"
    return Chart(
        [_results_panel(view, tables, "", names)],
        sentences(caption, _reading_words(view), left_out("controls", view.models)),
        titles.of_pair(view, subject, view.sample_seeds),
    )


def _deletion_panels(view: View, table: pd.DataFrame, removed: str) -> list[Panel]:
    """Draw each model's test result, and then its changed predictions, by the share removed."""
    metric = view.run.metric
    x = Axis(removed, percent=True)
    panels = []
    for column, y in ((metric.test_column, metric_axis(metric)), ("changed", _PREDICTIONS_CHANGED)):
        of_models = []
        for model, by_order in by_model(view, table, ["order", "share"], column).items():
            lines: list[Element] = []
            for order, (name, colour, dash) in _ORDER_LINES.items():
                means, margins = _means_and_margins(by_order[order])
                lines.append(Line(name, colour, by_order[order].columns, means, margins, dash))
            of_models.append(Panel(x, y, lines, model.title))
        panels += sharing_y(of_models)
    return panels


def edge_deletion(view: View) -> Chart:
    """Draw what removing edges does: the most attended first, the least, or random ones."""
    table = controls.deletion_table(view.run, view.sample_replicas, view.layer, view.head)
    caption = (
        "Directed edges leave every layer, in the order of their α over uniform in layer "
        f"{view.layer}; self-loops stay, and nothing is retrained."
    )
    unable = left_out("weights", view.models, "removing of edges")
    return Chart(
        _deletion_panels(view, table, "Edges removed"),
        sentences(caption, _reading_words(view), unable),
        titles.of_attention(view, "removing edges by attention", view.sample_seeds),
    )


def node_deletion(view: View) -> Chart:
    """Draw what removing each graph's nodes does, in the order of their pooling scores."""
    table = controls.deletion_table(view.run, pair_replicas(view))
    graphs = view.run.graph.graphs
    nodes = f"{graphs.node_word}s"
    models = controls.can_delete(view.run, view.pair)
    caption = (
        f"Each test {graphs.unit} loses this share of its {nodes}, in the order of their pooling "
        "scores. The others keep their features, and nothing is retrained."
    )
    return Chart(
        _deletion_panels(view, table, f"{nodes.capitalize()} removed"),
        sentences(caption, _reading_words(view), left_out("weights", view.pair, "removing")),
        titles.of_models(view.run, models, f"removing {nodes}", view.passes(view.sample_seeds)),
    )
