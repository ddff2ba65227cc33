"""GAT's score, which SuperGAT keeps. Its weights load into PyG's `GATConv`."""

from functools import cached_property

from supergat.models.scores.base import Array, Score


class Additive(Score):
    vectors = ("att_dst", "att_src")
    gathers_channels = False
    equation = r"\mathrm{LeakyReLU}(a \cdot [z_i \Vert z_j])"
    substituted = r"\mathrm{LeakyReLU}($as_target + $as_source)"

    @cached_property
    def _by_node(self) -> list[Array]:
        """Each node's term as a target, and as a source."""
        # a · [z_i ‖ z_j] is a number for i plus a number for j, so pairs gather no channels.
        return [(self.z[0] * self.vector(name)).sum(-2) for name in self.vectors]

    def terms(self, source: Array, target: Array) -> dict[str, Array]:
        as_target, as_source = self._by_node
        return {
            "as_target": self.xp.take(as_target, target),
            "as_source": self.xp.take(as_source, source),
        }

    def e(self, source: Array, target: Array) -> Array:
        terms = self.terms(source, target)
        return self.xp.leaky_relu(terms["as_target"] + terms["as_source"])
