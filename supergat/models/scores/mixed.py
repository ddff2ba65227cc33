"""The MX score of Kim and Oh 2021: GAT's, gated by the dot product that predicts edges."""

import numpy as np

from supergat.models.scores.additive import Additive
from supergat.models.scores.base import Array


class Mixed(Additive):
    has_f_e = False
    gathers_channels = True
    equation = r"\mathrm{LeakyReLU}(a \cdot [z_i \Vert z_j] \, \sigma(z_i \cdot z_j))"
    substituted = r"\mathrm{LeakyReLU}(($as_target + $as_source) \, \sigma($dot))"
    logit_equation = r"z_i \cdot z_j"

    def edge_logits(self, source: Array, target: Array) -> Array:
        return (self.xp.take(self.z[0], target) * self.xp.take(self.z[0], source)).sum(-2)

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        return super().terms(source, target) | {"dot": self.edge_logits(source, target)}

    def e(self, source: Array, target: Array) -> Array:
        terms = self.terms(source, target)
        gate = self.xp.sigmoid(terms["dot"])
        return self.xp.leaky_relu((terms["as_target"] + terms["as_source"]) * gate)

    @classmethod
    def pyg_state(cls, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Rename the attention vectors for `SuperGATConv`."""
        renamed = {"att_src": "att_l", "att_dst": "att_r"}
        return {renamed.get(name, name): value for name, value in weights.items()}
