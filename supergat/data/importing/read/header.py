"""From a grid to a table: finding the header, and passing over titles above it and totals below."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from supergat.core.errors import DataError
from supergat.data.importing.cells import NUMBER, cell_text, positions, typed
from supergat.data.importing.choices import Log
from supergat.data.importing.table import HEADINGS, TITLE_ROWS, Table, key, smiles_heading


def names_columns(cells: list[str], of_edges: bool) -> bool:
    keys = {key(cell) for cell in cells}
    roles = {role for role, headings in HEADINGS.items() if keys & set(headings)}
    if of_edges:
        return {"source", "target"} <= roles
    known = keys & {heading for headings in HEADINGS.values() for heading in headings}
    telling = "id" in roles or len(known) > 1 or bool(smiles_heading(cells))
    return sum(map(bool, cells)) > 1 and telling


def _is_data(row: list[str], below: np.ndarray, ids: set[str], of_edges: bool) -> bool:
    """Whether a row without usual headings is like the rows below it."""
    filled, columns = list(filter(None, row)), [{*map(cell_text, {*x})} - {""} for x in below.T]
    if not row[0] and columns[0]:
        return False  # a header after an unnamed index
    if ids >= set(filled[: 1 + of_edges]) or all(map(NUMBER.fullmatch, filled)):
        return True
    if len(filled) < 2:
        return not of_edges and not any(columns[1:]) and filled[0] in columns[0] | {"NaN", "NA"}
    if of_edges and set(row[:2]) & (columns[0] | columns[1]):
        return True
    pairs = list(zip(row[:49] + row[49:][-1:], columns, strict=False))
    numeric = (cell for cell, column in pairs if column and all(map(NUMBER.fullmatch, column)))
    return all(map(NUMBER.fullmatch, filter(None, numeric))) and any(x in xs for x, xs in pairs)


def first_data_row(grid: Table, ids: set[str], of_edges: bool) -> tuple[int, bool]:
    """Its place, and whether the row before it is a header."""
    top, usual = grid.top[:TITLE_ROWS], Counter(map(len, grid.top)).most_common(1)[0][0]
    named = [place for place, cells in enumerate(top) if names_columns(cells, of_edges)]
    compared = [*grid.frame.columns[:49], *range(49, usual)[-1:]]  # a wide table ends in its class
    sample = grid.frame.iloc[:5000, compared].to_numpy()
    for place, cells in enumerate(top):
        if place in named and (len(cells) >= usual or place == named[-1]):
            return place + 1, True
        if (not named or cells[0] in ids) and _is_data(cells, sample[place + 1 :], ids, of_edges):
            above = top[place - 1] if place else []
            fits = len(above) == usual or (len(above) == len(cells) - 1 and cells[0] == "1")
            return place, fits and sum(map(bool, above)) > (usual > 1)
    return 1, True


def split_header(
    grid: Table, ids: pd.Series, of_edges: bool, header: bool | None, log: Log
) -> tuple[list[str], Table]:
    """The headings, and the rows below them. `ids` are the other file's, and tell data from
    headings. A `header` of True or False settles it for the first row instead."""
    file, top, last = grid.file, grid.top, grid.rows(-1)[0]
    cells = [cell for row in (*top, last) for cell in row[:4] if cell]
    listed = set(ids[positions(ids, cells) >= 0].unique())
    start, has_header = first_data_row(grid, listed, of_edges)
    if header is not None and header != has_header:
        start, has_header = start + (1 if header else -1), header
    names, body = top[start - 1] if has_header else [], grid.frame.iloc[start:]
    skipped = dict(zip(grid.frame.index[: start - bool(header)], top, strict=False))
    if names and (again := (body[0].fillna("") == names[0]).to_numpy(copy=True)).any():
        again[again] = (body.iloc[again, : len(names)].fillna("") == names).all(axis=1)
        body = body if names[-1].isdecimal() else body[~again]  # files joined end to end
    if key(last[0]) in ("total", "sum", "grandtotal") and not listed >= set(last[: 1 + of_edges]):
        log.note(f"{file}: row {grid.frame.index[-1]} was passed over as a total.")
        body = body.iloc[:-1]
    if body.empty:
        raise DataError(f"{file} has no rows below its header.")
    if titles := start - has_header:
        log.note(f"{file}: {titles} title row(s) above the table were passed over.")
    if has_header and not names_columns(names, of_edges):
        log.note(f"{file}: row {grid.frame.index[start - 1]} was read as the header.")
    if 1 < len(names) == len(top[start]) - 1 and list(body[0].iloc[:2]) == ["1", "2"]:
        names = ["", *names]  # R leaves row names unheaded
    return names, replace(grid, frame=body, has_header=has_header, skipped=skipped)


def uneven_row(body: Table, row: int, width: int) -> DataError:
    cause = f"it has {len(body.rows(row, row + 1)[0])} cells where {width} are expected."
    return body.fail(row, f"{cause} Put quotation marks around a value that holds the separator.")


def named_table(names: list[str], body: Table, width: int) -> Table:
    """Columns without a heading, or with one that repeats, are called by their place."""
    headings, counts = {}, Counter(names)
    filled = {place for place, cell in enumerate(body.rows(0, 1)[0]) if cell}
    for place in body.frame.columns[:width]:
        name, by_place = names[place] if place < len(names) else "", f"column {place + 1}"
        if name:
            headings[place] = name if counts[name] == 1 else f"{name} ({by_place})"
        elif place in filled or (body.frame[place].array.dropna() != "").any():
            headings[place] = by_place
    frame = body.frame[list(headings)].rename(columns=headings)
    return replace(body, frame=frame if body.separator else frame.apply(typed))


def node_table(grid: Table, ids: pd.Series, header: bool | None, log: Log) -> Table:
    names, body = split_header(grid, ids, False, header, log)
    lengths = body.frame.notna().to_numpy().sum(axis=1)
    width = len(names) or int(np.bincount(lengths).argmax())
    width = width if grid.separator else body.frame.shape[1]
    uneven = grid.extents[grid.frame.index.isin(body.frame.index)] > width
    if grid.separator == " ":  # a gap in the middle of a row would shift the rest
        uneven |= (lengths > 1) & (lengths < width)
    if uneven.any():
        raise uneven_row(body, int(uneven.argmax()), width)
    return named_table(names, body, width)
