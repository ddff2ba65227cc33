"""One picture for each kind of experiment, from its outcome's table."""

from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from supergat.analysis.structure import facts
from supergat.data.catalogue import BUILT_IN, load_dataset
from supergat.errors import DataError
from supergat.experiments.conditions import MapPlan
from supergat.experiments.plan import Plan
from supergat.experiments.sweep import AXES, SweepPlan
from supergat.figures.canvas import PERCENT, Canvas, named_ticks, plain, reach_of
from supergat.figures.palette import MODEL_COLOURS, NEUTRAL, translucent
from supergat.spec import MODEL_TITLES

_GAIN = "Points over GAT"


def _table(table: pd.DataFrame) -> Canvas:
    datasets = table.groupby("dataset", sort=False)
    canvas = Canvas(datasets.ngroups, gap=0.08)
    for dataset, rows in datasets:
        models = [name.partition(" ") for name in rows["model"]]
        titles = [f"{MODEL_TITLES[model]} {variant}".strip() for model, _, variant in models]
        ticks = named_ticks(title.replace("SuperGAT-", "") for title in titles)
        heading = plain(BUILT_IN.get(dataset, dataset))
        canvas.panel("Model", "Test accuracy ± sd", heading, ticks, PERCENT)
        for place, row in enumerate(rows.itertuples()):
            model = models[place][0]
            mark = ([place - 0.12], [row.test_accuracy], [row.sd])
            canvas.points(MODEL_TITLES[model], MODEL_COLOURS[model], *mark, size=9)
        if rows["published"].notna().any():
            at = np.arange(len(rows)) + 0.2
            published = (rows["published"], rows["published_sd"])
            canvas.points("Published", NEUTRAL, at, *published, symbol="diamond-open")
    return canvas


def _tuning(table: pd.DataFrame) -> Canvas:
    searched = [name for name in ("lambda_2", "lambda_e") if name in table]
    canvas = Canvas(1 + len(searched), gap=0.08)
    for column in ["trial", *searched]:
        x_title = {"trial": "Trial (line: best so far)", "lambda_2": "λ_2", "lambda_e": "λ_E"}[
            column
        ]
        scale = {} if column == "trial" else {"type": "log", "dtick": 1, "exponentformat": "power"}
        canvas.panel(x_title, "Validation accuracy", x=scale, y=PERCENT)
        for model, rows in table.groupby("model", sort=False):
            name, colour = MODEL_TITLES[model], MODEL_COLOURS[model]
            if column == "trial":
                canvas.line(name, colour, rows["trial"], rows["best_so_far"])
            canvas.points(
                name, translucent(colour, 0.6), rows[column], rows["val_accuracy"], size=8
            )
    return canvas


def _sweep(plan: SweepPlan, table: pd.DataFrame) -> Canvas:
    canvas, at = Canvas(2), np.arange(len(table))
    name, colour = MODEL_TITLES[plan.model], MODEL_COLOURS[plan.model]
    x_title, ticks = AXES[plan.parameter], named_ticks(table[plan.parameter])
    # Where marks overlap, plotly reports the smallest, so every one must name its arm.
    arms = table["model"].tolist()
    line = partial(canvas.line, customdata=arms)
    points = partial(canvas.points, customdata=arms, size=14)
    canvas.panel(x_title, "Test accuracy ± sd", x=ticks, y=PERCENT)
    line("GAT", MODEL_COLOURS["gat"], at, table["gat_test_accuracy"], table["gat_sd"])
    line(name, colour, at, table["test_accuracy"], table["sd"])
    points(name, colour, at, table["test_accuracy"])
    edges = "All-edge" if plan.parameter == "inductive" else "Training-edge"
    canvas.panel(x_title, f"{edges} AUC (GAT: probe)", x=ticks)
    line("GAT", MODEL_COLOURS["gat"], at, table["gat_probe_auc"])
    line(name, colour, at, table["edge_auc"], table["edge_auc_sd"])
    points(name, colour, at, table["edge_auc"])
    return canvas


def _grid(table: pd.DataFrame) -> Canvas:
    canvas = Canvas(2, gap=0.17)
    columns, rows = table["lambda_e"].unique(), table["p_e"].unique()

    def cells(column: str) -> pd.DataFrame:
        return table.pivot(index="p_e", columns="lambda_e", values=column).loc[rows, columns]

    for title, z, centre, legend in (
        ("Test accuracy", 100 * cells("minus_gat"), 0, _GAIN),
        ("Training-edge AUC", cells("edge_auc"), 0.5, "AUC"),
    ):
        canvas.panel("λ_E", "p_e", title, named_ticks(columns), named_ticks(rows))
        names = cells("model").fillna("").to_numpy().tolist()
        text = z.map("{:.2f}".format, na_action="ignore").fillna("").to_numpy().tolist()
        labels = {"customdata": names, "text": text, "texttemplate": "%{text}"}
        canvas.heat(z, centre, reach_of([z], centre), legend, **labels)
    return canvas


def _links(table: pd.DataFrame) -> Canvas:
    canvas, models = Canvas(2), list(table["model"].unique())
    lowest = min(0.5, (table["auc"] - table["sd"].fillna(0)).min())
    shared = {"range": [lowest - 0.03, 1.02]}
    for layer, rows in table.groupby("layer"):
        ticks = named_ticks(["Training", "Hidden validation", "Hidden test"])
        canvas.panel("Edges", "AUC of φ ± sd", f"Layer {layer}", ticks, shared)
        for model, own in rows.groupby("model", sort=False):
            at = np.arange(3) + 0.15 * (models.index(model) - (len(models) - 1) / 2)
            name = MODEL_TITLES[model] + " (fitted probe)" * (model == "gat")
            canvas.points(name, MODEL_COLOURS[model], at, own["auc"], own["sd"])
        canvas.reference("Chance", [-0.4, 2.4], [0.5, 0.5])
    return canvas


def _noise(table: pd.DataFrame) -> Canvas:
    canvas, x_title = Canvas(2), "False edges added, as a share of true ones"
    for y_title, mean, sd, ticks in (
        ("Test accuracy ± sd", "test_accuracy", "sd", PERCENT),
        ("α on false over true edges, layer 1", "false_to_true_attention", "attention_sd", {}),
    ):
        canvas.panel(x_title, y_title, x=PERCENT, y=ticks)
        for model, rows in table.dropna(subset=mean).groupby("model"):
            canvas.line(
                MODEL_TITLES[model], MODEL_COLOURS[model], rows["share"], rows[mean], rows[sd]
            )
    canvas.reference("Equal attention", [0, table["share"].max()], [1, 1])
    return canvas


def _map(plan: MapPlan, table: pd.DataFrame) -> Canvas:
    canvas = Canvas()
    gain = 100 * table.pivot(index="degree", columns="homophily", values="minus_gat")
    marked = table.assign(
        text=[f"{100 * row.minus_gat:+.2f}{'*' * abs(row.sign)}" for row in table.itertuples()]
    )
    text = marked.pivot(index="degree", columns="homophily", values="text").fillna("")
    x, y = (named_ticks(f"{value:g}" for value in axis) for axis in (gain.columns, gain.index))
    canvas.panel("Homophily (* the 95% interval excludes zero)", "Mean degree", x=x, y=y)
    labels = {"text": text.to_numpy().tolist(), "texttemplate": "%{text}"}
    canvas.heat(gain, 0, reach_of([gain], 0), _GAIN, **labels)
    try:
        graph = load_dataset(plan.dataset)
    except DataError:  # the map outlives the dataset that was marked on it
        return canvas
    own = facts(graph)
    across = np.interp(own["homophily"], gain.columns, range(gain.shape[1]))
    up = np.interp(np.log(max(own["mean_degree"], 1)), np.log(gain.index), range(len(gain)))
    name = f"{graph.title}: homophily {own['homophily']:.2f}, degree {own['mean_degree']:.1f}"
    canvas.points(name, MODEL_COLOURS["supergat"], [across], [up], size=22, symbol="star")
    return canvas


def experiment_figure(plan: Plan, table: pd.DataFrame) -> go.Figure:
    """A sweep's points and cells carry their arm's name as customdata, for clicks."""
    if isinstance(plan, SweepPlan):
        return (_grid(table) if plan.p_e_values else _sweep(plan, table)).figure()
    if isinstance(plan, MapPlan):
        return _map(plan, table).figure()
    drawings = {"table": _table, "tuning": _tuning, "links": _links, "noise": _noise}
    return drawings[plan.kind](table).figure()
