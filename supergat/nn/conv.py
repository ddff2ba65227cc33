"""SuperGAT's layer (Kim and Oh 2019) as a PyTorch Geometric layer."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import Linear, MessagePassing
from torch_geometric.nn.inits import glorot, zeros
from torch_geometric.utils import add_self_loops, remove_self_loops, softmax, to_edge_index

from supergat.models.scores.base import F_E_START, LEAKY_SLOPE
from supergat.nn.negatives import SAMPLERS, Sampler, sample_non_edges, sample_with


class _Pass(NamedTuple):
    """What the edge loss needs of a forward pass."""

    z_source: Tensor  # [source, head, channel]
    z_target: Tensor
    edges: Tensor  # without self-loops
    same_nodes: int  # how many of the first sources are also the first targets
    batch: Tensor | tuple[Tensor, Tensor] | None


def _both(value: Any) -> Any:
    return (value, value) if isinstance(value, Tensor) else value


def as_edge_index(edges: Any, flow: str = "source_to_target") -> Tensor:
    """[2, edge] of (source, target), in the order of messages. A sparse adjacency's rows are
    targets."""
    if not isinstance(edges, Tensor):  # torch_sparse's
        return torch.stack(edges.coo()[1::-1])
    if edges.layout != torch.strided:
        return to_edge_index(edges)[0].flip(0)
    return edges if flow == "source_to_target" else edges.flip(0)


class SupervisedGATConv(MessagePassing):
    """Graph attention whose scores also learn to predict edges.

    With z = W h, target i and source j (``edge_index[1]`` and ``edge_index[0]``)::

        e_ij = LeakyReLU(a · [z_i ‖ z_j])             for each head
        α_ij = softmax of e_ij over i's neighbours and i itself
        φ_ij = sigmoid(mean over heads of f_e(e_ij)),   f_e(x) = w2 ELU(w1 x + b1) + b2

    Add ``lambda_e * layer.edge_loss()`` to the loss after each forward pass, and keep ``f_e`` out
    of weight decay. The other parameters are named as in ``GATConv``. For another e, override
    ``score``.

    Args:
        in_channels: One size, or (source, target) for bipartite input.
        concat: Concatenate the heads, or else average them.
        dropout: Dropout on α.
        projection_dropout: Dropout on z before aggregation; scores use the undropped z.
        p_e: The chance that a pair takes part in the edge loss in training mode.
        edge_dim: The width of ``edge_attr``, which enters α as in ``GATConv``. It stays out of φ:
            a non-edge has none, so it would give every edge away.
        negatives: How non-edges are drawn: ``"uniform"``, ``"degree"`` (each end in proportion to
            its degree), or a function of ``(edge_index, num_nodes)`` that returns [2, pair].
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
        negatives: str | Sampler = "uniform",
    ) -> None:
        super().__init__(aggr="add", node_dim=0)
        if not callable(negatives) and negatives not in SAMPLERS:
            names = ", ".join(map(repr, SAMPLERS))
            raise ValueError(f"negatives must be {names} or a function, not {negatives!r}.")
        self.in_channels, self.out_channels, self.heads = in_channels, out_channels, heads
        self.concat, self.p_e, self.negatives = concat, p_e, negatives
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
        SupervisedGATConv.reset_parameters(self)  # a subclass's parameters do not exist yet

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

    def score(self, z_source: Tensor, z_target: Tensor) -> Tensor:
        """e [pair, head], from the projections [pair, head, channel] of each pair's two ends."""
        summed = (z_source * self.att_src).sum(-1) + (z_target * self.att_dst).sum(-1)
        return F.leaky_relu(summed, self.negative_slope)

    @property
    def has_own_score(self) -> bool:
        return getattr(self.score, "__func__", None) is not SupervisedGATConv.score

    def _e(self, pairs: Tensor, edge_term: Tensor | float = 0) -> Tensor:
        z_source, z_target = self._latest()[:2]
        if not self.has_own_score:  # a sum of one term for each end, so no channel is gathered
            source = (z_source * self.att_src).sum(-1).index_select(0, pairs[0])
            target = (z_target * self.att_dst).sum(-1).index_select(0, pairs[1])
            return F.leaky_relu(source + target + edge_term, self.negative_slope)
        e = self.score(z_source.index_select(0, pairs[0]), z_target.index_select(0, pairs[1]))
        if e.shape != (wanted := (pairs.shape[1], self.heads)):
            raise ValueError(f"score must return [pairs, heads], {wanted}, not {tuple(e.shape)}.")
        return e + edge_term

    def forward(
        self,
        x: Tensor | tuple[Tensor, Tensor | None],
        edge_index: Any,
        return_attention_weights: bool = False,
        *,
        edge_attr: Tensor | None = None,
        batch: Tensor | tuple[Tensor, Tensor] | None = None,
    ) -> Any:
        """x [N, in], or (sources, targets), to [targets, heads × out], or [targets, out] if not
        ``concat``. Targets of None project to zero, and the edges may be a sparse ``adj_t``.
        ``return_attention_weights`` adds ([2, edge] with self-loops, α [edge, head]); α is before
        dropout. ``batch`` gives each node's graph, so that non-edges are drawn within graphs."""
        if isinstance(return_attention_weights, Tensor):
            raise TypeError("Give edge features by name, as edge_attr=.")
        x_src, x_dst = _both(x)
        z = z_dst = self._project(self.lin or self.lin_src, x_src)
        if x_dst is None:
            is_list = getattr(edge_index, "layout", None) == torch.strided
            z_dst = z.new_zeros(len(z) if is_list else edge_index.size(0), *z.shape[1:])
        elif x_dst is not x_src or self.lin is None:
            z_dst = self._project(self.lin or self.lin_dst, x_dst)
        # As in GATConv, self-loops mean that source n and target n are the same node.
        same_nodes = min(len(z), len(z_dst)) if self.add_self_loops or x_dst is x_src else 0
        edge_index = as_edge_index(edge_index)
        edges = remove_self_loops(edge_index)[0] if same_nodes else edge_index
        self._last = _Pass(z, z_dst, edges, same_nodes, batch)

        if self.add_self_loops:
            edge_index, edge_attr = remove_self_loops(edge_index, edge_attr)
            edge_index, edge_attr = add_self_loops(edge_index, edge_attr, "mean", same_nodes)
        edge_term: Tensor | float = 0
        if edge_attr is not None and self.att_edge is not None:
            features = edge_attr[:, None] if edge_attr.dim() == 1 else edge_attr
            edge_term = (self._project(self.lin_edge, features) * self.att_edge).sum(-1)
        alpha = softmax(self._e(edge_index, edge_term), edge_index[1], num_nodes=len(z_dst))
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
        return self._e(pairs)

    def edge_logits(self, pairs: Tensor) -> Tensor:
        """[pair]; φ is its sigmoid."""
        w1, b1, w2, b2 = self.f_e
        return (w2 * F.elu(w1 * self.scores(pairs) + b1) + b2).mean(dim=1)

    def non_edges(self) -> Tensor:
        """A fresh [2, pair] sample for the latest pass. The named samplers draw in each graph as
        many as it has edges."""
        last = self._latest()
        graphs = [last.edges.new_zeros(len(side)) for side in (last.z_source, last.z_target)]
        if last.batch is not None:
            graphs = [x[: len(side)] for x, side in zip(_both(last.batch), graphs, strict=True)]
        if not last.edges.shape[1]:
            return last.edges
        if (graphs[0][last.edges[0]] != graphs[1][last.edges[1]]).any():
            raise ValueError("An edge joins two graphs of the batch. Check batch and edge_index.")
        if callable(self.negatives):
            bipartite = not last.same_nodes == len(graphs[0]) == len(graphs[1])
            return sample_with(self.negatives, last.edges, graphs, bipartite)
        return sample_non_edges(last.edges, graphs, last.same_nodes, self.negatives == "degree")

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
