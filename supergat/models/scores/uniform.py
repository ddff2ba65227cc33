"""No attention at all: e = 0, so α = 1 / (degree + 1)."""

import numpy as np

from supergat.models.scores.base import Array, Score


class Uniform(Score):
    vectors = ("att_dst", "att_src")  # unused; they give the weights `GATConv`'s shapes
    gathers_channels = False
    equation = r"\text{the same for every pair}"
    substituted = "0"

    def e(self, source: Array, target: Array) -> Array:
        # Zeros of the right shape, library and device. abs keeps them from being −0.
        return 0 * abs(self.xp.take(self.z[0][..., 0, :], source))

    @classmethod
    def pyg_state(cls, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return weights | {name: np.zeros_like(weights[name]) for name in cls.vectors}
