"""Which column of a node table matches which key of the graph's nodes, on what evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from supergat.core.errors import DataError
from supergat.data.importing.cells import Cells, as_text, counting, positions
from supergat.data.importing.choices import Log, OpenQuestion, examples
from supergat.data.importing.mapping.profile import is_identifier
from supergat.data.importing.table import FROM_ZERO, UNNAMED_INDEX, Table, find_name, pick

BY_ROW = {"row number from 0": 0, "row number from 1": 1}
_UNIQUE = 0.9  # the variety of a column that tells nodes apart
_SHIFTS = {"minus 1": -1, "plus 1": 1}
_RANK = re.compile("(?i)rank|order|sort|position|place|score")
_POINTED = r"\d{1,15}[.,]0+|\d(?:\.\d+)?[eE]\+?[01]?\d"


def _possible_ids(table: Table, variety: float = 0.3, first: str = "") -> list[str]:
    """A lone column holds values in the nodes' order, and only `first` may hold fractions."""
    names = table.columns[:20] + table.columns[-1:] if len(table.columns) > 1 else []
    names = [name for name in names if name not in table.list_columns]
    whole = [x for x in names if x == first or not Cells(table.frame[x].iloc[:100]).has_fractions]
    varied = [name for name in whole if table.cells(name).variety >= variety]
    return list(dict.fromkeys(table.headed_as("id") + varied))


def _clear_ids(table: Table) -> list[str]:
    return table.headed_as("id")[:1] or _possible_ids(table, _UNIQUE)


def node_ids(tables: Sequence[Table]) -> pd.Series:
    """What the nodes may be called, to tell an edge's ends from its other columns."""
    found = [[x.text(name) for name in _clear_ids(x)] or [counting(0, len(x) + 1)] for x in tables]
    return pd.concat([pd.Series(dtype="str"), *(ids for own in found for ids in own)])


def node_keys(graph: Table) -> list[str]:
    """The id, and the attributes that could stand in for it."""
    names = [name for name in graph.headed_as("name") if graph.cells(name).variety >= _UNIQUE]
    return list(dict.fromkeys(["id", *_possible_ids(graph, _UNIQUE), *names]))


def as_whole_numbers(ids: pd.Series, others: pd.Series) -> pd.Series:
    """Ids that a program wrote as 1.0 or 1e+05, as they stand in files that write none so."""
    pointed = ids.str.fullmatch(_POINTED)
    if not pointed.any() or others.str.fullmatch(_POINTED).any():
        return ids
    if (numbers := Cells(ids).numbers) is None or (np.floor(numbers) != numbers).any():
        return ids
    plain = ids.mask(pointed, as_text(pd.Series(numbers, ids.index)))
    return plain if plain.nunique() == ids.nunique() else ids


@dataclass(frozen=True)
class Match:
    table: Table
    column: str  # of the table
    graph: Table
    key: str  # of the graph's nodes
    rows: np.ndarray  # in the table, for each of the graph's nodes; -1 for none
    count: int  # of the table's rows that are matched

    @classmethod
    def of(cls, table: Table, column: str, graph: Table, key: str) -> "Match":
        ids = graph.text(key)
        rows = np.where(ids == "", -1, positions(ids, table.text(column)))
        return cls(table, column, graph, key, rows, len(pd.unique(rows[rows >= 0])))

    @property
    def is_like_an_id(self) -> bool:
        headed = self.column in self.table.headed_as("id")
        return headed or self.table.cells(self.column).variety >= _UNIQUE

    @property
    def share(self) -> float:
        """Of the smaller side that is matched."""
        return self.count / min(len(self.graph), len(self.table.cells(self.column).distinct))

    def is_rivalled_by(self, other: "Match") -> bool:
        """Whether another key fits too, and would give nodes other rows."""
        table, graph, known = self.table, self.graph, self.table.headed_as("id")
        differing = self.rows != other.rows
        for rows in (self.rows, other.rows):  # of the nodes that have a row to themselves
            differing &= (rows >= 0) & (np.bincount(rows + 1)[rows + 1] == 1)
        if 2 * other.count < self.count or not other.is_like_an_id or differing.sum() < 2:
            return False
        # Under another heading than an id's, numbers may be among the ids by accident.
        as_column = other.column in (self.column, *known) or is_identifier(table, other.column)
        as_key = other.key in (self.key, FROM_ZERO) or is_identifier(graph, other.key)
        if not ((as_column or self.column not in known) and as_key):
            return other.count == self.count and not _RANK.search(f"{other.column} {other.key}")
        # A count of the rows fits any numbered graph fairly well, but loses to a perfect fit.
        counts = table.cells(other.column).counts_rows
        counts |= graph.unit == "node" and graph.cells(other.key).counts_rows
        return not (counts and other.count < self.count and self.share == 1)

    def __str__(self) -> str:
        by = f" by their {self.key!r}" if self.graph.unit == "node" else ""
        return f"its {self.column!r} matches {self.count:,}{by}"


def _with_id(table: Table, wanted: str, setting: str) -> tuple[Table, str]:
    """The table with the column that the user means, which may be a derived one."""
    if name := find_name(wanted, table.columns):
        return table, name
    frame = table.frame.copy(deep=False)
    if name := find_name(wanted, list(BY_ROW)):
        frame.insert(0, name, BY_ROW[name] + np.arange(len(table)))
    else:
        whole = [x for x in _possible_ids(table) if table.text(x).str.fullmatch(r"\d{1,15}").all()]
        shifted = {f"{x} {words}": (x, step) for x in whole for words, step in _SHIFTS.items()}
        name = find_name(wanted, list(shifted)) or pick(setting, wanted, table.file, table.columns)
        frame.insert(0, name, frame.pop(shifted[name][0]).astype(int) + shifted[name][1])
    return replace(table, frame=frame), name


def _off_by_one(match: Match) -> str | None:
    """The shifted column's name, if only the two files' way of counting seems to differ."""
    ids, keys = match.table.cells(match.column).distinct, match.graph.text(match.key)
    for first, absent, spare, shift in ((1, 0, len(ids), "minus"), (0, len(ids), 0, "plus")):
        if list(keys[match.rows < 0].iloc[:2]) == [str(absent)] and (keys != str(spare)).all():
            numbered = (positions(counting(first, len(ids)), ids) >= 0).all()
            return f"{match.column} {shift} 1" if numbered else None
    return None


def _by_row(table: Table, graph: Table, best: Match | None, setting: str) -> Match:
    """For a table in which no column fits: its rows in order, if those are exactly the nodes."""
    lines = table.frame.index
    if len(table.columns) == 1 and lines[-1] - lines[0] < len(graph):  # blank lines are cells
        table = replace(table, frame=table.frame.reindex(range(lines[0], lines[-1] + 1)))
    counted = [Match.of(*_with_id(table, name, "id"), graph, "id") for name in BY_ROW]
    counted = [match for match in counted if match.count == len(graph)]
    in_order = not _clear_ids(table) and (graph.unit != "node" or graph.cells("id").counts_rows)
    for match in counted:
        if in_order and np.isin([0, len(table) - 1], match.rows).all():
            return match
    file, ids = table.file, examples(graph.text(best.key if best else "id").array)
    ids = f"{graph.file} ({ids})"
    cause = f"{file} has {len(table):,} rows and no column that is clearly an id for {ids}."
    if best and best.is_like_an_id:
        some = f"Only {best.count:,} of the {len(graph):,} ids" if best.count else "No id"
        own = examples(table.text(best.column).array)
        cause = f"{some} in {ids} can be found in {file} ({own})."
    if table.headed_as("source") and table.headed_as("target"):
        cause += f" {file} is headed as an edge list: are the two files the wrong way round?"
        raise OpenQuestion(cause, "Give the table of nodes", "nodes")
    if counted:
        request = f"If its rows are in the order of the nodes, choose {counted[0].column!r}"
        raise OpenQuestion(cause, request, setting)
    if best and best.share >= 0.2:
        raise OpenQuestion(cause, f"If that is right, choose {best.column!r}", setting)
    raise DataError(cause)


def choose_match(
    table: Table, graph: Table, keys: Sequence[str], wanted: str | None, setting: str, log: Log
) -> Match:
    """The column and key that match most nodes. It asks when another pair fits and disagrees."""
    log.decide(setting, options := [*table.columns[:200], *BY_ROW], None)
    for name in _clear_ids(table)[:1]:
        plain = as_whole_numbers(ids := table.text(name), pd.concat(map(graph.text, keys)))
        table = table if plain is ids else replace(table, frame=table.frame.assign(**{name: plain}))
    if wanted:
        table, wanted = _with_id(table, wanted, setting)
        log.decide(setting, options, wanted)
    columns = [wanted] if wanted else _possible_ids(table, first=table.columns[0])
    found = [Match.of(table, column, graph, key) for column in columns for key in keys]
    found.sort(key=lambda match: -match.count)
    # An unnamed index fits any graph whose nodes are numbered, so it comes last.
    index = UNNAMED_INDEX if table.has_header else None
    headed = [match for match in found if match.is_like_an_id and match.column != index]
    found = headed if headed and 2 * headed[0].count >= found[0].count else found
    best = next(iter(found), None)
    if not best or not (best.count if wanted else best.is_like_an_id and best.share >= 0.5):
        found = [best := _by_row(table, graph, best, setting)]
    if rival := next(filter(best.is_rivalled_by, found[1:]), None):
        same_column = rival.column == best.column
        log.decide(setting, options, best.column if same_column else None)
        cause = f"{table.file} fits {graph.file} in two ways that disagree: {best}, and {rival}."
        if {best.key, rival.key} == {"id", "label"}:
            cause += " If networkx wrote the file, the real ids are in 'label'."
        raise OpenQuestion(cause, "Choose one", "join_on" if same_column else setting)
    if (shifted := _off_by_one(best)) and not wanted:
        log.decide(setting, [*options, shifted], None)
        cause = f"One of {graph.file} and {table.file} seems to count from 0, the other from 1."
        raise OpenQuestion(cause, f"Choose {shifted!r} if so, or else {best.column!r},", setting)
    log.decide(setting, [*options, shifted] if shifted else options, best.column)
    side = f"the {best.key} in" if graph.unit == "node" else "the edges of"
    matched = f"{best.count:,} of {len(graph):,} nodes matched"
    log.note(f"{table.file} was joined by its {best.column} to {side} {graph.file}: {matched}.")
    return best
