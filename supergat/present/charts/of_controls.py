"""The charts of whether attention matters. `of_run.py` registers them."""

import numpy as np
import pandas as pd

from supergat.analysis.attention import controls
from supergat.analysis.baselines import floors
from supergat.analysis.statistics import FEWEST_SEEDS, estimate
from supergat.analysis.views import View
from supergat.core.baselines import MAJORITY
from supergat.core.words import seed_words
from supergat.present import titles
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
    reference,
    sharing_y,
)
from supergat.present.palette import NEUTRAL
from supergat.runs.model import Model, having, left_out

_ORDERS: dict[str, tuple[str, Dash]] = {
    "most attended": ("#008a5e", "solid"),
    "least attended": ("#8e2fc9", "solid"),
    "random": (NEUTRAL, "dot"),
}


def _estimates(values: pd.DataFrame) -> tuple[list[float], list[float]]:
    """Each column's mean over the seeds in its rows, and half its 95% interval."""
    found = [estimate(values[column]) for column in values]
    return [x.mean for x in found], [x.high - x.mean for x in found]


def spread_note(view: View) -> str:
    if len(view.sample_seeds) < 2:
        return f"One {'seed' if view.has('seeds') else 'pass'} gives no interval."
    if len(view.sample_seeds) < FEWEST_SEEDS:
        return f"Means over {seed_words(view.sample_seeds)}, which are too few for intervals."
    return f"Means and 95% intervals over {seed_words(view.sample_seeds)}."


def control_layers(view: View) -> list[int | None]:
    """All layers at once, then each that both models have by itself."""
    depths = (controls.layers_alone(view.run, model) for model in having("controls", view.models))
    depth = min(depths, default=0)
    return [None, *range(1, depth + 1)] if depth > 1 else [None]


def points(values: dict[Model, pd.DataFrame]) -> list[Mark]:
    """A point for each model and column, from a row for each seed."""
    marks: list[Mark] = []
    for place, (model, own) in enumerate(values.items()):
        at = np.arange(own.shape[1]) + 0.24 * (place - (len(values) - 1) / 2)
        marks.append(Points(model.title, model.colour, at, *_estimates(own), size=12))
    return marks


def controls_chart(view: View) -> Chart:
    layers = control_layers(view)
    tables = (controls.control_table(view.run, view.sample_replicas, x) for x in layers)
    table = pd.concat(tables, keys=range(len(layers)), names=["place"]).reset_index("place")
    own = {
        model: table[table["model"] == model.name].pivot(
            index="seed", columns=["control", "place"], values="test_accuracy"
        )
        for model in having("controls", view.models)
    }
    overall = {model: x[[(name, 0) for name in controls.CONTROLS]] for model, x in own.items()}
    accuracy, majority = points(overall), floors(view.run.graph).get(MAJORITY, np.nan)
    if table["test_accuracy"].min() < majority + 0.1:
        accuracy.append(Line("Majority class", NEUTRAL, [-0.5, 2.5], [majority] * 2, dash="dot"))
    is_recorded = any(model.layer_names for model in own)
    together = "All recorded" if is_recorded else "All"
    changes = []
    for control in (controls.UNIFORM, controls.SHUFFLED):
        moved = {model: 100 * (x[control] - x[controls.LEARNED]) for model, x in own.items()}
        marks = [*points(moved), reference("No change", [-0.5, len(layers) - 0.5], [0, 0])]
        where = categories(f"{control.title()} in layer", (layer or together for layer in layers))
        changes.append(Panel(where, Axis("Change (points)", least=(-5, 5)), marks))
    kinds = categories("Attention", map(str.title, controls.CONTROLS))
    pairing = "" if not view.has("seeds") else "Changes are paired by seed."
    notes = [pairing, spread_note(view), left_out("controls", view.models)]
    if is_recorded:
        notes.insert(0, f"α is changed only in {controls.layers_changed(list(own))}.")
    if not all(controls.layers_alone(view.run, model) for model in own):
        notes.append("Single layers were not tried, since a recording this large would take long.")
    return Chart(
        [Panel(kinds, accuracy_axis("Test accuracy"), accuracy), *sharing_y(changes)],
        "The trained weights, with α made uniform or shuffled within each neighbourhood; nothing "
        f"is retrained. {' '.join(filter(None, notes))}",
        titles.of_pair(view, "accuracy without learned attention", view.sample_seeds),
    )


def deletion_panels(table: pd.DataFrame, models: list[Model], removed: str) -> list[Panel]:
    x, panels = Axis(removed, percent=True), []
    for column, title in (("test_accuracy", "Test accuracy"), ("changed", "Predictions changed")):
        pair = []
        for model in models:
            marks: list[Mark] = []
            for order, rows in table[table["model"] == model.name].groupby("order", sort=False):
                values, (colour, dash) = (
                    rows.pivot(index="seed", columns="share", values=column),
                    _ORDERS[order],
                )
                name = f"{order.capitalize()} first" if order != "random" else "At random"
                marks.append(Line(name, colour, values.columns, *_estimates(values), dash))
            pair.append(Panel(x, accuracy_axis(title), marks, model.title))
        panels += sharing_y(pair)
    return panels


def deletion_chart(view: View) -> Chart:
    table = controls.deletion_table(view.run, view.sample_replicas, view.layer, view.head)
    return Chart(
        deletion_panels(table, having("weights", view.models), "Edges removed"),
        f"Directed edges leave every layer, in the order of their α over uniform in layer "
        f"{view.layer}; self-loops stay, and nothing is retrained. {spread_note(view)} "
        f"{left_out('weights', view.models, 'removing of edges')}".strip(),
        titles.of_attention(view, "removing edges by attention", view.sample_seeds),
    )
