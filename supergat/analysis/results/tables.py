"""Accuracy and edge AUC, by model and seed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from supergat.analysis.attention.pairs import (
    training_auc,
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
def _measured_auc(run: Run, model: Model, seed: int, layer: int, matched: bool) -> float:
    return training_auc(inspect(run, model, seed).layer(layer), matched)


def auc_of(run: Run, model: Model, seed: int, layer: int, matched: bool = False) -> float:
    """Edge AUC, or NaN where the model or the graph cannot give it. It is measured now if the run
    does not store it, as recordings and older runs do not."""
    measures, name = run.replica(model, seed).measures, "auc_matched" if matched else "auc"
    if layer <= len(measures) and name in measures[layer - 1]:
        return measures[layer - 1][name]
    if not model.has("scores"):
        return np.nan
    return _measured_auc(run, model, seed, layer, matched)


def _first_layer_aucs(run: Run, replica: Replica) -> dict[str, float]:
    names = {"edge_auc": False, "edge_auc_matched": True}
    return {x: auc_of(run, replica.model, replica.seed, 1, matched) for x, matched in names.items()}


def _recorded_row(run: Run, replica: Replica) -> dict[str, object]:
    model, accuracies = replica.model, ("test_accuracy", "val_accuracy")
    row = {"model": model.name, **{name: replica.kept(name) for name in accuracies}}
    if np.isnan((aucs := _first_layer_aucs(run, replica))["edge_auc"]):
        return row
    return row | aucs | {"phi_is_probe": 1 in model.probed} | training_baselines(run.graph)


def summary_table(run: Run) -> pd.DataFrame:
    """One row per model: means over seeds, and the sample standard deviation of test accuracy.
    A recorded model has the figures of its one pass."""
    recorded = pd.DataFrame(_recorded_row(run, x) for x in run.replicas if x.recording)
    if not run.trained:
        return recorded
    rows = replica_table(run).join(pd.DataFrame(_first_layer_aucs(run, x) for x in run.trained))
    table = (
        rows.groupby("model", sort=False)
        .agg(
            seeds=("seed", "size"),
            test_accuracy=("test_accuracy", "mean"),
            test_accuracy_sd=("test_accuracy", "std"),
            val_accuracy=("val_accuracy", "mean"),
            edge_auc=("edge_auc", "mean"),
            edge_auc_matched=("edge_auc_matched", "mean"),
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
