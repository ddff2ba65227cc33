"""From rows to a table: finding the header, and passing over titles above it and totals below."""

from collections import Counter
from collections.abc import Container, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importers.choices import Log
from supergat.data.importers.rows import Rows
from supergat.data.importers.table import ALIASES, NUMBER, Column, Table, flags, key

_TITLE_ROWS = 20
_COMPARED_ROWS, _COMPARED_COLUMNS = 5000, 50


def names_columns(cells: list[str], of_edges: bool) -> bool:
    keys = {key(cell) for cell in cells}
    roles = {role for role, aliases in ALIASES.items() if keys & set(aliases)}
    if of_edges:
        return {"source", "target"} <= roles
    known = keys & {alias for aliases in ALIASES.values() for alias in aliases}
    return sum(map(bool, cells)) > 1 and ("id" in roles or len(known) > 1)


def _is_data(row: list[str], below: Rows, ids: Container[str], of_edges: bool) -> bool:
    """Whether a row without usual column names is like the rows below it."""
    filled = [cell for cell in row if cell]
    if all(cell in ids for cell in filled[: 2 if of_edges else 1]):
        return True
    if all(NUMBER.fullmatch(cell) for cell in filled):
        return bool(row[0]) or len(filled) < 2  # numbers after an unnamed index are a header
    columns = [set(below.column(c).tolist()) - {""} for c in range(len(row[:_COMPARED_COLUMNS]))]
    if len(filled) < 2:
        return (
            not of_edges
            and below.lengths.max(initial=0) == 1
            and filled[0] in columns[0] | {"NaN", "nan", "NA"}
        )
    if of_edges and set(row[:2]) & (columns[0] | columns[1]):
        return True
    for cell, column in zip(row, columns, strict=False):
        if cell and column and not NUMBER.fullmatch(cell) and all(map(NUMBER.fullmatch, column)):
            return False
    last = set(Column(below.words, below.starts + below.lengths - 1).tolist()) - {""}
    return row[-1] in last or any(x in column for x, column in zip(row, columns, strict=False))


def _first_data_row(rows: Rows, ids: Container[str], of_edges: bool) -> tuple[int, bool]:
    """Its place, and whether the row before it is a header."""
    top = [rows[place] for place in range(min(len(rows), _TITLE_ROWS))]
    named = [place for place, cells in enumerate(top) if names_columns(cells, of_edges)]
    usual = Counter(rows.lengths[:1000].tolist()).most_common(1)[0][0]
    for place, cells in enumerate(top):
        if place in named and (len(cells) >= usual or place == named[-1]):
            return place + 1, True
        if named and cells[0] not in ids:
            continue
        if _is_data(cells, rows.take(slice(place + 1, place + _COMPARED_ROWS)), ids, of_edges):
            above = top[place - 1] if place else []
            fits = len(above) == usual or (len(above) == len(cells) - 1 and cells[0] == "1")
            return place, fits and (sum(map(bool, above)) > 1 or usual == 1)
    return 1, True


def likely_ids(nodes: Rows) -> list[Column]:
    """Columns that may hold node ids, before the node table's header is settled."""
    body = nodes.take(slice(_first_data_row(nodes, (), of_edges=False)[0], None))
    return [body.column(0), body.column(1)]


def listed(cells: pa.Array, ids: Sequence[Column]) -> np.ndarray:
    """Which of a few cells stand in one of these long columns."""
    found = np.zeros(len(cells), bool)
    for words in (piece for column in ids for piece in column.pieces()):
        found |= flags(pc.is_in(cells, words.filter(pc.is_in(words, cells))))
    return found & flags(pc.not_equal(cells, ""))


def heading_and_body(
    rows: Rows, others: Sequence[Column], of_edges: bool, header: bool | None, log: Log
) -> tuple[list[str], Rows]:
    """`others` hold the other file's node ids, which tell data from column names. A `header` of
    True or False settles it for the first row instead."""
    file = rows.file
    edge_rows = [*range(min(len(rows), _TITLE_ROWS)), -1]
    cells = pa.array([cell for place in edge_rows for cell in rows[place][:4]])
    ids = set(cells.filter(listed(cells, others)).to_pylist())
    start, has_header = _first_data_row(rows, ids, of_edges)
    if header is not None and header != has_header:
        start, has_header = start + (1 if header else -1), header
    names, body = rows[start - 1] if has_header else [], rows.take(slice(start, None))
    if names and len(body):
        alike = [flags(pc.equal(piece, names[0])) for piece in body.column(0).pieces()]
        again = np.flatnonzero(np.concatenate(alike))
        if repeated := [
            row for row in again.tolist() if body[row] == names
        ]:  # files joined end to end
            body = body.take(np.delete(np.arange(len(body)), repeated))
    last = body[-1][: 1 + of_edges] if len(body) else [""]
    if key(last[0]) in ("total", "sum", "grandtotal") and not all(cell in ids for cell in last):
        log.note(f"{file}: row {body.numbers[-1]} was passed over as a total.")
        body = body.take(slice(-1))
    if not len(body):
        raise DataError(f"{file} has no rows below its header.")
    if titles := start - has_header:
        log.note(f"{file}: {titles} title row(s) above the table were passed over.")
    if has_header and not names_columns(names, of_edges):
        log.note(f"{file}: row {rows.numbers[start - 1]} was read as the header.")
    if len(names) == body.lengths[0] - 1 > 1 and body.column(0).text(slice(2)).to_pylist() == [
        "1",
        "2",
    ]:
        names = ["", *names]  # R leaves row names unheaded
    return names, body


def usual_width(names: list[str], body: Rows) -> int:
    return len(names) or int(np.bincount(body.lengths).argmax())


def uneven_row(body: Rows, row: int, width: int) -> str:
    return (
        f"{body.file}, row {body.numbers[row]}: it has {body.lengths[row]} cells where {width} "
        "are expected. Put quotation marks around a value that contains the separator."
    )


def make_table(names: list[str], body: Rows, width: int) -> Table:
    """Columns without a name, or with one that repeats, are called by their place."""
    limits.require_cells(body.file, len(body) * width)
    cells, counts = {}, Counter(names)
    for place, name in enumerate(names + [""] * (width - len(names))):
        column, by_place = body.column(place), f"column {place + 1}"
        if name:
            cells[name if counts[name] == 1 else f"{name} ({by_place})"] = column
        elif any(pc.any(pc.not_equal(piece, "")).as_py() for piece in column.pieces()):
            cells[by_place] = column
    return Table(body.file, cells, body.numbers, bool(names), body.separator)


def node_table(rows: Rows, others: Sequence[Column], header: bool | None, log: Log) -> Table:
    names, body = heading_and_body(rows, others, False, header, log)
    width, extents = usual_width(names, body), body.extents()
    if not rows.separator:
        width = max(width, int(extents.max()))
    uneven = extents > width
    if rows.separator == " ":  # a gap in the middle of a row would shift the rest
        uneven |= (body.lengths > 1) & (body.lengths < width)
    if uneven.any():
        raise DataError(uneven_row(body, int(uneven.argmax()), width))
    return make_table(names, body, width)
