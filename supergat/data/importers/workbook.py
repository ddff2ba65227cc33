"""Sheets of an .xlsx workbook as rows, and which sheet is which."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from supergat.core import limits
from supergat.data.importers.choices import Log, Question, examples
from supergat.data.importers.header import names_columns
from supergat.data.importers.rows import Rows, require_rows
from supergat.data.importers.table import cell_text, key, pick
from supergat.data.importers.upload import BLOCK, Upload

_ROW_END = re.compile(rb"</(?:v|is)></c>(?:<c [^>]*/>)*</row>")  # of a row that holds something
_HEAD_ROWS = 20


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # files often declare a wrong size
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if any(cells := [cell_text(value) for value in values]):
            yield number, cells


class Workbook:
    def __init__(self, upload: Upload) -> None:
        from openpyxl import load_workbook

        self.name = upload.name
        self.book = load_workbook(io.BytesIO(upload.content), read_only=True, data_only=True)
        heads = {
            sheet.title: [cells for _, cells in islice(_filled_rows(sheet), _HEAD_ROWS)]
            for sheet in self.book.worksheets
        }
        self.heads = {title: rows for title, rows in heads.items() if rows}

    def choose(self, of_edges: bool, wanted: str | None, log: Log, taken: str = "") -> str:
        """The sheet that is named for its part, or the only one, or the only one headed for it."""
        setting, part = ("edge_sheet", "edges") if of_edges else ("node_sheet", "nodes")
        titles = list(self.heads)
        free = [title for title in titles if title != taken]

        def headed(title: str, of_edges: bool) -> bool:
            return any(names_columns(cells, of_edges) for cells in self.heads[title])

        named = [title for title in free if key(title) == part]
        fitting = [x for x in free if headed(x, of_edges) and (of_edges or not headed(x, True))]
        title = next((found[0] for found in (named, free, fitting) if len(found) == 1), None)
        if len(titles) > 1:
            log.decide(setting, titles, None)
        title = pick(setting, wanted, self.name, titles, "filled sheet") if wanted else title
        if title is None:
            cause = f"{self.name} has {len(titles)} filled sheets ({examples(titles, 8)})."
            raise Question(cause, f"Name the one that holds the {part}", setting)
        if len(titles) > 1:
            log.decide(setting, titles, title)
            log.note(f"The {part} are the sheet {title} of {self.name}.")
        return title

    def rows(self, title: str, of_edges: bool, log: Log) -> Rows:
        sheet, file = self.book[title], f"{self.name} (sheet {title})"
        with sheet._get_source() as source:  # counting takes a twentieth of the time of reading
            count = sum(len(_ROW_END.findall(x)) for x in iter(lambda: source.read(BLOCK), b""))
        require_rows(file, count, of_edges)
        numbers, cells, size = [], [], 0
        for number, row in _filled_rows(sheet):
            numbers.append(number)
            cells.append(row)
            limits.require_cells(file, size := size + len(row))
            if not len(cells) % 5000:
                log.report(f"Reading {file}", len(cells) / max(count, len(cells)))
        return Rows.of(file, pa.array(cells, pa.list_(pa.string())), numbers, "")
