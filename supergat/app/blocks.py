"""Pieces that several pages are built from."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from supergat.app import components, downloads, text
from supergat.present import headings, notation
from supergat.present.charts.elements import Chart


def chart(drawn: Chart, name: str, height: int = 400, hint: str = "", **options: Any) -> None:
    """Draw a chart with its caption and its downloads. `hint` says what a click does."""
    components.chart(drawn, f"chart-{name}", height, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{drawn.caption} {hint}")
        downloads.chart_menu(drawn, name)


def grid(rows: pd.DataFrame, **options: Any) -> None:
    """Draw rows under readable headings."""
    columns_grid(headings.shown_columns(rows), **options)


def columns_grid(columns: Iterable[headings.Shown], **options: Any) -> None:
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
    columns_grid(columns, **options)
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{title}. {headings.footnote(rows)} {alike}".replace("\n", " · "))
        downloads.table_menu(rows, name, title, notices)
