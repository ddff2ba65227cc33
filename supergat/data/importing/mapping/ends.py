"""Which two columns are an edge's ends, and the nodes that they name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import Cells, as_text, positions
from supergat.data.importing.choices import Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping.keys import as_whole_numbers, node_ids
from supergat.data.importing.mapping.weights import ROW_COUNTERS, rows_without_weight, zeros
from supergat.data.importing.table import HEADINGS, GraphTables, Table, declared_column, key

_DETAILS = {"weight", "type", "label", "timeset", "interaction"}  # of the edge itself
_SETTINGS = ("source_column", "target_column")


@dataclass(frozen=True)
class Links:
    """A graph's nodes, and the two that each row of its edges joins."""

    nodes: Table  # with a column "id"
    pairs: np.ndarray  # [row, 2] places among the nodes
    linked: np.ndarray  # [row], false where the weight is 0
    ends: Sequence[str] = ()  # their columns, in an edge list
    doubtful: bool = False  # whether those zeros may be codes instead


class _Fit(NamedTuple):
    """How well a column would serve as an end."""

    share: float  # of its cells that are node ids
    nodes: int  # how many different ones it names
    are_words: bool


def _fit(edges: Table, name: str, ids: pd.Series) -> _Fit:
    step = 1 + len(edges) // 100_000
    cells = Cells(edges.frame[name].iloc[::step])
    listed = (positions(cells.distinct, ids[ids != ""]) >= 0)[cells.codes]
    share = listed.sum() / max((cells.filled | listed).sum(), 1)
    return _Fit(share, len(np.unique(cells.codes[listed])), cells.numbers is None)


def _does_as_well(other: _Fit, guess: _Fit) -> bool:
    # Small weights are node ids by accident, but they name few nodes.
    names_as_many = other.nodes >= max(guess.nodes, 1) and other.share >= 0.9 * guess.share
    return names_as_many or (other.are_words and other.share >= max(guess.share, 0.5))


def _require_clear(edges: Table, guessed: list[str], others: list[str], ids: pd.Series) -> None:
    """Raise unless the ends that were taken by their place name nodes as no other column does."""
    no_node_table = ids.empty
    if no_node_table:  # the guessed columns vouch for each other
        first = edges.text(guessed[0]).unique()
        last = edges.text(guessed[-1]).unique()
        ids = pd.Series(np.intersect1d(first, last))
    fits = {name: _fit(edges, name, ids.astype("str")) for name in guessed + others}
    fitting = [name for name in edges.columns if name in fits and fits[name].nodes]
    if not fitting and edges.has_header:
        cause = f"No two columns of {edges.file} hold the ends of its edges"
        if no_node_table:
            raise OpenQuestion(f"{cause} beyond doubt.", "If two do, name them", *_SETTINGS)
        raise DataError(f"{cause}. Each end needs a column of its own, with the nodes' ids.")
    if any(_does_as_well(fits[other], fits[guess]) for guess, other in product(guessed, others)):
        cause = f"It is unclear which columns of {edges.file} are an edge's two ends"
        cause += f": {examples(fitting, 6)} hold node ids."
        raise OpenQuestion(cause, "Name the two", *_SETTINGS)


def _headed_pairs(edges: Table, ids: pd.Series) -> list[list[str]]:
    """Return the pairs of columns with the usual headings of ends, the best fit first."""
    by_key = {key(name): name for name in reversed(edges.columns)}
    pairs = [
        [by_key[source], by_key[target]]
        for source, target in zip(HEADINGS["source"], HEADINGS["target"], strict=True)
        if source in by_key and target in by_key
    ]
    if len(pairs) > 1:
        pairs.sort(key=lambda pair: -round(sum(_fit(edges, end, ids).share for end in pair), 1))
    return pairs


def _sure_ends(edges: Table, declared: list[str], headed_pairs: list[list[str]]) -> list[str]:
    """Return each end as the user named it or as its heading says, or else ""."""
    ends = []
    for side, role in enumerate(("source", "target")):
        headed = [pair[side] for pair in headed_pairs] or edges.headed_as(role)
        if declared[side] or not headed or headed[0] in declared:
            ends.append(declared[side])
        else:
            ends.append(headed[0])
    return ends


def _choose_ends(edges: Table, ids: pd.Series, chosen: Columns, log: Log) -> list[str]:
    """Return the ends by their headings, or else the first columns not about the edge itself."""
    columns = edges.columns
    declared = []
    for setting, wanted in zip(_SETTINGS, (chosen.source, chosen.target), strict=True):
        log.decide(setting, columns, wanted if wanted in columns else None)
        declared.append(declared_column(edges, setting, wanted) or "")
    headed_pairs = _headed_pairs(edges, ids)
    sure = _sure_ends(edges, declared, headed_pairs)

    others = [name for name in columns if name not in sure and key(name) not in _DETAILS]
    if len(columns) > 2 and edges.has_header:
        others = [name for name in others if key(name) not in ROW_COUNTERS]
    if len(others) < sure.count(""):
        raise DataError(
            f"No two columns of {edges.file} hold the ends of its edges. It needs a source and a "
            "target column, separated by commas, semicolons, tabs or spaces."
        )
    ends = [end or others.pop(0) for end in sure]
    if ends[0] == ends[1]:
        raise OpenQuestion(f"Both ends of an edge are {ends[0]!r}.", "Choose two", *_SETTINGS)
    if ends != sure and others:
        _require_clear(edges, [end for end in ends if end not in declared], others[:20], ids)

    for setting, end in zip(_SETTINGS, ends, strict=True):
        log.decide(setting, columns, end)
    if ends != sure or len(headed_pairs) > 1:
        log.note(f"An edge joins {ends[0]} and {ends[1]}.")
    ignored = [name for name in columns if name not in ends]
    if ignored:
        log.note(f"Ignored on all {len(edges):,} edge rows: {', '.join(ignored[:8])}.")
    return ends


def _number_nodes(edges: Table, ends: Sequence[str]) -> tuple[np.ndarray, pd.Series]:
    """Return each row's pair of node numbers, and the ids in the order of their first mention."""
    sides = [edges.frame[end] for end in ends]
    if not sides[0].dtype == sides[1].dtype == float:  # a workbook's numbers are quicker as such
        sides = list(map(as_text, sides))
    first_rows = min(len(edges), 2 * limits.NODES)  # are tried alone, to refuse early
    for rows in sorted({first_rows, len(edges)}):
        mentions = pd.concat([side.iloc[:rows] for side in sides], ignore_index=True)
        codes, ids = mentions.factorize(use_na_sentinel=False)
        if len(ids) > limits.NODES:
            raise limits.passed(edges.file, limits.NODES, "nodes")
    row_by_row = codes.astype(np.int32).reshape(2, -1).T.ravel()
    codes, order = pd.factorize(row_by_row)
    return codes.astype(np.int32).reshape(-1, 2), as_text(pd.Series(ids[order]))


def find_links(tables: GraphTables, chosen: Columns, log: Log) -> Links:
    """Return the nodes that each row of the edges joins."""
    edges = tables.edges
    if tables.nodes is not None:
        pairs = edges.frame[["source", "target"]].to_numpy()
        return Links(tables.nodes, pairs, ~zeros(edges.frame["weight"]))
    listed = node_ids(tables.added)
    ends = _choose_ends(edges, listed, chosen, log)
    log.report("Numbering the nodes", 0)
    pairs, ids = _number_nodes(edges, ends)
    empty = np.argwhere((ids == "").to_numpy()[pairs])
    if len(empty):
        row, side = empty[0]
        role = ("source", "target")[side]
        raise edges.fail(row, f"the {role} ({ends[side]}) is empty.")
    nodes = Table.of(edges.file, {"id": as_whole_numbers(ids, listed)})
    weightless, doubtful = rows_without_weight(edges, ends, pairs)
    return Links(nodes, pairs, ~weightless, ends, doubtful)
