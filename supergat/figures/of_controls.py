"""The charts of whether attention matters. `of_run.py` registers them."""

import numpy as np
import pandas as pd

from supergat.analysis import controls
from supergat.analysis.baselines import floors
from supergat.analysis.statistics import estimate
from supergat.analysis.views import View
from supergat.figures import titles
from supergat.figures.marks import (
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
from supergat.figures.palette import NEUTRAL, arm_colour

_ORDERS: dict[str, tuple[str, Dash]] = {
    "most attended": ("#008a5e", "solid"),
    "least attended": ("#8e2fc9", "solid"),
    "random": (NEUTRAL, "dot"),
}


def _estimates(values: pd.DataFrame) -> tuple[list[float], list[float]]:
    """Each column's mean over the seeds in its rows, and half its 95% interval."""
    found = [estimate(values[column]) for column in values]
    return [x.mean for x in found], [x.high - x.mean for x in found]


def _spread_note(view: View) -> str:
    if len(view.sample_seeds) < 2:
        return "One seed gives no interval."
    return f"Means and 95% intervals over {titles.seeds(view.sample_seeds)}."


def control_layers(view: View) -> list[int | None]:
    """All layers at once, then each by itself."""
    return [None, *view.options("layer")] if len(view.options("layer")) > 1 else [None]


def controls_chart(view: View) -> Chart:
    layers = control_layers(view)
    tables = {x: controls.control_table(view.run, view.sample_replicas, x) for x in layers}
    accuracy: list[Mark] = []
    changes: list[Mark] = []
    for place, arm in enumerate(view.arms):
        by_layer = {
            layer: table[table["model"] == arm.name].pivot(
                index="seed", columns="control", values="test_accuracy"
            )[list(controls.CONTROLS)]
            for layer, table in tables.items()
        }
        lost = {
            (control, layer): 100 * (own[control] - own[controls.LEARNED])
            for control in (controls.UNIFORM, controls.SHUFFLED)
            for layer, own in by_layer.items()
        }
        for marks, values in ((accuracy, by_layer[None]), (changes, pd.DataFrame(lost))):
            at = np.arange(values.shape[1]) + 0.2 * (place - (len(view.arms) - 1) / 2)
            marks.append(Points(arm.title, arm_colour(arm), at, *_estimates(values), size=13))
    names = [f"{x.title()} {f'layer {layer}' if layer else 'in all'}" for x, layer in lost]
    majority = floors(view.run.graph).majority
    if min(x["test_accuracy"].min() for x in tables.values()) < majority + 0.1:
        accuracy.append(Line("Commonest class", NEUTRAL, [-0.5, 2.5], [majority] * 2, dash="dot"))
    changes.append(reference("No change", [-0.5, len(names) - 0.5], [0, 0]))
    x = categories("Attention", map(str.title, controls.CONTROLS))
    y = Axis("Change in accuracy (points)", least=(-5, 5))
    return Chart(
        [
            Panel(x, accuracy_axis("Test accuracy"), accuracy),
            Panel(categories("", names, 8), y, changes),
        ],
        "The trained weights, with α made uniform or shuffled within each neighbourhood; nothing "
        f"is retrained. Changes are paired by seed. {_spread_note(view)}",
        titles.of_pair(view, "accuracy without learned attention", view.sample_seeds),
    )


def deletion_chart(view: View) -> Chart:
    table = controls.deletion_table(view.run, view.sample_replicas, view.layer, view.head)
    x, panels = Axis("Edges removed", percent=True), []
    for column, title in (("test_accuracy", "Test accuracy"), ("changed", "Predictions changed")):
        pair = []
        for arm in view.arms:
            marks: list[Mark] = []
            for order, rows in table[table["model"] == arm.name].groupby("order", sort=False):
                values, (colour, dash) = (
                    rows.pivot(index="seed", columns="share", values=column),
                    _ORDERS[order],
                )
                name = f"{order.capitalize()} first" if order != "random" else "At random"
                marks.append(Line(name, colour, values.columns, *_estimates(values), dash))
            pair.append(Panel(x, Axis(title, percent=True, span=0.1), marks, arm.title))
        panels += sharing_y(pair)
    return Chart(
        panels,
        f"Directed edges leave every layer, in the order of their α over uniform in layer "
        f"{view.layer}; self-loops stay, and nothing is retrained. {_spread_note(view)}",
        titles.of_attention(view, "removing edges by attention", view.sample_seeds),
    )
