"""Which rows of an edge list have a weight of 0, and so are no edges."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from supergat.core.edges import undirected_edges
from supergat.data.importing.table import UNNAMED_INDEX, Table, key

ROW_COUNTERS = {"id", "edgeid", "edge", "index", "row", "suid", key(UNNAMED_INDEX)}
_WEIGHTS = {"weight", "weights", "edgeweight", "w", "strength", "value", "count", "frequency"}
_ZERO = r"[+\-−]?(0+[.,]?0*|[.,]0+)([eE][+-]?\d+)?|(?i:false)"
_THIRD = "column 3"


def zeros(column: pd.Series) -> np.ndarray:
    """Return where a column of numbers or of text holds 0 or false."""
    if column.dtype == "str":
        return np.array(column.str.fullmatch(_ZERO))
    return np.array(column.isin([0]))


def _has_all_pairs(pairs: np.ndarray) -> bool:
    """Return whether nearly all pairs of nodes have a row, or all of a source with a target."""
    sources = len(pd.unique(pairs[:, 0]))
    targets = len(pd.unique(pairs[:, 1]))
    nodes = len(pd.unique(pairs.ravel()))
    two_kinds = sources + targets == nodes
    possible = sources * targets if two_kinds else nodes * (nodes - 1) / 2
    return min(sources, targets) > 2 and len(undirected_edges(pairs)) >= 0.9 * possible


def _known_weight(edges: Table, others: list[str]) -> str | None:
    """Return the column that is the weight by its heading, or by the layout."""
    headed = [name for name in others if key(name) == "weight"]
    headed += [name for name in others if "weight" in key(name)]
    headed += [name for name in others if key(name) in _WEIGHTS]
    if edges.declared.get("weighted"):
        headed += others[:1]
    return headed[0] if headed else None


def _first_with_some_zeros(edges: Table, others: list[str]) -> str | None:
    return next((name for name in others if 0 < zeros(edges.frame[name]).sum() < len(edges)), None)


def rows_without_weight(
    edges: Table, ends: Sequence[str], pairs: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Return the rows whose weight is 0, and whether that column may be no weight after all."""
    others = [name for name in edges.columns if name not in ends and key(name) not in ROW_COUNTERS]
    weight = _known_weight(edges, others)
    if others and _has_all_pairs(pairs):
        weight = weight or _first_with_some_zeros(edges, others)
        if weight:
            filled = edges.cells(weight).filled  # an empty cell is no edge here, as in a matrix
            return zeros(edges.frame[weight]) | (~filled & filled.any()), False
    if weight:
        return zeros(edges.frame[weight]), False
    unexplained = not edges.has_header and "weighted" not in edges.declared
    if unexplained and _first_with_some_zeros(edges, others) == _THIRD:
        cells = edges.cells(_THIRD)
        rises = cells.numbers is not None and (np.diff(cells.numbers) >= 0).all()
        is_time = rises and cells.variety > 0.5  # or a counter; either may start at 0
        if cells.has_fractions or not is_time:
            return zeros(edges.frame[_THIRD]), is_time or not cells.has_fractions
    return np.zeros(len(edges), bool), False
