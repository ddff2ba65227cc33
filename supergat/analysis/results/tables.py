"""Accuracy and edge AUC, by model and seed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from supergat.analysis.attention.pairs import training_auc, training_baselines
from supergat.analysis.inspect import inspect
from supergat.analysis.measuring import aucs_of, measures_of
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.runs.model import Model, having
from supergat.runs.run import Replica, Run


def _auc_names(graph: Graph) -> list[str]:
    two_classes = bool(graph.collection) and graph.num_classes == 2
    return ["roc_auc"] * two_classes + ["marks_auc"] * (graph.kind == "marks")


def _results(run: Run, replica: Replica) -> dict[str, object]:
    has_curves = replica.model.has("curves")
    return {
        "model": replica.model.name,
        "seed": replica.seed,
        "test_accuracy": replica.kept("test_accuracy"),
        "val_accuracy": replica.kept("val_accuracy"),
        **{name: aucs_of(run, replica).get(name, np.nan) for name in _auc_names(run.graph)},
        "kept_epoch": replica.kept_epoch if has_curves else np.nan,
        "epochs": len(replica.history) if has_curves else np.nan,
    }


def _trimmed(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """Recordings alone would leave most columns empty."""
    empty = [name for name in table if not name.endswith("accuracy") and table[name].isna().all()]
    return table if having("curves", run.models) else table.drop(columns=empty)


def replica_table(run: Run) -> pd.DataFrame:
    """One row per model and seed, at the kept epoch. Each layer adds columns such as auc_1."""
    rows = []
    for replica in run.replicas:
        measures = layer_columns(measures_of(run, replica))
        rows.append(
            _results(run, replica) | measures | (measures and training_baselines(run.graph))
        )
    return _trimmed(run, pd.DataFrame(rows))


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


def summary_table(run: Run) -> pd.DataFrame:
    """One row per model: means over seeds, and the sample standard deviation of test accuracy."""
    rows = pd.DataFrame(_results(run, x) | _first_layer_aucs(run, x) for x in run.replicas)
    table = (
        rows.groupby("model", sort=False)
        .agg(
            seeds=("seed", "size"),
            test_accuracy=("test_accuracy", "mean"),
            test_accuracy_sd=("test_accuracy", "std"),
            val_accuracy=("val_accuracy", "mean"),
            **{name: (name, "mean") for name in _auc_names(run.graph)},
            edge_auc=("edge_auc", "mean"),
            kept_epoch=("kept_epoch", "mean"),
        )
        .reset_index()
    )
    if having("curves", run.models) or having("scores", run.models):
        probes = [1 in model.probed for model in run.models]
        table = table.assign(phi_is_probe=probes, **training_baselines(run.graph))
    # Last, so that the other columns keep their places in a CSV file.
    matched = rows.groupby("model", sort=False)["edge_auc_matched"].mean().to_numpy()
    return _trimmed(run, table.assign(edge_auc_matched=matched))


def mean_auc(run: Run, model: Model, seeds: Iterable[int], name: str) -> float:
    """Of `roc_auc` or `marks_auc`; NaN where it has none."""
    return float(np.mean([aucs_of(run, run.replica(model, x)).get(name, np.nan) for x in seeds]))


def has_summary(run: Run) -> bool:
    """Recordings of α alone have no figure for it."""
    return bool(summary_table(run).drop(columns=["model", "seeds"]).notna().any(axis=None))
