"""Accuracy and edge AUC, by model and seed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from supergat.analysis.attention.pairs import (
    edge_auc,
    sampled_non_edges,
    training_baselines,
)
from supergat.analysis.inspect import inspect
from supergat.core.cache import remembered
from supergat.core.errors import SpecError
from supergat.runs.model import Model, left_out
from supergat.runs.run import Replica, Run


def replica_table(run: Run) -> pd.DataFrame:
    """One row per model and seed, at the kept epoch. Each layer adds columns such as auc_1."""
    if not run.trained:
        raise SpecError(left_out("weights", run.models, "results by seed"))
    return pd.DataFrame(
        {
            "model": replica.model.name,
            "seed": replica.seed,
            "test_accuracy": replica.kept("test_accuracy"),
            "val_accuracy": replica.kept("val_accuracy"),
            "kept_epoch": replica.kept_epoch,
            "epochs": len(replica.history),
            **layer_columns(replica.measures),
            **(training_baselines(run.graph) if replica.measures else {}),
        }
        for replica in run.trained
    )


def layer_columns(layers: Iterable[dict[str, float]]) -> dict[str, float]:
    """Measures by layer as one row of a file."""
    numbered = enumerate(layers, start=1)
    return {f"{name}_{number}": x for number, layer in numbered for name, x in layer.items()}


def layer_rows(table: pd.DataFrame, *measures: str) -> pd.DataFrame:
    """The reverse: a row for each row and layer, with these measures and a `layer` column."""
    numbered = table.rename_axis("row").reset_index()
    return pd.wide_to_long(numbered, list(measures), "row", "layer", sep="_").reset_index()


@remembered
def _recorded_auc(run: Run, model: Model, layer: int) -> float:
    if not model.has("scores") or not len(non_edges := sampled_non_edges(run.graph)):
        return np.nan
    return edge_auc(inspect(run, model, run.seeds[0]).layer(layer), run.graph.edges, non_edges)


def auc_of(run: Run, model: Model, seed: int, layer: int) -> float:
    """Edge AUC, or NaN where the model or the graph cannot give it."""
    replica = run.replica(model, seed)
    return _recorded_auc(run, model, layer) if replica.recording else replica.measure("auc", layer)


def _recorded_row(run: Run, replica: Replica) -> dict[str, object]:
    model, accuracies = replica.model, ("test_accuracy", "val_accuracy")
    row = {"model": model.name, **{name: replica.kept(name) for name in accuracies}}
    if np.isnan(auc := auc_of(run, model, replica.seed, 1)):
        return row
    return (
        row | {"edge_auc": auc, "phi_is_probe": 1 in model.probed} | training_baselines(run.graph)
    )


def summary_table(run: Run) -> pd.DataFrame:
    """One row per model: means over seeds, and the sample standard deviation of test accuracy.
    A recorded model has the figures of its one pass."""
    recorded = pd.DataFrame(_recorded_row(run, x) for x in run.replicas if x.recording)
    if not run.trained:
        return recorded
    rows = replica_table(run).assign(auc=[replica.measure("auc") for replica in run.trained])
    table = (
        rows.groupby("model", sort=False)
        .agg(
            seeds=("seed", "size"),
            test_accuracy=("test_accuracy", "mean"),
            test_accuracy_sd=("test_accuracy", "std"),
            val_accuracy=("val_accuracy", "mean"),
            edge_auc=("auc", "mean"),
            kept_epoch=("kept_epoch", "mean"),
        )
        .reset_index()
    )
    probes = [1 in run.model(name).probed for name in table["model"]]
    table = table.assign(phi_is_probe=probes, **training_baselines(run.graph))
    return pd.concat([table, recorded], ignore_index=True) if len(recorded) else table


def has_summary(run: Run) -> bool:
    """Recordings of α alone have no figure for it."""
    return bool(run.trained) or bool(
        summary_table(run).drop(columns="model").notna().any(axis=None)
    )
