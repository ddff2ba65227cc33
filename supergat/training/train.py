"""From a graph and a spec to a finished Run."""

from collections.abc import Callable
from importlib.metadata import version
from threading import Event

from supergat.analysis.measuring import analysed
from supergat.core.errors import StoreError
from supergat.core.graph import Graph
from supergat.data.splits import apply_split
from supergat.runs.model import arms_of
from supergat.runs.names import default_name
from supergat.runs.presets import require_fit
from supergat.runs.progress import MEASURING, PREPARING, Progress, Watcher, ignore
from supergat.runs.run import VERSION, DivergedError, Run, new_id
from supergat.runs.spec import RunSpec
from supergat.store import runs


def train(
    graph: Graph,
    spec: RunSpec,
    device: str = "auto",
    watch: Watcher = ignore,
    stop: Event | None = None,
    run_id: str | None = None,
    measure: bool = True,
) -> Run:
    """Train without saving. Setting `stop` returns what has been trained so far, not analysed."""
    watch(Progress(PREPARING))
    from supergat.training.engine import routes  # torch loads only when something trains

    require_fit(graph, spec.arms)
    graph = apply_split(graph, spec)
    trainer, replicas, description = routes.train(graph, spec, device, watch, stop)
    if not replicas:
        raise DivergedError(trainer.diverged)
    run = Run(
        id=run_id or new_id(),
        name=default_name(graph, spec),
        graph=graph,
        spec=spec,
        replicas=tuple(replicas),
        device=description,
        train_seconds=trainer.seconds,
        stopped=trainer.stopped,
        diverged=tuple(trainer.diverged),
        notes=graph.changes,
        versions={"supergat": VERSION}
        | {name: version(name) for name in ("torch", "numpy", "numba")},
    )
    return _analysed(run, watch) if measure and not run.stopped else run


def _analysed(run: Run, watch: Watcher, stop: Event | None = None) -> Run:
    histories = {
        x: [replica.history for replica in run.replicas_of(x)] for x in arms_of(run.models)
    }
    watch(Progress(MEASURING, 1.0, None, run.device, histories))
    return analysed(run, stop)


def train_and_save(
    graph: Graph,
    spec: RunSpec,
    device: str = "auto",
    watch: Watcher = ignore,
    stop: Event | None = None,
    run_id: str | None = None,
    extend: Callable[[Run], Run] = lambda run: run,
) -> tuple[Run, StoreError | None]:
    """The run is saved before its analysis, which `stop` leaves for when it is opened, and before
    `extend` adds a user's models. A failed save is returned, not raised, so that the finished run
    is not lost with it."""
    run_id = run_id or new_id()
    with runs.training_marker(run_id, default_name(graph, spec), graph.title):
        run = train(graph, spec, device, watch, stop, run_id, measure=False)
        try:
            runs.save_run(run)
        except StoreError as error:
            unsaved = StoreError(f"The run finished but was not saved. {error}")
            return extend(_analysed(run, watch)), unsaved
        whole = extend(run := _analysed(run, watch, stop))
        kept = run.analysed and runs.keep_analysis(whole, runs.run_folder(run_id))
    lost = StoreError("The run was saved without your models, since its folder cannot be written.")
    return whole, None if kept or whole is run else lost
