"""Tables with a SMILES in each row, and SDF files as such tables."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log, OpenQuestion, ReadOptions, examples
from supergat.data.importing.read import header
from supergat.data.importing.read.builder import attribute_columns
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.read.workbook import Workbook
from supergat.data.importing.table import TITLE_ROWS, Table, key, pick, smiles_heading

_PROPERTY = re.compile(r"(?m)^>[^<\n]*<(.+?)>.*\n((?:(?!>.*<).*\S.*\n?)*)")


@dataclass(frozen=True)
class MoleculeTable:
    table: Table
    column: str  # of the SMILES or the mol blocks
    parsed: dict[str | None, Any] = field(default_factory=dict)  # by SMARTS; a form asks again


def _is_headed(grid: Table) -> bool:
    """Only titles may stand above the heading, or it is a node that is called smiles."""
    top = grid.top[:TITLE_ROWS]
    filled = [sum(map(bool, row)) for row in top]
    return any(smiles_heading(x) and filled[n] > max([0, *filled[:n]]) for n, x in enumerate(top))


def molecule_table(table: Table, suffix: str, how: ReadOptions, log: Log) -> MoleculeTable | None:
    """None for a table of edges."""
    headed = not table.is_grid or _is_headed(table)
    if how.layout or not (headed or suffix == ".smi"):
        return None
    if table.is_grid:
        table = header.node_table(table, pd.Series(dtype="str"), headed, log)
    column = smiles_heading(table.columns) if headed else table.columns[0]
    return MoleculeTable(table, column) if column else None


def molecule_sheet(book: Workbook, how: ReadOptions, log: Log) -> Table | None:
    """None where there are edges, whose nodes may well be molecules."""
    if how.edge_sheet or how.layout or "edges" in map(key, book.xml):
        return None
    titles = [title for title in book.xml if _is_headed(book.grid(title))]
    if not titles or any(book.is_headed(x, of_edges=True) for x in book.xml if x not in titles):
        return None
    if len(titles) > 1:
        log.decide("node_sheet", titles, how.node_sheet)
        if not how.node_sheet:
            cause = f"{book.name} has {len(titles)} sheets of molecules ({examples(titles, 8)})."
            raise OpenQuestion(cause, "Name one", "node_sheet")
    return book.grid(pick("node_sheet", how.node_sheet or titles[0], book.name, titles, "sheet"))


def read_sdf(upload: Upload, encoding: str | None, log: Log) -> MoleculeTable:
    records = re.split(r"(?m)^\$\$\$\$.*\n?", upload.text(encoding))
    records = records if records[-1].strip() else records[:-1]
    limits.require_at_most(len(records), limits.GRAPHS, "molecules", "Use fewer.")
    if not any("M  END" in record for record in records):
        raise DataError(f"{upload.name} is no SDF file: no molecule in it ends with 'M  END'.")
    blocks, rows = [], []
    for block, end, rest in (record.partition("M  END") for record in records):
        blocks.append(f"{block}{end}\n")
        rows.append({"title": block.partition("\n")[0]} | dict(_PROPERTY.findall(rest)))
    columns = attribute_columns(rows, upload.name) | {"mol block": pd.Series(blocks, dtype="str")}
    return MoleculeTable(Table.of(upload.name, columns, "record"), "mol block")
