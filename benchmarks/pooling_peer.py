"""The peer on a collection: PyG's GATConv or SuperGATConv, under the same readout as ours."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric import nn
from torch_geometric.data import Batch

from benchmarks.peer import adam
from supergat.core.graph import Graph
from supergat.core.split import SCORED_PARTS, TRAIN
from supergat.models.arm import Arm
from supergat.runs.pyg import as_data
from supergat.runs.spec import RunSpec
from supergat.training.mini_batches import draw_parts


class GraphNetwork(torch.nn.Module):
    """An arm's network for a collection, with its skips and its readout, from PyG's layers."""

    def __init__(self, arm: Arm, features: int, classes: int) -> None:
        super().__init__()
        self.arm = arm
        self.convs: Any = torch.nn.ModuleList()
        self.skips = torch.nn.ModuleList()
        layer = nn.SuperGATConv if arm.lambda_e else nn.GATConv
        inputs = features
        units = arm.hidden * arm.heads
        for _ in range(arm.layers):
            self.convs.append(layer(inputs, arm.hidden, arm.heads, dropout=arm.dropout))
            self.skips.append(torch.nn.Linear(inputs, units, bias=False))
            inputs = units
        if arm.readout == "sag":
            self.sag = nn.SAGPooling(units, arm.keep_ratio)
            self.classifier = torch.nn.Linear(2 * units, classes)
        else:
            self.readout = {
                "attention": nn.aggr.AttentionalAggregation(torch.nn.Linear(units, 1)),
                "mean": nn.aggr.MeanAggregation(),
                "sum": nn.aggr.SumAggregation(),
            }[arm.readout]
            self.classifier = torch.nn.Linear(units, classes)

    def forward(self, data: Any) -> tuple[Tensor, Any]:
        """Return the logits and, in training, the weighted losses on edges and marks."""
        h = data.x
        further_loss = h.new_zeros(())
        for conv, skip in zip(self.convs, self.skips, strict=True):
            # Without `batch`, SuperGATConv samples far faster, though across graphs.
            h = F.elu(conv(h, data.edge_index) + skip(h))
            if self.training and self.arm.lambda_e:
                further_loss += self.arm.lambda_e * conv.get_attention_loss()
        if self.arm.readout != "sag":
            return self.classifier(self.readout(h, data.batch)), further_loss

        scores = self.sag.gnn(h, data.edge_index)
        if self.training and self.arm.lambda_p:
            marks_loss = F.binary_cross_entropy_with_logits(scores[:, 0], data.marks.float())
            further_loss += self.arm.lambda_p * marks_loss
        chosen = self.sag.select(scores, data.batch)  # the pooled graph's edges are not needed
        kept = h[chosen.node_index] * chosen.weight[:, None]
        graph_of_kept = data.batch[chosen.node_index]
        mean = nn.global_mean_pool(kept, graph_of_kept)
        peak = nn.global_max_pool(kept, graph_of_kept)
        return self.classifier(torch.cat([mean, peak], 1)), further_loss


class PoolingPeer:
    """A model for each arm of a spec. Like ours, its batches are put together once, beforehand."""

    def __init__(self, graph: Graph, spec: RunSpec, device: torch.device) -> None:
        task = graph.judged_by(spec.metric).task
        graphs = as_data(graph, False)

        def batch_of(numbers: Any) -> Any:
            return Batch.from_data_list([graphs[number] for number in numbers]).to(device)

        trained = task.examples_in(TRAIN)
        parts = draw_parts(len(trained), spec.arms[0].batch_size)
        self.steps = [batch_of(trained[part]) for part in parts]
        self.evaluations = [batch_of(task.examples_in(part)) for part in SCORED_PARTS]
        self.metrics = task.metrics
        self.models = []
        for arm in spec.arms:
            model = GraphNetwork(arm, graph.num_features, graph.num_classes).to(device)
            self.models.append((model, adam(model, arm)))

    def epoch(self) -> None:
        """Take each step with each model, and evaluate it on all three parts of the split."""
        for model, optimiser in self.models:
            model.train()
            for batch in self.steps:
                optimiser.zero_grad()
                logits, further_loss = model(batch)
                (F.cross_entropy(logits, batch.y) + further_loss).backward()
                optimiser.step()
            model.eval()
            for batch in self.evaluations:
                with torch.no_grad():
                    logits, _ = model(batch)
                for metric in self.metrics:
                    metric.measure(torch, logits, batch.y).item()
