"""A run's results and edge AUCs, by model and seed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from supergat.analysis.attention.pairs import training_auc, training_baselines
from supergat.analysis.further import further_names
from supergat.analysis.inspect import inspect
from supergat.analysis.measuring import further_results, measures_of
from supergat.core.cache import remembered
from supergat.runs.model import Model, having
from supergat.runs.replica import Replica
from supergat.runs.run import Run


def _results(run: Run, replica: Replica) -> dict[str, object]:
    """Return one replica's row of results at its kept epoch."""
    row: dict[str, object] = {"model": replica.model.name, "seed": replica.seed}
    for metric in run.graph.task.metrics:
        for column in (metric.test_column, metric.validation_column):
            row[column] = replica.kept(column)
    further = further_results(run, replica)
    for name in further_names(run.graph):
        row[name] = further.get(name, np.nan)
    if replica.model.has("curves"):
        return row | {"kept_epoch": replica.kept_epoch, "epochs": len(replica.history)}
    return row | {"kept_epoch": np.nan, "epochs": np.nan}


def _trimmed(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """Drop the empty columns of a run of recordings alone, which would be most of them."""
    if having("curves", run.models):
        return table
    always = [column for metric in run.graph.task.metrics for column in metric.columns]
    empty = [name for name in table if name not in always and table[name].isna().all()]
    return table.drop(columns=empty)


def replica_table(run: Run) -> pd.DataFrame:
    """Return a row for each model and seed. Each layer adds columns such as auc_1."""
    rows = []
    for replica in run.replicas:
        row = _results(run, replica)
        measures = layer_columns(measures_of(run, replica))
        if measures:
            row |= measures
            row |= training_baselines(run.graph)
        rows.append(row)
    return _trimmed(run, pd.DataFrame(rows))


def layer_columns(layers: Iterable[dict[str, float]]) -> dict[str, float]:
    """Turn measures by layer into one row, whose names end in their layer's number."""
    return {
        f"{name}_{number}": value
        for number, measures in enumerate(layers, start=1)
        for name, value in measures.items()
    }


def layer_rows(table: pd.DataFrame, *measures: str) -> pd.DataFrame:
    """Undo `layer_columns`: return a row for each row and layer, with a `layer` column."""
    numbered = table.rename_axis("row").reset_index()
    return pd.wide_to_long(numbered, list(measures), "row", "layer", sep="_").reset_index()


@remembered
def _measured_auc(run: Run, model: Model, seed: int, layer: int, matched: bool) -> float:
    return training_auc(inspect(run, model, seed).layer(layer), matched)


def auc_of(run: Run, model: Model, seed: int, layer: int, matched: bool = False) -> float:
    """Return the edge AUC, or NaN where the model or the graph cannot give it."""
    stored = run.replica(model, seed).measure("auc_matched" if matched else "auc", layer)
    if not np.isnan(stored) or not model.has("scores"):
        return stored
    return _measured_auc(run, model, seed, layer, matched)  # recordings and older runs lack it


def summary_table(run: Run) -> pd.DataFrame:
    """Return a row for each model: means over seeds, and each test metric's standard deviation."""
    rows = []
    for replica in run.replicas:
        row = _results(run, replica)
        row["edge_auc"] = auc_of(run, replica.model, replica.seed, 1)
        row["edge_auc_matched"] = auc_of(run, replica.model, replica.seed, 1, matched=True)
        rows.append(row)
    by_model = pd.DataFrame(rows).groupby("model", sort=False)
    table = pd.DataFrame({"seeds": by_model.size()})
    for metric in run.graph.task.metrics:
        table[metric.test_column] = by_model[metric.test_column].mean()
        table[f"{metric.test_column}_sd"] = by_model[metric.test_column].std()
        table[metric.validation_column] = by_model[metric.validation_column].mean()
    for name in (*further_names(run.graph), "edge_auc", "kept_epoch"):
        table[name] = by_model[name].mean()
    if having("curves", run.models) or having("scores", run.models):
        table["phi_is_probe"] = [1 in model.probed for model in run.models]
        table = table.assign(**training_baselines(run.graph))
    # Last, so that the other columns keep their places in a CSV file.
    table["edge_auc_matched"] = by_model["edge_auc_matched"].mean()
    return _trimmed(run, table.reset_index())


def mean_auc(run: Run, model: Model, seeds: Iterable[int], name: str) -> float:
    """Return the mean over seeds of one of the `further_names`, or NaN if the model has none."""
    by_seed = [further_results(run, run.replica(model, seed)).get(name, np.nan) for seed in seeds]
    return float(np.mean(by_seed))


def has_summary(run: Run) -> bool:
    """Tell whether the summary has any figure, which it has not for recordings of α alone."""
    figures = summary_table(run).drop(columns=["model", "seeds"])
    return bool(figures.notna().any(axis=None))
