"""GATv2's score (Brody, Alon and Yahav 2022). The nonlinearity comes before a, so that one head can
rank sources differently for each target. Messages are W_l h_j."""

import numpy as np

from supergat.models.scores.base import LEAKY_SLOPE, Array, Score


class V2(Score):
    projections = ("lin_l", "lin_r")
    vectors = ("att",)
    equation = r"a \cdot \mathrm{LeakyReLU}(W_r h_i + W_l h_j)"
    substituted = rf"$positive_channels + {LEAKY_SLOPE} \times ($negative_channels)"

    def _summed(self, source: Array, target: Array) -> Array:
        return self.xp.take(self.z[0], source) + self.xp.take(self.z[1], target)

    def e(self, source: Array, target: Array) -> Array:
        return (self.vector("att") * self.xp.leaky_relu(self._summed(source, target))).sum(-2)

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        summed = self._summed(source, target)
        products = self.vector("att") * summed
        return {
            "positive_channels": (products * (summed > 0)).sum(-2),
            "negative_channels": (products * (summed <= 0)).sum(-2),
        }

    @classmethod
    def pyg_state(cls, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Add the bias that `GATv2Conv` gives each projection, which is zero here."""
        state = dict(weights)
        for name in cls.projections:
            state[f"{name}.bias"] = np.zeros_like(weights[f"{name}.weight"][:, 0])
        return state
