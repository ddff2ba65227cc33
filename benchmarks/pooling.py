"""Graph classification against PyG, and by size: python -m benchmarks.pooling"""

import time
import warnings
from typing import Any

import pandas as pd
import torch
import torch.nn.functional as F
import typer
from torch import Tensor
from torch_geometric import nn
from torch_geometric.data import Batch

from benchmarks.epoch import Timer, endless, in_turns, ours, timer_of
from benchmarks.footprint import SHORT, measure
from supergat.core.graph import Graph
from supergat.data.catalogue import load_dataset
from supergat.models.arm import Arm
from supergat.models.table import PAIR
from supergat.runs.pyg import as_data
from supergat.training.engine import devices

DATASETS = ("drugs", "solubility")


class Pooled(torch.nn.Module):
    """GATConv or, where edges supervise, SuperGATConv, under SAGPooling or attention."""

    def __init__(self, arm: Arm, units: int, classes: int) -> None:
        super().__init__()
        self.arm, self.convs, self.residuals = arm, torch.nn.ModuleList(), torch.nn.ModuleList()
        for _ in range(arm.layers):
            layer: Any = nn.SuperGATConv if arm.lambda_e else nn.GATConv
            self.convs.append(layer(units, arm.hidden, arm.heads))
            self.residuals.append(torch.nn.Linear(units, units := arm.hidden * arm.heads, False))
        self.sag = nn.SAGPooling(units, arm.keep_ratio)
        self.attention = nn.aggr.AttentionalAggregation(torch.nn.Linear(units, 1))
        self.classifier = torch.nn.Linear(units * (1 + (arm.readout == "sag")), classes)

    def forward(self, data: Any) -> tuple[Tensor, Any]:
        """The logits and, in training, the weighted losses on edges and marks."""
        h, edges, extra = data.x, data.edge_index, data.x.new_zeros(())
        for conv, residual in zip(self.convs, self.residuals, strict=True):
            # Without `batch`, SuperGATConv samples far faster, though across graphs.
            h = F.elu(conv(h, edges) + residual(h))
            if self.training and self.arm.lambda_e:
                extra += self.arm.lambda_e * conv.get_attention_loss()  # type: ignore[operator]
        if self.arm.readout == "attention":
            return self.classifier(self.attention(h, data.batch)), extra
        chosen = self.sag.select(s := self.sag.gnn(h, edges), data.batch)  # no edges are needed
        if self.training and self.arm.lambda_p:
            loss = F.binary_cross_entropy_with_logits(s[:, 0], data.marks.float())
            extra += self.arm.lambda_p * loss
        h, batch = h[chosen.node_index] * chosen.weight[:, None], data.batch[chosen.node_index]
        joined = torch.cat([nn.global_mean_pool(h, batch), nn.global_max_pool(h, batch)], 1)
        return self.classifier(joined), extra


def peer(graph: Graph, device: torch.device) -> Timer:
    """As ours, it steps on the training graphs, and evaluates those of all three parts."""
    graphs, arms = as_data(graph, False), endless(graph, PAIR).arms
    training = Batch.from_data_list([x for x in graphs if x.train_mask]).to(device)
    used = [x for x in graphs if x.train_mask or x.val_mask or x.test_mask]
    scored = Batch.from_data_list(used).to(device)
    models = [Pooled(arm, graph.num_features, graph.num_classes).to(device) for arm in arms]
    optimisers = [
        torch.optim.Adam(x.parameters(), x.arm.learning_rate, weight_decay=x.arm.lambda_2)
        for x in models
    ]

    def epoch() -> None:
        for model, optimiser in zip(models, optimisers, strict=True):
            optimiser.zero_grad()
            logits, extra = model.train()(training)
            (F.cross_entropy(logits, training.y) + extra).backward()
            optimiser.step()
            with torch.no_grad():
                (model.eval()(scored)[0].argmax(1) == scored.y).float().mean().item()

    return timer_of(epoch, device)


def main(device: str = "auto", rounds: int = 5) -> None:
    warnings.simplefilter("ignore")
    chosen, times = devices.choose_device(device), {}
    for graph in map(load_dataset, DATASETS):
        timers = {"ours": ours(graph, endless(graph, PAIR), chosen), "peer": peer(graph, chosen)}
        own = in_turns(timers, rounds, time.perf_counter).median()
        times[graph.name] = {**own, "times faster": own["peer"] / own["ours"]}
    print(f"Milliseconds an epoch of the pair\n{pd.DataFrame(times).round(1)}", flush=True)
    whole = pd.DataFrame({name: measure(name, device, {})[0] for name in DATASETS})
    print(f"\nThe default run\n{whole.round(1)}", flush=True)
    sizes = {f"drugs*{copies}": SHORT for copies in (4, 8, 16, 32)}
    scale = pd.DataFrame({name: measure(name, device, run)[0] for name, run in sizes.items()})
    print(f"\nCopies of the drugs\n{scale.loc[['epoch ms', 'peak MB']].round(0)}")


if __name__ == "__main__":
    typer.run(main)
