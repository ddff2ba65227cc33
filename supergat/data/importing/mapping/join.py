"""One table of nodes from several, and from a graph file's own attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.data.importing.cells import as_text, positions
from supergat.data.importing.choices import Columns, Log, OpenQuestion
from supergat.data.importing.mapping.keys import Match, choose_match, node_keys
from supergat.data.importing.table import FROM_ZERO, Table, find_name, pick


@dataclass(frozen=True)
class Joined:
    table: Table
    id: str  # its id column
    ids: pd.Index  # the table's, then those that only the edges name
    listed: int  # how many of them, from the first, a table or the graph file lists
    numbers: np.ndarray  # each of the graph's nodes' place in `ids`


def _wanted_ids(chosen: Columns, tables: Sequence[Table]) -> Sequence[str | None]:
    """One name serves all the tables that have it."""
    given = (chosen.id if isinstance(chosen.id, tuple) else (chosen.id,)) or (None,)
    if len(tables) in (1, len(given)):
        return given[-len(tables) :]
    if len(given) > 1:
        cause = f"There are {len(tables)} node tables and {len(given)} id columns."
        raise OpenQuestion(cause, "Name one for all, or one for each,", "id")
    having = [given[0] and find_name(given[0], table.columns) for table in tables]
    return having if any(having) else given * len(tables)


def _without_repeats(match: Match, log: Log) -> Match:
    table, ids = match.table, match.table.text(match.column)
    if (ids == "").any():
        raise table.fail_at(match.column, "", f"the node id ({match.column}) is empty.")
    if not (again := ids.duplicated()).any():
        return match
    if (differs := again & ~table.frame.apply(as_text).duplicated()).any():
        row = int(differs.argmax())
        raise table.fail(row, f"the id {ids.iloc[row]!r} is listed again, with other values.")
    log.note(f"{again.sum():,} repeated node row(s) were merged.")
    return Match.of(replace(table, frame=table.frame[~again]), match.column, match.graph, match.key)


def _matches(graph: Table, tables: Sequence[Table], chosen: Columns, log: Log) -> list[Match]:
    options = keys = node_keys(graph)
    if chosen.join_on and graph.unit != "node":
        cause = f"{graph.file} is an edge list, whose nodes have no attributes to join on."
        raise OpenQuestion(cause, "Name the node table's column", "id")
    if chosen.join_on:
        keys = [pick("join_on", chosen.join_on, graph.file, graph.columns, "node attribute")]
    if len(options) > 1:
        log.decide("join_on", options, keys[0] if chosen.join_on else None)
    found: list[Match] = []
    for table, wanted in zip(tables, _wanted_ids(chosen, tables), strict=True):
        setting = f"id {len(found) + 1}" if found else "id"
        found.append(_without_repeats(choose_match(table, graph, keys, wanted, setting, log), log))
    if len(options) > 1:
        log.decide("join_on", options, found[0].key)
    return found


def _ids_by(graph: Table, key: str, matched: np.ndarray) -> pd.Index:
    """Each node's value of the key. Those that the key does not tell apart add their own id."""
    ids = graph.text(key)
    shared = ids.duplicated(keep=False)
    if len(namesakes := ids[shared & matched]):
        cause = f"Several nodes of {graph.file} have the {key} {namesakes.iloc[0]!r}."
        raise OpenQuestion(cause, "Make them differ, or choose another key", "join_on")
    with_own = (ids + " (id " + graph.text("id") + ")").str.strip()
    return pd.Index(ids.mask(shared | (ids == ""), with_own))


def _part(match: Match, key: str, graph_ids: pd.Index) -> tuple[Table, pd.Index]:
    """A table without its id column, and its rows' ids by the first table's key."""
    table, ids = match.table, match.table.text(match.column)
    if match.key != key:
        _ids_by(match.graph, match.key, matched := match.rows >= 0)  # refuses namesakes
        ids = ids + f" ({table.file})"
        ids.iloc[match.rows[matched]] = graph_ids[matched]
    return replace(table, frame=table.frame.drop(columns=match.column)), pd.Index(ids)


def _rename_clashes(parts: list[tuple[Table, pd.Index]], id_column: str) -> None:
    """Columns that share a name and give a node two values are told apart by their table."""
    clashing, files = {id_column}, [table.file for table, _ in parts]
    names = pd.Index([name for table, _ in parts for name in table.columns])
    for name in names[names.duplicated()]:
        values = pd.concat(x.text(name).set_axis(ids) for x, ids in parts if name in x.frame)
        differ = values[values != ""].groupby(level=0).nunique().max() > 1
        clashing |= {name} if differ or re.fullmatch(r"column \d+", name) else set()
    for place, (table, ids) in enumerate(parts):
        which = table.file if files.count(table.file) == 1 else f"table {place + 1}"
        renamed = table.frame.rename(columns={x: f"{x} ({which})" for x in clashing})
        parts[place] = replace(table, frame=renamed), ids


def join(graph: Table, tables: Sequence[Table], chosen: Columns, log: Log) -> Joined:
    """`graph` has an "id" for each node: it is a graph file's own table, whose attributes are keys
    too and add what the other tables lack, or else it lists the ends of the edges."""
    if not tables:
        wanted = chosen.join_on or _wanted_ids(chosen, [graph])[0] or "id"
        key = pick("id", wanted, graph.file, graph.columns)
        ids = _ids_by(graph, key, np.zeros(len(graph), bool))
        graph = replace(graph, frame=graph.frame.drop(columns=FROM_ZERO, errors="ignore"))
        return Joined(graph, key, ids, graph.declared.get("nodes", len(ids)), np.arange(len(ids)))
    first, *_ = matches = _matches(graph, tables, chosen, log)
    graph_ids = _ids_by(graph, first.key, first.rows >= 0)
    parts = [_part(match, first.key, graph_ids) for match in matches]
    _rename_clashes(parts, first.column)
    ids = listed = parts[0][1].append([own for _, own in parts[1:]]).unique()
    everyone = listed.append(graph_ids).unique()
    limits.require_graph_size(len(everyone))
    if graph.unit == "node":
        taken = {x.casefold() for match in matches for x in match.table.columns} | {"id", FROM_ZERO}
        own = graph.frame[[name for name in graph.columns if name.casefold() not in taken]]
        parts, ids = [*parts, (replace(graph, frame=own), graph_ids)], everyone
    aligned = (table.frame.set_axis(own_ids).reindex(ids) for table, own_ids in parts)
    frame = pd.concat([pd.DataFrame({first.column: ids}, ids), *aligned], axis=1)
    again = frame.columns.duplicated()
    frame, further = frame.loc[:, ~again], frame.loc[:, again]
    for name, column in further.items():  # it agrees with its namesake, or fills its gaps
        frame[name] = (earlier := as_text(frame[name])).mask(earlier == "", as_text(column))
    file, headed = " and ".join(x.file for x in tables), all(x.has_header for x in tables)
    table = Table.of(file, frame, has_header=headed, parts=tuple(part for part, _ in parts))
    return Joined(table, first.column, everyone, len(listed), positions(graph_ids, everyone))
