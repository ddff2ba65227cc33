"""A data frame with the file that it came from, and the usual headings of its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from supergat.core.errors import DataError
from supergat.data.importing.cells import Cells, as_text, cell_text
from supergat.data.importing.choices import OpenQuestion, examples

_HEADINGS = {  # a source's heading pairs with the target's in the same place
    "source": "source src from node1 sourceid fromid fromnodeid citing src startid sourcenode",
    "target": "target dst to node2 targetid toid tonodeid cited dest endid targetnode",
    "id": "id nodeid node vertex paperid key",
    "name": "name displayname title label",
    "label": "class classlabel label",
    "split": "split",
}
HEADINGS = {role: words.split() for role, words in _HEADINGS.items()}
UNNAMED_INDEX = "column 1"  # as pandas and R write one
FROM_ZERO = "id from 0"
TITLE_ROWS = 20


@lru_cache(maxsize=2**17)
def key(name: str) -> str:
    """Return a column's name without letter case, spaces, punctuation or an id space."""
    return re.sub(r"(?<=ID)\(.*\)$|[\W_]", "", name).casefold()


def smiles_heading(names: Sequence[str]) -> str | None:
    """Return the heading smiles, or else the only one such as canonical_smiles."""
    similar = [name for name in names if re.fullmatch(r"\w{0,12}smiles", key(name))]
    for name in similar:
        if key(name) == "smiles":
            return name
    return similar[0] if len(similar) == 1 else None


@dataclass(frozen=True, eq=False)
class Table:
    """Rows and columns, with what a message needs to say where they stand in the user's file."""

    file: str
    frame: pd.DataFrame  # indexed by the rows' numbers in the file
    unit: str = "row"  # what a message calls a row
    has_header: bool = True
    separator: str = ""
    # What the file says of itself: "nodes", "edges", "two kinds", "weighted" or "multi-line".
    declared: dict[str, Any] = field(default_factory=dict)
    skipped: dict[int, list[str]] = field(default_factory=dict)  # rows taken for titles and so on
    parts: tuple["Table", ...] = ()  # that it was joined from
    _cells: dict[str, Cells] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, file: str, columns: Any, unit: str = "row", **details: Any) -> "Table":
        """Make a table whose rows count from 1."""
        frame = pd.DataFrame(columns)
        return cls(file, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), unit, **details)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.frame.columns.tolist())

    @cached_property
    def list_columns(self) -> set[str]:
        """The columns whose cells are Python lists, which are too costly to look at as text."""
        return set(self.frame.columns[self.frame.dtypes == "object"])

    @property
    def is_grid(self) -> bool:
        """Whether its columns are still numbered, and its header is still a row."""
        return 0 in self.frame

    def rows(self, start: int, stop: int | None = None) -> list[list[str]]:
        """Return rows as text, each with as many cells as it was split into."""
        rows = self.frame.iloc[start:stop].to_numpy()
        places = np.arange(1, rows.shape[1] + 1)
        lengths = np.where(pd.notna(rows), places, 0).max(axis=1, initial=0)
        return [list(map(cell_text, row[:end])) for row, end in zip(rows, lengths, strict=True)]

    @cached_property
    def top(self) -> list[list[str]]:
        """The first rows, which hold any titles and the header."""
        return self.rows(0, 2 * TITLE_ROWS)

    @property
    def possible_headers(self) -> list[list[str]]:
        """The first rows of a grid, or else the headings."""
        if self.is_grid:
            return self.top
        return [self.columns]

    @cached_property
    def extents(self) -> np.ndarray:
        """How far each row of a grid is filled."""
        extents = np.zeros(len(self), np.int32)
        for place, column in self.frame.items():
            filled = column.array > "" if self.separator else column.notna()
            extents[np.asarray(filled)] = place + 1
        return extents

    def text(self, name: str) -> pd.Series:
        """Return a column as text."""
        return as_text(self.frame[name])

    def cells(self, name: str) -> Cells:
        """Return a column's different values, which are found only once."""
        if name not in self._cells:
            self._cells[name] = Cells(self.frame[name])
        return self._cells[name]

    def headed_as(self, role: str) -> list[str]:
        """Return the columns with a usual heading for the role, the most usual first."""
        headed = [name for name in self.columns if key(name) in HEADINGS[role]]
        return sorted(headed, key=lambda name: HEADINGS[role].index(key(name)))

    def origin(self, column: str) -> "Table":
        """Return the table that a column came from, before any join."""
        return next((part for part in self.parts if column in part.frame), self)

    def fail(self, row: int, cause: str) -> DataError:
        """Return an error that names the file and the row."""
        return DataError(f"{self.file}, {self.unit} {self.frame.index[row]}: {cause}")

    def fail_at(self, column: str, value: str, cause: str) -> DataError:
        """Return an error that names the file and the row where the value first stands."""
        table = self.origin(column)
        return table.fail(int((table.text(column) == value).argmax()), cause)


@dataclass(frozen=True)
class GraphTables:
    """One graph as tables. With `nodes`, an edge's "source" and "target" are places in those."""

    edges: Table
    nodes: Table | None = None  # a graph file's own, with a column "id"
    added: Sequence[Table] = ()  # the node tables
    doubt: str = ""  # why the edges were read as an adjacency list, which nobody asked for


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """Return the name that the user means, whatever the letter case, if there is just one."""
    if wanted in names:
        return wanted
    alike = [name for name in names if key(name) == key(wanted)]
    return alike[0] if len(alike) == 1 else None


def pick(setting: str, wanted: str, file: str, names: Sequence[str], what: str = "column") -> str:
    """Return the name that the user means by a setting's value, or ask for another."""
    name = find_name(wanted, names)
    if name is None:
        cause = f"{file} has no {what} {wanted!r}. It has: {examples(names, 12)}."
        raise OpenQuestion(cause, "Choose one", setting)
    return name


def declared_column(table: Table, setting: str, wanted: str | None) -> str | None:
    """Return the column that the user named for a setting. None and "" stay as they are."""
    if not wanted:
        return wanted
    return pick(setting, wanted, table.file, table.columns)
