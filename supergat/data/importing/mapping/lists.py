"""Cells that hold several items, such as a vector or a list of tags."""

import re
from typing import Any

from supergat.data.importing.cells import MISSING, NUMBER, cell_text
from supergat.data.importing.table import Table

SAMPLE = 50  # cells that are looked at
_ONE_NUMBER = re.compile(
    NUMBER.pattern + r"|[+\-−]?[1-9](\d{0,2}|\d?(,\d\d)+)([ ,.]\d{3})+([.,]\d+)?"
)
_BRACKETED = re.compile(r"(?s)\[.*\]|[({].*,.*[)}]")
_PHONE = re.compile(r"\+\d+( \d+)+|\d{3} \d{3} \d{4}|[^.]*\b0\d[^.]*")


def items_of(cell: Any) -> list[Any]:
    """Split a cell at semicolons, bars, commas or spaces, without its brackets and quotes."""
    if isinstance(cell, list):
        return cell
    if not isinstance(cell, str) or cell.casefold() in MISSING:
        return []
    inner = re.sub(r"[\[\]]", "", cell.strip("[](){} "))
    separator = next((sign for sign in ";|," if sign in inner), None)
    is_one_quoted_item = not separator and re.search("['\"]", inner)
    items = [inner] if is_one_quoted_item else inner.split(separator)
    bare_items = (item.strip(" \n'\"") for item in items)
    return [item for item in bare_items if item]


def are_numbers(items: list[Any]) -> bool:
    """Return whether each item is a number or is missing."""
    texts = map(cell_text, items)
    return all(NUMBER.fullmatch(text) or text.casefold() in MISSING for text in texts)


def has_several(cell: str) -> bool:
    """Return whether the cell is a list in brackets of more than one item."""
    return bool(_BRACKETED.fullmatch(cell)) and len(items_of(cell)) > 1


def holds_lists(table: Table, name: str) -> bool:
    """Return whether a column's cells are in brackets, or often hold several numbers."""
    if name in table.list_columns:
        return True
    if table.cells(name).numbers is not None:
        return False
    sample = table.cells(name).present[:SAMPLE].to_pylist()
    if all(map(_BRACKETED.fullmatch, sample)):
        return True
    if not all(are_numbers(items_of(cell)) and not _PHONE.fullmatch(cell) for cell in sample):
        return False
    # 1,234,567 is one number with its thousands.
    several = [cell for cell in sample if items_of(cell)[1:] and not _ONE_NUMBER.fullmatch(cell)]
    return 3 * len(several) > len(sample)
