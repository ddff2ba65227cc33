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
    "label": "class classlabel label category community group club target y",
    "split": "split set fold partition",
}
HEADINGS = {role: words.split() for role, words in _HEADINGS.items()}
UNNAMED_INDEX = "column 1"  # as pandas and R write one
FROM_ZERO = "id from 0"
TITLE_ROWS = 20


@lru_cache(maxsize=2**17)
def key(name: str) -> str:
    """A column name without letter case, spaces, punctuation or an id space."""
    return re.sub(r"(?<=ID)\(.*\)$|[\W_]", "", name).casefold()


def smiles_heading(names: Sequence[str]) -> str | None:
    """The one called smiles, or else the only one such as canonical_smiles."""
    found = [name for name in names if re.fullmatch(r"\w{0,12}smiles", key(name))]
    exact = [name for name in found if key(name) == "smiles"]
    return next(iter(exact or (found if len(found) == 1 else ())), None)


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    frame: pd.DataFrame  # indexed by the rows' numbers in the file
    unit: str = "row"  # what a message calls a row
    has_header: bool = True
    separator: str = ""
    declared: dict[str, Any] = field(default_factory=dict)  # nodes, edges, two kinds or weighted
    skipped: dict[int, list[str]] = field(default_factory=dict)  # rows taken for titles and so on
    parts: tuple["Table", ...] = ()  # that it was joined from
    _cells: dict[str, Cells] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, file: str, columns: Any, unit: str = "row", **details: Any) -> "Table":
        frame = pd.DataFrame(columns)
        return cls(file, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), unit, **details)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.frame.columns.tolist())

    @cached_property
    def list_columns(self) -> set[str]:
        """Those whose cells are Python lists, which are too costly to look at as text."""
        return set(self.frame.columns[self.frame.dtypes == "object"])

    @property
    def is_grid(self) -> bool:
        """Whether its columns are still numbered, and its header is still a row."""
        return 0 in self.frame

    def rows(self, start: int, stop: int | None = None) -> list[list[str]]:
        """As they were split, so each has its own length."""
        rows = self.frame.iloc[start:stop].to_numpy()
        ends = (pd.notna(rows) * np.arange(1, rows.shape[1] + 1)).max(axis=1, initial=0)
        return [list(map(cell_text, row[:end])) for row, end in zip(rows, ends, strict=True)]

    @cached_property
    def top(self) -> list[list[str]]:
        return self.rows(0, 2 * TITLE_ROWS)

    @cached_property
    def extents(self) -> np.ndarray:
        """How far each row of a grid is filled."""
        found = np.zeros(len(self), np.int32)
        for place, column in self.frame.items():
            found[np.asarray(column.array > "" if self.separator else column.notna())] = place + 1
        return found

    def text(self, name: str) -> pd.Series:
        return as_text(self.frame[name])

    def cells(self, name: str) -> Cells:
        if name not in self._cells:
            self._cells[name] = Cells(self.frame[name])
        return self._cells[name]

    def known(self, role: str) -> list[str]:
        """Columns with a usual heading for the role, the most usual first."""
        named = [name for name in self.columns if key(name) in HEADINGS[role]]
        return sorted(named, key=lambda name: HEADINGS[role].index(key(name)))

    def origin(self, column: str) -> "Table":
        return next((part for part in self.parts if column in part.frame), self)

    def fail(self, row: int, cause: str) -> DataError:
        return DataError(f"{self.file}, {self.unit} {self.frame.index[row]}: {cause}")

    def fail_at(self, column: str, value: str, cause: str) -> DataError:
        """An error that names the file and the row where the value first stands."""
        table = self.origin(column)
        return table.fail(int((table.text(column) == value).argmax()), cause)


@dataclass(frozen=True)
class GraphTables:
    """With `nodes`, an edge's "source" and "target" are places in that table."""

    edges: Table
    nodes: Table | None = None  # a graph file's own, with a column "id"
    added: Sequence[Table] = ()  # the node tables
    doubt: str = ""  # why the edges were read as an adjacency list, which nobody asked for


def named(wanted: str, names: Sequence[str]) -> str | None:
    """The name that the user means, whatever the letter case."""
    alike = [wanted] if wanted in names else [name for name in names if key(name) == key(wanted)]
    return alike[0] if len(alike) == 1 else None


def pick(setting: str, wanted: str, file: str, names: Sequence[str], what: str = "column") -> str:
    if (found := named(wanted, names)) is None:
        cause = f"{file} has no {what} {wanted!r}. It has: {examples(names, 12)}."
        raise OpenQuestion(cause, "Choose one", setting)
    return found
