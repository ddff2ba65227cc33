"""How pooling ranks the nodes of a graph: against its marks, and against another seed's ranks."""

from itertools import combinations

import numpy as np
import pandas as pd

from supergat.analysis.attention.pairs import auc
from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Snapshot
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.task import TEST
from supergat.runs.model import Model
from supergat.runs.run import Run


def judged(graph: Graph) -> np.ndarray:
    """[node]: true in the test graphs, or in all if a recording has none."""
    tested = graph.split == TEST
    return tested if tested.any() else ~tested


def _ranks(graph: Graph, scores: np.ndarray, wanted: np.ndarray) -> pd.Series:
    """Among each graph's wanted nodes that have a score. Symmetric nodes differ by rounding alone,
    and tie."""
    own = pd.Series(scores.astype(float).round(5), graph.graphs.graph_of)[wanted]
    return own.groupby(level=0).rank()


def marks_aucs(graph: Graph, scores: np.ndarray) -> pd.Series:
    """By judged graph: how often a marked node scores above an unmarked one, a tie counting half.
    A graph that lacks either kind is left out."""
    assert graph.marks is not None
    wanted = judged(graph) & ~np.isnan(scores)
    ranks, marks = _ranks(graph, scores, wanted), graph.marks[wanted]
    sums = pd.DataFrame({"ranks": ranks * marks, "yes": marks, "no": ~marks}).groupby(level=0).sum()
    sums = sums[(sums["yes"] > 0) & (sums["no"] > 0)]
    return (sums["ranks"] / sums["yes"] - (sums["yes"] + 1) / 2) / sums["no"]


def scores_nodes(model: Model, step: int = 1) -> bool:
    return step <= len(model.poolings) and (model.arm is None or model.arm.scores_nodes)


def aucs(snapshot: Snapshot) -> dict[str, float]:
    """Those of `roc_auc` and `marks_auc` that a collection and its model can give."""
    graph, found = snapshot.graph, dict[str, float]()
    if graph.collection and snapshot.logits.shape[1] == 2 and snapshot.model.has("accuracy"):
        test = graph.task.examples_in(TEST)
        margins = np.diff(snapshot.logits[test].astype(float))[:, 0]
        groups = [margins[graph.task.labels[test] == label] for label in (1, 0)]
        found |= {"roc_auc": auc(*groups)} if all(map(len, groups)) else {}
    if graph.marks is not None and scores_nodes(snapshot.model):
        by_graph = marks_aucs(graph, snapshot.poolings[0].score)
        found |= {"marks_auc": float(by_graph.mean())} if len(by_graph) else {}
    return found


@remembered
def against_marks(run: Run, model: Model, seeds: tuple[int, ...], step: int) -> pd.DataFrame:
    """By seed, the mean `auc` over so many `graphs`."""
    scores = (inspect(run, model, seed).poolings[step - 1].score for seed in seeds)
    found = [marks_aucs(run.graph, own) for own in scores]
    return pd.DataFrame({"auc": own.mean(), "graphs": len(own)} for own in found)


def _correlation(graph: Graph, first: np.ndarray, second: np.ndarray, wanted: np.ndarray) -> float:
    """Spearman's, averaged over the graphs in which neither is constant."""
    wanted = wanted & ~np.isnan(first + second)
    a, b = (_ranks(graph, scores, wanted) for scores in (first, second))
    a, b = (x - x.groupby(level=0).transform("mean") for x in (a, b))
    ab, aa, bb = ((x * y.to_numpy()).groupby(level=0).sum() for x, y in ((a, b), (a, a), (b, b)))
    return float((ab / (aa * bb) ** 0.5).mean())


@remembered
def between_seeds(run: Run, model: Model, seeds: tuple[int, ...], step: int) -> pd.DataFrame:
    """A row for each pair of seeds: the rank correlation of their scores within a graph, `raw` and,
    if there are marks, among the `unmarked` nodes."""
    graph = run.graph
    groups = {"raw": judged(graph)}
    groups |= {} if graph.marks is None else {"unmarked": judged(graph) & ~graph.marks}
    scores = [inspect(run, model, seed).poolings[step - 1].score for seed in seeds]
    return pd.DataFrame(
        {name: _correlation(graph, *pair, wanted) for name, wanted in groups.items()}
        for pair in combinations(scores, 2)
    ).dropna(subset="raw")
