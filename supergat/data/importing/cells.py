"""Cells as text and as numbers."""

import json
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

NUMBER = re.compile(r"[+\-−]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
MAY_BE_WORDS = {"na", "none"}  # North America, or no side effect
MISSING = {
    *("", "?", "-", "–", "—", "--", "."),
    *("n/a", "#n/a", "#na", "<na>", "nan", "null", "\\n"),  # as databases and spreadsheets write it
    *MAY_BE_WORDS,
}
ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # of a spreadsheet
UNSAVED = "(formula without a value)"
_MISSING = pa.array(sorted(MISSING), pa.large_string())


def tidy(text: str) -> str:
    """Compose accents with their letters, and make no-break spaces plain."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def loosely(value: str) -> str:
    """Remove what slips in as people type: letter case, width, a closing period or .0."""
    value = unicodedata.normalize("NFKC", value).casefold()
    return re.sub(r"(?<=\d)[.,]0+$|(?<=\w)\.$", "", value)


def cell_text(value: Any) -> str:
    """Write a value as a person would have typed it."""
    if isinstance(value, list):
        if not value:
            return ""
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if not isinstance(value, str) and pd.isna(value) is True:
        return ""
    return tidy(str(value)).strip()


def typed(column: pd.Series) -> pd.Series:
    """Make the values that a reader found into numbers, lists, categories or else text."""
    kind = pd.api.types.infer_dtype(column)
    if kind == "integer" and column.dropna().abs().max() < 2**63:
        return column.astype("Int64")
    if kind in ("floating", "mixed-integer-float", "decimal"):
        return column.astype(float)
    if kind == "string":
        words = column.astype("str").fillna("")
        if words.str.isascii().all():  # so there is nothing to tidy
            return words.str.strip()
    if kind.startswith("mixed") and any(isinstance(cell, list) for cell in column):
        return column
    words = pd.Series(map(cell_text, column.tolist()), column.index, "str")
    if kind == "categorical":
        return words.astype("category")
    return words


def as_text(column: pd.Series) -> pd.Series:
    """Return a column as text, with "" for what is missing."""
    if column.dtype == object:
        column = typed(column)
    if column.dtype.kind in "if":
        numbers = column.to_numpy(float, na_value=0)
        if (abs(numbers) < 2**53).all() and not (numbers % 1).any():  # ids come by the million
            digits = pa.array(column).cast("int64").cast("string")
            column = pd.Series(digits, column.index, "str")
    if not isinstance(column.dtype, pd.StringDtype):
        return pd.Series(map(cell_text, column.tolist()), column.index, "str")
    return column.fillna("")


def all_cells(frame: pd.DataFrame) -> pd.Series:
    """Return a frame's cells as text, one column after another."""
    return as_text(frame.melt()["value"])


def counting(first: int, length: int) -> pd.Series:
    """Return consecutive whole numbers as text."""
    return as_text(pd.Series(np.arange(first, first + length)))


def positions(words: Any, among: Any) -> np.ndarray:
    """Return where each word first stands in `among`, or -1."""
    # pandas takes many times as long as Arrow.
    words = pa.array(words).cast(pa.large_string())
    among = pa.array(among).cast(pa.large_string())
    return np.asarray(pc.index_in(words, among).fill_null(-1))


def _parsed(words: pa.Array) -> np.ndarray | None:
    """Return the words as numbers, or None unless all of them are."""
    plain = pc.replace_substring(pc.replace_substring(words, ",", "."), "−", "-")
    try:
        return np.asarray(plain.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _as_arrow_text(column: pd.Series) -> pa.Array:
    """Return a column as one array of text, with "" for what is missing."""
    if not isinstance(column.dtype, pd.StringDtype) and column.dtype.kind not in "if":
        column = as_text(column)
    words = pa.array(column.array).cast(pa.large_string())
    if isinstance(words, pa.ChunkedArray):
        words = words.combine_chunks()
    if words.null_count:
        return words.fill_null("")
    return words


class Cells:
    """A column's different values, and each row's place among them.

    Attributes:
        distinct: The different values as text, in the order of their first row.
        codes: [row], its place in `distinct`.
        present: Those of `distinct` that do not stand for a missing value.
        filled: [row], whether its value is present.
        variety: The share of filled rows that bring a new value, which is 1 if none repeats.
        numbers: [row], with NaN where missing, or None unless all present values are numbers.
        has_fractions: Whether they are numbers, and not all whole.
        counts_rows: Whether they count the rows from 0 or 1.
    """

    def __init__(self, column: pd.Series) -> None:
        self.dtype = column.dtype
        encoded = _as_arrow_text(column).dictionary_encode()
        self.codes = np.asarray(encoded.indices)
        self.distinct = encoded.dictionary
        is_present = ~np.asarray(pc.is_in(pc.utf8_lower(self.distinct), _MISSING))
        self.present = self.distinct.filter(is_present)
        self.filled = is_present[self.codes]
        self.variety = len(self.present) / max(self.filled.sum(), 1)
        self.numbers: np.ndarray | None = None
        self.has_fractions = False
        self.counts_rows = False
        values = _parsed(self.present)
        if values is not None:
            by_code = np.full(len(self.distinct), np.nan)
            by_code[is_present] = values
            self.numbers = by_code[self.codes]
            self.has_fractions = bool(np.modf(values)[0].any())
            if len(values) == len(column) > 0 and values[0] in (0, 1):
                self.counts_rows = np.array_equal(values[:-1] + 1, values[1:])

    def match(self, pattern: str) -> np.ndarray:
        """Return, for each present value, whether the whole of it matches the pattern."""
        return np.asarray(pc.match_substring_regex(self.present, f"^(?:{pattern})$"))
