"""Edges against sampled non-edges: the paper's Figure 2 and how well φ tells them apart."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.snapshot import Layer, Snapshot, of_head
from supergat.draws import NonEdges
from supergat.graph import Graph
from supergat.memory import remembered

MOST_OUTLIERS_DRAWN = 150
ROC_GRID = np.linspace(0, 1, 101)


@remembered
def sampled_non_edges(graph: Graph) -> np.ndarray:
    """[pair, 2], as many as there are edges; the same sample for every model and seed."""
    return np.stack(NonEdges.of(graph).sample(graph.num_edges, seed=0), axis=1)


def both_directions(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([pairs[:, 0], pairs[:, 1]]), np.concatenate([pairs[:, 1], pairs[:, 0]])


def _symmetric(pairs: np.ndarray, value: Callable[..., np.ndarray]) -> np.ndarray:
    return value(*both_directions(pairs)).reshape(2, -1).mean(axis=0, dtype=np.float64)


def pair_values(layer: Layer, quantity: str, head: int | None = None) -> dict[str, np.ndarray]:
    """e or φ averaged over both directions, for edges and non-edges. α exists only on edges and
    self-loops, so those are its two groups, as a ratio to uniform."""
    graph = layer.graph
    if quantity == "alpha":
        ratio, looped = layer.ratio(head), layer.edges.source == layer.edges.target
        return {"Edges": ratio[~looped], "Self-loops": ratio[looped]}

    def value(source: np.ndarray, target: np.ndarray) -> np.ndarray:
        if quantity == "phi":
            return layer.phi(source, target)
        return of_head(layer.e(source, target), head)

    groups = {"Edges": graph.edges, "Non-edges": sampled_non_edges(graph)}
    return {name: _symmetric(pairs, value) for name, pairs in groups.items()}


def box_statistics(values: np.ndarray) -> dict[str, Any]:
    """Tukey's box. Outliers are thinned evenly by rank for drawing; both extremes stay."""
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
        "outliers": outliers[drawn.round().astype(int)].tolist(),
    }


def box_table(
    snapshots: list[Snapshot], layer: int, quantity: str = "e", head: int | None = None
) -> pd.DataFrame:
    rows = [
        {"arm": snapshot.arm, "group": group, **box_statistics(values)}
        for snapshot in snapshots
        for group, values in pair_values(snapshot.layer(layer), quantity, head).items()
        if len(values)
    ]
    return pd.DataFrame(rows)


def _ranked(
    layer: Layer, edges: np.ndarray, non_edges: np.ndarray, head: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """(is an edge, logit) in both directions. Logits rank as φ does, without its saturation."""
    logits = [of_head(layer.edge_logits(*both_directions(x)), head) for x in (edges, non_edges)]
    return np.repeat([True, False], [len(part) for part in logits]), np.concatenate(logits)


def edge_auc(layer: Layer, edges: np.ndarray, non_edges: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(*_ranked(layer, edges, non_edges, None)))


def roc(layer: Layer, head: int | None) -> pd.DataFrame:
    """The share of training edges found at each false-positive rate of ROC_GRID, and the AUC."""
    from sklearn.metrics import auc, roc_curve

    non_edges = sampled_non_edges(layer.graph)
    if not len(non_edges):
        return pd.DataFrame({"x": [], "value": [], "auc": []})
    false, true, _ = roc_curve(*_ranked(layer, layer.graph.edges, non_edges, head))
    return pd.DataFrame(
        {"x": ROC_GRID, "value": np.interp(ROC_GRID, false, true), "auc": auc(false, true)}
    )


def _measures(layer: Layer) -> dict[str, float]:
    linked, unlinked = pair_values(layer, "e").values()
    return {
        "auc": edge_auc(layer, layer.graph.edges, sampled_non_edges(layer.graph)),
        "gap": float(linked.mean() - unlinked.mean()),
        "spread": float(np.concatenate([linked, unlinked]).std()),
        "outliers": float(box_statistics(unlinked)["outlier_share"]),
    }


def attention_measures(snapshot: Snapshot) -> tuple[dict[str, float], ...]:
    """What a run stores about each layer. A graph without edges or non-edges has none."""
    return tuple(map(_measures, snapshot.layers)) if len(sampled_non_edges(snapshot.graph)) else ()
