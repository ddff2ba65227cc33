"""Whole-graph tables of attention and predictions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Snapshot, snapshot_of
from supergat.core.errors import SpecError
from supergat.core.task import SPLIT_NAMES
from supergat.runs.model import left_out
from supergat.runs.run import Replica, Run


def _chosen(run: Run, model: str | None, seed: int | None) -> list[Replica]:
    own = run.replicas if model is None else run.replicas_of(run.model(model))
    chosen = [x for x in own if seed in (None, x.seed) or not x.model.has("seeds")]
    if not chosen or seed not in (None, *run.seeds):
        raise SpecError(f"This run has no seed {seed}.")
    return chosen


def _passes(run: Run, replicas: list[Replica]) -> Iterator[tuple[Snapshot, int]]:
    """With their seeds. Only a recording's probes are worth a place in the cache."""
    for x in replicas:
        yield inspect(run, x.model, x.seed) if x.recording else snapshot_of(run.graph, x), x.seed


def attention_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """A table per replica, layer and head, over all directed edges and self-loops."""
    replicas = [replica for replica in _chosen(run, model, seed) if replica.model.has("attention")]
    if not replicas:
        raise SpecError("None of these models has attention to export.")
    ids = pd.Index(run.graph.node_ids)
    recorded = (layer for x in replicas if x.recording for layer in x.recording.layers)
    no_values = {name: np.nan for layer in recorded for name, _ in layer.edge_values}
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
                    {"model": snapshot.model.name, "seed": own_seed, "layer": number}
                    | {"head": head + 1, **ends}
                    | {"e": e[:, head], "alpha": layer.alpha[:, head], "phi": phi}
                    | (no_values | layer.edge_values)
                )


def prediction_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    graph = run.graph
    classes = np.array([*graph.class_names, ""])
    chosen = _chosen(run, model, seed)
    if not (able := [x for x in chosen if x.model.has("predictions")]):
        raise SpecError(left_out("predictions", (x.model for x in chosen)))
    for snapshot, own_seed in _passes(run, able):
        yield pd.DataFrame(
            {
                "model": snapshot.model.name,
                "seed": own_seed,
                "node": graph.node_ids,
                "name": graph.node_names,
                "split": np.array(SPLIT_NAMES)[graph.split],
                "class": classes[graph.task.labels],
                "predicted": classes[snapshot.predictions],
            }
            | {
                f"p({name})": snapshot.probabilities[:, k]
                for k, name in enumerate(graph.class_names)
            }
        )
