"""One table of nodes from several, and from a graph file's own attributes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supergat.core import limits
from supergat.data.importers.choices import Columns, Log, Question, examples
from supergat.data.importers.keys import Match, choose_match, node_keys
from supergat.data.importers.network import FROM_ZERO, Network
from supergat.data.importers.table import ERRORS, MISSING, Column, Table, named, pick, positions


@dataclass(frozen=True)
class Joined:
    table: Table
    id: str  # its id column
    ids: list[str]  # the table's, then those that only the edges name
    numbers: np.ndarray  # each of the graph's nodes' place in `ids`


def loosely(value: str) -> str:
    """Without what slips in as people type: letter case, width, a closing period or .0."""
    value = unicodedata.normalize("NFKC", value).casefold()
    return re.sub(r"(?<=\d)[.,]0+$|(?<=\w)\.$", "", value)


def _wanted_ids(chosen: Columns, tables: Sequence[Table]) -> Sequence[str | None]:
    """One name serves all the tables that have it."""
    given = chosen.id if isinstance(chosen.id, tuple) else (chosen.id,)
    if len(tables) == 1:
        return given[-1:] or [None]
    if len(given) == len(tables):
        return given
    if len(given) > 1:
        cause = f"There are {len(tables)} node tables and {len(given)} id columns."
        raise Question(cause, "Name one for all, or one for each,", "id")
    wanted = next(iter(given), None)
    having = [wanted and named(wanted, table.columns) for table in tables]
    return having if any(having) else [wanted] * len(tables)


def _without_repeats(match: Match, log: Log) -> Match:
    table, ids = match.table, match.table[match.column]
    if pc.index(ids.distinct, "").as_py() >= 0:
        raise table.fail_at(match.column, "", f"the node id ({match.column}) is empty.")
    if len(ids.distinct) == len(ids):
        return match
    first = np.unique(ids.codes, return_index=True)[1]
    differs = np.zeros(len(ids), bool)
    for column in table.cells.values():
        differs |= column.codes != column.codes[first[ids.codes]]
    if differs.any():
        row = int(differs.argmax())
        raise table.fail(row, f"the id {ids.tolist()[row]!r} is listed again, with other values.")
    log.note(f"{len(ids) - len(first):,} repeated node row(s) were merged.")
    return Match.of(table.take(first), match.column, match.graph, match.key)


def _matches(
    graph: Table, is_file: bool, tables: Sequence[Table], chosen: Columns, log: Log
) -> list[Match]:
    options = keys = node_keys(graph)
    if len(options) > 1:
        log.decide("join_on", options, None)
    if chosen.join_on and not is_file:
        cause = f"{graph.file} is an edge list, whose nodes have no attributes to join on."
        raise Question(cause, "Name the node table's column", "id")
    if chosen.join_on:
        keys = [pick("join_on", chosen.join_on, graph.file, graph.columns, "node attribute")]
        log.decide("join_on", options, keys[0])
    found: list[Match] = []
    for table, wanted in zip(tables, _wanted_ids(chosen, tables), strict=True):
        setting = f"id {len(found) + 1}" if found else "id"
        found.append(
            _without_repeats(choose_match(table, graph, is_file, keys, wanted, setting, log), log)
        )
    if len(options) > 1:
        log.decide("join_on", options, found[0].key)
    return found


def _ids_by(graph: Table, key: str, matched: np.ndarray) -> list[str]:
    """Each node's value of the key. Those that the key does not tell apart add their own id."""
    ids = graph[key].tolist()
    if key != "id":
        own, counts = graph["id"].tolist(), Counter(ids)
        for place, node in enumerate(ids):
            if matched[place] and counts[node] > 1:
                cause = f"{counts[node]} nodes of {graph.file} have the {key} {node!r}."
                raise Question(cause, "Make them differ, or choose another key", "join_on")
            if not node or counts[node] > 1:
                ids[place] = f"{node} (id {own[place]})".strip()
    return ids


def _require_same_spelling(origin: Table, missing: list[str], file: str, ids: list[str]) -> None:
    """A near miss is likelier a slip than another node."""
    alike = {loosely(node): node for node in ids} if missing else {}
    marks = ERRORS | MISSING - (set() if all(map(str.isdecimal, alike)) else {"na", "none"})
    for node in missing:
        parts = re.findall(r"[^,;|\[\]'\" ]+", node.casefold()) if re.search("[,;|]", node) else []
        if twin := alike.get(loosely(node)):
            cause = (
                f"{node!r} is not in {file}, but {twin!r} is. Ids must match exactly: spell them "
                "alike, or list both as nodes."
            )
        elif node.casefold() in marks:
            cause = f"{node!r} marks a missing node. Remove it, or list it in {file} if it is one."
        elif len(parts) > 1 and all(part in alike for part in parts):
            cause = f"{node[:40]!r} reads as several nodes. Give each a cell of its own."
        else:
            continue
        rows = (pc.index(column.text(), node).as_py() for column in origin.cells.values())
        raise origin.fail(min((row for row in rows if row >= 0), default=0), cause)


def _agree(matches: list[Match], name: str) -> bool:
    """Whether the tables that have this column give no node two values."""
    values: dict[str, str] = {}
    for match in (match for match in matches if name in match.table.cells):
        if name == matches[0].column or not match.table.has_header:
            return False
        cells = zip(match.table[match.column].tolist(), match.table[name].tolist(), strict=True)
        if any(value and values.setdefault(node, value) != value for node, value in cells):
            return False
    return True


def _parts(matches: list[Match], graph_ids: list[str]) -> list[tuple[Table, list[str]]]:
    """Each table without its id column, and its rows' ids by the first table's key. Columns that
    share a name and cannot merge are told apart by their table."""
    counts = Counter(x for match in matches for x in match.table.cells if x != match.column)
    counts[matches[0].column] += 1
    clashing = {name for name in counts if counts[name] > 1 and not _agree(matches, name)}
    files, parts = [match.table.file for match in matches], []
    for number, match in enumerate(matches, start=1):
        table, ids = match.table, match.table[match.column].tolist()
        which = table.file if files.count(table.file) == 1 else f"table {number}"
        if match.key != matches[0].key:
            _ids_by(match.graph, match.key, match.rows >= 0)  # refuses namesakes
            ids = [f"{node} ({which})" for node in ids]
            for place in np.flatnonzero(match.rows >= 0):
                ids[match.rows[place]] = graph_ids[place]
        cells = {
            f"{name} ({which})" if name in clashing else name: column
            for name, column in table.cells.items()
            if name != match.column
        }
        parts.append((replace(table, cells=cells), ids))
    return parts


def _side_by_side(parts: list[tuple[Table, list[str]]], ids: pa.Array) -> dict[str, Column]:
    cells: dict[str, Column] = {}
    for table, own_ids in parts:
        rows = positions(ids, pa.array(own_ids, pa.string()))
        for name, column in table.cells.items():
            column = column if len(parts) == 1 else column.take(rows)
            if name in cells:
                earlier = cells[name].text()
                column = Column.of(pc.if_else(pc.equal(earlier, ""), column.text(), earlier))
            cells[name] = column
    return cells


def join(
    network: Network, graph: Table, tables: Sequence[Table], chosen: Columns, log: Log
) -> Joined:
    """`graph` has an "id" for each node: it is a graph file's own table, whose attributes are keys
    too and add what the other tables lack, or else it lists the ends of the edges."""
    if not tables:
        wanted = chosen.join_on or _wanted_ids(chosen, [graph])[0] or "id"
        key = pick("id", wanted, graph.file, graph.columns)
        return Joined(graph, key, _ids_by(graph, key, np.zeros(len(graph))), np.arange(len(graph)))
    is_file, file = network.nodes is not None, " and ".join(table.file for table in tables)
    first, *_ = matches = _matches(graph, is_file, tables, chosen, log)
    graph_ids = _ids_by(graph, first.key, first.rows >= 0)
    parts = _parts(matches, graph_ids)
    listed = dict.fromkeys(node for _, ids in parts for node in ids)
    missing = [node for node in graph_ids if node not in listed]
    limits.require_graph_size(len(listed) + len(missing))
    if is_file:
        _require_same_spelling(graph, missing, file, sorted(listed.keys() - set(graph_ids)))
        taken = {x.casefold() for match in matches for x in match.table.cells} | {"id", FROM_ZERO}
        cells = {x: column for x, column in graph.cells.items() if x.casefold() not in taken}
        parts.append((replace(graph, cells=cells), graph_ids))
    elif missing:
        _require_same_spelling(network.edges, missing, file, list(listed))
        log.note(
            f"{len(missing):,} node(s) appear only in the edges ({examples(missing)}); they have "
            "no class or features."
        )
    everyone = pa.array(ids := [*listed, *missing], pa.string())
    in_table = everyone if is_file else everyone[: len(listed)]
    table = Table(
        file,
        {first.column: Column.of(in_table)} | _side_by_side(parts, in_table),
        np.arange(1, len(in_table) + 1),
        has_header=all(table.has_header for table in tables),
        parts=tuple(part for part, _ in parts),
    )
    return Joined(table, first.column, ids, positions(pa.array(graph_ids, pa.string()), everyone))
