"""A run's figures by name, so that pages, the tour, the report and exports all show the same."""

from collections.abc import Callable
from typing import NamedTuple

import plotly.graph_objects as go

from supergat.analysis import pairs, profiles
from supergat.analysis.inspect import inspect
from supergat.analysis.results import histories_of
from supergat.analysis.statistics import counted
from supergat.analysis.views import View
from supergat.errors import SpecError
from supergat.figures import attention
from supergat.figures.training import curves_figure


class Chart(NamedTuple):
    figure: go.Figure
    caption: str


def curves(view: View, accuracy: str = "val_accuracy") -> Chart:
    return Chart(
        curves_figure(histories_of(view.run, list(view.run.arms)), accuracy),
        "Mean ± one standard deviation over the seeds still training. Losses are those of the "
        "training step, with dropout; GAT's edge loss is measured but never trained.",
    )


def _require_attention(view: View) -> None:
    if not view.arms:
        raise SpecError("GCN and MLP have no attention to show.")


def boxes(view: View, quantity: str = "e") -> Chart:
    _require_attention(view)
    snapshots = [inspect(view.run, arm, view.seed) for arm in view.arms]
    table = pairs.box_table(snapshots, view.layer, quantity, view.head)
    if table.empty:
        raise SpecError("This graph has no edges, so there are no scores to compare.")
    heads = "all heads" if view.head is None or quantity == "phi" else f"head {view.head}"
    what = f"{heads} and both directions, on all edges and as many random non-edges"
    if quantity == "alpha":
        what = f"{heads}, times degree + 1. Non-edges have no α"
    return Chart(
        attention.box_figure(table, quantity, view.layer),
        f"Seed {view.seed}; averaged over {what}. The dashed line is the mean; whiskers reach "
        "1.5 box heights; at most 150 outliers a box are drawn.",
    )


def _profile(view: View, profile: profiles.Profile) -> tuple[attention.Tables, str]:
    _require_attention(view)
    seeds = profiles.profile_seeds(view.run, view.arms)
    tables = {
        arm: profiles.over_seeds(profile, view.run, arm, seeds, view.layer, view.head)
        for arm in view.arms
    }
    if any(table.empty for table in tables.values()):
        raise SpecError("This graph has too few edges, non-edges or labels for this chart.")
    return tables, f"Mean ± standard deviation over the first {counted(len(seeds), 'seed')}."


def roc(view: View) -> Chart:
    tables, spread = _profile(view, pairs.roc)
    score = "φ" if view.head is None else f"Head {view.head}'s term of φ's logit, alone,"
    edges = "training edges (so this is fit, not prediction: see Experiments)"
    if any(arm.inductive for arm in view.arms):
        edges = "all edges, including those hidden in inductive training,"
    count = len(pairs.sampled_non_edges(view.run.graph))
    caption = f"{score} on {edges} against {count:,} random non-edges. {spread}"
    return Chart(attention.roc_figure(tables), caption)


def entropy(view: View) -> Chart:
    tables, spread = _profile(view, profiles.entropy_deficit)
    means = [f"{profiles.overall(x):.3%} in {arm.title}" for arm, x in tables.items()]
    return Chart(
        attention.by_degree_figure(tables, "Entropy below uniform"),
        f"A head's entropy is on average below uniform by {' and '.join(means)}. {spread}",
    )


def same_class(view: View) -> Chart:
    tables, spread = _profile(view, profiles.same_class_share)
    shares = [f"{profiles.overall(x, 'share'):.3%} in {arm.title}" for arm, x in tables.items()]
    uniform = profiles.overall(tables[view.arms[0]], "uniform")
    return Chart(
        attention.by_degree_figure(tables, "Same-class share above uniform"),
        f"Same-class neighbours get {' and '.join(shares)} of the attention on labelled "
        f"neighbours; uniform attention would give {uniform:.3%}. {spread}",
    )


def classes(view: View) -> Chart:
    tables, spread = _profile(view, profiles.class_to_class)
    return Chart(
        attention.class_figure(tables, view.run.graph.class_names),
        f"Mean α over uniform on edges from one class to another; blank means none. {spread}",
    )


def gain(view: View) -> Chart:
    axes = {"Degree": "degree", "Neighbours in the node's class": "homophily"}
    tables = {
        title: profiles.accuracy_gain(view.run, view.left, view.right, by)
        for title, by in axes.items()
    }
    return Chart(
        attention.gain_figure(tables, view.left, view.right),
        "Test nodes, paired over all seeds. With this many bands, one interval may miss zero "
        "by chance.",
    )


CHARTS: dict[str, Callable[[View], Chart]] = {
    "curves": curves,
    "boxes": boxes,
    "roc": roc,
    "entropy": entropy,
    "same-class": same_class,
    "classes": classes,
    "gain": gain,
}


def chart(view: View, name: str) -> Chart:
    if name not in CHARTS:
        raise SpecError(f"Unknown chart {name!r}. Choose from {', '.join(CHARTS)}.")
    return CHARTS[name](view)
