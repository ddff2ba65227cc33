"""Carrying out a benchmark: dataset by dataset, first its searches and then its final runs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from supergat.core.errors import StoreError, SuperGATError, TrainingError
from supergat.data.catalogue import dataset_title
from supergat.experiments.benchmark.cells import Cell, Slot
from supergat.experiments.benchmark.saved import Saved
from supergat.experiments.execution import Execution
from supergat.experiments.search import Searcher, storage_of
from supergat.runs.progress import Progress, Watcher
from supergat.store.experiments import FAILED, ExperimentFolder

if TYPE_CHECKING:
    from optuna.storages import RDBStorage


def tuned_values(cell: Cell, split: int, folder: ExperimentFolder) -> dict[str, Any]:
    """Return the values that a cell's search chose on a split, or none if nothing is tuned."""
    if not cell.ranges:
        return {}
    search = cell.searches()[split]
    best = search.best_values(folder.part(search.key) or [])
    if best is None:
        raise TrainingError("every trial of its search diverged")
    return best


class Work:
    """What is left to do of a benchmark, and how far that has come."""

    def __init__(
        self, cells: list[Cell], costs: dict[str, float], execution: Execution, shared: bool
    ) -> None:
        """Prepare the work. `costs` has a run's relative time by dataset, for the progress bar."""
        self.cells = cells
        self.costs = costs
        self.execution = execution
        self.shared = shared
        self._failed: set[str] = set()  # the keys of cells
        self._damaged: set[str] = set()  # the keys of parts
        self._exits = ExitStack()
        self._whole = sum(costs[cell.dataset] * (cell.runs + cell.tuning_runs) for cell in cells)
        self._runs_left: dict[str, int] = {}  # by the keys of cells

    @cached_property
    def _storage(self) -> "RDBStorage":
        return self._exits.enter_context(storage_of(self.execution, self.shared))

    def finish(self) -> None:
        """Train all that is not saved, is damaged or has failed before."""
        execution = self.execution
        folder = execution.folder
        # A part whose rows can be read keeps them until it has been trained again.
        self._damaged = set(folder.damaged(thorough=True))
        for key in self._damaged - set(folder.parts()):
            folder.discard_part(key)
        saved = Saved(folder.rows(), self.cells[0].dataset)
        left = [
            cell
            for cell in self.cells
            if not saved.of(cell).is_complete(cell) or self._slots_left(cell, saved)
        ]
        at_hand = [cell for cell in left if execution.can_train(cell.entrant)]
        for cell in at_hand:
            folder.discard_part(cell.failure_key)
            runs = sum(len(slot.seeds) for slot in self._slots_left(cell, saved))
            tuning_runs = cell.tuning_runs - len(saved.of(cell).trials) * cell.budget.seeds
            self._runs_left[cell.key] = runs + tuning_runs
        with self._exits:
            for _, grouped in groupby(at_hand, key=lambda cell: cell.dataset):
                cells = list(grouped)
                self._search(cells, saved)
                self._train(cells, saved)
        if not execution.stop.is_set():  # without its code, a cell that failed stays as it is
            execution.require_own([cell.entrant for cell in left if not saved.of(cell).failure])

    def _slots_left(self, cell: Cell, saved: Saved) -> list[Slot]:
        """Return a cell's slots that have no rows, or whose kept run is damaged."""
        untrained = saved.of(cell).slots_left(cell)
        return [
            slot
            for slot in cell.slots()
            if slot in untrained or cell.part_key(slot) in self._damaged
        ]

    def _done(self) -> float:
        """Return the share of the whole work that is done."""
        left = sum(
            self.costs[cell.dataset] * self._runs_left.get(cell.key, 0) for cell in self.cells
        )
        return 1 - left / self._whole

    def _watcher(self, cell: Cell, doing: str, runs: int) -> Watcher:
        """Return the watcher for so many runs of a cell, which then count as done."""
        label = f"{doing} {cell.entrant.title} on {dataset_title(cell.dataset)}"
        share = self.costs[cell.dataset] * runs / self._whole
        watch = partial(self.execution.report, label, self._done(), share)
        self._runs_left[cell.key] -= runs
        return watch

    def _goes_on(self, cell: Cell) -> bool:
        return not self.execution.stop.is_set() and cell.key not in self._failed

    @contextmanager
    def _failing_alone(self, cell: Cell) -> Iterator[None]:
        """Save a cell's error as its result, so that the other cells go on."""
        try:
            yield
        except StoreError:  # a full disk or a replaced dataset is no fault of this cell
            raise
        except SuperGATError as error:
            self._failed.add(cell.key)
            self._runs_left[cell.key] = 0
            row = {"dataset": cell.dataset, "model": cell.name, FAILED: str(error)}
            self.execution.folder.save_part(cell.failure_key, [row])

    def _search(self, cells: list[Cell], saved: Saved) -> None:
        """Finish the searches of one dataset, together with any other workers."""
        waiting = [
            (cell, Searcher(search, self._storage, self.execution, self.shared))
            for cell in cells
            for search in saved.of(cell).searches_left(cell)
            if self._goes_on(cell)
        ]
        while waiting:
            # A batch for each in turn, so that budgets stay level after a Stop.
            trained = [self._train_batch(cell, searcher) for cell, searcher in waiting]
            waiting = [
                (cell, searcher)
                for cell, searcher in waiting
                if self._goes_on(cell) and not searcher.is_finished
            ]
            if waiting and not any(trained):
                self.execution.report("Waiting for other workers", self._done(), 0, Progress(""))
                self.execution.stop.wait(1)

    def _train_batch(self, cell: Cell, searcher: Searcher) -> bool:
        """Train some of a search's trials, and return whether any were to be had."""
        if self._goes_on(cell):
            with self._failing_alone(cell):
                return searcher.train_batch(partial(self._tuning_watcher, cell))
        return False

    def _tuning_watcher(self, cell: Cell, trials: int) -> Watcher:
        return self._watcher(cell, "Tuning", trials * cell.budget.seeds)

    def _train(self, cells: list[Cell], saved: Saved) -> None:
        """Train the final runs of one dataset."""
        slots = [(slot, cell) for cell in cells for slot in self._slots_left(cell, saved)]
        # All models get a split or some seeds before any gets more, so a Stop leaves whole pairs.
        for slot, cell in sorted(slots, key=lambda pair: pair[0].seeds[0]):
            if self._goes_on(cell):
                with self._failing_alone(cell):
                    self._train_slot(cell, slot)

    def _train_slot(self, cell: Cell, slot: Slot) -> None:
        part = cell.part(slot, tuned_values(cell, slot.split, self.execution.folder))
        self.execution.carry_out(part, self._watcher(cell, "Training", len(slot.seeds)))
