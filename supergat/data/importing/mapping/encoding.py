"""Applying an encoder. An import and a prediction make their features in this one way."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from supergat.core import limits
from supergat.core.encoder import EncodedColumn, Encoder, Scales
from supergat.data.importing.cells import NUMBER, Cells, cell_text, loosely
from supergat.data.importing.choices import Log, examples
from supergat.data.importing.mapping.lists import items_of
from supergat.data.importing.mapping.numbers import LARGEST, column_numbers
from supergat.data.importing.table import Table

# Is told of a cell that cannot be read: its column, its row and the cause. Unless it raises, the
# cell counts as missing.
Reject = Callable[[str, int, str], None]


def _numbers(table: Table, name: str, reject: Reject) -> np.ndarray:
    """Return a column as numbers, with NaN where one is missing or rejected."""
    if table.cells(name).numbers is None:
        text = table.text(name)
        is_word = table.cells(name).filled & ~text.str.fullmatch(NUMBER.pattern).to_numpy()
        for row in np.flatnonzero(is_word).tolist():
            reject(name, row, f"{text.iloc[row][:40]!r} in {name} is not a plain number")
        table = replace(table, frame=text.mask(is_word, "").to_frame(name))
    numbers = column_numbers(table, name)
    too_large = abs(numbers) > LARGEST
    for row in np.flatnonzero(too_large).tolist():
        reject(name, row, f"{cell_text(table.frame[name].iloc[row])[:40]!r} in {name} is too large")
    return np.where(too_large, np.nan, numbers)


def _vectors(table: Table, name: str, size: int, reject: Reject) -> np.ndarray:
    """Return a column of lists as [row, element], with NaN where one is missing or rejected."""
    limits.require_cells(table.origin(name).file, len(table) * size)
    vectors = np.full((len(table), size), np.nan)
    for row, items in enumerate(map(items_of, table.frame[name].tolist())):
        if not items:
            continue
        if len(items) != size:
            reject(name, row, f"{name} has {len(items):,} numbers, where other rows have {size:,}")
            continue
        try:
            vectors[row] = items
        except ValueError:  # an item is missing, or has a decimal comma
            numbers = Cells(pd.Series(items, dtype=object)).numbers
            vectors[row] = np.inf if numbers is None else numbers
        if (abs(vectors[row]) > LARGEST).any():
            reject(name, row, f"{name} holds more than plain numbers")
            vectors[row] = np.nan
    return vectors


def numeric_values(table: Table, columns: Sequence[EncodedColumn], reject: Reject) -> np.ndarray:
    """Return the numbers and vectors among the columns side by side, [row, number]."""
    rows = [np.empty((0, len(table)))]
    for column in columns:
        if column.coding == "number":
            rows.append(_numbers(table, column.name, reject))
        elif column.coding == "vector":
            rows.append(_vectors(table, column.name, column.size, reject).T)
    return np.vstack(rows).T


def unscaled(values: np.ndarray) -> sparse.csr_array:
    """Return numbers as they are, with 0 for those that are missing."""
    columns, rows = np.nonzero((values.T > 0) | (values.T < 0))
    return sparse.csr_array((values[rows, columns], (rows, columns)), values.shape)


def scaled(values: np.ndarray, scales: Scales) -> sparse.csr_array:
    """Standardise each column. A missing value becomes the mean."""
    sds = np.array(scales.sds)
    limits.require_graph_size(0, values=len(values) * int(np.count_nonzero(sds)))
    standardised = (values - np.array(scales.means)) / np.where(sds > 0, sds, np.inf)
    return sparse.csr_array(np.nan_to_num(standardised, copy=False).clip(-LARGEST, LARGEST))


def one_hot(codes: np.ndarray, width: int = 0) -> sparse.csr_array:
    """Return a column for each code, or `width` of them. A negative code gives a row of zeros."""
    rows = np.flatnonzero(codes >= 0)
    shape = (len(codes), width or max(codes.max() + 1, 1))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, codes[rows])), shape=shape)


def category_spellings(cells: Cells) -> list[str]:
    """Return the category of each different value. Spellings merge as those of classes do."""
    return list(map(loosely, cells.distinct.to_pylist()))


def _category_block(table: Table, column: EncodedColumn, log: Log) -> sparse.csr_array:
    """Return a 1 for each row's category, and count the rows that have none that is known."""
    cells = table.cells(column.name)
    spellings = np.array(category_spellings(cells), object)
    codes = pd.Index(column.vocabulary).get_indexer(spellings)[cells.codes]
    is_empty = (spellings == "")[cells.codes]
    if is_empty.any():
        log.note(f"{is_empty.sum():,} empty value(s) in {column.name} belong to no category.")
    is_unseen = (codes < 0) & ~is_empty
    if is_unseen.any():
        shown = examples(table.text(column.name)[is_unseen].unique())
        count = f"{is_unseen.sum():,} value(s) in {column.name}"
        log.note(f"{count} are unseen in the training table ({shown}), and belong to no category.")
    return one_hot(codes, max(len(column.vocabulary), 1))


def tags_of(cell: str) -> list[str]:
    return list(map(loosely, items_of(cell)))


def _tag_block(table: Table, column: EncodedColumn, log: Log) -> sparse.csr_array:
    """Return a 1 for each known tag in a row's list, and count the others."""
    by_row = [set(tags_of(cell)) for cell in table.text(column.name).tolist()]
    tags = np.array([tag for listed in by_row for tag in sorted(listed)], object)
    rows = np.repeat(np.arange(len(by_row)), list(map(len, by_row)))
    places = pd.Index(column.vocabulary).get_indexer(tags)
    known = places >= 0
    if not known.all():
        count = f"{(~known).sum():,} item(s) in {column.name}"
        shown = examples(pd.unique(tags[~known]))
        log.note(f"{count} are unseen in the training table ({shown}), and are passed over.")
    entries = np.ones(known.sum(), np.float32), (rows[known], places[known])
    return sparse.csr_array(entries, shape=(len(by_row), len(column.vocabulary)))


def _text_block(table: Table, column: EncodedColumn, log: Log) -> sparse.csr_array:
    """Return the TF-IDF of the known words."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(vocabulary=column.vocabulary)
    vectorizer.idf_ = np.array(column.idf)
    return sparse.csr_array(vectorizer.transform(table.text(column.name).tolist()))


_BLOCKS = {"category": _category_block, "tags": _tag_block, "text": _text_block}


def encoded_table(table: Table, values: np.ndarray, encoder: Encoder, log: Log) -> sparse.csr_array:
    """Return the features of each row, given the table's `numeric_values`."""
    missing = int(np.isnan(values).sum())
    if missing:
        log.note(f"{missing:,} missing number(s) were filled in with a neutral value.")
    blocks = [scaled(values, encoder.scales) if encoder.scales else unscaled(values)]
    for column in encoder.columns:
        if not column.is_numeric:
            blocks.append(_BLOCKS[column.coding](table, column, log))
    return sparse.csr_array(sparse.hstack(blocks, format="csr"))


def encoded_array(matrix: sparse.csr_array, encoder: Encoder, log: Log) -> Any:
    """Return the features of each row of an array, which has NaN where a value is missing."""
    missing = int(np.isnan(matrix.data).sum())
    if missing:
        log.note(f"{missing:,} missing feature value(s) were filled in with a neutral value.")
    if encoder.scales:
        return scaled(matrix.toarray(), encoder.scales)
    filled = matrix.copy()
    filled.data = np.nan_to_num(filled.data)
    return filled
