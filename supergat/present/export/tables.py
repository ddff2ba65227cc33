"""Tables as CSV, LaTeX and HTML, in which users' text stays text."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from supergat.core.errors import SpecError
from supergat.present import notation
from supergat.present.headings import Shown, compact, footnote

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")


def _inert(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def inert(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns=_inert)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        if risky := {x: _inert(x) for x in table[column].dropna().unique() if _inert(x) != x}:
            table[column] = table[column].astype(object).replace(risky)
    return table


def csv_chunks(parts: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    for number, part in enumerate(parts):
        yield inert(part).to_csv(index=False, header=not number, lineterminator="\n").encode()


def _heading_lines(column: Shown) -> list[str]:
    """Wrapped to the cells' width, so that long headings do not push the table off the page."""
    width = max(10, *map(len, column.cells), 0)
    return textwrap.wrap(column.heading, width, break_long_words=False, break_on_hyphens=False)


def latex(table: pd.DataFrame, title: str = "", notices: Sequence[str] = ()) -> str:
    """Write one tabular for the booktabs package, so that it fits inside the user's own table.

    The notices stand under it even without a title, since its numbers mislead without them.
    """
    columns, alike = compact(table)
    sides = ["r" if column.numeric else "l" for column in columns]
    headings = [_heading_lines(column) for column in columns]
    width = sum(
        max(map(len, [*lines, *x.cells])) + 2 for lines, x in zip(headings, columns, strict=True)
    )

    def across(words: str) -> list[str]:
        lines = (x for line in words.splitlines() for x in textwrap.wrap(line, max(width, 40)))
        return [rf"\multicolumn{{{len(columns)}}}{{l}}{{{notation.latex(x)}}} \\" for x in lines]

    def stacked(lines: list[str], side: str) -> str:
        words = r"\\".join(map(notation.latex, lines))
        return (
            rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{words}\end{{tabular}}"
            if lines[1:]
            else words
        )

    rows = zip(*(column.cells for column in columns), strict=True)
    lines = [
        rf"\begin{{tabular}}{{{''.join(sides)}}}",
        *across(title),
        r"\toprule",
        " & ".join(map(stacked, headings, sides)) + r" \\",
        r"\midrule",
        *(" & ".join(notation.latex(cell) or "--" for cell in row) + r" \\" for row in rows),
        r"\bottomrule",
        *across(footnote(table) if title else ""),
        *across(alike),
        *across(" ".join(notices)),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def html(table: pd.DataFrame, title: str) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{notation.html(cell)}</{tag}>' for cell in cells)}</tr>"

    columns, alike = compact(table)
    caption = notation.html(f"{title}. {footnote(table)} {alike}".replace("\n", " · "))
    body = "".join(row("td", x) for x in zip(*(column.cells for column in columns), strict=True))
    header = row("th", (column.heading for column in columns))
    return f'<table><caption class="caption">{caption}</caption>{header}{body}</table>'


def table_bytes(
    table: pd.DataFrame, kind: str, title: str = "", notices: Sequence[str] = ()
) -> bytes:
    """A CSV file has the raw columns and no title, as programs read it."""
    if kind not in ("csv", "tex"):
        raise SpecError(f"A table is saved as .csv or .tex, not .{kind}.")
    return latex(table, title, notices).encode() if kind == "tex" else b"".join(csv_chunks([table]))
