"""The record of one forward pass in evaluation mode, from which all attention analysis starts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from supergat.analysis.layer import Layer, sums_to_one
from supergat.analysis.numpy_operations import NumpyOperations, Reweigh
from supergat.core.cache import size_of
from supergat.core.edges import Edges
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.models.network import ForwardPass, Network
from supergat.models.output_heads import GraphHead, Parameters, Weighing
from supergat.models.parameters import SKIP, Weights
from supergat.models.readouts.base import Members, Pooling, Readout
from supergat.runs.model import Model, left_out
from supergat.runs.replica import Replica


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One model's pass over one graph. What the model is `missing` is empty here."""

    graph: Graph
    model: Model
    layers: tuple[Layer, ...]  # empty without attention
    embeddings: np.ndarray  # [node, unit]: the last hidden layer, or a lone layer's output
    logits: np.ndarray  # [example, output]: class logits, or a measurement in its own units
    weights: Weights
    poolings: tuple[Pooling, ...] = ()  # of a collection
    projected: tuple[np.ndarray, ...] = ()  # see `NumpyOperations`

    def layer(self, number: int) -> Layer:
        """Return an attention layer, which counts from 1."""
        if not 1 <= number <= len(self.layers):
            raise SpecError(f"{self.model.title} has no attention layer {number} in this run.")
        return self.layers[number - 1]

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self.logits, axis=1)

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.graph.task.predict(self.logits)

    @property
    def nbytes(self) -> int:
        """The memory that it takes without the graph, which is shared."""
        layers = [(layer.alpha, layer.known_score) for layer in self.layers]
        return size_of([self.embeddings, *layers])

    def on_graph(self, graph: Graph) -> "Snapshot":
        """Run the same weights on another graph."""
        return take_snapshot(graph, self.model, self.weights)

    def logits_with(self, incoming: list[Edges], reweigh: Reweigh | None = None) -> np.ndarray:
        """Run the same weights and features with these edges in each layer, and with α changed."""
        ops = NumpyOperations(self.graph, reweigh, list(self.projected))
        return _forward(_network(self.graph, self.model), ops, self.weights, incoming).outputs

    @cached_property
    def skip_outputs(self) -> np.ndarray | None:
        """What the last layer's skip adds to each node's outputs, if the model has one."""
        matrix = self.weights.get(f"conv{len(self.layers)}.{SKIP}.weight")
        if matrix is None or self.poolings:
            return None
        layers = _network(self.graph, self.model).layers
        if len(layers) == 1:  # its skip is one of the features' projections
            added = self.projected[-1]
        else:
            added = self.embeddings[:, layers[-2].pyg_order] @ matrix.T
        return added * self.graph.scale.sd

    def logits_pooled(self, pooling: Pooling) -> np.ndarray:
        """Classify the same final node vectors under other pooling weights."""
        head, readout, parameters = self._graph_head()
        outputs = head.classify(readout, parameters, self.embeddings, self._weighing(pooling))
        return self.graph.task.in_units(outputs)

    def outputs_by_node(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each node's part of its graph's outputs, [node, output], and the bias, [output].

        Both are on the scale on which the network trained.
        """
        head, readout, parameters = self._graph_head()
        _, weight, kept = self._weighing(self.poolings[0])
        vectors = readout.vectors_by_node(self.embeddings, weight, kept)
        parts = [
            vector @ parameters[name]
            for vector, name in zip(vectors, head.classifiers, strict=True)
        ]
        return np.sum(parts, axis=0), parameters["classifier.bias"]

    def _graph_head(self) -> tuple[GraphHead, Readout, Parameters]:
        """Return what it takes to pool and classify a collection's final node vectors again."""
        network = _network(self.graph, self.model)
        assert isinstance(network.head, GraphHead)
        members = Members.of(self.graph, network.arm.keep_ratio)
        readout = network.head.readout(NumpyOperations(self.graph), members)
        return network.head, readout, network.layout.from_pyg(self.weights)

    def _weighing(self, pooling: Pooling) -> Weighing:
        graphs = self.graph.graphs
        kept_in_graph = graphs.spread(graphs.sum(pooling.kept.astype(np.float32)))
        return Weighing(None, pooling.weight[:, None], (pooling.kept / kept_in_graph)[:, None])

    def with_f_e(self, f_e_by_layer: list[np.ndarray]) -> "Snapshot":
        """Return the snapshot with another f_e in each layer, which changes only φ."""
        layers = []
        weights = dict(self.weights)
        for number, (layer, f_e) in enumerate(zip(self.layers, f_e_by_layer, strict=True), 1):
            layers.append(replace(layer, known_score=replace(layer.score, f_e=f_e)))
            weights[f"conv{number}.f_e"] = f_e
        return replace(self, layers=tuple(layers), weights=weights)


def _network(graph: Graph, model: Model) -> Network:
    if model.arm is None:
        raise SpecError(left_out("weights", [model]))
    return Network(model.arm, graph.num_features, graph.task.num_outputs)


def _forward(
    network: Network, ops: NumpyOperations, weights: Weights, incoming: list[Any]
) -> ForwardPass:
    """Run a network on the graph of `ops`, with these edges in each layer."""
    arm = network.arm
    features = ops.graph.model_input(arm.scale_features)
    members = Members.of(ops.graph, arm.keep_ratio) if arm.pooling else None
    result = network.forward(ops, network.layout.from_pyg(weights), features, incoming, members)
    return result._replace(outputs=ops.graph.task.in_units(result.outputs))


def _as_pooling(weighing: Weighing, gated: bool) -> Pooling:
    """Return the network's pooling in the form in which a recording keeps a user's."""
    weight = weighing.weight[:, 0]
    scores = np.zeros_like(weight) if weighing.scores is None else weighing.scores[:, 0]
    return Pooling(scores, weight, weighing.kept[:, 0] > 0, gated)


def take_snapshot(graph: Graph, model: Model, weights: Weights) -> Snapshot:
    """Run a built-in model's weights on a graph."""
    network = _network(graph, model)
    arm = network.arm
    incoming = graph.incoming if arm.has_attention else graph.propagation(arm.model_type.uses_edges)
    ops = NumpyOperations(graph)
    outputs, layers, weighing = _forward(network, ops, weights, [incoming] * arm.layers)
    poolings = []
    if weighing and arm.pooling:
        poolings.append(_as_pooling(weighing, arm.pooling.gated))
    return Snapshot(
        graph=graph,
        model=model,
        layers=tuple(layers),
        embeddings=ops.hidden[-1] if ops.hidden else outputs,
        logits=outputs,
        weights=weights,
        poolings=tuple(poolings),
        projected=tuple(ops.projected[: len(network.layout.matrices)]),
    )


def snapshot_of(graph: Graph, replica: Replica) -> Snapshot:
    """Return a replica's pass at its kept epoch. A recording's probes are not fitted yet."""
    recording = replica.recording
    if recording is None:
        return take_snapshot(graph, replica.model, replica.weights)
    layers = tuple(
        Layer(
            graph=graph,
            edges=layer.edges,
            alpha=layer.alpha,
            known_score=layer.score,
            normalised=sums_to_one(layer.edges, layer.alpha),
            edge_values=dict(layer.edge_values),
        )
        for layer in recording.layers
    )
    return Snapshot(
        graph=graph,
        model=replica.model,
        layers=layers,
        embeddings=recording.embeddings,
        logits=recording.logits,
        weights={},
        poolings=recording.poolings,
    )
