"""One table of nodes from several, and from a graph file's own attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.data.importing.cells import as_text, positions
from supergat.data.importing.choices import Columns, Log, OpenQuestion
from supergat.data.importing.mapping.keys import Match, choose_match, node_keys
from supergat.data.importing.table import FROM_ZERO, Table, find_name, pick


@dataclass(frozen=True)
class Joined:
    """All that the files say about the nodes, as one table."""

    table: Table
    id: str  # its id column
    ids: pd.Index  # the table's, then those that only the edges name
    listed: int  # how many of them, from the first, a table or the graph file lists
    numbers: np.ndarray  # each of the graph's nodes' place in `ids`


class _Part(NamedTuple):
    """A table without its id column, and its rows' ids by the first table's key."""

    table: Table
    ids: pd.Index


def _wanted_ids(chosen: Columns, tables: Sequence[Table]) -> Sequence[str | None]:
    """Return the id column that the user named for each table, or None."""
    if not chosen.id:
        return [None] * len(tables)
    given = chosen.id if isinstance(chosen.id, tuple) else (chosen.id,)
    if len(tables) in (1, len(given)):
        return given[-len(tables) :]
    if len(given) > 1:
        cause = f"There are {len(tables)} node tables and {len(given)} id columns."
        raise OpenQuestion(cause, "Name one for all, or one for each,", "id")
    # One name serves all the tables that have it.
    having = [given[0] and find_name(given[0], table.columns) for table in tables]
    if any(having):
        return having
    return given * len(tables)


def _without_repeats(match: Match, log: Log) -> Match:
    """Merge rows that are alike, and raise for an id that is empty or has two different rows."""
    table = match.table
    ids = table.text(match.column)
    if (ids == "").any():
        raise table.fail_at(match.column, "", f"the node id ({match.column}) is empty.")
    again = ids.duplicated()
    if not again.any():
        return match
    differs = again & ~table.frame.apply(as_text).duplicated()
    if differs.any():
        row = int(differs.argmax())
        raise table.fail(row, f"the id {ids.iloc[row]!r} is listed again, with other values.")
    log.note(f"{again.sum():,} repeated node row(s) were merged.")
    return Match.of(replace(table, frame=table.frame[~again]), match.column, match.graph, match.key)


def _matches(graph: Table, tables: Sequence[Table], chosen: Columns, log: Log) -> list[Match]:
    """Match each node table to the graph's nodes."""
    options = node_keys(graph)
    keys = options
    if chosen.join_on:
        if graph.unit != "node":
            cause = f"{graph.file} is an edge list, whose nodes have no attributes to join on."
            raise OpenQuestion(cause, "Name the node table's column", "id")
        keys = [pick("join_on", chosen.join_on, graph.file, graph.columns, "node attribute")]
    if len(options) > 1:
        log.decide("join_on", options, keys[0] if chosen.join_on else None)
    matches: list[Match] = []
    for table, wanted in zip(tables, _wanted_ids(chosen, tables), strict=True):
        setting = f"id {len(matches) + 1}" if matches else "id"
        match = choose_match(table, graph, keys, wanted, setting, log)
        matches.append(_without_repeats(match, log))
    if len(options) > 1:
        log.decide("join_on", options, matches[0].key)
    return matches


def _ids_by(graph: Table, key: str, matched: np.ndarray) -> pd.Index:
    """Return each node's value of the key, with its own id where that does not tell it apart.

    Raises:
        OpenQuestion: Nodes that are `matched` to a row share a value.
    """
    ids = graph.text(key)
    shared = ids.duplicated(keep=False)
    namesakes = ids[shared & matched]
    if len(namesakes):
        cause = f"Several nodes of {graph.file} have the {key} {namesakes.iloc[0]!r}."
        raise OpenQuestion(cause, "Make them differ, or choose another key", "join_on")
    with_own_id = (ids + " (id " + graph.text("id") + ")").str.strip()
    return pd.Index(ids.mask(shared | (ids == ""), with_own_id))


def _part(match: Match, key: str, graph_ids: pd.Index) -> _Part:
    """Return a matched table with its ids in terms of `key`."""
    table = match.table
    ids = table.text(match.column)
    if match.key != key:
        matched = match.rows >= 0
        _ids_by(match.graph, match.key, matched)  # refuses namesakes
        ids = ids + f" ({table.file})"
        ids.iloc[match.rows[matched]] = graph_ids[matched]
    return _Part(replace(table, frame=table.frame.drop(columns=match.column)), pd.Index(ids))


def _with_clashes_renamed(parts: list[_Part], id_column: str) -> list[_Part]:
    """Add its table to the name of each column whose namesake gives a node another value."""
    clashing = {id_column}
    names = pd.Index([name for part in parts for name in part.table.columns])
    for name in names[names.duplicated()]:
        having = [part for part in parts if name in part.table.frame]
        values = pd.concat(part.table.text(name).set_axis(part.ids) for part in having)
        differ = values[values != ""].groupby(level=0).nunique().max() > 1
        if differ or re.fullmatch(r"column \d+", name):
            clashing.add(name)
    files = [part.table.file for part in parts]
    renamed = []
    for number, (table, ids) in enumerate(parts, start=1):
        which = f"table {number}"
        if files.count(table.file) == 1:
            which = table.file
        frame = table.frame.rename(columns={name: f"{name} ({which})" for name in clashing})
        renamed.append(_Part(replace(table, frame=frame), ids))
    return renamed


def _own_attributes(graph: Table, matches: list[Match]) -> Table:
    """Return the graph file's attributes that no node table has."""
    taken = {name.casefold() for match in matches for name in match.table.columns}
    taken.update(("id", FROM_ZERO))
    kept = [name for name in graph.columns if name.casefold() not in taken]
    return replace(graph, frame=graph.frame[kept])


def _side_by_side(parts: list[_Part], id_column: str, ids: pd.Index) -> pd.DataFrame:
    """Return a row for each id, with the columns of all parts."""
    aligned = (part.table.frame.set_axis(part.ids).reindex(ids) for part in parts)
    frame = pd.concat([pd.DataFrame({id_column: ids}, ids), *aligned], axis=1)
    again = frame.columns.duplicated()
    repeats = frame.loc[:, again]
    frame = frame.loc[:, ~again]
    for name, column in repeats.items():  # it agrees with its namesake, or fills its gaps
        earlier = as_text(frame[name])
        frame[name] = earlier.mask(earlier == "", as_text(column))
    return frame


def _graph_alone(graph: Table, chosen: Columns) -> Joined:
    """Take the graph's own nodes as the table."""
    wanted = chosen.join_on or _wanted_ids(chosen, [graph])[0] or "id"
    key = pick("id", wanted, graph.file, graph.columns)
    ids = _ids_by(graph, key, np.zeros(len(graph), bool))
    graph = replace(graph, frame=graph.frame.drop(columns=FROM_ZERO, errors="ignore"))
    return Joined(graph, key, ids, graph.declared.get("nodes", len(ids)), np.arange(len(ids)))


def join(graph: Table, tables: Sequence[Table], chosen: Columns, log: Log) -> Joined:
    """Join the node tables to the graph's nodes.

    Args:
        graph: Has an "id" for each node. It lists the ends of the edges, or it is a graph file's
            own table, whose attributes are keys too and add what the other tables lack.
        tables: The node tables.
        chosen: The id columns and the key that the user named.
        log: Receives the decisions and notes.
    """
    if not tables:
        return _graph_alone(graph, chosen)
    matches = _matches(graph, tables, chosen, log)
    first = matches[0]
    graph_ids = _ids_by(graph, first.key, first.rows >= 0)
    parts = [_part(match, first.key, graph_ids) for match in matches]
    parts = _with_clashes_renamed(parts, first.column)
    listed = parts[0].ids.append([part.ids for part in parts[1:]]).unique()
    everyone = listed.append(graph_ids).unique()
    limits.require_graph_size(len(everyone))
    with_rows = listed
    if graph.unit == "node":
        parts.append(_Part(_own_attributes(graph, matches), graph_ids))
        with_rows = everyone
    table = Table.of(
        " and ".join(table.file for table in tables),
        _side_by_side(parts, first.column, with_rows),
        has_header=all(table.has_header for table in tables),
        parts=tuple(part.table for part in parts),
    )
    return Joined(table, first.column, everyone, len(listed), positions(graph_ids, everyone))
