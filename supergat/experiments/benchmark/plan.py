"""The benchmark as a kind of experiment, which is carried out and summed up cell by cell."""

from itertools import chain

from supergat.data.catalogue import load_dataset
from supergat.experiments.benchmark.findings import missing_runs
from supergat.experiments.benchmark.report import Report, report_of
from supergat.experiments.benchmark.results import Scores
from supergat.experiments.benchmark.saved import Saved
from supergat.experiments.benchmark.setup import Setup
from supergat.experiments.benchmark.work import Work
from supergat.experiments.execution import Execution
from supergat.store.experiments import Rows


class BenchmarkPlan(Setup):
    """A benchmark's setup, with the means to train it and to report on it."""

    def sorted_out(self, rows: Rows) -> Saved:
        return Saved(rows, self.datasets[0])

    def is_complete(self, saved: dict[str, Rows]) -> bool:
        by_cell = self.sorted_out(list(chain.from_iterable(saved.values())))
        return all(by_cell.of(cell).is_complete(cell) for cell in self.cells)

    def execute(self, execution: Execution) -> None:
        graphs = {name: load_dataset(name) for name in self.dataset_names}
        costs = {name: float(graph.num_nodes + graph.num_edges) for name, graph in graphs.items()}
        Work(self.cells, costs, execution, self.shared).finish()

    def summed_up(self, rows: Rows) -> Report | None:
        return report_of(self, self.sorted_out(rows))

    def missing_note(self, rows: Rows) -> str:
        saved = self.sorted_out(rows)
        return " ".join(missing_runs([Scores(cell, saved.of(cell)) for cell in self.cells]))
