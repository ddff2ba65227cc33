"""What a graph is like, before any model."""

from typing import Any

import numpy as np
import pandas as pd

from supergat.core.graph import Graph, entries
from supergat.core.task import SPLIT_NAMES, TEST, TRAIN, VALIDATION


def edge_homophily(graph: Graph) -> float:
    """The share of edges within a class, among those with both ends labelled."""
    ends = graph.labels[graph.edges]
    ends = ends[(ends >= 0).all(axis=1)]
    return float((ends[:, 0] == ends[:, 1]).mean()) if len(ends) else np.nan


def local_homophily(graph: Graph) -> np.ndarray:
    """Each node's share of labelled neighbours in its own class; NaN where there are none."""
    source, target = entries(graph.adjacency)
    known = (graph.labels[source] >= 0) & (graph.labels[target] >= 0)
    same = np.bincount(
        target, known & (graph.labels[source] == graph.labels[target]), graph.num_nodes
    )
    counts = np.bincount(target, known, graph.num_nodes)
    return same / np.where(counts > 0, counts, np.nan)


def facts(graph: Graph) -> dict[str, Any]:
    """The paper's Table 1, and a little more."""
    return {
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "features": graph.num_features,
        "classes": graph.num_classes,
        **{SPLIT_NAMES[part]: len(graph.nodes_in(part)) for part in (TRAIN, VALIDATION, TEST)},
        "unlabelled": int((graph.labels < 0).sum()),
        "isolated": int((graph.degrees == 0).sum()),
        "mean_degree": float(graph.degrees.mean()),
        "homophily": edge_homophily(graph),
    }


def degree_counts(graph: Graph) -> pd.DataFrame:
    degree, nodes = np.unique(graph.degrees, return_counts=True)
    return pd.DataFrame({"degree": degree, "nodes": nodes})


def class_counts(graph: Graph) -> pd.DataFrame:
    nodes = np.bincount(graph.labels[graph.labels >= 0], minlength=graph.num_classes)
    return pd.DataFrame({"class": graph.class_names, "nodes": nodes})


def describe(graph: Graph) -> str:
    homophily = edge_homophily(graph)
    size = f"{graph.title} has {graph.num_nodes:,} nodes of mean degree {graph.degrees.mean():.1f}"
    if np.isnan(homophily):
        return f"{size}, and no edge joins two labelled nodes."
    return f"{size}, and {homophily:.0%} of its edges join nodes of the same class (its homophily)."
