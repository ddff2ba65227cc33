"""A proposed graph, checked against the evidence of its own files."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from supergat.core.edges import undirected_edges
from supergat.core.errors import DataError
from supergat.data.importing.cells import (
    ERRORS,
    MAY_BE_WORDS,
    MISSING,
    UNSAVED,
    cell_text,
    loosely,
)
from supergat.data.importing.choices import EDGE_LIST, LAYOUTS, WEIGHTED, Log, OpenQuestion
from supergat.data.importing.mapping.ends import Links
from supergat.data.importing.mapping.join import Joined
from supergat.data.importing.table import GraphTables, Table

_ID_SPACE = re.compile(r":(?:START_|END_)?ID\((.+)\)")  # Neo4j's
_APART = "They share ids, so give each kind its own, as in a1 and b1."
_EXPONENT = r"\d(\.\d+)?[eE]\+\d\d?"  # R writes 100000 as 1e+05
_UNCLOSED = r"[(\[][^)\]]*"
_DEBRIS = re.compile(r"\A[ -/:-@\[-`{-~]+\Z|\A[{<]|\n")


def _require_one_id_space(tables: GraphTables, links: Links) -> None:
    """Raise if two declared kinds of node share ids."""
    file = tables.edges.file
    two_kinds = tables.edges.declared.get("two kinds")
    if two_kinds and len(np.intersect1d(*links.pairs.T)):
        raise DataError(f"{file} declares two kinds of node ({two_kinds}). {_APART}")
    spaces: dict[str, set[str]] = {}
    for table in (tables.edges, *tables.added):
        for heading in filter(None, map(_ID_SPACE.search, table.columns)):
            spaces.setdefault(heading[1], set()).update(table.text(heading.string).unique())
    if sum(map(len, spaces.values())) > len(set().union(*spaces.values())):
        raise DataError(f"{file} comes with two kinds of node ({' and '.join(spaces)}). {_APART}")


def _ways_to_count(pairs: np.ndarray) -> tuple[int, ...]:
    """Return the number of edges once or in both directions, without self-loops or with them."""
    once = len(undirected_edges(pairs))
    loops = len(set(pairs[pairs[:, 0] == pairs[:, 1], 0]))
    return once, once + loops, 2 * once, 2 * once + loops


def _require_declared_counts(edges: Table, links: Links) -> None:
    """Raise if the file says that it has other numbers of edges or nodes."""
    for what, counted in (("edges", len(links.pairs)), ("nodes", len(links.nodes))):
        if not str(edges.declared.get(what)).isdecimal():
            continue
        declared = int(edges.declared[what])
        if declared == counted:
            continue
        if what == "edges" and declared in _ways_to_count(links.pairs):
            continue
        if what == "nodes" and links.ends and declared > counted:
            continue  # an edge list cannot name the nodes that have no edges
        cause = (
            f"{edges.file} declares {declared:,} {what}, but has {counted:,}. It may be cut off."
        )
        raise DataError(f"{cause} If it was changed on purpose, correct or remove the count.")


def _require_saved_values(table: Table, names: list[str]) -> None:
    if table.separator:  # only a workbook has formulas
        return
    for name in names:
        if table.frame[name].dtype == "str" and (table.frame[name] == UNSAVED).any():
            cause = f"{name} holds formulas without saved values."
            raise table.fail_at(name, UNSAVED, f"{cause} Open it in a spreadsheet and save it.")


def check_declarations(tables: GraphTables, links: Links) -> None:
    """Check what the files say about themselves, before a failed join can hide the cause."""
    file = tables.edges.file
    _require_one_id_space(tables, links)
    _require_declared_counts(tables.edges, links)
    _require_saved_values(tables.edges, list(links.ends))
    for table in tables.added:
        _require_saved_values(table, table.columns)
    if not len(links.pairs):
        raise DataError(f"{file} has no edges.")
    first_sources = links.nodes.text("id").iloc[links.pairs[:9, 0]]
    if first_sources.str.fullmatch(_UNCLOSED).all():
        raise DataError(f"The ids in {file} hold its separator. Put quotation marks around them.")
    if not links.linked.any():
        raise DataError(f"{file} has no edges: each weight is 0.")


def _spellings(node: str) -> list[str]:
    """Return what stays of an id when it is written in another way.

    That is as a number, without accents and punctuation, with its words in another order, or in
    the wrong encoding.
    """
    if re.fullmatch(r"-?\d{1,15}(\.\d*)?([eE]\+?\d\d?)?", node):
        return [cell_text(float(node))]
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", node.casefold()))
    words = [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", unaccented)]
    run_together = re.sub(r"(?<=\D) | (?=\D)", "", " ".join(words))
    spellings = [run_together]
    if run_together.isalpha():
        spellings.append("".join(sorted(words)))
    in_ascii = re.sub(r"[^ ->@-~]", "", node.casefold())
    if 2 * len(in_ascii) >= len(node):
        spellings.append(in_ascii)
    return list(filter(None, spellings))


def _debris_cause(node: str, listed: dict[str, str], numbered: bool, file: str) -> str | None:
    """Return why a cell among the ends is no node's id at all, if that is so."""
    parts = re.findall(r"[^,;|\[\]'\" \t]+", node.casefold())
    if re.search("[,;|\t]", node) and len(parts) > 1 and listed.keys() >= set(parts):
        return "reads as several nodes. Give each a cell of its own."
    may_be_a_name = not numbered and node.casefold() in MAY_BE_WORDS
    if node.casefold() in ERRORS | MISSING and not may_be_a_name:
        return f"marks a missing node. Remove it, or list it in {file} if it is one."
    if _DEBRIS.search(node) or (numbered and not node.isdecimal()):
        return f"does not look like a node's id. Remove it, or list it in {file}."
    return None


def _slips(joined: Joined, unlinked: list[str], debris: bool) -> Iterator[tuple[str, str]]:
    """Yield each node that only the edges name and that is likelier a slip than a node, and why."""
    file = joined.table.file
    strays = joined.ids[joined.listed :].tolist()
    listed = {loosely(node): node for node in joined.ids[: joined.listed]}
    respelled = {spelling: node for node in unlinked for spelling in _spellings(node)}
    numbered = all(map(str.isdecimal, listed))
    for node in strays:
        plain = loosely(node)
        if re.fullmatch(_EXPONENT, node):
            plain = _spellings(node)[0]
        twins = [listed.get(plain), *map(respelled.get, _spellings(node))]
        if len(strays) <= 10 and len(unlinked) <= 1000 and not re.search(r"\d", node):
            twins += get_close_matches(node, unlinked, 1, cutoff=0.85)  # a slip of the keys
        twin = next(filter(None, twins), None)
        if twin:
            yield node, f"is not in {file}, but {twin!r} is. Spell them alike, or list both."
        elif debris and (cause := _debris_cause(node, listed, numbered, file)):
            yield node, cause


def _require_all_rows(table: Table, places: list[int], ids: set[str]) -> None:
    """Raise if a row that was taken for a title, or for part of a cell, names one of the `ids`."""
    needed = 2 if len(places) == 2 else 1  # an edge names two nodes
    for number, row in table.skipped.items():
        named = sum(row[place] in ids for place in places if place < len(row))
        if row[0] and len(row) >= len(table.columns) and named >= needed:
            cause = f"{table.file}, row {number}: it names a node, but is unlike the rows below it."
            raise DataError(f"{cause} Correct it, or put a header above it.")
    if not table.separator:
        return
    for name in table.columns[:100]:
        column = table.frame[name]
        for cell in column[column.str.contains("\n", regex=False)]:
            first_cells = {line.partition(table.separator)[0] for line in cell.split("\n")[1:]}
            if ids & first_cells:
                raise table.fail_at(name, cell, "a quotation mark takes in the rows below it.")


def check_nodes(tables: GraphTables, links: Links, joined: Joined) -> None:
    """Raise if a node that only the edges name is a slip, or if its row was lost in reading."""
    edges = tables.edges
    listed = joined.ids[: joined.listed]
    _require_all_rows(edges, list(map(edges.columns.index, links.ends)), set(listed.tolist()))
    if links.ends and not tables.added:
        for node in listed[listed.str.fullmatch(_EXPONENT)]:
            plain = cell_text(float(node))
            if plain in listed:
                cause = f"{edges.file} names both {node!r} and {plain!r}."
                raise DataError(f"{cause} Spell them alike.")
    if not 0 < joined.listed < len(joined.ids):
        return
    for table in tables.added:
        _require_all_rows(table, [0, 1, 2], set(joined.ids[joined.listed :].tolist()))
    # A graph file lists its nodes itself, so they may only be misspelt for an added table.
    lists_own_nodes = not links.ends and bool(tables.added)
    pairs = joined.numbers[links.pairs]
    in_graph = joined.numbers if lists_own_nodes else pairs
    unlinked = listed[np.setdiff1d(range(len(listed)), in_graph)]
    for node, cause in _slips(joined, unlinked.tolist(), debris=not lists_own_nodes):
        row = (pairs == joined.ids.get_loc(node)).any(axis=1).argmax()
        raise edges.fail(int(row), f"{node[:40]!r} {cause}")


def check_weights(file: str, links: Links, log: Log) -> None:
    """Note the rows that are dropped for a weight of 0, or ask if that may be no weight."""
    zeros = int((~links.linked).sum())
    if links.doubtful:
        log.decide("layout", LAYOUTS, None)
        cause = f"The third column of {file} has no heading, and is 0 in {zeros:,} row(s)."
        request = f"Choose {WEIGHTED} if it is a weight and they are no edges, or else {EDGE_LIST},"
        raise OpenQuestion(cause, request, "layout")
    if zeros:
        log.note(f"{zeros:,} pair(s) with a weight of 0 are not edges.")
