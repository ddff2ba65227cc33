"""SuperGAT's layer (Kim and Oh 2019) as a PyTorch Geometric layer."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import Linear, MessagePassing
from torch_geometric.nn.inits import glorot, zeros
from torch_geometric.utils import add_self_loops, remove_self_loops, softmax

from supergat.scores.base import LEAKY_SLOPE


class SupervisedGATConv(MessagePassing):
    """Graph attention whose scores also learn to predict edges.

    With z = W h, target i and source j (``edge_index[1]`` and ``edge_index[0]``)::

        e_ij = LeakyReLU(a · [z_i ‖ z_j])             for each head
        α_ij = softmax of e_ij over i's neighbours and i itself
        φ_ij = sigmoid(mean over heads of f_e(e_ij)),   f_e(x) = w2 ELU(w1 x + b1) + b2

    Add ``lambda_e * layer.edge_loss()`` to the loss after each forward pass, and keep ``f_e`` out
    of weight decay. The other parameters are named as in ``GATConv``.

    Args:
        concat: Concatenate the heads, or else average them.
        dropout: Dropout on α.
        projection_dropout: Dropout on z before aggregation; scores use the undropped z.
        p_e: The chance that a pair takes part in the edge loss in training mode.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        heads: int = 1,
        concat: bool = True,
        dropout: float = 0.0,
        projection_dropout: float = 0.0,
        p_e: float = 0.9,
        bias: bool = True,
    ) -> None:
        super().__init__(aggr="add", node_dim=0)
        self.in_channels, self.out_channels, self.heads = in_channels, out_channels, heads
        self.concat, self.p_e = concat, p_e
        self.dropout, self.projection_dropout = dropout, projection_dropout
        self.lin = Linear(in_channels, heads * out_channels, False, weight_initializer="glorot")
        self.att_src = torch.nn.Parameter(torch.empty(1, heads, out_channels))
        self.att_dst = torch.nn.Parameter(torch.empty(1, heads, out_channels))
        self.f_e = torch.nn.Parameter(torch.empty(4))
        width = heads * out_channels if concat else out_channels
        self.bias = torch.nn.Parameter(torch.empty(width)) if bias else None
        self._last: tuple[Tensor, Tensor, Tensor] | None = None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        super().reset_parameters()
        self.lin.reset_parameters()
        glorot(self.att_src)
        glorot(self.att_dst)
        zeros(self.bias)
        with torch.no_grad():
            self.f_e.copy_(torch.tensor([1.0, 0.0, 1.0, 0.0]))

    def forward(self, x: Tensor, edge_index: Tensor, return_attention_weights: bool = False) -> Any:
        """x [N, in] to [N, heads × out], or [N, out] if not ``concat``. As in ``GATConv``,
        ``return_attention_weights`` adds (edges with self-loops, α [edge, head]); α is before
        dropout."""
        z = self.lin(x).view(-1, self.heads, self.out_channels)
        edge_index, _ = remove_self_loops(edge_index)
        self._last = ((z * self.att_src).sum(-1), (z * self.att_dst).sum(-1), edge_index)
        looped, _ = add_self_loops(edge_index, num_nodes=len(z))
        alpha = softmax(self.scores(looped), looped[1], num_nodes=len(z))
        out = self.propagate(
            looped,
            z=F.dropout(z, self.projection_dropout, self.training),
            alpha=F.dropout(alpha, self.dropout, self.training),
        )
        out = out.flatten(1) if self.concat else out.mean(dim=1)
        out = out if self.bias is None else out + self.bias
        return (out, (looped, alpha)) if return_attention_weights else out

    def message(self, z_j: Tensor, alpha: Tensor) -> Tensor:
        return z_j * alpha.unsqueeze(-1)

    def _latest(self) -> tuple[Tensor, Tensor, Tensor]:
        if self._last is None:
            raise RuntimeError("Call the layer before asking for its scores or its edge loss.")
        return self._last

    def scores(self, pairs: Tensor) -> Tensor:
        """e [pair, head] of the latest forward pass, for any [2, pair] (source, target)."""
        as_source, as_target, _ = self._latest()
        return F.leaky_relu(as_source[pairs[0]] + as_target[pairs[1]], LEAKY_SLOPE)

    def edge_logits(self, pairs: Tensor) -> Tensor:
        """[pair]; φ is its sigmoid."""
        w1, b1, w2, b2 = self.f_e
        return (w2 * F.elu(w1 * self.scores(pairs) + b1) + b2).mean(dim=1)

    def edge_loss(self, neg_edge_index: Tensor | None = None) -> Tensor:
        """Mean binary cross-entropy of the latest pass's edges against as many fresh non-edges,
        or against those given. It is 0 if no pair is kept."""
        as_source, _, edges = self._latest()
        if neg_edge_index is None:
            neg_edge_index = sample_non_edges(edges, len(as_source))
        logits = self.edge_logits(torch.cat([edges, neg_edge_index], dim=1))
        is_edge = torch.arange(len(logits), device=logits.device) < edges.shape[1]
        kept = torch.rand_like(logits) < (self.p_e if self.training else 1)
        losses = F.binary_cross_entropy_with_logits(logits, is_edge.to(logits), reduction="none")
        return (losses * kept).sum() / kept.sum().clamp(min=1)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_last": None}  # tensors inside a graph cannot be copied

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.in_channels}, {self.out_channels}, heads={self.heads})"


def sample_non_edges(edge_index: Tensor, nodes: int) -> Tensor:
    """One uniform ordered non-edge per edge, from torch's generator; none in a complete graph."""
    looped, _ = add_self_loops(edge_index, num_nodes=nodes)
    taken = (looped[0] * nodes + looped[1]).unique()
    free = nodes**2 - len(taken)
    numbers = torch.randint(
        max(free, 1), (edge_index.shape[1] if free else 0,), device=taken.device
    )
    free_before = taken - torch.arange(len(taken), device=taken.device)
    keys = numbers + torch.searchsorted(free_before, numbers, right=True)
    return torch.stack([keys // nodes, keys % nodes])
