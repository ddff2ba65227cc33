"""Sheets of an .xlsx workbook as grids, and which sheet is which."""

import io
import re
import zipfile
from itertools import chain, islice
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

_FORMULA = re.compile(rb'c r="([A-Z]+)(\d+)"([^>]*)><(?:\w+:)?f\b[^<]*(?:/>|</[\w:]+>)(<.*?)<')
_FAR_CELL = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>/]*>')


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _last_value(xml: bytes) -> int:
    last = 0
    for end in (b"v></", b"is></", b"f><"):
        last = max(last, xml.rfind(end, last))
    return last


class Workbook:
    def __init__(self, upload: Upload) -> None:
        self.name, self.grids = upload.name, dict[str, Table]()
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(upload.content))
        # The sheets' XML tells what calamine does not: their size, and which cells are formulas.
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
        relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {x.get("Id"): x.attrib["Target"].removeprefix("/xl/") for x in relations}
        about = archive.read("xl/workbook.xml")
        self.uncalculated = b'fullCalcOnLoad="1"' in about
        self.xml: dict[str, bytes] = {}
        for sheet in fromstring(about).iterfind(".//{*}sheet"):
            path = next(paths[x] for name, x in sheet.attrib.items() if name.endswith("}id"))
            if "worksheets/" in path and _last_value(xml := archive.read(f"xl/{path}")) > 0:
                self.xml[sheet.attrib["name"]] = xml
        if not self.xml:
            raise DataError(f"{self.name} is empty.")

    def grid(self, title: str) -> Table:
        if title in self.grids:
            return self.grids[title]
        file, xml = f"{self.name} (sheet {title})", self.xml[title]
        last = re.match(rb'row r="(\d+)', xml[xml.rfind(b'row r="', 0, _last_value(xml)) :][:20])
        width = max(map(_column_number, set(_FAR_CELL.findall(xml))), default=0) + 1
        limits.require_cells(file, width * int(last[1] if last else 1))  # calamine fills them all
        sheet = self.book.get_sheet_by_name(title)
        top, left = sheet.start or (0, 0)
        values = np.fromiter(chain.from_iterable(islice(sheet.iter_rows(), top, None)), object)
        values[values == ""] = np.nan
        rows, columns = top + np.arange(sheet.height), left + np.arange(sheet.width)
        cells = pd.DataFrame(values.reshape(len(rows), len(columns)), rows, columns, object)
        formulas = _FORMULA.findall(xml) if b"f><" in xml else []
        results = [value.partition(b">")[2] for *_, value in formulas]
        placeholders = self.uncalculated and set(results) == {b"0"}  # as XlsxWriter leaves them
        for (letters, row, kind, _), result in zip(formulas, results, strict=True):
            if placeholders or not (result or b'"str"' in kind):
                cells.loc[int(row) - 1, _column_number(letters)] = UNSAVED
        for (top, left), (bottom, _) in (b"mergeCell " in xml and sheet.merged_cell_ranges) or ():
            if top in cells.index and left in cells.columns:
                cells.loc[top:bottom, left] = cells.loc[top, left]
        cells = cells.sort_index().sort_index(axis=1)
        cells = cells.set_axis(cells.index + 1).set_axis(range(cells.shape[1]), axis=1)
        return self.grids.setdefault(title, Table(file, cells))

    def is_headed(self, title: str, of_edges: bool) -> bool:
        return any(names_columns(row, of_edges) for row in self.grid(title).top)

    def sheet(self, of_edges: bool, wanted: str | None, log: Log) -> Table:
        """The one that is named for its part, or the only one, or the only one headed for it."""
        setting, part = ("edge_sheet", "edges") if of_edges else ("node_sheet", "nodes")
        titles = list(self.xml)
        if len(titles) > 1:
            log.decide(setting, titles, None)
        taken = None if of_edges else log.decisions.get("edge_sheet", ([], None))[1]
        found = [pick(setting, wanted, self.name, titles, "filled sheet")] if wanted else []
        found = found or [x for x in titles if key(x) == part] or [x for x in titles if x != taken]
        if len(found) > 1:
            found = [x for x in found if self.is_headed(x, of_edges)]
            found = [x for x in found if of_edges or not self.is_headed(x, True)]
        if len(found) != 1:
            cause = f"{self.name} has {len(titles)} filled sheets ({examples(titles, 8)})."
            raise OpenQuestion(cause, f"Name the one that holds the {part}", setting)
        if len(titles) > 1:
            log.decide(setting, titles, found[0])
            log.note(f"The {part} are the sheet {found[0]} of {self.name}.")
        xml = self.xml[found[0]]
        limits.require_rows(self.name, xml.count(b"</row>", 0, _last_value(xml)), of_edges)
        return self.grid(found[0])
