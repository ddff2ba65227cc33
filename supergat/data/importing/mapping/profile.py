"""What each column holds, judged by its values."""

import re
from enum import Enum, auto

import numpy as np

from supergat.core.split import TRAIN, UNUSED
from supergat.data.importing.cells import MAY_BE_WORDS, NUMBER, Cells
from supergat.data.importing.mapping.given_split import part_named
from supergat.data.importing.mapping.lists import holds_lists
from supergat.data.importing.structures import are_structures
from supergat.data.importing.table import UNNAMED_INDEX, Table, key

MOST_CATEGORIES = 50
MOST_LEVELS = 10  # of numbers that may be classes although they do not count them off
REPEATING = 0.6  # the largest share of different values at which a column's values repeat
WIDE = 100  # columns, past which a table is a bag of words
_LONG = 200  # rows, in which a measurement in whole numbers is sure to repeat a value
_SAMPLE = 40
_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|suid|idx|name|key|label|title|url)$)|[a-z](Id|ID|Name)$|^id attribute$|:ID\("
)
# A number as laboratories report it: >10000, 1,234.5, 3.2 ± 0.4, 12 nM or 80%.
_READING = rf"[<>=~≤≥ ]*(?:{NUMBER.pattern}|-?\d[\d.,']*)(?: ?[%±(].*| [^\s\d]{{1,8}})?"
_WITH_FRACTION = r".*[.,]0*[1-9].*"


class Content(Enum):
    """A column's profile."""

    CONSTANT = auto()  # or empty
    SPLIT_WORDS = auto()
    STRUCTURES = auto()
    FEW_VALUES = auto()  # that repeat, as classes do
    MANY_VALUES = auto()  # that repeat too, but are more than a feature's categories
    MEASUREMENT = auto()
    IDS = auto()  # or names: values that hardly repeat
    LISTS = auto()


def profile_columns(table: Table, names: list[str]) -> dict[str, Content]:
    """Return what each of these columns holds."""
    return {name: _profile(table, name) for name in names}


def _profile(table: Table, name: str) -> Content:
    """Return what one column holds."""
    if name in table.list_columns:
        return Content.LISTS
    cells = table.cells(name)
    if cells.numbers is None and _holds_split_words(cells, name):
        return Content.SPLIT_WORDS
    if len(cells.present) < 2:
        if _has_negative_class(cells):
            return Content.FEW_VALUES
        return Content.CONSTANT
    if cells.numbers is not None:
        return _profile_numbers(cells, name)
    if are_structures(cells.present[:_SAMPLE].to_pylist()):
        return Content.STRUCTURES
    if holds_lists(table, name):
        return Content.LISTS
    if cells.match(_READING).mean() > 0.5:
        has_fractions = len(cells.present) > 2 and cells.match(_WITH_FRACTION).any()
        if has_fractions or not has_few_values(cells):
            return Content.MEASUREMENT
    if has_few_values(cells):
        return Content.FEW_VALUES
    if cells.variety > REPEATING:
        return Content.IDS
    return Content.MANY_VALUES


def _profile_numbers(cells: Cells, name: str) -> Content:
    """Tell codes for classes, and ids, from a measurement."""
    if cells.has_fractions:
        return Content.MEASUREMENT
    count = len(cells.present)
    if has_few_values(cells) and (count <= MOST_LEVELS or is_numbering(cells)):
        return Content.FEW_VALUES
    if cells.variety <= REPEATING and is_numbering(cells):
        return Content.MANY_VALUES
    # Whole numbers that hardly repeat may be either, so only what is sure counts as ids.
    if cells.variety > REPEATING and (key(name).endswith("id") or name == UNNAMED_INDEX):
        return Content.IDS
    span = np.nanmax(np.asarray(cells.numbers)) - np.nanmin(np.asarray(cells.numbers))
    if cells.variety == 1 and (span < 2 * count or count >= _LONG):
        return Content.IDS
    return Content.MEASUREMENT


def _holds_split_words(cells: Cells, name: str) -> bool:
    """Return whether the values name two parts of a split. "train" alone may be a vehicle."""
    if len(cells.present) > MOST_CATEGORIES:
        return False
    parts = set(map(part_named, cells.present.to_pylist())) - {None, UNUSED}
    return len(parts) > 1 or (TRAIN in parts and key(name) == "split")


def _has_negative_class(cells: Cells) -> bool:
    """Return whether a lone word has a second class that looks missing: "none", "NA" or "-"."""
    if cells.numbers is not None:
        return False
    values = {value.casefold() for value in cells.distinct.to_pylist()}
    return bool(values & MAY_BE_WORDS) or values >= {"+", "-"}


def has_few_values(cells: Cells) -> bool:
    """Return whether a column has two values, or up to 50 that repeat."""
    count = len(cells.present)
    return count == 2 or (2 < count <= MOST_CATEGORIES and cells.variety <= REPEATING)


def is_numbering(cells: Cells) -> bool:
    """Return whether the values are whole numbers that run from -1, 0 or 1 without a gap."""
    if cells.numbers is None or cells.has_fractions or not len(cells.present):
        return False
    low = np.nanmin(cells.numbers)
    high = np.nanmax(cells.numbers)
    return bool(low in (-1, 0, 1) and high - low < len(cells.present))


def is_continuous(cells: Cells) -> bool:
    """Return whether a measurement has too many levels to serve as classes, as doses can."""
    if cells.variety > REPEATING and len(cells.present) > 2:
        return True
    if cells.match(_WITH_FRACTION).any():
        return len(cells.present) > MOST_LEVELS
    return not has_few_values(cells) and not is_numbering(cells)


def is_identifier(table: Table, name: str) -> bool:
    """Return whether a column is headed as an id, a name or an index of the rows."""
    unnamed = name == UNNAMED_INDEX or re.fullmatch(r"Unnamed: 0(\.\d)?|level_0", name)
    if not unnamed and not re.search(r"(?i)(^|[\W_])index$", name):
        return bool(_IDENTIFIER.search(name))
    # An index may be a measurement, as the h-index is; then it does not number the rows.
    cells = table.cells(name)
    if not cells.match(r"\d+").all():
        return not unnamed and cells.numbers is None
    if key(name) in ("index", "nodeindex", "rowindex", "vertexindex"):
        return True
    return bool(cells.variety == 1 and (unnamed or len(table) > WIDE or is_numbering(cells)))


def drawing_columns(table: Table) -> set[str]:
    """Return the columns in which Gephi, whose tables have an Id and a Label, keeps its picture."""
    if not {"id", "label"} <= set(map(key, table.columns)):
        return set()
    drawing = {"x", "y", "z", "r", "g", "b", "size", "color", "timeset", "viz", "pid", "gid"}
    return {name for name in table.columns if key(name) in drawing}
