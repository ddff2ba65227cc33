"""The network: a list of layers, their parameters, and the one forward pass.

Training runs the pass on arrays with a leading replica axis, and inspection on arrays without.
Heads come last, so that one SIMD register holds the same value for eight heads.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from supergat.core.draws import Dropout, dropout_purposes, uniform
from supergat.models.arm import Arm
from supergat.models.pooler import Parameters, Pooler
from supergat.models.scores.base import F_E_START, Array, Score

# Named as in PyG: "conv1.lin.weight", "conv1.att_src", "conv1.att_dst", "conv1.bias", "conv1.f_e".
Weights = dict[str, np.ndarray]


class Noise(NamedTuple):
    """The random choices of one training step."""

    keys: Array  # [purpose, replica]
    pairs: Any  # the sample for the edge loss, or None


class Attention(NamedTuple):
    """What an attention layer needs besides arrays that train."""

    score: type[Score]
    neighbourhoods: Any
    drop_alpha: Dropout | None = None
    drop_projection: Dropout | None = None
    pairs: Any = None


class Operations(Protocol):
    """N is nodes, T the nodes whose output is wanted, F inputs, D outputs, C channels, H heads."""

    def project(self, rows: Any, weight: Array, drop: Dropout | None) -> Array:
        """dropout(sparse rows) @ weight: [F, D] to [N, D]."""

    def linear(self, x: Array, weight: Array) -> Array:
        """[N, F] @ [F, D]."""

    def activate(self, x: Array, bias: Array, elu_alpha: float, drop: Dropout | None) -> Array:
        """dropout(ELU(x + bias)) on [N, D]. An alpha of 0 makes it ReLU."""

    def attend(
        self, z: list[Array], a: Array, f_e: Array, attention: Attention
    ) -> tuple[Array, Any]:
        """The messages z[0] [N, C, H], weighted by α and summed to [T, C, H], and a report on
        the layer: in training its edge loss, in inspection its attention."""


def _each(ops: Operations, name: str, x: Any, weights: list[Array], *more: Any) -> list[Array]:
    """`project` or `linear` for each weight. Operations may offer to do two in one pass over x."""
    if len(weights) == 2 and (together := getattr(ops, f"{name}_together", None)):
        return together(x, weights, *more)
    return [getattr(ops, name)(x, weight, *more) for weight in weights]


class LayerShape(NamedTuple):
    number: int  # from 1
    inputs: int
    channels: int
    heads: int
    hidden: bool  # its heads are concatenated and activated; those that give classes are averaged

    @property
    def name(self) -> str:
        return f"conv{self.number}"


class Network:
    def __init__(self, arm: Arm, features: int, classes: int) -> None:
        self.arm, self.score = arm, arm.model_type.score
        self.projections = (self.score or Score).projections
        self.vectors = (self.score or Score).vectors
        # Without one, an atom's own element would be blurred with its neighbours' at once.
        self.residual = ("res",) if arm.readout and self.score else ()
        self.layers: list[LayerShape] = []
        for number in range(1, arm.layers + 1):
            hidden, heads = arm.is_hidden(number), arm.heads_in(number)
            channels = arm.hidden if hidden else classes
            self.layers.append(LayerShape(number, features, channels, heads, hidden))
            features = channels * heads
        self.shapes = {
            f"{layer.name}.{part}": shape
            for layer in self.layers
            for part, shape in self._shapes(layer).items()
        }
        self.pooler = Pooler(arm.pooling, features, classes) if arm.pooling else None
        self.shapes |= self.pooler.shapes if self.pooler else {}
        self.decayed = sum(map(math.prod, self.shapes.values()))  # f_e comes after these
        if self.score and self.score.has_f_e:
            self.shapes |= {f"{layer.name}.f_e": (len(F_E_START),) for layer in self.layers}
        self.sizes = [math.prod(shape) for shape in self.shapes.values()]

    def _shapes(self, layer: LayerShape) -> dict[str, tuple[int, ...]]:
        """In the order that picks each part's stream of starting weights."""
        matrix = (layer.inputs, layer.channels * layer.heads)
        first, *others = self.projections
        shapes = {first: matrix, "bias": (matrix[1] if layer.hidden else layer.channels,)}
        vectors = {"att": (len(self.vectors), layer.channels, layer.heads)} if self.vectors else {}
        return shapes | vectors | dict.fromkeys([*others, *self.residual], matrix)

    def start(self, seed: int) -> np.ndarray:
        """All parameters as one vector: Glorot weights with PyG's fan sizes, and zero biases."""
        values = {f"{layer.name}.f_e": np.array(F_E_START) for layer in self.layers}
        steps = [{f"{x.name}.{k}": own for k, own in self._shapes(x).items()} for x in self.layers]
        for number, shapes in enumerate([*steps, self.pooler.shapes if self.pooler else {}], 1):
            for place, (name, shape) in enumerate(shapes.items()):
                limit = 0 if name.endswith(".bias") else (6 / sum(shape[-2:])) ** 0.5
                values[name] = (2 * uniform(seed, number, place, math.prod(shape)) - 1) * limit
        return np.concatenate([values[name] for name in self.shapes]).astype(np.float32)

    def unpack(self, flat: Array) -> Parameters:
        """Views of a vector, or of [replica, parameter]."""
        parts = zip(self.shapes.items(), self.sizes, np.cumsum(self.sizes).tolist(), strict=True)
        return {
            name: flat[..., end - size : end].reshape(*flat.shape[:-1], *shape)
            for (name, shape), size, end in parts
        }

    def forward(
        self,
        ops: Operations,
        p: Parameters,
        features: Any,
        neighbourhoods: Sequence[Any],
        noise: Noise | None = None,
    ) -> tuple[Array, list[Any]]:
        """Class logits [T, class], and `attend`'s report on each layer. A layer's `neighbourhoods`
        are its incoming edges or, without attention, a matrix of fixed weights. On a collection,
        the nodes' final vectors stand in for the logits, and the `pooler` takes them on."""
        x, reports, elu_alpha = features, [], 1.0 if self.score else 0.0
        for layer, incoming in zip(self.layers, neighbourhoods, strict=True):
            drop_input, drop_alpha, drop_projection = self._dropouts(layer.number, noise)
            weights = [p[f"{layer.name}.{name}"] for name in self.projections + self.residual]
            if layer.number == 1:
                z = _each(ops, "project", x, weights, drop_input)
            else:
                bias = p[f"conv{layer.number - 1}.bias"]
                x = ops.activate(x, bias, elu_alpha, drop_input)
                z = _each(ops, "linear", x, weights)
            if self.score is None:
                x = ops.project(incoming, z[0], None)
                continue
            z, residuals = z[: len(self.projections)], z[len(self.projections) :]
            z = [each.reshape(*each.shape[:-1], layer.channels, layer.heads) for each in z]
            attention = Attention(
                self.score, incoming, drop_alpha, drop_projection, noise.pairs if noise else None
            )
            x, report = ops.attend(
                z, p.get(f"{layer.name}.att"), p.get(f"{layer.name}.f_e"), attention
            )
            x = x.reshape(*x.shape[:-2], -1) if layer.hidden or layer.heads == 1 else x.mean(-1)
            x = sum(residuals, x)
            reports.append(report)
        bias = p[f"{layer.name}.bias"]
        if self.pooler:
            return ops.activate(x, bias, elu_alpha, None), reports
        return x + bias[..., None, :], reports

    def _dropouts(self, layer: int, noise: Noise | None) -> list[Dropout | None]:
        """On the layer's input, on α, and on z before aggregation."""
        if noise is None or self.arm.dropout == 0:
            return [None] * 3
        drops = [Dropout(noise.keys[n], self.arm.dropout) for n in dropout_purposes(layer)]
        return [*drops[:2], drops[2] if self.arm.drop_projection else None]

    def _pyg_places(self) -> Weights:
        """Where each weight lies in the vector, under PyG's names and with its axes: heads before
        channels, and outputs before inputs."""
        p, places, inputs = self.unpack(np.arange(sum(self.sizes))), {}, slice(None)
        for layer in self.layers:
            outputs: Any = (
                np.arange(layer.channels * layer.heads).reshape(-1, layer.heads).T.ravel()
            )
            conv, bias = layer.name, p[f"{layer.name}.bias"]
            for name in self.projections + self.residual:
                places[f"{conv}.{name}.weight"] = p[f"{conv}.{name}"][inputs].T[outputs]
            for number, name in enumerate(self.vectors):
                places[f"{conv}.{name}"] = p[f"{conv}.att"][number].T[None]
            places[f"{conv}.bias"] = bias[outputs] if layer.hidden else bias
            if f"{conv}.f_e" in p:
                places[f"{conv}.f_e"] = p[f"{conv}.f_e"]
            inputs = outputs
        return places | (self.pooler.pyg_places(p, outputs) if self.pooler else {})

    def to_pyg(self, flat: np.ndarray) -> Weights:
        return {name: flat.take(places) for name, places in self._pyg_places().items()}

    def from_pyg(self, weights: Weights) -> Parameters:
        flat = np.empty(sum(self.sizes), np.float32)
        for name, places in self._pyg_places().items():
            flat[places] = weights[name]
        return self.unpack(flat)
