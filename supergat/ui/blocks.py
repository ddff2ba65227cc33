"""Pieces that several pages are built from."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from supergat.analysis.results import Verdict
from supergat.analysis.statistics import points
from supergat.analysis.views import View
from supergat.figures import headings, notation
from supergat.figures.marks import Chart
from supergat.ui import components, current, downloads, text


def header(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        current.describe(view.run)
        downloads.run_menu(view)


def chart(drawn: Chart, name: str, height: int = 400, hint: str = "", **options: Any) -> None:
    """A chart with its caption and its downloads. `hint` says what a click does."""
    components.chart(drawn, f"chart-{name}", height, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{drawn.caption} {hint}")
        downloads.chart_menu(drawn, name)


def grid(rows: pd.DataFrame, **options: Any) -> None:
    """Rows under readable headings."""
    cells, formats = {}, {}
    for column in headings.shown_columns(rows):
        name = notation.unicode(column.heading)
        if column.pattern:
            cells[name] = column.values
            formats[name] = st.column_config.NumberColumn(format=column.pattern)
        else:
            cells[name] = [notation.unicode(cell) for cell in column.cells]
            formats[name] = st.column_config.Column(alignment="right" if column.numeric else "left")
    st.dataframe(cells, hide_index=True, column_config=formats, placeholder="", **options)


def table(rows: pd.DataFrame, name: str, title: str, **options: Any) -> None:
    """A table with its downloads. `title` is from `figures.titles`."""
    grid(rows, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{title}. {headings.footnote(rows)}".replace("\n", " · "))
        downloads.table_menu(rows, name, title)


def headline_numbers(view: View, result: Verdict) -> None:
    columns = st.columns(4)
    for column, arm, accuracy in zip(
        columns, (view.left, view.right), result.accuracy, strict=False
    ):
        explanation = "Mean test accuracy at the epoch that validation chose."
        column.metric(text.literal(arm.title), f"{accuracy:.1%}", help=explanation)
    gain = result.difference
    margin = f" ± {100 * (gain.high - gain.mean):.2f}" if math.isfinite(gain.high) else ""
    explanation = "Right minus left, paired by seed, with half the 95% interval."
    columns[2].metric("Difference, points", points(gain.mean) + margin, help=explanation)
    if not any(map(math.isnan, result.auc)):
        columns[3].metric(
            "Edge AUC",
            "{:.2f} → {:.2f}".format(*result.auc),
            help="How well first-layer φ ranks the graph's edges above non-edges; 0.5 is chance. "
            "GAT's φ is a probe fitted afterwards.",
        )
