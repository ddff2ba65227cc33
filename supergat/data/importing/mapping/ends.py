"""Which two columns are an edge's ends, and the nodes that they name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.core.graph import undirected_edges
from supergat.data.importing.cells import Cells, as_text, positions
from supergat.data.importing.choices import Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping.keys import as_whole_numbers, node_ids
from supergat.data.importing.table import HEADINGS, UNNAMED_INDEX, GraphTables, Table, key, pick

_WEIGHTS = {"weight", "weights", "edgeweight", "w", "strength", "value", "count", "frequency"}
_DETAILS = {"weight", "type", "label", "timeset", "interaction"}
_COUNTERS = {"id", "edgeid", "edge", "index", "row", "suid", key(UNNAMED_INDEX)}
_ZERO = r"[+\-−]?(0+[.,]?0*|[.,]0+)([eE][+-]?\d+)?|(?i:false)"
_THIRD = "column 3"
_SETTINGS = ("source_column", "target_column")


@dataclass(frozen=True)
class Links:
    nodes: Table  # with a column "id"
    pairs: np.ndarray  # [row, 2] places among the nodes
    linked: np.ndarray  # [row], false where the weight is 0
    ends: Sequence[str] = ()  # their columns, in an edge list
    doubtful: bool = False  # whether those zeros may be codes instead


def _fit(edges: Table, name: str, ids: pd.Series) -> tuple[float, int, bool]:
    """The share of a column's cells that are node ids, how many differ, and if they are words."""
    cells = Cells(edges.frame[name].iloc[:: 1 + len(edges) // 100_000])
    listed = (positions(cells.distinct, ids[ids != ""]) >= 0)[cells.codes]
    share = listed.sum() / max((cells.filled | listed).sum(), 1)
    return share, len(np.unique(cells.codes[listed])), cells.numbers is None


def _require_clear(edges: Table, guessed: list[str], others: list[str], ids: pd.Series) -> None:
    """Ends that were taken by their place must name nodes, and no other column may do as well."""
    if alone := ids.empty:  # without a node table, the first two columns vouch for each other
        ids = pd.Series(np.intersect1d(*(edges.text(x).unique() for x in (guessed * 2)[:2])))
    fits = {name: _fit(edges, name, ids.astype("str")) for name in guessed + others}
    fitting = [name for name in edges.columns if name in fits and fits[name][1]]
    if not fitting and edges.has_header:
        cause = f"No two columns of {edges.file} hold the ends of its edges"
        if alone:
            raise OpenQuestion(f"{cause} beyond doubt.", "If two do, name them", *_SETTINGS)
        raise DataError(f"{cause}. Each end needs a column of its own, with the nodes' ids.")
    for (least_share, least_nodes, _), other in product((fits[x] for x in guessed), others):
        share, nodes, words = fits[other]
        # Small weights are node ids by accident, but they name few nodes.
        as_many = nodes >= max(least_nodes, 1) and share >= 0.9 * least_share
        if as_many or (words and share >= max(least_share, 0.5)):
            cause = f"It is unclear which columns of {edges.file} are an edge's two ends"
            cause += f": {examples(fitting, 6)} hold node ids."
            raise OpenQuestion(cause, "Name the two", *_SETTINGS)


def _choose_ends(edges: Table, ids: pd.Series, chosen: Columns, log: Log) -> list[str]:
    """Usual headings, or else the first two columns that are not about the edge itself."""
    given, columns = [], edges.columns
    for setting, wanted in zip(_SETTINGS, (chosen.source, chosen.target), strict=True):
        log.decide(setting, columns, wanted if wanted in columns else None)
        given.append(pick(setting, wanted, edges.file, columns) if wanted else "")
    names = {key(name): name for name in reversed(columns)}
    usual = zip(HEADINGS["source"], HEADINGS["target"], strict=True)
    pairs = [[names[a], names[b]] for a, b in usual if a in names and b in names]
    if len(pairs) > 1:
        pairs.sort(key=lambda pair: -round(sum(_fit(edges, x, ids)[0] for x in pair), 1))
    headed = pairs[0] if pairs else ["".join(edges.headed_as(x)[:1]) for x in ("source", "target")]
    sure = [x or ("" if name in given else name) for x, name in zip(given, headed, strict=True)]
    others = [name for name in columns if name not in sure and key(name) not in _DETAILS]
    if len(columns) > 2 and edges.has_header:
        others = [name for name in others if key(name) not in _COUNTERS]
    ends = [end or (others.pop(0) if others else "") for end in sure]
    if not all(ends):
        raise DataError(
            f"No two columns of {edges.file} hold the ends of its edges. It needs a source and a "
            "target column, separated by commas, semicolons, tabs or spaces."
        )
    if ends[0] == ends[1]:
        raise OpenQuestion(f"Both ends of an edge are {ends[0]!r}.", "Choose two", *_SETTINGS)
    if ends != sure and others:
        _require_clear(edges, [end for end in ends if end not in given], others[:20], ids)
    for setting, end in zip(_SETTINGS, ends, strict=True):
        log.decide(setting, columns, end)
    if ends != sure or len(pairs) > 1:
        log.note(f"An edge joins {ends[0]} and {ends[1]}.")
    if ignored := [name for name in columns if name not in ends]:
        log.note(f"Ignored on all {len(edges):,} edge rows: {', '.join(ignored[:8])}.")
    return ends


def _zeros(column: pd.Series) -> np.ndarray:
    return np.array(column.str.fullmatch(_ZERO) if column.dtype == "str" else column.isin([0]))


def _has_all_pairs(pairs: np.ndarray) -> bool:
    """Or nearly all: of its nodes or, where they are two kinds, of a source with a target."""
    sources, targets, nodes = (len(pd.unique(x)) for x in (*pairs.T, pairs.ravel()))
    possible = sources * targets if sources + targets == nodes else nodes * (nodes - 1) / 2
    return min(sources, targets) > 2 and len(undirected_edges(pairs)) >= 0.9 * possible


def _no_edges(edges: Table, ends: Sequence[str], pairs: np.ndarray) -> tuple[np.ndarray, bool]:
    """The rows of an edge list whose weight is 0, and whether that column may be no weight."""
    others = [name for name in edges.columns if name not in ends and key(name) not in _COUNTERS]
    weights = [x for x in others if "weight" in key(x)] + [x for x in others if key(x) in _WEIGHTS]
    weights.sort(key=lambda name: key(name) != "weight")
    weights += others[:1] if edges.declared.get("weighted") else []
    telling = (x for x in others if 0 < _zeros(edges.frame[x]).sum() < len(edges))
    if others and _has_all_pairs(pairs) and (name := next(iter(weights or telling), None)):
        filled = edges.cells(name).filled  # an empty cell is no edge here, as in a matrix
        return _zeros(edges.frame[name]) | (~filled & filled.any()), False
    if weights:
        return _zeros(edges.frame[weights[0]]), False
    if not edges.has_header and "weighted" not in edges.declared and next(telling, "") == _THIRD:
        cells = edges.cells(_THIRD)
        rises = cells.numbers is not None and (np.diff(cells.numbers) >= 0).all()
        is_time = rises and cells.variety > 0.5  # or a counter; either may start at 0
        if cells.has_fractions or not is_time:
            return _zeros(edges.frame[_THIRD]), is_time or not cells.has_fractions
    return np.zeros(len(edges), bool), False


def _numbered(edges: Table, ends: Sequence[str]) -> tuple[np.ndarray, pd.Series]:
    """Each row's pair of node numbers, and the nodes' ids in the order of their first mention."""
    sides = [edges.frame[end] for end in ends]
    if not sides[0].dtype == sides[1].dtype == float:  # a workbook's numbers are quicker as such
        sides = list(map(as_text, sides))
    for rows in sorted({min(len(edges), 2 * limits.NODES), len(edges)}):  # to refuse early
        named = pd.concat([side.iloc[:rows] for side in sides], ignore_index=True)
        codes, ids = named.factorize(use_na_sentinel=False)
        if len(ids) > limits.NODES:
            raise limits.passed(edges.file, limits.NODES, "nodes")
    codes, order = pd.factorize(codes.astype(np.int32).reshape(2, -1).T.ravel())
    return codes.astype(np.int32).reshape(-1, 2), as_text(pd.Series(ids[order]))


def find_links(tables: GraphTables, chosen: Columns, log: Log) -> Links:
    edges = tables.edges
    if tables.nodes is not None:
        pairs = edges.frame[["source", "target"]].to_numpy()
        return Links(tables.nodes, pairs, ~_zeros(edges.frame["weight"]))
    listed = node_ids(tables.added)
    ends = _choose_ends(edges, listed, chosen, log)
    log.report("Numbering the nodes", 0)
    pairs, ids = _numbered(edges, ends)
    if len(empty := np.argwhere((ids == "").to_numpy()[pairs])):
        row, side = empty[0]
        raise edges.fail(row, f"the {('source', 'target')[side]} ({ends[side]}) is empty.")
    nodes = Table.of(edges.file, {"id": as_whole_numbers(ids, listed)})
    zero, doubtful = _no_edges(edges, ends, pairs)
    return Links(nodes, pairs, ~zero, ends, doubtful)
