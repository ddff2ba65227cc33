"""Pajek's networks and partitions. networkx's reader is not used, since it merges namesakes."""

import re
from collections.abc import Iterator
from itertools import dropwhile

import numpy as np

from supergat.core import limits
from supergat.data.importing.cells import NUMBER
from supergat.data.importing.choices import Log
from supergat.data.importing.read.builder import Builder
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables, Table

# Pajek has no escapes, so a label may end in a backslash; other programs write \" inside one.
_WORD = re.compile(r'"((?:\\"(?=\S|[^"]*\S"(?:\s|$))|[^"])*)"|(\S+)')
_MISSING = re.compile(r"99999999[89](\.0*)?")
_STYLE = re.compile(r"[xy]_fact|s_size|phi|[rq]|b[cw]|l(a|r|phi|c)|fo(s|nt)")
_PARTS = ("network", "partition", "vector", "permutation", "cluster", "hierarchy")  # of a .paj
Lines = dict[int, list[str]]  # each line's words, by its number


def _sections(text: str) -> Iterator[tuple[str, list[str], Lines]]:
    """Yield each keyword, the words after it, and the lines below it."""
    keyword = ""
    heading = [""]
    lines: Lines = {}
    for number, line in enumerate(text.split("\n"), start=1):
        words = [bare or quoted.replace('\\"', '"') for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith("%"):
            continue
        if words[0].startswith("*"):
            yield keyword, heading, lines
            keyword = words[0][1:].lower()
            heading = words[1:]
            lines = {}
        else:
            lines[number] = words
    yield keyword, heading, lines


def _values(lines: Lines, declared: int) -> list[str]:
    """Return all words of a section, with "" for Pajek's missing value."""
    words = [word for line in lines.values() for word in line]
    if len(words) != declared:
        raise ValueError(f"it declares {declared:,} values where it has {len(words):,}")
    return ["" if _MISSING.fullmatch(word) else word for word in words]


def _vertex_attributes(words: list[str]) -> dict[str, str]:
    """Read a vertex: its number, a label, coordinates, a shape, and pairs of name and value."""
    label = words[1] if len(words) > 1 else ""
    rest = list(dropwhile(NUMBER.fullmatch, words[2:]))
    if len(rest) % 2:
        del rest[0]  # the shape
    pairs = zip(rest[::2], rest[1::2], strict=True)
    attributes = {name: value for name, value in pairs if not _STYLE.fullmatch(name)}
    label_column = "name" if "label" in attributes else "label"
    return {label_column: label} | attributes


def _add_lines(builder: Builder, keyword: str, lines: Lines) -> None:
    """Add the vertices, the edges or the lists of neighbours of one section."""
    for number, words in lines.items():
        if keyword == "vertices":
            ends = words[:1]
        elif keyword.endswith("list"):
            ends = words
        else:
            ends = words[:2]
        if not all(end in builder.nodes for end in ends):
            raise ValueError(f"line {number} names a vertex outside 1 to {len(builder.nodes):,}")
        if keyword == "vertices":
            builder.add_node(words[0], _vertex_attributes(words))
            continue
        attributes = {}
        if len(words) > len(ends):
            attributes["weight"] = words[2]
        for end in ends[1:]:
            builder.add_edge(ends[0], end, attributes)


def _add_matrix(builder: Builder, lines: Lines, first_mode: int) -> None:
    """Add a matrix of edges. With two modes, its rows are the first and its columns the second."""
    rows = first_mode or len(builder.nodes)
    columns = len(builder.nodes) - first_mode
    cells = np.array([value or 0 for value in _values(lines, rows * columns)], float)
    for row, column in np.argwhere(cells.reshape(rows, columns)):
        builder.add_edge(str(row + 1), str(first_mode + column + 1), {})


def read_pajek(upload: Upload, log: Log) -> GraphTables:
    """Read the first network of a .net or .paj file, with its partitions and vectors."""
    limits.require_rows(upload.name, upload.content.count(b"\n"), of_edges=True)
    builder = Builder(upload.name, log)
    columns: dict[str, list[str]] = {}
    part = "network"
    part_name = ""
    first_mode = 0  # how many vertices it has, if there are two
    for keyword, heading, lines in _sections(upload.text()):
        starts_network = keyword == "network" or (part == "network" and keyword == "vertices")
        if starts_network and builder.nodes:
            builder.note_further_graphs()
            if columns:  # or else they follow all the networks, as Pajek itself writes them
                break
            part = "another network"
        elif keyword in _PARTS:
            part = keyword
            part_name = " ".join(heading) or keyword
            if part_name in columns:
                part_name += f" {len(columns) + 1}"
        elif keyword == "vertices" and part in ("partition", "vector"):
            columns[part_name] = _values(lines, int(heading[0]))
        elif part == "network" and keyword == "matrix":
            _add_matrix(builder, lines, first_mode)
        elif part == "network" and keyword.startswith(("vertices", "edges", "arcs")):
            if keyword == "vertices":
                limits.require_graph_size(int(heading[0]))
                first_mode = int(heading[1]) if len(heading) > 1 else 0
                for number in range(int(heading[0])):
                    builder.add_node(str(number + 1), {})
            _add_lines(builder, keyword, lines)
    for name, values in columns.items():
        if len(values) == len(builder.nodes):  # or else it belongs to another network
            for attributes, value in zip(builder.nodes.values(), values, strict=True):
                attributes[name] = value
    return builder.tables()


def read_partition(upload: Upload) -> Table:
    """Read a .clu or .vec file, which has one value for each vertex, in order."""
    limits.require_rows(upload.name, upload.content.count(b"\n"), of_edges=False)
    _, heading, lines = list(_sections(upload.text()))[-1]
    name = upload.name.partition(".")[0]
    if upload.suffix == ".clu":
        name = "class"
    return Table.of(upload.name, {name: _values(lines, int(heading[0]))})
