"""The row of large figures under Compare's first screen."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import streamlit as st

from supergat.analysis.baselines import floors
from supergat.analysis.results.tables import mean_auc
from supergat.analysis.results.verdict import Verdict
from supergat.analysis.views import View
from supergat.app import text
from supergat.core.words import sentences
from supergat.present import titles
from supergat.runs.model import having
from supergat.runs.run import Run

FIGURES_IN_A_ROW = 5


class _Figure(NamedTuple):
    """One of the figures. Its label and explanation are Markdown."""

    label: str
    value: str
    explanation: str


def _results(view: View, verdict: Verdict) -> Iterator[_Figure]:
    """Yield the test result of each model in view that has one."""
    metric = view.run.metric
    results = dict(zip((view.left, view.right), verdict.results, strict=True))
    for model in having("accuracy", results):
        if model.has("curves"):
            explanation = f"Mean test {metric.title} at the epoch that validation chose."
        else:
            explanation = f"Test {metric.title} as recorded."
        label = model.title if metric.is_percentage else f"{model.title}'s {metric.title}"
        explanation = sentences(explanation, titles.direction(metric))
        yield _Figure(text.literal(label), metric.format(results[model]), explanation)


def _difference(view: View, verdict: Verdict) -> Iterator[_Figure]:
    """Yield the right model's result minus the left one's, if the two can be compared."""
    metric = view.run.metric
    difference = verdict.difference
    if not (math.isfinite(difference.mean) and len(view.pair) > 1 and view.has("comparison")):
        return
    if view.has("seeds"):
        explanation = (
            "Right minus left, paired by seed, with half the 95% interval. It covers the luck of "
            "seeds on this one split; the Several splits experiment covers the luck of the split."
        )
    else:
        explanation = "Right minus left. One recorded pass gives no interval."
    if metric.direction < 0:
        explanation += " Below zero, the right model is better."
    value = metric.format_difference(difference.mean)
    if difference.has_interval_in(metric):
        margin = metric.format_difference(difference.high - difference.mean)
        value += f" ± {margin.removeprefix('+')}"
    yield _Figure(metric.with_difference_unit("Difference"), value, explanation)


def _roc_auc(view: View) -> Iterator[_Figure]:
    """Yield the pair's ROC AUCs as one figure, if the right model has one beside its metric."""
    aucs = [mean_auc(view.run, model, view.options("seed"), "roc_auc") for model in view.pair]
    if math.isnan(aucs[-1]) or view.run.metric.name == "roc_auc":
        return
    explanation = (
        f"How often a test {view.run.graph.task.unit} of one class is ranked above one of the "
        f"other. {titles.names(view.pair)}, in that order."
    )
    listed = " · ".join(f"{auc:.2f}" for auc in aucs if not math.isnan(auc))
    yield _Figure("ROC AUC", listed, text.literal(explanation))


def _floors(run: Run) -> Iterator[_Figure]:
    for baseline, floor in reversed(floors(run.graph).items()):
        yield _Figure(baseline.title, run.metric.format(floor), baseline.explanation)


def show(view: View, verdict: Verdict) -> None:
    """Show the pair's main figures, with a line on where they come from."""
    run = view.run
    if having("accuracy", view.pair):
        figures = [
            *_results(view, verdict),
            *_difference(view, verdict),
            *_roc_auc(view),
            *_floors(run),
        ]
        columns = st.columns(max(FIGURES_IN_A_ROW, len(figures)))
        for column, figure in zip(columns, figures, strict=False):
            column.metric(figure.label, figure.value, help=figure.explanation)
    settings = run.settings_line(view.pair)
    text.remark(titles.dotted(run.graph.title, settings, run.graph.split_note, titles.origin(run)))
