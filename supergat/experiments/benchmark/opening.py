"""Opening a cell of a benchmark as a run, beside its twin and the baseline."""

from dataclasses import dataclass, replace

from supergat.core.errors import SpecError, StoreError
from supergat.experiments.benchmark.cells import Cell
from supergat.experiments.benchmark.plan import BenchmarkPlan
from supergat.experiments.benchmark.work import tuned_values
from supergat.experiments.gathering import gathered
from supergat.runs.run import Run
from supergat.runs.spec import RunSpec
from supergat.store.experiments import ExperimentFolder


@dataclass(frozen=True)
class Opening:
    """One cell on one split, and the cells that it is compared with."""

    plan: BenchmarkPlan
    folder: ExperimentFolder
    cell: Cell
    split: int
    cells: list[Cell]  # those of the baseline, the cell and its twin that have results

    @classmethod
    def of(
        cls, plan: BenchmarkPlan, folder: ExperimentFolder, dataset: str, model: str, split: int = 0
    ) -> "Opening":
        """Find a cell, or raise an error that says why it cannot be opened."""
        cell = plan.cell(dataset, model)
        if not 0 <= split < cell.design.splits:
            raise SpecError(f"The splits go from 0 to {cell.design.splits - 1}, not {split}.")
        saved = plan.sorted_out(folder.rows())
        names = dict.fromkeys(name for name in (plan.baseline_name, cell.name, cell.twin) if name)
        cells = [plan.cell(cell.dataset, name) for name in names]
        trained = [
            each for each in cells if any(row["split"] == split for row in saved.of(each).results)
        ]
        if cell not in trained:
            cause = saved.of(cell).failure.removesuffix(".") or "it has no results yet"
            raise StoreError(f"{cell.entrant.title} on {dataset} cannot be opened: {cause}.")
        return cls(plan, folder, cell, split, trained)

    @property
    def other(self) -> Cell:
        """The cell to show beside it: its twin, or else the baseline."""
        twins = [cell for cell in self.cells if cell.name == self.cell.twin]
        return twins[0] if twins else self.cells[0]

    def _key(self, cell: Cell) -> str:
        return cell.part_key(cell.first_slot(self.split))

    @property
    def has_weights(self) -> bool:
        """Whether its runs were kept. The examples and older experiments have their rows alone."""
        return all(self.folder.has_run(self._key(cell)) for cell in self.cells)

    def run(self) -> Run:
        """Return the run, from the weights and recordings that were kept."""
        run = gathered({cell.name: self.folder.run(self._key(cell)) for cell in self.cells})
        # A cell that is trained later joins the run, which then needs another id.
        run_id = f"{self.folder.id}-{self.cell.key}-{self.split}-{len(self.cells)}"
        name = f"{run.graph.title}: {self.cell.entrant.title}"
        if self.cell.design.splits > 1:
            name += f", split {self.split}"
        if len(run.seeds) < self.cell.seeds:
            name += f", first {len(run.seeds)} seeds"
        return replace(run, id=run_id, name=name)

    def spec(self) -> RunSpec:
        """Return what trains the built-in models of that run again."""
        if self.cell.entrant.own:
            raise StoreError(
                f"The recording of {self.cell.name} is lost. Resume the benchmark with that model."
            )
        slot = self.cell.first_slot(self.split)
        arms = [
            cell.entrant.changed(**tuned_values(cell, self.split, self.folder)).arm
            for cell in self.cells
            if not cell.entrant.own
        ]
        return self.cell.spec.changed(arms=arms, seeds=slot.seeds, split_number=self.split)
