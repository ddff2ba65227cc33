"""Which two columns are an edge's ends, and the nodes that they name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supergat.core import limits
from supergat.core.graph import undirected_edges
from supergat.data.importers.choices import Columns, Log, Question, examples
from supergat.data.importers.table import (
    ENDS,
    STEP,
    UNNAMED_INDEX,
    Column,
    Table,
    flags,
    key,
    pick,
)

_DETAILS = {"weight", "type", "label", "timeset"}
_SETTINGS = ("source_column", "target_column")
_SAMPLE_ROWS, _MOST_RIVALS = 100_000, 20


def _named_pairs(edges: Table) -> list[list[str]]:
    names = {key(name): name for name in reversed(edges.columns)}
    pairs = [[names[a], names[b]] for a, b in ENDS if a in names and b in names]
    mixed = edges.known("source")[:1] + edges.known("target")[:1]
    return pairs or ([mixed] if len(mixed) == 2 else [])


def _possible(edges: Table) -> list[str]:
    """The columns that are not headed as an edge's own number, weight or kind."""
    columns = edges.columns
    counts_rows = columns[0] == UNNAMED_INDEX or key(columns[0]) in (
        "edgeid",
        "edge",
        "index",
        "row",
    )
    if len(columns) > 2 and edges.has_header and counts_rows:
        columns = columns[1:]
    if len(columns) > 2:
        columns = [name for name in columns if name not in edges.known("id")[:1]]
    return [name for name in columns if key(name) not in _DETAILS]


def usual_ends(edges: Table) -> list[str]:
    """By the headings alone."""
    return next(iter(_named_pairs(edges)), _possible(edges)[:2])


@dataclass(frozen=True)
class _Evidence:
    share: float  # of a column's cells that are node ids
    nodes: int  # how many different ones
    numeric: bool

    @classmethod
    def of(cls, column: Column, ids: pa.Array) -> "_Evidence":
        sample = Column.of(column.text(slice(None, None, 1 + len(column) // _SAMPLE_ROWS)))
        filled = flags(pc.not_equal(sample.distinct, ""))
        listed = flags(pc.is_in(sample.distinct, ids)) & filled
        share = listed[sample.codes].sum() / max(filled[sample.codes].sum(), 1)
        return cls(share, int(listed.sum()), sample.is_numeric)

    def rivals(self, end: "_Evidence") -> bool:
        """Small weights are node ids by accident, but they name few nodes."""
        as_many = self.nodes >= max(end.nodes, 1) and self.share >= 0.9 * end.share
        return as_many or (not self.numeric and self.share >= max(end.share, 0.5))


def choose_ends(edges: Table, ids: Sequence[Column], chosen: Columns, log: Log) -> list[str]:
    """Usual headings, or else the first two columns if no other fits the node ids as well."""
    for setting, wanted in zip(_SETTINGS, (chosen.source, chosen.target), strict=True):
        log.decide(setting, edges.columns, wanted if wanted in edges.cells else None)
    given = [
        wanted and pick(setting, wanted, edges.file, edges.columns)
        for setting, wanted in zip(_SETTINGS, (chosen.source, chosen.target), strict=True)
    ]

    def evidence(names: Sequence[str]) -> dict[str, _Evidence]:
        listed = pa.concat_arrays([column.distinct for column in ids])
        return {name: _Evidence.of(edges[name], listed) for name in names}

    pairs, possible = _named_pairs(edges), _possible(edges)
    if len(pairs) > 1:
        pairs.sort(key=lambda pair: -round(sum(x.share for x in evidence(pair).values()), 1))
    headed = pairs[0] if pairs else [next(iter(edges.known(x)), "") for x in ("source", "target")]
    ends = [
        wanted or (name if name not in given else "")
        for wanted, name in zip(given, headed, strict=True)
    ]
    sure = all(ends)
    others = [name for name in possible if name not in ends]
    ends = [end or (others.pop(0) if others else "") for end in ends]
    if not all(ends):
        raise edges.fail(
            0,
            "an edge list needs a source and a target column, separated by commas, semicolons, "
            "tabs or spaces.",
        )
    if ends[0] == ends[1]:
        raise Question(f"Both ends of an edge are {ends[0]!r}.", "Choose two columns", *_SETTINGS)
    if not sure and others:
        found = evidence(ends + others[:_MOST_RIVALS])
        guessed = [end for end in ends if end not in given]
        if rivals := [
            x for x in others[:_MOST_RIVALS] if any(found[x].rivals(found[end]) for end in guessed)
        ]:
            fitting = [x for x in edges.columns if x in ends + rivals and found[x].nodes]
            raise Question(
                f"It is unclear which columns of {edges.file} are an edge's two ends: "
                f"{examples(fitting, 6)} hold node ids.",
                "Name the two",
                *_SETTINGS,
            )
    for setting, end in zip(_SETTINGS, ends, strict=True):
        log.decide(setting, edges.columns, end)
    if not sure or len(pairs) > 1:
        log.note(f"An edge joins {ends[0]} and {ends[1]}.")
    if ignored := [name for name in edges.columns if name not in ends]:
        log.note(f"Ignored on all {len(edges):,} edge rows: {', '.join(ignored[:8])}.")
    return ends


def linked_nodes(edges: Table, ends: Sequence[str], log: Log) -> tuple[Column, np.ndarray]:
    """The ids in the order of their first mention, and [edge, 2] places among them."""
    ids, pairs = pa.array([], pa.string()), np.empty((len(edges), 2), np.int32)
    for start in range(0, len(edges), STEP):
        log.report("Numbering the nodes", start / len(edges))
        rows = slice(start, start + STEP)
        sides = [edges[end].text(rows) for end in ends]
        for side, what, end in zip(sides, ("source", "target"), ends, strict=True):
            if (empty := pc.index(side, "").as_py()) >= 0:
                raise edges.fail(start + empty, f"the {what} ({end}) is empty.")
        in_turn = np.arange(2 * len(sides[0])).reshape(2, -1).T.ravel()
        encoded = pa.concat_arrays([ids, pa.concat_arrays(sides).take(in_turn)]).dictionary_encode()
        pairs[rows] = flags(encoded.indices)[len(ids) :].reshape(-1, 2)
        ids = encoded.dictionary
        if len(ids) > limits.NODES:
            raise limits.passed(edges.file, limits.NODES, "nodes")
        so_far = pairs[: rows.stop]
        if len(so_far) > limits.EDGES and len(undirected_edges(so_far)) > limits.EDGES:
            raise limits.passed(edges.file, limits.EDGES, "edges")
    return Column.of(ids), pairs
