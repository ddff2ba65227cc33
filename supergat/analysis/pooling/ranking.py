"""How pooling ranks the nodes of a graph: against its marks, and against another seed's ranks."""

from itertools import combinations

import numpy as np
import pandas as pd

from supergat.analysis.inspect import inspect
from supergat.analysis.statistics import rank_correlations
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.split import TEST
from supergat.runs.model import Model
from supergat.runs.run import Run


def judged(graph: Graph) -> np.ndarray:
    """Return a mask of the nodes of the test graphs, or of all if a recording has none."""
    tested = graph.split == TEST
    return tested if tested.any() else np.ones_like(tested)


def _by_graph(graph: Graph, scores: np.ndarray, wanted: np.ndarray) -> pd.Series:
    """Return the wanted nodes' scores, with their graphs' numbers as the index."""
    # Symmetric nodes differ by rounding alone, and must tie.
    return pd.Series(scores.astype(float).round(5), graph.graphs.graph_of)[wanted]


def marks_aucs(graph: Graph, scores: np.ndarray) -> pd.Series:
    """Return, by judged graph, how often a marked node scores above an unmarked one.

    A tie counts half. A graph that lacks either kind of node is left out.
    """
    assert graph.marks is not None
    wanted = judged(graph) & ~np.isnan(scores)
    is_marked = graph.marks[wanted]
    ranks = _by_graph(graph, scores, wanted).groupby(level=0).rank()
    by_node = {"ranks": ranks.where(is_marked, 0), "marked": is_marked, "unmarked": ~is_marked}
    sums = pd.DataFrame(by_node).groupby(level=0).sum()
    sums = sums[(sums["marked"] > 0) & (sums["unmarked"] > 0)]
    # Mann and Whitney's U, over the number of pairs.
    return (sums["ranks"] / sums["marked"] - (sums["marked"] + 1) / 2) / sums["unmarked"]


def _scores(run: Run, model: Model, seed: int, step: int) -> np.ndarray:
    return inspect(run, model, seed).poolings[step - 1].score


@remembered
def against_marks(run: Run, model: Model, seeds: tuple[int, ...], step: int) -> pd.DataFrame:
    """Return a row for each seed, with the mean `auc` over so many `graphs`."""
    by_seed = [marks_aucs(run.graph, _scores(run, model, seed, step)) for seed in seeds]
    return pd.DataFrame({"auc": aucs.mean(), "graphs": len(aucs)} for aucs in by_seed)


def _correlation(graph: Graph, first: np.ndarray, second: np.ndarray, wanted: np.ndarray) -> float:
    """Return Spearman's correlation within a graph, averaged over the graphs that have one."""
    wanted = wanted & ~np.isnan(first + second)
    by_graph = rank_correlations(_by_graph(graph, first, wanted), _by_graph(graph, second, wanted))
    return float(by_graph.mean())


@remembered
def between_seeds(run: Run, model: Model, seeds: tuple[int, ...], step: int) -> pd.DataFrame:
    """Return a row for each pair of seeds, with the rank correlation of their pooling scores.

    The column `raw` is over all of a graph's nodes. If there are marks, `unmarked` is without them.
    """
    graph = run.graph
    groups = {"raw": judged(graph)}
    if graph.marks is not None:
        groups["unmarked"] = judged(graph) & ~graph.marks
    by_seed = [_scores(run, model, seed, step) for seed in seeds]
    rows = [
        {name: _correlation(graph, first, second, wanted) for name, wanted in groups.items()}
        for first, second in combinations(by_seed, 2)
    ]
    return pd.DataFrame(rows).dropna(subset="raw")
