"""A benchmark's saved rows, sorted by the cell that each belongs to."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from supergat.experiments.benchmark.cells import Cell, Slot
from supergat.experiments.search import Search
from supergat.store.experiments import DIVERGED, FAILED, Rows


@dataclass
class CellRows:
    """What is saved of one cell."""

    results: Rows = field(default_factory=list)
    diverged: Rows = field(default_factory=list)
    trials: Rows = field(default_factory=list)
    failure: str = ""

    def add(self, row: dict[str, Any]) -> None:
        """Put a saved row where it belongs."""
        if FAILED in row:
            self.failure = row[FAILED]
        elif "trial" in row:
            self.trials.append(row)
        elif DIVERGED in row:
            self.diverged.append(row)
        else:
            self.results.append(row)

    def trials_of(self, search: Search) -> Rows:
        return [row for row in self.trials if row["split"] == search.spec.split_number]

    def slots_left(self, cell: Cell) -> list[Slot]:
        """Return the slots that have not been trained."""
        # A seed belongs to one split, and a slot is saved whole or not at all.
        trained = {row["seed"] for row in (*self.results, *self.diverged)}
        return [slot for slot in cell.slots() if slot.seeds[0] not in trained]

    def searches_left(self, cell: Cell) -> list[Search]:
        return [each for each in cell.searches() if len(self.trials_of(each)) < each.trials]

    def is_complete(self, cell: Cell) -> bool:
        return not (self.failure or self.slots_left(cell) or self.searches_left(cell))


class Saved:
    """The saved rows of all cells."""

    def __init__(self, rows: Rows, first_dataset: str) -> None:
        self._by_cell: dict[tuple[str, str], CellRows] = defaultdict(CellRows)
        # The rows of an older experiment name only what it had several of.
        defaults: dict[str, Any] = {"dataset": first_dataset, "split": 0}
        for row in rows:
            row = defaults | row
            self._by_cell[row["dataset"], row["model"]].add(row)

    def of(self, cell: Cell) -> CellRows:
        return self._by_cell[cell.dataset, cell.name]
