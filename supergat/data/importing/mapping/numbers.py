"""A column as plain numbers, or an error that names the cell which is none."""

import numpy as np

from supergat.core.errors import DataError
from supergat.data.importing.cells import NUMBER, Cells
from supergat.data.importing.table import Table

LARGEST = 1e38  # that float32 holds
_THOUSANDS = r"[+\-−]?[1-9]\d{0,2}[,.]\d{3}"


def _first_present(cells: Cells, which: np.ndarray) -> str:
    return str(cells.present[int(which.argmax())].as_py())


def _unclear_decimal(table: Table, name: str) -> tuple[str, str] | None:
    """Return a value whose comma or point might group thousands, and the cause, if there is one."""
    cells = table.cells(name)
    between_semicolons = table.origin(name).separator == ";"
    commas = cells.match(".*,.*")
    if not between_semicolons and not commas.any():
        return None
    points = cells.match(r".*\..*")
    if commas.any() and points.any():
        return _first_present(cells, commas), "has a comma, where other rows have a decimal point"
    if between_semicolons:
        sign = "point"
        doubtful = points & ~points.all()
    else:
        sign = "comma"
        doubtful = commas
    if doubtful.any() and cells.match(_THOUSANDS)[doubtful].all():
        cause = f"could have a decimal {sign} or a thousands separator"
        return _first_present(cells, doubtful), cause
    return None


def column_numbers(table: Table, name: str) -> np.ndarray:
    """Return a column as numbers, with NaN where one is missing."""

    def bad_value(value: str, cause: str) -> DataError:
        return table.fail_at(name, value, f"{value[:40]!r} in {name} {cause}. Correct it.")

    cells = table.cells(name)
    if cells.numbers is None:
        value = _first_present(cells, ~cells.match(NUMBER.pattern))
        raise bad_value(value, "is not a plain number")
    if cells.dtype == "str":
        unclear = _unclear_decimal(table, name)
        if unclear:
            raise bad_value(*unclear)
    return cells.numbers
