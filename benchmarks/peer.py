"""The peer: PyG's GATConv, SuperGATConv and GATv2Conv, trained as in PyG's examples."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import GATConv, GATv2Conv, SuperGATConv

from supergat.core.graph import Graph, entries
from supergat.core.task import TEST, TRAIN, VALIDATION
from supergat.models.arm import Arm
from supergat.models.scores.scaled_dot import ScaledDot
from supergat.models.scores.v2 import V2

VARIANTS = ("plain", "sparse", "compiled", "sparse+compiled")


class TwoLayers(torch.nn.Module):
    def __init__(self, arm: Arm, features: int, classes: int) -> None:
        super().__init__()
        self.rate, self.supervised = arm.dropout, arm.model_type.supervised
        unsupervised = GATv2Conv if arm.model_type.score is V2 else GATConv
        layer: Any = SuperGATConv if self.supervised else unsupervised
        options: dict[str, Any] = {"dropout": arm.dropout}
        if self.supervised:
            form = "SD" if arm.model_type.score is ScaledDot else "MX"
            options |= {"attention_type": form, "edge_sample_ratio": arm.p_e, "is_undirected": True}
        self.first = layer(features, arm.hidden, arm.heads, **options)
        self.second = layer(arm.hidden * arm.heads, classes, arm.output_heads, False, **options)

    def forward(self, x: Tensor, edge_index: Tensor) -> tuple[Tensor, Any]:
        if x.is_sparse_csr:
            values = F.dropout(x.values(), self.rate, self.training)
            x = torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)
        else:
            x = F.dropout(x, self.rate, self.training)
        x = F.elu(self.first(x, edge_index))
        x = self.second(F.dropout(x, self.rate, self.training), edge_index)
        if not self.supervised:
            return x, 0.0
        return x, self.first.get_attention_loss() + self.second.get_attention_loss()


def _compile(model: TwoLayers, sparse_input: bool) -> None:
    """Random edge samples change shape at every step, which takes the compiler over ten minutes
    and 12 GB, so SuperGATConv compiles its message passing only. Sparse input cannot be traced."""
    torch._dynamo.config.recompile_limit = 256
    if model.supervised:
        for layer in (model.first, model.second):
            layer.propagate = torch.compile(layer.propagate, dynamic=False)
    else:
        (model.second if sparse_input else model).compile(dynamic=False)


class Peer:
    """One model per arm; `epoch` is a step and an evaluation of each."""

    def __init__(self, graph: Graph, arms: tuple[Arm, ...], device: str, variant: str) -> None:
        self.x = torch.tensor(graph.model_input(True).toarray(), device=device)
        if "sparse" in variant:
            self.x = self.x.to_sparse_csr()
        ends = [torch.tensor(end, dtype=torch.long) for end in entries(graph.adjacency)]
        self.edge_index = torch.stack(ends).to(device)
        self.y = torch.tensor(graph.labels, dtype=torch.long, device=device)
        parts = (TRAIN, VALIDATION, TEST)
        self.masks = [torch.tensor(graph.split == part, device=device) for part in parts]
        self.models: list[tuple[Arm, Any, torch.optim.Adam]] = []
        for arm in arms:
            model = TwoLayers(arm, graph.num_features, graph.num_classes).to(device)
            if "compiled" in variant:
                _compile(model, sparse_input="sparse" in variant)
            optimiser = torch.optim.Adam(
                model.parameters(), arm.learning_rate, weight_decay=arm.lambda_2
            )
            self.models.append((arm, model, optimiser))

    def epoch(self) -> None:
        for arm, model, optimiser in self.models:
            model.train()
            optimiser.zero_grad()
            logits, edge_loss = model(self.x, self.edge_index)
            loss = F.cross_entropy(logits[self.masks[0]], self.y[self.masks[0]])
            (loss + arm.lambda_e * edge_loss).backward()
            optimiser.step()
            model.eval()
            with torch.no_grad():
                predicted = model(self.x, self.edge_index)[0].argmax(1)
                for mask in self.masks:
                    (predicted[mask] == self.y[mask]).float().mean().item()
