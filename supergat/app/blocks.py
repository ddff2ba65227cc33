"""Pieces that several pages are built from."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from supergat.analysis.baselines import floors
from supergat.analysis.results.tables import mean_auc
from supergat.analysis.results.verdict import Verdict
from supergat.analysis.views import View
from supergat.app import components, current, downloads, state, text
from supergat.core.words import counted, percent, points
from supergat.models.samplers.registry import SAMPLERS
from supergat.present import headings, notation, titles
from supergat.present.charts.elements import Chart
from supergat.runs.model import having
from supergat.runs.run import Run
from supergat.store import runs

FIGURES_IN_A_ROW = 5


def run_picker(run: Run, width: int = 330) -> None:
    """Draw a picker of the user's own runs, newest first, and then the examples."""
    names = {}
    for listing in current.listed_runs():
        if listing.opens:
            date = "" if listing.id in runs.EXAMPLES else f" ({listing.when})"
            names[listing.id] = listing.name + date
    names.setdefault(run.id, run.name)
    state.control(
        st.selectbox,
        "Run",
        "run",
        run.id,
        state.open_run,
        options=list(names),
        format_func=lambda run_id: notation.unicode(names[run_id]),
        label_visibility="collapsed",
        width=width,
    )


def _supervision_slider(view: View) -> None:
    """Draw a slider on which each stop is a trained model; there is nothing between them."""
    run = view.run
    symbol, meaning = headings.SLIDERS[run.varied]
    explanation = f"{meaning}. Each stop is a model of this run; the sidebar trains new ones."
    st.markdown(text.literal(f"Showing {symbol}"), width="content", help=explanation)
    state.control(
        st.select_slider,
        "Trained supervision",
        "lambda-e",
        view.right,
        lambda model: current.change(right=model),
        options=run.series_of(view.right),
        format_func=lambda model: f"{run.stop_of(model):g}",
        label_visibility="collapsed",
    )


def _non_edges_switch(view: View) -> None:
    """Draw a switch between the series of models that were trained with different non-edges."""
    run = view.run
    shown_series = run.series_of(view.right)
    shown_kind = next(kind for kind, series in run.series.items() if series == shown_series)

    def switch(kind: str) -> None:
        stop = run.stop_of(view.right)
        nearest = min(run.series[kind], key=lambda model: abs(run.stop_of(model) - stop))
        current.change(right=nearest)

    st.markdown("Non-edges", width="content")
    state.control(
        st.segmented_control,
        "Non-edges",
        "negatives",
        shown_kind,
        switch,
        options=list(run.series),
        format_func=lambda kind: SAMPLERS[kind].label,
        label_visibility="collapsed",
    )


def _about_the_pair(view: View) -> str:
    """Say in one line what the two models in view were trained on, and how."""
    run = view.run
    seeds = counted(len(view.options("seed")), "seed")
    sources = [seeds if model.has("seeds") else "recorded" for model in view.pair]
    facts = [run.graph.title, *dict.fromkeys(sources)]
    if run.stopped:
        facts.append("stopped early")
    facts.append(run.settings_line(view.pair))
    return " · ".join(filter(None, facts))


def header(view: View) -> None:
    """Draw a page's top row: the run's picker, its slider or its facts, and Export."""
    run = view.run
    has_switch = len(run.series) > 1
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="header"):
        run_picker(run, 215 if has_switch else 330)
        if run.series_of(view.right):
            _supervision_slider(view)
            if has_switch:
                _non_edges_switch(view)
        else:
            text.remark(_about_the_pair(view))
        downloads.run_menu(view)


def chart(drawn: Chart, name: str, height: int = 400, hint: str = "", **options: Any) -> None:
    """Draw a chart with its caption and its downloads. `hint` says what a click does."""
    components.chart(drawn, f"chart-{name}", height, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{drawn.caption} {hint}")
        downloads.chart_menu(drawn, name)


def grid(rows: pd.DataFrame, **options: Any) -> None:
    """Draw rows under readable headings."""
    _grid(headings.shown_columns(rows), **options)


def _grid(columns: Iterable[headings.Shown], **options: Any) -> None:
    """Draw columns as a table. Those with a number format stay numbers, and so sort rightly."""
    cells = {}
    formats = {}
    for column in columns:
        name = notation.unicode(column.heading)
        if column.pattern:
            cells[name] = column.values
            formats[name] = st.column_config.NumberColumn(format=column.pattern)
        else:
            cells[name] = [notation.unicode(cell) for cell in column.cells]
            formats[name] = st.column_config.Column(alignment="right" if column.numeric else "left")
    st.dataframe(cells, hide_index=True, column_config=formats, placeholder="", **options)


def table(
    rows: pd.DataFrame, name: str, title: str, notices: Sequence[str] = (), **options: Any
) -> None:
    """Draw a table with its downloads. `title` is from `present.titles`."""
    columns, alike = headings.compact(rows)
    _grid(columns, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{title}. {headings.footnote(rows)} {alike}".replace("\n", " · "))
        downloads.table_menu(rows, name, title, notices)


def headline_numbers(view: View, result: Verdict) -> None:
    """Show the pair's main figures, with a line on where they come from."""
    run = view.run
    if having("accuracy", view.pair):
        figures = [
            *_accuracies(view, result),
            *_difference(view, result),
            *_roc_auc(view),
            *_floors(run),
        ]
        columns = st.columns(max(FIGURES_IN_A_ROW, len(figures)))
        for column, figure in zip(columns, figures, strict=False):
            column.metric(figure.label, figure.value, help=figure.explanation)
    # Without a slider, the header has given the settings.
    settings = run.settings_line(view.pair) if run.series_of(view.right) else ""
    facts = (run.graph.title, settings, run.graph.split_note, titles.origin(run))
    text.remark(" · ".join(filter(None, facts)))


class _Figure(NamedTuple):
    """One of the headline numbers. Its label and explanation are Markdown."""

    label: str
    value: str
    explanation: str


def _accuracies(view: View, result: Verdict) -> Iterator[_Figure]:
    """Yield the test accuracy of each model in view that has one."""
    accuracies = dict(zip((view.left, view.right), result.accuracy, strict=True))
    for model in having("accuracy", accuracies):
        if model.has("curves"):
            explanation = "Mean test accuracy at the epoch that validation chose."
        else:
            explanation = "Test accuracy as recorded."
        yield _Figure(text.literal(model.title), percent(accuracies[model]), explanation)


def _difference(view: View, result: Verdict) -> Iterator[_Figure]:
    """Yield the right model's gain over the left, if the two can be compared."""
    gain = result.difference
    if not (math.isfinite(gain.mean) and len(view.pair) > 1 and view.has("comparison")):
        return
    if view.has("seeds"):
        explanation = (
            "Right minus left, paired by seed, with half the 95% interval. It covers the luck of "
            "seeds on this one split; the Random splits experiment covers the luck of the split."
        )
    else:
        explanation = "Right minus left. One recorded pass gives no interval."
    margin = f" ± {100 * (gain.high - gain.mean):.2f}" if gain.has_interval else ""
    yield _Figure("Difference, points", points(gain.mean) + margin, explanation)


def _roc_auc(view: View) -> Iterator[_Figure]:
    """Yield the pair's ROC AUCs as one figure, if the right model has one."""
    aucs = [mean_auc(view.run, model, view.options("seed"), "roc_auc") for model in view.pair]
    if math.isnan(aucs[-1]):
        return
    explanation = (
        "How often a test graph of one class is ranked above one of the other. "
        f"{titles.names(view.pair)}, in that order."
    )
    listed = " · ".join(f"{auc:.2f}" for auc in aucs if not math.isnan(auc))
    yield _Figure("ROC AUC", listed, text.literal(explanation))


def _floors(run: Run) -> Iterator[_Figure]:
    for baseline, floor in reversed(floors(run.graph).items()):
        yield _Figure(baseline.title, run.metric.format(floor), baseline.explanation)
