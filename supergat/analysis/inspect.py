"""Snapshots of a run's replicas, remembered within a fixed amount of memory."""

from functools import lru_cache
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from supergat.analysis.probe import with_probe
from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.errors import SpecError
from supergat.graph import Graph
from supergat.run import Replica, Run
from supergat.spec import Arm

CACHE_BYTES = 400 * 2**20
CACHE_ENTRIES = 32  # every entry keeps its run alive, so small ones count as this share

Toggles = frozenset[tuple[int, int]]  # node pairs, as (low, high), whose link is cut or added


@lru_cache(maxsize=4)
def _toggled(graph: Graph, toggles: Toggles) -> Graph:
    pairs = np.array(sorted(toggles), np.int64)
    keys = np.setxor1d(graph.edges.astype(np.int64) @ [2**32, 1], pairs @ [2**32, 1])
    return graph.with_edges(np.stack(np.divmod(keys, 2**32), axis=1))


@cached(
    LRUCache(CACHE_BYTES, lambda snapshot: max(snapshot.nbytes, CACHE_BYTES // CACHE_ENTRIES)),
    lock=Lock(),
)
def _snapshot(graph: Graph, replica: Replica, epoch: int | None, toggles: Toggles) -> Snapshot:
    weights = replica.weights if epoch is None else replica.checkpoints[epoch]
    snapshot = take_snapshot(_toggled(graph, toggles) if toggles else graph, replica.arm, weights)
    if epoch is None:
        return snapshot
    if toggles and replica.arm.has_probe:  # a changed edge must not refit the probe
        unchanged = _snapshot(graph, replica, epoch, frozenset())
        return snapshot.with_f_e([np.asarray(layer.f_e) for layer in unchanged.layers])
    return with_probe(snapshot)


def inspect(
    run: Run, arm: Arm, seed: int, epoch: int | None = None, toggles: Toggles = frozenset()
) -> Snapshot:
    """The replica at its kept epoch or at a checkpoint, optionally with some links changed."""
    replica = run.replica(arm, seed)
    if epoch is not None and epoch not in replica.checkpoints:
        raise SpecError(f"{arm.title}, seed {seed}, has no checkpoint at epoch {epoch}.")
    return _snapshot(run.graph, replica, epoch, toggles)


def replay_epochs(run: Run, arms: list[Arm], seed: int) -> list[int]:
    """The checkpoints that all these arms have for the seed."""
    return sorted(set.intersection(*(set(run.replica(arm, seed).checkpoints) for arm in arms)))


def attention_arms(*arms: Arm) -> list[Arm]:
    return [arm for arm in dict.fromkeys(arms) if arm.has_attention]
