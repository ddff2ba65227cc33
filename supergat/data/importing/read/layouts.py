"""A grid of edges in its layouts: a row an edge, a row a node, or a square matrix."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import Cells, as_text, positions
from supergat.data.importing.choices import (
    ADJACENCY_LIST,
    EDGE_LIST,
    LAYOUTS,
    MATRIX,
    WEIGHTED,
    Log,
    OpenQuestion,
    ReadOptions,
)
from supergat.data.importing.read import header
from supergat.data.importing.read.builder import numbered_graph
from supergat.data.importing.table import GraphTables, Table, key


def _all_cells(frame: pd.DataFrame) -> pd.Series:
    return as_text(frame.melt()["value"])


def _matrix(grid: Table, certain: bool) -> GraphTables | None:
    """A square of numbers, with names above it, beside it, both or neither."""
    if len(grid) > grid.frame.shape[1] + limits.SPARE_ROWS:
        return None
    frame = grid.frame.iloc[: -1 if key(str(grid.frame.iloc[-1, 0])) in ("total", "sum") else None]
    extents = grid.extents[: len(frame)]
    for top, side in ((1, 1), (1, 0), (0, 1), (0, 0)):
        size = int(extents.max(initial=0)) - side
        start = len(frame) - size
        if size < 3 or start < top or (extents[: start - top] >= size).any():
            continue
        above = grid.rows(start - 1, start)[0][: extents[start - 1]][-size:] if top else []
        beside = as_text(frame[0].iloc[start:]).tolist() if side else []
        labelled = bool(above) and set(above) == set(beside)
        numbered = all(re.fullmatch(r"[VX]?\d+", name) for name in above)
        alike = labelled or numbered or not beside or [*map(key, above)] == [*map(key, beside)]
        if not alike or (len(set(above)), len(set(beside))) != (top * size, side * size):
            continue
        square = frame.iloc[start:, side : side + size]
        words = _all_cells(square).str.lower().replace({"true": "1", "x": "1", "false": "0"})
        numbers = Cells(words).numbers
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
    first, lines = " ".join(grid.top[0]), np.ptp(grid.frame.index)
    counts = re.fullmatch(r"(\d+) (\d+)( [01]{1,3}( \d)?)?", first)
    if counts and 0.9 * int(counts[1]) <= lines <= int(counts[1]) and int(counts[2]) != lines:
        cells, nodes, ends = grid.extents[1:], int(counts[1]), 2 * int(counts[2])
        weights = (cells.sum() - ends * np.array([1, 2])) / nodes  # of each node, if it adds up
        if np.isin(weights, range(10) if counts[3] else 0).any() and set(cells) - {2, 3}:
            raise DataError(
                f"{grid.file} appears to be a METIS file: counts of nodes and edges, then a row of "
                "neighbours for each node. Write it as an edge list, with one edge in each row."
            )


def _adjacency_list(body: Table, first_neighbour: int) -> Table:
    cells = body.frame.apply(as_text).rename(columns={0: "source"})
    if cells["source"].str.endswith(":").all():  # as in "node: neighbour neighbour"
        cells["source"] = cells["source"].str.removesuffix(":")
    neighbours = cells.columns[first_neighbour:]
    pairs = cells.melt("source", neighbours, value_name="target", ignore_index=False)
    pairs = pairs.loc[pairs["target"] != "", ["source", "target"]].sort_index(kind="stable")
    limits.require_rows(body.file, len(pairs), of_edges=True)
    return replace(body, frame=pairs)


def _without_counts(body: Table, ids: pd.Series, log: Log) -> Table:
    """A first row that is no edge, and counts the nodes or the other rows, is a declaration."""
    first, rest = body.top[0], body.frame.iloc[1:]
    if len(first) not in (2, 3) or not all(map(str.isdecimal, first)) or rest.empty:
        return body
    named = _all_cells(rest.iloc[:, :2]).unique()
    is_edge = (positions(first[:2], named) >= 0) | (positions(first[:2], ids) >= 0)
    edges = first[1] if first[1:] != [first[0], first[-1]] else first[-1]
    fits = int(first[0]) == len(named) or len(rest) in (int(edges), 2 * int(edges))
    fits |= not is_edge.any() and bool((positions(named, ids) >= 0).all())
    wider = len(first) > body.extents[1:].max()
    if not fits or int(first[0]) < len(named) or (is_edge.all() and not wider):
        return body
    log.note(f"{body.file}: row {body.frame.index[0]} was read as the counts of nodes and edges.")
    return replace(body, frame=rest, declared=body.declared | {"nodes": first[0], "edges": edges})


def _lists_neighbours(body: Table, ids: pd.Series) -> bool:
    """Whether the further cells in rows of unequal length are nodes, and not weights."""
    long = body.frame[body.extents > 2].iloc[:1000]
    further = _all_cells(long.iloc[:, 2:])
    further = further[further != ""]
    few = body.extents.max() == 3 and 2 * further.nunique() < long[1].nunique()
    if few and Cells(further).numbers is not None:
        return False
    ids = ids if len(ids) else _all_cells(body.frame.iloc[:, :2])
    return bool(np.mean(positions(further, ids) >= 0) >= 0.5)


def _as_adjacency_list(body: Table, log: Log) -> GraphTables:
    """Only a proposal: it is checked like any graph, and then put to the user."""
    log.decide("layout", LAYOUTS, None)
    lengths, first = body.extents, ~body.frame.index.duplicated()
    cause = f"The rows of {body.file} hold {lengths.min()} to {lengths.max()} ids: no edge list."
    if body.frame[0][first].duplicated().mean() > 0.1:
        raise DataError(f"{cause} Nor does each start with its own node. Write one edge a row.")
    if (pd.to_numeric(body.frame[1], errors="coerce") == lengths - 2).all():
        raise DataError(f"{cause} Each second cell counts those after it. Write one edge a row.")
    return GraphTables(_adjacency_list(body, 1), doubt=cause)


def _edge_list(
    names: list[str], body: Table, ids: pd.Series, certain: bool, log: Log
) -> GraphTables:
    extents = body.extents
    width = len(names) or max(int(np.bincount(extents).argmax()), min(int(extents.max()), 3))
    long = np.flatnonzero(extents > width)
    uneven = len(long) or (np.ptp(extents) and not header.names_columns(names, True))
    if uneven and not certain and extents.max() > 2:
        if _lists_neighbours(body, ids):
            return _as_adjacency_list(body, log)
        listed = [positions(as_text(body.frame[x].iloc[long]), ids) >= 0 for x in (0, 1)]
        if len(ids) and body.separator and len(split := long[~(listed[0] & listed[1])]):
            raise header.uneven_row(body, split[0], width)
    if len(long):
        log.note(f"{body.file}: {len(long):,} row(s) have further cells, which are ignored.")
    return GraphTables(header.named_table(names, body, width))


def edge_table(
    grid: Table, ids: pd.Series, suffix: str, options: ReadOptions, log: Log
) -> GraphTables:
    """`ids` are the cells of the node tables that may be node ids."""
    file = grid.file
    if grid.declared.get("multi-line"):
        log.note(f"{file} was read as a multi-line adjacency list.")
        body = replace(grid, has_header=False)
        return GraphTables(header.named_table([], body, int(grid.extents.max())))
    layout = options.layout or (ADJACENCY_LIST if suffix in (".sif", ".adjlist") else None)
    if layout:
        log.decide("layout", LAYOUTS, layout)
    if layout in (EDGE_LIST, WEIGHTED):
        grid = replace(grid, declared=grid.declared | {"weighted": layout == WEIGHTED})
    else:
        _refuse_metis(grid)
    if layout in (None, MATRIX) and (graph := _matrix(grid, certain=layout == MATRIX)):
        log.decide("layout", LAYOUTS, MATRIX)
        log.note(f"{file} was read as an adjacency matrix: each cell but 0 is an edge.")
        return graph
    names, body = header.split_header(grid, ids, True, options.edge_header, log)
    last = [cell for row in body.rows(-3) for cell in row]
    mostly_zeros = len(last) >= 18 and len(body) < len(last) < 3 * last.count("0")
    if layout == MATRIX or (mostly_zeros and not layout and not header.names_columns(names, True)):
        log.decide("layout", LAYOUTS, layout)
        cause = f"As an adjacency matrix, {file} must be a square of numbers, with the same names "
        cause += f"above and beside it. It has {len(grid):,} rows of {body.extents.max():,} cells."
        raise OpenQuestion(cause, "Correct it. If it is no matrix, say what it is", "layout")
    body = body if names else _without_counts(body, ids, log)
    if layout != ADJACENCY_LIST:
        return _edge_list(names, body, ids, bool(layout), log)
    relation = "a relation and " if suffix == ".sif" else ""
    log.note(f"Each row of {file} was read as a node, then {relation}its neighbours.")
    return GraphTables(_adjacency_list(body, 2 if relation else 1))
