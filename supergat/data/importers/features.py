"""Columns of text as feature matrices."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importers.choices import KINDS, Kind, Log
from supergat.data.importers.table import MISSING, NUMBER, Column, Table, flags, matches

MOST_WORDS = 2000
_THOUSANDS = r"[+\-−]?[1-9]\d{0,2},\d{3}"
_GROUPED = re.compile(r"[+\-−]?[1-9](\d{0,2}|\d?(,\d\d)+)([ ,.]\d{3})+([.,]\d+)?")
_BRACKETED = re.compile(r"(?s)\[.*\]|[({].*,.*[)}]")
_SAMPLE = 50
_ADVICE = "Correct it, or leave the column out of the features."


def parse_numbers(table: Table, name: str) -> np.ndarray:
    """NaN where missing. A decimal comma is read as such unless it might group thousands."""
    column, semicolons = table[name], table.origin(name).separator == ";"
    values = column.present

    def fail(which: np.ndarray, cause: str) -> DataError:
        value = values[int(which.argmax())].as_py()
        return table.fail_at(name, value, f"{value[:40]!r} in {name} {cause}. {_ADVICE}")

    if not column.is_numeric:
        raise fail(~matches(values, NUMBER.pattern), "is not a plain number")
    commas, points = (flags(pc.match_substring(values, mark)) for mark in ",.")
    if commas.any():
        if points.any():
            raise fail(commas, "has a comma, where other rows have a decimal point")
        if not semicolons and matches(values, _THOUSANDS)[commas].all():
            raise fail(commas, "could have a decimal comma or a thousands separator")
    some_points = semicolons and points.any() and not points.all()
    if some_points and matches(values, _THOUSANDS.replace("},", r"}\."))[points].all():
        raise fail(points, "could have a decimal point or a thousands separator")
    plain = pc.replace_substring(pc.replace_substring(values, ",", "."), "−", "-")
    parsed = np.full(len(column.distinct), np.nan)
    parsed[column.is_present] = numbers = flags(plain.cast(pa.float64()))
    if (large := abs(numbers) > 1e38).any():
        raise fail(large, "is too large")
    return parsed[column.codes]


def _items(cell: str) -> list[str]:
    inner = cell.strip("[](){} ").replace("[", "").replace("]", "")
    marks = [mark for mark in ";|," if mark in inner]
    items = (
        inner.split(marks[0])
        if marks
        else [inner]
        if "'" in inner or '"' in inner
        else inner.split()
    )
    return [item for item in (item.strip(" \n'\"") for item in items) if item]


def _are_numbers(items: list[str]) -> bool:
    return all(NUMBER.fullmatch(item) or item.casefold() in MISSING for item in items)


def list_lengths(column: Column) -> set[int]:
    """Of the cells that are lists in brackets."""
    cells = column.present.to_pylist()
    return {len(_items(cell)) for cell in cells if _BRACKETED.fullmatch(cell)} - {0}


def holds_lists(column: Column) -> bool:
    """Cells in brackets, or several numbers in a cell that are not one with its thousands."""
    if column.is_numeric:
        return False
    sample = column.present[:_SAMPLE].to_pylist()
    if all(_BRACKETED.fullmatch(cell) for cell in sample):
        return True
    several = [
        not NUMBER.fullmatch(cell) and not _GROUPED.fullmatch(cell) and len(_items(cell)) > 1
        for cell in sample
    ]
    phone = any(
        re.fullmatch(r"\+\d+( \d+)+|\d{3} \d{3} \d{4}|.*\b0\d.*", cell) and "." not in cell
        for cell in sample
    )
    return (
        3 * sum(several) > len(sample)
        and not phone
        and all(_are_numbers(_items(x)) for x in sample)
    )


def _vectors(table: Table, name: str) -> np.ndarray | None:
    """[node, element], or None for lists of tags: words, or whole numbers in varying counts."""
    column = table[name]
    cells = {place: column.distinct[place].as_py() for place in np.flatnonzero(column.is_present)}
    sample = [_items(cell) for cell in list(cells.values())[:1000]]
    sizes = Counter(len(items) for items in sample if items)
    if not sizes or not all(map(_are_numbers, sample[:_SAMPLE])):
        return None
    size, count = sizes.most_common(1)[0]
    whole = all(item.isdecimal() for items in sample[:_SAMPLE] for item in items)
    as_sets = all(len(set(items)) == len(items) for items in sample[:_SAMPLE])
    if count < sizes.total() and whole and (as_sets or 2 * count < sizes.total()):
        return None
    limits.require_graph_size(0, features=size)
    limits.require_cells(table.origin(name).file, len(column) * size)
    vectors = np.full((len(column.distinct), size), np.nan)
    for place, cell in cells.items():
        if not (items := _items(cell)):
            continue
        if len(items) != size:
            cause = f"{name} has {len(items):,} numbers, where other rows have {size:,}."
            raise table.fail_at(name, cell, f"{cause} {_ADVICE}")
        try:
            vectors[place] = items
        except ValueError as error:
            if not _are_numbers(items):
                raise table.fail_at(
                    name, cell, f"{name} holds more than numbers. {_ADVICE}"
                ) from error
            plain = (item.replace(",", ".").replace("−", "-") for item in items)
            vectors[place] = [np.nan if x.casefold() in MISSING else x for x in plain]
        if (abs(vectors[place]) > 1e38).any():
            raise table.fail_at(name, cell, f"a number in {name} is too large. {_ADVICE}")
    return vectors[column.codes]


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


def _categories(column: Column, name: str, log: Log) -> sparse.csr_array:
    folded = [value.casefold() for value in column.distinct.to_pylist()]
    number = {value: code for code, value in enumerate(sorted(set(folded) - {""}))}
    codes = np.array([number.get(value, -1) for value in folded])[column.codes]
    if missing := int((codes < 0).sum()):
        log.note(f"{missing:,} empty value(s) in {name} belong to no category.")
    return one_hot(codes)


def _words(table: Table, name: str, kind: Kind) -> sparse.csr_array:
    """TF-IDF of a text, or a 1 for each tag in a list."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    def tags(cell: str) -> list[str]:
        return [] if cell.casefold() in MISSING else _items(cell.casefold())

    vectorizer = (
        TfidfVectorizer(max_features=MOST_WORDS)
        if kind == "text"
        else CountVectorizer(analyzer=tags, binary=True)
    )
    try:
        return sparse.csr_array(vectorizer.fit_transform(table[name].tolist()))
    except ValueError as error:
        raise DataError(f"{table.origin(name).file}: the column {name} holds no words.") from error


def table_features(
    table: Table, kinds: Mapping[str, Kind], log: Log
) -> tuple[sparse.csr_array, bool]:
    """A row per table row, and whether they are word counts."""
    limits.require_graph_size(len(table), features=len(kinds))
    by_kind = {kind: [name for name in kinds if kinds[name] == kind] for kind in KINDS}
    vectors = {x: found for x in by_kind["list"] if (found := _vectors(table, x)) is not None}
    numbers, tags = (
        by_kind["number"] + list(vectors),
        [x for x in by_kind["list"] if x not in vectors],
    )
    blocks, word_counts = [], False
    if numbers:
        values = np.column_stack(
            [*(parse_numbers(table, x) for x in by_kind["number"]), *vectors.values()]
        )
        if missing := int(np.isnan(values).sum()):
            log.note(f"{missing:,} missing number(s) were filled in with a neutral value.")
        raw = sparse.csr_array(np.nan_to_num(values))
        word_counts = looks_like_word_counts(raw) and len(kinds) == len(numbers)
        blocks.append(raw if word_counts else sparse.csr_array(standardised(values)))
    blocks += [_categories(table[name], name, log) for name in by_kind["category"]]
    blocks += [_words(table, name, kinds[name]) for name in by_kind["text"] + tags]
    for treatment, names in {
        "kept as word counts" if word_counts else "scaled to zero mean and unit variance": [
            f"{x} ({vectors[x].shape[1]:,} numbers)" if x in vectors else x for x in numbers
        ],
        "one-hot": by_kind["category"],
        "as TF-IDF": by_kind["text"],
        "one for each item of a list": tags,
    }.items():
        if names:
            shown = ", ".join(names) if len(names) <= 8 else f"{len(names):,} columns"
            log.note(f"Features, {treatment}: {shown}.")
    return sparse.hstack(blocks, format="csr"), word_counts
