"""Pieces that several pages are built from."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from supergat.analysis.results import Verdict
from supergat.analysis.statistics import points
from supergat.analysis.views import View
from supergat.figures.marks import Chart
from supergat.ui import components, current, downloads, text


def header(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        current.describe(view.run)
        downloads.run_menu(view)


def chart(drawn: Chart, name: str, height: int = 400, **options: Any) -> None:
    """A chart with its caption and its downloads."""
    components.chart(drawn, f"chart-{name}", height, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(drawn.caption or " ")
        downloads.chart_buttons(drawn, name)


def table(rows: pd.DataFrame, name: str, **options: Any) -> None:
    """A table with its downloads."""
    numbers = {c: st.column_config.NumberColumn(format="%.4g") for c in rows.select_dtypes(float)}
    st.dataframe(rows, hide_index=True, column_config=numbers, placeholder="", **options)
    with st.container(horizontal=True, horizontal_alignment="right"):
        downloads.table_buttons(rows, name)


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
