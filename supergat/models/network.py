"""The network: a list of layers, a head, and the one forward pass.

Training runs the pass on arrays with a leading replica axis, and inspection on arrays without.
Attention heads come last, so that one SIMD register holds the same value for eight of them.
`parameters.py` says what the weights are, and how they start.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from supergat.core.draws import Dropout, dropout_purposes
from supergat.models.arm import Arm
from supergat.models.output_heads import GraphHead, NodeHead, OutputHead, Parameters, Weighing
from supergat.models.parameters import LayerShape, ParameterLayout
from supergat.models.readouts.base import Members, PoolingOperations
from supergat.models.scores.base import Array, Score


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


class Dropouts(NamedTuple):
    """The three places where one layer drops values."""

    input: Dropout | None = None
    alpha: Dropout | None = None
    projection: Dropout | None = None  # on z, before aggregation


class ForwardPass(NamedTuple):
    """What the network computed."""

    outputs: Array  # [example, output]
    reports: list[Any]  # what `attend` reported of each layer
    weighing: Weighing | None  # how a collection's nodes were pooled


class Operations(PoolingOperations, Protocol):
    """N is nodes, T the nodes whose output is wanted, F inputs, D outputs, C channels, H heads."""

    def attend(
        self, z: list[Array], a: Array, f_e: Array, attention: Attention
    ) -> tuple[Array, Any]:
        """Weigh the messages z[0], [N, C, H], by α and sum them to [T, C, H] (Eq. 1).

        The second result reports on the layer: in training its edge loss (Eq. 3), and in
        inspection its attention.
        """

    def at_targets(self, x: Array, neighbourhoods: Any) -> Array:
        """Return the rows of x, [N, D], that belong to a layer's T wanted nodes."""


def _apply_each(
    ops: Operations, operation: str, x: Any, weights: list[Array], *arguments: Any
) -> list[Array]:
    """Apply `project` or `linear` with each weight."""
    # The CPU kernels can do two of one shape in one pass over x.
    together = getattr(ops, f"{operation}_together", None)
    if together and len(weights) == 2 and weights[0].shape == weights[1].shape:
        return together(x, weights, *arguments)
    return [getattr(ops, operation)(x, weight, *arguments) for weight in weights]


def _layer_shapes(arm: Arm, num_features: int, num_outputs: int) -> list[LayerShape]:
    """Return each layer's sizes. A hidden layer's heads are concatenated to feed the next."""
    layers = []
    inputs = num_features
    for number in range(1, arm.layers + 1):
        hidden = arm.is_hidden(number)
        channels = arm.hidden if hidden else num_outputs
        layers.append(LayerShape(number, inputs, channels, arm.heads_in(number), hidden))
        inputs = layers[-1].units
    return layers


class Network:
    """One arm's network for a dataset. It holds no weights: each pass is given its own."""

    def __init__(self, arm: Arm, num_features: int, num_outputs: int) -> None:
        self.arm = arm
        self.score = arm.model_type.score
        self.elu_alpha = 1.0 if self.score else 0.0  # GCN and the MLP use ReLU
        self.layers = _layer_shapes(arm, num_features, num_outputs)
        self.head: OutputHead = NodeHead()
        if arm.pooling:
            self.head = GraphHead(arm.pooling, self.layers[-1].units, num_outputs, self.elu_alpha)
        self.has_skip = arm.residual and arm.has_attention
        self.layout = ParameterLayout(self.layers, self.score, self.has_skip, self.head)

    def forward(
        self,
        ops: Operations,
        parameters: Parameters,
        features: Any,
        neighbourhoods: Sequence[Any],
        members: Members | None = None,
        noise: Noise | None = None,
    ) -> ForwardPass:
        """Compute the outputs from the features.

        A layer's `neighbourhoods` are its incoming edges or, without attention, a matrix of fixed
        weights. `members` divides a collection into graphs. Without `noise`, nothing is dropped.
        """
        x = features
        bias = None  # a layer's bias is added in one step with the activation that follows it
        reports = []
        for layer, incoming in zip(self.layers, neighbourhoods, strict=True):
            drop = self._dropouts(layer.number, noise)
            weights = [parameters[f"{layer.name}.{name}"] for name in self.layout.matrices]
            if layer.number == 1:
                z = _apply_each(ops, "project", x, weights, drop.input)
            else:
                h = ops.activate(x, bias, self.elu_alpha, drop.input)
                z = _apply_each(ops, "linear", h, weights)
            if self.score:
                pairs = noise.pairs if noise else None
                attention = Attention(self.score, incoming, drop.alpha, drop.projection, pairs)
                x, report = self._attend(ops, parameters, layer, z, attention)
                reports.append(report)
            else:
                x = ops.project(incoming, z[0], None)
            bias = parameters[f"{layer.name}.bias"]
        outputs, weighing = self.head.forward(ops, parameters, x, bias, members)
        return ForwardPass(outputs, reports, weighing)

    def _attend(
        self,
        ops: Operations,
        parameters: Parameters,
        layer: LayerShape,
        projected: list[Array],
        attention: Attention,
    ) -> tuple[Array, Any]:
        """Return one attention layer's result before its bias, and the report on it."""
        z = [
            each.reshape(*each.shape[:-1], layer.channels, layer.heads)
            for each in projected[: len(attention.score.projections)]
        ]
        a = parameters.get(f"{layer.name}.att")
        f_e = parameters.get(f"{layer.name}.f_e")
        by_head, report = ops.attend(z, a, f_e, attention)
        if layer.hidden or layer.heads == 1:
            x = by_head.reshape(*by_head.shape[:-2], -1)
        else:
            x = by_head.mean(-1)
        if self.has_skip:
            x = x + ops.at_targets(projected[-1], attention.neighbourhoods)
        return x, report

    def _dropouts(self, layer: int, noise: Noise | None) -> Dropouts:
        """Return what a layer drops in this step."""
        if noise is None or self.arm.dropout == 0:
            return Dropouts()
        keys = (noise.keys[purpose] for purpose in dropout_purposes(layer))
        drop = Dropouts(*(Dropout(key, self.arm.dropout) for key in keys))
        if not self.arm.drop_projection:
            return drop._replace(projection=None)
        return drop
