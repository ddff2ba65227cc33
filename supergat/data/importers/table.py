"""A table of text cells, held in Arrow arrays so that millions of rows stay cheap."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supergat.core.errors import DataError
from supergat.data.importers.choices import Question, examples

NUMBER = re.compile(r"[+\-−]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
MISSING = {"", "?", "-", "–", "—", "--", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}
MISSING |= {"\\n", "#na"}  # as databases and spreadsheets write it
ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # of a spreadsheet
_MISSING = pa.array(sorted(MISSING))
ENDS = (
    ("source", "target"),
    ("src", "dst"),
    ("from", "to"),
    ("node1", "node2"),
    ("sourceid", "targetid"),
    ("fromid", "toid"),
    ("fromnodeid", "tonodeid"),
    ("citing", "cited"),
    ("src", "dest"),
    ("startid", "endid"),
    ("sourcenode", "targetnode"),
)
ALIASES = {
    "source": [source for source, _ in ENDS],
    "target": [target for _, target in ENDS],
    "id": ["id", "nodeid", "node", "vertex", "paperid", "key"],
    "name": ["name", "displayname", "title", "label"],
    "label": [
        "class",
        "classlabel",
        "label",
        "category",
        "community",
        "group",
        "club",
        "target",
        "y",
    ],
    "split": ["split", "set", "fold", "partition"],
}
STEP = 2**20  # rows at a time
UNNAMED_INDEX = "column 1"  # as pandas and R write one


@lru_cache(maxsize=2**17)
def key(name: str) -> str:
    """A column name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def cell_text(value: Any) -> str:
    """A spreadsheet's or a graph attribute's value as a person would have typed it."""
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return tidy(str(value)).strip()


def flags(answers: pa.Array) -> np.ndarray:
    return np.asarray(answers.to_numpy(zero_copy_only=False))


def matches(words: pa.Array, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(words, f"^(?:{pattern})$"))


def positions(words: pa.Array, among: pa.Array) -> np.ndarray:
    """Where each word first stands in `among`, or -1."""
    return flags(pc.index_in(words, among).fill_null(-1))


@dataclass(frozen=True, eq=False)
class Column:
    """Cell i is words[places[i]], or empty where the place is negative."""

    words: pa.Array
    places: np.ndarray

    @classmethod
    def of(cls, cells: Iterable[str] | pa.Array) -> "Column":
        words = cells if isinstance(cells, pa.Array) else pa.array(list(cells), pa.string())
        return cls(words, np.arange(len(words), dtype=np.int32))

    @classmethod
    def counting(cls, first: int, length: int) -> "Column":
        return cls.of(pa.array(np.arange(first, first + length)).cast(pa.string()))

    def __len__(self) -> int:
        return len(self.places)

    def text(self, rows: slice = slice(None)) -> pa.Array:
        places = self.places[rows]
        return self.words.take(pa.array(places, mask=places < 0)).fill_null("")

    def pieces(self) -> Iterator[pa.Array]:
        """The text without a second copy of all of it."""
        return (self.text(slice(start, start + STEP)) for start in range(0, len(self), STEP))

    def tolist(self) -> list[str]:
        return list(self.text().to_pylist())

    def take(self, rows: np.ndarray) -> "Column":
        """A negative row gives an empty cell."""
        return Column(self.words, np.where(rows < 0, -1, self.places[rows]))

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.text().dictionary_encode()

    @property
    def distinct(self) -> pa.Array:
        return self._encoded.dictionary

    @property
    def codes(self) -> np.ndarray:
        """Each cell's place in `distinct`."""
        return flags(self._encoded.indices)

    @cached_property
    def is_present(self) -> np.ndarray:
        """For each distinct value, whether it is more than a mark for a missing one."""
        return ~flags(pc.is_in(pc.utf8_lower(self.distinct), _MISSING))

    @cached_property
    def present(self) -> pa.Array:
        return self.distinct.filter(self.is_present)

    @cached_property
    def is_numeric(self) -> bool:
        return bool(matches(self.present, NUMBER.pattern).all())

    def map(self, function: Callable[[str], Any]) -> np.ndarray:
        return np.array([function(value) for value in self.distinct.to_pylist()])[self.codes]

    def is_counter(self) -> bool:
        """Whether it numbers the rows, from 0 or from 1."""
        first = self.text(slice(1))[0].as_py()
        return first in ("0", "1") and bool(
            len(self.distinct) == len(self)
            and self.distinct.equals(Column.counting(int(first), len(self)).words)
        )


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    cells: dict[str, Column]
    numbers: np.ndarray  # of its rows in the file
    has_header: bool = True
    separator: str = ""
    unit: str = "row"  # what a message calls a row
    parts: tuple["Table", ...] = ()  # that it was joined from

    @classmethod
    def of(cls, file: str, cells: dict[str, Column], unit: str = "row") -> "Table":
        length = len(next(iter(cells.values())))
        return cls(file, cells, np.arange(1, length + 1, dtype=np.int32), unit=unit)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, name: str) -> Column:
        return self.cells[name]

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    def take(self, rows: np.ndarray) -> "Table":
        cells = {name: column.take(rows) for name, column in self.cells.items()}
        return replace(self, cells=cells, numbers=self.numbers[rows])

    def known(self, role: str) -> list[str]:
        """Columns with a usual name for the role, the most usual first."""
        aliases = ALIASES[role]
        named = [name for name in self.cells if key(name) in aliases]
        return sorted(named, key=lambda name: aliases.index(key(name)))

    def origin(self, column: str) -> "Table":
        return next((part for part in self.parts if column in part.cells), self)

    def fail(self, row: int, cause: str) -> DataError:
        return DataError(f"{self.file}, {self.unit} {self.numbers[row]}: {cause}")

    def fail_at(self, column: str, value: str, cause: str) -> DataError:
        """An error that names the file and the row where the value first stands."""
        table = self.origin(column)
        return table.fail(pc.index(table[column].text(), value).as_py(), cause)


def named(wanted: str, names: Sequence[str]) -> str | None:
    """The name that the user means, whatever the letter case."""
    if wanted in names:
        return wanted
    alike = [name for name in names if key(name) == key(wanted)]
    return alike[0] if len(alike) == 1 else None


def pick(setting: str, wanted: str, file: str, names: Sequence[str], what: str = "column") -> str:
    if (found := named(wanted, names)) is None:
        cause = f"{file} has no {what} {wanted!r}. It has: {examples(names, 12)}."
        raise Question(cause, "Choose one", setting)
    return found
