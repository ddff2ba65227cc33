"""The charts of how a model's scores tell edges from non-edges."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from supergat.analysis.attention import pairs
from supergat.analysis.views import View
from supergat.core.words import sentences
from supergat.present import titles
from supergat.present.charts.axes import BASELINE_LINES, categories, ratio_axis
from supergat.present.charts.curves import mean_lines
from supergat.present.charts.elements import (
    Axis,
    Box,
    Chart,
    Element,
    Line,
    Panel,
    Points,
    reference,
    sharing_y,
)
from supergat.present.charts.of_profiles import one_pass_words, spread_words
from supergat.present.findings.edges import box_table, scored
from supergat.present.findings.tables import profile_tables, require_attention
from supergat.present.palette import NEUTRAL
from supergat.runs.model import arms_of

QUANTITIES = {
    "e": Axis("Score e", span=math.log(2)),  # the difference that doubles α
    "alpha": ratio_axis("α over uniform"),
    "phi": Axis("Edge probability φ", least=(0, 1)),
}
_MATCHED = "Degree-matched ones join nodes that are as well-connected as the ends of edges."
BOX_WORDS = "The dashed line is the mean; whiskers reach 1.5 box heights."
_THINNED = (
    f"A box with more than {pairs.MOST_OUTLIERS_DRAWN} outliers shows only that many, evenly "
    "spaced by rank, with both extremes."
)


def thinning_words(table: pd.DataFrame) -> str:
    """Say how outliers were thinned, or return "" if a `box_table` has all of them."""
    return _THINNED if table["is_thinned"].any() else ""


def box_with_outliers(
    row: Any, name: str, colour: str, place: float, width: float
) -> list[Element]:
    """Draw one row of a `box_table`."""
    summary = (row.low, row.q1, row.median, row.q3, row.high)
    opacity = 0.45 if row.group == "Edges" else 0.1
    at = [place] * len(row.outliers)
    return [
        Box(name, colour, place, summary, row.mean, opacity, width),
        Points(name, colour, at, row.outliers, size=5, opacity=0.45),
    ]


def _box_elements(view: View, table: pd.DataFrame) -> list[Element]:
    """Return a box and its outliers for each row of a `box_table`."""
    elements: list[Element] = []
    for place, row in enumerate(table.itertuples()):
        model = row.model
        name = model.phi_title_in(view.layer) if view.quantity == "phi" else model.title
        elements += box_with_outliers(row, name, model.colour, place, width=0.55)
    return elements


def _box_caption(view: View, table: pd.DataFrame) -> str:
    """Say what the box plots are of, and how to read them."""
    heads = "all heads" if view.head is None or view.quantity == "phi" else f"head {view.head}"
    if view.quantity == "alpha":
        what = f"{heads}, times the number of edges into the node. Non-edges have no α."
    else:
        what = f"{heads} and both directions, on all edges and as many non-edges. {_MATCHED}"
    if view.quantity == "e":
        what += " A difference of 0.69 doubles α."
    opening = f"{one_pass_words(view)}; averaged over {what}"
    return sentences(opening, BOX_WORDS, thinning_words(table))


def boxes(view: View, matched: bool = True) -> Chart:
    """Draw the paper's Figure 2, with or without the degree-matched non-edges."""
    require_attention(view)
    quantity = view.quantity
    if quantity != "alpha":
        view = scored(view)
    table = box_table(view)
    if not matched:
        table = table[table["group"] != pairs.MATCHED]
    x_title = "Node pairs"
    if thinning_words(table):  # slides, notebooks and untitled files have no caption
        x_title += f" (outliers thinned to {pairs.MOST_OUTLIERS_DRAWN} a box)"
    x = categories(x_title, table["group"], 10)
    y = QUANTITIES[quantity]._replace(title=f"{QUANTITIES[quantity].title}, layer {view.layer}")
    subject = "attention on edges and self-loops" if quantity == "alpha" else "edges and non-edges"
    title = titles.of_attention(
        view, subject, [view.seed], "all heads" if quantity == "phi" else ""
    )
    return Chart([Panel(x, y, _box_elements(view, table))], _box_caption(view, table), title)


def _with_aucs(title: str, key: Any, by_panel: Sequence[dict[Any, pd.DataFrame]]) -> str:
    """Return a curve's name in the legend, with its AUC in each panel."""
    aucs = (f"{tables[key].auc.mean():.3f}" for tables in by_panel)
    return f"{title}, AUC {' and '.join(aucs)}"


def _roc_caption(view: View) -> str:
    """Say what the ROC curves rank, and on which pairs."""
    score = "φ" if view.head is None else f"Head {view.head}'s term of φ's logit, alone,"
    edges = "training edges (so this is fit, not prediction: see Experiments)"
    if any(arm.inductive for arm in arms_of(view.models)):
        edges = "all edges, including those hidden in inductive training,"
    count = len(pairs.sampled_non_edges(view.run.graph))
    return f"{score} on {edges} against {count:,} non-edges. {_MATCHED} {spread_words(view)}"


def roc(view: View) -> Chart:
    """Draw the ROC curves of φ against random non-edges, and against degree-matched ones."""
    view = scored(view)
    graph = view.run.graph
    headings = {False: "Random non-edges"}  # by whether they are matched
    if len(pairs.sampled_non_edges(graph, True)):
        headings[True] = "Degree-matched non-edges"
    of_models = [profile_tables(view, pairs.ROCS[matched]) for matched in headings]
    of_baselines = [pairs.baseline_rocs(graph, matched) for matched in headings]
    x = Axis("Non-edges taken for edges", percent=True)
    y = Axis("Edges found", percent=True, least=(0, 1))
    panels = []
    for heading, tables, baselines in zip(headings.values(), of_models, of_baselines, strict=True):
        elements: list[Element] = []
        for model, line in zip(tables, mean_lines(tables), strict=True):
            name = _with_aucs(model.phi_title_in(view.layer), model, of_models)
            elements.append(line._replace(name=name))
        for baseline, table in baselines.items():
            title, dash = BASELINE_LINES[baseline]
            name = _with_aucs(title, baseline, of_baselines)
            elements.append(Line(name, NEUTRAL, table["x"], table["value"], dash=dash))
        elements.append(reference("Chance", [0, 1], [0, 1]))
        panels.append(Panel(x, y, elements, heading))
    title = titles.of_attention(view, "how well φ finds edges", view.sample_seeds)
    return Chart(sharing_y(panels), _roc_caption(view), title)
