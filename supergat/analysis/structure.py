"""What a graph is like, before any model."""

from typing import Any

import numpy as np
import pandas as pd

from supergat.core.collection import Collection
from supergat.core.edges import entries
from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import Graph
from supergat.core.split import SCORED_PARTS, SPLIT_NAMES
from supergat.core.words import clipped, counted


def labelled_ends(graph: Graph) -> np.ndarray:
    """Return the classes at the two ends, [edge, 2], of the edges whose ends both have one."""
    ends = graph.labels[graph.edges]
    return ends[(ends >= 0).all(axis=1)]


def edge_homophily(graph: Graph) -> float:
    """Return the share of edges within a class, among those with both ends labelled."""
    ends = labelled_ends(graph)
    return float((ends[:, 0] == ends[:, 1]).mean()) if len(ends) else np.nan


def neighbour_correlation(graph: Graph) -> float:
    """Return the correlation of the measurements at an edge's two ends, or NaN if it has none."""
    ends = np.asarray(graph.measurements)[graph.edges]
    ends = ends[~np.isnan(ends).any(axis=1)]
    if not len(ends) or not np.ptp(ends):
        return np.nan
    centred = ends - ends.mean()
    return float(centred.prod(axis=1).mean() / centred.var())


def value_words(value: float) -> str:
    """Write a measurement with about four digits."""
    if 1000 <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value:.4g}".replace("-", "−")


def measurement_facts(graph: Graph) -> dict[str, float]:
    """Return the range, mean and standard deviation of the measurements, or {} for classes."""
    values = graph.task.labels[graph.task.labelled]
    if graph.measurements is None or not len(values):
        return {}
    facts = {"lowest": values.min(), "highest": values.max(), "mean": values.mean()}
    return {name: float(value) for name, value in facts.items()} | {"sd": float(values.std())}


def range_words(graph: Graph) -> str:
    """Name the measurement with its range, as in "log S, from −11.62 to 1.58"."""
    name = clipped(graph.measurement_name, 60)
    facts = measurement_facts(graph)
    if not facts:
        return name
    return f"{name}, from {value_words(facts['lowest'])} to {value_words(facts['highest'])}"


def local_homophily(graph: Graph) -> np.ndarray:
    """Return each node's share of labelled neighbours in its own class, or NaN if it has none."""
    source, target = entries(graph.adjacency)
    known = (graph.labels[source] >= 0) & (graph.labels[target] >= 0)
    same = known & (graph.labels[source] == graph.labels[target])
    same_counts = np.bincount(target, same, graph.num_nodes)
    known_counts = np.bincount(target, known, graph.num_nodes)
    return same_counts / np.where(known_counts > 0, known_counts, np.nan)


def degree_counts(graph: Graph) -> pd.DataFrame:
    degree, nodes = np.unique(graph.degrees, return_counts=True)
    return pd.DataFrame({"degree": degree, "nodes": nodes})


def class_counts(graph: Graph) -> pd.DataFrame:
    """Return the size of each class. In a collection, the column "nodes" counts graphs."""
    labels = graph.classes.labels
    nodes = np.bincount(labels[labels >= 0], minlength=graph.num_classes)
    return pd.DataFrame({"class": graph.class_names, "nodes": nodes})


def marks_sentence(graphs: Collection) -> str:
    """Say which nodes of a collection are marked, and how many."""
    if graphs.marks is None:
        return f"No {graphs.node_word}s are marked as mattering, so pooling is not supervised."
    marked = counted(int((graphs.sum(graphs.marks) > 0).sum()), graphs.unit)
    return (
        f"The marks, which say what should matter, are {graphs.marks_note or 'given'}: "
        f"{counted(graphs.marks.sum(), graphs.node_word)} in {marked}."
    )


class _OneGraph:
    """The description of a graph whose nodes are the examples."""

    def leading_facts(self, graph: Graph) -> dict[str, int]:
        return {}

    def homophily(self, graph: Graph) -> float:
        return edge_homophily(graph)

    def size_words(self, graph: Graph) -> dict[str, str]:
        return {"nodes": "nodes", "edges": "edges"}

    def sentence(self, graph: Graph) -> str:
        """Give the graph's size, and its homophily or what is measured."""
        degree = graph.degrees.mean()
        size = f"{graph.title} has {graph.num_nodes:,} nodes of mean degree {degree:.1f}"
        if graph.measurements is not None:
            return f"{size}, and the number to predict for each is {range_words(graph)}."
        homophily = edge_homophily(graph)
        if np.isnan(homophily):
            return f"{size}, and no edge joins two labelled nodes."
        within = f"{homophily:.0%} of its edges join nodes of the same class"
        return f"{size}, and {within} (its homophily)."


class _ManyGraphs:
    """The description of a collection."""

    def leading_facts(self, graph: Graph) -> dict[str, int]:
        return {"graphs": len(graph.graphs)}

    def homophily(self, graph: Graph) -> float:
        return np.nan  # an edge's two ends always share their graph's class

    def size_words(self, graph: Graph) -> dict[str, str]:
        if graph.graphs.smiles:
            return {"graphs": "molecules", "nodes": "atoms", "edges": "bonds"}
        return {"graphs": "graphs", "nodes": "nodes", "edges": "edges"}

    def sentence(self, graph: Graph) -> str:
        """Give the number and size of the graphs, and what is predicted of them."""
        graphs = graph.graphs
        count = counted(len(graphs), graphs.unit)
        size = f"{graph.title} has {count} of {graphs.sizes.mean():.1f} {graphs.node_word}s"
        task = "they have no classes to tell apart"
        if graph.measurements is not None:
            task = f"the number to predict for each is {range_words(graph)}"
        elif graph.num_classes > 1:
            task = f"each whole {graphs.unit} belongs to one of {graph.num_classes} classes"
        return f"{size} on average, and {task}."


def _description(graph: Graph) -> _OneGraph | _ManyGraphs:
    by_type: dict[type, _OneGraph | _ManyGraphs] = {Nodes: _OneGraph(), Graphs: _ManyGraphs()}
    return by_type[type(graph.examples)]


def facts(graph: Graph) -> dict[str, Any]:
    """Return the paper's Table 1, and a little more. A collection's split is counted by graph."""
    task = graph.task
    return {
        **_description(graph).leading_facts(graph),
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "features": graph.num_features,
        "classes": graph.num_classes,
        **{SPLIT_NAMES[part]: len(task.examples_in(part)) for part in SCORED_PARTS},
        "unlabelled": int((~task.labelled).sum()),
        "isolated": int((graph.degrees == 0).sum()),
        "mean_degree": float(graph.degrees.mean()),
        "homophily": _description(graph).homophily(graph),
        **measurement_facts(graph),
    }


def count_words(graph: Graph) -> dict[str, str]:
    """Return what this dataset calls each of the sizes among its facts."""
    words = _description(graph).size_words(graph)
    if graph.measurements is None:
        words["classes"] = "classes"
    return words | {"features": "features"}


def describe(graph: Graph) -> str:
    """Say in a sentence what a dataset is like."""
    return _description(graph).sentence(graph)
