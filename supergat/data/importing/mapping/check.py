"""The third stage: a proposed graph against the evidence of its own files."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from supergat.core.errors import DataError
from supergat.core.graph import undirected_edges
from supergat.data.importing.cells import ERRORS, MISSING, UNSAVED, cell_text, loosely
from supergat.data.importing.choices import EDGE_LIST, LAYOUTS, WEIGHTED, Log, OpenQuestion
from supergat.data.importing.mapping.ends import Links
from supergat.data.importing.mapping.join import Joined
from supergat.data.importing.table import GraphTables, Table

_ID_SPACE = re.compile(r":(?:START_|END_)?ID\((.+)\)")  # Neo4j's
_APART = "They share ids, so give each kind its own, as in a1 and b1."
_EXPONENT = r"\d(\.\d+)?[eE]\+\d\d?"  # R writes 100000 as 1e+05
_UNCLOSED = r"[(\[][^)\]]*"
_DEBRIS = re.compile(r"\A[ -/:-@\[-`{-~]+\Z|\A[{<]|\n")


def check_declarations(tables: GraphTables, links: Links) -> None:
    """What the files say about themselves. It precedes the join, whose failure would hide it."""
    file, pairs, declared = tables.edges.file, links.pairs, tables.edges.declared
    if "two kinds" in declared and len(np.intersect1d(*pairs.T)):
        raise DataError(f"{file} declares two kinds of node ({declared['two kinds']}). {_APART}")
    spaces: dict[str, set[str]] = {}
    for table in (tables.edges, *tables.added):
        for space in filter(None, map(_ID_SPACE.search, table.columns)):
            spaces.setdefault(space[1], set()).update(table.text(space.string).unique())
    if sum(map(len, spaces.values())) > len(set().union(*spaces.values())):
        raise DataError(f"{file} comes with two kinds of node ({' and '.join(spaces)}). {_APART}")
    for what, found in (("edges", len(pairs)), ("nodes", len(links.nodes))):
        count = int(declared[what]) if str(declared.get(what)).isdecimal() else found
        if count == found or (what == "nodes" and links.ends and count > found):
            continue  # an edge list cannot name the nodes that have no edges
        once, loops = len(undirected_edges(pairs)), len(set(pairs[pairs[:, 0] == pairs[:, 1], 0]))
        if what == "nodes" or count not in (once, once + loops, 2 * once, 2 * once + loops):
            cause = f"{file} declares {count:,} {what}, but has {found:,}. It may be cut off."
            raise DataError(f"{cause} If it was changed on purpose, correct or remove the count.")
    for table in (x for x in (tables.edges, *tables.added) if not x.separator):
        for name in links.ends if table is tables.edges else table.columns:
            if table.frame[name].dtype == "str" and (table.frame[name] == UNSAVED).any():
                cause = f"{name} holds formulas without saved values."
                raise table.fail_at(name, UNSAVED, f"{cause} Open it in a spreadsheet and save it.")
    if len(pairs) and links.nodes.text("id").iloc[pairs[:9, 0]].str.fullmatch(_UNCLOSED).all():
        raise DataError(f"The ids in {file} hold its separator. Put quotation marks around them.")
    if not links.linked.any():
        raise DataError(f"{file} has no edges" + (": each weight is 0." if len(pairs) else "."))


def _spellings(node: str) -> list[str]:
    """What stays of an id when it is written in another way: as a number, without accents and
    punctuation, with its words in another order, or in the wrong encoding."""
    if re.fullmatch(r"-?\d{1,15}(\.\d*)?([eE]\+?\d\d?)?", node):
        return [cell_text(float(node))]
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", node.casefold()))
    words = [x.lstrip("0") or "0" for x in re.findall(r"\d+|[^\W\d_]+", plain)]
    joined = re.sub(r"(?<=\D) | (?=\D)", "", " ".join(words))
    unordered = "".join(sorted(words)) if joined.isalpha() else ""
    in_ascii = re.sub(r"[^ ->@-~]", "", node.casefold())
    return [x for x in (joined, unordered, in_ascii * (2 * len(in_ascii) >= len(node))) if x]


def _slips(joined: Joined, unlinked: list[str], debris: bool) -> Iterator[tuple[str, str]]:
    """Each node that only the edges name and that is likelier a slip than a node, and why."""
    file, strays = joined.table.file, joined.ids[joined.listed :].tolist()
    alike = {loosely(node): node for node in joined.ids[: joined.listed]}
    respelled = {spelling: node for node in unlinked for spelling in _spellings(node)}
    numbered = all(map(str.isdecimal, alike))
    marks = ERRORS | MISSING - (set() if numbered else {"na", "none"})
    for node in strays:
        plain = _spellings(node)[0] if re.fullmatch(_EXPONENT, node) else loosely(node)
        twins = [alike.get(plain), *map(respelled.get, _spellings(node))]
        if len(strays) <= 10 and len(unlinked) <= 1000 and not re.search(r"\d", node):
            twins += get_close_matches(node, unlinked, 1, cutoff=0.85)  # a slip of the keys
        parts = re.findall(r"[^,;|\[\]'\" \t]+", node.casefold())
        if twin := next(filter(None, twins), None):
            yield node, f"is not in {file}, but {twin!r} is. Spell them alike, or list both."
        elif debris and re.search("[,;|\t]", node) and parts[1:] and alike.keys() >= set(parts):
            yield node, "reads as several nodes. Give each a cell of its own."
        elif debris and node.casefold() in marks:
            yield node, f"marks a missing node. Remove it, or list it in {file} if it is one."
        elif debris and (_DEBRIS.search(node) or (numbered and not node.isdecimal())):
            yield node, f"does not look like a node's id. Remove it, or list it in {file}."


def _require_all_rows(table: Table, places: list[int], ids: set[str]) -> None:
    """Rows that were taken for titles, or for part of a cell, must not name these nodes."""
    for number, row in table.skipped.items():
        named = sum(row[place] in ids for place in places if place < len(row))
        if row[0] and len(row) >= len(table.columns) and named >= 1 + (len(places) == 2):
            cause = f"{table.file}, row {number}: it names a node, but is unlike the rows below it."
            raise DataError(f"{cause} Correct it, or put a header above it.")
    for name in table.columns[:100] if table.separator else ():
        for cell in table.frame[name][table.frame[name].str.contains("\n", regex=False)]:
            if ids & {line.partition(table.separator)[0] for line in cell.split("\n")[1:]}:
                raise table.fail_at(name, cell, "a quotation mark takes in the rows below it.")


def check_nodes(tables: GraphTables, links: Links, joined: Joined) -> None:
    """A node that only the edges name may be a slip, or its row may have been lost in reading."""
    edges, listed = tables.edges, joined.ids[: joined.listed]
    _require_all_rows(edges, [*map(edges.columns.index, links.ends)], set(listed.tolist()))
    for node in listed[listed.str.fullmatch(_EXPONENT)] if links.ends and not tables.added else ():
        if (plain := cell_text(float(node))) in listed:
            raise DataError(f"{edges.file} names both {node!r} and {plain!r}. Spell them alike.")
    if not 0 < joined.listed < len(joined.ids):
        return
    for table in tables.added:
        _require_all_rows(table, [0, 1, 2], set(joined.ids[joined.listed :].tolist()))
    # A graph file lists its nodes itself, so they may only be misspelt for an added table.
    own, pairs = not links.ends and bool(tables.added), joined.numbers[links.pairs]
    unlinked = listed[np.setdiff1d(range(len(listed)), joined.numbers if own else pairs)]
    for node, cause in _slips(joined, unlinked.tolist(), debris=not own):
        row = (pairs == joined.ids.get_loc(node)).any(axis=1).argmax()
        raise edges.fail(int(row), f"{node[:40]!r} {cause}")


def check_weights(file: str, links: Links, log: Log) -> None:
    """Rows are dropped only for a 0 that is known to be a weight."""
    zeros = int((~links.linked).sum())
    if links.doubtful:
        log.decide("layout", LAYOUTS, None)
        cause = f"The third column of {file} has no heading, and is 0 in {zeros:,} row(s)."
        request = f"Choose {WEIGHTED} if it is a weight and they are no edges, or else {EDGE_LIST},"
        raise OpenQuestion(cause, request, "layout")
    if zeros:
        log.note(f"{zeros:,} pair(s) with a weight of 0 are not edges.")
