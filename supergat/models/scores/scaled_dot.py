"""The SD score of Kim and Oh 2021. Its weights load into PyG's `SuperGATConv`."""

from supergat.models.scores.base import Array, Score


class ScaledDot(Score):
    has_f_e = False
    equation = r"\mathrm{LeakyReLU}(z_i \cdot z_j / \sqrt{C})"
    substituted = r"\mathrm{LeakyReLU}($dot)"
    logit_equation = r"z_i \cdot z_j / \sqrt{C}"

    def edge_logits(self, source: Array, target: Array) -> Array:
        z = self.z[0]
        dot = (self.xp.take(z, target) * self.xp.take(z, source)).sum(-2)
        return dot / z.shape[-2] ** 0.5

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        return {"dot": self.edge_logits(source, target)}

    def e(self, source: Array, target: Array) -> Array:
        return self.xp.leaky_relu(self.edge_logits(source, target))
