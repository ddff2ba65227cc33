"""A softmax over each graph's nodes (Li et al. 2016): PyG's `AttentionalAggregation` with a linear
gate."""

from supergat.models.readouts.base import Readout
from supergat.models.scores.base import Array


class Attentional(Readout):
    label = "Attention"
    scorer = ("gate_nn",)

    def weights(self, s: Array) -> tuple[Array, Array]:
        return self.ops.graph_softmax(s, self.members), self.members.even
