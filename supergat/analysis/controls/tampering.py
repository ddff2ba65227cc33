"""The changes that a control makes to α or to pooling, for built-in and recorded models alike."""

import numpy as np

from supergat.core.collection import Collection
from supergat.core.draws import draw, stream_key
from supergat.core.edges import Edges
from supergat.core.graph import Graph
from supergat.core.split import TEST
from supergat.models.readouts.base import Pooling

LEARNED = "learned"
UNIFORM = "uniform"
SHUFFLED = "shuffled"
CONTROLS = (LEARNED, UNIFORM, SHUFFLED)
UNIFORM_POOLING = "uniform pooling"
SHUFFLED_POOLING = "shuffled pooling"
# The orders in which edges or nodes are removed, with the sign that sorts their attention so.
SORT_SIGNS = {"most attended": -1, "least attended": 1, "random": 0}
ORDERS = tuple(SORT_SIGNS)


def edge_draws(edges: Edges, seed: int, stream: int) -> np.ndarray:
    """Return a random number for each edge, which is the same in any subset of the edges."""
    by_target = draw(stream_key(seed, stream), edges.target.astype(np.uint32))
    return draw(by_target, edges.source.astype(np.uint32))


def node_draws(graphs: Collection, seed: int) -> np.ndarray:
    """Return a random number for each node of a collection."""
    return np.random.RandomState(seed).random(graphs.starts[-1])


def tampered_alpha(
    control: str, seed: int, layer: int, edges: Edges, alpha: np.ndarray
) -> np.ndarray:
    """Return α [edge, head] made uniform, or dealt out again among each node's edges."""
    if control == UNIFORM:
        sizes = edges.sizes[edges.target, None].astype(alpha.dtype)
        return np.broadcast_to(1 / sizes, alpha.shape)
    by_target_then_chance = edges.target << 32 | edge_draws(edges, seed, layer)
    return alpha[np.argsort(by_target_then_chance)]  # alike in all heads


def uniform_weights(to_graphs: Edges, weight: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Give every node the mean pooling weight of those that its graph kept.

    `to_graphs` leads from each node to its graph.
    """
    kept = kept.astype(weight.dtype)
    totals = to_graphs.sum(weight * kept)[to_graphs.target]
    return totals / to_graphs.sum(kept)[to_graphs.target]


def tampered_pooling(control: str, seed: int, graphs: Collection, pooling: Pooling) -> Pooling:
    """Return a pooling that keeps all nodes alike, or whose weights are dealt out again."""
    score, weight, kept, gated = pooling
    if control == UNIFORM_POOLING:
        to_graphs = Edges(np.arange(len(weight)), graphs.starts)
        even = uniform_weights(to_graphs, weight, kept)
        return Pooling(np.zeros_like(score), even, np.ones_like(kept), gated)
    order = np.lexsort((node_draws(graphs, seed), graphs.graph_of))
    return Pooling(score[order], weight[order], kept[order], gated)


def scores_on_test(graph: Graph, before: np.ndarray, outputs: np.ndarray) -> dict[str, float]:
    """Judge a control from its outputs for the test examples, and all predictions `before` it.

    Return the test metrics, and the share of test predictions that `changed`.
    """
    task = graph.task
    changed = task.changed(before[task.examples_in(TEST)], task.predict(outputs))
    return {**task.scores(outputs), "changed": float(changed.mean())}
