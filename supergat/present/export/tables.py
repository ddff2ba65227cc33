"""Tables as CSV, LaTeX and HTML, in which users' text stays text."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from supergat.core.errors import SpecError
from supergat.present import notation
from supergat.present.headings import Shown, compact, footnote

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")  # how a spreadsheet's formula starts


def _inert(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table in which no heading or cell can run as a formula."""
    table = table.rename(columns=_inert)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        values = table[column].dropna().unique()
        replacements = {value: _inert(value) for value in values if _inert(value) != value}
        if replacements:
            table[column] = table[column].astype(object).replace(replacements)
    return table


def csv_chunks(parts: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """Yield one CSV file in pieces, from the parts of a table."""
    for number, part in enumerate(parts):
        yield inert(part).to_csv(index=False, header=number == 0, lineterminator="\n").encode()


def _heading_lines(column: Shown) -> list[str]:
    """Wrap a heading to its cells' width, or long ones would push the table off the page."""
    width = max(10, *map(len, column.cells), 0)
    return textwrap.wrap(column.heading, width, break_long_words=False, break_on_hyphens=False)


def stacked(lines: list[str], side: str, level: str = "b") -> str:
    """Write lines as one LaTeX cell, whose bottom or top ("t") line is level with its row."""
    words = r"\\".join(map(notation.latex, lines))
    if len(lines) <= 1:
        return words
    return rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{words}\end{{tabular}}"


def _rows(columns: list[Shown]) -> Iterator[tuple[str, ...]]:
    return zip(*(column.cells for column in columns), strict=True)


def latex(table: pd.DataFrame, title: str = "", notices: Sequence[str] = ()) -> str:
    """Write one tabular for the booktabs package, so that it fits inside the user's own table.

    The notices stand under it even without a title, since its numbers mislead without them.
    """
    columns, alike = compact(table)
    sides = ["r" if column.numeric else "l" for column in columns]
    headings = [_heading_lines(column) for column in columns]
    widths = [
        max(map(len, [*lines, *column.cells])) + 2
        for lines, column in zip(headings, columns, strict=True)
    ]
    width = max(sum(widths), 40)  # in letters

    def across(words: str) -> list[str]:
        lines = [line for part in words.splitlines() for line in textwrap.wrap(part, width)]
        start = rf"\multicolumn{{{len(columns)}}}{{l}}"
        return [rf"{start}{{{notation.latex(line)}}} \\" for line in lines]

    def row(cells: Iterable[str]) -> str:
        return " & ".join(notation.latex(cell) or "--" for cell in cells) + r" \\"

    lines = [
        rf"\begin{{tabular}}{{{''.join(sides)}}}",
        *across(title),
        r"\toprule",
        " & ".join(map(stacked, headings, sides)) + r" \\",
        r"\midrule",
        *map(row, _rows(columns)),
        r"\bottomrule",
        *across(footnote(table) if title else ""),
        *across(alike),
        *across(" ".join(notices)),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def html(table: pd.DataFrame, title: str) -> str:
    """Write a table as HTML, with its title and notes as the caption."""

    def row(tag: str, cells: Iterable[str]) -> str:
        tagged = (f"<{tag}>{notation.html(cell)}</{tag}>" for cell in cells)
        return f"<tr>{''.join(tagged)}</tr>"

    columns, alike = compact(table)
    caption = notation.html(f"{title}. {footnote(table)} {alike}".replace("\n", " · "))
    header = row("th", (column.heading for column in columns))
    body = "".join(row("td", cells) for cells in _rows(columns))
    return f'<table><caption class="caption">{caption}</caption>{header}{body}</table>'


def table_bytes(
    table: pd.DataFrame, kind: str, title: str = "", notices: Sequence[str] = ()
) -> bytes:
    """Write a table as a file with the ending `kind`."""
    if kind == "tex":
        return latex(table, title, notices).encode()
    if kind == "csv":  # programs read it, so it has the raw columns and no title
        return b"".join(csv_chunks([table]))
    raise SpecError(f"A table is saved as .csv or .tex, not .{kind}.")
