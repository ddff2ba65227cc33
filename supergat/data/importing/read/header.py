"""From a grid to a table: finding the header, and passing over titles above it and totals below."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.core.errors import DataError
from supergat.data.importing.cells import NUMBER, cell_text, positions, typed
from supergat.data.importing.choices import Log
from supergat.data.importing.table import HEADINGS, TITLE_ROWS, Table, key, smiles_heading

_COMPARED = 49  # columns, besides the last one, in which a row is compared with those below
_USUAL_HEADINGS = {heading for headings in HEADINGS.values() for heading in headings}


class Start(NamedTuple):
    """Where a grid's data begins."""

    place: int  # of its first row
    has_header: bool  # in the row before that


def filled_cells(row: list[str]) -> int:
    return len(row) - row.count("")


def usual_width(grid: Table) -> int:
    """Return how many cells most of the first rows have."""
    return Counter(map(len, grid.top)).most_common(1)[0][0]


def names_columns(cells: list[str], of_edges: bool) -> bool:
    """Return whether a row has the usual headings of an edge list, or of a node table."""
    keys = {key(cell) for cell in cells}
    roles = {role for role, headings in HEADINGS.items() if keys & set(headings)}
    if of_edges:
        return {"source", "target"} <= roles
    telling = "id" in roles or len(keys & _USUAL_HEADINGS) > 1 or bool(smiles_heading(cells))
    return filled_cells(cells) > 1 and telling


def _id_cells(row: list[str], of_edges: bool) -> set[str]:
    """Return the cells in which a row usually names its nodes."""
    if of_edges:
        return set(row[:2])
    return set(row[:1])


def _is_data(row: list[str], below: np.ndarray, ids: set[str], of_edges: bool) -> bool:
    """Return whether a row without usual headings is like the rows below it."""
    filled = list(filter(None, row))
    columns = [set(map(cell_text, set(column))) - {""} for column in below.T]
    if not row[0] and columns[0]:
        return False  # a header after an unnamed index
    if ids >= _id_cells(filled, of_edges) or all(map(NUMBER.fullmatch, filled)):
        return True
    if len(filled) < 2:
        is_lone_column = not of_edges and not any(columns[1:])
        return is_lone_column and filled[0] in columns[0] | {"NaN", "NA"}
    if of_edges and set(row[:2]) & (columns[0] | columns[1]):
        return True
    compared = row[:_COMPARED] + row[_COMPARED:][-1:]
    pairs = list(zip(compared, columns, strict=False))
    for cell, column in pairs:
        above_numbers = column and all(map(NUMBER.fullmatch, column))
        if cell and above_numbers and not NUMBER.fullmatch(cell):
            return False
    return any(cell in column for cell, column in pairs)


def _heads(above: list[str], first: list[str], width: int) -> bool:
    """Return whether the row above the first row of data is a header, and not a title."""
    lacks_row_names = len(above) == len(first) - 1 and first[0] == "1"  # as R writes it
    fewest = min(width, 2)
    return (len(above) == width or lacks_row_names) and filled_cells(above) >= fewest


def first_data_row(grid: Table, ids: set[str], of_edges: bool) -> Start:
    """Find the row below the usual headings, or else the first that is like those below it."""
    top = grid.top[:TITLE_ROWS]
    width = usual_width(grid)
    headers = [place for place, cells in enumerate(top) if names_columns(cells, of_edges)]
    compared = list(grid.frame.columns[:_COMPARED])
    if width > _COMPARED:
        compared.append(width - 1)  # a wide table ends in its class
    sample = grid.frame.iloc[:5000, compared].to_numpy()
    for place, cells in enumerate(top):
        if place in headers and (len(cells) >= width or place == headers[-1]):
            return Start(place + 1, True)
        may_be_data = not headers or cells[0] in ids
        if may_be_data and _is_data(cells, sample[place + 1 :], ids, of_edges):
            return Start(place, place > 0 and _heads(top[place - 1], cells, width))
    return Start(1, True)


def _without_repeated_header(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Drop the further headers of files that were joined end to end."""
    if not names or names[-1].isdecimal():
        return rows
    again = (rows[0].fillna("") == names[0]).to_numpy(copy=True)
    if not again.any():
        return rows
    again[again] = (rows.iloc[again, : len(names)].fillna("") == names).all(axis=1)
    return rows[~again]


def split_header(
    grid: Table, ids: pd.Series, of_edges: bool, header: bool | Start | None, log: Log
) -> tuple[list[str], Table]:
    """Return a grid's headings, and the rows below them.

    Args:
        grid: A table whose header is still a row.
        ids: The other file's ids, which tell data from headings.
        of_edges: Whether the rows are edges.
        header: Whether there is a header, or where the data starts. None finds it out.
        log: Receives a note for each kind of row that is passed over.
    """
    file = grid.file
    top = grid.top
    last = grid.rows(-1)[0]
    cells = [cell for row in (*top, last) for cell in row[:4] if cell]
    listed = set(ids[positions(ids, cells) >= 0].unique())
    if isinstance(header, Start):
        start, has_header = header
    else:
        start, has_header = first_data_row(grid, listed, of_edges)
        if header is not None and header != has_header:
            # The row that was taken for the header becomes data, or the other way round.
            start += 1 if header else -1
            has_header = header
    names = top[start - 1] if has_header else []
    # A header that was only guessed may have been data, so the check looks at it too.
    doubtful_rows = start - 1 if header is True else start
    skipped = dict(zip(grid.frame.index[:doubtful_rows], top, strict=False))

    rows = _without_repeated_header(grid.frame.iloc[start:], names)
    if key(last[0]) in ("total", "sum", "grandtotal") and not listed >= _id_cells(last, of_edges):
        log.note(f"{file}: row {grid.frame.index[-1]} was passed over as a total.")
        rows = rows.iloc[:-1]
    if rows.empty:
        raise DataError(f"{file} has no rows below its header.")
    titles = start - 1 if has_header else start
    if titles:
        log.note(f"{file}: {titles} title row(s) above the table were passed over.")
    if has_header and not names_columns(names, of_edges):
        log.note(f"{file}: row {grid.frame.index[start - 1]} was read as the header.")
    if 1 < len(names) == len(top[start]) - 1 and list(rows[0].iloc[:2]) == ["1", "2"]:
        names = ["", *names]  # R leaves row names unheaded
    return names, replace(grid, frame=rows, has_header=has_header, skipped=skipped)


def uneven_row(body: Table, row: int, width: int) -> DataError:
    """Return the error for a row with the wrong number of cells."""
    cause = f"it has {len(body.rows(row, row + 1)[0])} cells where {width} are expected."
    return body.fail(row, f"{cause} Put quotation marks around a value that holds the separator.")


def named_table(names: list[str], body: Table, width: int) -> Table:
    """Name the columns. Those without a heading, or with one that repeats, go by their place."""
    counts = Counter(names)
    filled_at_once = {place for place, cell in enumerate(body.rows(0, 1)[0]) if cell}
    headings = {}
    for place in body.frame.columns[:width]:
        name = names[place] if place < len(names) else ""
        by_place = f"column {place + 1}"
        if name:
            headings[place] = name if counts[name] == 1 else f"{name} ({by_place})"
        elif place in filled_at_once or (body.frame[place].array.dropna() != "").any():
            headings[place] = by_place
    frame = body.frame[list(headings)].rename(columns=headings)
    if not body.separator:  # a workbook's cells come with types
        frame = frame.apply(typed)
    return replace(body, frame=frame)


def node_table(grid: Table, ids: pd.Series, header: bool | Start | None, log: Log) -> Table:
    """Turn a grid with a row for each node or molecule into a table, if its rows are even."""
    names, body = split_header(grid, ids, False, header, log)
    lengths = body.frame.notna().to_numpy().sum(axis=1)
    if grid.separator:
        width = len(names) or int(np.bincount(lengths).argmax())
    else:
        width = body.frame.shape[1]
    uneven = grid.extents[grid.frame.index.isin(body.frame.index)] > width
    if grid.separator == " ":  # a gap in the middle of a row would shift the rest
        uneven |= (lengths > 1) & (lengths < width)
    if uneven.any():
        raise uneven_row(body, int(uneven.argmax()), width)
    return named_table(names, body, width)
