"""One chart for each kind of experiment, from its outcome's table."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.structure import facts
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.errors import DataError
from supergat.experiments.conditions import MapPlan
from supergat.experiments.plan import Plan
from supergat.experiments.sweep import AXES, SweepPlan
from supergat.figures.marks import (
    Axis,
    Chart,
    Heat,
    Line,
    Mark,
    Panel,
    Points,
    categories,
    reference,
)
from supergat.figures.palette import NEUTRAL, arm_colour
from supergat.figures.scales import Scale, reach_of
from supergat.models import BASELINE, CHALLENGER, MODELS
from supergat.spec import Arm

_GAIN = "Points over GAT"
_ACCURACY = Axis("Test accuracy ± sd", percent=True)


def _style(name: str) -> tuple[str, str]:
    """The title and colour of the model in an arm's name."""
    arm = Arm(model=name.partition(" ")[0])
    return arm.title, arm_colour(arm)


def _table(_: Plan, table: pd.DataFrame) -> list[Panel]:
    panels = []
    for dataset, rows in table.groupby("dataset", sort=False):
        marks: list[Mark] = [
            Points(*_style(row.model), [place - 0.12], [row.test_accuracy], [row.sd], size=9)
            for place, row in enumerate(rows.itertuples())
        ]
        if rows["published"].notna().any():
            published = (np.arange(len(rows)) + 0.2, rows["published"], rows["published_sd"])
            marks.append(Points("Published", NEUTRAL, *published, symbol="diamond-open"))
        titles = [f"{_style(name)[0]} {name.partition(' ')[2]}" for name in rows["model"]]
        x = categories("Model", (title.replace("SuperGAT-", "") for title in titles))
        panels.append(Panel(x, _ACCURACY, marks, dataset_title(dataset)))
    return panels


def _tuning(_: Plan, table: pd.DataFrame) -> list[Panel]:
    axes = {"trial": "Trial (line: best so far)", "lambda_2": "λ_2", "lambda_e": "λ_E"}
    panels = []
    for column in (name for name in axes if name in table):
        marks: list[Mark] = []
        for model, rows in table.groupby("model", sort=False):
            if column == "trial":
                marks.append(Line(*_style(model), rows["trial"], rows["best_so_far"]))
            trials = (rows[column], rows["val_accuracy"])
            marks.append(Points(*_style(model), *trials, size=8, opacity=0.6))
        x = Axis(axes[column], log=column != "trial")
        panels.append(Panel(x, Axis("Validation accuracy", percent=True), marks))
    return panels


def _sweep(plan: SweepPlan, table: pd.DataFrame) -> list[Panel]:
    if plan.p_e_values:
        return _grid(table)
    x, at = categories(AXES[plan.parameter], table[plan.parameter]), np.arange(len(table))
    edges = "All-edge" if plan.parameter == "inductive" else "Training-edge"
    auc, panels = Axis(f"{edges} AUC (GAT: probe)"), []
    # Where marks overlap, plotly reports the smallest, so every one must name its arm.
    arms = table["model"].tolist()
    for y, mean, sd, gat_mean, gat_sd in (
        (_ACCURACY, "test_accuracy", "sd", "gat_test_accuracy", "gat_sd"),
        (auc, "edge_auc", "edge_auc_sd", "gat_probe_auc", ""),
    ):
        marks: list[Mark] = [
            Line(*_style(BASELINE), at, table[gat_mean], table.get(gat_sd), picks=arms),
            Line(*_style(plan.model), at, table[mean], table[sd], picks=arms),
            Points(*_style(plan.model), at, table[mean], size=14, picks=arms),
        ]
        panels.append(Panel(x, y, marks))
    return panels


def _grid(table: pd.DataFrame) -> list[Panel]:
    columns, rows, panels = table["lambda_e"].unique(), table["p_e"].unique(), []

    def cells(column: str) -> pd.DataFrame:
        return table.pivot(index="p_e", columns="lambda_e", values=column).loc[rows, columns]

    for title, z, centre, legend in (
        ("Test accuracy", 100 * cells("minus_gat"), 0, _GAIN),
        ("Training-edge AUC", cells("edge_auc"), 0.5, "AUC"),
    ):
        names = cells("model").fillna("").to_numpy().tolist()
        text = z.map("{:.2f}".format, na_action="ignore").fillna("").to_numpy().tolist()
        heat = Heat(z, Scale(legend, centre, reach_of([z], centre)), labels=text, picks=names)
        panels.append(Panel(categories("λ_E", columns), categories("p_e", rows), [heat], title))
    return panels


def _links(_: Plan, table: pd.DataFrame) -> list[Panel]:
    models, panels = list(table["model"].unique()), []
    lowest = min(0.5, (table["auc"] - table["sd"].fillna(0)).min())
    x = categories("Edges", ["Training", "Hidden validation", "Hidden test"])
    y = Axis("AUC of φ ± sd", limits=(lowest - 0.03, 1.02))
    for layer, rows in table.groupby("layer"):
        marks: list[Mark] = []
        for model, own in rows.groupby("model", sort=False):
            at = np.arange(3) + 0.15 * (models.index(model) - (len(models) - 1) / 2)
            name, colour = _style(model)
            name = name if MODELS[model].supervised else f"{name} (fitted probe)"
            marks.append(Points(name, colour, at, own["auc"], own["sd"]))
        marks.append(reference("Chance", [-0.4, 2.4], [0.5, 0.5]))
        panels.append(Panel(x, y, marks, f"Layer {layer}"))
    return panels


def _noise(_: Plan, table: pd.DataFrame) -> list[Panel]:
    x, panels = Axis("False edges added, as a share of true ones", percent=True), []
    for y, mean, sd in (
        (_ACCURACY, "test_accuracy", "sd"),
        (Axis("α on false over true edges, layer 1"), "false_to_true_attention", "attention_sd"),
    ):
        models = table.dropna(subset=mean).groupby("model")
        lines = (
            Line(*_style(model), rows["share"], rows[mean], rows[sd]) for model, rows in models
        )
        panels.append(Panel(x, y, [*lines]))
    panels[-1].marks.append(reference("Equal attention", [0, table["share"].max()], [1, 1]))
    return panels


def _map(plan: MapPlan, table: pd.DataFrame) -> list[Panel]:
    gain = 100 * table.pivot(index="degree", columns="homophily", values="minus_gat")
    marked = table.assign(
        text=[f"{100 * row.minus_gat:+.2f}{'*' if row.sign else ''}" for row in table.itertuples()]
    )
    text = marked.pivot(index="degree", columns="homophily", values="text").fillna("")
    heat = Heat(gain, Scale(_GAIN, 0, reach_of([gain], 0)), labels=text.to_numpy().tolist())
    x = categories("Homophily (* the 95% interval excludes zero)", map("{:g}".format, gain.columns))
    panel = Panel(x, categories("Mean degree", map("{:g}".format, gain.index)), [heat])
    try:
        graph = load_dataset(plan.dataset)
    except DataError:  # the map outlives the dataset that was marked on it
        return [panel]
    own = facts(graph)
    across = np.interp(own["homophily"], gain.columns, range(gain.shape[1]))
    up = np.interp(np.log(max(own["mean_degree"], 1)), np.log(gain.index), range(len(gain)))
    name = f"{graph.title}: homophily {own['homophily']:.2f}, degree {own['mean_degree']:.1f}"
    panel.marks.append(
        Points(name, MODELS[CHALLENGER].colour, [across], [up], size=22, symbol="star")
    )
    return [panel]


_PANELS: dict[str, Callable[[Any, pd.DataFrame], list[Panel]]] = {
    "table": _table,
    "tuning": _tuning,
    "sweep": _sweep,
    "links": _links,
    "noise": _noise,
    "map": _map,
}


def experiment_chart(plan: Plan, table: pd.DataFrame, caption: str = "") -> Chart:
    """A click on a sweep's point or cell reports its arm's name."""
    return Chart(_PANELS[plan.kind](plan, table), caption)
