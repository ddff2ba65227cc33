"""A graph as the tensors that one kind of arm trains and is evaluated on."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from supergat.core.graph import Graph
from supergat.core.task import TEST, TRAIN, UNUSED, VALIDATION, Task
from supergat.models.arm import Arm
from supergat.models.readouts.base import Members
from supergat.training.kernels.interface import Neighbourhoods, PairPool, SparseRows


def _rows(matrix: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
    """Without a copy, where they are all of them."""
    return matrix if len(rows) == matrix.shape[0] else matrix[rows]


def _receptive_field(graph: Graph, nodes: np.ndarray, layers: int) -> list[np.ndarray]:
    """The nodes within `layers` hops of these, then within one hop fewer, down to themselves."""
    field = [nodes]
    for _ in range(layers):
        field.insert(0, np.unique(graph.looped[field[0]].indices))
    return field


@dataclass(frozen=True, eq=False)
class Inputs:
    """What one forward pass reads. Only the examples with a label to check get an output."""

    features: SparseRows
    labels: Tensor  # [T]
    neighbourhoods: list[Neighbourhoods] | list[SparseRows]  # by layer
    members: Members | None = None  # of a collection
    marks: Tensor | None = None  # [node, 1]

    @classmethod
    def of(cls, graph: Graph, arm: Arm, nodes: list[np.ndarray], device: torch.device) -> "Inputs":
        """`nodes` are those whose features are read, then those that each layer computes."""
        features = SparseRows(_rows(graph.model_input(arm.scale_features), nodes[0]), device)
        labels = torch.tensor(graph.labels[nodes[-1]], dtype=torch.long, device=device)
        layers = list(pairwise(nodes))
        if arm.has_attention:
            edges = [Neighbourhoods(graph, wanted, given, device) for given, wanted in layers]
            return cls(features, labels, edges)
        matrix = graph.propagation(arm.model_type.uses_edges)
        weights = [SparseRows(matrix[wanted][:, given], device) for given, wanted in layers]
        return cls(features, labels, weights)

    @classmethod
    def of_graphs(cls, graph: Graph, arm: Arm, device: torch.device) -> "Inputs":
        """Every graph of a collection, by the parts of its split."""
        order = np.argsort(graph.task.split, kind="stable")
        *arrays, adjacency = Members.of(graph, arm.keep_ratio, order)
        tensors: Any = [torch.tensor(x, device=device) for x in arrays]
        return replace(
            cls.of(graph, arm, [np.arange(graph.num_nodes)] * (arm.layers + 1), device),
            labels=torch.tensor(graph.task.labels[order], dtype=torch.long, device=device),
            members=Members._make([*tensors, SparseRows(adjacency, device)]),
        )


@dataclass(frozen=True, eq=False)
class Problem:
    task: Task
    training: Inputs
    evaluation: Inputs  # training, validation and test examples, in that order
    parts: list[slice]  # where each lies in the evaluation
    pool: PairPool | None
    num_features: int
    num_classes: int
    device: torch.device

    @classmethod
    def of(cls, graph: Graph, arm: Arm, device: torch.device) -> "Problem":
        parts = [graph.task.examples_in(part) for part in (TRAIN, VALIDATION, TEST)]
        seen = graph
        if graph.collection:  # nothing of another graph, and so none of its marks, is in a step
            seen = graph.subgraph(graph.nodes_in(TRAIN))
            training = Inputs.of_graphs(seen, arm, device)
            if seen.marks is not None and arm.scores_nodes:
                marks = torch.tensor(seen.marks[:, None], dtype=torch.float32, device=device)
                training = replace(training, marks=marks)
            scored = graph.subgraph(np.flatnonzero(graph.split != UNUSED))
            evaluation = Inputs.of_graphs(scored, arm, device)
        else:
            if arm.inductive:
                seen = graph.subgraph(np.flatnonzero(~np.isin(graph.split, (VALIDATION, TEST))))
            # A step computes every node: any may be in a pair, and dropout counts them in order.
            trained = [np.arange(seen.num_nodes)] * arm.layers + [seen.task.examples_in(TRAIN)]
            training = Inputs.of(seen, arm, trained, device)
            evaluated = _receptive_field(graph, np.concatenate(parts), arm.layers)
            evaluation = Inputs.of(graph, arm, evaluated, device)
        pool = None
        if arm.has_attention:
            pool = PairPool.of(seen, arm.negatives, arm.negative_ratio, device)
        return cls(
            task=graph.task,
            training=training,
            evaluation=evaluation,
            parts=[slice(*ends) for ends in pairwise([0, *accumulate(map(len, parts))])],
            pool=pool,
            num_features=graph.num_features,
            num_classes=graph.num_classes,
            device=device,
        )
