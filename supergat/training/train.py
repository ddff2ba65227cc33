"""From a graph and a spec to a finished Run."""

from dataclasses import replace
from importlib.metadata import version
from threading import Event
from typing import TYPE_CHECKING

import numpy as np

from supergat.analysis.measuring import analysed
from supergat.core.errors import StoreError
from supergat.core.graph import Graph
from supergat.data.splits import apply_split
from supergat.runs.divergence import DivergedError
from supergat.runs.model import arms_of
from supergat.runs.names import default_name
from supergat.runs.presets import require_fit
from supergat.runs.progress import MEASURING, PREPARING, Progress, Watcher, ignore
from supergat.runs.run import VERSION, Run, new_id
from supergat.runs.spec import RunSpec
from supergat.store import runs

if TYPE_CHECKING:
    from supergat.training.own.models import OwnModels


def train(
    graph: Graph,
    spec: RunSpec,
    device: str = "auto",
    watch: Watcher = ignore,
    stop: Event | None = None,
    run_id: str | None = None,
    measure: bool = True,
) -> Run:
    """Train the built-in models of a spec, without saving.

    Setting `stop` returns what has been trained so far. The run is then not analysed, as it is not
    without `measure`.
    """
    watch(Progress(PREPARING))
    from supergat.training.engine import routes  # torch loads only when something trains

    require_fit(graph, spec.arms)
    graph = apply_split(graph, spec).judged_by(spec.metric)
    graph.task.require_measurable()
    trainer, replicas, device_words = routes.train(graph, spec, device, watch, stop)
    if not replicas:
        raise DivergedError(trainer.diverged)
    libraries = {name: version(name) for name in ("torch", "numpy", "numba")}
    run = Run(
        id=run_id or new_id(),
        name=default_name(graph, spec),
        graph=graph,
        spec=spec,
        replicas=tuple(replicas),
        device=device_words,
        train_seconds=trainer.seconds,
        stopped=trainer.stopped,
        diverged=tuple(trainer.diverged),
        notes=graph.changes,
        versions={"supergat": VERSION, **libraries},
    )
    if run.stopped or not measure:
        return run
    return _analysed(run, watch)


def _analysed(run: Run, watch: Watcher, stop: Event | None = None) -> Run:
    """Measure a run's attention, while its watcher goes on showing the learning curves."""
    histories = {
        arm: [replica.history for replica in run.replicas_of(arm)] for arm in arms_of(run.models)
    }
    watch(Progress(MEASURING, 1.0, None, run.device, histories))
    return analysed(run, stop)


def completed(run: Run, own: "OwnModels | None", watch: Watcher, stop: Event) -> Run:
    """Analyse a run that has just been trained, and add a user's own models to it."""
    run = _analysed(run, watch)
    if own is None:
        return run
    name = default_name(run.graph, run.trained_spec, own.makers)
    return own.added_to(replace(run, name=name), watch, stop)


def train_and_save(
    graph: Graph,
    spec: RunSpec,
    device: str = "auto",
    watch: Watcher = ignore,
    stop: Event | None = None,
    run_id: str | None = None,
    own: "OwnModels | None" = None,
    truth: np.ndarray | None = None,
) -> tuple[Run, StoreError | None]:
    """Train, save, analyse and add a user's own models, in that order, so that a crash loses least.

    A failed save is returned and not raised, so that the finished run is not lost with it.
    """
    run_id = run_id or new_id()
    stop = stop or Event()
    name = default_name(graph, spec, own.makers if own else ())
    with runs.training_marker(run_id, name, graph.title):
        run = train(graph, spec, device, watch, stop, run_id, measure=False)
        run = replace(run, name=name, truth=truth)
        try:
            # Until a user's models are in it, the run on disk is not the one that was asked for.
            runs.save_run(replace(run, stopped=True) if own else run)
        except StoreError as error:
            unsaved = StoreError(f"The run finished but was not saved. {error}")
            return completed(run, own, watch, stop), unsaved
        if own is None:
            run = _analysed(run, watch, stop)  # a stop leaves this for when the run is opened
            if run.analysed:
                runs.keep_analysis(run, runs.run_folder(run_id))
            return run, None
        run = completed(run, own, watch, stop)
        if runs.keep_analysis(run, runs.run_folder(run_id)):
            return run, None
    cause = "its folder cannot be written"
    return run, StoreError(f"The run was saved without your models, since {cause}.")
