"""Does α point at the neighbours that move a prediction, or at the edges known to matter?"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from supergat.analysis.attention.pairs import auc
from supergat.analysis.inspect import inspect
from supergat.analysis.layer import Layer, sums_to_one
from supergat.analysis.numpy_operations import Reweigh
from supergat.analysis.statistics import rank_correlations
from supergat.core.cache import remembered
from supergat.core.edges import Edges
from supergat.core.task import Task
from supergat.runs.listed import pair_keys
from supergat.runs.model import Model
from supergat.runs.presets import presets_of
from supergat.runs.replica import Effects
from supergat.runs.run import Run

MOST_NODES = 200
MOST_NEIGHBOURS = 8
Rerun = Callable[[Reweigh, np.ndarray], np.ndarray]  # these nodes' logits, with α changed


def _row(matrix: sparse.csr_array, node: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]


def _within_hops(links: sparse.csr_array, node: int, hops: int) -> np.ndarray:
    """Return a node and those within so many hops of it."""
    reached = np.array([node])
    if hops:
        reached = np.append(_row(links, node), node)
    for _ in range(hops - 1):
        reached = np.union1d(reached, links[reached].indices)
    return reached


def edges_to_cut(layers: Sequence[Edges], hops: int) -> np.ndarray:
    """Choose the edges whose effects are measured, as [edge, 3] of source, target and turn.

    The targets are random and more than `hops` apart, so that one pass can cut an edge of each.
    """
    num_nodes = len(layers[0].sizes)
    target, source = np.concatenate([[edges.target, edges.source] for edges in layers], axis=1)
    proper = target != source
    entries = (np.ones(proper.sum(), bool), (target[proper], source[proper]))
    sources_of = sparse.csr_array(entries, shape=(num_nodes, num_nodes))
    links = sparse.csr_array(sources_of + sources_of.T)
    is_free = np.diff(sources_of.indptr) > 1  # one neighbour cannot be ranked

    generator = np.random.RandomState(0)
    cuts: list[np.ndarray] = []
    for node in generator.permutation(num_nodes):
        if len(cuts) == MOST_NODES:
            break
        if not is_free[node]:
            continue
        is_free[_within_hops(links, node, hops)] = False
        sources = generator.permutation(_row(sources_of, node))[:MOST_NEIGHBOURS]
        turns = np.arange(len(sources))
        cuts.append(np.column_stack([sources, np.full(len(sources), node), turns]))
    return np.concatenate([np.empty((0, 3), np.int64), *cuts])


def without(cut: np.ndarray, layer: int, edges: Edges, alpha: np.ndarray) -> np.ndarray:
    """Return α with these edges at 0. After a softmax, their targets' other edges share it."""
    cut_source_of = np.full(len(edges.sizes), -1)
    cut_source_of[cut[:, 1]] = cut[:, 0]
    cut_source = cut_source_of[edges.target]  # [edge]: the source that its target loses, or -1
    # The tiny term lets the others share evenly, if the cut edge had all of the attention.
    rest = np.where((edges.source == cut_source)[:, None], 0, alpha + 1e-30)
    rows = np.flatnonzero(cut_source >= 0)
    changed = alpha.copy()
    changed[rows] = rest[rows]
    if sums_to_one(edges, alpha):
        changed[rows] /= np.maximum(edges.sum(rest)[edges.target[rows]], 1e-30)
    return changed


def measure_effects(task: Task, cuts: np.ndarray, logits: np.ndarray, rerun: Rerun) -> Effects:
    """Measure how far each cut moves its target's prediction, in a pass for each turn."""
    source, target, turns = cuts.T
    effect = np.zeros(len(cuts))
    for turn in np.unique(turns):
        now = turns == turn
        changed_logits = rerun(partial(without, cuts[now]), target[now])
        effect[now] = task.distance(logits[target[now]], changed_logits)
    return Effects(source, target, effect)


@remembered
def effects_of(run: Run, model: Model, seed: int) -> Effects | None:
    """Return the effects of single edges on a replica's predictions, if it has any."""
    recording = run.replica(model, seed).recording
    if recording:  # it was measured while it was at hand
        return recording.effects
    snapshot = inspect(run, model, seed)
    edges = run.graph.incoming

    def rerun(reweigh: Reweigh, nodes: np.ndarray) -> np.ndarray:
        return snapshot.logits_with(edges.reaching(nodes, model.layers), reweigh)[nodes]

    cuts = edges_to_cut([edges], model.layers - 1)
    return measure_effects(run.graph.task, cuts, snapshot.logits, rerun)


def correlations_with_effects(layer: Layer, head: int | None, effects: Effects | None) -> pd.Series:
    """Return, by target, the rank correlation of its sources' α and effect."""
    if effects is None or not len(effects.target):
        return pd.Series(dtype=float)
    source, target, effect = effects
    ratio = layer.edges.matrix(layer.ratio(head).astype(np.float64))[target, source]
    return rank_correlations(pd.Series(ratio.round(6), target), pd.Series(effect, target))


def truth_of(run: Run) -> np.ndarray | None:
    """Return the edges that should matter, as [edge, 2] of source and target, if any are known."""
    graph = run.graph
    is_shipped_experts = graph.name == "experts" and bool(presets_of(graph.name))
    if run.truth is not None or not is_shipped_experts:
        return run.truth
    # Experts is built so that the edges from an expert tell the class.
    is_expert = np.char.startswith(graph.node_ids, "Expert")
    ends = np.stack([graph.incoming.source, graph.incoming.target], axis=1)
    return ends[is_expert[graph.incoming.source]]


def truth_auc(layer: Layer, head: int | None, truth: np.ndarray | None) -> float:
    """Return how often a true edge has more α over uniform than another, self-loops aside."""
    if truth is None:
        return np.nan
    edges = layer.edges
    proper = edges.source != edges.target
    is_true = np.isin(pair_keys(edges.source, edges.target), pair_keys(*truth.T))[proper]
    if is_true.all() or not is_true.any():
        return np.nan
    ratio = layer.ratio(head)[proper].astype(float).round(6)
    return auc(ratio[is_true], ratio[~is_true])


@remembered
def by_seed(
    run: Run, model: Model, seeds: tuple[int, ...], layer: int, head: int | None
) -> pd.DataFrame:
    """Return a row for each seed, with NaN for what cannot be had.

    `correlation` is the mean over so many `nodes` of α's rank correlation with the effects, and
    `auc` is that of α against the truth.
    """
    truth = truth_of(run)
    rows = []
    for seed in seeds:
        attention = inspect(run, model, seed).layer(layer)
        correlations = correlations_with_effects(attention, head, effects_of(run, model, seed))
        rows.append(
            {
                "correlation": correlations.mean(),
                "nodes": len(correlations),
                "auc": truth_auc(attention, head, truth),
            }
        )
    return pd.DataFrame(rows)
