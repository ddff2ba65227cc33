"""The score of PyG's `TransformerConv`. It is recorded from users' models, and not trained here."""

from supergat.models.scores.base import Array, Score


class QueryKey(Score):
    projections = ("lin_key", "lin_query")
    equation = r"q_i \cdot k_j / \sqrt{C}"
    substituted = r"$dot / \sqrt{$channels}"

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        keys = self.xp.take(self.z[0], source)
        queries = self.xp.take(self.z[1], target)
        dot = (queries * keys).sum(-2)
        channels = 0 * dot + keys.shape[-2]  # in the shape of the other term
        return {"dot": dot, "channels": channels}

    def e(self, source: Array, target: Array) -> Array:
        terms = self.terms(source, target)
        return terms["dot"] / terms["channels"] ** 0.5
