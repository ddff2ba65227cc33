"""One chart for each kind of experiment, from its outcome's table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from supergat.analysis.structure import facts
from supergat.core.errors import SuperGATError
from supergat.core.graph import Graph
from supergat.core.metrics import Metric
from supergat.core.words import counted, joined, sentences
from supergat.experiments.benchmark.report import Report
from supergat.experiments.conditions import MapPlan
from supergat.experiments.plan import Outcome, Plan
from supergat.experiments.sweep import SweepPlan
from supergat.models.table import BASELINE, CHALLENGER, MODELS, PAIR, RECORDED_COLOURS
from supergat.present import scales, titles
from supergat.present.charts.axes import (
    BASELINE_LINES,
    categories,
    metric_axis,
    ratio_axis,
)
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
from supergat.present.charts.of_benchmark import differences_chart
from supergat.present.headings import heading
from supergat.present.palette import NEUTRAL
from supergat.runs.spec import SETTINGS

_AUCS = (0.5, 1)


def _style(plan: Plan, name: str) -> tuple[str, str]:
    """Return the title and the colour of the model in a row's name, which may have a variant."""
    for own, colour in zip(plan.own, cycle(RECORDED_COLOURS), strict=False):
        if own.is_called(name):
            return own.name, colour
    model = MODELS[name.partition(" ")[0]]
    return model.title, model.colour


def _by_model(plan: Plan, table: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    """Return each model's rows, whatever their variants, by its title and colour."""
    styles = [_style(plan, name) for name in table["model"]]
    return {style: table[[each == style for each in styles]] for style in dict.fromkeys(styles)}


def _beside(places: np.ndarray, model: str, models: Sequence[str]) -> np.ndarray:
    """Shift places within their categories, differently for each model, so that tied dots show."""
    return places + 0.7 * ((models.index(model) + 0.5) / len(models) - 0.5)


def _results_axis(metric: Metric) -> Axis:
    """Return the axis of test results that have a bar or band for their deviation."""
    axis = metric_axis(metric)
    return axis._replace(title=f"{axis.title} ± sd")


def _gain_scale(metric: Metric) -> scales.Scale:
    """Return the colours of a difference from GAT. Better has the same colour in every metric."""
    title = f"{metric.difference_unit.capitalize() or metric.heading} over GAT"
    scale = scales.Scale(title, 0, metric.difference_factor * metric.least_range / 2)
    if metric.direction > 0:
        return scale
    return scale._replace(title=f"{metric.heading} minus GAT's", colours=scale.colours[::-1])


def _edge_baselines(table: pd.DataFrame, places: np.ndarray) -> list[Element]:
    """Return a line for each baseline of the edge AUC that the table has."""
    return [
        Line(title, NEUTRAL, places, table[name], dash=dash)
        for name, (title, dash) in BASELINE_LINES.items()
        if name in table
    ]


def _tuning(plan: Plan, table: pd.DataFrame) -> list[Panel]:
    """Draw the trials in their order, and then against each tuned weight."""
    metric = plan.main_metric
    axes = {"trial": Axis("Trial (line: best so far)", least=(0, 10))}
    for name in ("lambda_2", "lambda_e", "lambda_p"):
        if name in table:
            axes[name] = Axis(heading(name), log=True, span=1)
    panels = []
    for column, x in axes.items():
        elements: list[Element] = []
        for model, rows in table.groupby("model", sort=False):
            if column == "trial":
                elements.append(Line(*_style(plan, model), rows["trial"], rows["best_so_far"]))
            results = rows[metric.validation_column]
            elements.append(
                Points(*_style(plan, model), rows[column], results, size=8, opacity=0.6)
            )
        panels.append(Panel(x, metric_axis(metric, "Validation"), elements))
    return panels


def _sweep(plan: SweepPlan, table: pd.DataFrame) -> list[Panel]:
    """Draw the metric along the swept setting, and beside it the AUC on edges or on marks."""
    metric = plan.main_metric
    if plan.p_e_values:
        by_model = _by_model(plan, table)
        if len(by_model) == 1:
            return _grid(metric, table)
        return [
            _grid(metric, rows)[0]._replace(title=title) for (title, _), rows in by_model.items()
        ]
    places = {value: place for place, value in enumerate(table[plan.parameter].unique())}
    labels = SETTINGS["negatives"].options if plan.parameter == "negatives" else {}
    x = categories(heading(plan.parameter), (labels.get(value, value) for value in places))
    # GAT and the edge baselines are the same in every model's rows.
    by_point = table.drop_duplicates(plan.parameter)
    by_model = _by_model(plan, table)

    def curves(mean: str, sd: str, gat_mean: str, gat_sd: str = "") -> list[Element]:
        """Draw GAT and the swept models from these columns."""
        # Where elements overlap, plotly reports the smallest, so every one must name its model.
        of_gat = (by_point[gat_mean], by_point.get(gat_sd))
        picks = by_point["model"].tolist()
        elements: list[Element] = [
            Line(*_style(plan, BASELINE), range(len(places)), *of_gat, picks=picks)
        ]
        for style, rows in by_model.items():
            at = rows[plan.parameter].map(places)
            picks = rows["model"].tolist()
            elements.append(Line(*style, at, rows[mean], rows[sd], picks=picks))
            elements.append(Points(*style, at, rows[mean], size=14, picks=picks))
        return elements

    results = curves(metric.test_column, "sd", f"gat_{metric.test_column}", "gat_sd")
    if "marks_auc" in table:
        auc_title = heading("marks_auc")
        aucs = curves("marks_auc", "marks_auc_sd", "gat_marks_auc")
    else:
        edges = "All-edge" if plan.parameter == "inductive" else "Training-edge"
        auc_title = f"{edges} AUC (GAT: probe)"
        aucs = curves("edge_auc", "edge_auc_sd", "gat_probe_auc")
        aucs += _edge_baselines(by_point, np.arange(len(places)))
    return [Panel(x, _results_axis(metric), results), Panel(x, Axis(auc_title, least=_AUCS), aucs)]


def _texts(values: pd.DataFrame, write: Callable[[float], str]) -> list[list[str]]:
    """Write the number in each cell of a heat map, and nothing in an empty one."""
    return [["" if pd.isna(value) else write(value) for value in row] for row in values.to_numpy()]


def _grid(metric: Metric, table: pd.DataFrame) -> list[Panel]:
    """Draw the difference from GAT and the edge AUC as heat maps over λ_E and p_e."""
    columns = table["lambda_e"].unique()
    rows = table["p_e"].unique()
    x = categories(heading("lambda_e"), columns)
    y = categories(heading("p_e"), rows)

    def cells(column: str) -> pd.DataFrame:
        return table.pivot(index="p_e", columns="lambda_e", values=column).loc[rows, columns]

    arms = cells("model").fillna("").to_numpy().tolist()
    differences = metric.difference_factor * cells("minus_gat")
    of_metric = Heat(
        differences,
        _gain_scale(metric).covering([differences]),
        labels=_texts(
            cells("minus_gat"), lambda value: metric.format_difference(value).removeprefix("+")
        ),
        picks=arms,
    )
    aucs = cells("edge_auc")
    of_edges = Heat(
        aucs, scales.AUC.covering([aucs]), labels=_texts(aucs, "{:.2f}".format), picks=arms
    )
    return [
        Panel(x, y, [of_metric], f"Test {metric.title}"),
        Panel(x, y, [of_edges], "Training-edge AUC"),
    ]


def _links(plan: Plan, table: pd.DataFrame) -> list[Panel]:
    """Draw φ's AUC on training, validation and test edges, with a panel for each layer."""
    models = list(table["model"].unique())
    lowest = min(0.5, (table["auc"] - table["sd"].fillna(0)).min())
    x = categories("Edges", ["Training", "Hidden validation", "Hidden test"], 12)
    y = Axis("AUC of φ ± sd", least=(lowest, 1))
    places = np.arange(3)
    panels = []
    for layer, of_layer in table.groupby("layer"):
        elements: list[Element] = []
        for model, rows in of_layer.groupby("model", sort=False):
            shifted = _beside(places, model, models)
            title, colour = _style(plan, model)
            name = title if MODELS[model].supervised else f"{title} (fitted probe)"
            elements.append(Points(name, colour, shifted, rows["auc"], rows["sd"]))
            matched = rows["auc_matched"]
            if matched.notna().any():
                name = f"{title}, degree-matched non-edges"
                elements.append(Points(name, colour, shifted, matched, symbol="diamond-open"))
        elements += _edge_baselines(rows, places)  # which are the same in any model's rows
        elements.append(reference("Chance", [-0.4, 2.4], [0.5, 0.5]))
        panels.append(Panel(x, y, elements, f"Layer {layer}"))
    return panels


def _noise(plan: Plan, table: pd.DataFrame) -> list[Panel]:
    """Draw the metric, and the attention on false edges, as more of them are added."""

    def curves(mean: str, sd: str) -> list[Element]:
        by_model = table.dropna(subset=mean).groupby("model")
        return [
            Line(*_style(plan, model), rows["share"], rows[mean], rows[sd])
            for model, rows in by_model
        ]

    metric = plan.main_metric
    x = Axis("False edges added, as a share of true ones", percent=True)
    attention = curves("false_to_true_attention", "attention_sd")
    attention.append(reference("Equal attention", [0, table["share"].max()], [1, 1]))
    return [
        Panel(x, _results_axis(metric), curves(metric.test_column, "sd")),
        Panel(x, ratio_axis("α on false over true edges, layer 1"), attention),
    ]


def _star(graph: Graph, homophilies: pd.Index, degrees: pd.Index) -> Points:
    """Place a dataset among the map's cells, or at its border if it lies outside."""
    structure = facts(graph)
    homophily = structure["homophily"]
    degree = structure["mean_degree"]
    x = np.interp(homophily, homophilies, range(len(homophilies)))
    y = np.interp(np.log(max(degree, 1)), np.log(degrees), range(len(degrees)))
    name = f"{graph.title}: homophily {homophily:.2f}, degree {degree:.1f}"
    return Points(name, MODELS[CHALLENGER].colour, [x], [y], size=22, symbol="star")


def _map(plan: MapPlan, table: pd.DataFrame) -> list[Panel]:
    """Draw SuperGAT's difference from GAT over homophily and degree, with the dataset's star."""
    metric = plan.main_metric

    def cells(values: pd.Series) -> pd.DataFrame:
        return table.assign(cell=values).pivot(index="degree", columns="homophily", values="cell")

    differences = cells(metric.difference_factor * table["minus_gat"])
    asterisks = np.where(table["sign"], "*", "")
    texts = cells(table["minus_gat"].map(metric.format_difference) + asterisks).fillna("")
    scale = _gain_scale(metric).covering([differences])
    elements: list[Element] = [Heat(differences, scale, labels=texts.to_numpy().tolist())]
    homophilies = differences.columns
    degrees = differences.index
    with suppress(SuperGATError):  # the map outlives the dataset that has its place on it
        elements.append(_star(plan.load_graph(), homophilies, degrees))
    x = categories("Homophily (* the 95% interval excludes zero)", map("{:g}".format, homophilies))
    y = categories("Mean degree", map("{:g}".format, degrees))
    return [Panel(x, y, elements)]


class _Kind(NamedTuple):
    """How one kind of experiment is drawn."""

    panels: Callable[[Any, pd.DataFrame], list[Panel]]
    caption: str  # in which {metric} stands for the plan's `Metric`
    details: str = ""  # for the title, such as the layers and heads that it measures


_KINDS = {
    "tuning": _Kind(
        _tuning,
        "Bayesian optimisation on validation {metric.title}, with an equal budget for each model. "
        "The best of many trials is an optimistic figure.",
    ),
    "sweep": _Kind(
        _sweep,
        "{metric.heading}, beside the AUC on edges or on marks.",
        "AUC of layer 1, all heads",
    ),
    "links": _Kind(
        _links,
        "5% and 10% of the edges are hidden from both message passing and supervision.",
        "each layer, all heads",
    ),
    "noise": _Kind(
        _noise,
        "Random edges are added to the graph, and the models train on them as if they were true.",
        "α of layer 1, mean of heads",
    ),
    "map": _Kind(
        _map,
        "One synthetic graph a cell. The star is the chosen dataset, held at the border if it "
        "lies outside.",
        "synthetic graphs",
    ),
}


def _models_words(plan: Plan, table: pd.DataFrame) -> str:
    """List the models that an experiment's table holds or is measured against."""
    names = list(table.get("model", PAIR))
    if "minus_gat" in table:
        names.insert(0, BASELINE)
    return joined(_style(plan, name)[0] for name in names)


def _seeds_words(plan: Plan, table: pd.DataFrame) -> str:
    counts = table.get("seeds", [plan.seeds])
    most = counted(max(counts), "seed")
    return most if min(counts) == max(counts) else f"{min(counts)} to {most}"


def experiment_title(plan: Plan, table: pd.DataFrame) -> str:
    """Return the plan's title, and a second line with its models, seeds and epochs."""
    details = [_models_words(plan, table)]
    measured = _KINDS[plan.kind].details
    if measured and "marks_auc" not in table:  # the AUC on marks belongs to no layer
        details.append(measured)
    details += [_seeds_words(plan, table), f"up to {plan.epochs:,} epochs"]
    return f"{plan.title}\n{' · '.join(details)}"


def experiment_chart(plan: Plan, outcome: Outcome, magnify: bool = False) -> Chart:
    """Draw an outcome. A click on a sweep's point or cell reports its model's name."""
    if isinstance(outcome, Report):
        return differences_chart(outcome, magnify)
    table = outcome.table
    kind = _KINDS[plan.kind]
    metric = plan.main_metric
    caption = sentences(kind.caption.format(metric=metric), titles.direction(metric))
    chart = Chart(kind.panels(plan, table), caption, experiment_title(plan, table))
    return chart.magnified(magnify)
