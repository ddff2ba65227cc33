"""Rows of edges in their three layouts: a row an edge, a row a node, or a square matrix."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supergat.data.importers import header
from supergat.data.importers.choices import (
    ADJACENCY_LIST,
    EDGE_LIST,
    LAYOUTS,
    MATRIX,
    Log,
    Question,
    Reading,
)
from supergat.data.importers.network import Network, numbered_network
from supergat.data.importers.rows import SPARE_ROWS, Rows, require_rows
from supergat.data.importers.table import (
    MISSING,
    NUMBER,
    Column,
    Table,
    flags,
    key,
    matches,
    positions,
)

_ZERO = r"[+\-]?[0.,]+([eE][+\-]?\d+)?"
_SAMPLE_ROWS = 1000


def _nonzero(body: Rows, first: int, size: int) -> np.ndarray | None:
    """[row, column] from the cell `first` on, if all hold numbers."""
    places = body.starts[:, None] + np.arange(first, first + size, dtype=np.int32)
    cells = body.words.take(places.ravel())
    spellings = pc.unique(cells)
    lower = pc.utf8_lower(spellings)
    zero = matches(lower, f"{_ZERO}|false") | flags(pc.is_in(lower, pa.array(sorted(MISSING))))
    if not (zero | matches(lower, f"{NUMBER.pattern}|true|x")).all():
        return None
    return ~flags(pc.is_in(cells, spellings.filter(zero))).reshape(size, size)


def _column_order(above: list[str], beside: list[str]) -> np.ndarray | None:
    """Each column's row, if the names on both sides are the same nodes'."""
    if any(len(set(names)) < len(names) for names in (above, beside)):
        return None
    if above and set(above) == set(beside):
        return positions(pa.array(above), pa.array(beside))
    numbered = all(re.fullmatch(r"[VX]?\d+", name) for name in above)
    alike = not beside or numbered or list(map(key, above)) == list(map(key, beside))
    return np.arange(len(above or beside)) if alike else None


def _matrix(rows: Rows, certain: bool) -> Network | None:
    """A square of numbers, with names above it, beside it, both or neither."""
    if len(rows) > rows.lengths.max() + SPARE_ROWS:
        return None
    rows = rows.take(slice(-1 if key(rows[-1][0]) in ("total", "sum") else None))
    extents = rows.extents()
    width = int(extents.max(initial=0))
    for top, side in ((1, 1), (1, 0), (0, 1), (0, 0)):
        size = width - side
        start = len(rows) - size
        if size < 3 or start < top or (rows.lengths[start:] < width).any():
            continue
        body, titles = rows.take(slice(start, None)), extents[: start - top]
        above = rows[start - 1][: extents[start - 1]][-size:] if top else []
        beside = body.column(0).tolist() if side else []
        order = _column_order(above, beside)
        if order is None or (top and len(above) < size) or (titles >= size).any():
            continue
        if (linked := _nonzero(body, side, size)) is None:
            continue
        labelled = bool(above) and set(above) == set(beside)
        likely = size > 9 or (size > 3 and not linked.diagonal().any())
        if certain or labelled or (likely and not header.names_columns(above, True)):
            require_rows(rows.file, int(linked.sum()), of_edges=True)
            pairs = np.argwhere(linked)
            pairs[:, 1] = order[pairs[:, 1]] if len(order) else pairs[:, 1]
            return numbered_network(rows.file, size, pairs, beside or above)
    return None


def _is_like_a_matrix(rows: Rows) -> bool:
    """Wide, and with many zeros in its last rows."""
    cells = [cell for place in range(max(len(rows) - 3, 0), len(rows)) for cell in rows[place]]
    return len(cells) >= 18 and len(rows) < len(cells) and 3 * cells.count("0") > len(cells)


def _adjacency_list(body: Rows, first_neighbour: int) -> Network:
    if matches(body.column(0).text(), ".+:").all():  # as in "node: neighbour neighbour"
        body = replace(body, words=pc.utf8_rtrim(body.words, ":"))
    rows, places = body.cells()
    cells = body.starts[rows] + places
    linked = (places >= first_neighbour) & flags(pc.not_equal(body.words, ""))[cells]
    require_rows(body.file, int(linked.sum()), of_edges=True)
    ends = {"source": body.starts[rows[linked]], "target": cells[linked]}
    columns = {name: Column(body.words, places) for name, places in ends.items()}
    return Network(Table(body.file, columns, body.numbers[rows[linked]]))


def _starts_with_counts(body: Rows, ids: Sequence[Column]) -> bool:
    """Whether the first row ends in the number of the others, and alone is no edge."""
    first, below = body[0], body.take(slice(1, _SAMPLE_ROWS))
    if len(first) not in (2, 3) or first[-1] != str(len(body) - 1) or not first[0].isdecimal():
        return False
    others_are_edges = all(header.listed(below.column(c).text(), ids).all() for c in (0, 1))
    return others_are_edges and not header.listed(pa.array(first[:2]), ids).all()


def _further_cells_are_nodes(body: Rows, extents: np.ndarray, ids: Sequence[Column]) -> bool:
    """Whether what follows the second cell of a row reads as more neighbours, not as a weight."""
    long = body.take(np.flatnonzero(extents > 2)[:_SAMPLE_ROWS])
    rows, places = long.cells()
    further = body.words.take((long.starts[rows] + places)[places > 1])
    further = further.filter(pc.not_equal(further, ""))
    if not len(further) or header.listed(further, ids).mean() < 0.5:
        return False
    few = 2 * len(pc.unique(further)) < len(long.column(1).distinct)
    return not (extents.max() == 3 and few and matches(further, NUMBER.pattern).all())


def edge_layout(
    rows: Rows, ids: Sequence[Column], suffix: str, reading: Reading, log: Log
) -> Network:
    """`ids` are the columns of the node tables that may hold node ids."""
    layout = reading.layout or (ADJACENCY_LIST if suffix in (".sif", ".adjlist") else None)
    if layout:
        log.decide("layout", LAYOUTS, layout)
    if layout in (None, MATRIX) and (matrix := _matrix(rows, certain=layout == MATRIX)):
        log.decide("layout", LAYOUTS, MATRIX)
        log.note(f"{rows.file} was read as an adjacency matrix: each cell but 0 is an edge.")
        return matrix
    names, body = header.heading_and_body(rows, ids, True, reading.edge_header, log)
    unheaded = not layout and not header.names_columns(names, True)
    if layout == MATRIX or (unheaded and _is_like_a_matrix(body)):
        log.decide("layout", LAYOUTS, layout)
        raise Question(
            f"As an adjacency matrix, {rows.file} must be a square of numbers, with the same names "
            f"above and beside it. It has {len(rows):,} rows of {rows.lengths.max():,} cells.",
            "Correct it, or choose another layout",
            "layout",
        )
    if not names and _starts_with_counts(body, ids):
        log.note(f"{rows.file}: row {body.numbers[0]} was read as the counts of nodes and edges.")
        body = body.take(slice(1, None))
    if layout == ADJACENCY_LIST:
        relation = "a relation and " if suffix == ".sif" else ""
        log.note(f"Each row of {rows.file} was read as a node, then {relation}its neighbours.")
        return _adjacency_list(body, 2 if relation else 1)

    width, extents = header.usual_width(names, body), body.extents()
    too_long = extents > width
    uneven = too_long.any() or (
        extents.min() < extents.max() and not header.names_columns(names, True)
    )
    if uneven and not layout:
        cause = ""
        if _further_cells_are_nodes(body, extents, ids):
            cause = (
                f"The rows of {rows.file} hold {extents.min()} to {extents.max()} cells, and most "
                "are node ids. It may be an adjacency list: a node, then its neighbours."
            )
        elif too_long.any() and rows.separator:
            long = body.take(np.flatnonzero(too_long)[:_SAMPLE_ROWS])
            sound = np.logical_and(*(header.listed(long.column(c).text(), ids) for c in (0, 1)))
            cause = "" if sound.all() else header.uneven_row(long, int(sound.argmin()), width)
        if cause:
            log.decide("layout", LAYOUTS, None)
            request = f"Say whether it is an {EDGE_LIST} or an {ADJACENCY_LIST}"
            raise Question(cause, request, "layout")
    if too_long.any():
        log.note(f"{rows.file}: {too_long.sum():,} row(s) have further cells, which are ignored.")
    return Network(header.make_table(names, body, max(width, min(int(extents.max()), 2))))
