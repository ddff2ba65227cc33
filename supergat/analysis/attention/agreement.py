"""Does α point at the neighbours that move a prediction, or at the edges known to matter?"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from supergat.analysis.attention.controls import reaching
from supergat.analysis.attention.pairs import auc
from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Layer, Reweigh, sums_to_one
from supergat.core.cache import remembered
from supergat.core.graph import Edges
from supergat.runs.listed import pair_keys
from supergat.runs.model import Model
from supergat.runs.presets import presets_of
from supergat.runs.run import Effects, Run

MOST_NODES, MOST_NEIGHBOURS = 200, 8
Rerun = Callable[[Reweigh, np.ndarray], np.ndarray]  # these nodes' logits, with α changed


def edges_to_cut(layers: Sequence[Edges], hops: int) -> np.ndarray:
    """[edge, 3] of source, target and turn. The targets are random, and more than `hops` apart,
    so that one pass can cut an edge of each."""
    ends = np.concatenate([[x.target, x.source] for x in layers], axis=1)
    ends, nodes = ends[:, ends[0] != ends[1]], len(layers[0].sizes)
    into = sparse.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(nodes, nodes))
    near, free = sparse.csr_array(into + into.T), np.diff(into.indptr) > 1
    generator, chosen = np.random.RandomState(0), [np.empty((0, 3), np.int64)]

    def neighbours(matrix: sparse.csr_array, node: int) -> np.ndarray:
        return matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]

    for node in generator.permutation(nodes):
        if free[node] and len(chosen) <= MOST_NODES:
            reached = np.append(neighbours(near, node) if hops else [], node).astype(int)
            for _ in range(hops - 1):
                reached = np.union1d(reached, near[reached].indices)
            free[reached] = False
            sources = generator.permutation(neighbours(into, node))[:MOST_NEIGHBOURS]
            chosen.append(np.c_[sources, np.full(len(sources), node), np.arange(len(sources))])
    return np.concatenate(chosen)


def without(cut: np.ndarray, _: int, edges: Edges, alpha: np.ndarray) -> np.ndarray:
    """α with these edges at 0. After a softmax, their targets' other edges share what they had."""
    source_cut = np.full(len(edges.sizes), -1)
    source_cut[cut[:, 1]] = cut[:, 0]
    rest = np.where((edges.source == source_cut[edges.target])[:, None], 0, alpha + 1e-30)
    rows = np.flatnonzero(source_cut[edges.target] >= 0)
    changed, totals = alpha.copy(), edges.sum(rest)[edges.target[rows]]
    changed[rows] = rest[rows] / (np.maximum(totals, 1e-30) if sums_to_one(edges, alpha) else 1)
    return changed


def measure_effects(cuts: np.ndarray, logits: np.ndarray, rerun: Rerun) -> Effects:
    effect = np.zeros(len(cuts))
    for turn in np.unique(cuts[:, 2]):
        cut = cuts[now := cuts[:, 2] == turn]
        both = logits[cut[:, 1]], rerun(partial(without, cut), cut[:, 1])
        before, after = (softmax(x.astype(np.float64), axis=1) for x in both)
        effect[now] = abs(after - before).sum(axis=1) / 2
    return Effects(cuts[:, 0], cuts[:, 1], effect)


@remembered
def effects_of(run: Run, model: Model, seed: int) -> Effects | None:
    if recording := run.replica(model, seed).recording:  # measured while it was at hand
        return recording.effects
    snapshot, edges = inspect(run, model, seed), run.graph.incoming

    def rerun(reweigh: Reweigh, nodes: np.ndarray) -> np.ndarray:
        return snapshot.logits_with(reaching(edges, nodes, model.layers), reweigh)[nodes]

    return measure_effects(edges_to_cut([edges], model.layers - 1), snapshot.logits, rerun)


def rank_correlations(layer: Layer, head: int | None, effects: Effects) -> pd.Series:
    """By target, of its sources' α and effect. A target where either is constant is left out."""
    source, target, effect = effects
    if not len(target):
        return pd.Series(dtype=float)
    ratio = layer.edges.matrix(layer.ratio(head).astype(np.float64))[target, source]
    ranks = pd.DataFrame({"a": ratio.round(6), "b": effect}).groupby(target).rank()
    a, b = (ranks - ranks.groupby(target).transform("mean")).to_numpy().T
    sums = pd.DataFrame({"ab": a * b, "aa": a * a, "bb": b * b}).groupby(target).sum()
    return (sums["ab"] / (sums["aa"] * sums["bb"]) ** 0.5).dropna()


def truth_of(run: Run) -> np.ndarray | None:
    """The user's marked edges. Experts is built so that those from an expert tell the class."""
    graph = run.graph
    if run.truth is not None or graph.name != "experts" or not presets_of(graph.name):
        return run.truth
    ends = np.stack([graph.incoming.source, graph.incoming.target], axis=1)
    return ends[np.char.startswith(graph.node_ids, "Expert")[ends[:, 0]]]


def truth_auc(layer: Layer, head: int | None, truth: np.ndarray) -> float:
    """How often a marked edge has more α over uniform than another edge, self-loops aside."""
    source, target = layer.edges.source, layer.edges.target
    ratio, marked = layer.ratio(head), np.isin(pair_keys(source, target), pair_keys(*truth.T))
    groups = [ratio[(source != target) & x].astype(float).round(6) for x in (marked, ~marked)]
    return auc(*groups) if all(map(len, groups)) else np.nan


@remembered
def by_seed(
    run: Run, model: Model, seeds: tuple[int, ...], layer: int, head: int | None
) -> pd.DataFrame:
    """The mean rank `correlation` with the effects, over so many `nodes`, and the `auc` against
    the truth. Each is NaN where it cannot be had."""
    rows, truth = [], truth_of(run)
    for seed in seeds:
        own, effects = inspect(run, model, seed).layer(layer), effects_of(run, model, seed)
        found = rank_correlations(own, head, effects) if effects else pd.Series(dtype=float)
        rows.append({"correlation": found.mean(), "nodes": len(found), "auc": np.nan})
        if truth is not None:
            rows[-1]["auc"] = truth_auc(own, head, truth)
    return pd.DataFrame(rows)
