"""A graph as the tensors that one kind of arm trains and is evaluated on."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from supergat.graph import TEST, TRAIN, VALIDATION, Graph
from supergat.ops.interface import Neighbourhoods, PairPool, SparseRows
from supergat.spec import Arm


@dataclass(frozen=True, eq=False)
class Inputs:
    """What one forward pass reads. Only the nodes with a label to check get an output."""

    features: SparseRows
    labels: Tensor  # [T]
    neighbourhoods: list[Neighbourhoods] | list[SparseRows]  # by layer

    @classmethod
    def of(cls, graph: Graph, arm: Arm, nodes: np.ndarray, device: torch.device) -> "Inputs":
        features = SparseRows(graph.model_input(arm.scale_features), device)
        labels = torch.tensor(graph.labels[nodes], dtype=torch.long, device=device)
        wanted = [np.arange(graph.num_nodes)] * (arm.layers - 1) + [nodes]
        if arm.has_attention:
            return cls(features, labels, [Neighbourhoods(graph, x, device) for x in wanted])
        matrix = graph.propagation(arm.model_info.uses_edges)
        return cls(features, labels, [SparseRows(matrix[x], device) for x in wanted])


@dataclass(frozen=True, eq=False)
class Problem:
    training: Inputs
    evaluation: Inputs  # training, validation and test nodes, in that order
    part_sizes: list[int]
    pool: PairPool | None
    num_features: int
    num_classes: int
    device: torch.device

    @classmethod
    def of(cls, graph: Graph, arm: Arm, device: torch.device) -> "Problem":
        parts = [graph.nodes_in(part) for part in (TRAIN, VALIDATION, TEST)]
        seen = graph
        if arm.inductive:
            seen = graph.subgraph(np.flatnonzero(~np.isin(graph.split, (VALIDATION, TEST))))
        pool = None
        if arm.has_attention:
            pool = PairPool.of(seen, arm.negatives, arm.negative_ratio, device)
        return cls(
            training=Inputs.of(seen, arm, seen.nodes_in(TRAIN), device),
            evaluation=Inputs.of(graph, arm, np.concatenate(parts), device),
            part_sizes=[len(part) for part in parts],
            pool=pool,
            num_features=graph.num_features,
            num_classes=graph.num_classes,
            device=device,
        )
