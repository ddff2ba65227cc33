"""From rows to a table: finding the header, and passing over titles above it."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace

import pandas as pd

from supergat.data.importers.rows import Rows
from supergat.errors import DataError

NUMBER = re.compile(r"[+\-−]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
ALIASES = {
    "source": ("source", "src", "from", "node1", "sourceid", "fromid", "fromnodeid", "citing"),
    "target": ("target", "dst", "to", "node2", "targetid", "toid", "tonodeid", "cited", "dest"),
    "id": ("id", "nodeid", "node", "vertex", "paperid", "key"),
    "name": ("name", "displayname", "title", "label"),
    "label": (
        "class",
        "classlabel",
        "label",
        "category",
        "community",
        "group",
        "club",
        "target",
        "y",
    ),
    "split": ("split", "set", "fold", "partition"),
}
_TITLE_ROWS = 20


def key(name: str) -> str:
    """A column name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    cells: pd.DataFrame  # all text, indexed by row number in the file
    has_header: bool = True
    separator: str = ""
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def known(self, role: str) -> list[str]:
        """Columns with a usual name for the role, the most usual first."""
        return [name for alias in ALIASES[role] for name in self.columns if key(name) == alias]

    def find(self, wanted: str) -> str:
        """The column that the user means, whatever the letter case."""
        matches = [name for name in self.columns if key(name) == key(wanted)]
        if wanted not in self.columns and len(matches) != 1:
            shown = ", ".join(self.columns[:12]) + ", …" * (len(self.columns) > 12)
            raise DataError(f"{self.file} has no column {wanted!r}. It has: {shown}.")
        return wanted if wanted in self.columns else matches[0]

    def fail(self, row: int, cause: str) -> DataError:
        return DataError(f"{self.file}, row {row}: {cause}")


def _names_columns(cells: list[str], of_edges: bool) -> bool:
    keys = {key(cell) for cell in cells}
    roles = {role for role, aliases in ALIASES.items() if keys & set(aliases)}
    if of_edges:
        return {"source", "target"} <= roles
    known = keys & {alias for aliases in ALIASES.values() for alias in aliases}
    return sum(map(bool, cells)) > 1 and ("id" in roles or len(known) > 1)


def _is_data(row: list[str], below: list[list[str]], ids: Container[str], of_edges: bool) -> bool:
    """Whether a row without usual column names is like the rows below it."""
    filled = [cell for cell in row if cell]
    if len(filled) < 2:
        return filled[0] in ids or bool(NUMBER.fullmatch(filled[0]))
    if all(cell in ids for cell in filled[: 2 if of_edges else 1]):
        return True
    if all(NUMBER.fullmatch(cell) for cell in filled):
        return bool(row[0])  # numbered columns after an unnamed index are a header
    columns = [{other[c] for other in below if c < len(other)} - {""} for c in range(len(row[:50]))]
    if of_edges and set(row[:2]) & (columns[0] | columns[1]):
        return True
    for cell, column in zip(row, columns, strict=False):
        if cell and column and not NUMBER.fullmatch(cell) and all(map(NUMBER.fullmatch, column)):
            return False
    return any(cell in column for cell, column in zip(row, columns, strict=False)) or (
        row[-1] in {other[-1] for other in below} - {""}
    )


def _first_data_row(rows: Rows, ids: Container[str], of_edges: bool) -> tuple[int, bool]:
    """Its place, and whether the row before it is a header."""
    cells = rows.cells
    top = range(min(len(cells), _TITLE_ROWS))
    named = [place for place in top if _names_columns(cells[place], of_edges)]
    usual = Counter(map(len, cells[:1000])).most_common(1)[0][0]
    for place in top:
        if place in named and (len(cells[place]) >= usual or place == named[-1]):
            return place + 1, True
        if named and not any(cell in ids for cell in cells[place][:1]):
            continue
        if _is_data(cells[place], cells[place + 1 : place + 5000], ids, of_edges):
            above = cells[place - 1] if place else []
            return place, sum(map(bool, above)) > 1 and len(above) == usual
    return 1, True


def likely_ids(nodes: Rows) -> set[str]:
    """Cells that may be node ids, before the node table's header and columns are settled."""
    start, _ = _first_data_row(nodes, (), of_edges=False)
    return {cell for row in nodes.cells[start:] for cell in row[:2]} - {""}


def make_table(
    rows: Rows, ids: Container[str], of_edges: bool, header: bool | None = None
) -> Table:
    """`ids` are the other file's node ids, which tell data from column names. A `header` of True
    or False settles it for the first row instead."""
    top = rows.cells[:3]
    if [row[0] for row in top[1:]] == ["1", "2"] and len(top[0]) == len(top[1]) - 1 > 1:
        rows = replace(rows, cells=[["", *top[0]], *rows.cells[1:]])  # R leaves row names unheaded
    start, has_header = _first_data_row(rows, ids, of_edges)
    if header is not None and header != has_header:
        start, has_header = start + (1 if header else -1), header
    names = rows.cells[start - 1] if has_header else []
    body = [
        (number, cells)
        for number, cells in zip(rows.numbers[start:], rows.cells[start:], strict=True)
        if cells != names  # files joined end to end repeat their header
    ]
    notes = []
    last = body[-1][1][: 1 + of_edges] if body else [""]
    if key(last[0]) in ("total", "sum", "grandtotal") and not all(cell in ids for cell in last):
        notes.append(f"{rows.file}: row {body.pop()[0]} was passed over as a total.")
    if not body:
        raise DataError(f"{rows.file} has no rows below its header.")
    width = len(names) or Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    if not rows.separator:
        width = max(width, *(len(cells) for _, cells in body))
    for number, cells in body:
        # With spaces between cells, a gap in the middle of a row would shift the rest.
        unclear = rows.separator == " " and not of_edges and 1 < len(cells) < width
        if any(cells[width:]) or unclear:
            raise DataError(
                f"{rows.file}, row {number}: it has {len(cells)} cells where {width} are expected. "
                "Put quotation marks around a value that contains the separator."
            )
    frame = pd.DataFrame(
        [cells[:width] + [""] * (width - len(cells)) for _, cells in body],
        index=[number for number, _ in body],
        dtype=object,
    )
    names = names + [""] * (width - len(names))
    used = [c for c in range(width) if names[c] or frame[c].any()]
    frame = frame[used].set_axis([names[c] or f"column {c + 1}" for c in used], axis=1)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise DataError(
            f"{rows.file}, row {rows.numbers[start - 1]}: two columns are named {twice!r}."
        )

    if titles := start - has_header:
        notes.append(f"{rows.file}: {titles} title row(s) above the table were passed over.")
    if has_header and not _names_columns(names, of_edges):
        notes.append(f"{rows.file}: row {rows.numbers[start - 1]} was read as the header.")
    return Table(rows.file, frame, has_header, rows.separator, tuple(notes))
