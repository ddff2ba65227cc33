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
_POINTED = r"\d{1,15}[.,]0+|\d(?:\.\d+)?[eE]\+?[01]?\d"  # a whole number as 1.0 or 1e+05


def _possible_ids(table: Table, variety: float = 0.3, with_fractions: str = "") -> list[str]:
    """Return the columns that are headed as ids or vary enough. One may be `with_fractions`."""
    possible = table.headed_as("id")
    if len(table.columns) == 1:  # it holds values in the order of the nodes
        return possible
    for name in table.columns[:20] + table.columns[-1:]:
        if name in possible or name in table.list_columns:
            continue
        is_whole = name == with_fractions or not Cells(table.frame[name].iloc[:100]).has_fractions
        if is_whole and table.cells(name).variety >= variety:
            possible.append(name)
    return possible


def _clear_ids(table: Table) -> list[str]:
    return table.headed_as("id")[:1] or _possible_ids(table, _UNIQUE)


def node_ids(tables: Sequence[Table]) -> pd.Series:
    """Return what the nodes may be called, to tell an edge's ends from its other columns."""
    ids = [pd.Series(dtype="str")]
    for table in tables:
        columns = [table.text(name) for name in _clear_ids(table)]
        ids += columns or [counting(0, len(table) + 1)]
    return pd.concat(ids)


def node_keys(graph: Table) -> list[str]:
    """Return the id, and the attributes that could stand in for it."""
    names = [name for name in graph.headed_as("name") if graph.cells(name).variety >= _UNIQUE]
    return list(dict.fromkeys(["id", *_possible_ids(graph, _UNIQUE), *names]))


def as_whole_numbers(ids: pd.Series, others: pd.Series) -> pd.Series:
    """Write ids such as 1.0 or 1e+05 plainly, if the `others` write none in that way."""
    pointed = ids.str.fullmatch(_POINTED)
    if not pointed.any() or others.str.fullmatch(_POINTED).any():
        return ids
    numbers = Cells(ids).numbers
    if numbers is None or (np.floor(numbers) != numbers).any():
        return ids
    plain = ids.mask(pointed, as_text(pd.Series(numbers, ids.index)))
    if plain.nunique() == ids.nunique():
        return plain
    return ids


@dataclass(frozen=True)
class Match:
    """One way to join a node table to the graph's nodes."""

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
        """The matched share of the smaller side."""
        return self.count / min(len(self.graph), len(self.table.cells(self.column).distinct))

    @property
    def has_own_row(self) -> np.ndarray:
        """[node]: whether it has a row, and shares it with no other node."""
        nodes_in_row = np.bincount(self.rows + 1)
        return (self.rows >= 0) & (nodes_in_row[self.rows + 1] == 1)

    def is_rivalled_by(self, other: "Match") -> bool:
        """Return whether another match fits too, and would give nodes other rows."""
        differing = (self.rows != other.rows) & self.has_own_row & other.has_own_row
        if 2 * other.count < self.count or not other.is_like_an_id or differing.sum() < 2:
            return False
        # Under another heading than an id's, numbers may be among the ids by accident.
        headed = self.table.headed_as("id")
        column_is_id = (
            other.column in (self.column, *headed)
            or self.column not in headed
            or is_identifier(self.table, other.column)
        )
        key_is_id = other.key in (self.key, FROM_ZERO) or is_identifier(self.graph, other.key)
        if not (column_is_id and key_is_id):
            return other.count == self.count and not _RANK.search(f"{other.column} {other.key}")
        # A count of the rows fits any numbered graph fairly well, but loses to a perfect fit.
        counts_nodes = self.graph.unit == "node" and self.graph.cells(other.key).counts_rows
        only_counts = self.table.cells(other.column).counts_rows or counts_nodes
        return not (only_counts and other.count < self.count and self.share == 1)

    def __str__(self) -> str:
        by = f" by their {self.key!r}" if self.graph.unit == "node" else ""
        return f"its {self.column!r} matches {self.count:,}{by}"


def _with_id(table: Table, wanted: str, setting: str) -> tuple[Table, str]:
    """Return the table with the column that the user means, which may be a derived one."""
    name = find_name(wanted, table.columns)
    if name:
        return table, name
    frame = table.frame.copy(deep=False)
    name = find_name(wanted, list(BY_ROW))
    if name:
        frame.insert(0, name, BY_ROW[name] + np.arange(len(table)))
        return replace(table, frame=frame), name
    shifted = {
        f"{column} {words}": (column, step)
        for column in _possible_ids(table)
        if table.text(column).str.fullmatch(r"\d{1,15}").all()
        for words, step in _SHIFTS.items()
    }
    name = find_name(wanted, list(shifted)) or pick(setting, wanted, table.file, table.columns)
    column, step = shifted[name]
    frame.insert(0, name, frame.pop(column).astype(int) + step)
    return replace(table, frame=frame), name


def _off_by_one(match: Match) -> str | None:
    """Return the shifted column's name, if only the two files' way of counting seems to differ."""
    ids = match.table.cells(match.column).distinct
    keys = match.graph.text(match.key)
    unmatched = list(keys[match.rows < 0].iloc[:2])
    # The table's first id, the key that it then lacks, and the id that the graph lacks.
    for first, absent, spare, shift in ((1, 0, len(ids), "minus"), (0, len(ids), 0, "plus")):
        if unmatched == [str(absent)] and (keys != str(spare)).all():
            numbered = (positions(counting(first, len(ids)), ids) >= 0).all()
            if not numbered:
                return None
            return f"{match.column} {shift} 1"
    return None


def _no_match(
    table: Table, graph: Table, best: Match | None, by_row: list[Match], setting: str
) -> DataError:
    """Return the error for a table that does not fit, with the likeliest way out."""
    file = table.file
    key = best.key if best else "id"
    ids = f"{graph.file} ({examples(graph.text(key).array)})"
    cause = f"{file} has {len(table):,} rows and no column that is clearly an id for {ids}."
    if best and best.is_like_an_id:
        some = "No id"
        if best.count:
            some = f"Only {best.count:,} of the {len(graph):,} ids"
        listed = examples(table.text(best.column).array)
        cause = f"{some} in {ids} can be found in {file} ({listed})."
    if table.headed_as("source") and table.headed_as("target"):
        cause += f" {file} is headed as an edge list: are the two files the wrong way round?"
        return OpenQuestion(cause, "Give the table of nodes", "nodes")
    if by_row:
        request = f"If its rows are in the order of the nodes, choose {by_row[0].column!r}"
        return OpenQuestion(cause, request, setting)
    if best and best.share >= 0.2:
        return OpenQuestion(cause, f"If that is right, choose {best.column!r}", setting)
    return DataError(cause)


def _match_by_row(table: Table, graph: Table, best: Match | None, setting: str) -> Match:
    """Match a table in which no column fits by its rows, if those are exactly the nodes."""
    lines = table.frame.index
    if len(table.columns) == 1 and lines[-1] - lines[0] < len(graph):  # blank lines are cells
        table = replace(table, frame=table.frame.reindex(range(lines[0], lines[-1] + 1)))
    matches = [Match.of(*_with_id(table, name, "id"), graph, "id") for name in BY_ROW]
    complete = [match for match in matches if match.count == len(graph)]
    in_order = not _clear_ids(table) and (graph.unit != "node" or graph.cells("id").counts_rows)
    for match in complete:
        if in_order and np.isin([0, len(table) - 1], match.rows).all():
            return match
    raise _no_match(table, graph, best, complete, setting)


def _with_plain_ids(table: Table, graph: Table, keys: Sequence[str]) -> Table:
    """Write the table's ids without a decimal point, if the graph does."""
    names = _clear_ids(table)
    if not names:
        return table
    ids = table.text(names[0])
    plain = as_whole_numbers(ids, pd.concat(map(graph.text, keys)))
    if plain is ids:
        return table
    return replace(table, frame=table.frame.assign(**{names[0]: plain}))


def _ranked_matches(
    table: Table, columns: list[str], graph: Table, keys: Sequence[str]
) -> list[Match]:
    """Return the matches of these columns with these keys, the best first."""
    matches = [Match.of(table, column, graph, key) for column in columns for key in keys]
    matches.sort(key=lambda match: -match.count)
    # An unnamed index fits any graph whose nodes are numbered, so it comes last.
    index = UNNAMED_INDEX if table.has_header else None
    likely = [match for match in matches if match.is_like_an_id and match.column != index]
    if likely and 2 * likely[0].count >= matches[0].count:
        return likely
    return matches


def _is_good_enough(match: Match, declared: bool) -> bool:
    if declared:
        return match.count > 0
    return match.is_like_an_id and match.share >= 0.5


def _rivalry(best: Match, rival: Match, setting: str) -> OpenQuestion:
    """Return the question between two matches that disagree."""
    cause = f"{best.table.file} fits {best.graph.file} in two ways that disagree: "
    cause += f"{best}, and {rival}."
    if {best.key, rival.key} == {"id", "label"}:
        cause += " If networkx wrote the file, the real ids are in 'label'."
    if rival.column == best.column:  # so only the key is in doubt
        setting = "join_on"
    return OpenQuestion(cause, "Choose one", setting)


def choose_match(
    table: Table, graph: Table, keys: Sequence[str], wanted: str | None, setting: str, log: Log
) -> Match:
    """Return the column and the key that match most nodes.

    Args:
        table: A node table.
        graph: The graph's nodes.
        keys: The columns of `graph` that may be matched.
        wanted: The column that the user named, if any.
        setting: The name under which the choice is logged and asked for.
        log: Receives the decision and a note.

    Raises:
        OpenQuestion: Another pair fits and disagrees, or the ids seem to be off by one.
    """
    options = [*table.columns[:200], *BY_ROW]
    log.decide(setting, options, None)
    table = _with_plain_ids(table, graph, keys)
    if wanted:
        table, wanted = _with_id(table, wanted, setting)
        log.decide(setting, options, wanted)
    columns = [wanted] if wanted else _possible_ids(table, with_fractions=table.columns[0])
    matches = _ranked_matches(table, columns, graph, keys)
    best = next(iter(matches), None)
    if not best or not _is_good_enough(best, declared=bool(wanted)):
        best = _match_by_row(table, graph, best, setting)
        matches = [best]

    rival = next(filter(best.is_rivalled_by, matches[1:]), None)
    if rival:
        if rival.column == best.column:
            log.decide(setting, options, best.column)
        else:
            log.decide(setting, options, None)
        raise _rivalry(best, rival, setting)
    shifted = _off_by_one(best)
    if shifted:
        options.append(shifted)
    if shifted and not wanted:
        log.decide(setting, options, None)
        cause = f"One of {graph.file} and {table.file} seems to count from 0, the other from 1."
        raise OpenQuestion(cause, f"Choose {shifted!r} if so, or else {best.column!r},", setting)

    log.decide(setting, options, best.column)
    side = "the edges of"
    if graph.unit == "node":
        side = f"the {best.key} in"
    matched = f"{best.count:,} of {len(graph):,} nodes matched"
    log.note(f"{table.file} was joined by its {best.column} to {side} {graph.file}: {matched}.")
    return best
