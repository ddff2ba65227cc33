"""The score of PyG's `AGNNConv`, whose z has length 1. It is recorded, and not trained here."""

from supergat.models.scores.base import Array, Score


class Cosine(Score):
    vectors = ("beta",)
    equation = r"\beta \, \cos(h_i, h_j)"
    substituted = r"$beta \times ($cosine)"

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        cosine = (self.xp.take(self.z[0], target) * self.xp.take(self.z[0], source)).sum(-2)
        beta = 0 * cosine + self.vector("beta")[..., 0, :]  # in the shape of the other term
        return {"beta": beta, "cosine": cosine}

    def e(self, source: Array, target: Array) -> Array:
        terms = self.terms(source, target)
        return terms["beta"] * terms["cosine"]
