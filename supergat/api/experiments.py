"""Experiments, which each train many runs and sum them up."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from supergat.api import door
from supergat.api.interrupts import stop_on_interrupt
from supergat.core.errors import SpecError
from supergat.runs.cell_progress import watching_in_cell

if TYPE_CHECKING:
    from supergat.api.experiment_result import ExperimentResult
    from supergat.experiments.catalogue import Experiment


def _resumed(kind: str, experiment_id: str, others: dict[str, Any]) -> "Experiment":
    """Open a saved experiment, unless it is of another kind or is given new settings."""
    from supergat.experiments.catalogue import Experiment
    from supergat.experiments.kinds import kind_of_command, plan_type_of

    saved = Experiment.open(experiment_id)
    if not isinstance(saved.plan, plan_type_of(kind_of_command(kind))):
        raise SpecError(f"Experiment {saved.id} is no {kind}, but: {saved.plan.title}.")
    given = [name for name, value in others.items() if value is not None]
    if given:
        raise SpecError(
            f"A resumed experiment keeps its settings, so leave out {', '.join(given)}."
        )
    return saved


@door.public(
    seeds=door.whole_number,
    datasets=door.names,
    search=door.searched_names,
    tune=door.count,
    splits=door.count,
    resume=door.text,
    details=door.flag,
)
def experiment(
    kind: str,
    dataset: str | Sequence[str] | None = None,
    *,
    own: Mapping[str, Callable[..., Any]] | None = None,
    size: str = "quick",
    device: str = "auto",
    storage: str | None = None,
    resume: str | None = None,
    details: bool = False,
    **settings: Any,
) -> "ExperimentResult":
    """Run an experiment and save it.

    Ctrl-C keeps the finished parts, and then raises KeyboardInterrupt with the experiment's id. A
    benchmark's cell that fails is named in a warning and left blank.

    Args:
        kind: Its command: "benchmark", "reproduce", "splits", "tune", "sweep", "links",
            "false-edges" or "map".
        dataset: A dataset's name. The first three kinds take several.
        own: Your own models, as `compare` takes them, for all but "links" and "map".
        size: "quick" or "full", which sets the defaults of seeds, epochs and the like.
        device: "auto", "cpu" or "cuda".
        storage: The URL of a database through which several machines share the tuning.
        resume: The id of a saved experiment, to finish or just to open. Give `own` again.
        details: Whether a benchmark's table has the uniform control and the edge AUC.
        **settings: The flags of that command, such as `models`, `seeds`, `epochs` or `tune`.

    Returns:
        The experiment's `id`, `sentence`, `table` and plotly `chart`. Its `export` writes them to
        files, and its `open_run` opens a cell of a benchmark.

    Raises:
        SuperGATError: If a setting cannot be used, or if nothing is left to compare.
    """
    # These load slowly, and `import supergat` does not need them.
    from supergat.api.experiment_result import ExperimentResult
    from supergat.experiments.catalogue import Experiment
    from supergat.experiments.kinds import BENCHMARKS, plan_of_command

    if details and kind not in BENCHMARKS:
        raise SpecError("Only a benchmark has details.")
    if resume:
        saved = _resumed(kind, resume, {"dataset": dataset, **settings}).with_own(own)
    else:
        if storage:
            settings["shared"] = True
        saved = Experiment.create(plan_of_command(kind, dataset, size, own=own, **settings))
    with watching_in_cell() as watch, stop_on_interrupt() as stop:
        saved.execute(device=device, watch=watch, stop=stop, storage=storage, own=own or {})
    if stop.is_set():  # the caller's script or loop must end too
        raise KeyboardInterrupt(f"What is finished is saved. Go on with resume={saved.id!r}.")
    if kind in BENCHMARKS:
        door.warn([saved.plan.missing_note(saved.folder.rows())])
    return ExperimentResult(saved, details)
