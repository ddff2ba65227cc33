"""A run's charts. Pages, the report, `supergat.plot` and `supergat export` all find them here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.attention import pairs, profiles
from supergat.analysis.results.curves import histories_of
from supergat.analysis.statistics import FEWEST_SEEDS
from supergat.analysis.structure import class_counts
from supergat.analysis.views import View, passes
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.words import counted, joined, seed_words, signed
from supergat.present import scales, titles
from supergat.present.charts import of_audit, of_controls, of_pooling
from supergat.present.charts.curves import curves_chart, mean_lines
from supergat.present.charts.marks import (
    BASELINE_LINES,
    Axis,
    Box,
    Chart,
    Heat,
    Line,
    Mark,
    Panel,
    Points,
    categories,
    largest,
    ratio_axis,
    reference,
    sharing_y,
)
from supergat.present.palette import NEUTRAL
from supergat.present.questions import QUESTIONS
from supergat.runs.model import Model, arms_of, having, left_out

QUANTITIES = {
    "e": Axis("Score e", span=math.log(2)),  # the difference that doubles α
    "alpha": ratio_axis("α over uniform"),
    "phi": Axis("Edge probability φ", least=(0, 1)),
}
MOST_CLASSES = 20
_MATCHED = "Degree-matched ones join nodes that are as well-connected as the ends of edges."
Builder = Callable[[View], Chart]
CHARTS: dict[str, Builder] = {}
_PLACES: dict[str, tuple[str, str]] = {}
_OF_NODE_CLASSES = ("same-class", "classes", "gain")
Tables = dict[Model, pd.DataFrame]


def registered(question: str = "", label: str = "") -> Callable[[Builder], Builder]:
    """The function's name is the chart's name, and its docstring is its flag's help. The Attention
    page offers it under one of `QUESTIONS`, by its label."""

    if question and question not in QUESTIONS:
        raise ValueError(f"There is no question {question!r}. Choose from {', '.join(QUESTIONS)}.")

    def register(builder: Builder) -> Builder:
        name = builder.__name__.replace("_", "-")

        @wraps(builder)
        def build(view: View) -> Chart:
            graphs = view.run.graph.collection
            if graphs and name in _OF_NODE_CLASSES:
                raise SpecError(f"This chart needs a class for each node, not each {graphs.unit}.")
            own = of_pooling.CHARTS[name].build if graphs and name in of_pooling.CHARTS else builder
            return own(view).magnified(view.magnify)

        CHARTS[name], _PLACES[name] = build, (question, label)
        return build

    return register


def charts_under(question: str, graph: Graph) -> dict[str, str]:
    """Labels by name."""
    places = dict(_PLACES)
    if graph.collection:
        places = {name: x for name, x in places.items() if name not in _OF_NODE_CLASSES}
        places |= {name: (x.question, x.label) for name, x in of_pooling.CHARTS.items()}
    return {name: label for name, (under, label) in places.items() if under == question}


def chart(view: View, name: str) -> Chart:
    if name not in CHARTS:
        raise SpecError(f"Unknown chart {name!r}. Choose from {', '.join(CHARTS)}.")
    return CHARTS[name](view)


def _require_attention(view: View) -> None:
    if not view.models:
        raise SpecError("Neither of these models has attention to show.")


def _scored(view: View) -> View:
    """Narrowed to the models that have e and φ."""
    _require_attention(view)
    if not (models := view.scored_models):
        raise SpecError(left_out("scores", view.models))
    return view if models == view.models else replace(view, left=models[0], right=models[-1])


def _source(view: View) -> str:
    return passes(view.models, [view.seed]).capitalize()


def _profile(view: View, profile: profiles.Profile) -> tuple[Tables, str]:
    _require_attention(view)
    seeds = view.sample_seeds
    tables = {
        model: profiles.over_seeds(profile, view.run, model, seeds, view.layer, view.head)
        for model in view.models
    }
    if any(table.empty for table in tables.values()):
        raise SpecError("This graph has too few edges, non-edges or labels for this chart.")
    if not view.has("seeds"):
        return tables, f"{_source(view)}."
    return tables, f"Mean ± standard deviation over the first {counted(len(seeds), 'seed')}."


def _profile_title(view: View, what: str) -> str:
    return titles.of_attention(view, what, view.sample_seeds)


def _by_degree(tables: Tables, y: Axis, x_title: str = "Degree", even: float = 0) -> Panel:
    bands = pd.concat(table["x"] for table in tables.values()).drop_duplicates().sort_values()
    place = pd.Index(bands).get_indexer
    lines = mean_lines(
        {model: table.assign(x=place(table["x"])) for model, table in tables.items()}
    )
    uniform = reference("Uniform attention", [0, len(bands) - 1], [even, even])
    return Panel(categories(x_title, bands), y, [*lines, uniform])


@registered()
def curves(view: View) -> Chart:
    """Learning curves."""
    run = view.run
    missing, trained = left_out("curves", run.models), having("curves", run.models)
    if not trained:
        raise SpecError(missing)
    models = [x for x in trained if x in view.pair or not run.series_of(x)]
    drawn = curves_chart(histories_of(run, models), view.accuracy)
    seeds = seed_words(x.seed for x in run.replicas if x.model in trained)
    title = titles.of_models(run, models, "learning curves", seeds)
    return drawn._replace(title=title, caption=f"{drawn.caption} {missing}".strip())


@registered("edges", "Box plots")
def boxes(view: View) -> Chart:
    """Box plots of e on edges and non-edges: the paper's Figure 2."""
    return box_plots(view, matched=True)


def box_plots(view: View, matched: bool) -> Chart:
    _require_attention(view)
    view = view if view.quantity == "alpha" else _scored(view)
    snapshots, quantity = list(map(view.snapshot, view.models)), view.quantity
    table = pairs.box_table(snapshots, view.layer, quantity, view.head)
    if table.empty:
        raise SpecError("This graph has no edges, so there are no scores to compare.")
    table = table if matched else table[table["group"] != pairs.MATCHED]
    marks: list[Mark] = []
    for place, box in enumerate(table.itertuples()):
        name = box.model.phi_title_in(view.layer) if quantity == "phi" else box.model.title
        colour, summary = box.model.colour, (box.low, box.q1, box.median, box.q3, box.high)
        marks += [
            Box(name, colour, place, summary, box.mean, 0.45 if box.group == "Edges" else 0.1),
            Points(name, colour, [place] * len(box.outliers), box.outliers, size=5, opacity=0.45),
        ]
    heads = "all heads" if view.head is None or quantity == "phi" else f"head {view.head}"
    what = f"{heads} and both directions, on all edges and as many non-edges. {_MATCHED}"
    if quantity == "e":
        what += " A difference of 0.69 doubles α."
    if quantity == "alpha":
        what = f"{heads}, times the number of edges into the node. Non-edges have no α."
    y = QUANTITIES[quantity]._replace(title=f"{QUANTITIES[quantity].title}, layer {view.layer}")
    subject = "attention on edges and self-loops" if quantity == "alpha" else "edges and non-edges"
    return Chart(
        [Panel(categories("Node pairs", table["group"], 9), y, marks)],
        f"{_source(view)}; averaged over {what} The dashed line is the mean; whiskers reach "
        "1.5 box heights; at most 150 outliers a box are drawn.",
        titles.of_attention(view, subject, [view.seed], "all heads" if quantity == "phi" else ""),
    )


@registered("edges", "ROC curves")
def roc(view: View) -> Chart:
    """ROC curves of φ."""
    view = _scored(view)
    graph = view.run.graph
    kinds = [False, True] if len(pairs.sampled_non_edges(graph, True)) else [False]
    curves, spreads = zip(*(_profile(view, pairs.ROCS[matched]) for matched in kinds), strict=True)
    baselines = [pairs.baseline_rocs(graph, matched) for matched in kinds]

    def label(title: str, key: Any, by_panel: Sequence[Any]) -> str:
        return f"{title}, AUC {' and '.join(f'{x[key].auc.mean():.3f}' for x in by_panel)}"

    x, panels = Axis("Non-edges taken for edges", percent=True), []
    y = Axis("Edges found", percent=True, least=(0, 1))
    for matched, tables, floors in zip(kinds, curves, baselines, strict=True):
        marks: list[Mark] = [
            line._replace(name=label(model.phi_title_in(view.layer), model, curves))
            for line, model in zip(mean_lines(tables), tables, strict=True)
        ]
        for name, table in floors.items():
            title, dash = BASELINE_LINES[name]
            named = label(title, name, baselines)
            marks.append(Line(named, NEUTRAL, table["x"], table["value"], dash=dash))
        marks.append(reference("Chance", [0, 1], [0, 1]))
        heading = f"{'Degree-matched' if matched else 'Random'} non-edges"
        panels.append(Panel(x, y, marks, heading))
    score = "φ" if view.head is None else f"Head {view.head}'s term of φ's logit, alone,"
    edges = "training edges (so this is fit, not prediction: see Experiments)"
    if any(arm.inductive for arm in arms_of(view.models)):
        edges = "all edges, including those hidden in inductive training,"
    count = len(pairs.sampled_non_edges(view.run.graph))
    return Chart(
        sharing_y(panels),
        f"{score} on {edges} against {count:,} non-edges. {_MATCHED} {spreads[0]}",
        _profile_title(view, "how well φ finds edges"),
    )


@registered("matter", "Uniform and shuffled")
def controls(view: View) -> Chart:
    """Accuracy with attention as learned, uniform and shuffled."""
    return of_controls.controls_chart(view)


@registered("matter", "Removing edges")
def deletion(view: View) -> Chart:
    """Accuracy as edges or atoms are removed: the most attended, the least, and random ones."""
    return of_controls.deletion_chart(view)


@registered("follow", "Degree")
def degree(view: View) -> Chart:
    """Attention against the source's degree."""
    tables, spread = _profile(view, profiles.by_source_degree)
    panel = _by_degree(tables, ratio_axis("α over uniform"), "Degree of the neighbour", 1)
    overviews = _profile(view, profiles.overview)[0].items()
    listed = " and ".join(
        f"{signed(x['correlation'][0])} in {model.title}" for model, x in overviews
    )
    return Chart(
        [panel],
        f"Mean α on edges, by the source's degree. Their rank correlation is {listed}. {spread}",
        _profile_title(view, "attention by the neighbour's degree"),
    )


@registered("follow", "Same class")
def same_class(view: View) -> Chart:
    """Attention on neighbours of the same class."""
    tables, spread = _profile(view, profiles.same_class_share)
    shares = [f"{profiles.overall(x, 'share'):.3%} in {model.title}" for model, x in tables.items()]
    uniform = joined(f"{profiles.overall(x, 'uniform'):.3%}" for x in tables.values())
    y = Axis("Same-class share above uniform", percent=True, least=(-0.1, 0.1))
    return Chart(
        [_by_degree(tables, y)],
        f"Same-class neighbours get {' and '.join(shares)} of the attention on labelled "
        f"neighbours; uniform attention would give {uniform}. {spread}",
        _profile_title(view, "attention on neighbours of the same class"),
    )


@registered("follow", "Class to class")
def classes(view: View) -> Chart:
    """Attention from class to class."""
    tables, spread = _profile(view, profiles.class_to_class)
    graph = view.run.graph
    x_title, kept = largest("Class of the source j", class_counts(graph)["nodes"], MOST_CLASSES)
    names, wanted = (
        [graph.class_names[k] for k in kept],
        np.add.outer(kept * graph.num_classes, kept),
    )
    cells = {model: table.set_index("x").reindex(wanted.ravel()) for model, table in tables.items()}
    scale = scales.RATIO.covering(table["mean"] for table in cells.values())
    x, y = categories(x_title, names), categories("Class of the target i", names, reversed=True)
    panels = []
    for model, table in cells.items():
        mean, sd = (table[column].to_numpy().reshape(wanted.shape) for column in ("mean", "sd"))
        panels.append(Panel(x, y, [Heat(mean, scale, sd)], model.title))
        y = y._replace(title="", numbered=False)
    caption = f"Mean α over uniform on edges from one class to another; blank means none. {spread}"
    return Chart(panels, caption, _profile_title(view, "attention from class to class"))


@registered("follow", "Each head")
def head_spread(view: View) -> Chart:
    """Box plots of each head's α."""
    _require_attention(view)
    marks: list[Mark] = []
    layers = {model: view.snapshot(model).layer(view.layer) for model in view.models}
    for place, (model, layer) in enumerate(layers.items()):
        for head in range(layer.heads):
            box = pairs.box_statistics(layer.ratio(head + 1))
            at = head + 0.36 * (place - (len(layers) - 1) / 2)
            low, high = profiles.spread(layer, head + 1)
            summary = [low, box["q1"], box["median"], box["q3"], high]
            marks.append(Box(model.title, model.colour, at, summary, box["mean"], 0.45, 0.3))
    x = categories("Head", range(1, max(layer.heads for layer in layers.values()) + 1))
    return Chart(
        [Panel(x, ratio_axis("α over uniform"), marks)],
        f"{_source(view)}, all edges and self-loops. Whiskers reach the 5th and 95th percentiles.",
        titles.of_attention(view, "attention by head", [view.seed], "each head"),
    )


@registered("follow", "Entropy")
def entropy(view: View) -> Chart:
    """Entropy against uniform."""
    tables, spread = _profile(view, profiles.entropy_deficit)
    means = [f"{profiles.overall(x):.3%} in {model.title}" for model, x in tables.items()]
    return Chart(
        [_by_degree(tables, Axis("Entropy below uniform", percent=True, least=(0, 0.1)))],
        f"A head's entropy is on average below uniform by {' and '.join(means)}. {spread}",
        _profile_title(view, "entropy of attention"),
    )


@registered("matter", "Gain by kind of node")
def gain(view: View) -> Chart:
    """Accuracy gain by degree and homophily."""
    seeds = view.sample_seeds if not view.has("seeds") else view.options("seed")
    interval = ", with 95% interval" if len(seeds) >= FEWEST_SEEDS else ""
    caption = (
        "Test nodes, paired over all seeds. With this many bands, one interval may miss zero "
        "by chance."
    )
    if reason := left_out("accuracy", view.pair, "gain") or left_out("comparison", view.pair):
        raise SpecError(reason)
    if not view.has("seeds"):
        if view.left == view.right:
            raise SpecError("A gain needs two models. Record a baseline too, or use beside=.")
        caption = f"Test nodes, in {view.passes(seeds)}, which gives no interval."
    name, panels = f"{view.right.title} minus {view.left.title}{interval}", []
    y = Axis("Test accuracy gain (points)", least=(-scales.GAIN.least, scales.GAIN.least))
    for by, title in {"degree": "Degree", "homophily": "Neighbours in the node's class"}.items():
        table = profiles.accuracy_gain(view.run, view.left, view.right, by, seeds)
        mean, error = 100 * table["mean"], 100 * (table["high"] - table["mean"])
        tips = [f"{100 * row.mean:+.2f} on {row.nodes} test nodes" for row in table.itertuples()]
        marks: list[Mark] = [
            Points(name, view.right.colour, table.index, mean, error, tips=tips),
            reference("No difference", [-0.5, len(table) - 0.5], [0, 0]),
        ]
        panels.append(Panel(categories(title, table["x"]), y, marks))
    return Chart(sharing_y(panels), caption, titles.of_pair(view, "accuracy gain", seeds))


@registered("explain", "Between seeds")
def stability(view: View) -> Chart:
    """How well seeds agree on α, with and without the source's degree, or on pooling."""
    _require_attention(view)
    return of_audit.stability_chart(view)


@registered("explain", "Against measured effect")
def agreement(view: View) -> Chart:
    """How well α agrees with each neighbour's effect and the true edges, or pooling with marks."""
    _require_attention(view)
    return of_audit.agreement_chart(view)
