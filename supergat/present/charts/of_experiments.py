"""One chart for each kind of experiment, from its outcome's table."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from supergat.analysis.statistics import estimate
from supergat.analysis.structure import facts
from supergat.core.errors import SuperGATError
from supergat.core.metrics import ACCURACY
from supergat.core.words import counted, joined, points
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.experiments.conditions import MapPlan
from supergat.experiments.plan import Plan
from supergat.experiments.splits import SplitsPlan
from supergat.experiments.sweep import SweepPlan
from supergat.models.table import BASELINE, CHALLENGER, MODELS, PAIR
from supergat.present import notation, scales
from supergat.present.charts.axes import BASELINE_LINES, categories, metric_axis, ratio_axis
from supergat.present.charts.elements import (
    Axis,
    Chart,
    Element,
    Heat,
    Line,
    Panel,
    Points,
    reference,
)
from supergat.present.headings import heading, model_title
from supergat.present.palette import NEUTRAL

_ACCURACY = metric_axis(ACCURACY)._replace(title="Test accuracy ± sd")
_AUCS = (0.5, 1)


def _style(name: str) -> tuple[str, str]:
    """The title and colour of the model in an arm's name."""
    model = MODELS[name.partition(" ")[0]]
    return model.title, model.colour


def _beside(at: np.ndarray, model: str, models: Sequence[str]) -> np.ndarray:
    """A place of its own for each model in a category, so that tied dots both show."""
    return at + 0.7 * ((models.index(model) + 0.5) / len(models) - 0.5)


def _baselines(table: pd.DataFrame, at: Any) -> list[Element]:
    known = ((name, *style) for name, style in BASELINE_LINES.items() if name in table)
    return [Line(title, NEUTRAL, at, table[name], dash=dash) for name, title, dash in known]


def _table(_: Plan, table: pd.DataFrame) -> list[Panel]:
    panels = []
    for dataset, rows in table.groupby("dataset", sort=False):
        marks: list[Element] = [
            Points(*_style(row.model), [place - 0.22], [row.test_accuracy], [row.sd], size=9)
            for place, row in enumerate(rows.itertuples())
        ]
        if rows["published"].notna().any():
            published = (np.arange(len(rows)) + 0.22, rows["published"], rows["published_sd"])
            name = "Published (Kim and Oh, 2019)"
            marks.append(Points(name, NEUTRAL, *published, size=7, symbol="diamond-open"))
        x = categories("", (notation.unicode(model_title(name)) for name in rows["model"]))
        panels.append(Panel(x, _ACCURACY, marks, dataset_title(dataset)))
    return panels


def _tuning(_: Plan, table: pd.DataFrame) -> list[Panel]:
    axes = {
        "trial": "Trial (line: best so far)",
    } | {name: heading(name) for name in ("lambda_2", "lambda_e", "lambda_p")}
    panels = []
    for column in (name for name in axes if name in table):
        marks: list[Element] = []
        for model, rows in table.groupby("model", sort=False):
            if column == "trial":
                marks.append(Line(*_style(model), rows["trial"], rows["best_so_far"]))
            trials = (rows[column], rows["val_accuracy"])
            marks.append(Points(*_style(model), *trials, size=8, opacity=0.6))
        x = Axis(axes[column], least=(0, 10))
        if column != "trial":
            x = Axis(axes[column], log=True, span=1)
        panels.append(Panel(x, metric_axis(ACCURACY, "Validation"), marks))
    return panels


def _sweep(plan: SweepPlan, table: pd.DataFrame) -> list[Panel]:
    if plan.p_e_values:
        return _grid(table)
    x, at = categories(heading(plan.parameter), table[plan.parameter]), np.arange(len(table))
    edges = "All-edge" if plan.parameter == "inductive" else "Training-edge"
    auc, panels = Axis(f"{edges} AUC (GAT: probe)", least=_AUCS), []
    # Where marks overlap, plotly reports the smallest, so every one must name its arm.
    arms = table["model"].tolist()
    second = (auc, "edge_auc", "edge_auc_sd", "gat_probe_auc", "")
    if marked := "marks_auc" in table:
        auc = Axis(heading("marks_auc"), least=_AUCS)
        second = (auc, "marks_auc", "marks_auc_sd", "gat_marks_auc", "")
    for y, mean, sd, gat_mean, gat_sd in (
        (_ACCURACY, "test_accuracy", "sd", "gat_test_accuracy", "gat_sd"),
        second,
    ):
        marks: list[Element] = [
            Line(*_style(BASELINE), at, table[gat_mean], table.get(gat_sd), picks=arms),
            Line(*_style(plan.model), at, table[mean], table[sd], picks=arms),
            Points(*_style(plan.model), at, table[mean], size=14, picks=arms),
        ]
        panels.append(Panel(x, y, marks))
    panels[-1].elements.extend([] if marked else _baselines(table, at))
    return panels


def _splits(plan: SplitsPlan, table: pd.DataFrame) -> list[Panel]:
    x, at = categories("Split", table["split"]), np.arange(len(table))
    accuracy: list[Element] = [
        Points(*_style(model), _beside(at, model, plan.models), table[model], size=13)
        for model in plan.models
    ]
    gain, (title, colour) = estimate(100 * table["difference"]), _style(plan.models[1])
    ends, margin = [-0.5, len(table) - 0.5], gain.high - gain.mean
    differences: list[Element] = [
        Points(title, colour, at, 100 * table["difference"], size=13),
        Line("Mean, with its 95% interval", colour, ends, [gain.mean] * 2, [margin] * 2, "dash"),
        reference("No difference", ends, [0, 0]),
    ]
    y = Axis("Difference (points)", least=(-scales.GAIN.least, scales.GAIN.least))
    return [Panel(x, metric_axis(ACCURACY), accuracy), Panel(x, y, differences)]


def _grid(table: pd.DataFrame) -> list[Panel]:
    columns, rows, panels = table["lambda_e"].unique(), table["p_e"].unique(), []

    x, y = categories(heading("lambda_e"), columns), categories(heading("p_e"), rows)

    def cells(column: str) -> pd.DataFrame:
        return table.pivot(index="p_e", columns="lambda_e", values=column).loc[rows, columns]

    for title, z, scale in (
        ("Test accuracy", 100 * cells("minus_gat"), scales.GAIN),
        ("Training-edge AUC", cells("edge_auc"), scales.AUC),
    ):
        names = cells("model").fillna("").to_numpy().tolist()
        text = (
            z.map(lambda x: "" if pd.isna(x) else f"{x:.2f}".replace("-", "−")).to_numpy().tolist()
        )
        heat = Heat(z, scale.covering([z]), labels=text, picks=names)
        panels.append(Panel(x, y, [heat], title))
    return panels


def _links(_: Plan, table: pd.DataFrame) -> list[Panel]:
    models, panels = list(table["model"].unique()), []
    lowest = min(0.5, (table["auc"] - table["sd"].fillna(0)).min())
    x = categories("Edges", ["Training", "Hidden validation", "Hidden test"], 12)
    y = Axis("AUC of φ ± sd", least=(lowest, 1))
    for layer, rows in table.groupby("layer"):
        marks: list[Element] = []
        for model, own in rows.groupby("model", sort=False):
            at = _beside(np.arange(3), model, models)
            name, colour = _style(model)
            name = name if MODELS[model].supervised else f"{name} (fitted probe)"
            marks.append(Points(name, colour, at, own["auc"], own["sd"]))
            if own["auc_matched"].notna().any():
                hollow = f"{_style(model)[0]}, degree-matched non-edges"
                marks.append(Points(hollow, colour, at, own["auc_matched"], symbol="diamond-open"))
        marks += _baselines(own, np.arange(3))
        marks.append(reference("Chance", [-0.4, 2.4], [0.5, 0.5]))
        panels.append(Panel(x, y, marks, f"Layer {layer}"))
    return panels


def _noise(_: Plan, table: pd.DataFrame) -> list[Panel]:
    x, panels = Axis("False edges added, as a share of true ones", percent=True), []
    for y, mean, sd in (
        (_ACCURACY, "test_accuracy", "sd"),
        (
            ratio_axis("α on false over true edges, layer 1"),
            "false_to_true_attention",
            "attention_sd",
        ),
    ):
        models = table.dropna(subset=mean).groupby("model")
        lines = (
            Line(*_style(model), rows["share"], rows[mean], rows[sd]) for model, rows in models
        )
        panels.append(Panel(x, y, [*lines]))
    panels[-1].elements.append(reference("Equal attention", [0, table["share"].max()], [1, 1]))
    return panels


def _map(plan: MapPlan, table: pd.DataFrame) -> list[Panel]:
    gain = 100 * table.pivot(index="degree", columns="homophily", values="minus_gat")
    marked = table.assign(
        text=[points(row.minus_gat) + ("*" if row.sign else "") for row in table.itertuples()]
    )
    text = marked.pivot(index="degree", columns="homophily", values="text").fillna("")
    heat = Heat(gain, scales.GAIN.covering([gain]), labels=text.to_numpy().tolist())
    x = categories("Homophily (* the 95% interval excludes zero)", map("{:g}".format, gain.columns))
    panel = Panel(x, categories("Mean degree", map("{:g}".format, gain.index)), [heat])
    try:
        graph = load_dataset(plan.dataset)
    except SuperGATError:  # the map outlives the dataset that was marked on it
        return [panel]
    own = facts(graph)
    across = np.interp(own["homophily"], gain.columns, range(gain.shape[1]))
    up = np.interp(np.log(max(own["mean_degree"], 1)), np.log(gain.index), range(len(gain)))
    name = f"{graph.title}: homophily {own['homophily']:.2f}, degree {own['mean_degree']:.1f}"
    panel.elements.append(
        Points(name, MODELS[CHALLENGER].colour, [across], [up], size=22, symbol="star")
    )
    return [panel]


class _Kind(NamedTuple):
    panels: Callable[[Any, pd.DataFrame], list[Panel]]
    caption: str
    details: str = ""  # for the title, such as the layers and heads that it measures


_KINDS = {
    "table": _Kind(_table, "Each model with its own tuned values; the table has the intervals."),
    "tuning": _Kind(
        _tuning,
        "Bayesian optimisation on validation accuracy, with an equal budget for GAT. The best of "
        "many trials is an optimistic figure.",
    ),
    "sweep": _Kind(_sweep, "Accuracy and AUC together.", "AUC of layer 1, all heads"),
    "splits": _Kind(
        _splits,
        "Each split draws new training, validation and test nodes, and has seeds of its own. The "
        "splits share one graph, so the interval speaks of this graph alone.",
    ),
    "links": _Kind(
        _links,
        "5% and 10% of the edges are hidden from both message passing and supervision.",
        "each layer, all heads",
    ),
    "noise": _Kind(
        _noise,
        "Random edges are added to the graph, and both models train on it as if they were true.",
        "α of layer 1, mean of heads",
    ),
    "map": _Kind(
        _map,
        "One synthetic graph a cell. The star is the chosen dataset, held at the border if it "
        "lies outside.",
        "synthetic graphs",
    ),
}


def experiment_title(plan: Plan, table: pd.DataFrame) -> str:
    names = [name.partition(" ")[0] for name in table.get("model", getattr(plan, "models", PAIR))]
    models = joined(map(model_title, [BASELINE, *names] if "minus_gat" in table else names))
    counts = table.get("seeds", [plan.seeds])
    seeds = counted(max(counts), "seed")
    details = (
        models,
        "" if "marks_auc" in table else _KINDS[plan.kind].details,
        seeds if min(counts) == max(counts) else f"{min(counts)} to {seeds}",
        f"up to {plan.epochs:,} epochs",
    )
    return f"{plan.title}\n{' · '.join(filter(None, details))}"


def experiment_chart(plan: Plan, table: pd.DataFrame) -> Chart:
    """A click on a sweep's point or cell reports its arm's name."""
    kind = _KINDS[plan.kind]
    return Chart(kind.panels(plan, table), kind.caption, experiment_title(plan, table))
