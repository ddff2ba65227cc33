"""Whole-graph tables of attention and predictions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from supergat.analysis.snapshot import take_snapshot
from supergat.errors import SpecError
from supergat.graph import SPLIT_NAMES
from supergat.run import Replica, Run


def _chosen(run: Run, model: str | None, seed: int | None) -> list[Replica]:
    arms = run.arms if model is None else [run.spec.arm(model)]
    chosen = [x for x in run.replicas if x.arm in arms and seed in (None, x.seed)]
    if not chosen:
        raise SpecError(f"This run has no seed {seed}.")
    return chosen


def attention_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """A table per replica, layer and head, over all directed edges and self-loops."""
    replicas = [replica for replica in _chosen(run, model, seed) if replica.arm.has_attention]
    if not replicas:
        raise SpecError("None of these models has attention to export.")
    ids = pd.Index(run.graph.node_ids)
    for replica in replicas:
        layers = take_snapshot(run.graph, replica.arm, replica.weights).layers
        for number, layer in enumerate(layers, start=1):
            source, target = layer.edges.source, layer.edges.target
            ends = {"source": ids[source], "target": ids[target]}
            e, phi = layer.e(source, target), layer.phi(source, target).astype(np.float32)
            for head in range(layer.heads):
                yield pd.DataFrame(
                    {"model": replica.arm.name, "seed": replica.seed, "layer": number}
                    | {"head": head + 1, **ends}
                    | {"e": e[:, head], "alpha": layer.alpha[:, head], "phi": phi}
                )


def prediction_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    graph = run.graph
    classes = np.array([*graph.class_names, ""])
    for replica in _chosen(run, model, seed):
        snapshot = take_snapshot(graph, replica.arm, replica.weights)
        yield pd.DataFrame(
            {
                "model": replica.arm.name,
                "seed": replica.seed,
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
