"""Tables with a SMILES in each row, and SDF files as such tables."""

import re
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import NUMBER
from supergat.data.importing.choices import Log, OpenQuestion, ReadOptions, examples
from supergat.data.importing.read import header
from supergat.data.importing.read.builder import attribute_columns
from supergat.data.importing.read.upload import SMILES_SUFFIXES, Upload
from supergat.data.importing.read.workbook import Workbook
from supergat.data.importing.structures import are_structures, is_structure
from supergat.data.importing.table import TITLE_ROWS, Table, key, pick, smiles_heading

_PROPERTY = re.compile(r"(?m)^>[^<\n]*<(.+?)>.*\n((?:(?!>.*<).*\S.*\n?)*)")
_MOL_BLOCK = "mol block"
_SAMPLE = 40  # rows


@dataclass(frozen=True)
class MoleculeTable:
    """A table with a molecule in each row, as a SMILES or a mol block."""

    table: Table
    candidates: list[str]  # the columns that hold structures
    column: str | None  # the only candidate, or the one headed smiles
    parsed: dict[tuple[str, str | None], Any] = field(default_factory=dict)  # by column and SMARTS


def _structure_places(table: Table) -> list[int]:
    """Return the places of the columns whose cells are mostly SMILES."""
    # The sample is spread over the table, since one molecule may fill all of its first rows.
    step = max(len(table) // _SAMPLE, 1)
    sample = replace(table, frame=table.frame.iloc[::step]).rows(0)
    columns = zip_longest(*table.top, *sample, fillvalue="")
    return [place for place, cells in enumerate(columns) if are_structures(cells)]


def _likeliest_place(table: Table) -> int:
    """Return the place of the first column of SMILES, or in a short table of that with most."""
    places = _structure_places(table)
    if places:
        return places[0]
    columns = zip_longest(*table.top, fillvalue="")
    counts = [sum(map(is_structure, cells)) for cells in columns]
    return counts.index(max(counts))


def _with_spaces_in_cells(grid: Table, suffix: str) -> Table:
    """Join again what was split at spaces: a lone column, or names of several words."""
    has_lone_heading = any(len(row) == 1 and smiles_heading(row) for row in grid.top[:TITLE_ROWS])
    is_one_column = suffix == ".csv" or has_lone_heading
    kept = 0 if is_one_column else 1
    if grid.frame.shape[1] < 2 or (kept and grid.extents.min() == grid.extents.max()):
        return grid
    cells = grid.frame.fillna("")
    joined = cells[kept]
    for place in cells.columns[kept + 1 :]:
        joined = joined + " " + cells[place]
    frame = cells.iloc[:, : kept + 1].copy()
    frame[kept] = joined.str.strip()
    return replace(grid, frame=frame, separator="\t")


def _has_smiles_heading(table: Table) -> bool:
    """Return whether a column is headed smiles, or the like."""
    if not table.is_grid:
        return bool(smiles_heading(table.columns))
    widest = 0
    for row in table.top[:TITLE_ROWS]:
        # Only titles may stand above the heading, or it is a node that is called smiles.
        if smiles_heading(row) and header.filled_cells(row) > widest:
            return True
        widest = max(widest, header.filled_cells(row))
    return False


def _is_headed_as_edges(table: Table) -> bool:
    """Return whether there are headings for a source and a target."""
    return any(header.names_columns(row, of_edges=True) for row in table.possible_headers)


def _holds_molecules(table: Table) -> bool:
    """Return whether a table without the heading smiles has a molecule in each row."""
    if _is_headed_as_edges(table):
        return False
    places = _structure_places(table)
    if places[:2] != [0, 1]:
        return bool(places)
    # Pairs of molecules are edges, unless the headings tell of two ways to write one.
    return any("smiles" in key(row[0]) for row in table.possible_headers)


def _start_of_molecules(grid: Table, place: int) -> header.Start:
    """Find the header above the first structure in a column: the fullest row without numbers."""
    cells = [row[place] if place < len(row) else "" for row in grid.top]
    structures = (number for number, cell in enumerate(cells) if is_structure(cell))
    first = next(structures, len(cells))
    # Titles are narrower than the table, whose first rows may hold no molecule.
    width = header.usual_width(grid)
    fewest = min(2, width)
    wide = [
        number
        for number, row in enumerate(grid.top[:first])
        if len(row) >= width - 1 and header.filled_cells(row) >= fewest
    ]
    if not wide:
        return header.Start(first, has_header=False)
    worded = [number for number in wide if not any(map(NUMBER.fullmatch, grid.top[number][:3]))]
    if not worded:
        return header.Start(wide[0], has_header=False)
    fullest = max(worded, key=lambda number: header.filled_cells(grid.top[number]))
    return header.Start(fullest + 1, has_header=True)


def _start_of_lone_column(grid: Table) -> header.Start | None:
    """Find the row below the heading smiles in a table of one column, whose rows are all alike."""
    if header.usual_width(grid) > 1:
        return None
    for place, row in enumerate(grid.top[:TITLE_ROWS]):
        if key(row[0]) == "smiles":
            return header.Start(place + 1, has_header=True)
    return header.Start(1, has_header=True) if smiles_heading(grid.top[0]) else None


def molecule_table(
    table: Table, suffix: str, with_nodes: bool, how: ReadOptions, log: Log
) -> MoleculeTable | None:
    """Read a table as molecules, or return None if it is one of edges."""
    if how.layout or (with_nodes and _is_headed_as_edges(table)):
        return None
    headed = _has_smiles_heading(table)
    is_smiles_file = suffix in SMILES_SUFFIXES or how.molecules
    if not headed and not is_smiles_file and (with_nodes or not _holds_molecules(table)):
        return None
    if table.is_grid:
        if how.molecules and table.separator == " ":
            table = _with_spaces_in_cells(table, suffix)
        start = _start_of_lone_column(table) or headed
        if not start:
            start = _start_of_molecules(table, _likeliest_place(table))
        table = header.node_table(table, pd.Series(dtype="str"), start, log)
    candidates = [table.columns[place] for place in _structure_places(table)]
    column = smiles_heading(table.columns)
    if column is None and len(candidates) < 2:
        column = table.columns[_likeliest_place(table)]
    if column is not None and column not in candidates:
        candidates.append(column)
    return MoleculeTable(table, candidates, column)


def _molecule_sheets(book: Workbook) -> list[str]:
    """Return the titles of the sheets that hold molecules, unless another could hold edges."""
    titles = [title for title in book.xml if _has_smiles_heading(book.grid(title))]
    if not titles:
        titles = [title for title in book.xml if _holds_molecules(book.grid(title))]
        molecules = sum(len(book.grid(title)) for title in titles)
        other_rows = sum(len(book.grid(title)) for title in book.xml) - molecules
        if 2 * other_rows > molecules:  # too many to be remarks
            return []
    if titles and any(book.is_headed(title, True) for title in book.xml if title not in titles):
        return []
    return titles


def molecule_sheet(book: Workbook, how: ReadOptions, log: Log) -> Table | None:
    """Return the sheet of molecules, or None where there are edges, whose nodes they may be."""
    if how.edge_sheet or how.layout or "edges" in map(key, book.xml):
        return None
    titles = _molecule_sheets(book)
    if not titles and how.molecules:
        titles = list(book.xml)
    if not titles:
        return None
    if len(titles) > 1:
        log.decide("node_sheet", titles, how.node_sheet)
        if not how.node_sheet:
            cause = f"{book.name} has {len(titles)} sheets of molecules ({examples(titles, 8)})."
            raise OpenQuestion(cause, "Name one", "node_sheet")
    return book.grid(pick("node_sheet", how.node_sheet or titles[0], book.name, titles, "sheet"))


def read_sdf(upload: Upload, log: Log) -> MoleculeTable:
    """Read an SDF file as a table of its titles, its properties and its mol blocks."""
    records = re.split(r"(?m)^\$\$\$\$.*\n?", upload.text())
    if not records[-1].strip():
        records.pop()
    limits.require_at_most(len(records), limits.GRAPHS, "molecules", "Use fewer.")
    if not any("M  END" in record for record in records):
        raise DataError(f"{upload.name} is no SDF file: no molecule in it ends with 'M  END'.")
    blocks = []
    rows = []
    for record in records:
        block, end, properties = record.partition("M  END")
        blocks.append(f"{block}{end}\n")
        title = block.partition("\n")[0]
        rows.append({"title": title} | dict(_PROPERTY.findall(properties)))
    columns = attribute_columns(rows, upload.name)
    columns[_MOL_BLOCK] = pd.Series(blocks, dtype="str")
    return MoleculeTable(Table.of(upload.name, columns, "record"), [_MOL_BLOCK], _MOL_BLOCK)
