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
MISSING = {"", "?", "-", "–", "—", "--", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}
MISSING |= {"\\n", "#na"}  # as databases and spreadsheets write it
ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # of a spreadsheet
UNSAVED = "(formula without a value)"
_MISSING = pa.array(sorted(MISSING), pa.large_string())


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def loosely(value: str) -> str:
    """Without what slips in as people type: letter case, width, a closing period or .0."""
    value = unicodedata.normalize("NFKC", value).casefold()
    return re.sub(r"(?<=\d)[.,]0+$|(?<=\w)\.$", "", value)


def cell_text(value: Any) -> str:
    """A value as a person would have typed it."""
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return tidy(str(value)).strip() if isinstance(value, str) or pd.isna(value) is not True else ""


def typed(column: pd.Series) -> pd.Series:
    """Numbers, lists, categories or else text, from the values that a reader found."""
    kind = pd.api.types.infer_dtype(column)
    if kind == "integer" and column.dropna().abs().max() < 2**63:
        return column.astype("Int64")
    if kind in ("floating", "mixed-integer-float", "decimal"):
        return column.astype(float)
    if kind == "string" and (words := column.astype("str").fillna("")).str.isascii().all():
        return words.str.strip()
    if kind.startswith("mixed") and any(isinstance(cell, list) for cell in column):
        return column
    words = pd.Series(map(cell_text, column.tolist()), column.index, "str")
    return words.astype("category") if kind == "categorical" else words


def as_text(column: pd.Series) -> pd.Series:
    column = typed(column) if column.dtype == object else column
    if column.dtype.kind in "if":
        numbers = column.to_numpy(float, na_value=0)
        if (abs(numbers) < 2**53).all() and not (numbers % 1).any():  # ids come by the million
            column = pd.Series(pa.array(column).cast("int64").cast("string"), column.index, "str")
    if not isinstance(column.dtype, pd.StringDtype):
        return pd.Series(map(cell_text, column.tolist()), column.index, "str")
    return column.fillna("")


def counting(first: int, length: int) -> pd.Series:
    return as_text(pd.Series(np.arange(first, first + length)))


def positions(words: Any, among: Any) -> np.ndarray:
    """Where each word first stands in `among`, or -1. pandas takes many times as long."""
    words, among = (pa.array(x).cast(pa.large_string()) for x in (words, among))
    return np.asarray(pc.index_in(words, among).fill_null(-1))


def _parsed(words: pa.Array) -> np.ndarray | None:
    """None unless all are numbers."""
    plain = pc.replace_substring(pc.replace_substring(words, ",", "."), "−", "-")
    try:
        return np.asarray(plain.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


class Cells:
    """A column's different values and each row's place among them: what guesses look at."""

    def __init__(self, column: pd.Series) -> None:
        self.dtype = column.dtype
        is_plain = isinstance(self.dtype, pd.StringDtype) or self.dtype.kind in "if"
        words = pa.array((column if is_plain else as_text(column)).array).cast(pa.large_string())
        words = words.combine_chunks() if isinstance(words, pa.ChunkedArray) else words
        encoded = (words.fill_null("") if words.null_count else words).dictionary_encode()
        self.codes, self.distinct = np.asarray(encoded.indices), encoded.dictionary
        is_present = ~np.asarray(pc.is_in(pc.utf8_lower(self.distinct), _MISSING))
        self.present, self.filled = self.distinct.filter(is_present), is_present[self.codes]
        self.variety = len(self.present) / max(self.filled.sum(), 1)  # 1 if no value repeats
        self.numbers: np.ndarray | None = None
        self.has_fractions = self.counts_rows = False
        if (found := _parsed(self.present)) is not None:
            self.numbers = np.full(len(self.distinct), np.nan)
            self.numbers[is_present] = found
            self.numbers = self.numbers[self.codes]
            self.has_fractions = bool(np.modf(found)[0].any())
            if len(found) == len(column) > 0 and found[0] in (0, 1):
                self.counts_rows = np.array_equal(found[:-1] + 1, found[1:])

    def match(self, pattern: str) -> np.ndarray:
        """For each present value."""
        return np.asarray(pc.match_substring_regex(self.present, f"^(?:{pattern})$"))
