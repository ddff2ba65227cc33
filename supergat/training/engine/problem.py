"""A graph as the tensors that one kind of arm trains and is evaluated on."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import Graph
from supergat.core.split import SCORED_PARTS, TRAIN, UNUSED
from supergat.core.task import Task
from supergat.models.arm import Arm
from supergat.models.readouts.base import Members
from supergat.training.kernels.interface import Neighbourhoods, PairPool, SparseRows
from supergat.training.mini_batches import draw_parts


@dataclass(frozen=True, eq=False)
class Inputs:
    """What one forward pass reads. Only the T examples with a label to check get an output."""

    features: SparseRows
    neighbourhoods: list[Neighbourhoods] | list[SparseRows]  # by layer
    labels: Tensor  # [T]
    members: Members | None = None  # of a collection
    marks: Tensor | None = None  # [node, 1], if the pooling is judged against them
    pool: PairPool | None = None  # the pairs for the edge loss, in a training step


def _inputs(
    graph: Graph, arm: Arm, nodes: list[np.ndarray], examples: np.ndarray, device: torch.device
) -> Inputs:
    """Return the inputs of a pass that ends in the outputs of these examples.

    `nodes` lists those whose features are read, and then those that each layer computes.
    """
    features = graph.model_input(arm.scale_features)
    if len(nodes[0]) < graph.num_nodes:  # otherwise no copy is needed
        features = features[nodes[0]]
    neighbourhoods: list[Neighbourhoods] | list[SparseRows]
    if arm.has_attention:
        neighbourhoods = [
            Neighbourhoods(graph, wanted, given, device) for given, wanted in pairwise(nodes)
        ]
    else:
        matrix = graph.propagation(arm.model_type.uses_edges)
        neighbourhoods = [
            SparseRows(matrix[wanted][:, given], device) for given, wanted in pairwise(nodes)
        ]
    labels = torch.tensor(graph.task.loss_labels()[examples], device=device)
    return Inputs(SparseRows(features, device), neighbourhoods, labels)


def _scored_examples(task: Task) -> np.ndarray:
    """Return the training, validation and test examples, in that order."""
    return np.concatenate([task.examples_in(part) for part in SCORED_PARTS])


class _NodeInputs:
    """The inputs for the nodes of one graph."""

    def parts(self, seen: Graph, arm: Arm) -> list[Graph]:
        return [seen]

    def training(self, seen: Graph, arm: Arm, device: torch.device) -> Inputs:
        # A step computes every node: any may be in a pair, and dropout counts them in order.
        hidden_layers = [np.arange(seen.num_nodes)] * arm.layers
        trained = seen.task.examples_in(TRAIN)
        return _inputs(seen, arm, [*hidden_layers, trained], trained, device)

    def evaluation(self, graph: Graph, arm: Arm, device: torch.device) -> Inputs:
        # Each layer computes only the nodes that the next one needs.
        scored = _scored_examples(graph.task)
        nodes = [scored]
        for _ in range(arm.layers):
            nodes.insert(0, np.unique(graph.looped[nodes[0]].indices))
        return _inputs(graph, arm, nodes, scored, device)


class _GraphInputs:
    """The inputs for the graphs of a collection."""

    def parts(self, seen: Graph, arm: Arm) -> list[Graph]:
        return [seen.of_graphs(part) for part in draw_parts(len(seen.graphs), arm.batch_size)]

    def training(self, seen: Graph, arm: Arm, device: torch.device) -> Inputs:
        inputs = self._whole(seen, arm, device)
        if seen.marks is None or not arm.scores_nodes:
            return inputs
        marks = torch.tensor(seen.marks[:, None], dtype=torch.float32, device=device)
        return replace(inputs, marks=marks)

    def evaluation(self, graph: Graph, arm: Arm, device: torch.device) -> Inputs:
        return self._whole(graph.subgraph(np.flatnonzero(graph.split != UNUSED)), arm, device)

    def _whole(self, graph: Graph, arm: Arm, device: torch.device) -> Inputs:
        """Return the inputs for every graph, ordered by their parts of the split."""
        order = _scored_examples(graph.task)
        nodes = [np.arange(graph.num_nodes)] * (arm.layers + 1)
        members = Members.of(graph, arm.keep_ratio, order).converted(
            lambda array: torch.tensor(array, device=device), SparseRows(graph.adjacency, device)
        )
        return replace(_inputs(graph, arm, nodes, order, device), members=members)


_INPUTS: dict[type, _NodeInputs | _GraphInputs] = {Nodes: _NodeInputs(), Graphs: _GraphInputs()}


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything on the device that replicas of one shape share."""

    task: Task
    steps: list[Inputs]  # the training steps of an epoch: one, or a collection's mini-batches
    evaluation: Inputs  # training, validation and test examples, in that order
    parts: list[slice]  # where each of those lies in the evaluation
    num_features: int
    device: torch.device

    @classmethod
    def of(cls, graph: Graph, arm: Arm, device: torch.device) -> "Problem":
        """Put a graph on a device, in the form that this arm needs."""
        inputs = _INPUTS[type(graph.examples)]
        is_seen = graph.examples.seen_in_training(graph.split, arm.inductive)
        seen = graph if is_seen.all() else graph.subgraph(np.flatnonzero(is_seen))
        steps = []
        for part in inputs.parts(seen, arm):
            step = inputs.training(part, arm, device)
            if arm.has_attention:
                pool = PairPool.of(part, arm.negatives, arm.negative_ratio, device)
                step = replace(step, pool=pool)
            steps.append(step)
        sizes = [len(graph.task.examples_in(part)) for part in SCORED_PARTS]
        return cls(
            task=graph.task,
            steps=steps,
            evaluation=inputs.evaluation(graph, arm, device),
            parts=[slice(start, end) for start, end in pairwise([0, *accumulate(sizes)])],
            num_features=graph.num_features,
            device=device,
        )
