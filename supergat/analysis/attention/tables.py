"""Whole-graph tables of attention, predictions and pooling weights, in parts to bound memory."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from supergat.analysis.inspect import probed_snapshot
from supergat.analysis.layer import Layer
from supergat.core.errors import SpecError
from supergat.core.split import SPLIT_NAMES
from supergat.runs.model import Ability, left_out
from supergat.runs.replica import Replica
from supergat.runs.run import Run


def _able(replicas: list[Replica], ability: Ability) -> list[Replica]:
    """Return the replicas that have an ability, or raise if none has."""
    able = [replica for replica in replicas if replica.model.has(ability)]
    if not able:
        raise SpecError(left_out(ability, dict.fromkeys(replica.model for replica in replicas)))
    return able


def _e_and_phi(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    """Return e [edge, head] and φ [edge], which are NaN if only α was recorded."""
    if layer.known_score is None:
        unknown = np.broadcast_to(np.float32("nan"), layer.alpha.shape)
        return unknown, unknown[:, 0]
    edges = layer.edges
    phi = layer.phi(edges.source, edges.target).astype(np.float32)
    return layer.e(edges.source, edges.target), phi


def attention_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """Yield a table for each replica, layer and head, over all directed edges and self-loops."""
    replicas = [
        replica for replica in run.chosen_replicas(model, seed) if replica.model.has("attention")
    ]
    if not replicas:
        raise SpecError("None of these models has attention to export.")
    # Every part needs the columns that any recording's edges have.
    no_edge_values = {name: np.nan for replica in replicas for name in replica.edge_value_names}
    for replica in replicas:
        for number, layer in enumerate(probed_snapshot(run.graph, replica).layers, start=1):
            ends = run.graph.examples.edge_columns(layer.edges.source, layer.edges.target)
            e, phi = _e_and_phi(layer)
            for head in range(layer.heads):
                columns = {
                    "model": replica.model.name,
                    "seed": replica.seed,
                    "layer": number,
                    "head": head + 1,
                    **ends,
                    "e": e[:, head],
                    "alpha": layer.alpha[:, head],
                    "phi": phi,
                    **no_edge_values,
                    **layer.edge_values,
                }
                yield pd.DataFrame(columns)


def prediction_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """Yield a table for each replica, with a row for each example."""
    task = run.graph.task
    for replica in _able(run.chosen_replicas(model, seed), "predictions"):
        columns = {
            "model": replica.model.name,
            "seed": replica.seed,
            **task.examples.name_columns(),
            "split": np.array(SPLIT_NAMES)[task.split],
            **task.prediction_columns(probed_snapshot(run.graph, replica).logits),
        }
        yield pd.DataFrame(columns)


def pooling_parts(
    run: Run, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """Yield a table for each replica and pooling step. Pooling twice adds the column `step`."""
    graphs = run.graph.graphs
    replicas = _able(run.chosen_replicas(model, seed), "pooling")
    has_steps = any(len(replica.model.poolings) > 1 for replica in replicas)
    graph_names = pd.Index(graphs.names)[graphs.graph_of]
    for replica in replicas:
        for step, pooling in enumerate(probed_snapshot(run.graph, replica).poolings, start=1):
            columns = {
                "model": replica.model.name,
                "seed": replica.seed,
                "graph": graph_names,
                "node": graphs.places,
                "weight": pooling.weight,
                "kept": pooling.kept,
                "marked": False if graphs.marks is None else graphs.marks,
            }
            if has_steps:
                columns["step"] = step
            yield pd.DataFrame(columns)
