"""Whole-graph tables of attention, predictions and pooling weights."""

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
    graphs = run.graph.collection
    ids = pd.Index(graphs.places if graphs else run.graph.node_ids)
    recorded = (layer for x in replicas if x.recording for layer in x.recording.layers)
    no_values = {name: np.nan for layer in recorded for name, _ in layer.edge_values}
    for snapshot, own_seed in _passes(run, replicas):
        for number, layer in enumerate(snapshot.layers, start=1):
            source, target = layer.edges.source, layer.edges.target
            ends = {"graph": pd.Index(graphs.names)[graphs.graph_of[target]]} if graphs else {}
            ends |= {"source": ids[source], "target": ids[target]}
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
    graph, graphs = run.graph, run.graph.collection
    names = {"node": graph.node_ids, "name": graph.node_names}
    names = {"graph": graphs.names} if graphs else names
    classes = np.array([*graph.class_names, ""])
    chosen = _chosen(run, model, seed)
    if not (able := [x for x in chosen if x.model.has("predictions")]):
        raise SpecError(left_out("predictions", (x.model for x in chosen)))
    for snapshot, own_seed in _passes(run, able):
        yield pd.DataFrame(
            {
                "model": snapshot.model.name,
                "seed": own_seed,
                **names,
                "split": np.array(SPLIT_NAMES)[graph.task.split],
                "class": classes[graph.task.labels],
                "predicted": classes[snapshot.predictions],
            }
            | {
                f"p({name})": snapshot.probabilities[:, k]
                for k, name in enumerate(graph.class_names)
            }
        )


def pooling_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """A table per replica and pooling step. A model that pools twice adds the column `step`."""
    graphs, chosen = run.graph.graphs, _chosen(run, model, seed)
    if not (able := [x for x in chosen if x.model.has("pooling")]):
        raise SpecError(left_out("pooling", dict.fromkeys(x.model for x in chosen)))
    places = {"graph": pd.Index(graphs.names)[graphs.graph_of], "node": graphs.places}
    marked = False if graphs.marks is None else graphs.marks
    for snapshot, own_seed in _passes(run, able):
        for step, pooling in enumerate(snapshot.poolings, start=1):
            yield pd.DataFrame(
                {"model": snapshot.model.name, "seed": own_seed, **places}
                | {"weight": pooling.weight, "kept": pooling.kept, "marked": marked}
                | ({"step": step} if any(x.model.poolings[1:] for x in able) else {})
            )
