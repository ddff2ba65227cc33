"""Delimited text as rows of cells, which may differ in length."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importers.choices import Log
from supergat.data.importers.table import Column, flags, matches, tidy
from supergat.data.importers.upload import BLOCK, Upload

_SEPARATORS = ("\t", ";", ",", "|")
_SAMPLE_ROWS = 200
_EDGE_DATA = re.compile(r"[ \t,;]\{('.*)?\}$", re.MULTILINE)  # networkx ends each edge with a dict
SPARE_ROWS = 100  # for titles, headers and totals
csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))


@dataclass(frozen=True, eq=False)
class Rows:
    """Row i is words[starts[i] :][: lengths[i]]."""

    file: str
    words: pa.Array
    starts: np.ndarray
    lengths: np.ndarray
    numbers: np.ndarray  # in the file
    separator: str = ""  # empty for a spreadsheet

    @classmethod
    def of(cls, file: str, cells: pa.ListArray, numbers: Iterable[int], separator: str) -> "Rows":
        offsets = flags(cells.offsets)
        words = pc.utf8_trim_whitespace(cells.flatten())
        numbered = np.asarray(numbers, np.int32)
        return cls(file, words, offsets[:-1], np.diff(offsets), numbered, separator)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int) -> list[str]:
        return list(self.words.slice(self.starts[row], self.lengths[row]).to_pylist())

    def take(self, rows: slice | np.ndarray) -> "Rows":
        return replace(
            self, starts=self.starts[rows], lengths=self.lengths[rows], numbers=self.numbers[rows]
        )

    def column(self, place: int) -> Column:
        return Column(self.words, np.where(self.lengths > place, self.starts + place, -1))

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The row of every cell, and its place in that row."""
        rows = np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)
        firsts = np.cumsum(self.lengths, dtype=np.int32) - self.lengths
        return rows, np.arange(len(rows), dtype=np.int32) - firsts[rows]

    def extents(self) -> np.ndarray:
        """Lengths without the empty cells at the end."""
        empty = flags(pc.equal(self.words, ""))
        extents = self.lengths.copy()
        padded = np.flatnonzero(empty[self.starts + extents - 1])
        while len(padded):
            extents[padded] -= 1
            padded = padded[
                (extents[padded] > 0) & empty[self.starts[padded] + extents[padded] - 1]
            ]
        return extents


def _csv_rows(
    block: str, rest: Iterable[str], separator: str, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each with the count of lines read so far. A quoted cell may run on into `rest`."""
    lines: Iterable[str] = chain(io.StringIO(block), map(tidy, rest))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    last = block.count("\n")
    for cells in reader:
        yield reader.line_num, cells or [""]
        if reader.line_num >= last:
            return


def _separator(block: str) -> str:
    """The one that gives the most rows of one width. Spaces only if no other splits the rows."""
    sample = re.sub(r"\A(\s*[#%]+\s.*\n)+", "", block)
    scores, seen = {}, []
    for separator in _SEPARATORS:
        rows = (cells for _, cells in _csv_rows(sample, (), separator, strict=False))
        filled = (cells for cells in rows if "".join(cells).strip())
        widths = [len(cells) for cells in islice(filled, _SAMPLE_ROWS)]
        later = widths[len(widths) // 2 :]  # past any title
        if sum(width > 1 for width in later) > len(later) / 2:
            scores[separator] = Counter(w for w in widths if w > 1).most_common(1)[0][1]
        elif sum(width > 1 for width in widths) > len(widths) / 4 and " " not in sample:
            seen.append(separator)  # an adjacency list, many of whose rows hold one node
    return max(scores, key=scores.__getitem__, default=seen[0] if seen else " ")


def _split(file: str, block: str, rest: IO[str], separator: str, first: int) -> tuple[Rows, int]:
    """The block's rows, and the number of the line after them."""
    lines = pc.split_pattern(pa.array([block[:-1]]), "\n").flatten()
    if separator == " ":
        cells = pc.ascii_split_whitespace(pc.utf8_trim_whitespace(lines))
    else:
        cells = pc.split_pattern(lines, separator)
    rows = Rows.of(file, cells, np.arange(first, first + len(lines)), separator)
    if '"' not in block:
        return rows, first + len(lines)
    if matches(rows.words, '"[^"]*"|[^"]*').all():  # no quoted separators: Arrow's split is right
        words = pc.utf8_trim_whitespace(pc.ascii_trim(rows.words, '"'))
        return replace(rows, words=words), first + len(lines)
    numbers, parsed = [first], []
    try:
        for read, row in _csv_rows(block, rest, separator, strict=True):
            numbers.append(first + read)
            parsed.append(tuple(row))
    except csv.Error as error:
        cause = f"a quotation mark is misplaced or never closed ({error})"
        raise DataError(f"{file}, row {numbers[-1]}: {cause}.") from error
    cells = pa.array(parsed, pa.list_(pa.string()))
    return Rows.of(file, cells, numbers[:-1], separator), numbers[-1]


def _without_comments(rows: Rows, started: bool) -> Rows:
    """Blank rows go too. "#tag" is an id, and "# text" is a comment."""
    rows = rows.take(np.logical_or.reduceat(flags(pc.not_equal(rows.words, "")), rows.starts))
    first, alone = rows.column(0).text(), rows.lengths == 1
    if not flags(pc.is_in(pc.utf8_slice_codeunits(first, 0, 1), pa.array(list("#%`")))).any():
        return rows
    bare = matches(first, "[#%]+") & (alone | (rows.separator in " \t"))
    marked, fence = bare | matches(first, r"[#%]+\s.*"), matches(first, "```.*")
    above = np.logical_and.accumulate(marked | fence) & (not started)
    return rows.take(~(fence | (marked & (above | alone | (rows.separator == " ")))))


def _blocks(file: str, stream: IO[str]) -> Iterator[str]:
    while block := stream.read(BLOCK):
        rest = stream.readline(limits.ROW_BYTES)
        if len(rest) == limits.ROW_BYTES:
            raise DataError(f"{file} has a row past the limit of {limits.ROW_BYTES >> 20} MB.")
        yield tidy(block + rest).removesuffix("\n") + "\n"


def require_rows(file: str, count: int, of_edges: bool) -> None:
    most, what = (2 * limits.EDGES, "rows of edges") if of_edges else (limits.NODES, "nodes")
    if count > most + SPARE_ROWS:
        raise limits.passed(file, most, what)


class _Growing:
    """Blocks of rows, end to end. Joining them afterwards would take twice the memory."""

    def __init__(self) -> None:
        self.text, self.offsets = bytearray(), array("i", [0])
        self.starts, self.lengths, self.numbers = array("i"), array("i"), array("i")

    def add(self, rows: Rows) -> None:
        _, offsets, text = rows.words.buffers()
        ends = np.frombuffer(offsets, np.int32, len(rows.words) + 1)
        self.starts.frombytes((rows.starts + (len(self.offsets) - 1)).tobytes())
        self.lengths.frombytes(rows.lengths.tobytes())
        self.numbers.frombytes(rows.numbers.tobytes())
        self.offsets.frombytes((ends[1:] + len(self.text)).tobytes())
        self.text += memoryview(text)[: ends[-1]]

    def rows(self, file: str, separator: str) -> Rows:
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.text)
        words = pa.StringArray.from_buffers(len(self.offsets) - 1, *buffers)
        starts, lengths, numbers = map(np.asarray, (self.starts, self.lengths, self.numbers))
        return Rows(file, words, starts, lengths, numbers, separator)


def text_rows(upload: Upload, of_edges: bool, encoding: str | None, log: Log) -> Rows:
    upload.require_few_values()
    file, stream, report = upload.name, upload.open_text(encoding, log), upload.progress(log)
    read, separator, line, done = _Growing(), "", 1, 0
    for block in _blocks(file, stream):
        report(done)
        done += len(block)
        if of_edges and block.endswith("}\n"):
            block, found = _EDGE_DATA.subn("", block)
            if found:
                log.note(f"{file}: the attributes of edges are ignored.")
        separator = separator or _separator(block)
        rows, line = _split(file, block, stream, separator, line)
        read.add(_without_comments(rows, started=bool(read.starts)))
        require_rows(file, len(read.starts), of_edges)
        if not of_edges and rows.lengths.max() > limits.FEATURES + SPARE_ROWS:
            limits.require_graph_size(0, features=int(rows.lengths.max()))
    if not read.starts:
        raise DataError(f"{file} is empty.")
    return read.rows(file, separator)
