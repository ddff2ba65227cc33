"""Delimited text as a grid: a table whose columns are numbered, and whose header is still a row."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import tidy
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import Table

_COMMENTS = re.compile(r"(?:(?:[#%]+(?:[ \t].*)?|```.*|[ \t]*)\n)*")  # "#tag" is an id
_DECLARATIONS = {  # SNAP's and KONECT's
    "nodes": r"(?im)^#.*\bnodes: *(\d+)(?![,.]?\d)",
    "edges": r"(?im)(?:^#.*\bedges: *|\A%.*\n% (?=\d+ \d+ \d+ *$))(\d+)(?![,.]?\d)",
    "two kinds": r"\A(% *bip)\b",
}
_FOLDED_WIDTH = 32


def _separator(sample: str) -> tuple[str, int]:
    """The one that gives most rows one width, and that width. Spaces only if no other splits."""
    scores: dict[tuple[str, int], float] = {}
    sample = re.sub(r'(?<!\w)(?:"[^"]*")+', "x", sample)
    rows = re.findall(r".*[^\s;,|].*", sample)[:200] or [""]
    for separator in "\t;,| ":
        widths = [len(row.split(None if separator == " " else separator)) for row in rows]
        split = Counter(width for width in widths if width > 1)
        width, count = split.most_common(1)[0] if split else (1, 0)
        if separator == " ":
            scores[separator, width] = 0.5
        elif np.mean(np.array(widths[len(widths) // 2 :]) > 1) > 0.5:  # past any title
            scores[separator, width] = count
        elif 4 * split.total() > len(widths) and " " not in sample:
            scores[separator, width] = 0.9  # an adjacency list, many of whose rows hold one node
    return max(scores, key=scores.__getitem__)


def _cleaned(text: str, separator: str, of_edges: bool) -> str:
    """Without comments, and without the spaces that the parser would take for cells."""
    gap = re.escape(separator)
    comment = r"^(?:[#%]+(?:[ \t]" + (".*" if separator == " " else rf"[^\n{gap}]*") + ")?|```.*)$"
    edits: list[Any] = [("#%`", comment, ""), ('"', f'(^|{gap}) +"', r'\1"')]
    if separator == " ":
        edits += [("\t", "\t", " "), (("  ", "\n ", " \n"), r'^ +| +$|( ) +|("[^"\n]*")', r"\1\2")]
    if of_edges:  # networkx ends each edge with a dict, of which only the weight matters
        weight = rf"({gap})\{{.*'weight': (?:np\.\w+\()?([-\d.e+]+).*\}}$"
        edits += [("{", weight, r"\1\2"), ("{", r"[ \t,;]\{('.*)?\}$", "")]
    for signs, pattern, replacement in edits:
        if any(sign in text for sign in signs):
            text = pc.replace_substring_regex(text, f"(?m){pattern}", replacement).as_py()
    return text


def _parsed(text: str, separator: str, width: int, rows: Any = None) -> Iterator[pd.DataFrame]:
    """A frame for each width of row, indexed by the rows' numbers."""
    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: Any) -> str:
        others[row.actual_columns][row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    read = pyarrow.csv.ReadOptions(column_names=names, block_size=limits.ROW_BYTES)
    read.use_threads = False  # or the rows that are set aside have no numbers
    parse = pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside)
    parse.newlines_in_values, parse.ignore_empty_lines = True, False
    convert = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()))
    table = pyarrow.csv.read_csv(pa.BufferReader(text.encode()), read, parse, convert)
    aside = np.array([number - 1 for group in others.values() for number in group], int)
    rows = rows or np.delete(np.arange(1, len(table) + len(aside) + 1), aside)
    if not text.isascii() or any(space in text for space in {" ", "\t", '"'} - {separator}):
        table = pa.table(list(map(pc.utf8_trim_whitespace, table.columns)), names)
    yield table.to_pandas().set_axis(range(width), axis=1).set_axis(rows)
    for size, group in others.items():
        yield from _parsed("\n".join(group.values()) + "\n", separator, size, list(group))


def _folded(frame: pd.DataFrame, lead: int) -> Iterator[pd.DataFrame]:
    """A hub's row as several short ones, so that it does not make the whole grid wide."""
    cells = frame.to_numpy()
    for start in range(lead, max(frame.shape[1], lead + 1), _FOLDED_WIDTH):
        piece = np.hstack([cells[:, :lead], cells[:, start : start + _FOLDED_WIDTH]])
        yield pd.DataFrame(piece, frame.index, dtype=object)


def read_delimited(upload: Upload, of_edges: bool, encoding: str | None) -> Table:
    file, text = upload.name, tidy(upload.text(encoding)).removesuffix("\n") + "\n"
    if of_edges:  # a node may take many lines
        limits.require_rows(file, text.count("\n") - text.count("\n\n"), of_edges)
    comments = next(_COMMENTS.finditer(text))[0]
    found = {what: re.search(pattern, comments) for what, pattern in _DECLARATIONS.items()}
    declared: dict[str, Any] = {what: match[1] for what, match in found.items() if match}
    first, text = comments.count("\n"), text[len(comments) :]
    if not text:
        raise DataError(f"{file} is empty.")
    separator, width = _separator(_cleaned(text[: 2**20], "\t", of_edges))
    limits.require_graph_size(0, features=0 if of_edges else width - limits.SPARE_ROWS)
    declared |= {"weighted": True} if "'weight': " in text else {}  # in networkx's dicts
    text = _cleaned(text.lstrip(" "), separator, of_edges)
    last_row = separator.join("\0" * width) + "\n"  # an open quotation mark swallows it
    frames = list(_parsed(text + last_row, separator, width))
    rows, widest = sum(map(len, frames)), max(frame.shape[1] for frame in frames)
    if of_edges and rows * widest > 8 * sum(frame.size for frame in frames) + 10**6:
        lead = 1 + (upload.suffix == ".sif")
        frames = [pd.concat(x for frame in frames for x in _folded(frame, lead)).astype("str")]
    limits.require_cells(file, rows * max(frame.shape[1] for frame in frames))
    grid = pd.concat(frames).sort_index(kind="stable")
    if rows <= text.count("\n"):  # a quoted cell takes several lines
        breaks = sum(grid[x].str.count("\n").fillna(0).to_numpy(int) for x in grid)
        grid.index += np.cumsum(breaks) - breaks
    grid.index += first
    if grid.iloc[-1, 0] != "\0":
        raise Table(file, grid).fail(-1, "a quotation mark is never closed.")
    return Table(file, grid.loc[: grid.index[-1] - 1], separator=separator, declared=declared)
