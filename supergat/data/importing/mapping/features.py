"""Columns as feature matrices."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import MISSING, NUMBER, Cells, cell_text, loosely
from supergat.data.importing.choices import KINDS, FeatureKind, Log
from supergat.data.importing.table import Table

MOST_WORDS = 2000
_THOUSANDS = r"[+\-−]?[1-9]\d{0,2}[,.]\d{3}"
_ONE_NUMBER = re.compile(
    NUMBER.pattern + r"|[+\-−]?[1-9](\d{0,2}|\d?(,\d\d)+)([ ,.]\d{3})+([.,]\d+)?"
)
_BRACKETED = re.compile(r"(?s)\[.*\]|[({].*,.*[)}]")
_PHONE = re.compile(r"\+\d+( \d+)+|\d{3} \d{3} \d{4}|[^.]*\b0\d[^.]*")
_SAMPLE = 50
_ADVICE = "Correct it, or leave the column out of the features."


def _numbers(table: Table, name: str) -> np.ndarray:
    """NaN where missing. A decimal comma is read as such unless it might group thousands."""
    cells, semicolons = table.cells(name), table.origin(name).separator == ";"

    def fail(which: np.ndarray, cause: str) -> DataError:
        value = cells.present[int(which.argmax())].as_py()
        return table.fail_at(name, value, f"{value[:40]!r} in {name} {cause}. {_ADVICE}")

    if cells.numbers is None:
        raise fail(~cells.match(NUMBER.pattern), "is not a plain number")
    if (large := abs(cells.numbers) > 1e38).any():
        value = table.text(name).iloc[large.argmax()]
        raise table.fail_at(name, value, f"{value[:40]!r} in {name} is too large. {_ADVICE}")
    if cells.dtype == "str" and (semicolons or cells.match(".*,.*").any()):
        commas, points = cells.match(".*,.*"), cells.match(r".*\..*")
        if commas.any() and points.any():
            raise fail(commas, "has a comma, where other rows have a decimal point")
        doubtful = points & ~points.all() if semicolons else commas
        if doubtful.any() and cells.match(_THOUSANDS)[doubtful].all():
            mark = "point" if semicolons else "comma"
            raise fail(doubtful, f"could have a decimal {mark} or a thousands separator")
    return cells.numbers


def _items(cell: Any) -> list[Any]:
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else []
    inner = "" if cell.casefold() in MISSING else re.sub(r"[\[\]]", "", cell.strip("[](){} "))
    mark = next((mark for mark in ";|," if mark in inner), None)
    items = [inner] if not mark and re.search("['\"]", inner) else inner.split(mark)
    return [item for item in (item.strip(" \n'\"") for item in items) if item]


def _are_numbers(items: list[Any]) -> bool:
    return all(NUMBER.fullmatch(x) or x.casefold() in MISSING for x in map(cell_text, items))


def has_several(cell: str) -> bool:
    """Whether it is a list in brackets of more than one item."""
    return bool(_BRACKETED.fullmatch(cell)) and len(_items(cell)) > 1


def holds_lists(table: Table, name: str) -> bool:
    """Cells in brackets, or several numbers in a cell that are not one with its thousands."""
    if name in table.list_columns or table.cells(name).numbers is not None:
        return name in table.list_columns
    sample = table.cells(name).present[:_SAMPLE].to_pylist()
    several = [x for x in sample if not _ONE_NUMBER.fullmatch(x) and len(_items(x)) > 1]
    numbers = all(_are_numbers(_items(x)) and not _PHONE.fullmatch(x) for x in sample)
    return all(map(_BRACKETED.fullmatch, sample)) or (numbers and 3 * len(several) > len(sample))


def _vectors(table: Table, name: str) -> np.ndarray | None:
    """[node, element], or None for lists of tags: words, or whole numbers in varying counts."""
    cells = table.frame[name].tolist()
    sample = list(filter(None, map(_items, cells[:5000])))
    if not sample or not all(map(_are_numbers, sample[:_SAMPLE])):
        return None
    size, count = Counter(map(len, sample)).most_common(1)[0]
    whole = all(cell_text(item).isdecimal() for items in sample[:_SAMPLE] for item in items)
    as_sets = all(len(set(items)) == len(items) for items in sample[:_SAMPLE])
    if count < len(sample) and whole and (as_sets or 2 * count < len(sample)):
        return None
    limits.require_cells(table.origin(name).file, len(cells) * size)
    vectors = np.full((len(cells), size), np.nan)
    for row, items in enumerate(map(_items, cells)):
        cause = f"has {len(items):,} numbers, where other rows have {size:,}"
        if len(items) == size:
            try:
                vectors[row] = items
            except ValueError:
                numbers = Cells(pd.Series(items, dtype=object)).numbers
                vectors[row] = np.inf if numbers is None else numbers
            cause = "holds more than plain numbers" * bool((abs(vectors[row]) > 1e38).any())
        if items and cause:
            raise table.fail_at(name, cell_text(cells[row]), f"{name} {cause}. {_ADVICE}")
    return vectors


def looks_like_word_counts(matrix: sparse.csr_array) -> bool:
    """Many columns, mostly zero and never negative."""
    nodes, columns = matrix.shape
    return bool(columns >= 20 and 0 < matrix.nnz < 0.3 * nodes * columns and matrix.data.min() >= 0)


def standardised(values: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance by column; a missing value becomes the mean."""
    limits.require_graph_size(0, values=len(values) * int((values != values[0]).any(axis=0).sum()))
    known = np.ma.masked_invalid(values)
    return ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0)


def one_hot(codes: np.ndarray) -> sparse.csr_array:
    """A negative code gives a row of zeros."""
    rows = np.flatnonzero(codes >= 0)
    shape = (len(codes), max(codes.max() + 1, 1))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, codes[rows])), shape=shape)


def category_codes(cells: Cells) -> np.ndarray:
    """For each row, or -1 if it is empty. Spellings merge as those of classes do."""
    spellings = pd.Series([loosely(value) or None for value in cells.distinct.to_pylist()])
    return spellings.factorize(sort=True)[0][cells.codes]


def _words(table: Table, name: str, kind: FeatureKind) -> sparse.csr_array:
    """TF-IDF of a text, or a 1 for each tag in a list."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    def tags(cell: str) -> list[str]:
        return list(map(loosely, _items(cell)))

    vectorizer = TfidfVectorizer(max_features=MOST_WORDS)
    if kind == "list":
        vectorizer = CountVectorizer(analyzer=tags, binary=True)
    try:
        return sparse.csr_array(vectorizer.fit_transform(table.text(name).tolist()))
    except ValueError as error:
        raise DataError(f"{table.origin(name).file}: the column {name} holds no words.") from error


def table_features(
    table: Table, kinds: Mapping[str, FeatureKind], log: Log
) -> tuple[sparse.csr_array, bool]:
    """A row per table row, and whether they are word counts."""
    limits.require_graph_size(len(table), features=len(kinds))
    by_kind = {kind: [name for name in kinds if kinds[name] == kind] for kind in KINDS}
    vectors = {x: found for x in by_kind["list"] if (found := _vectors(table, x)) is not None}
    numbers = by_kind["number"] + list(vectors)
    tags = [name for name in by_kind["list"] if name not in vectors]
    blocks, word_counts = [], False
    if numbers:
        plain = [_numbers(table, name) for name in by_kind["number"]]
        values = np.vstack([*plain, *(x.T for x in vectors.values())]).T
        if missing := int(np.isnan(values).sum()):
            log.note(f"{missing:,} missing number(s) were filled in with a neutral value.")
        columns, rows = np.nonzero((values.T > 0) | (values.T < 0))  # neither 0 nor missing
        raw = sparse.csr_array((values[rows, columns], (rows, columns)), values.shape)
        word_counts = looks_like_word_counts(raw) and len(kinds) == len(numbers)
        blocks.append(raw if word_counts else sparse.csr_array(standardised(values)))
    for name in by_kind["category"]:
        blocks.append(one_hot(codes := category_codes(table.cells(name))))
        if missing := int((codes < 0).sum()):
            log.note(f"{missing:,} empty value(s) in {name} belong to no category.")
    blocks += [_words(table, name, kinds[name]) for name in by_kind["text"] + tags]
    scaling = "kept as word counts" if word_counts else "scaled to zero mean and unit variance"
    treatments = {scaling: numbers, "one-hot": by_kind["category"], "as TF-IDF": by_kind["text"]}
    for treatment, names in (treatments | {"one for each item of a list": tags}).items():
        if shown := ", ".join(names) if len(names) <= 8 else f"{len(names):,} columns":
            log.note(f"Features, {treatment}: {shown}.")
    return sparse.hstack(blocks, format="csr"), word_counts
