"""The peer on one graph: PyG's GATConv, SuperGATConv and GATv2Conv, trained as in its examples."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import GATConv, GATv2Conv, SuperGATConv

from supergat.core.edges import entries
from supergat.core.graph import Graph
from supergat.core.split import SCORED_PARTS, TRAIN
from supergat.models.arm import Arm
from supergat.models.scores.scaled_dot import ScaledDot
from supergat.models.scores.v2 import V2
from supergat.runs.spec import RunSpec

VARIANTS = ("plain", "sparse", "compiled", "sparse+compiled")


def _conv(arm: Arm, inputs: int, channels: int, heads: int, concat: bool) -> Any:
    """Return the PyG layer that is nearest to an arm's."""
    score = arm.model_type.score
    if arm.model_type.supervised:
        return SuperGATConv(
            inputs,
            channels,
            heads,
            concat,
            dropout=arm.dropout,
            attention_type="SD" if score is ScaledDot else "MX",
            edge_sample_ratio=arm.p_e,
            is_undirected=True,
        )
    layer = GATv2Conv if score is V2 else GATConv
    return layer(inputs, channels, heads, concat, dropout=arm.dropout)


def adam(model: torch.nn.Module, arm: Arm) -> torch.optim.Adam:
    return torch.optim.Adam(model.parameters(), arm.learning_rate, weight_decay=arm.lambda_2)


class NodeNetwork(torch.nn.Module):
    """An arm's network, with its depth and its skips, from PyG's layers."""

    def __init__(self, arm: Arm, features: int, classes: int) -> None:
        super().__init__()
        self.arm = arm
        self.convs: Any = torch.nn.ModuleList()
        self.skips = torch.nn.ModuleList()  # SuperGATConv has no option for them
        inputs = features
        for number in range(1, arm.layers + 1):
            is_hidden = arm.is_hidden(number)
            channels = arm.hidden if is_hidden else classes
            units = arm.hidden * arm.heads if is_hidden else classes
            self.convs.append(_conv(arm, inputs, channels, arm.heads_in(number), concat=is_hidden))
            if arm.residual:
                self.skips.append(torch.nn.Linear(inputs, units, bias=False))
            inputs = units

    def _dropout(self, x: Tensor) -> Tensor:
        if not x.is_sparse_csr:
            return F.dropout(x, self.arm.dropout, self.training)
        values = F.dropout(x.values(), self.arm.dropout, self.training)
        return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)

    def forward(self, x: Tensor, edge_index: Tensor) -> tuple[Tensor, Any]:
        """Return the logits, and the sum of the layers' edge losses."""
        for place, conv in enumerate(self.convs):
            if place > 0:
                x = F.elu(x)
            inputs = self._dropout(x)
            x = conv(inputs, edge_index)
            if self.arm.residual:
                x = x + self.skips[place](inputs)
        if not self.arm.model_type.supervised:
            return x, 0.0
        return x, sum(conv.get_attention_loss() for conv in self.convs)


def _compile(model: NodeNetwork, sparse_input: bool) -> None:
    """Give as much of a model to `torch.compile` as it can take."""
    torch._dynamo.config.recompile_limit = 256
    if model.arm.model_type.supervised:
        # Random edge samples change shape at every step, which would take the compiler over ten
        # minutes and 12 GB, so only the message passing is compiled.
        for conv in model.convs:
            conv.propagate = torch.compile(conv.propagate, dynamic=False)
    elif sparse_input:  # which cannot be traced through the first layer
        for conv in model.convs[1:]:
            conv.compile(dynamic=False)
    else:
        model.compile(dynamic=False)


class Peer:
    """A model for each arm of a spec, in one of the `VARIANTS`."""

    def __init__(self, graph: Graph, spec: RunSpec, device: str, variant: str = "plain") -> None:
        features = graph.model_input(spec.arms[0].scale_features)
        self.x = torch.tensor(features.toarray(), device=device)
        if "sparse" in variant:
            self.x = self.x.to_sparse_csr()
        ends = [torch.tensor(end, dtype=torch.long) for end in entries(graph.adjacency)]
        self.edge_index = torch.stack(ends).to(device)
        self.y = torch.tensor(graph.labels, dtype=torch.long, device=device)
        self.masks = {
            part: torch.tensor(graph.split == part, device=device) for part in SCORED_PARTS
        }
        self.metrics = graph.judged_by(spec.metric).task.metrics
        self.models = []
        for arm in spec.arms:
            model = NodeNetwork(arm, graph.num_features, graph.num_classes).to(device)
            if "compiled" in variant:
                _compile(model, sparse_input="sparse" in variant)
            self.models.append((model, adam(model, arm)))

    def epoch(self) -> None:
        """Take a step with each model, and evaluate it on all three parts of the split."""
        trained = self.masks[TRAIN]
        for model, optimiser in self.models:
            model.train()
            optimiser.zero_grad()
            logits, edge_loss = model(self.x, self.edge_index)
            loss = F.cross_entropy(logits[trained], self.y[trained])
            (loss + model.arm.lambda_e * edge_loss).backward()
            optimiser.step()
            model.eval()
            with torch.no_grad():
                logits, _ = model(self.x, self.edge_index)
            for mask in self.masks.values():
                for metric in self.metrics:
                    metric.measure(torch, logits[mask], self.y[mask]).item()
