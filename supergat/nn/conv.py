"""SuperGAT's layer (Kim and Oh 2019) as a PyTorch Geometric layer."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import Linear, MessagePassing
from torch_geometric.nn.inits import glorot, zeros
from torch_geometric.utils import add_self_loops, remove_self_loops, softmax

from supergat.models.scores.base import F_E_START, LEAKY_SLOPE
from supergat.nn.negatives import sample_non_edges


class _Pass(NamedTuple):
    """What the edge loss needs of a forward pass."""

    as_source: Tensor  # [source, head]
    as_target: Tensor
    edges: Tensor  # without self-loops
    same_nodes: int  # how many of the first sources are also the first targets
    batch: Tensor | tuple[Tensor, Tensor] | None


def _both(value: Tensor | tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
    return (value, value) if isinstance(value, Tensor) else value


class SupervisedGATConv(MessagePassing):
    """Graph attention whose scores also learn to predict edges.

    With z = W h, target i and source j (``edge_index[1]`` and ``edge_index[0]``)::

        e_ij = LeakyReLU(a · [z_i ‖ z_j])             for each head
        α_ij = softmax of e_ij over i's neighbours and i itself
        φ_ij = sigmoid(mean over heads of f_e(e_ij)),   f_e(x) = w2 ELU(w1 x + b1) + b2

    Add ``lambda_e * layer.edge_loss()`` to the loss after each forward pass, and keep ``f_e`` out
    of weight decay. The other parameters are named as in ``GATConv``.

    Args:
        in_channels: One size, or (source, target) for bipartite input.
        concat: Concatenate the heads, or else average them.
        dropout: Dropout on α.
        projection_dropout: Dropout on z before aggregation; scores use the undropped z.
        p_e: The chance that a pair takes part in the edge loss in training mode.
        edge_dim: The width of ``edge_attr``, which enters α as in ``GATConv``. It stays out of φ:
            a non-edge has none, so it would give every edge away.
    """

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        heads: int = 1,
        concat: bool = True,
        dropout: float = 0.0,
        projection_dropout: float = 0.0,
        p_e: float = 0.9,
        bias: bool = True,
        *,
        negative_slope: float = LEAKY_SLOPE,
        add_self_loops: bool = True,
        edge_dim: int | None = None,
    ) -> None:
        super().__init__(aggr="add", node_dim=0)
        self.in_channels, self.out_channels, self.heads = in_channels, out_channels, heads
        self.concat, self.p_e = concat, p_e
        self.dropout, self.projection_dropout = dropout, projection_dropout
        self.negative_slope, self.add_self_loops = negative_slope, add_self_loops

        def projection(inputs: int) -> Linear:
            return Linear(inputs, heads * out_channels, False, weight_initializer="glorot")

        def vector() -> torch.nn.Parameter:
            return torch.nn.Parameter(torch.empty(1, heads, out_channels))

        self.lin = self.lin_src = self.lin_dst = self.lin_edge = None
        self.att_edge: Tensor | None = None
        if isinstance(in_channels, int):
            self.lin = projection(in_channels)
        else:
            self.lin_src, self.lin_dst = map(projection, in_channels)
        self.att_src, self.att_dst = vector(), vector()
        if edge_dim is not None:
            self.lin_edge, self.att_edge = projection(edge_dim), vector()
        self.f_e = torch.nn.Parameter(torch.empty(4))
        width = heads * out_channels if concat else out_channels
        self.bias = torch.nn.Parameter(torch.empty(width)) if bias else None
        self._last: _Pass | None = None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        super().reset_parameters()
        for lin in filter(None, (self.lin, self.lin_src, self.lin_dst, self.lin_edge)):
            lin.reset_parameters()
        for vector in (self.att_src, self.att_dst, self.att_edge):
            glorot(vector)
        zeros(self.bias)
        with torch.no_grad():
            self.f_e.copy_(torch.tensor(F_E_START))

    def _project(self, lin: Any, x: Tensor) -> Tensor:
        return lin(x).view(-1, self.heads, self.out_channels)

    def forward(
        self,
        x: Tensor | tuple[Tensor, Tensor],
        edge_index: Tensor,
        return_attention_weights: bool = False,
        *,
        edge_attr: Tensor | None = None,
        batch: Tensor | tuple[Tensor, Tensor] | None = None,
    ) -> Any:
        """x [N, in], or (sources, targets), to [targets, heads × out], or [targets, out] if not
        ``concat``. As in ``GATConv``, ``return_attention_weights`` adds (edges with self-loops,
        α [edge, head]); α is before dropout. ``batch`` gives each node's graph, so that
        ``edge_loss`` draws its non-edges within graphs."""
        if isinstance(return_attention_weights, Tensor):
            raise TypeError("Give edge features by name, as edge_attr=.")
        x_src, x_dst = _both(x)
        z = z_dst = self._project(self.lin or self.lin_src, x_src)
        if x_dst is not x_src or self.lin is None:
            z_dst = self._project(self.lin or self.lin_dst, x_dst)
        # As in GATConv, self-loops mean that source n and target n are the same node.
        same_nodes = min(len(z), len(z_dst)) if self.add_self_loops or x_dst is x_src else 0
        edges = remove_self_loops(edge_index)[0] if same_nodes else edge_index
        terms = ((z * self.att_src).sum(-1), (z_dst * self.att_dst).sum(-1))
        self._last = _Pass(*terms, edges, same_nodes, batch)

        if self.add_self_loops:
            edge_index, edge_attr = remove_self_loops(edge_index, edge_attr)
            edge_index, edge_attr = add_self_loops(edge_index, edge_attr, "mean", same_nodes)
        summed = terms[0][edge_index[0]] + terms[1][edge_index[1]]
        if edge_attr is not None and self.att_edge is not None:
            features = edge_attr[:, None] if edge_attr.dim() == 1 else edge_attr
            summed = summed + (self._project(self.lin_edge, features) * self.att_edge).sum(-1)
        e = F.leaky_relu(summed, self.negative_slope)
        alpha = softmax(e, edge_index[1], num_nodes=len(z_dst))
        out = self.propagate(
            edge_index,
            z=F.dropout(z, self.projection_dropout, self.training),
            alpha=F.dropout(alpha, self.dropout, self.training),
            size=(len(z), len(z_dst)),
        )
        out = out.flatten(1) if self.concat else out.mean(dim=1)
        out = out if self.bias is None else out + self.bias
        return (out, (edge_index, alpha)) if return_attention_weights else out

    def message(self, z_j: Tensor, alpha: Tensor) -> Tensor:
        return z_j * alpha.unsqueeze(-1)

    def _latest(self) -> _Pass:
        if self._last is None:
            raise RuntimeError("Call the layer before asking for its scores or its edge loss.")
        return self._last

    def scores(self, pairs: Tensor) -> Tensor:
        """e [pair, head] of the latest forward pass, for any [2, pair] (source, target). Edge
        features are left out."""
        last = self._latest()
        summed = last.as_source[pairs[0]] + last.as_target[pairs[1]]
        return F.leaky_relu(summed, self.negative_slope)

    def edge_logits(self, pairs: Tensor) -> Tensor:
        """[pair]; φ is its sigmoid."""
        w1, b1, w2, b2 = self.f_e
        return (w2 * F.elu(w1 * self.scores(pairs) + b1) + b2).mean(dim=1)

    def non_edges(self) -> Tensor:
        """A fresh [2, pair] sample for the latest pass: in each graph, as many as it has edges."""
        last = self._latest()
        graphs = [last.edges.new_zeros(len(side)) for side in (last.as_source, last.as_target)]
        if last.batch is not None:
            graphs = [x[: len(side)] for x, side in zip(_both(last.batch), graphs, strict=True)]
        return sample_non_edges(last.edges, graphs[0], graphs[1], last.same_nodes)

    def edge_loss(self, neg_edge_index: Tensor | None = None) -> Tensor:
        """Mean binary cross-entropy of the latest pass's edges against as many fresh non-edges,
        or against those given. It is 0 if no pair is kept."""
        edges = self._latest().edges
        negatives = self.non_edges() if neg_edge_index is None else neg_edge_index
        logits = self.edge_logits(torch.cat([edges, negatives], dim=1))
        is_edge = torch.arange(len(logits), device=logits.device) < edges.shape[1]
        kept = torch.rand_like(logits) < (self.p_e if self.training else 1)
        losses = F.binary_cross_entropy_with_logits(logits, is_edge.to(logits), reduction="none")
        return (losses * kept).sum() / kept.sum().clamp(min=1)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_last": None}  # tensors inside a graph cannot be copied

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.in_channels}, {self.out_channels}, heads={self.heads})"
