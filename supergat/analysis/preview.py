"""A first look at an imported graph. A wrong join shows as strange neighbours, and as homophily
at its chance level."""

import numpy as np
import pandas as pd

from supergat.analysis.structure import (
    edge_homophily,
    labelled_ends,
    marks_sentence,
    neighbour_correlation,
    range_words,
    value_words,
)
from supergat.core.graph import Graph
from supergat.core.split import SPLIT_NAMES
from supergat.core.words import clipped, sentences, signed

SAMPLE_ROWS = 4
MOST_NEIGHBOURS = 3
LONGEST_NAME = 20  # in characters, for a table that fits a projector
LONGEST_LINE = 70


def chance_homophily(graph: Graph) -> float:
    """Return the homophily to expect if edges paired their ends at random."""
    ends = labelled_ends(graph).ravel()
    return float(((np.bincount(ends) / len(ends)) ** 2).sum()) if len(ends) else np.nan


def homophily_sentence(graph: Graph) -> str:
    """Set a graph's homophily beside chance, and say so if the two are suspiciously close."""
    homophily = edge_homophily(graph)
    if np.isnan(homophily):
        return "No edge joins two labelled nodes. Check that the classes belong to these nodes."
    chance = chance_homophily(graph)
    sentence = (
        f"Homophily: {homophily:.0%} of edges join nodes of one class; chance would give "
        f"{chance:.0%}."
    )
    if graph.has_computed_classes:
        return f"{sentence} It is high because the classes were computed from the edges."
    noise = 2 * np.sqrt(chance * (1 - chance) / len(labelled_ends(graph)))
    if abs(homophily - chance) <= np.clip(noise, 0.02, 0.2):
        sentence += " That is close to chance: check that the classes belong to these nodes."
    return sentence


def _correlation_sentence(graph: Graph) -> str:
    """Say how alike neighbours' measurements are, and say so if that is suspiciously little."""
    correlation = neighbour_correlation(graph)
    check = "check that the values belong to these nodes."
    if np.isnan(correlation):
        return f"No edges join nodes with different values: {check}"
    sentence = f"Neighbours' values have a correlation of {signed(correlation)}."
    measured_edges = graph.has_label[graph.edges].all(axis=1).sum()
    if abs(correlation) <= np.clip(2 / np.sqrt(measured_edges), 0.02, 0.2):
        sentence += f" That is close to chance: {check}"
    return sentence


def check_sentence(graph: Graph) -> str:
    """Say what shows best whether the import went as meant."""
    if graph.measurements is None:
        return marks_sentence(graph.graphs) if graph.collection else homophily_sentence(graph)
    check = marks_sentence(graph.graphs) if graph.collection else _correlation_sentence(graph)
    return sentences(f"The number to predict is {range_words(graph)}.", check)


def _label_words(graph: Graph, example: int) -> str:
    """Write an example's class or its measurement."""
    task = graph.task
    if not task.labelled[example]:
        return "unlabelled"
    if graph.measurements is None:
        return graph.class_name(task.labels[example])
    return value_words(task.labels[example])


def _in_turns(order: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the first few examples of an order, taking each class in turn."""
    turn = pd.Series(order).groupby(labels[order]).cumcount().to_numpy()
    return order[np.argsort(turn, kind="stable")[:SAMPLE_ROWS]]


def sample_graphs(graph: Graph) -> pd.DataFrame:
    """Return a few of a collection's graphs, with the classes in turn."""
    graphs = graph.graphs
    task = graph.task
    candidates = np.flatnonzero(task.labelled) if task.labelled.any() else np.arange(len(graphs))
    shown = _in_turns(candidates, task.strata)
    table = pd.DataFrame({"name": [graphs.names[number] for number in shown]})
    table[task.label_word] = [_label_words(graph, number) for number in shown]
    table["split"] = [SPLIT_NAMES[part] for part in task.split[shown]]
    table[f"{graphs.node_word}s"] = graphs.sizes[shown]
    if graphs.marks is not None:
        table["marked"] = graphs.sum(graphs.marks)[shown]
    if graphs.smiles:
        table["smiles"] = [graphs.smiles[number] for number in shown]
    return table


def _some_neighbours(graph: Graph, node: int) -> str:
    """List a node's first neighbours with their labels, and count the others."""
    neighbours = graph.neighbours(node)
    shown = []
    for neighbour in neighbours[:MOST_NEIGHBOURS]:
        name = clipped(graph.node_names[neighbour], LONGEST_NAME)
        label = clipped(_label_words(graph, neighbour), LONGEST_NAME)
        shown.append(f"{name} ({label})")
    if len("".join(shown)) > LONGEST_LINE:
        shown = shown[: MOST_NEIGHBOURS - 1]
    listed = ", ".join(shown)
    more = len(neighbours) - len(shown)
    return f"{listed} and {more:,} more" if more else listed


def sample_nodes(graph: Graph) -> pd.DataFrame:
    """Return the best-connected node of each class in turn, with some of its neighbours."""
    by_degree = np.argsort(-graph.degrees, kind="stable")
    by_degree = by_degree[graph.task.labelled[by_degree]]
    return pd.DataFrame(
        {
            "id": graph.node_ids[node],
            "name": graph.node_names[node],
            graph.task.label_word: _label_words(graph, node),
            "neighbours": _some_neighbours(graph, node),
        }
        for node in _in_turns(by_degree, graph.task.strata)
    )
