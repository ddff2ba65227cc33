"""Snapshots of a run's replicas and recordings."""

import numpy as np

from supergat.analysis.probe import with_probe
from supergat.analysis.snapshot import Snapshot, snapshot_of, take_snapshot
from supergat.core.cache import remembered
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.runs.model import Model
from supergat.runs.replica import Replica
from supergat.runs.run import Run

Edits = frozenset[tuple[int, int]]  # node pairs, as (low, high), whose link is cut or added


@remembered
def edited(graph: Graph, edits: Edits) -> Graph:
    """Return the graph with each of these pairs unlinked if it is linked, and else linked."""
    if not edits:
        return graph
    as_key = [2**32, 1]  # a product with this gives each pair one number
    pairs = np.array(sorted(edits), np.int64)
    keys = np.setxor1d(graph.edges.astype(np.int64) @ as_key, pairs @ as_key)
    return graph.with_edges(np.stack(np.divmod(keys, 2**32), axis=1))


def probed_snapshot(graph: Graph, replica: Replica) -> Snapshot:
    """Return a replica's pass at its kept epoch, with φ in every layer. It is not remembered."""
    snapshot = snapshot_of(graph, replica)
    # A built-in model's probe is among its stored weights.
    return snapshot if replica.weights else with_probe(snapshot)


@remembered
def _snapshot(graph: Graph, replica: Replica, epoch: int | None, edits: Edits) -> Snapshot:
    if edits:
        return _snapshot(graph, replica, epoch, frozenset()).on_graph(edited(graph, edits))
    if epoch is not None:
        return with_probe(take_snapshot(graph, replica.model, replica.checkpoints[epoch]))
    return probed_snapshot(graph, replica)


def inspect(
    run: Run, model: Model, seed: int, epoch: int | None = None, edits: Edits = frozenset()
) -> Snapshot:
    """Return a replica's pass at its kept epoch or at a checkpoint, with any links changed."""
    replica = run.replica(model, seed)
    if epoch is not None and epoch not in replica.checkpoints:
        raise SpecError(f"{model.title}, seed {seed}, has no checkpoint at epoch {epoch}.")
    return _snapshot(run.graph, replica, epoch, edits)


def replay_epochs(run: Run, models: list[Model], seed: int) -> list[int]:
    """Return the checkpoints that all these models have for the seed."""
    epochs = [set(run.replica(model, seed).checkpoints) for model in models]
    return sorted(set.intersection(*epochs)) if epochs else []
