"""A grid of edges in its layouts: a row an edge, a row a node, or a square matrix."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import Cells, all_cells, as_text, positions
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
from supergat.data.importing.read.matrix import read_matrix
from supergat.data.importing.table import GraphTables, Table


def _refuse_metis(grid: Table) -> None:
    """Raise for a METIS file, whose rows of neighbours lack their nodes and fit no layout."""
    counts = re.fullmatch(r"(\d+) (\d+)( [01]{1,3}( \d)?)?", " ".join(grid.top[0]))
    if not counts:
        return
    nodes = int(counts[1])
    edges = int(counts[2])
    lines = np.ptp(grid.frame.index)
    if not 0.9 * nodes <= lines <= nodes or edges == lines:
        return
    lengths = grid.extents[1:]
    # Each edge stands in two rows, with or without a weight. The rest are the nodes' weights.
    weights_a_node = (lengths.sum() - np.array([2 * edges, 4 * edges])) / nodes
    allowed = range(10) if counts[3] else 0
    if np.isin(weights_a_node, allowed).any() and set(lengths) - {2, 3}:
        raise DataError(
            f"{grid.file} appears to be a METIS file: counts of nodes and edges, then a row of "
            "neighbours for each node. Write it as an edge list, with one edge in each row."
        )


def _adjacency_list(body: Table, first_neighbour: int) -> Table:
    """Turn rows of a node and its neighbours into a row for each edge."""
    cells = body.frame.apply(as_text).rename(columns={0: "source"})
    if cells["source"].str.endswith(":").all():  # as in "node: neighbour neighbour"
        cells["source"] = cells["source"].str.removesuffix(":")
    neighbours = cells.columns[first_neighbour:]
    pairs = cells.melt("source", neighbours, value_name="target", ignore_index=False)
    pairs = pairs.loc[pairs["target"] != "", ["source", "target"]].sort_index(kind="stable")
    limits.require_rows(body.file, len(pairs), of_edges=True)
    return replace(body, frame=pairs)


def _without_counts(body: Table, ids: pd.Series, log: Log) -> Table:
    """Take a first row that is no edge, and counts the nodes or the edges, as a declaration."""
    first = body.top[0]
    rest = body.frame.iloc[1:]
    if len(first) not in (2, 3) or not all(map(str.isdecimal, first)) or rest.empty:
        return body
    nodes = first[0]
    is_matrix_size = len(first) == 3 and first[1] == nodes  # rows, columns and entries
    edges = first[2] if is_matrix_size else first[1]
    named = all_cells(rest.iloc[:, :2]).unique()
    is_node = (positions(first[:2], named) >= 0) | (positions(first[:2], ids) >= 0)
    counts_fit = int(nodes) == len(named) or len(rest) in (int(edges), 2 * int(edges))
    alone_unlisted = not is_node.any() and (positions(named, ids) >= 0).all()
    could_be_edge = is_node.all() and len(first) <= body.extents[1:].max()
    if not (counts_fit or alone_unlisted) or int(nodes) < len(named) or could_be_edge:
        return body
    log.note(f"{body.file}: row {body.frame.index[0]} was read as the counts of nodes and edges.")
    return replace(body, frame=rest, declared=body.declared | {"nodes": nodes, "edges": edges})


def _lists_neighbours(body: Table, ids: pd.Series) -> bool:
    """Return whether the further cells in rows of unequal length are nodes, and not weights."""
    long_rows = body.frame[body.extents > 2].iloc[:1000]
    further = all_cells(long_rows.iloc[:, 2:])
    further = further[further != ""]
    few_values = body.extents.max() == 3 and 2 * further.nunique() < long_rows[1].nunique()
    if few_values and Cells(further).numbers is not None:
        return False
    if not len(ids):
        ids = all_cells(body.frame.iloc[:, :2])
    return bool(np.mean(positions(further, ids) >= 0) >= 0.5)


def _propose_adjacency_list(body: Table, log: Log) -> GraphTables:
    """Read the rows as an adjacency list, which is then checked and put to the user."""
    log.decide("layout", LAYOUTS, None)
    lengths = body.extents
    cause = f"The rows of {body.file} hold {lengths.min()} to {lengths.max()} ids: no edge list."
    row_starts = body.frame[0][~body.frame.index.duplicated()]  # a folded row counts once
    if row_starts.duplicated().mean() > 0.1:
        raise DataError(f"{cause} Nor does each start with its own node. Write one edge a row.")
    if (pd.to_numeric(body.frame[1], errors="coerce") == lengths - 2).all():
        raise DataError(f"{cause} Each second cell counts those after it. Write one edge a row.")
    return GraphTables(_adjacency_list(body, 1), doubt=cause)


def _require_whole_ids(body: Table, long_rows: np.ndarray, width: int, ids: pd.Series) -> None:
    """Raise if a row is too long because one of its ids was split at the separator."""
    if not len(ids) or not body.separator:
        return
    sources, targets = (as_text(body.frame[place].iloc[long_rows]) for place in (0, 1))
    listed = (positions(sources, ids) >= 0) & (positions(targets, ids) >= 0)
    if not listed.all():
        raise header.uneven_row(body, long_rows[~listed][0], width)


def _edge_list(
    names: list[str], body: Table, ids: pd.Series, certain: bool, log: Log
) -> GraphTables:
    """Read a row as an edge, unless rows of unequal length suggest an adjacency list."""
    lengths = body.extents
    usual = int(np.bincount(lengths).argmax())
    width = len(names) or max(usual, min(int(lengths.max()), 3))  # some rows may have a weight
    long_rows = np.flatnonzero(lengths > width)
    uneven = len(long_rows) or (np.ptp(lengths) and not header.names_columns(names, True))
    if uneven and not certain and lengths.max() > 2:
        if _lists_neighbours(body, ids):
            return _propose_adjacency_list(body, log)
        _require_whole_ids(body, long_rows, width, ids)
    if len(long_rows):
        log.note(f"{body.file}: {len(long_rows):,} row(s) have further cells, which are ignored.")
    return GraphTables(header.named_table(names, body, width))


def _resembles_matrix(names: list[str], body: Table) -> bool:
    """Return whether the last rows are wide and hold many zeros, without an edge list's header."""
    cells = [cell for row in body.rows(-3) for cell in row]
    mostly_zeros = len(cells) >= 18 and len(body) < len(cells) < 3 * cells.count("0")
    return mostly_zeros and not header.names_columns(names, True)


def edge_table(
    grid: Table, ids: pd.Series, suffix: str, options: ReadOptions, log: Log
) -> GraphTables:
    """Read a grid in the layout that the user named, or else in the one that it has.

    Args:
        grid: The file's cells.
        ids: The cells of the node tables that may be node ids.
        suffix: Of the file's name.
        options: What the user said about the layout and the header.
        log: Receives the decision and notes.
    """
    file = grid.file
    if grid.declared.get("multi-line"):
        log.note(f"{file} was read as a multi-line adjacency list.")
        body = replace(grid, has_header=False)
        return GraphTables(header.named_table([], body, int(grid.extents.max())))
    layout = options.layout
    if not layout and suffix in (".sif", ".adjlist"):
        layout = ADJACENCY_LIST
    if layout:
        log.decide("layout", LAYOUTS, layout)
    if layout in (EDGE_LIST, WEIGHTED):
        grid = replace(grid, declared=grid.declared | {"weighted": layout == WEIGHTED})
    else:
        _refuse_metis(grid)
    if layout in (None, MATRIX):
        graph = read_matrix(grid, certain=layout == MATRIX)
        if graph:
            log.decide("layout", LAYOUTS, MATRIX)
            log.note(f"{file} was read as an adjacency matrix: each cell but 0 is an edge.")
            return graph

    names, body = header.split_header(grid, ids, True, options.edge_header, log)
    if layout == MATRIX or (not layout and _resembles_matrix(names, body)):
        log.decide("layout", LAYOUTS, layout)
        cause = f"As an adjacency matrix, {file} must be a square of numbers, with the same names "
        cause += f"above and beside it. It has {len(grid):,} rows of {body.extents.max():,} cells."
        raise OpenQuestion(cause, "Correct it. If it is no matrix, say what it is", "layout")
    if not names:
        body = _without_counts(body, ids, log)
    if layout != ADJACENCY_LIST:
        return _edge_list(names, body, ids, bool(layout), log)
    if suffix == ".sif":
        log.note(f"Each row of {file} was read as a node, then a relation and its neighbours.")
        return GraphTables(_adjacency_list(body, first_neighbour=2))
    log.note(f"Each row of {file} was read as a node, then its neighbours.")
    return GraphTables(_adjacency_list(body, first_neighbour=1))
