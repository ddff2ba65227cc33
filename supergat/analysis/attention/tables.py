"""Whole-graph tables of attention and predictions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from supergat.analysis.abilities import left_out
from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.core.errors import SpecError
from supergat.core.graph import SPLIT_NAMES
from supergat.runs.run import Recording, Replica, Run
from supergat.runs.spec import arm_named


def _chosen(run: Run, model: str | None, seed: int | None) -> list[Replica | Recording]:
    arms = run.arms if model is None else [arm_named(model, run.arms)]
    results: list[Replica | Recording] = [x for x in run.replicas if seed in (None, x.seed)]
    results += run.recordings
    chosen = [x for x in results if x.arm in arms and seed in (None, *run.seeds)]
    if not chosen:
        raise SpecError(f"This run has no seed {seed}.")
    return chosen


def _passes(run: Run, results: list[Replica | Recording]) -> Iterator[tuple[Snapshot, int]]:
    """With their seeds; a recording stands under the run's first. Replicas' are not cached."""
    for x in results:
        if isinstance(x, Recording):
            yield inspect(run, x.arm, run.seeds[0]), run.seeds[0]
        else:
            yield take_snapshot(run.graph, x.arm, x.weights), x.seed


def attention_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """A table per replica, layer and head, over all directed edges and self-loops."""
    replicas = [replica for replica in _chosen(run, model, seed) if replica.arm.has_attention]
    if not replicas:
        raise SpecError("None of these models has attention to export.")
    ids = pd.Index(run.graph.node_ids)
    for snapshot, own_seed in _passes(run, replicas):
        for number, layer in enumerate(snapshot.layers, start=1):
            source, target = layer.edges.source, layer.edges.target
            ends = {"source": ids[source], "target": ids[target]}
            e = np.broadcast_to(np.float32("nan"), layer.alpha.shape)
            phi = e[:, 0]
            if layer.known_score:
                e, phi = layer.e(source, target), layer.phi(source, target).astype(np.float32)
            for head in range(layer.heads):
                yield pd.DataFrame(
                    {"model": snapshot.arm.name, "seed": own_seed, "layer": number}
                    | {"head": head + 1, **ends}
                    | {"e": e[:, head], "alpha": layer.alpha[:, head], "phi": phi}
                )


def prediction_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    graph = run.graph
    classes = np.array([*graph.class_names, ""])
    chosen = _chosen(run, model, seed)
    if not (able := [x for x in chosen if not x.arm.lacks("predictions")]):
        raise SpecError(left_out("predictions", (x.arm for x in chosen)))
    for snapshot, own_seed in _passes(run, able):
        yield pd.DataFrame(
            {
                "model": snapshot.arm.name,
                "seed": own_seed,
                "node": graph.node_ids,
                "name": graph.node_names,
                "split": np.array(SPLIT_NAMES)[graph.split],
                "class": classes[graph.labels],
                "predicted": classes[snapshot.predictions],
            }
            | {
                f"p({name})": snapshot.probabilities[:, k]
                for k, name in enumerate(graph.class_names)
            }
        )
