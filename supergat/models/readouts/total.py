"""Every node adds its vector, as in PyG's `global_add_pool`, so that a graph's size counts."""

from supergat.models.readouts.base import Readout
from supergat.models.scores.base import Array


class Total(Readout):
    label = "Sum"
    # About one over a molecule's size, so that a sum starts out, and learns, as a mean would.
    factor = 1 / 20

    def weights(self, s: Array) -> tuple[Array, Array]:
        even = self.members.even
        return 0 * even + self.factor, even
