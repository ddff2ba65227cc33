"""Delimited text and spreadsheets as rows of text cells, each with its number in the file."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from supergat import limits
from supergat.data.importers.upload import Upload
from supergat.errors import DataError
from supergat.files import require_modest_archive

_SEPARATORS = ("\t", ";", ",", "|")
_COMMENT = re.compile(r"[#%]+(\s|$)")  # "#tag" is an id; "# text" is a comment
_SAMPLE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Rows:
    file: str
    numbers: list[int]
    cells: list[list[str]]
    separator: str = ""  # empty for a spreadsheet

    def __post_init__(self) -> None:
        if not self.cells:
            raise DataError(f"{self.file} is empty.")


def _split(
    file: str, text: str, separator: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    lines: Any = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number, started = 1, False
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            line = separator.join(raw)
            comment = line.startswith("```") or (
                _COMMENT.match(line) and (not started or separator == " " or len(cells) == 1)
            )
            if any(cells) and not comment:
                started = True
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cause = f"a quotation mark is misplaced or never closed ({error})"
        raise DataError(f"{file}, row {number}: {cause}.") from error


def _separator(file: str, text: str) -> str:
    """The one that gives the most rows of one width. Spaces only if no other splits the rows."""
    scores = {}
    for separator in _SEPARATORS:
        widths = [len(cells) for _, cells in islice(_split(file, text, separator), _SAMPLE_ROWS)]
        later = widths[len(widths) // 2 :]  # past any title
        if sum(width > 1 for width in later) > len(later) / 2:
            scores[separator] = Counter(w for w in widths if w > 1).most_common(1)[0][1]
    return max(scores, key=scores.__getitem__, default=" ")


def _collected(file: str, rows: Iterator[tuple[int, list[str]]], separator: str) -> Rows:
    numbers, cells = [], []
    for number, row in rows:
        numbers.append(number)
        cells.append(row)
        if len(cells) > 2 * limits.EDGES:
            raise DataError(f"{file} is past the limit of {2 * limits.EDGES:,} rows.")
    return Rows(file, numbers, cells, separator)


def text_rows(upload: Upload, encoding: str | None = None) -> Rows:
    text = unicodedata.normalize("NFC", upload.text(encoding)).replace("\xa0", " ")
    separator = _separator(upload.name, text)
    return _collected(upload.name, _split(upload.name, text, separator, strict=True), separator)


def cell_text(value: Any) -> str:
    """A spreadsheet's or a graph attribute's value as a person would have typed it."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip()


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # files often declare a wrong size
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if any(cells := [cell_text(value) for value in values]):
            yield number, cells


def workbook_rows(upload: Upload) -> dict[str, Rows]:
    """The sheets that hold anything, by lower-case title."""
    from openpyxl import load_workbook

    try:
        require_modest_archive(zipfile.ZipFile(io.BytesIO(upload.content)), upload.name)
        book = load_workbook(io.BytesIO(upload.content), read_only=True, data_only=True)
        return {
            sheet.title.strip().lower(): _collected(
                f"{upload.name} (sheet {sheet.title})", _sheet_rows(sheet), ""
            )
            for sheet in book.worksheets
            if next(_sheet_rows(sheet), None)
        }
    except DataError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise DataError(f"{upload.name} is not a readable .xlsx workbook ({error}).") from error
