"""Which column of a node table matches which key of the graph's nodes, on what evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pyarrow.compute as pc

from supergat.data.importers.choices import Log, Question, examples
from supergat.data.importers.columns import is_identifier
from supergat.data.importers.network import FROM_ZERO
from supergat.data.importers.table import (
    NUMBER,
    UNNAMED_INDEX,
    Column,
    Table,
    cell_text,
    flags,
    matches,
    named,
    pick,
    positions,
)

BY_ROW = {"row number from 0": 0, "row number from 1": 1}
_SHIFTS = {"minus 1": -1, "plus 1": 1}
_RANK = re.compile("(?i)rank|order|sort|position|place|score")
_MOST_KEYS, _MOST_OFFERED = 20, 200


def _variety(column: Column) -> float:
    """1 if no filled cell repeats."""
    filled = flags(pc.not_equal(column.distinct, ""))
    return float(filled.sum() / max(filled[column.codes].sum(), 1))


def _is_whole(column: Column) -> bool:
    """Words or whole numbers, as ids are and measurements are not."""
    return not matches(column.distinct[:100], r"-?\d*[.,]\d*[1-9]\d*([eE].*)?").any()


def _tells_apart(column: Column) -> bool:
    return _variety(column) >= 0.9


def _possible_ids(table: Table) -> list[str]:
    """A lone column holds values in the order of the nodes."""
    names = table.columns[:_MOST_KEYS] + table.columns[-1:] if len(table.cells) > 1 else []
    return list(dict.fromkeys(table.known("id") + [x for x in names if _variety(table[x]) >= 0.3]))


def id_columns(table: Table) -> list[Column]:
    """Where the node ids may be, to tell an edge's ends from its other columns."""
    names = table.known("id")[:1] or [x for x in _possible_ids(table) if _tells_apart(table[x])]
    numbered = (
        [] if any(_is_whole(table[x]) for x in names) else [Column.counting(0, len(table) + 1)]
    )
    return [table[name] for name in names] + numbered


def node_keys(graph: Table) -> list[str]:
    """The id, and the attributes that could stand in for it."""
    attributes = graph.columns[1:_MOST_KEYS] + graph.known("name")
    keys = [
        x
        for x in attributes
        if _tells_apart(graph[x]) and (_is_whole(graph[x]) or x in graph.known("name"))
    ]
    return list(dict.fromkeys(["id", *keys]))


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
        ids = graph[key].text()
        rows = np.where(flags(pc.equal(ids, "")), -1, positions(ids, table[column].text()))
        return cls(
            table, column, graph, key, rows, int(np.count_nonzero(np.bincount(rows + 1)[1:]))
        )

    @property
    def is_sound(self) -> bool:
        """Whether the column is like an id, and half of the smaller side is matched."""
        column = self.table[self.column]
        like_an_id = self.column in self.table.known("id") or _tells_apart(column)
        return like_an_id and 2 * self.count >= min(len(self.graph), len(column.distinct))

    def _is_sure(self) -> np.ndarray:
        """For each node, whether it has a row to itself."""
        return (self.rows >= 0) & (np.bincount(self.rows + 1)[self.rows + 1] == 1)

    def is_rivalled_by(self, other: "Match") -> bool:
        """Whether another key fits too, and would give nodes other rows."""
        column, key, known = self.table[other.column], self.graph[other.key], self.table.known("id")
        differing = self._is_sure() & other._is_sure() & (self.rows != other.rows)
        if 2 * other.count < self.count or not _tells_apart(column) or differing.sum() < 2:
            return False
        # Under another heading than an id's, numbers may be among the ids by accident.
        as_column = other.column in (self.column, *known) or is_identifier(other.column, column)
        as_key = other.key in (self.key, FROM_ZERO) or is_identifier(other.key, key)
        if not ((as_column or self.column not in known) and as_key):
            return other.count == self.count and not _RANK.search(f"{other.column} {other.key}")
        # A count of the rows fits any numbered graph fairly well, but loses to a perfect fit.
        counts = column.is_counter() or (len(self.graph.cells) > 1 and key.is_counter())
        perfect = self.count == min(len(self.graph), len(self.table[self.column].distinct))
        return not (counts and perfect and other.count < self.count)


def _with_id(table: Table, wanted: str, setting: str) -> tuple[Table, str]:
    """The table with the column that the user means, which may be a derived one."""
    if name := named(wanted, table.columns):
        return table, name
    if name := named(wanted, list(BY_ROW)):
        cells = {name: Column.counting(BY_ROW[name], len(table))}
        return replace(table, cells=cells | table.cells), name
    whole = [x for x in _possible_ids(table) if matches(table[x].distinct, r"\d{1,15}").all()]
    shifted = {f"{x} {words}": (x, step) for x in whole for words, step in _SHIFTS.items()}
    name = named(wanted, list(shifted)) or pick(setting, wanted, table.file, table.columns)
    cells, (column, step) = dict(table.cells), shifted[name]
    numbers = pc.add(cells.pop(column).text().cast("int64"), step).cast("string")
    return replace(table, cells={name: Column.of(numbers)} | cells), name


def _by_row(table: Table, graph: Table, is_file: bool) -> Match | None:
    """For a table with nothing like an id, whose first and last rows fit the nodes' numbers."""
    if any(_tells_apart(table[x]) and _is_whole(table[x]) for x in _possible_ids(table)):
        return None
    if is_file and not graph["id"].is_counter():
        return None
    forms, lines = [table], table.numbers - table.numbers[0]
    if len(table.cells) == 1 and len(table) <= lines[-1] < len(graph):  # blank lines are cells
        rows = np.full(lines[-1] + 1, -1)
        rows[lines] = np.arange(len(table))
        forms.append(table.take(rows))
    for form, name in product(forms, BY_ROW):
        match = Match.of(*_with_id(form, name, "id"), graph, "id")
        if match.count == len(graph) and np.isin([0, len(form) - 1], match.rows).all():
            return match
    return None


def _off_by_one(match: Match) -> str | None:
    """The shifted column's name, if only the two files' way of counting seems to differ."""
    ids, size = match.table[match.column].distinct, len(match.table[match.column].distinct)
    keys = match.graph[match.key].text()
    missing = keys.filter(match.rows < 0)[:2].to_pylist()
    for first, absent, spare, shift in ((1, 0, size, "minus"), (0, size, 0, "plus")):
        if missing == [str(absent)] and pc.index(keys, str(spare)).as_py() < 0:
            numbered = (positions(Column.counting(first, size).words, ids) >= 0).all()
            return f"{match.column} {shift} 1" if numbered else None
    return None


def _with_points(column: Column) -> np.ndarray:
    return matches(column.distinct, r"\d+[.,]0+|\d(\.\d+)?[eE]\+?\d\d?")


def as_whole_numbers(column: Column, others: Sequence[Column]) -> Column:
    """Ids that a program wrote as 1.0 or 1e+00, as they stand in files that write none so."""
    if _with_points(column).mean() < 1 / 3 or not matches(column.distinct, NUMBER.pattern).all():
        return column
    numbers = column.map(lambda value: float(value.replace(",", ".").replace("−", "-")))
    if (
        (numbers % 1).any()
        or abs(numbers).max() > 2**53
        or any(_with_points(x).any() for x in others)
    ):
        return column
    return Column.of(map(cell_text, numbers.tolist()))


def _no_fit(table: Table, graph: Table, best: Match | None, setting: str) -> Question:
    def first(column: Column) -> str:
        return examples(column.text(slice(4)).to_pylist())

    if best and (_tells_apart(table[best.column]) or table.known("id")):
        some = f"Only {best.count:,} of the {len(graph):,} ids" if best.count else "No id"
        cause = (
            f"{some} in {graph.file} ({first(graph[best.key])}) can be found in {table.file} "
            f"({first(table[best.column])})."
        )
    else:
        cause = (
            f"{table.file} has {len(table):,} rows and no column that is clearly an id, for the "
            f"{len(graph):,} nodes of {graph.file} ({first(graph['id'])})."
        )
    if table.known("source") and table.known("target"):
        cause += f" {table.file} is headed as an edge list: are the two files the wrong way round?"
    by_row = " or ".join(map(repr, BY_ROW))
    request = f"Name its id column, or {by_row} if its rows are in the order of the nodes,"
    return Question(cause, request, setting)


def _two_ways(best: Match, rival: Match, is_file: bool) -> str:
    first, second = (
        f"{x.column!r} matches {x.count:,}" + (f" by their {x.key!r}" if is_file else "")
        for x in (best, rival)
    )
    cause = (
        f"{best.table.file} fits the {len(best.graph):,} nodes of {best.graph.file} in two ways "
        f"that disagree: its {first}, and its {second}."
    )
    if {best.key, rival.key} == {"id", "label"} and best.graph["id"].is_counter():
        cause += " If networkx wrote the file, the real ids are in 'label'."
    return cause


def _ranked(table: Table, columns: Sequence[str], graph: Table, keys: Sequence[str]) -> list[Match]:
    found = [Match.of(table, column, graph, key) for column in columns for key in keys]
    found.sort(key=lambda match: -match.count)
    headed = [x for x in found if x.column != UNNAMED_INDEX or not table.has_header]
    headed = [x for x in headed if _tells_apart(table[x.column]) or x.column in table.known("id")]
    # An unnamed index fits any graph whose nodes are numbered, so it comes last.
    return headed if headed and 2 * headed[0].count >= found[0].count else found


def choose_match(
    table: Table,
    graph: Table,
    is_file: bool,
    keys: Sequence[str],
    wanted: str | None,
    setting: str,
    log: Log,
) -> Match:
    """The column and key that match most nodes. It asks when another pair fits and disagrees."""
    options = [*table.columns[:_MOST_OFFERED], *BY_ROW]
    for name in table.known("id")[:1] or table.columns[: len(table.cells) > 1]:
        if _tells_apart(table[name]):
            plain = as_whole_numbers(table[name], [graph[key] for key in keys])
            table = replace(table, cells=table.cells | {name: plain})
    log.decide(setting, options, None)
    if wanted:
        table, wanted = _with_id(table, wanted, setting)
        log.decide(setting, options, wanted)
    found = _ranked(table, [wanted] if wanted else _possible_ids(table), graph, keys)
    if not found or not (found[0].count if wanted else found[0].is_sound):
        by_row = None if wanted or table.known("id") else _by_row(table, graph, is_file)
        if by_row is None:
            raise _no_fit(table, graph, next(iter(found), None), setting)
        found = [by_row]
    best = found[0]
    if rival := next(filter(best.is_rivalled_by, found[1:]), None):
        same_column = rival.column == best.column
        log.decide(setting, options, best.column if same_column else None)
        raise Question(
            _two_ways(best, rival, is_file), "Choose one", "join_on" if same_column else setting
        )
    if shifted := _off_by_one(best):
        options.append(shifted)
    if shifted and not wanted:
        log.decide(setting, options, None)
        raise Question(
            f"One of {graph.file} and {table.file} seems to count nodes from 0, the other from 1.",
            f"Choose {shifted!r} if so, or else {best.column!r},",
            setting,
        )
    log.decide(setting, options, best.column)
    side = f"the {best.key} in" if is_file else "the edges of"
    log.note(
        f"{table.file} was joined by its {best.column} to {side} {graph.file}: {best.count:,} of "
        f"{len(graph):,} nodes matched."
    )
    return best
