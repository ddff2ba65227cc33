"""Which two columns are an edge's ends, and the nodes that they name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import Cells, as_text, positions
from supergat.data.importing.choices import Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping.keys import as_whole_numbers, node_ids
from supergat.data.importing.table import HEADINGS, UNNAMED_INDEX, GraphTables, Table, key, pick

_WEIGHTS = {"weight", "weights", "edgeweight", "w", "strength", "value", "count", "frequency"}
_DETAILS = {"weight", "type", "label", "timeset", "interaction"}
_COUNTERS = {"id", "edgeid", "edge", "index", "row", "suid", key(UNNAMED_INDEX)}
_ZERO = r"[+\-−]?(0+[.,]?0*|[.,]0+)([eE][+-]?\d+)?|(?i:false)"
_SETTINGS = ("source_column", "target_column")


@dataclass(frozen=True)
class Links:
    nodes: Table  # with a column "id"
    pairs: np.ndarray  # [row, 2] places among the nodes
    linked: np.ndarray  # [row], false where the weight is 0
    ends: Sequence[str] = ()  # their columns, in an edge list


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
    headed = pairs[0] if pairs else ["".join(edges.known(x)[:1]) for x in ("source", "target")]
    sure = [x or ("" if name in given else name) for x, name in zip(given, headed, strict=True)]
    others = [name for name in columns if name not in sure and key(name) not in _DETAILS]
    if len(columns) > 2 and edges.has_header:
        others = [name for name in others if key(name) not in _COUNTERS]
    ends = [end or (others.pop(0) if others else "") for end in sure]
    if not all(ends):
        separated = "separated by commas, semicolons, tabs or spaces"
        raise edges.fail(0, f"an edge list needs a source and a target column, {separated}.")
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


def _linked(edges: Table, ends: Sequence[str], nodes: int, log: Log) -> np.ndarray:
    """The weight is headed as one, or is the third column of an unheaded list, or the only other
    column of a list of all pairs."""
    others = [name for name in edges.columns if name not in ends and key(name) not in _COUNTERS]
    weights = [x for x in others if "weight" in key(x)] + [x for x in others if key(x) in _WEIGHTS]
    all_pairs = len(others) == 1 and 2 * len(edges) >= nodes * (nodes - 1) > 6
    if all_pairs or (not edges.has_header and others[:1] == ["column 3"]):
        numbers = edges.cells(others[0]).numbers  # a time or a counter rises from its 0
        weights += others[:1] if numbers is None or (np.diff(numbers) < 0).any() else []
    zero = np.zeros(len(edges), bool)
    for name in sorted(weights, key=lambda name: key(name) != "weight")[:1]:
        cells = edges.frame[name]
        zero = np.asarray(cells.str.fullmatch(_ZERO) if cells.dtype == "str" else cells.isin([0]))
    if zero.any():
        log.note(f"{zero.sum():,} pair(s) with a weight of 0 are not edges.")
    return ~zero


def find_links(tables: GraphTables, chosen: Columns, log: Log) -> Links:
    edges = tables.edges
    if tables.nodes is not None:
        pairs = edges.frame[["source", "target"]].to_numpy()
        return Links(tables.nodes, pairs, _linked(edges, ("source", "target"), 0, log))
    listed = node_ids(tables.added)
    ends = _choose_ends(edges, listed, chosen, log)
    log.report("Numbering the nodes", 0)
    sides = [edges.frame[end] for end in ends]
    if not sides[0].dtype == sides[1].dtype == float:  # numbers are quicker to tell apart
        sides = list(map(as_text, sides))
    for rows in sorted({min(len(edges), 2 * limits.NODES), len(edges)}):  # to refuse early
        named = pd.concat([side.iloc[:rows] for side in sides], ignore_index=True)
        codes, ids = named.factorize(use_na_sentinel=False)
        if len(ids) > limits.NODES:
            raise limits.passed(edges.file, limits.NODES, "nodes")
    codes, order = pd.factorize(codes.astype(np.int32).reshape(2, -1).T.ravel())  # by first mention
    ids = as_text(pd.Series(ids[order]))
    for row, side in np.argwhere((ids == "").to_numpy()[codes].reshape(-1, 2))[:1]:
        raise edges.fail(row, f"the {('source', 'target')[side]} ({ends[side]}) is empty.")
    nodes = Table.of(edges.file, {"id": as_whole_numbers(ids, listed)})
    pairs = codes.astype(np.int32).reshape(-1, 2)
    return Links(nodes, pairs, _linked(edges, ends, len(nodes), log), ends)
