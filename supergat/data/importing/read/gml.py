"""GML. networkx's reader is not used, since it takes 3e-04 for 3 and refuses NaN."""

import html
import re
from collections.abc import Iterator
from typing import Any

from supergat.core import limits
from supergat.data.importing.cells import cell_text
from supergat.data.importing.choices import Log
from supergat.data.importing.read.builder import Builder
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables

# A key with its opening bracket, quoted value or bare value; a closing bracket; a comment; or else.
_PART = re.compile(r'(\w[\w.-]*)(?:\s*(\[)|\s*"([^"]*)"|\s+([^\s\[\]"]+))|(\])|#.*|(\S+)')
_ENTITY = re.compile(r"&(?:\w+|#\d+|#x[0-9A-Fa-f]+);")
_RECORDS = {(2, "node"), (2, "edge"), (1, "graph")}  # by their depth


def _value(quoted: str | None, bare: str) -> Any:
    """Return a quoted value as text, and a bare one as a number if it is one."""
    if quoted is not None:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), quoted)
        return [] if text in ("()", "[]") else text
    try:
        if bare.lstrip("+-").isdecimal():
            return int(bare)
        return float(bare)
    except ValueError:
        return bare


def _add_value(record: dict[str, Any], name: str, value: Any) -> None:
    """Add a value to a record. A repeated key makes a list."""
    if name not in record:
        record[name] = [] if value == "_networkx_list_start" else value
    elif isinstance(record[name], list):
        record[name].append(value)
    else:
        record[name] = [record[name], value]


def _records(text: str) -> Iterator[tuple[str, dict[str, Any], int]]:
    """Yield each node and edge as it closes, and then the graph, with how far the text is read."""
    open_records: list[tuple[str, dict[str, Any]]] = [("", {})]
    for part in _PART.finditer(text):
        name, opens, quoted, bare, closes, stray = part.groups()
        if opens:
            open_records.append((name, {}))
        elif name:
            _add_value(open_records[-1][1], name, _value(quoted, bare))
        elif stray and "]" not in text[part.end() :]:
            raise EOFError
        elif stray or (closes and len(open_records) == 1):
            line = text.count("\n", 0, part.start()) + 1
            raise ValueError(f"{part[0][:20]!r} on line {line} is out of place")
        elif closes:
            name, record = open_records.pop()
            if (len(open_records), name) in _RECORDS:
                yield name, record, part.end()
    if len(open_records) > 1:
        raise EOFError


def _count(kind: str, text: str) -> int:
    return sum(1 for _ in re.finditer(rf"{kind}\s*\[", text))


def read_gml(upload: Upload, log: Log) -> GraphTables:
    """Read the first graph of a GML file."""
    text = upload.text()
    limits.require_graph_size(_count("node", text), _count("edge", text))
    builder = Builder(upload.name, log)
    for number, (kind, record, done) in enumerate(_records(text)):
        if number % 2**14 == 0:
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
                builder.note_further_graphs()
            break
    return builder.tables()
