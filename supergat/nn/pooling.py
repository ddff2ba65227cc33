"""Attention pooling whose scores also learn which nodes are known to matter."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import GraphConv, Linear, global_add_pool, global_max_pool, global_mean_pool
from torch_geometric.nn.pool.select import SelectTopK
from torch_geometric.utils import softmax


class SupervisedPooling(torch.nn.Module):
    """One vector for each graph, from a score s for each node.

    ``"attention"`` gives Σ softmax(s) x, with s linear in x, as ``AttentionalAggregation`` does.
    ``"sag"`` takes s from a ``GraphConv``, keeps the top ``ratio`` of each graph's nodes and
    multiplies them by tanh(s), as ``SAGPooling`` does, and joins their mean and maximum. The
    parameters are named as in those layers, and ``out_channels`` is the vector's width.

    Add ``lambda_p * layer.pooling_loss(marks)`` to the loss after each forward pass.
    """

    def __init__(self, in_channels: int, readout: str = "sag", ratio: float = 0.5) -> None:
        super().__init__()
        if readout not in ("attention", "sag"):
            raise ValueError(f"readout must be 'attention' or 'sag', not {readout!r}.")
        self.readout, self.out_channels = readout, in_channels * (1 + (readout == "sag"))
        if readout == "sag":
            self.gnn, self.select = GraphConv(in_channels, 1), SelectTopK(1, ratio)
            # Only its sign counts, so weight decay would carry it to 0 and keep flipping it.
            self.select.weight.requires_grad_(False).fill_(1)
        else:
            self.gate_nn = Linear(in_channels, 1)
        self._last: tuple[Tensor, Tensor] | None = None

    def reset_parameters(self) -> None:
        (self.gnn if self.readout == "sag" else self.gate_nn).reset_parameters()

    def forward(self, x: Tensor, edge_index: Any, batch: Tensor | None = None) -> Tensor:
        """x [node, in] to [graph, out]. ``batch`` gives each node's graph."""
        batch = x.new_zeros(len(x), dtype=torch.long) if batch is None else batch
        if self.readout == "attention":
            self._last = (s := self.gate_nn(x)), batch
            return global_add_pool(softmax(s, batch) * x, batch)
        chosen = self.select(s := self.gnn(x, edge_index), batch)
        self._last = s * self.select.weight.sign(), batch
        x, batch = x[chosen.node_index] * chosen.weight[:, None], batch[chosen.node_index]
        return torch.cat([global_mean_pool(x, batch), global_max_pool(x, batch)], dim=1)

    def pooling_loss(self, marks: Tensor, graphs: Tensor | None = None) -> Tensor:
        """Mean binary cross-entropy between sigmoid(s) of the latest pass and ``marks``, a 0 or 1
        for each node. The layer reads no others. If the pass held graphs that are not for
        training, give ``graphs``, a mask by graph of those whose marks count."""
        if self._last is None:
            raise RuntimeError("Call the layer before asking for its pooling loss.")
        s, batch = self._last
        if marks.numel() != len(s):
            raise ValueError(f"There are {marks.numel():,} marks for {len(s):,} pooled nodes.")
        if graphs is not None and (graphs.dtype != torch.bool or len(graphs) != batch.max() + 1):
            raise ValueError("graphs must be a boolean mask with one value for each graph.")
        counted = slice(None) if graphs is None else graphs.ravel()[batch]
        s, marks = s.ravel()[counted], marks.ravel()[counted].to(s)
        return F.binary_cross_entropy_with_logits(s, marks, reduction="sum") / max(len(s), 1)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_last": None}  # tensors inside a graph cannot be copied
