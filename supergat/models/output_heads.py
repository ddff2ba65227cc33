"""The network's last step: from the last layer to an output for each node, or for each graph."""

from typing import NamedTuple, Protocol

import numpy as np

from supergat.models.readouts.base import Members, PoolingOperations, Readout
from supergat.models.scores.base import Array

Parameters = dict[str, Array]  # by names such as "conv1.lin"
Shapes = dict[str, tuple[int, ...]]  # by the same names


class Weighing(NamedTuple):
    """How much each node counts in its graph's vector. Each array is [node, 1]."""

    scores: Array  # s, or None if the readout has none
    weight: Array  # what the node's vector is multiplied by
    kept: Array  # 1 over the number of nodes that its graph keeps, or 0 if it is dropped


class OutputHead(Protocol):
    """What follows the last layer."""

    @property
    def shapes(self) -> Shapes:
        """Those of its own parameters."""

    def forward(
        self,
        ops: PoolingOperations,
        parameters: Parameters,
        x: Array,
        bias: Array,
        members: Members | None,
    ) -> tuple[Array, Weighing | None]:
        """Return outputs [example, output] from the last layer's result and bias."""

    def pyg_places(self, places: Parameters, inputs: np.ndarray) -> Parameters:
        """Rearrange its parameters as PyG has them. `inputs` is PyG's order of the units."""


class NodeHead:
    """On one graph, the last layer already gives each node's outputs."""

    @property
    def shapes(self) -> Shapes:
        return {}

    def forward(
        self,
        ops: PoolingOperations,
        parameters: Parameters,
        x: Array,
        bias: Array,
        members: Members | None,
    ) -> tuple[Array, None]:
        """Add the last layer's bias. Nothing is pooled, so there is no weighing."""
        return x + bias[..., None, :], None

    def pyg_places(self, places: Parameters, inputs: np.ndarray) -> Parameters:
        return {}


class GraphHead:
    """On a collection, a readout pools each graph's node vectors, and a linear layer follows."""

    def __init__(
        self, readout: type[Readout], units: int, num_outputs: int, elu_alpha: float
    ) -> None:
        self.readout = readout
        self.elu_alpha = elu_alpha
        self.scorers = [f"pool.{name}" for name in readout.scorer]
        self.classifiers = [f"classifier.{part}" for part in range(readout.parts)]
        self.shapes: Shapes = {"classifier.bias": (num_outputs,)}
        for name in self.classifiers:
            self.shapes[name] = (units, num_outputs)
        for name in self.scorers:
            self.shapes[name] = (units, 1)
        if self.scorers:
            self.shapes[f"{self.scorers[0]}.bias"] = (1,)

    def forward(
        self,
        ops: PoolingOperations,
        parameters: Parameters,
        x: Array,
        bias: Array,
        members: Members | None,
    ) -> tuple[Array, Weighing]:
        """Pool each graph's nodes. Return its outputs, and how its nodes were weighed."""
        assert members is not None
        h = ops.activate(x, bias, self.elu_alpha, None)
        readout = self.readout(ops, members)
        weighing = self._weigh(readout, parameters, h)
        return self.classify(readout, parameters, h, weighing), weighing

    def _weigh(self, readout: Readout, parameters: Parameters, h: Array) -> Weighing:
        """Score the nodes' final vectors h, and turn the scores into weights."""
        scores = None
        if self.scorers:
            matrices = [parameters[name] for name in self.scorers]
            bias = parameters[f"{self.scorers[0]}.bias"]
            scores = readout.scores(h, matrices) + bias[..., None, :]
        weight, kept = readout.weights(scores)
        return Weighing(scores, weight, kept)

    def classify(
        self, readout: Readout, parameters: Parameters, h: Array, weighing: Weighing
    ) -> Array:
        """Pool h with these weights, and return outputs [graph, output]."""
        vectors = readout.vectors(h, weighing.weight, weighing.kept)
        # A product for each vector is the same as one product with their concatenation.
        first, *others = (
            readout.ops.linear(vector, parameters[name])
            for vector, name in zip(vectors, self.classifiers, strict=True)
        )
        return sum(others, first) + parameters["classifier.bias"][..., None, :]

    def pyg_places(self, places: Parameters, inputs: np.ndarray) -> Parameters:
        in_pyg = {name: places[name] for name in self.shapes if name.endswith(".bias")}
        for name in self.scorers:
            in_pyg[f"{name}.weight"] = places[name][inputs].T
        stacked = np.concatenate([places[name][inputs] for name in self.classifiers])
        in_pyg["classifier.weight"] = stacked.T
        return in_pyg
