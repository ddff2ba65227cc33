"""Experiments, which each train many runs and sum them up."""

from collections.abc import Sequence
from typing import Any

from supergat.api import door
from supergat.core.errors import StoreError
from supergat.present.export.notebook import ExperimentResult
from supergat.runs.cell_progress import watching_in_cell


@door.public(seeds=door.whole_number, datasets=door.names)
def experiment(
    kind: str,
    dataset: str | Sequence[str] | None = None,
    *,
    size: str = "quick",
    device: str = "auto",
    storage: str | None = None,
    **settings: Any,
) -> ExperimentResult:
    """Run an experiment and save it.

    Args:
        kind: Its command: "reproduce", "tune", "sweep", "splits", "links", "false-edges" or "map".
        dataset: A dataset's name. "reproduce" takes several, or none for the paper's three.
        size: "quick" or "full", which sets the defaults of seeds, epochs and the like.
        device: "auto", "cpu" or "cuda".
        storage: For "tune", the URL of a database through which several machines share the work.
        **settings: The flags of that command, such as `seeds`, `epochs`, `parameter` or `values`.

    Returns:
        The experiment's `id`, its `sentence`, its `table` and its plotly `chart`.

    Raises:
        SuperGATError: If a setting cannot be used, or if nothing is left to compare.
    """
    from supergat.experiments.catalogue import Experiment, plan_of_command  # Optuna loads slowly
    from supergat.present.charts.of_experiments import experiment_chart

    if storage:
        settings["shared"] = True
    saved = Experiment.create(plan_of_command(kind, dataset, size, **settings))
    with watching_in_cell() as watch:
        saved.execute(device=device, watch=watch, storage=storage)
    outcome = saved.outcome()
    if outcome is None:
        raise StoreError(f"Experiment {saved.id} has no results yet.")
    chart = experiment_chart(saved.plan, outcome.table)
    return ExperimentResult(saved.id, outcome.sentence, outcome.table, chart)
