"""Tables as CSV and LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from supergat.errors import SpecError

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # these would be read as options of a line break
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": " ",
    "λ": r"$\lambda$",
    "α": r"$\alpha$",
    "φ": r"$\phi$",
}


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


def _latex_cell(value: Any) -> str:
    if pd.isna(value):
        return "--"
    if isinstance(value, float):
        return f"${value:.4g}$" if abs(value) >= 1e-4 or not value else f"{value:.3g}"
    return str(value).translate(str.maketrans(_LATEX))


def latex(table: pd.DataFrame) -> str:
    """A tabular for the booktabs package."""
    numeric = set(table.select_dtypes("number"))
    alignment = "".join("r" if column in numeric else "l" for column in table)
    rows = [table.columns, *table.itertuples(index=False)]
    header, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in rows)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def table_bytes(table: pd.DataFrame, kind: str) -> bytes:
    if kind not in ("csv", "tex"):
        raise SpecError(f"A table is saved as .csv or .tex, not .{kind}.")
    return latex(table).encode() if kind == "tex" else b"".join(csv_chunks([table]))
