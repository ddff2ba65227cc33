"""A grid that is an adjacency matrix, with names above it, beside it, both or neither."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.data.importing.cells import Cells, all_cells, as_text, positions
from supergat.data.importing.read.builder import numbered_graph
from supergat.data.importing.read.header import names_columns
from supergat.data.importing.table import GraphTables, Table, key

_WORDS = {"true": "1", "x": "1", "false": "0"}


class _Square(NamedTuple):
    cells: pd.DataFrame
    above: list[str]  # the columns' names, if any
    beside: list[str]  # the rows'

    @property
    def has_same_names(self) -> bool:
        return bool(self.above) and set(self.above) == set(self.beside)


def _square(grid: Table, frame: pd.DataFrame, name_rows: int, name_columns: int) -> _Square | None:
    """Return the square at the end of the frame, if so many rows and columns of names fit it."""
    extents = grid.extents[: len(frame)]
    size = int(extents.max(initial=0)) - name_columns
    start = len(frame) - size
    if size < 3 or start < name_rows:
        return None
    if (extents[: start - name_rows] >= size).any():  # only titles may stand above it
        return None
    above = []
    if name_rows:
        above = grid.rows(start - 1, start)[0][: extents[start - 1]][-size:]
    beside = as_text(frame[0].iloc[start:]).tolist() if name_columns else []
    if len(set(above)) != name_rows * size or len(set(beside)) != name_columns * size:
        return None
    square = _Square(frame.iloc[start:, name_columns : name_columns + size], above, beside)
    numbered = all(re.fullmatch(r"[VX]?\d+", name) for name in above)
    spelt_alike = list(map(key, above)) == list(map(key, beside))
    if square.has_same_names or numbered or not beside or spelt_alike:
        return square
    return None


def read_matrix(grid: Table, certain: bool) -> GraphTables | None:
    """Read a grid as an adjacency matrix if it is likely one, or `certain`ly. Else return None."""
    if len(grid) > grid.frame.shape[1] + limits.SPARE_ROWS:
        return None
    frame = grid.frame
    if key(str(frame.iloc[-1, 0])) in ("total", "sum"):
        frame = frame.iloc[:-1]
    for name_rows, name_columns in ((1, 1), (1, 0), (0, 1), (0, 0)):
        square = _square(grid, frame, name_rows, name_columns)
        if square is None:
            continue
        numbers = Cells(all_cells(square.cells).str.lower().replace(_WORDS)).numbers
        has_short_row = grid.separator and square.cells.iloc[:, -1].isna().any()
        if numbers is None or has_short_row:
            continue
        size = len(square.cells)
        linked = np.nan_to_num(numbers).reshape(size, size).T != 0
        # A small square of numbers may as well be a few edges with their weights.
        likely = size > 9 or (size > 3 and not linked.diagonal().any())
        if certain or square.has_same_names or (likely and not names_columns(square.above, True)):
            limits.require_rows(grid.file, int(linked.sum()), of_edges=True)
            if square.has_same_names:
                linked = linked[:, positions(square.beside, square.above)]
            return numbered_graph(
                grid.file, size, np.argwhere(linked), square.beside or square.above
            )
    return None
