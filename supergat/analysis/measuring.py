"""What a run stores about each replica, so that opening it takes no forward pass."""

from dataclasses import replace
from threading import Event

import numpy as np

from supergat.analysis.attention.pairs import attention_measures
from supergat.analysis.inspect import inspect
from supergat.analysis.pooling import ranking
from supergat.analysis.probe import with_probe
from supergat.analysis.snapshot import snapshot_of
from supergat.core.cache import remembered
from supergat.core.errors import OutOfMemoryError
from supergat.core.graph import Graph
from supergat.runs.run import Replica, Run


def _measured(graph: Graph, replica: Replica) -> Replica:
    snapshot = with_probe(snapshot_of(graph, replica))
    return replace(
        replica,
        weights=snapshot.weights,
        predictions=snapshot.predictions.astype(np.int16),
        measures=attention_measures(snapshot),
        aucs=ranking.aucs(snapshot),
    )


@remembered
def _measures_now(run: Run, replica: Replica) -> tuple[dict[str, float], ...]:
    return attention_measures(inspect(run, replica.model, replica.seed))


def measures_of(run: Run, replica: Replica) -> tuple[dict[str, float], ...]:
    """By layer. A recording does not store them, so it is measured when they are wanted."""
    if replica.recording and replica.model.has("scores"):
        return _measures_now(run, replica)
    return replica.measures


@remembered
def _aucs_now(run: Run, replica: Replica) -> dict[str, float]:
    return ranking.aucs(inspect(run, replica.model, replica.seed))


def aucs_of(run: Run, replica: Replica) -> dict[str, float]:
    """Likewise a collection's `roc_auc` and `marks_auc`."""
    return _aucs_now(run, replica) if replica.recording and run.graph.collection else replica.aucs


def analysed(run: Run, stop: Event | None = None) -> Run:
    """The run with its predictions, probes and measures; or as it was, once `stop` is set."""
    if run.analysed:
        return run
    replicas = []
    for replica in run.replicas:
        if stop and stop.is_set():
            return run
        try:
            replicas.append(_measured(run.graph, replica))
        except MemoryError:
            raise OutOfMemoryError(
                f"There is not enough memory to measure the attention of run {run.id}."
            ) from None
    return replace(run, replicas=tuple(replicas))
