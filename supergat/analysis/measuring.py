"""What a run stores about each replica, so that opening it takes no forward pass.

A recording stores none of this. Its figures are measured when they are wanted.
"""

from dataclasses import replace
from threading import Event

from supergat.analysis.attention.pairs import attention_measures
from supergat.analysis.further import further_names, measure_further
from supergat.analysis.inspect import inspect
from supergat.analysis.probe import with_probe
from supergat.analysis.snapshot import take_snapshot
from supergat.core.cache import remembered
from supergat.core.errors import OutOfMemoryError
from supergat.core.graph import Graph
from supergat.runs.replica import Replica
from supergat.runs.run import Run


def _measured(graph: Graph, replica: Replica) -> Replica:
    """Return a trained replica with its probe, predictions, measures and further results."""
    snapshot = with_probe(take_snapshot(graph, replica.model, replica.weights))
    return replace(
        replica,
        weights=snapshot.weights,
        predictions=snapshot.predictions,
        measures=attention_measures(snapshot),
        aucs=measure_further(snapshot),
    )


@remembered
def _measures_now(run: Run, replica: Replica) -> tuple[dict[str, float], ...]:
    return attention_measures(inspect(run, replica.model, replica.seed))


def measures_of(run: Run, replica: Replica) -> tuple[dict[str, float], ...]:
    """Return a replica's measures of attention, by layer."""
    if replica.measures or not replica.model.has("scores"):
        return replica.measures
    return _measures_now(run, replica)


@remembered
def _further_now(run: Run, replica: Replica) -> dict[str, float]:
    return measure_further(inspect(run, replica.model, replica.seed))


def further_results(run: Run, replica: Replica) -> dict[str, float]:
    """Return a replica's results beyond the run's metric."""
    if replica.aucs or not further_names(run.graph):
        return replica.aucs
    return _further_now(run, replica)


def analysed(run: Run, stop: Event | None = None) -> Run:
    """Return the run with its predictions, probes and measures, or as it is once `stop` is set."""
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
