"""Nodes and graphs worth a look."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.structure import local_homophily
from supergat.core.cache import remembered
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.split import SPLIT_NAMES, TEST, TRAIN
from supergat.core.task import Classification, Regression
from supergat.runs.model import Model, having
from supergat.runs.presets import presets_of
from supergat.runs.run import Run

# Each ranking's column; larger is more interesting.
RANKINGS = {
    "fixes": "fixed_in_seeds",
    "breaks": "broken_in_seeds",
    "error": "error",
    "differing": "gap_between_models",
    "attention": "attention_difference",
    "hubs": "degree",
    "boundaries": "other_class_neighbours",
}
READABLE_DEGREES = (4, 12)
READABLE_SIZE = 16  # of a graph


def known_node(graph: Graph) -> int | None:
    """Return the node that a shipped graph opens on, if it has one."""
    node_id = presets_of(graph).get("show", {}).get("node")
    return graph.node_ids.index(node_id) if node_id in graph.node_ids else None


def known_graph(graph: Graph) -> int | None:
    """Return the graph that a shipped collection opens on, if it has one."""
    name = presets_of(graph).get("show", {}).get("graph")
    return graph.graphs.names.index(name) if name in graph.graphs.names else None


def _attention_difference(run: Run, left: Model, right: Model, seed: int) -> np.ndarray:
    """Return the share of each node's first-layer attention that the models place differently."""
    models = having("attention", (left, right))
    if len(models) < 2:
        return np.zeros(run.graph.num_nodes)
    layers = (inspect(run, model, seed).layer(1) for model in models)
    first, second = (layer.edges.matrix(layer.shares.mean(axis=1)) for layer in layers)
    return abs(first - second).sum(axis=1).astype(float) / 2


def _improved_by_seed(run: Run, first: Model, second: Model, seeds: list[int]) -> np.ndarray:
    """Return [seed, node]: whether the second model does well where the first does badly."""
    rows = []
    for seed in seeds:
        before = run.replica(first, seed).predictions
        after = run.replica(second, seed).predictions
        rows.append(run.graph.task.improved(before, after))
    return np.array(rows)


def _class_columns(graph: Graph, left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
    """Return each node's class, and how many of its neighbours have another."""
    labelled_neighbours = graph.adjacency @ (graph.labels >= 0).astype(float)
    share_of_other_classes = np.nan_to_num(1 - local_homophily(graph))
    return {
        "class": np.array([*graph.class_names, "unlabelled"])[graph.labels],
        "other_class_neighbours": np.rint(share_of_other_classes * labelled_neighbours),
    }


def _measured_columns(graph: Graph, left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
    """Return how far the right model's prediction lies from the measurement, and from the left."""
    is_held_out = graph.split != TRAIN
    return {
        "error": np.where(is_held_out, abs(right - graph.task.labels), np.nan),
        "gap_between_models": np.where(is_held_out, abs(right - left), np.nan),
    }


_TASK_COLUMNS = {Classification: _class_columns, Regression: _measured_columns}


@remembered
def node_table(run: Run, left: Model, right: Model, seed: int) -> pd.DataFrame:
    """Return a row for each node, with what the rankings sort by.

    "Fixed" means that the left model is wrong and the right one is not or, for a measurement, that
    the right one is clearly nearer. Training nodes never count.
    """
    graph = run.graph
    seeds = run.shared_seeds(left, right)
    both_predict = left.has("predictions") and right.has("predictions")
    counts = (graph.split != TRAIN) & both_predict
    fixed = _improved_by_seed(run, left, right, seeds) & counts
    broken = _improved_by_seed(run, right, left, seeds) & counts
    predictions = [run.replica(model, seed).predictions for model in (left, right)]
    return pd.DataFrame(
        {
            "node": graph.node_names,
            **_TASK_COLUMNS[type(graph.task)](graph, *predictions),
            "split": np.array(SPLIT_NAMES)[graph.split],
            "degree": graph.degrees,
            "fixed_in_seeds": fixed.sum(axis=0),
            "broken_in_seeds": broken.sum(axis=0),
            "attention_difference": _attention_difference(run, left, right, seed),
            "fixed_in_this_seed": fixed[seeds.index(seed)],
            "broken_in_this_seed": broken[seeds.index(seed)],
        }
    )


def ranked(table: pd.DataFrame, ranking: str, count: int = 50) -> pd.DataFrame:
    """Return the top rows of a `node_table` by one of the rankings. Higher degree breaks ties."""
    column = RANKINGS[ranking]
    # A fix or a break must hold in the table's own seed, as that is the one a row opens.
    in_this_seed = column.replace("in_seeds", "in_this_seed")
    sort_by = list(dict.fromkeys([column, "degree"]))
    return table[table[in_this_seed] > 0].nlargest(count, sort_by)


def telling_node(run: Run, left: Model, right: Model, seed: int) -> int:
    """Choose the node that best shows how two models differ."""
    table = node_table(run, left, right, seed)
    sources = table["degree"]
    for model in (left, right):
        if model.layer_names:  # a user's module, whose edges may be directed
            sources = np.minimum(sources, inspect(run, model, seed).layer(1).edges.sizes)
    most_important_first = [
        sources > 0,
        sources.between(*READABLE_DEGREES),
        table["fixed_in_this_seed"],
        table["fixed_in_seeds"] - table["broken_in_seeds"],
        table["attention_difference"],
    ]
    return int(np.lexsort(most_important_first[::-1])[-1])


def find_node(graph: Graph, text: str) -> int:
    """Return the node with this id, or else the first with this name."""
    for names in (graph.node_ids, graph.node_names):
        if text in names:
            return names.index(text)
    raise SpecError(f"{graph.title} has no node {text[:80]!r}.")


def graphs_by_interest(graph: Graph, *preferred: np.ndarray) -> np.ndarray:
    """Order a collection's graphs: test ones with marks first, then preferred or readable ones."""
    graphs = graph.graphs
    has_marks = np.zeros(len(graphs), bool)
    if graphs.marks is not None:
        has_marks = graphs.sum(graphs.marks) > 0
    masks = [graph.task.split == TEST, has_marks, *preferred]
    most_important_first = [*(~mask for mask in masks), abs(graphs.sizes - READABLE_SIZE)]
    return np.lexsort(most_important_first[::-1])


@remembered
def telling_graph(run: Run, left: Model, right: Model, seed: int) -> int:
    """Choose a graph on which the models disagree, whichever is right."""
    before = run.replica(left, seed).predictions
    after = run.replica(right, seed).predictions
    return int(graphs_by_interest(run.graph, run.graph.task.changed(before, after))[0])


def find_graph(graph: Graph, text: str) -> int:
    """Return the graph with this name. Letter case counts only to tell two apart."""
    names = graph.graphs.names
    if text in names:
        return names.index(text)
    folded = [name.casefold() for name in names]
    wanted = text.strip().casefold()
    if folded.count(wanted) == 1:
        return folded.index(wanted)
    message = f"{graph.title} has no {graph.graphs.unit} {text[:80]!r}."
    for close in get_close_matches(wanted[:80], folded[:5000], 1):
        message += f" Did you mean {names[folded.index(close)][:80]!r}?"
    raise SpecError(message)
