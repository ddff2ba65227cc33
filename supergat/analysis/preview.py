"""A first look at an imported graph. A wrong join shows as strange neighbours, and as homophily
at its chance level."""

import numpy as np
import pandas as pd

from supergat.analysis.structure import edge_homophily, marks_sentence
from supergat.core.graph import Graph
from supergat.core.task import SPLIT_NAMES

NODES, NEIGHBOURS = 4, 3
NAME, LINE = 20, 70  # in characters, for a table that fits a projector


def chance_homophily(graph: Graph) -> float:
    """The homophily to expect if edges paired their ends at random."""
    ends = graph.labels[graph.edges]
    ends = ends[(ends >= 0).all(axis=1)].ravel()
    return float(((np.bincount(ends) / len(ends)) ** 2).sum()) if len(ends) else np.nan


def homophily_sentence(graph: Graph) -> str:
    found, chance = edge_homophily(graph), chance_homophily(graph)
    if np.isnan(found):
        return "No edge joins two labelled nodes. Check that the classes belong to these nodes."
    sentence = (
        f"Homophily: {found:.0%} of edges join nodes of one class; chance would give {chance:.0%}."
    )
    if graph.has_computed_classes:
        return f"{sentence} It is high because the classes were computed from the edges."
    labelled = int((graph.labels[graph.edges] >= 0).all(axis=1).sum())
    noise = 2 * np.sqrt(chance * (1 - chance) / labelled)
    if abs(found - chance) <= np.clip(noise, 0.02, 0.2):
        sentence += " That is close to chance: check that the classes belong to these nodes."
    return sentence


def check_sentence(graph: Graph) -> str:
    """What shows best whether the import went as meant."""
    return marks_sentence(graph.collection) if graph.collection else homophily_sentence(graph)


def _in_turns(order: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The first few, from each class in turn."""
    turn = pd.Series(order).groupby(labels[order]).cumcount().to_numpy()
    return order[np.argsort(turn, kind="stable")[:NODES]]


def sample_graphs(graph: Graph) -> pd.DataFrame:
    graphs, task = graph.graphs, graph.task
    order = np.argsort(task.labels < 0, kind="stable")[: (task.labels >= 0).sum() or None]
    shown = _in_turns(order, task.labels)
    columns = {
        "name": [graphs.names[x] for x in shown],
        "class": [graph.class_name(x) for x in task.labels[shown]],
        "split": [SPLIT_NAMES[x] for x in task.split[shown]],
        f"{graphs.node_word}s": graphs.sizes[shown],
        "marked": None if graphs.marks is None else graphs.sum(graphs.marks)[shown],
        "smiles": [graphs.smiles[x] for x in shown] if graphs.smiles else None,
    }
    return pd.DataFrame({name: x for name, x in columns.items() if x is not None})


def _short(name: str) -> str:
    return name if len(name) <= NAME else f"{name[: NAME - 1]}…"


def sample_nodes(graph: Graph) -> pd.DataFrame:
    """The best-connected node of each class, the classes in turn, with some of its neighbours."""
    by_degree = np.argsort(-graph.degrees, kind="stable")
    by_degree = by_degree[graph.labels[by_degree] >= 0]

    def neighbours(node: int) -> str:
        around = graph.neighbours(node)
        shown = [
            f"{_short(graph.node_names[x])} ({_short(graph.class_name(graph.labels[x]))})"
            for x in around[:NEIGHBOURS]
        ]
        shown = shown[: NEIGHBOURS if len("".join(shown)) <= LINE else NEIGHBOURS - 1]
        more = len(around) - len(shown)
        return ", ".join(shown) + (f" and {more:,} more" if more else "")

    return pd.DataFrame(
        {
            "id": graph.node_ids[node],
            "name": graph.node_names[node],
            "class": graph.class_name(graph.labels[node]),
            "neighbours": neighbours(node),
        }
        for node in _in_turns(by_degree, graph.labels)
    )
