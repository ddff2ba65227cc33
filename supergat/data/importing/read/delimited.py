"""Delimited text as a grid: a table whose columns are numbered, and whose header is still a row."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import tidy
from supergat.data.importing.read.multiline import multiline_as_edges
from supergat.data.importing.read.upload import SMILES_SUFFIXES, Upload
from supergat.data.importing.table import Table

# "#tag" is an id, except that networkx starts with "#" and the command, above the time in GMT.
_COMMENTS = re.compile(r"(?:#.*\n(?=# GMT ))?(?:(?:[#%]+(?:[ \t].*)?|```.*|[ \t]*)\n)*")
_DECLARATIONS = {  # SNAP's and KONECT's
    "nodes": r"(?im)^#.*\bnodes: *(\d+)(?![,.]?\d)",
    "edges": r"(?im)(?:^#.*\bedges: *|\A%.*\n% (?=\d+ \d+ \d+ *$))(\d+)(?![,.]?\d)",
    "two kinds": r"\A(% *bip)\b",
}
_CXSMILES = re.compile(r'(?m)^ *([^\s"|]+)[ \t]+(\|[^\s|"][^|"\n]*\|)')
_FOLDED_WIDTH = 32
_SENTINEL = "\0"  # fills a last row, which an open quotation mark swallows


def _separator(sample: str) -> tuple[str, int]:
    """Return the separator that gives most rows one width, and that width."""
    unquoted = re.sub(r'(?<!\w)(?:"[^"]*")+', "x", sample)
    rows = re.findall(r".*[^\s;,|].*", unquoted)[:200] or [""]
    scores: dict[tuple[str, int], float] = {}
    for separator in "\t;,| ":
        widths = [len(row.split(None if separator == " " else separator)) for row in rows]
        split_rows = Counter(width for width in widths if width > 1)
        width, count = split_rows.most_common(1)[0] if split_rows else (1, 0)
        below_any_title = np.array(widths[len(widths) // 2 :])
        if separator == " ":
            scores[separator, width] = 0.5  # spaces win only if nothing else splits the rows
        elif np.mean(below_any_title > 1) > 0.5:
            scores[separator, width] = count
        elif 4 * split_rows.total() > len(widths) and " " not in unquoted:
            scores[separator, width] = 0.9  # an adjacency list, many of whose rows hold one node
    return max(scores, key=scores.__getitem__)


def _replaced(text: str, signs: Sequence[str], pattern: str, replacement: str) -> str:
    """Replace a pattern in each line, if one of the `signs` shows that it may occur."""
    if not any(sign in text for sign in signs):
        return text
    return str(pc.replace_substring_regex(text, f"(?m){pattern}", replacement).as_py())


def _cleaned(text: str, separator: str, of_edges: bool) -> str:
    """Remove comments, and the spaces that the parser would take for cells."""
    gap = re.escape(separator)
    comment_text = ".*" if separator == " " else rf"[^\n{gap}]*"
    text = _replaced(text, "#%`", rf"^(?:[#%]+(?:[ \t]{comment_text})?|```.*)$", "")
    text = _replaced(text, '"', f'(^|{gap}) +"', r'\1"')
    if separator == " ":
        text = _replaced(text, "\t", "\t", " ")
        text = _replaced(text, ("  ", "\n ", " \n"), r'^ +| +$|( ) +|("[^"\n]*")', r"\1\2")
    if of_edges:  # networkx ends each edge with a dict, of which only the weight matters
        weight = rf"({gap})\{{.*'weight': (?:np\.\w+\()?([-\d.e+]+).*\}}$"
        text = _replaced(text, "{", weight, r"\1\2")
        text = _replaced(text, "{", r"[ \t,;]\{('.*)?\}$", "")
    return text


def _parsed(text: str, separator: str, width: int, rows: Any = None) -> Iterator[pd.DataFrame]:
    """Yield a frame for each width of row, indexed by the rows' numbers."""
    other_widths: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: Any) -> str:
        other_widths[row.actual_columns][row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text.encode()),
        # With threads, the rows that are set aside would have no numbers.
        pyarrow.csv.ReadOptions(column_names=names, block_size=limits.ROW_BYTES, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            invalid_row_handler=set_aside,
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    if rows is None:
        aside = np.array([number - 1 for group in other_widths.values() for number in group], int)
        rows = np.delete(np.arange(1, len(table) + len(aside) + 1), aside)
    padding = {" ", "\t", '"'} - {separator}
    if not text.isascii() or any(sign in text for sign in padding):
        table = pa.table(list(map(pc.utf8_trim_whitespace, table.columns)), names)
    yield table.to_pandas().set_axis(range(width), axis=1).set_axis(rows)
    for size, group in other_widths.items():
        yield from _parsed("\n".join(group.values()) + "\n", separator, size, list(group))


def _folded(frame: pd.DataFrame, lead: int) -> Iterator[pd.DataFrame]:
    """Fold long rows into short ones that each repeat the `lead` first cells."""
    cells = frame.to_numpy()
    for start in range(lead, max(frame.shape[1], lead + 1), _FOLDED_WIDTH):
        piece = np.hstack([cells[:, :lead], cells[:, start : start + _FOLDED_WIDTH]])
        yield pd.DataFrame(piece, frame.index, dtype=object)


def _declarations(comments: str) -> dict[str, Any]:
    """Return what the comments at the top of a file say about it."""
    matches = {what: re.search(pattern, comments) for what, pattern in _DECLARATIONS.items()}
    return {what: match[1] for what, match in matches.items() if match}


def _grid(upload: Upload, text: str, separator: str, width: int, of_edges: bool) -> pd.DataFrame:
    """Split the text into one frame, indexed by line numbers, that ends with the sentinel's row."""
    last_row = separator.join(_SENTINEL * width) + "\n"
    frames = list(_parsed(text + last_row, separator, width))
    rows = sum(map(len, frames))
    widest = max(frame.shape[1] for frame in frames)
    cells = sum(frame.size for frame in frames)
    if of_edges and rows * widest > 8 * cells + 10**6:  # a hub would make the whole grid wide
        lead = 2 if upload.suffix == ".sif" else 1
        pieces = (piece for frame in frames for piece in _folded(frame, lead))
        frames = [pd.concat(pieces).astype("str")]
        widest = frames[0].shape[1]
    limits.require_cells(upload.name, rows * widest)
    grid = pd.concat(frames).sort_index(kind="stable")
    if rows <= text.count("\n"):  # a quoted cell takes several lines
        breaks = sum(grid[place].str.count("\n").fillna(0).to_numpy(int) for place in grid)
        grid.index += np.cumsum(breaks) - breaks
    return grid


def read_delimited(upload: Upload, of_edges: bool) -> Table:
    """Read a text file as a grid, whatever its separator."""
    file = upload.name
    text = tidy(upload.text()).removesuffix("\n") + "\n"
    if of_edges:  # a node may take many lines
        limits.require_rows(file, text.count("\n") - text.count("\n\n"), of_edges)
    comments = next(_COMMENTS.finditer(text))[0]
    declared = _declarations(comments)
    text = text[len(comments) :]
    if not text:
        raise DataError(f"{file} is empty.")
    if upload.suffix in SMILES_SUFFIXES:
        text = _CXSMILES.sub(r'"\1 \2"', text)  # its ending belongs in the same cell
    elif of_edges:
        edge_lines = multiline_as_edges(file, text)
        if edge_lines:
            declared["multi-line"] = True
            text = edge_lines
    if "'weight': " in text:  # in networkx's dicts
        declared["weighted"] = True

    separator, width = _separator(_cleaned(text[: 2**20], "\t", of_edges))
    if not of_edges:
        limits.require_graph_size(0, features=width - limits.SPARE_ROWS)
    text = _cleaned(text.lstrip(" "), separator, of_edges)
    grid = _grid(upload, text, separator, width, of_edges)
    grid.index += comments.count("\n")
    if grid.iloc[-1, 0] != _SENTINEL:
        raise Table(file, grid).fail(-1, "a quotation mark is never closed.")
    return Table(file, grid.loc[: grid.index[-1] - 1], separator=separator, declared=declared)
