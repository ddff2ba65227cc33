"""The network's operations in NumPy, so that looking at a run needs no torch.

They run in evaluation mode, on every node, and on a collection's graphs in their own order.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit

from supergat.analysis.layer import Layer, in_parts
from supergat.core.edges import Edges
from supergat.core.graph import Graph
from supergat.models.network import Attention
from supergat.models.readouts.base import Members
from supergat.models.scores.base import LEAKY_SLOPE, Backend

Reweigh = Callable[[int, Edges, np.ndarray], np.ndarray]  # a layer's number, edges and α, to α


def _elu(x: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    return np.maximum(x, 0) + alpha * np.expm1(np.minimum(x, 0))


NUMPY = Backend(
    take=lambda values, nodes: values.take(nodes, axis=0),
    leaky_relu=lambda x: np.maximum(x, LEAKY_SLOPE * x),
    elu=_elu,
    sigmoid=expit,
)


@dataclass
class NumpyOperations:
    """The operations of one pass. They keep what each layer was given and what it attended to."""

    graph: Graph
    reweigh: Reweigh | None = None  # replaces each layer's α
    # The features' products with the first layer's matrices, in order. They do not depend on the
    # edges, so a further pass over other edges can be given those of an earlier one.
    projected: list[np.ndarray] = field(default_factory=list)
    hidden: list[np.ndarray] = field(default_factory=list)  # the result of each activation
    _projections_used: int = 0

    def project(self, rows: Any, weight: np.ndarray, drop: Any) -> np.ndarray:
        if self.hidden:  # past the first layer, `rows` is a matrix of edges
            return rows @ weight
        if self._projections_used == len(self.projected):
            self.projected.append(rows @ weight)
        self._projections_used += 1
        return self.projected[self._projections_used - 1]

    def linear(self, x: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return x @ weight

    def activate(self, x: np.ndarray, bias: np.ndarray, elu_alpha: float, drop: Any) -> np.ndarray:
        self.hidden.append(_elu(x + bias, elu_alpha))
        return self.hidden[-1]

    def attend(
        self, z: list[Any], a: Any, f_e: Any, attention: Attention
    ) -> tuple[np.ndarray, Layer]:
        """Return Σ α z by target, [node, channel, head], and the layer's attention."""
        edges = attention.neighbourhoods
        score = attention.score(z, a, f_e, NUMPY)
        alpha = edges.softmax(in_parts(score.e, edges.source, edges.target))
        if self.reweigh:
            alpha = self.reweigh(len(self.hidden) + 1, edges, alpha)
        layer = Layer(self.graph, edges, alpha, score)
        by_head = [
            edges.matrix(alpha[:, head]) @ layer.messages[:, :, head] for head in range(layer.heads)
        ]
        return np.stack(by_head, axis=2), layer

    def at_targets(self, x: np.ndarray, neighbourhoods: Edges) -> np.ndarray:
        return x

    def tanh(self, s: np.ndarray) -> np.ndarray:
        return np.tanh(s)

    def graph_softmax(self, s: np.ndarray, members: Members) -> np.ndarray:
        first_nodes = members.spans[:, 0]
        weight = np.exp(s - np.maximum.reduceat(s, first_nodes)[members.graph])
        return weight / np.add.reduceat(weight, first_nodes)[members.graph]

    def graph_top(self, s: np.ndarray, members: Members) -> np.ndarray:
        by_graph_and_score = np.lexsort((-s[:, 0], members.graph))
        kept = np.empty_like(s)
        kept[by_graph_and_score, 0] = members.top
        return kept

    def graph_sum(self, h: np.ndarray, weight: np.ndarray, members: Members) -> np.ndarray:
        return np.add.reduceat(h * weight, members.spans[:, 0])

    def graph_max(
        self, h: np.ndarray, weight: np.ndarray, kept: np.ndarray, members: Members
    ) -> np.ndarray:
        return np.maximum.reduceat(np.where(kept > 0, h * weight, -np.inf), members.spans[:, 0])
