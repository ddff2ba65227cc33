"""Edges against sampled non-edges: the paper's Figure 2 and how well φ tells them apart."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.baselines import degree_product, feature_cosine
from supergat.analysis.layer import Layer, of_head
from supergat.analysis.snapshot import Snapshot
from supergat.core.cache import remembered
from supergat.core.edges import both_directions
from supergat.core.graph import Graph
from supergat.models.samplers import degree, uniform
from supergat.runs.listed import Listed

MOST_OUTLIERS_DRAWN = 150
BASELINES = {"degree_auc": degree_product, "cosine_auc": feature_cosine}
BASELINE_TITLES = {"degree_auc": "degree product", "cosine_auc": "feature cosine"}
MATCHED = "Degree-matched"  # the third group of pairs
ROC_GRID = np.linspace(0, 1, 101)


@remembered
def sampled_non_edges(graph: Graph, matched: bool = False) -> np.ndarray:
    """Return as many non-edges as there are edges, [pair, 2], alike for every model and seed.

    The ends of `matched` ones have the degrees that the ends of edges have.
    """
    sampler = degree if matched else uniform
    return sampler.non_edges(graph).sample(graph.num_edges, seed=0)


def _non_edges(layer: Layer, matched: bool) -> np.ndarray:
    """Return the non-edges against which a layer is judged."""
    score = layer.known_score
    if isinstance(score, Listed):  # it knows only the sample that was drawn when it was recorded
        return score.matched if matched else score.random
    return sampled_non_edges(layer.graph, matched)


def _symmetric(pairs: np.ndarray, value: Callable[..., np.ndarray]) -> np.ndarray:
    """Return each pair's mean of a value over its two directions."""
    return value(*both_directions(pairs)).reshape(2, -1).mean(axis=0, dtype=np.float64)


def pair_values(layer: Layer, quantity: str, head: int | None = None) -> dict[str, np.ndarray]:
    """Return e or φ on edges and on both kinds of non-edge, averaged over the two directions.

    α exists only on edges and self-loops, so those are its two groups, as a ratio to uniform.
    """
    if quantity == "alpha":
        ratio = layer.ratio(head)
        looped = layer.edges.source == layer.edges.target
        return {"Edges": ratio[~looped], "Self-loops": ratio[looped]}

    def value(source: np.ndarray, target: np.ndarray) -> np.ndarray:
        if quantity == "phi":
            return layer.phi(source, target)
        return of_head(layer.e(source, target), head)

    groups = {
        "Edges": layer.graph.edges,
        "Non-edges": _non_edges(layer, matched=False),
        MATCHED: _non_edges(layer, matched=True),
    }
    return {name: _symmetric(pairs, value) for name, pairs in groups.items()}


def box_statistics(values: np.ndarray) -> dict[str, Any]:
    """Return Tukey's box. For drawing, outliers are thinned by rank, but both extremes stay."""
    q1, median, q3 = np.percentile(values, [25, 50, 75])
    inside = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
    outliers = np.sort(values[~inside])
    drawn = np.linspace(0, len(outliers) - 1, min(len(outliers), MOST_OUTLIERS_DRAWN))
    return {
        "count": len(values),
        "mean": values.mean(),
        "low": values[inside].min(),
        "q1": q1,
        "median": median,
        "q3": q3,
        "high": values[inside].max(),
        "outlier_share": len(outliers) / len(values),
        "is_thinned": len(drawn) < len(outliers),
        "outliers": outliers[drawn.round().astype(int)].tolist(),
    }


def box_table(
    snapshots: list[Snapshot], layer: int, quantity: str = "e", head: int | None = None
) -> pd.DataFrame:
    """Return a box for each model and group of pairs."""
    rows = [
        {"model": snapshot.model, "group": group, **box_statistics(values)}
        for snapshot in snapshots
        for group, values in pair_values(snapshot.layer(layer), quantity, head).items()
        if len(values)
    ]
    return pd.DataFrame(rows)


def _logits(layer: Layer, pairs: np.ndarray, head: int | None) -> np.ndarray:
    """Return φ's logits in both directions. They rank as φ does, without its saturation."""
    return of_head(layer.edge_logits(*both_directions(pairs)), head)


def auc(linked: np.ndarray, unlinked: np.ndarray) -> float:
    """Return how often an edge's value lies above a non-edge's. A tie counts half."""
    linked = np.sort(linked)  # sorted queries are found faster
    unlinked = np.sort(unlinked)
    below = np.searchsorted(unlinked, linked, "left") + np.searchsorted(unlinked, linked, "right")
    return float(below.mean() / (2 * len(unlinked)))


def edge_auc(layer: Layer, edges: np.ndarray, non_edges: np.ndarray) -> float:
    """Return φ's AUC on these pairs, or NaN if there are none."""
    if not len(non_edges):
        return np.nan
    return auc(_logits(layer, edges, None), _logits(layer, non_edges, None))


def training_auc(layer: Layer, matched: bool) -> float:
    return edge_auc(layer, layer.graph.edges, _non_edges(layer, matched))


def _baselines(graph: Graph) -> dict[str, Callable[[Graph, np.ndarray], np.ndarray]]:
    """Return the ways to rate a pair without a model that this graph allows."""
    if not graph.num_features:  # a recording's graph is kept without them
        return {"degree_auc": degree_product}
    return dict(BASELINES)


def baseline_aucs(graph: Graph, edges: np.ndarray, non_edges: np.ndarray) -> dict[str, float]:
    """Return what an edge AUC on these pairs has to beat, or NaN if there are none."""
    return {
        name: auc(rate(graph, edges), rate(graph, non_edges)) if len(non_edges) else np.nan
        for name, rate in _baselines(graph).items()
    }


def beside(aucs: Mapping[str, float]) -> str:
    """Write the clause on its baselines that follows an edge AUC."""
    if "degree_auc" not in aucs:  # experiments in format 1 lack these figures
        return ""
    degrees, features = (aucs[name] for name in BASELINES)
    return f", where degree product gives {degrees:.2f} and feature cosine {features:.2f}"


@remembered
def training_baselines(graph: Graph, matched: bool = False) -> dict[str, float]:
    return baseline_aucs(graph, graph.edges, sampled_non_edges(graph, matched))


def _roc(linked: np.ndarray, unlinked: np.ndarray) -> pd.DataFrame:
    """Return the share of edges found at each false-positive rate of ROC_GRID, and the AUC."""
    if not len(unlinked):
        return pd.DataFrame({"x": [], "value": [], "auc": []})
    thresholds = np.append(np.inf, np.union1d(linked, unlinked)[::-1])
    true_rate = 1 - np.searchsorted(np.sort(linked), thresholds) / len(linked)
    false_rate = 1 - np.searchsorted(np.sort(unlinked), thresholds) / len(unlinked)
    found = np.interp(ROC_GRID, false_rate, true_rate)
    return pd.DataFrame({"x": ROC_GRID, "value": found, "auc": auc(linked, unlinked)})


def roc(layer: Layer, head: int | None, matched: bool = False) -> pd.DataFrame:
    """Return the ROC curve of φ, or of one head's term in it."""
    linked = _logits(layer, layer.graph.edges, head)
    return _roc(linked, _logits(layer, _non_edges(layer, matched), head))


ROCS = {matched: partial(roc, matched=matched) for matched in (False, True)}  # as profiles


@remembered
def baseline_rocs(graph: Graph, matched: bool = False) -> dict[str, pd.DataFrame]:
    """Return the ROC curve of each way to rate a pair without a model."""
    non_edges = sampled_non_edges(graph, matched)
    return {
        name: _roc(rate(graph, graph.edges), rate(graph, non_edges))
        for name, rate in _baselines(graph).items()
    }


def _measures(layer: Layer) -> dict[str, float]:
    """Measure how a layer's scores set edges apart from non-edges."""
    linked, unlinked, _ = pair_values(layer, "e").values()
    measures = {
        "auc": training_auc(layer, matched=False),
        "gap": float(linked.mean() - unlinked.mean()),
        "spread": float(np.concatenate([linked, unlinked]).std()),
        "outliers": float(box_statistics(unlinked)["outlier_share"]),
    }
    matched = training_auc(layer, matched=True)  # none if all nodes with an edge are linked
    if not np.isnan(matched):
        measures["auc_matched"] = matched
    return measures


def attention_measures(snapshot: Snapshot) -> tuple[dict[str, float], ...]:
    """Return what a run stores about each layer."""
    if not len(sampled_non_edges(snapshot.graph)):  # it lacks edges, or non-edges
        return ()
    return tuple(map(_measures, snapshot.layers))
