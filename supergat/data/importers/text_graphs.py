"""GML, Pajek and Matrix Market.

networkx's GML reader takes 3e-04 for 3 and refuses NaN; its Pajek reader merges namesakes.
"""

import html
import io
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import scipy.io
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importers.choices import Log
from supergat.data.importers.network import Builder, Network, numbered_network
from supergat.data.importers.rows import require_rows
from supergat.data.importers.table import NUMBER, Column, Table, cell_text
from supergat.data.importers.upload import Upload

_GML_PART = re.compile(r'(\w[\w.-]*)(?:\s*(\[)|\s*"([^"]*)"|\s+([^\s\[\]"]+))|(\])|#.*|(\S+)')
_GML_ENTITY = re.compile(r"&(?:\w+|#\d+|#x[0-9A-Fa-f]+);")
_PAJEK_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"|(\S+)')
_PAJEK_STYLE = re.compile(r"[xy]_fact|s_size|phi|[rq]|b[cw]|l(a|r|phi|c)|fo(s|nt)")
_REPORT_EVERY = 2**14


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
        elif stray or (closes and len(path) == 1):
            line = text.count("\n", 0, part.start()) + 1
            raise ValueError(f"{part[0][:20]!r} on line {line} is out of place")
        elif closes:
            name, record = path.pop()
            if (len(path), name) in ((2, "node"), (2, "edge"), (1, "graph")):
                yield name, record, part.end()
    if len(path) > 1:
        raise ValueError("it ends before its last ]")


def read_gml(upload: Upload, encoding: str | None, log: Log) -> Network:
    text, builder = upload.open_text(encoding, log).read(), Builder(upload.name, log)
    counts = (sum(1 for _ in re.finditer(rf"{word}\s*\[", text)) for word in ("node", "edge"))
    limits.require_graph_size(*counts)
    report = upload.progress(log)
    for count, (kind, record, done) in enumerate(_gml_records(text)):
        if not count % _REPORT_EVERY:
            report(done)
        if kind == "edge":
            builder.add_edge(cell_text(record["source"]), cell_text(record["target"]), record)
        elif kind == "node":
            node = cell_text(record.pop("id"))
            if record.pop("isGroup", 0):  # yEd's groups, which their members name in gid
                builder.groups.add(node)
            builder.add_node(node, record)
        else:
            builder.directed = bool(record.get("directed"))
            if re.search(r"\bgraph\s*\[", text[done:]):
                log.note(f"{upload.name} holds several graphs; only the first was read.")
            break
    return builder.network(spread=True)


def _pajek_lines(stream: IO[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(stream, start=1):
        if '"' in line:
            found = _PAJEK_WORD.findall(line)
            words = [bare or quoted.replace('\\"', '"') for quoted, bare in found]
        else:
            words = line.split()
        if words and not words[0].startswith("%"):
            yield number, words


def _pajek_vertex(words: list[str]) -> dict[str, str]:
    """A label, then coordinates and a shape, then pairs of a name and a value."""
    rest = words[2:]
    while rest and NUMBER.fullmatch(rest[0]):
        rest = rest[1:]
    rest = rest[len(rest) % 2 :]
    pairs = zip(rest[::2], rest[1::2], strict=True)
    found = {name: value for name, value in pairs if not _PAJEK_STYLE.fullmatch(name)}
    return {"name" if "label" in found else "label": "".join(words[1:2])} | found


def read_pajek(upload: Upload, encoding: str | None, log: Log) -> Network:
    lines = upload.content.count(b"\n")
    builder = Builder(upload.name, log)
    vertices: list[dict[str, str]] = []
    section, column, row = "", "", 0
    for line, words in _pajek_lines(upload.open_text(encoding, log)):
        if not line % _REPORT_EVERY:
            log.report(f"Reading {upload.name}", line / (lines + 1))
        if words[0].startswith("*"):
            section, row = words[0].lower(), 0
            if section in ("*partition", "*vector"):  # in a .paj file
                column = " ".join(words[1:]) or section[1:]
            elif section == "*network" and vertices:
                log.note(f"{upload.name} holds several graphs; only the first was read.")
                break
            elif section == "*vertices" and not vertices:
                size = int(words[1])  # a vertex has a line, and one in each partition or vector
                limits.require_graph_size(size, lines - (size + 1) * upload.content.count(b"\n*"))
                vertices = [{} for _ in range(size)]
                for number, attributes in enumerate(vertices, start=1):
                    builder.add_node(str(number), attributes)
            builder.directed |= section.startswith("*arcs")
            continue
        row += 1
        if section == "*vertices" and column:
            vertices[row - 1][column] = words[0]
        elif section == "*matrix":
            for number in np.flatnonzero(np.array(words, float)).tolist():
                builder.add_edge(str(row), str(number + 1))
        elif section.startswith(("*vertices", "*edges", "*arcs")):
            ends = words if section.endswith("list") else words[: 1 + (section != "*vertices")]
            if not all(end in builder.numbers for end in ends):
                raise ValueError(f"line {line} names a vertex outside 1 to {len(vertices):,}")
            if section == "*vertices":
                vertices[int(words[0]) - 1] |= _pajek_vertex(words)
            for end in ends[1:]:
                builder.add_edge(ends[0], end)
    return builder.network()


def read_partition(upload: Upload, encoding: str | None, log: Log) -> Table:
    """A .clu or .vec file: one value for each vertex, in order."""
    require_rows(upload.name, upload.content.count(b"\n"), of_edges=False)
    lines = _pajek_lines(upload.open_text(encoding, log))
    values = [word for _, words in lines if not words[0].startswith("*") for word in words]
    name = "class" if upload.suffix == ".clu" else upload.name.partition(".")[0]
    return Table.of(upload.name, {name: Column.of(values)})


def read_matrix_market(upload: Upload, log: Log) -> Network:
    content = b"%%" + upload.content.removeprefix(b"\xef\xbb\xbf").lstrip(b"%").rstrip() + b"\n"
    if b"\0" in content:  # scipy's reader would crash
        raise ValueError("it is not plain text")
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
    return numbered_network(upload.name, rows, pairs[~mirrored])
