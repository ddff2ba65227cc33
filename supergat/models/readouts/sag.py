"""SAGPool (Lee, Lee and Kang 2019): PyG's `SAGPooling`, and then the mean and the maximum."""

from typing import ClassVar

import numpy as np

from supergat.models.readouts.base import Readout
from supergat.models.scores.base import Array


class SelfAttention(Readout):
    label = "SAGPool"
    scorer = ("gnn.lin_rel", "gnn.lin_root")
    constants: ClassVar = {"select.weight": np.ones((1, 1), np.float32)}  # only its sign counts
    parts = 2
    gated = True

    def scores(self, h: Array, maps: list[Array]) -> Array:
        to_neighbours, to_itself = (self.ops.linear(h, weight) for weight in maps)
        return self.ops.project(self.members.adjacency, to_neighbours, None) + to_itself

    def weights(self, s: Array) -> tuple[Array, Array]:
        return self.ops.tanh(s), self.ops.graph_top(s, self.members)

    def vectors(self, h: Array, weight: Array, kept: Array) -> list[Array]:
        mean = self.ops.graph_sum(h, weight * kept, self.members)
        return [mean, self.ops.graph_max(h, weight, kept, self.members)]

    def vectors_by_node(self, h: np.ndarray, weight: np.ndarray, kept: np.ndarray) -> list[Array]:
        """Give each channel's maximum to the node that has it, or in equal parts to several."""
        gated = h * weight
        graph = self.members.graph
        maxima = self.ops.graph_max(h, weight, kept, self.members)[graph]
        # Symmetric atoms differ by rounding alone, and must tie.
        is_maximum = np.isclose(gated, maxima, rtol=1e-5, atol=0) & (kept > 0)
        ties = self.ops.graph_sum(is_maximum, np.ones_like(weight), self.members)[graph]
        return [gated * kept, np.where(is_maximum, maxima / ties, 0)]
