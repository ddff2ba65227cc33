"""Columns as feature matrices."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import Cells, cell_text, loosely
from supergat.data.importing.choices import KINDS, FeatureKind, Log
from supergat.data.importing.mapping.lists import SAMPLE, are_numbers, items_of
from supergat.data.importing.mapping.numbers import LARGEST, column_numbers
from supergat.data.importing.table import Table

MOST_WORDS = 2000
_ADVICE = "Correct it, or leave the column out of the features."


def _vector_size(cells: list[Any]) -> int | None:
    """Return the usual length of the lists, or None for tags: words, or sets of whole numbers."""
    lists = list(filter(None, map(items_of, cells[:5000])))
    sample = lists[:SAMPLE]
    if not sample or not all(map(are_numbers, sample)):
        return None
    size, count = Counter(map(len, lists)).most_common(1)[0]
    whole = all(cell_text(item).isdecimal() for items in sample for item in items)
    as_sets = all(len(set(items)) == len(items) for items in sample)
    if count < len(lists) and whole and (as_sets or 2 * count < len(lists)):
        return None
    return size


def _vectors(table: Table, name: str) -> np.ndarray | None:
    """Return a column of lists as [node, element], or None if they are tags."""
    cells = table.frame[name].tolist()
    size = _vector_size(cells)
    if size is None:
        return None
    limits.require_cells(table.origin(name).file, len(cells) * size)

    def fail(row: int, cause: str) -> DataError:
        return table.fail_at(name, cell_text(cells[row]), f"{name} {cause}. {_ADVICE}")

    vectors = np.full((len(cells), size), np.nan)
    for row, items in enumerate(map(items_of, cells)):
        if not items:
            continue
        if len(items) != size:
            raise fail(row, f"has {len(items):,} numbers, where other rows have {size:,}")
        try:
            vectors[row] = items
        except ValueError:  # an item is missing, or has a decimal comma
            numbers = Cells(pd.Series(items, dtype=object)).numbers
            vectors[row] = np.inf if numbers is None else numbers
        if (abs(vectors[row]) > LARGEST).any():
            raise fail(row, "holds more than plain numbers")
    return vectors


def looks_like_word_counts(matrix: sparse.csr_array) -> bool:
    """Return whether there are many columns, mostly zero and never negative."""
    nodes, columns = matrix.shape
    return bool(columns >= 20 and 0 < matrix.nnz < 0.3 * nodes * columns and matrix.data.min() >= 0)


def standardised(values: np.ndarray) -> np.ndarray:
    """Scale each column to zero mean and unit variance. A missing value becomes the mean."""
    varying_columns = int((values != values[0]).any(axis=0).sum())
    limits.require_graph_size(0, values=len(values) * varying_columns)
    known = np.ma.masked_invalid(values)
    return ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0)


def one_hot(codes: np.ndarray) -> sparse.csr_array:
    """Return a column for each code. A negative code gives a row of zeros."""
    rows = np.flatnonzero(codes >= 0)
    shape = (len(codes), max(codes.max() + 1, 1))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, codes[rows])), shape=shape)


def category_codes(cells: Cells) -> np.ndarray:
    """Return each row's category, or -1 if it is empty. Spellings merge as those of classes do."""
    spellings = pd.Series([loosely(value) or None for value in cells.distinct.to_pylist()])
    return spellings.factorize(sort=True)[0][cells.codes]


def _word_block(table: Table, name: str, kind: FeatureKind) -> sparse.csr_array:
    """Return the TF-IDF of a text, or a 1 for each tag in a list."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    def tags(cell: str) -> list[str]:
        return list(map(loosely, items_of(cell)))

    if kind == "list":
        vectorizer = CountVectorizer(analyzer=tags, binary=True)
    else:
        vectorizer = TfidfVectorizer(max_features=MOST_WORDS)
    try:
        return sparse.csr_array(vectorizer.fit_transform(table.text(name).tolist()))
    except ValueError as error:
        raise DataError(f"{table.origin(name).file}: the column {name} holds no words.") from error


def _number_block(values: np.ndarray, alone: bool, log: Log) -> tuple[sparse.csr_array, bool]:
    """Return the numbers scaled, or as word counts if they stand `alone`, and which it is."""
    missing = int(np.isnan(values).sum())
    if missing:
        log.note(f"{missing:,} missing number(s) were filled in with a neutral value.")
    columns, rows = np.nonzero((values.T > 0) | (values.T < 0))  # neither 0 nor missing
    unscaled = sparse.csr_array((values[rows, columns], (rows, columns)), values.shape)
    if alone and looks_like_word_counts(unscaled):
        return unscaled, True
    return sparse.csr_array(standardised(values)), False


def _category_block(table: Table, name: str, log: Log) -> sparse.csr_array:
    codes = category_codes(table.cells(name))
    missing = int((codes < 0).sum())
    if missing:
        log.note(f"{missing:,} empty value(s) in {name} belong to no category.")
    return one_hot(codes)


def _note_treatment(treatment: str, names: list[str], log: Log) -> None:
    if names:
        shown = f"{len(names):,} columns"
        if len(names) <= 8:
            shown = ", ".join(names)
        log.note(f"Features, {treatment}: {shown}.")


def table_features(
    table: Table, kinds: Mapping[str, FeatureKind], log: Log
) -> tuple[sparse.csr_array, bool]:
    """Return the features of each row of the table, and whether they are word counts."""
    limits.require_graph_size(len(table), features=len(kinds))
    by_kind = {kind: [name for name in kinds if kinds[name] == kind] for kind in KINDS}
    lists = {name: _vectors(table, name) for name in by_kind["list"]}
    vectors = {name: values for name, values in lists.items() if values is not None}
    tags = [name for name in lists if name not in vectors]
    numeric = by_kind["number"] + list(vectors)

    blocks = []
    word_counts = False
    if numeric:
        columns = [column_numbers(table, name, _ADVICE) for name in by_kind["number"]]
        columns += [values.T for values in vectors.values()]
        block, word_counts = _number_block(np.vstack(columns).T, len(numeric) == len(kinds), log)
        blocks.append(block)
    blocks += [_category_block(table, name, log) for name in by_kind["category"]]
    blocks += [_word_block(table, name, kinds[name]) for name in by_kind["text"] + tags]

    scaling = "scaled to zero mean and unit variance"
    if word_counts:
        scaling = "kept as word counts"
    _note_treatment(scaling, numeric, log)
    _note_treatment("one-hot", by_kind["category"], log)
    _note_treatment("as TF-IDF", by_kind["text"], log)
    _note_treatment("one for each item of a list", tags, log)
    return sparse.hstack(blocks, format="csr"), word_counts
