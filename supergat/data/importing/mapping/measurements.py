"""Each example's measured number, from a column or from an array."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from supergat.core.errors import DataError
from supergat.core.notes import Note, NoteKind
from supergat.data.importing.cells import NUMBER
from supergat.data.importing.choices import Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping.classes import named_unlabelled
from supergat.data.importing.mapping.labels import Measurements
from supergat.data.importing.mapping.numbers import column_numbers
from supergat.data.importing.read.arrays import GraphArrays, require_label_for_each_node
from supergat.data.importing.table import Table

_ARRAY_NAMES = ("y", "labels", "node_labels")  # of what is predicted, in a Data or an .npz file
_RELATION = "['\"]?(?:[<>]{1,2}=?|[=~≤≥])['\"]?"
_LIMIT = "[<>≤≥]"


def _with_relations(table: Table, name: str) -> list[str]:
    """Return a column's cells, each behind any > or < that the column beside it holds.

    ChEMBL and many laboratories write >10000 as two cells.
    """
    cells = table.text(name)
    place = table.columns.index(name)
    for neighbour in table.columns[max(place - 1, 0) : place + 2]:
        if table.cells(neighbour).match(_RELATION).all():
            signs = table.text(neighbour).str.strip("'\"")
            cells = cells.mask(signs.str.contains(_LIMIT), signs + cells)
    return list(cells)


def _note_other_values(table: Table, name: str, others: list[str], unit: str, log: Log) -> None:
    """Count the values that are no numbers, and raise if they are most of the column."""
    filled = table.cells(name).filled.sum()
    shown = examples(list(dict.fromkeys(others)))
    count = f"{len(others):,} of the {filled:,} values of {name} are not plain numbers ({shown})"
    if 2 * len(others) > filled:
        cause = f"In {table.origin(name).file}, {count}."
        request = "Write them without units or signs, or choose another column"
        raise OpenQuestion(cause, request, "measurement")
    words = f"{count}. No number is guessed, so those {unit}s are neither trained on nor scored."
    log.notes.insert(0, Note(NoteKind.LEFT_OUT, words))


def column_measurements(
    table: Table, name: str, unlabelled: Sequence[str], log: Log, unit: str = "node"
) -> Measurements:
    """Return each row's number. It is NaN where the cell is empty, `unlabelled` or no number."""
    present = table.cells(name).present.to_pylist()
    declared = named_unlabelled(present, unlabelled, log, unit, "value")
    is_given = table.cells(name).filled & ~table.text(name).isin(declared).to_numpy()
    written = _with_relations(table, name)
    is_number = np.array([bool(NUMBER.fullmatch(cell)) for cell in written])
    others = [written[row] for row in np.flatnonzero(is_given & ~is_number)]
    if others:
        _note_other_values(table, name, others, unit, log)
    plain = table.text(name).where(is_given & is_number, "")
    only_numbers = replace(table, frame=plain.to_frame(name))
    return Measurements(column_numbers(only_numbers, name), name)


def _has_fractions(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and bool((values[np.isfinite(values)] % 1).any())


def _are_class_shares(values: np.ndarray) -> bool:
    """Return whether each row divides 1 among several columns, as soft labels do."""
    if values.ndim != 2 or values.shape[1] < 2:
        return False
    totals = values.sum(axis=1)
    return bool(values.min() >= 0 and (np.isclose(totals, 1) | (totals == 0)).all())


def array_measurements(given: GraphArrays, chosen: Columns) -> Measurements | None:
    """Return the labels as measurements if they have fractions or the user says so, else None."""
    values = given.labels
    if chosen.measurement:
        if values is None or chosen.measurement not in _ARRAY_NAMES:
            raise DataError(
                f"The graph from {given.source} has no columns. Put the numbers in its y, and "
                "give 'y' as the measurement."
            )
    elif values is None or chosen.label or not _has_fractions(values) or _are_class_shares(values):
        return None
    if values.dtype.kind not in "iufb":
        raise DataError("The labels are words, so they are no measurement.")
    require_label_for_each_node(given)
    if values.size != given.nodes:
        raise DataError(f"The measurements have shape {values.shape}. Keep one task.")
    if np.isinf(values).any():
        raise DataError("A measurement is infinite. Use NaN where it is unknown.")
    # By way of text, a single-precision 0.1 stays 0.1.
    written = values.ravel().astype(str if values.dtype.kind == "f" else float).astype(float)
    declared = pd.to_numeric(list(chosen.unlabelled), errors="coerce")
    numbers = np.where(np.isin(written, declared), np.nan, written)
    return Measurements(numbers, chosen.measurement or "y")
