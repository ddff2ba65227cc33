"""GML, Pajek and Matrix Market.

networkx's GML reader takes 3e-04 for 3 and refuses NaN; its Pajek reader merges namesakes.
"""

import html
import io
import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

import numpy as np
import scipy.io
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import NUMBER, cell_text
from supergat.data.importing.choices import Log
from supergat.data.importing.read.builder import Builder, numbered_graph
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables, Table

_GML_PART = re.compile(r'(\w[\w.-]*)(?:\s*(\[)|\s*"([^"]*)"|\s+([^\s\[\]"]+))|(\])|#.*|(\S+)')
_GML_ENTITY = re.compile(r"&(?:\w+|#\d+|#x[0-9A-Fa-f]+);")
# Pajek has no escapes, so a label may end in a backslash; other programs write \" inside one.
_PAJEK_WORD = re.compile(r'"((?:\\"(?=\S|[^"]*\S"(?:\s|$))|[^"])*)"|(\S+)')
_PAJEK_MISSING = re.compile(r"99999999[89](\.0*)?")
_PAJEK_STYLE = re.compile(r"[xy]_fact|s_size|phi|[rq]|b[cw]|l(a|r|phi|c)|fo(s|nt)")


def _gml_value(quoted: str | None, bare: str) -> Any:
    if quoted is not None:
        text = _GML_ENTITY.sub(lambda entity: html.unescape(entity[0]), quoted)
        return [] if text in ("()", "[]") else text
    try:
        return int(bare) if bare.lstrip("+-").isdecimal() else float(bare)
    except ValueError:
        return bare


def _gml_records(text: str) -> Iterator[tuple[str, dict[str, Any], int]]:
    """Each node and edge as it closes, and then the graph, with how far the text is read."""
    path: list[tuple[str, dict[str, Any]]] = [("", {})]
    for part in _GML_PART.finditer(text):
        name, opens, quoted, bare, closes, stray = part.groups()
        if opens:
            path.append((name, {}))
        elif name:
            record, value = path[-1][1], _gml_value(quoted, bare)
            if name not in record:  # a repeated key makes a list
                record[name] = [] if value == "_networkx_list_start" else value
            elif isinstance(record[name], list):
                record[name].append(value)
            else:
                record[name] = [record[name], value]
        elif stray and "]" not in text[part.end() :]:
            raise EOFError
        elif stray or (closes and len(path) == 1):
            line = text.count("\n", 0, part.start()) + 1
            raise ValueError(f"{part[0][:20]!r} on line {line} is out of place")
        elif closes:
            name, record = path.pop()
            if (len(path), name) in ((2, "node"), (2, "edge"), (1, "graph")):
                yield name, record, part.end()
    if len(path) > 1:
        raise EOFError


def read_gml(upload: Upload, log: Log) -> GraphTables:
    text, builder = upload.text(), Builder(upload.name, log)
    counts = (sum(1 for _ in re.finditer(rf"{word}\s*\[", text)) for word in ("node", "edge"))
    limits.require_graph_size(*counts)
    for count, (kind, record, done) in enumerate(_gml_records(text)):
        if not count % 2**14:
            log.report(f"Reading {upload.name}", done / len(text))
        if kind == "edge":
            builder.add_edge(cell_text(record["source"]), cell_text(record["target"]), record)
        elif kind == "node":
            node = cell_text(record.pop("id"))
            if record.pop("isGroup", 0):  # yEd's groups, which their members name in gid
                builder.groups.add(node)
            builder.add_node(node, record)
        else:
            if re.search(r"\bgraph\s*\[", text[done:]):
                log.note(f"{upload.name} holds several graphs; only the first was read.")
            break
    return builder.tables()


def _pajek_sections(text: str) -> Iterator[tuple[str, list[str], dict[int, list[str]]]]:
    """Each keyword, the words after it, and the words of the lines below it by their numbers."""
    keyword, heading, lines = "", [""], dict[int, list[str]]()
    for number, line in enumerate(text.split("\n"), start=1):
        words = [bare or quoted.replace('\\"', '"') for quoted, bare in _PAJEK_WORD.findall(line)]
        if words and words[0].startswith("*"):
            yield keyword, heading, lines
            keyword, heading, lines = words[0][1:].lower(), words[1:], {}
        elif words and not words[0].startswith("%"):
            lines[number] = words
    yield keyword, heading, lines


def _pajek_values(lines: dict[int, list[str]], declared: int) -> list[str]:
    values = ["" if _PAJEK_MISSING.fullmatch(x) else x for words in lines.values() for x in words]
    if len(values) != declared:
        raise ValueError(f"it declares {declared:,} values where it has {len(values):,}")
    return values


def _pajek_vertex(words: list[str]) -> dict[str, str]:
    """A label, then coordinates and a shape, then pairs of a name and a value."""
    rest = list(dropwhile(NUMBER.fullmatch, words[2:]))
    rest = rest[len(rest) % 2 :]
    pairs = zip(rest[::2], rest[1::2], strict=True)
    found = {name: value for name, value in pairs if not _PAJEK_STYLE.fullmatch(name)}
    return {"name" if "label" in found else "label": "".join(words[1:2])} | found


def _add_pajek_lines(builder: Builder, keyword: str, lines: dict[int, list[str]]) -> None:
    for line, words in lines.items():
        ends = words if keyword.endswith("list") else words[: 1 + (keyword != "vertices")]
        if not all(end in builder.nodes for end in ends):
            raise ValueError(f"line {line} names a vertex outside 1 to {len(builder.nodes):,}")
        if keyword == "vertices":
            builder.add_node(words[0], _pajek_vertex(words))
        for end in ends[1:]:
            builder.add_edge(ends[0], end, {"weight": words[2]} if words[len(ends) :] else {})


def read_pajek(upload: Upload, log: Log) -> GraphTables:
    limits.require_rows(upload.name, upload.content.count(b"\n"), of_edges=True)
    builder, columns = Builder(upload.name, log), dict[str, list[str]]()
    part, name, first_mode = "network", "", 0  # a .paj file has several parts
    for keyword, heading, lines in _pajek_sections(upload.text()):
        size = len(builder.nodes)
        if size and (keyword == "network" or (part, keyword) == ("network", "vertices")):
            log.note(f"{upload.name} holds several graphs; only the first was read.")
            if columns:  # or else they follow all the networks, as Pajek itself writes them
                break
            part = "another network"
        elif keyword in ("network", "partition", "vector", "permutation", "cluster", "hierarchy"):
            part, name = keyword, " ".join(heading) or keyword
            name += f" {len(columns) + 1}" * (name in columns)
        elif keyword == "vertices" and part in ("partition", "vector"):
            columns[name] = _pajek_values(lines, int(heading[0]))
        elif keyword == "matrix" and part == "network":
            shape = first_mode or size, size - first_mode  # with two modes, one by the other
            cells = np.array([x or 0 for x in _pajek_values(lines, shape[0] * shape[1])], float)
            for row, column in np.argwhere(cells.reshape(shape)):
                builder.add_edge(str(row + 1), str(first_mode + column + 1), {})
        elif part == "network" and keyword.startswith(("vertices", "edges", "arcs")):
            if keyword == "vertices":
                limits.require_graph_size(int(heading[0]))
                first_mode = int([*heading, "0"][1])
                for number in range(int(heading[0])):
                    builder.add_node(str(number + 1), {})
            _add_pajek_lines(builder, keyword, lines)
    for name, values in columns.items():  # one of another length belongs to another network
        if len(values) == len(builder.nodes):
            for attributes, value in zip(builder.nodes.values(), values, strict=True):
                attributes[name] = value
    return builder.tables()


def read_partition(upload: Upload) -> Table:
    """A .clu or .vec file: one value for each vertex, in order."""
    limits.require_rows(upload.name, upload.content.count(b"\n"), of_edges=False)
    *_, (_, heading, lines) = _pajek_sections(upload.text())
    name = "class" if upload.suffix == ".clu" else upload.name.partition(".")[0]
    return Table.of(upload.name, {name: _pajek_values(lines, int(heading[0]))})


def read_matrix_market(upload: Upload, log: Log) -> GraphTables:
    content = f"%%{upload.text().lstrip('%').rstrip()}\n".encode()
    rows, columns, entries, form, _, symmetry = scipy.io.mminfo(io.BytesIO(content))
    if rows != columns:
        raise DataError(
            f"{upload.name} is a matrix of {rows:,} by {columns:,}, and an adjacency matrix is "
            "square. Give two kinds of node in an edge list, and features in a node table."
        )
    edges = 0 if form == "array" else entries // (2 if symmetry == "general" else 1)
    limits.require_graph_size(rows, edges)
    limits.require_cells(upload.name, entries)
    matrix = sparse.coo_array(scipy.io.mmread(io.BytesIO(content)))
    pairs = np.stack(matrix.nonzero(), axis=1)
    mirrored = (pairs[:, 0] < pairs[:, 1]) & (symmetry != "general")  # added by the reader
    return numbered_graph(upload.name, rows, pairs[~mirrored])
