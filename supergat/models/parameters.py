"""A network's parameters: their shapes, their starting values, and their names in PyG.

A replica's parameters lie in one flat vector, so that a step of Adam is one operation.
"""

import math
from typing import NamedTuple

import numpy as np

from supergat.core.draws import uniform
from supergat.models.output_heads import OutputHead, Parameters, Shapes
from supergat.models.scores.base import F_E_START, Array, Score

# Named as in PyG: "conv1.lin.weight", "conv1.att_src", "conv1.att_dst", "conv1.bias", "conv1.f_e".
Weights = dict[str, np.ndarray]
SKIP = "res"  # PyG's name for the matrix of a linear skip connection


class LayerShape(NamedTuple):
    """The sizes of one layer."""

    number: int  # from 1
    inputs: int
    channels: int  # in each head
    heads: int
    hidden: bool  # its heads are concatenated and activated; those that give outputs are averaged

    @property
    def name(self) -> str:
        return f"conv{self.number}"

    @property
    def units(self) -> int:
        """The channels of all heads together."""
        return self.channels * self.heads

    @property
    def outputs(self) -> int:
        return self.units if self.hidden else self.channels

    @property
    def pyg_order(self) -> np.ndarray:
        """Our units in PyG's order, which has heads before channels."""
        return np.arange(self.units).reshape(self.channels, self.heads).T.ravel()


class ParameterLayout:
    """Where each parameter lies in the flat vector."""

    def __init__(
        self, layers: list[LayerShape], score: type[Score] | None, has_skip: bool, head: OutputHead
    ) -> None:
        self._layers = layers
        self._head = head
        self._vectors = score.vectors if score else ()
        # What each layer multiplies its input by.
        self.matrices = (score or Score).projections
        if has_skip:
            self.matrices += (SKIP,)
        self._stages = [*map(self._shapes_in, layers), head.shapes]
        self.shapes = {name: shape for stage in self._stages for name, shape in stage.items()}
        self.decayed = self.size  # f_e comes after these, and has no weight decay
        if score and score.has_f_e:
            self.shapes |= {f"{layer.name}.f_e": (len(F_E_START),) for layer in layers}

    @property
    def size(self) -> int:
        return sum(math.prod(shape) for shape in self.shapes.values())

    def _shapes_in(self, layer: LayerShape) -> Shapes:
        """Return a layer's shapes, in the order that picks each one's stream of starting values."""
        first_matrix, *other_matrices = self.matrices
        shapes: Shapes = {first_matrix: (layer.inputs, layer.units), "bias": (layer.outputs,)}
        if self._vectors:
            shapes["att"] = (len(self._vectors), layer.channels, layer.heads)
        for name in other_matrices:
            # The skip is added after the last layer's heads have been averaged.
            shapes[name] = (layer.inputs, layer.outputs if name == SKIP else layer.units)
        return {f"{layer.name}.{name}": shape for name, shape in shapes.items()}

    def start(self, seed: int) -> np.ndarray:
        """Return a seed's flat vector: Glorot weights with PyG's fan sizes, and zero biases."""
        values = {f"{layer.name}.f_e": np.array(F_E_START) for layer in self._layers}
        for stage_number, stage in enumerate(self._stages, start=1):
            for place, (name, shape) in enumerate(stage.items()):
                limit = 0 if name.endswith(".bias") else (6 / sum(shape[-2:])) ** 0.5
                draws = uniform(seed, stage_number, place, math.prod(shape))
                values[name] = (2 * draws - 1) * limit
        return np.concatenate([values[name] for name in self.shapes]).astype(np.float32)

    def unpack(self, flat: Array) -> Parameters:
        """Return views by name into a flat vector, or into [replica, parameter]."""
        parameters = {}
        start = 0
        for name, shape in self.shapes.items():
            end = start + math.prod(shape)
            parameters[name] = flat[..., start:end].reshape(*flat.shape[:-1], *shape)
            start = end
        return parameters

    def to_pyg(self, flat: np.ndarray) -> Weights:
        """Return a flat vector's values under PyG's names and in its shapes."""
        return {name: flat.take(places) for name, places in self._pyg_places().items()}

    def from_pyg(self, weights: Weights) -> Parameters:
        """Undo `to_pyg`, and unpack the result."""
        flat = np.empty(self.size, np.float32)
        for name, places in self._pyg_places().items():
            flat[places] = weights[name]
        return self.unpack(flat)

    def _pyg_places(self) -> Weights:
        """Return, for each of PyG's arrays, where each of its values lies in the flat vector."""
        ours = self.unpack(np.arange(self.size))
        places = {}
        inputs = np.arange(self._layers[0].inputs)
        for layer in self._layers:
            conv = layer.name
            units = layer.pyg_order
            outputs = units if layer.hidden else np.arange(layer.outputs)
            for name in self.matrices:  # PyG has outputs before inputs
                rows = outputs if name == SKIP else units
                places[f"{conv}.{name}.weight"] = ours[f"{conv}.{name}"][inputs].T[rows]
            for number, name in enumerate(self._vectors):
                places[f"{conv}.{name}"] = ours[f"{conv}.att"][number].T[None]
            places[f"{conv}.bias"] = ours[f"{conv}.bias"][outputs]
            if f"{conv}.f_e" in ours:
                places[f"{conv}.f_e"] = ours[f"{conv}.f_e"]
            inputs = units
        return places | self._head.pyg_places(ours, inputs)
