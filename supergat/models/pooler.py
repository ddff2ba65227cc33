"""The network's last step on a collection: from the nodes' final vectors to the graphs' classes."""

import numpy as np

from supergat.models.readouts.base import Members, PoolingOperations, Readout
from supergat.models.scores.base import Array

Parameters = dict[str, Array]  # by names such as "conv1.lin", in `Network.shapes`


class Pooler:
    def __init__(self, readout: type[Readout], units: int, classes: int) -> None:
        self.readout = readout
        self.maps = [f"pool.{name}" for name in readout.scorer]
        self.classifiers = [f"classifier.{part}" for part in range(readout.parts)]
        self.shapes: dict[str, tuple[int, ...]] = {"classifier.bias": (classes,)}
        self.shapes |= dict.fromkeys(self.classifiers, (units, classes))
        self.shapes |= dict.fromkeys(self.maps, (units, 1))
        self.shapes |= {f"{name}.bias": (1,) for name in self.maps[:1]}

    def weigh(
        self, ops: PoolingOperations, p: Parameters, h: Array, members: Members
    ) -> tuple[Array, Array, Array]:
        """The scores, if the readout has any, then the weights and `kept`."""
        readout, s = self.readout(ops, members), None
        if self.maps:
            bias = p[f"{self.maps[0]}.bias"][..., None, :]
            s = readout.scores(h, [p[name] for name in self.maps]) + bias
        return s, *readout.weights(s)

    def classify(
        self, ops: PoolingOperations, p: Parameters, h: Array, members: Members, *weights: Array
    ) -> Array:
        """Logits [graph, class], from the last two results of `weigh`."""
        parts = zip(self.readout(ops, members).vectors(h, *weights), self.classifiers, strict=True)
        first, *others = (ops.linear(vector, p[name]) for vector, name in parts)
        return sum(others, first) + p["classifier.bias"][..., None, :]

    def pyg_places(self, p: Parameters, inputs: np.ndarray) -> Parameters:
        """As `Network._pyg_places`, where `inputs` is PyG's order of the units."""
        places = {name: p[name] for name in self.shapes if name.endswith(".bias")}
        places |= {f"{name}.weight": p[name][inputs].T for name in self.maps}
        joined = np.concatenate([p[name][inputs] for name in self.classifiers])
        return places | {"classifier.weight": joined.T}
