"""Rows of edges in their three layouts: a row an edge, a row a node, or a square matrix."""

from collections.abc import Sequence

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
from supergat.data.importers.rows import Rows, require_rows
from supergat.data.importers.table import MISSING, NUMBER, Column, Table, flags, matches

_ZERO = r"[+\-]?[0.,]+([eE][+\-]?\d+)?"
_SAMPLE_ROWS = 1000


def _matrix(rows: Rows, certain: bool) -> Network | None:
    """A square of numbers, with names above it, beside it, both or neither."""
    width = int(rows.lengths.max())
    if len(rows) > width + 20:
        return None
    rows = rows.take(slice(int((rows.extents() > 1).argmax()), None))  # past any title
    for top, side in ((1, 1), (1, 0), (0, 1), (0, 0)):
        size, body = width - side, rows.take(slice(top, None))
        if len(body) != size or size < 3 or (body.lengths != width).any():
            continue
        above = rows[0][-size:] if top else []
        beside = body.column(0).tolist() if side else []
        if any(len(set(names)) < len(names) for names in (above, beside)):
            continue
        cells = body.words.take(
            (body.starts[:, None] + np.arange(side, width, dtype=np.int32)).ravel()
        )
        spellings = pc.unique(cells)
        zero = matches(pc.utf8_lower(spellings), f"{_ZERO}|false")
        zero |= flags(pc.is_in(pc.utf8_lower(spellings), pa.array(sorted(MISSING))))
        if not (zero | matches(spellings, f"{NUMBER.pattern}|(?i:true|x)")).all():
            continue
        linked = ~flags(pc.is_in(cells, spellings.filter(zero))).reshape(size, size)
        labelled = bool(above) and set(above) == set(beside)
        sparse = (size > 3 and not linked.diagonal().any()) or size > 9
        if certain or labelled or (sparse and not header.names_columns(rows[0], True)):
            require_rows(rows.file, int(linked.sum()), of_edges=True)
            pairs = np.argwhere(linked)
            if labelled:  # the columns may stand in another order than the rows
                place = {name: number for number, name in enumerate(beside)}
                pairs[:, 1] = np.array([place[name] for name in above])[pairs[:, 1]]
            return numbered_network(rows.file, size, pairs, beside or above)
    return None


def _adjacency_list(body: Rows, first_neighbour: int) -> Network:
    rows, places = body.cells()
    cells = body.starts[rows] + places
    linked = (places >= first_neighbour) & flags(pc.not_equal(body.words, ""))[cells]
    require_rows(body.file, int(linked.sum()), of_edges=True)
    ends = {"source": body.starts[rows[linked]], "target": cells[linked]}
    columns = {name: Column(body.words, places) for name, places in ends.items()}
    return Network(Table(body.file, columns, body.numbers[rows[linked]]))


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
    if layout == MATRIX:
        cause = f"{rows.file} is not a square of numbers, so it is no adjacency matrix."
        raise Question(cause, "Choose another layout", "layout")
    names, body = header.heading_and_body(rows, ids, True, reading.edge_header, log)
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
