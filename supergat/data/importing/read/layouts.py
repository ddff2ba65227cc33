"""A grid of edges in its layouts: a row an edge, a row a node, or a square matrix."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing import choices
from supergat.data.importing.cells import Cells, as_text, positions
from supergat.data.importing.choices import ADJACENCY_LIST, LAYOUTS, MATRIX, Log, OpenQuestion
from supergat.data.importing.read import header
from supergat.data.importing.read.builder import numbered_graph
from supergat.data.importing.table import GraphTables, Table, key


def _filled_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Each one's `row`, `place` and `text`, row by row."""
    parts = []
    for place, column in frame.items():
        rows = np.flatnonzero((text := as_text(column)) != "")
        parts.append(pd.DataFrame({"row": rows, "place": place, "text": text.array[rows]}))
    return pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)


def _matrix(grid: Table, certain: bool) -> GraphTables | None:
    """A square of numbers, with names above it, beside it, both or neither."""
    if len(grid) > grid.frame.shape[1] + limits.SPARE_ROWS:
        return None
    frame = grid.frame.iloc[: -1 if key(str(grid.frame.iloc[-1, 0])) in ("total", "sum") else None]
    extents = header.extents(frame)
    for top, side in ((1, 1), (1, 0), (0, 1), (0, 0)):
        size = int(extents.max(initial=0)) - side
        start = len(frame) - size
        if size < 3 or start < top or (extents[: start - top] >= size).any():
            continue
        above = header.first_rows(grid, 1, start - 1)[0] if top else []
        above = above[: extents[start - 1]][-size:]
        beside = as_text(frame[0].iloc[start:]).tolist() if side else []
        labelled = bool(above) and set(above) == set(beside)
        numbered = all(re.fullmatch(r"[VX]?\d+", name) for name in above)
        alike = labelled or numbered or not beside or [*map(key, above)] == [*map(key, beside)]
        if not alike or (len(set(above)), len(set(beside))) != (top * size, side * size):
            continue
        square = frame.iloc[start:, side : side + size]
        words = pd.concat([as_text(x) for _, x in square.items()]).str.lower()
        numbers = Cells(words.replace({"true": "1", "x": "1", "false": "0"})).numbers
        if numbers is None or (grid.separator and square.iloc[:, -1].isna().any()):
            continue
        linked = np.nan_to_num(numbers).reshape(size, size).T != 0
        likely = size > 9 or (size > 3 and not linked.diagonal().any())
        if certain or labelled or (likely and not header.names_columns(above, True)):
            limits.require_rows(grid.file, int(linked.sum()), of_edges=True)
            linked = linked[:, positions(beside, above)] if labelled else linked
            return numbered_graph(grid.file, size, np.argwhere(linked), beside or above)
    return None


def _refuse_metis(grid: Table) -> None:
    """Its rows are adjacency lists without their nodes, so every layout would misread it."""
    first, lines = " ".join(header.first_rows(grid, 1)[0]), np.ptp(grid.frame.index)
    counts = re.fullmatch(r"(\d+) (\d+)( [01]{1,3}( \d)?)?", first)
    if counts and 0.9 * int(counts[1]) <= lines <= int(counts[1]) and int(counts[2]) != lines:
        cells, nodes, ends = header.extents(grid.frame.iloc[1:]), int(counts[1]), 2 * int(counts[2])
        weights = (cells.sum() - ends * np.array([1, 2])) / nodes  # of each node, if it adds up
        if np.isin(weights, range(10) if counts[3] else 0).any() and set(cells) - {2, 3}:
            raise DataError(
                f"{grid.file} appears to be a METIS file: counts of nodes and edges, then a row of "
                "neighbours for each node. Write it as an edge list, with one edge in each row."
            )


def _adjacency_list(body: Table, first_neighbour: int) -> Table:
    nodes, cells = as_text(body.frame[0]), _filled_cells(body.frame)
    if nodes.str.endswith(":").all():  # as in "node: neighbour neighbour"
        nodes = nodes.str.removesuffix(":")
    cells = cells[cells["place"] >= first_neighbour]
    limits.require_rows(body.file, len(cells), of_edges=True)
    frame = pd.DataFrame({"source": nodes.iloc[cells["row"]], "target": cells["text"].array})
    return replace(body, frame=frame)


def _without_counts(body: Table, ids: pd.Series, log: Log) -> Table:
    """A first row that is no edge, and counts the nodes or the other rows, is a declaration."""
    first, rest = header.first_rows(body, 1)[0], body.frame.iloc[1:]
    if len(first) not in (2, 3) or not all(map(str.isdecimal, first)) or rest.empty:
        return body
    named = pd.concat([as_text(rest[0]), as_text(rest[1])]).unique()
    is_edge = (positions(first[:2], named) >= 0) | (positions(first[:2], ids) >= 0)
    edges = first[1] if first[1:] != [first[0], first[-1]] else first[-1]
    fits = int(first[0]) == len(named) or len(rest) in (int(edges), 2 * int(edges))
    fits |= not is_edge.any() and bool((positions(named, ids) >= 0).all())
    wider = len(first) > header.extents(rest).max()
    if not fits or int(first[0]) < len(named) or (is_edge.all() and not wider):
        return body
    log.note(f"{body.file}: row {body.frame.index[0]} was read as the counts of nodes and edges.")
    return replace(body, frame=rest, declared={"nodes": first[0], "edges": edges})


def _require_edge_list(body: Table, extents: np.ndarray, ids: pd.Series, log: Log) -> None:
    """For rows of unequal length, whose further cells may be neighbours and not weights."""
    long, nodes = body.frame[extents > 2].iloc[:1000], as_text(body.frame[0])
    further = _filled_cells(long.iloc[:, 2:])["text"]
    ids = ids if len(ids) else pd.concat([nodes, as_text(body.frame[1])])
    few = extents.max() == 3 and 2 * further.nunique() < long[1].nunique()
    if np.mean(positions(further, ids) >= 0) < 0.5 or (few and Cells(further).numbers is not None):
        return
    log.decide("layout", LAYOUTS, None)
    cause = f"The rows of {body.file} hold {extents.min()} to {extents.max()} ids: no edge list."
    if nodes[~nodes.index.duplicated()].duplicated().mean() > 0.1:
        raise DataError(f"{cause} Nor does each start with its own node. Write one edge a row.")
    cause += " It may be an adjacency list: a node, then its neighbours."
    raise OpenQuestion(cause, f"If so, choose {ADJACENCY_LIST}", "layout")


def edge_table(
    grid: Table, ids: pd.Series, suffix: str, options: choices.ReadOptions, log: Log
) -> GraphTables:
    """`ids` are the cells of the node tables that may be node ids."""
    file = grid.file
    layout = options.layout or (ADJACENCY_LIST if suffix in (".sif", ".adjlist") else None)
    if layout:
        log.decide("layout", LAYOUTS, layout)
    if layout != choices.EDGE_LIST:
        _refuse_metis(grid)
    if layout in (None, MATRIX) and (graph := _matrix(grid, certain=layout == MATRIX)):
        log.decide("layout", LAYOUTS, MATRIX)
        log.note(f"{file} was read as an adjacency matrix: each cell but 0 is an edge.")
        return graph
    names, body = header.split_header(grid, ids, True, options.edge_header, log)
    headed, extents = header.names_columns(names, True), header.extents(body.frame)
    last = [cell for row in header.first_rows(body, 3, -3) for cell in row]
    mostly_zeros = len(last) >= 18 and len(body) < len(last) < 3 * last.count("0")
    if layout == MATRIX or (mostly_zeros and not layout and not headed):
        log.decide("layout", LAYOUTS, layout)
        cause = f"As an adjacency matrix, {file} must be a square of numbers, with the same names "
        cause += f"above and beside it. It has {len(grid):,} rows of {extents.max():,} cells."
        raise OpenQuestion(cause, "Correct it. If it is no matrix, say what it is", "layout")
    if not names:
        body = _without_counts(body, ids, log)
        extents = extents[-len(body) :]
    if layout == ADJACENCY_LIST:
        relation = "a relation and " if suffix == ".sif" else ""
        log.note(f"Each row of {file} was read as a node, then {relation}its neighbours.")
        return GraphTables(_adjacency_list(body, 2 if relation else 1))
    width = len(names) or max(int(np.bincount(extents).argmax()), min(int(extents.max()), 3))
    long = np.flatnonzero(extents > width)
    if not layout and extents.max() > 2 and (len(long) or (np.ptp(extents) and not headed)):
        _require_edge_list(body, extents, ids, log)
        if len(long) and len(ids) and grid.separator:
            listed = [positions(body.frame[x].iloc[long], ids) >= 0 for x in (0, 1)]
            if not (sound := listed[0] & listed[1]).all():
                raise header.uneven_row(body, long[sound.argmin()], width)
    if len(long):
        log.note(f"{file}: {len(long):,} row(s) have further cells, which are ignored.")
    return GraphTables(header.named_table(names, body, width))
