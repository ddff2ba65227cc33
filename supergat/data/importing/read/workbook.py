"""Sheets of an .xlsx workbook as grids, and which sheet is which."""

import io
import re
import zipfile
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import UNSAVED
from supergat.data.importing.choices import Log, OpenQuestion, examples
from supergat.data.importing.read.header import names_columns
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import Table, key, pick

# A cell's column, row and attributes, and what follows its formula.
_FORMULA = re.compile(rb'c r="([A-Z]+)(\d+)"([^>]*)><(?:\w+:)?f\b[^<]*(?:/>|</[\w:]+>)(<.*?)<')
_FAR_CELL = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>/]*>')  # a filled one, right of column Z


def _column_number(letters: bytes) -> int:
    """Return 0 for A, 26 for AA and so on."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _last_value(xml: bytes) -> int:
    """Return where a sheet's last value or formula ends, or 0 if it has none."""
    last = 0
    for end in (b"v></", b"is></", b"f><"):
        last = max(last, xml.rfind(end, last))
    return last


def _spanned_cells(xml: bytes) -> int:
    """Return about how many cells lie between A1 and the farthest values."""
    last_row_start = xml.rfind(b'row r="', 0, _last_value(xml))
    last_row = re.match(rb'row r="(\d+)', xml[last_row_start:][:20])
    rows = int(last_row[1]) if last_row else 1
    columns = max(map(_column_number, set(_FAR_CELL.findall(xml))), default=0) + 1
    return rows * columns


def _sheet_values(sheet: Any) -> pd.DataFrame:
    """Return a sheet's cells, with rows and columns numbered from 0 at A1."""
    top, left = sheet.start or (0, 0)
    values = np.fromiter(chain.from_iterable(islice(sheet.iter_rows(), top, None)), object)
    values[values == ""] = np.nan
    rows = top + np.arange(sheet.height)
    columns = left + np.arange(sheet.width)
    return pd.DataFrame(values.reshape(len(rows), len(columns)), rows, columns, object)


def _flag_unsaved_formulas(cells: pd.DataFrame, xml: bytes, uncalculated: bool) -> None:
    """Write UNSAVED into each cell whose formula has no saved value."""
    if b"f><" not in xml:
        return
    formulas = _FORMULA.findall(xml)
    results = [value.partition(b">")[2] for *_, value in formulas]
    placeholders = uncalculated and set(results) == {b"0"}  # as XlsxWriter leaves them
    for (letters, row, attributes, _), result in zip(formulas, results, strict=True):
        if placeholders or not (result or b'"str"' in attributes):
            cells.loc[int(row) - 1, _column_number(letters)] = UNSAVED


def _fill_merged_cells(cells: pd.DataFrame, sheet: Any) -> None:
    """Repeat a merged cell's value in each of its rows."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top in cells.index and left in cells.columns:
            cells.loc[top:bottom, left] = cells.loc[top, left]


class Workbook:
    """The filled sheets of a workbook, each of which is parsed at its first use."""

    def __init__(self, upload: Upload) -> None:
        self.name = upload.name
        self.grids: dict[str, Table] = {}
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(upload.content))
        # The sheets' XML tells what calamine does not: their size, and which cells are formulas.
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
        relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {part.get("Id"): part.attrib["Target"].removeprefix("/xl/") for part in relations}
        about = archive.read("xl/workbook.xml")
        self.uncalculated = b'fullCalcOnLoad="1"' in about
        self.xml: dict[str, bytes] = {}  # by the sheet's title
        for sheet in fromstring(about).iterfind(".//{*}sheet"):
            relation = next(value for name, value in sheet.attrib.items() if name.endswith("}id"))
            if "worksheets/" not in paths[relation]:  # a chart
                continue
            xml = archive.read(f"xl/{paths[relation]}")
            if _last_value(xml) > 0:
                self.xml[sheet.attrib["name"]] = xml
        if not self.xml:
            raise DataError(f"{self.name} is empty.")

    def grid(self, title: str) -> Table:
        """Return a sheet's cells, with its rows numbered as the spreadsheet shows them."""
        if title in self.grids:
            return self.grids[title]
        file = f"{self.name} (sheet {title})"
        xml = self.xml[title]
        limits.require_cells(file, _spanned_cells(xml))  # calamine fills them all
        sheet = self.book.get_sheet_by_name(title)
        cells = _sheet_values(sheet)
        _flag_unsaved_formulas(cells, xml, self.uncalculated)
        if b"mergeCell " in xml:
            _fill_merged_cells(cells, sheet)
        cells = cells.sort_index().sort_index(axis=1)
        cells = cells.set_axis(cells.index + 1).set_axis(range(cells.shape[1]), axis=1)
        self.grids[title] = Table(file, cells)
        return self.grids[title]

    def is_headed(self, title: str, of_edges: bool) -> bool:
        """Return whether a sheet has the usual headings of edges, or of nodes."""
        return any(names_columns(row, of_edges) for row in self.grid(title).top)

    def _candidates(self, part: str, taken: str | None) -> list[str]:
        """Return the sheet that is named for its part, or the only one, or those headed for it."""
        titles = [title for title in self.xml if key(title) == part]
        titles = titles or [title for title in self.xml if title != taken]
        if len(titles) < 2:
            return titles
        if part == "edges":
            return [title for title in titles if self.is_headed(title, of_edges=True)]
        titles = [title for title in titles if self.is_headed(title, of_edges=False)]
        return [title for title in titles if not self.is_headed(title, of_edges=True)]

    def sheet(self, of_edges: bool, wanted: str | None, log: Log) -> Table:
        """Return the sheet of edges or of nodes: the `wanted` one, or else the only candidate."""
        if of_edges:
            setting = "edge_sheet"
            part = "edges"
            taken = None
        else:
            setting = "node_sheet"
            part = "nodes"
            _, taken = log.decisions.get("edge_sheet", ([], None))
        titles = list(self.xml)
        if len(titles) > 1:
            log.decide(setting, titles, None)
        if wanted:
            candidates = [pick(setting, wanted, self.name, titles, "filled sheet")]
        else:
            candidates = self._candidates(part, taken)
        if len(candidates) != 1:
            cause = f"{self.name} has {len(titles)} filled sheets ({examples(titles, 8)})."
            raise OpenQuestion(cause, f"Name the one that holds the {part}", setting)
        title = candidates[0]
        if len(titles) > 1:
            log.decide(setting, titles, title)
            log.note(f"The {part} are the sheet {title} of {self.name}.")
        xml = self.xml[title]
        limits.require_rows(self.name, xml.count(b"</row>", 0, _last_value(xml)), of_edges)
        return self.grid(title)
