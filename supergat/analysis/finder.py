"""Nodes and graphs worth a look."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.structure import local_homophily
from supergat.core.cache import remembered
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.task import SPLIT_NAMES, TEST, TRAIN
from supergat.runs.model import Model, having, left_out
from supergat.runs.run import Run

# Each ranking's column; larger is more interesting.
RANKINGS = {
    "fixes": "fixed_in_seeds",
    "breaks": "broken_in_seeds",
    "attention": "attention_difference",
    "hubs": "degree",
    "boundaries": "other_class_neighbours",
}
READABLE_DEGREES = (4, 12)
READABLE_SIZE = 16  # of a graph


def _attention_difference(run: Run, left: Model, right: Model, seed: int) -> np.ndarray:
    """The share of each node's first-layer attention that the models place differently."""
    models = having("attention", (left, right))
    if len(models) < 2:
        return np.zeros(run.graph.num_nodes)
    layers = (inspect(run, model, seed).layer(1) for model in models)
    first, second = (layer.edges.matrix(layer.shares.mean(axis=1)) for layer in layers)
    return abs(first - second).sum(axis=1).astype(float) / 2


@remembered
def node_table(run: Run, left: Model, right: Model, seed: int) -> pd.DataFrame:
    """A row per node. "Fixed" means wrong on the left and right on the right; training nodes
    never count."""
    graph, seeds = run.graph, run.shared_seeds(left, right)
    before, after = (
        np.array([graph.task.correct(run.replica(model, n).predictions) for n in seeds])
        for model in (left, right)
    )
    counts = (graph.split != TRAIN) & (not left_out("predictions", (left, right)))
    fixed, broken = ~before & after & counts, before & ~after & counts
    labelled = graph.adjacency @ (graph.labels >= 0).astype(float)
    return pd.DataFrame(
        {
            "node": graph.node_names,
            "class": np.array([*graph.class_names, "unlabelled"])[graph.labels],
            "split": np.array(SPLIT_NAMES)[graph.split],
            "degree": graph.degrees,
            "fixed_in_seeds": fixed.sum(axis=0),
            "broken_in_seeds": broken.sum(axis=0),
            "attention_difference": _attention_difference(run, left, right, seed),
            "other_class_neighbours": np.rint(np.nan_to_num(1 - local_homophily(graph)) * labelled),
            "fixed_in_this_seed": fixed[seeds.index(seed)],
            "broken_in_this_seed": broken[seeds.index(seed)],
        }
    )


def ranked(table: pd.DataFrame, ranking: str, count: int = 50) -> pd.DataFrame:
    """Fixes and breaks are those of the table's own seed, as that is the one a row opens."""
    column = RANKINGS[ranking]
    return table[table[column.replace("in_seeds", "in_this_seed")] > 0].nlargest(
        count, list(dict.fromkeys([column, "degree"]))
    )


def telling_node(run: Run, left: Model, right: Model, seed: int) -> int:
    """A node of readable degree: first one that the right model fixes in this seed and, on
    balance, in most seeds; then the one where attention differs most."""
    table = node_table(run, left, right, seed)
    net = table["fixed_in_seeds"] - table["broken_in_seeds"]
    keys = (table["attention_difference"], net, table["fixed_in_this_seed"])
    heard = table["degree"]
    for model in (x for x in (left, right) if x.layer_names):  # its edges may be directed
        heard = np.minimum(heard, inspect(run, model, seed).layer(1).edges.sizes)
    return int(np.lexsort((*keys, heard.between(*READABLE_DEGREES), heard > 0))[-1])


def find_node(graph: Graph, text: str) -> int:
    """The node with this id, or else the first with this name."""
    for names in (graph.node_ids, graph.node_names):
        if text in names:
            return names.index(text)
    raise SpecError(f"{graph.title} has no node {text[:80]!r}.")


def graphs_by_interest(graph: Graph, *first: np.ndarray) -> np.ndarray:
    """Test graphs with marks lead, then those that `first` picks, then those of readable size."""
    graphs = graph.graphs
    marked = np.zeros(len(graphs)) if graphs.marks is None else graphs.sum(graphs.marks * 1) > 0
    keys = (graph.task.split == TEST, marked, *first)
    return np.lexsort((abs(graphs.sizes - READABLE_SIZE), *(-1 * key for key in reversed(keys))))


@remembered
def telling_graph(run: Run, left: Model, right: Model, seed: int) -> int:
    """One on which the models disagree, whichever is right."""
    before, after = (run.replica(model, seed).predictions for model in (left, right))
    return int(graphs_by_interest(run.graph, before != after)[0])


def find_graph(graph: Graph, text: str) -> int:
    """The graph with this name; letter case counts only to tell two apart."""
    names, folded = graph.graphs.names, [name.casefold() for name in graph.graphs.names]
    if text in names:
        return names.index(text)
    if folded.count(wanted := text.strip().casefold()) == 1:
        return folded.index(wanted)
    near = [names[folded.index(x)] for x in get_close_matches(wanted[:80], folded[:5000], 1)]
    hint = "".join(f" Did you mean {name[:80]!r}?" for name in near)
    raise SpecError(f"{graph.title} has no {graph.graphs.unit} {text[:80]!r}.{hint}")
