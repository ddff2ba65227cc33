"""Fitting an encoder to a table or an array, and so making an import's features."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.encoder import EncodedColumn, Encoder, Scales
from supergat.core.errors import DataError
from supergat.core.notes import Note, NoteKind
from supergat.data.importing.cells import cell_text
from supergat.data.importing.choices import FeatureKind, Log
from supergat.data.importing.mapping import encoding
from supergat.data.importing.mapping.lists import SAMPLE, are_numbers, items_of
from supergat.data.importing.read.arrays import GraphArrays, feature_matrix
from supergat.data.importing.table import Table

MOST_WORDS = 2000
DENSE = 0.3  # the share of values other than 0, past which features are no word counts
_ADVICE = "Correct it, or leave the column out of the features."
_ORDER = ("number", "vector", "category", "text", "tags")  # of the blocks of features


class Features(NamedTuple):
    """An import's features, and how to make those of new examples."""

    matrix: sparse.csr_array  # [node, feature]
    encoder: Encoder | None  # None for those of atoms
    are_word_counts: bool = False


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


def looks_like_word_counts(matrix: sparse.csr_array) -> bool:
    """Return whether there are many columns, mostly zero and never negative."""
    nodes, columns = matrix.shape
    is_sparse = 0 < matrix.nnz < DENSE * nodes * columns
    return bool(columns >= 20 and is_sparse and matrix.data.min() >= 0)


def _scales_of(values: np.ndarray) -> Scales:
    """Return each column's mean and standard deviation, over the values that are not missing."""
    varying_columns = int((values != values[0]).any(axis=0).sum())
    limits.require_graph_size(0, values=len(values) * varying_columns)
    known = np.ma.masked_invalid(values)
    means = known.mean(axis=0, dtype=float).filled(0)
    sds = known.std(axis=0, dtype=float).filled(0)
    sds[(known.min(axis=0) == known.max(axis=0)).filled(True)] = 0  # and not a rounding error
    return Scales(means=means.tolist(), sds=sds.tolist())


def _no_words(table: Table, name: str) -> DataError:
    return DataError(f"{table.origin(name).file}: the column {name} holds no words.")


def _fitted_text(table: Table, name: str) -> EncodedColumn:
    """Find a text's commonest words, and how rare each is among the rows."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    try:
        vectorizer = TfidfVectorizer(max_features=MOST_WORDS).fit(table.text(name).tolist())
    except ValueError as error:
        raise _no_words(table, name) from error
    words = vectorizer.get_feature_names_out().tolist()
    return EncodedColumn(name=name, coding="text", vocabulary=words, idf=vectorizer.idf_.tolist())


def _fitted_column(table: Table, name: str, kind: FeatureKind) -> EncodedColumn:
    """Find what it takes to encode one column."""
    if kind == "number":
        return EncodedColumn(name=name, coding="number")
    if kind == "category":
        categories = set(encoding.category_spellings(table.cells(name))) - {""}
        return EncodedColumn(name=name, coding="category", vocabulary=tuple(sorted(categories)))
    if kind == "text":
        return _fitted_text(table, name)
    size = _vector_size(table.frame[name].tolist())
    if size:
        return EncodedColumn(name=name, coding="vector", size=size)
    tags = {tag for cell in table.text(name).unique() for tag in encoding.tags_of(cell)}
    if not tags:
        raise _no_words(table, name)
    return EncodedColumn(name=name, coding="tags", vocabulary=tuple(sorted(tags)))


def _note_treatments(encoder: Encoder, log: Log) -> None:
    """Say what became of each column."""
    scaling = "scaled to zero mean and unit variance" if encoder.scales else "kept as word counts"
    treatments = {
        scaling: ("number", "vector"),
        "one-hot": ("category",),
        "as TF-IDF": ("text",),
        "one for each item of a list": ("tags",),
    }
    for treatment, codings in treatments.items():
        names = [column.name for column in encoder.columns if column.coding in codings]
        if names:
            shown = ", ".join(names) if len(names) <= 8 else f"{len(names):,} columns"
            log.note(f"Features, {treatment}: {shown}.")


def table_features(table: Table, kinds: Mapping[str, FeatureKind], log: Log) -> Features:
    """Return the features of each row of the table."""

    def refuse(name: str, row: int, cause: str) -> None:
        raise table.fail_at(name, cell_text(table.frame[name].iloc[row]), f"{cause}. {_ADVICE}")

    limits.require_graph_size(len(table), features=len(kinds))
    columns = [_fitted_column(table, name, kind) for name, kind in kinds.items()]
    columns.sort(key=lambda column: _ORDER.index(column.coding))
    values = encoding.numeric_values(table, columns, refuse)
    only_numbers = all(column.is_numeric for column in columns)
    are_word_counts = only_numbers and looks_like_word_counts(encoding.unscaled(values))
    scales = _scales_of(values) if values.size and not are_word_counts else None
    encoder = Encoder(source="table", columns=tuple(columns), scales=scales)
    matrix = encoding.encoded_table(table, values, encoder, log)
    _note_treatments(encoder, log)
    return Features(matrix, encoder, are_word_counts)


def array_features(given: GraphArrays, log: Log) -> Features:
    """Return the given features, standardised if they are dense."""
    matrix = feature_matrix(given.features)
    is_dense = matrix.nnz > DENSE * np.prod(matrix.shape)
    scales = _scales_of(matrix.toarray()) if is_dense else None
    encoder = Encoder(source="array", scales=scales, feature_names=given.feature_names)
    encoded = encoding.encoded_array(matrix, encoder, log)
    if is_dense:
        words = "Features were scaled to zero mean and unit variance."
        log.note(Note(NoteKind.STANDARDISED, words))
    return Features(encoded, encoder, not is_dense and looks_like_word_counts(encoded))
