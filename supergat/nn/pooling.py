"""Attention pooling whose scores also learn which nodes are known to matter."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import GraphConv, Linear, global_add_pool, global_max_pool, global_mean_pool
from torch_geometric.utils import softmax

from supergat.nn.selection import SelectByScore


class SupervisedPooling(torch.nn.Module):
    """A readout that gives one vector for each graph, from a score s for each node.

    ``"attention"`` gives Σ softmax(s) x, with s linear in x, as ``AttentionalAggregation`` does.
    ``"sag"`` is SAGPool (Lee, Lee and Kang 2019). It takes s from a ``GraphConv``, keeps the nodes
    of each graph with the highest s, multiplies them by tanh(s), and joins their mean and maximum.
    ``SAGPooling`` ranks by tanh(s) instead, and so keeps other nodes once that rounds to 1.

    The parameters are named as in those two layers. The ``pool`` of weights that were exported
    from a run loads into this layer, which keeps the same nodes as the run did.

    Add ``lambda_p * layer.pooling_loss(marks)`` to the loss after each forward pass.

    Args:
        in_channels: The width of a node's vector.
        readout: ``"sag"`` or ``"attention"``.
        ratio: For ``"sag"``, the share of each graph's nodes to keep, rounded up, so 1 keeps them
            all. A whole number above 1 is the number of nodes to keep.

    Attributes:
        out_channels: The width of a graph's vector: ``in_channels``, or twice that for ``"sag"``.

    Raises:
        ValueError: If ``readout`` or ``ratio`` is none of these.
    """

    def __init__(self, in_channels: int, readout: str = "sag", ratio: float = 0.5) -> None:
        super().__init__()
        if readout not in ("attention", "sag"):
            raise ValueError(f"readout must be 'attention' or 'sag', not {readout!r}.")
        self.readout = readout
        if readout == "sag":
            self.out_channels = 2 * in_channels
            self.gnn = GraphConv(in_channels, 1)
            self.select = SelectByScore(ratio)
        else:
            self.out_channels = in_channels
            self.gate_nn = Linear(in_channels, 1)
        self._last: tuple[Tensor, Tensor] | None = None  # s and batch, for the pooling loss

    def reset_parameters(self) -> None:
        """Draw the scorer's weights afresh."""
        scorer = self.gnn if self.readout == "sag" else self.gate_nn
        scorer.reset_parameters()

    def forward(self, x: Tensor, edge_index: Any, batch: Tensor | None = None) -> Tensor:
        """Pool each graph's nodes into one vector.

        Args:
            x: [node, in_channels].
            edge_index: [2, edge], or a sparse ``adj_t``. Only ``"sag"`` uses it.
            batch: [node], each node's graph. Without it all nodes are one graph.

        Returns:
            [graph, out_channels].
        """
        if batch is None:
            batch = x.new_zeros(len(x), dtype=torch.long)
        if self.readout == "attention":
            s = self.gate_nn(x)
            self._last = s, batch
            return global_add_pool(softmax(s, batch) * x, batch)

        s = self.gnn(x, edge_index)
        self._last = s * self.select.weight.sign(), batch
        chosen = self.select(s, batch)
        gated = x[chosen.node_index] * chosen.weight[:, None]
        batch = batch[chosen.node_index]
        return torch.cat([global_mean_pool(gated, batch), global_max_pool(gated, batch)], dim=1)

    def pooling_loss(self, marks: Tensor, graphs: Tensor | None = None) -> Tensor:
        """Return the mean binary cross-entropy between the latest pass's sigmoid(s) and the marks.

        Args:
            marks: [node], 1 for a node that is known to matter and otherwise 0. The layer reads
                no other marks.
            graphs: [graph], true for the graphs whose marks count. Give it if the pass held graphs
                that are not for training.

        Returns:
            A scalar, which is 0 if no graph counts.

        Raises:
            RuntimeError: If the layer has not been called yet.
            ValueError: If ``marks`` or ``graphs`` does not fit the latest pass.
        """
        if self._last is None:
            raise RuntimeError("Call the layer before asking for its pooling loss.")
        s, batch = self._last
        if marks.numel() != len(s):
            raise ValueError(f"There are {marks.numel():,} marks for {len(s):,} pooled nodes.")
        s = s.ravel()
        marks = marks.ravel()
        if graphs is not None:
            if graphs.dtype != torch.bool or len(graphs) != batch.max() + 1:
                raise ValueError("graphs must be a boolean mask with one value for each graph.")
            counted = graphs.ravel()[batch]
            s = s[counted]
            marks = marks[counted]
        total = F.binary_cross_entropy_with_logits(s, marks.to(s), reduction="sum")
        return total / max(len(s), 1)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_last": None}  # tensors inside a graph cannot be copied
