"""Turning a cell of a saved benchmark into a saved run."""

from threading import Event

from supergat.core.errors import SpecError
from supergat.data.catalogue import load_dataset
from supergat.experiments.benchmark.opening import Opening
from supergat.experiments.benchmark.plan import BenchmarkPlan
from supergat.experiments.catalogue import Experiment
from supergat.experiments.gathering import save_once
from supergat.runs.progress import Watcher, ignore
from supergat.runs.run import Run
from supergat.training.train import train_and_save


def opening_of(experiment: Experiment, dataset: str, model: str, split: int = 0) -> Opening:
    """Find a cell of a saved benchmark, or raise an error that says why it cannot be opened."""
    if not isinstance(experiment.plan, BenchmarkPlan):
        raise SpecError("Only a benchmark has cells to open.")
    return Opening.of(experiment.plan, experiment.folder, dataset, model, split)


def cell_run(
    experiment: Experiment,
    dataset: str,
    model: str,
    split: int = 0,
    device: str = "auto",
    watch: Watcher = ignore,
    stop: Event | None = None,
) -> Run:
    """Return a cell as a saved run. If its weights were not kept, train it again."""
    opening = opening_of(experiment, dataset, model, split)
    if opening.has_weights:
        return save_once(opening.run())
    experiment.require_same_graphs()
    graph = load_dataset(opening.cell.dataset)
    run, unsaved = train_and_save(graph, opening.spec(), device, watch, stop)
    if unsaved:
        raise unsaved
    return run
