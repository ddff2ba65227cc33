"""The score of PyG's `TransformerConv`. It is recorded from users' models, and not trained here."""

from supergat.models.scores.base import Array, Score


class QueryKey(Score):
    projections = ("lin_key", "lin_query")
    equation = r"q_i \cdot k_j / \sqrt{C}"
    substituted = r"$dot / \sqrt{$channels}"

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        keys, queries = map(self.xp.take, self.z, (source, target))
        dot = (queries * keys).sum(-2)
        return {"dot": dot, "channels": 0 * dot + keys.shape[-2]}

    def e(self, source: Array, target: Array) -> Array:
        terms = self.terms(source, target)
        return terms["dot"] / terms["channels"] ** 0.5
