"""What a graph is like, before any model."""

from typing import Any

import numpy as np
import pandas as pd

from supergat.core.collection import Collection
from supergat.core.graph import Graph, entries
from supergat.core.task import SPLIT_NAMES, TEST, TRAIN, VALIDATION
from supergat.core.words import counted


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
    """The paper's Table 1, and a little more. A collection's split is counted by graph."""
    task = graph.task
    return {
        **({"graphs": len(graph.collection)} if graph.collection else {}),
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "features": graph.num_features,
        "classes": graph.num_classes,
        **{SPLIT_NAMES[part]: len(task.examples_in(part)) for part in (TRAIN, VALIDATION, TEST)},
        "unlabelled": int((task.labels < 0).sum()),
        "isolated": int((graph.degrees == 0).sum()),
        "mean_degree": float(graph.degrees.mean()),
        "homophily": np.nan if graph.collection else edge_homophily(graph),
    }


def degree_counts(graph: Graph) -> pd.DataFrame:
    degree, nodes = np.unique(graph.degrees, return_counts=True)
    return pd.DataFrame({"degree": degree, "nodes": nodes})


def class_counts(graph: Graph) -> pd.DataFrame:
    """In a collection, "nodes" counts graphs."""
    labels = graph.task.labels
    nodes = np.bincount(labels[labels >= 0], minlength=graph.num_classes)
    return pd.DataFrame({"class": graph.class_names, "nodes": nodes})


def count_words(graph: Graph) -> dict[str, str]:
    """What this dataset calls the sizes among its facts."""
    words = {key: key for key in ("graphs", "nodes", "edges", "classes", "features")}
    if graph.collection and graph.collection.smiles:
        return words | {"graphs": "molecules", "nodes": "atoms", "edges": "bonds"}
    return {key: key for key in words if graph.collection or key != "graphs"}


def marks_sentence(graphs: Collection) -> str:
    if graphs.marks is None:
        return f"No {graphs.node_word}s are marked as mattering, so pooling is not supervised."
    marked = counted(int((graphs.sum(graphs.marks) > 0).sum()), graphs.unit)
    return (
        f"The marks, which say what should matter, are {graphs.marks_note or 'given'}: "
        f"{counted(graphs.marks.sum(), graphs.node_word)} in {marked}."
    )


def describe(graph: Graph) -> str:
    if graphs := graph.collection:
        size = f"{graph.title} has {counted(len(graphs), graphs.unit)} of {graphs.sizes.mean():.1f}"
        task = f"each whole {graphs.unit} belongs to one of {graph.num_classes} classes"
        classes = task if graph.num_classes > 1 else "they have no classes to tell apart"
        return f"{size} {graphs.node_word}s on average, and {classes}."
    homophily = edge_homophily(graph)
    size = f"{graph.title} has {graph.num_nodes:,} nodes of mean degree {graph.degrees.mean():.1f}"
    if np.isnan(homophily):
        return f"{size}, and no edge joins two labelled nodes."
    return f"{size}, and {homophily:.0%} of its edges join nodes of the same class (its homophily)."
