"""Snapshots of a run's replicas and recordings."""

import numpy as np

from supergat.analysis.probe import with_probe
from supergat.analysis.snapshot import Snapshot, recorded_snapshot, take_snapshot
from supergat.core.cache import remembered
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.models.arm import Arm
from supergat.runs.run import Recording, Replica, Run

Edits = frozenset[tuple[int, int]]  # node pairs, as (low, high), whose link is cut or added


@remembered
def edited(graph: Graph, edits: Edits) -> Graph:
    if not edits:
        return graph
    pairs = np.array(sorted(edits), np.int64)
    keys = np.setxor1d(graph.edges.astype(np.int64) @ [2**32, 1], pairs @ [2**32, 1])
    return graph.with_edges(np.stack(np.divmod(keys, 2**32), axis=1))


@remembered
def _snapshot(graph: Graph, replica: Replica, epoch: int | None, edits: Edits) -> Snapshot:
    if edits:
        return _snapshot(graph, replica, epoch, frozenset()).again(edited(graph, edits))
    if epoch is None:
        return take_snapshot(graph, replica.arm, replica.weights)
    return with_probe(take_snapshot(graph, replica.arm, replica.checkpoints[epoch]))


@remembered
def _recorded(graph: Graph, recording: Recording) -> Snapshot:
    return with_probe(recorded_snapshot(graph, recording))


def inspect(
    run: Run, arm: Arm, seed: int, epoch: int | None = None, edits: Edits = frozenset()
) -> Snapshot:
    """The replica at its kept epoch or at a checkpoint, optionally with some links changed."""
    if isinstance(result := run.result(arm, seed), Recording) and epoch is None and not edits:
        return _recorded(run.graph, result)
    replica = run.replica(arm, seed)
    if epoch is not None and epoch not in replica.checkpoints:
        raise SpecError(f"{arm.title}, seed {seed}, has no checkpoint at epoch {epoch}.")
    return _snapshot(run.graph, replica, epoch, edits)


def replay_epochs(run: Run, arms: list[Arm], seed: int) -> list[int]:
    """The checkpoints that all these arms have for the seed."""
    if not arms or any(arm.recorded for arm in arms):
        return []
    return sorted(set.intersection(*(set(run.replica(arm, seed).checkpoints) for arm in arms)))


def attention_arms(*arms: Arm) -> list[Arm]:
    return [arm for arm in dict.fromkeys(arms) if arm.has_attention]
