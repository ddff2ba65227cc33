"""Every node counts alike, as in PyG's `global_mean_pool`."""

from supergat.models.readouts.base import Readout
from supergat.models.scores.base import Array


class Mean(Readout):
    label = "Mean"

    def weights(self, s: Array) -> tuple[Array, Array]:
        return self.members.even, self.members.even
