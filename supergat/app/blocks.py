"""Pieces that several pages are built from."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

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


def run_picker(run: Run, width: int = 330) -> None:
    """The user's own runs, newest first, then the examples."""
    listed = [x for x in current.listed_runs() if x.opens]
    names = {x.id: x.name if x.id in runs.EXAMPLES else f"{x.name} ({x.when})" for x in listed}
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


def _trained_choices(view: View) -> None:
    """Each stop is a trained model; there is nothing between them."""
    run, (symbol, meaning) = view.run, headings.SLIDERS[view.run.varied]
    explanation = f"{meaning}. Each stop is a model of this run; the sidebar trains new ones."
    st.markdown(text.literal(f"Showing {symbol}"), width="content", help=explanation)
    series = run.series_of(view.right)
    state.control(
        st.select_slider,
        "Trained supervision",
        "lambda-e",
        view.right,
        lambda model: current.change(right=model),
        options=series,
        format_func=lambda model: f"{run.stop_of(model):g}",
        label_visibility="collapsed",
    )
    if len(kinds := run.series) < 2:
        return

    def switch(kind: str) -> None:
        stop = run.stop_of(view.right)
        current.change(right=min(kinds[kind], key=lambda x: abs(run.stop_of(x) - stop)))

    st.markdown("Non-edges", width="content")
    state.control(
        st.segmented_control,
        "Non-edges",
        "negatives",
        next(kind for kind in kinds if kinds[kind] == series),
        switch,
        options=list(kinds),
        format_func=lambda kind: SAMPLERS[kind].label,
        label_visibility="collapsed",
    )


def header(view: View) -> None:
    run = view.run
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="header"):
        run_picker(run, 330 if len(run.series) < 2 else 215)
        if run.series_of(view.right):
            _trained_choices(view)
        else:
            seeds = counted(len(view.options("seed")), "seed")
            sources = (seeds if model.has("seeds") else "recorded" for model in view.pair)
            facts = [run.graph.title, *dict.fromkeys(sources), "stopped early" * run.stopped]
            facts.append(run.settings_line(view.pair))
            text.remark(" · ".join(filter(None, facts)))
        downloads.run_menu(view)


def chart(drawn: Chart, name: str, height: int = 400, hint: str = "", **options: Any) -> None:
    """A chart with its caption and its downloads. `hint` says what a click does."""
    components.chart(drawn, f"chart-{name}", height, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{drawn.caption} {hint}")
        downloads.chart_menu(drawn, name)


def grid(rows: pd.DataFrame, **options: Any) -> None:
    """Rows under readable headings."""
    _grid(headings.shown_columns(rows), **options)


def _grid(columns: Iterable[headings.Shown], **options: Any) -> None:
    cells, formats = {}, {}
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
    """A table with its downloads. `title` is from `figures.titles`."""
    columns, alike = headings.compact(rows)
    _grid(columns, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{title}. {headings.footnote(rows)} {alike}".replace("\n", " · "))
        downloads.table_menu(rows, name, title, notices)


def headline_numbers(view: View, result: Verdict) -> None:
    run = view.run
    if having("accuracy", view.pair):
        _accuracies(view, result)
    settings = run.settings_line(view.pair) * bool(run.series_of(view.right))
    facts = (run.graph.title, settings, run.graph.split_note, titles.origin(run))
    text.remark(" · ".join(filter(None, facts)))


def _accuracies(view: View, result: Verdict) -> None:
    run, gain = view.run, result.difference
    columns = iter(st.columns(5))
    accuracies = dict(zip((view.left, view.right), result.accuracy, strict=True))
    for model in having("accuracy", accuracies):
        explanation = "Mean test accuracy at the epoch that validation chose."
        explanation = explanation if model.has("curves") else "Test accuracy as recorded."
        next(columns).metric(
            text.literal(model.title), percent(accuracies[model]), help=explanation
        )
    margin = f" ± {100 * (gain.high - gain.mean):.2f}" if gain.has_interval else ""
    explanation = (
        "Right minus left, paired by seed, with half the 95% interval. It covers the luck of seeds "
        "on this one split; the Random splits experiment covers the luck of the split."
    )
    if not view.has("seeds"):
        explanation = "Right minus left. One recorded pass gives no interval."
    if math.isfinite(gain.mean) and view.pair[1:] and view.has("comparison"):
        next(columns).metric("Difference, points", points(gain.mean) + margin, help=explanation)
    if not math.isnan((aucs := _roc_aucs(view))[-1]):
        explanation = "How often a test graph of one class is ranked above one of the other. "
        explanation += f"{titles.names(view.pair)}, in that order."
        listed = " · ".join(f"{x:.2f}" for x in aucs if not math.isnan(x))
        next(columns).metric("ROC AUC", listed, help=text.literal(explanation))
    for baseline, floor in reversed(floors(run.graph).items()):
        next(columns).metric(baseline.title, run.metric.format(floor), help=baseline.explanation)


def _roc_aucs(view: View) -> list[float]:
    return [mean_auc(view.run, model, view.options("seed"), "roc_auc") for model in view.pair]
