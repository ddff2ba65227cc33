"""Columns of text as feature matrices."""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from supergat import limits
from supergat.data.importers.table import NUMBER, Table
from supergat.errors import DataError

Kind = Literal["number", "category", "text"]
MISSING = {"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
NO_CLASS = MISSING - {"na", "none", "-"}  # those three are real classes in some data
MOST_WORDS = 2000
POSITION_BUCKETS = 1024
DEFAULT_FEATURES = (
    "There are no features, so each node gets a one-hot of its degree (in half-octave bands) and "
    f"of its position in the node table (modulo {POSITION_BUCKETS:,})."
)
_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2},\d{3}")


def present(cells: pd.Series) -> list[str]:
    """The distinct values that are not missing."""
    return [value for value in cells.unique() if value.casefold() not in MISSING]


def parse_numbers(table: Table, column: str) -> np.ndarray:
    """NaN where missing. A decimal comma is read as such unless it might group thousands."""
    cells = table.cells[column]
    values = present(cells)

    def fail(value: str, cause: str) -> DataError:
        advice = "Correct it, or leave the column out of the features."
        return table.fail(
            cells.index[cells == value][0], f"{value!r} in {column} {cause}. {advice}"
        )

    for value in values:
        if not NUMBER.fullmatch(value):
            raise fail(value, "is not a plain number")
    if with_comma := [value for value in values if "," in value]:
        if any("." in value for value in values):
            raise fail(with_comma[0], "has a comma, where other rows have a decimal point")
        if table.separator != ";" and all(map(_THOUSANDS.fullmatch, with_comma)):
            raise fail(with_comma[0], "could have a decimal comma or a thousands separator")
    dotted = [value for value in values if "." in value]
    grouped = all(_THOUSANDS.fullmatch(value.replace(".", ",")) for value in dotted)
    if table.separator == ";" and grouped and 0 < len(dotted) < len(values):
        raise fail(dotted[0], "could have a decimal point or a thousands separator")
    parsed = {value: float(value.replace(",", ".").replace("−", "-")) for value in values}
    for value, number in parsed.items():
        if abs(number) > 1e38:
            raise fail(value, "is too large")
    codes, distinct = pd.factorize(cells)
    return np.array([parsed.get(value, np.nan) for value in distinct])[codes]


def looks_like_word_counts(matrix: sparse.csr_array) -> bool:
    """Many columns, mostly zero and never negative."""
    nodes, columns = matrix.shape
    return bool(columns >= 20 and 0 < matrix.nnz < 0.3 * nodes * columns and matrix.data.min() >= 0)


def standardised(values: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance by column; a missing value becomes the mean."""
    known = np.ma.masked_invalid(values)
    return ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0)


def one_hot(codes: np.ndarray) -> sparse.csr_array:
    """A negative code gives a row of zeros."""
    rows = np.flatnonzero(codes >= 0)
    shape = (len(codes), max(codes.max() + 1, 1))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, codes[rows])), shape=shape)


def default_features(degrees: np.ndarray) -> sparse.csr_array:
    bands = np.unique(np.floor(2 * np.log2(degrees + 1)), return_inverse=True)[1]
    positions = np.arange(len(degrees)) % POSITION_BUCKETS
    return sparse.hstack([one_hot(bands), one_hot(positions)], format="csr")


def _tf_idf(table: Table, column: str) -> sparse.csr_array:
    from sklearn.feature_extraction.text import TfidfVectorizer

    try:
        return sparse.csr_array(
            TfidfVectorizer(max_features=MOST_WORDS).fit_transform(table.cells[column])
        )
    except ValueError as error:
        raise DataError(f"{table.file}: the column {column} holds no words.") from error


def table_features(
    table: Table, kinds: Mapping[str, Kind | None]
) -> tuple[sparse.csr_array, bool, list[str]]:
    """A row per table row, whether they are word counts, and notes."""
    blocks, notes, word_counts = [], [], False
    by_kind = {
        kind: [c for c in kinds if kinds[c] == kind] for kind in ("number", "category", "text")
    }
    if by_kind["number"]:
        limits.require_graph_size(len(table.cells), features=len(by_kind["number"]))
        values = np.column_stack([parse_numbers(table, column) for column in by_kind["number"]])
        if missing := int(np.isnan(values).sum()):
            notes.append(f"{missing:,} missing number(s) were filled in with a neutral value.")
        raw = sparse.csr_array(np.nan_to_num(values))
        word_counts = looks_like_word_counts(raw) and len(kinds) == len(by_kind["number"])
        blocks.append(raw if word_counts else sparse.csr_array(standardised(values)))
    for column in by_kind["category"]:
        folded = table.cells[column].map(str.casefold)
        codes = pd.factorize(folded.mask(folded == ""), sort=True)[0]
        if missing := int((codes < 0).sum()):
            notes.append(f"{missing:,} empty value(s) in {column} belong to no category.")
        blocks.append(one_hot(codes))
    blocks += [_tf_idf(table, column) for column in by_kind["text"]]
    treatment = {
        "number": "kept as word counts" if word_counts else "scaled to zero mean and unit variance",
        "category": "one-hot",
        "text": "as TF-IDF",
    }
    for kind, columns in by_kind.items():
        if columns:
            shown = ", ".join(columns) if len(columns) <= 8 else f"{len(columns):,} columns"
            notes.append(f"Features, {treatment[kind]}: {shown}.")
    return sparse.hstack(blocks, format="csr"), word_counts, notes
