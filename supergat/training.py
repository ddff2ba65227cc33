"""From a graph and a spec to a finished Run."""

from dataclasses import replace
from importlib.metadata import version
from threading import Event

import numpy as np

from supergat.analysis.pairs import attention_measures
from supergat.analysis.probe import with_probe
from supergat.analysis.snapshot import take_snapshot
from supergat.data.splits import apply_split
from supergat.errors import StoreError
from supergat.graph import Graph
from supergat.progress import MEASURING, PREPARING, Progress, Watcher, ignore
from supergat.run import VERSION, DivergedError, Replica, Run, new_id, now
from supergat.spec import RunSpec
from supergat.store import runs


def _measured(graph: Graph, replica: Replica) -> Replica:
    """Add what pages need for every seed, so that opening a run takes no forward pass."""
    snapshot = with_probe(take_snapshot(graph, replica.arm, replica.weights))
    return replace(
        replica,
        weights=snapshot.weights,
        predictions=snapshot.predictions.astype(np.int16),
        measures=attention_measures(snapshot),
    )


def default_name(graph: Graph, spec: RunSpec) -> str:
    supervised = next((arm for arm in spec.arms if arm.model_info.supervised), None)
    return graph.title + (f", λ_E {supervised.lambda_e:g}" if supervised else "")


def train(
    graph: Graph,
    spec: RunSpec,
    device: str = "auto",
    watch: Watcher = ignore,
    stop: Event | None = None,
    run_id: str | None = None,
    measure: bool = True,
) -> Run:
    """Train without saving. Setting `stop` returns what has been trained so far."""
    watch(Progress(PREPARING))
    from supergat.engine import devices  # torch loads only when something trains
    from supergat.engine.loop import Trainer

    graph = apply_split(graph, spec)
    trainer = Trainer(graph, spec, devices.choose_device(device))
    replicas, description = trainer.train(watch, stop), devices.describe(trainer.device)
    if not replicas:
        raise DivergedError(trainer.diverged)
    if measure:
        histories = {arm: [r.history for r in replicas if r.arm == arm] for arm in spec.arms}
        watch(Progress(MEASURING, 1.0, None, description, histories))
        replicas = [_measured(graph, replica) for replica in replicas]
    return Run(
        id=run_id or new_id(),
        name=default_name(graph, spec),
        created=now(),
        graph=graph,
        spec=spec,
        replicas=tuple(replicas),
        device=description,
        train_seconds=trainer.seconds,
        stopped=trainer.stopped,
        diverged=tuple(trainer.diverged),
        versions={"supergat": VERSION}
        | {name: version(name) for name in ("torch", "numpy", "numba")},
    )


def train_and_save(
    graph: Graph,
    spec: RunSpec,
    device: str = "auto",
    watch: Watcher = ignore,
    stop: Event | None = None,
    run_id: str | None = None,
) -> tuple[Run, StoreError | None]:
    """A failed save is returned, not raised, so that the finished run is not lost with it."""
    run_id = run_id or new_id()
    with runs.training_marker(run_id, default_name(graph, spec), graph.title):
        run = train(graph, spec, device, watch, stop, run_id)
        try:
            runs.save_run(run)
        except StoreError as error:
            return run, StoreError(f"The run finished but was not saved. {error}")
    return run, None
