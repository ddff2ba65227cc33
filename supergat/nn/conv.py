"""SuperGAT's layer as a PyTorch Geometric layer.

Equation numbers are those of Kim and Oh, "Supervised Graph Attention Network for Semi-Supervised
Node Classification" (2019).
"""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import Linear, MessagePassing
from torch_geometric.nn.inits import glorot, zeros
from torch_geometric.utils import add_self_loops, remove_self_loops, softmax, to_edge_index

from supergat.models.scores.base import F_E_START, LEAKY_SLOPE
from supergat.nn.negatives import SAMPLERS, SamplerFunction, sample_non_edges, sample_with


class _Pass(NamedTuple):
    """What the edge loss needs of a forward pass."""

    z_source: Tensor  # [source, head, channel]
    z_target: Tensor  # [target, head, channel]
    edges: Tensor  # [2, edge], without self-loops
    same_nodes: int  # how many of the first sources are also the first targets
    batch: Tensor | tuple[Tensor, Tensor] | None

    def graphs(self) -> list[Tensor]:
        """Return the graph of each source, and that of each target."""
        counts = len(self.z_source), len(self.z_target)
        if self.batch is None:
            return [self.edges.new_zeros(count) for count in counts]
        sides = zip(_for_both_sides(self.batch), counts, strict=True)
        return [batch[:count] for batch, count in sides]


def _for_both_sides(value: Any) -> Any:
    """Return (of the sources, of the targets), from such a pair or from one tensor for both."""
    return (value, value) if isinstance(value, Tensor) else value


def as_edge_index(edges: Any, flow: str = "source_to_target") -> Tensor:
    """Return [2, edge] of (source, target), in the order of the messages.

    `edges` is an edge_index, or a sparse adjacency whose rows are targets.
    """
    if not isinstance(edges, Tensor):  # torch_sparse's
        target, source, _ = edges.coo()
        return torch.stack([source, target])
    if edges.layout != torch.strided:
        return to_edge_index(edges)[0].flip(0)
    return edges if flow == "source_to_target" else edges.flip(0)


class SupervisedGATConv(MessagePassing):
    """Graph attention whose scores also learn to predict edges (Kim and Oh 2019).

    With z = W h, target i and source j (``edge_index[1]`` and ``edge_index[0]``)::

        e_ij = LeakyReLU(a · [z_i ‖ z_j])  for each head           Eq. 1, ``score``
        α_ij = softmax of e_ij over i's neighbours and i itself    Eq. 1, ``forward``
        h'_i = Σ_j α_ij z_j                for each head           Eq. 4, ``forward``
        φ_ij = sigmoid(mean over heads of f_e(e_ij))               Eq. 2 and 4, ``edge_logits``
               where f_e(x) = w2 ELU(w1 x + b1) + b2
        L_E  = binary cross-entropy of φ on edges and non-edges    Eq. 3, ``edge_loss``

    For Eq. 5, add ``lambda_e * layer.edge_loss()`` to the loss after each forward pass, and keep
    the parameter ``f_e`` out of weight decay. The other parameters are named as in ``GATConv``.
    For another e, override ``score``.

    Args:
        in_channels: The width of a node's input, or (source, target) for bipartite input.
        out_channels: The width of each head's output.
        heads: The number of attention heads.
        concat: Whether to concatenate the heads, or else average them.
        dropout: The rate of dropout on α.
        projection_dropout: The rate of dropout on z before aggregation. Scores use the whole z.
        p_e: The chance that a pair takes part in the edge loss in training mode.
        bias: Whether to add a learned bias to the output.
        negative_slope: The slope of the LeakyReLU below 0.
        add_self_loops: Whether each node also attends to itself.
        edge_dim: The width of ``edge_attr``, which enters α as in ``GATConv``. It stays out of φ:
            a non-edge has none, so it would give every edge away.
        negatives: How non-edges are drawn: ``"uniform"``, ``"degree"`` (each end in proportion to
            its degree), or a function of ``(edge_index, num_nodes)`` that returns [2, pair].

    Raises:
        ValueError: If ``negatives`` is none of these.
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
        negatives: str | SamplerFunction = "uniform",
    ) -> None:
        super().__init__(aggr="add", node_dim=0)
        if not callable(negatives) and negatives not in SAMPLERS:
            names = ", ".join(map(repr, SAMPLERS))
            raise ValueError(f"negatives must be {names} or a function, not {negatives!r}.")
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.heads = heads
        self.concat = concat
        self.dropout = dropout
        self.projection_dropout = projection_dropout
        self.p_e = p_e
        self.negative_slope = negative_slope
        self.add_self_loops = add_self_loops
        self.negatives = negatives

        def projection(inputs: int) -> Linear:
            return Linear(inputs, heads * out_channels, bias=False, weight_initializer="glorot")

        def vector() -> torch.nn.Parameter:
            return torch.nn.Parameter(torch.empty(1, heads, out_channels))

        self.lin = self.lin_src = self.lin_dst = self.lin_edge = None
        self.att_edge: Tensor | None = None
        if isinstance(in_channels, int):
            self.lin = projection(in_channels)
        else:
            self.lin_src, self.lin_dst = map(projection, in_channels)
        self.att_src = vector()
        self.att_dst = vector()
        if edge_dim is not None:
            self.lin_edge = projection(edge_dim)
            self.att_edge = vector()
        self.f_e = torch.nn.Parameter(torch.empty(4))  # w1, b1, w2 and b2
        width = heads * out_channels if concat else out_channels
        self.bias = torch.nn.Parameter(torch.empty(width)) if bias else None
        self._last: _Pass | None = None
        SupervisedGATConv.reset_parameters(self)  # a subclass's parameters do not exist yet

    def reset_parameters(self) -> None:
        """Draw the weights afresh, and put the bias and f_e back to their starting values."""
        super().reset_parameters()
        for lin in (self.lin, self.lin_src, self.lin_dst, self.lin_edge):
            if lin is not None:
                lin.reset_parameters()
        for vector in (self.att_src, self.att_dst, self.att_edge):
            glorot(vector)
        zeros(self.bias)
        with torch.no_grad():
            self.f_e.copy_(torch.tensor(F_E_START))

    def score(self, z_source: Tensor, z_target: Tensor) -> Tensor:
        """Return the score e of Eq. 1. Override this for another; α, φ and the edge loss follow.

        Args:
            z_source: [pair, head, channel], the projection of each pair's source.
            z_target: [pair, head, channel], that of its target.

        Returns:
            [pair, head].
        """
        summed = (z_source * self.att_src).sum(-1) + (z_target * self.att_dst).sum(-1)
        return F.leaky_relu(summed, self.negative_slope)

    @property
    def has_own_score(self) -> bool:
        """Whether ``score`` has been overridden."""
        return getattr(self.score, "__func__", None) is not SupervisedGATConv.score

    def forward(
        self,
        x: Tensor | tuple[Tensor, Tensor | None],
        edge_index: Any,
        return_attention_weights: bool = False,
        *,
        edge_attr: Tensor | None = None,
        batch: Tensor | tuple[Tensor, Tensor] | None = None,
    ) -> Any:
        """Give each target the sum of its sources' projections, weighted by α (Eq. 1 and 4).

        Args:
            x: [node, in_channels], or (sources, targets) for bipartite input. Targets of None
                project to zero.
            edge_index: [2, edge] of (source, target), or a sparse ``adj_t``.
            return_attention_weights: Whether to return α too.
            edge_attr: [edge, edge_dim]. A layer without ``edge_dim`` ignores it.
            batch: [node], each node's graph, so that non-edges are drawn within graphs. For
                bipartite input it may be (sources', targets').

        Returns:
            [target, heads × out_channels], or [target, out_channels] if not ``concat``. No
            activation is applied. With ``return_attention_weights`` the result is
            ``(out, (edge_index, alpha))``, where the edges include the self-loops, and α is
            [edge, head] before dropout.

        Raises:
            TypeError: If edge features are given as the third argument, and not by name.
            ValueError: If an overridden ``score`` returns another shape than [pair, head].
        """
        if isinstance(return_attention_weights, Tensor):
            raise TypeError("Give edge features by name, as edge_attr=.")
        x_source, x_target = _for_both_sides(x)
        z_source, z_target = self._projections(x_source, x_target, edge_index)
        edge_index = as_edge_index(edge_index)
        same_nodes = 0
        edges = edge_index
        # As in GATConv, self-loops mean that source n and target n are the same node.
        if self.add_self_loops or x_target is x_source:
            same_nodes = min(len(z_source), len(z_target))
            edges, _ = remove_self_loops(edge_index)
        self._last = _Pass(z_source, z_target, edges, same_nodes, batch)

        if self.add_self_loops:
            edge_index, edge_attr = remove_self_loops(edge_index, edge_attr)
            edge_index, edge_attr = add_self_loops(edge_index, edge_attr, "mean", same_nodes)
        e = self._e(edge_index, self._edge_term(edge_attr))
        alpha = softmax(e, edge_index[1], num_nodes=len(z_target))
        out = self.propagate(
            edge_index,
            z=F.dropout(z_source, self.projection_dropout, self.training),
            alpha=F.dropout(alpha, self.dropout, self.training),
            size=(len(z_source), len(z_target)),
        )
        out = out.flatten(1) if self.concat else out.mean(dim=1)
        if self.bias is not None:
            out = out + self.bias
        if return_attention_weights:
            return out, (edge_index, alpha)
        return out

    def message(self, z_j: Tensor, alpha: Tensor) -> Tensor:
        """Return α_ij z_j as [edge, head, channel]."""
        return z_j * alpha.unsqueeze(-1)

    def scores(self, pairs: Tensor) -> Tensor:
        """Return the latest pass's score e (Eq. 1) for any pairs. Edge features are left out.

        Args:
            pairs: [2, pair] of (source, target), linked or not.

        Returns:
            [pair, head].

        Raises:
            RuntimeError: If the layer has not been called yet.
        """
        return self._e(pairs)

    def edge_logits(self, pairs: Tensor) -> Tensor:
        """Return the mean of f_e(e) over the heads (Eq. 4), whose sigmoid is φ (Eq. 2).

        Args:
            pairs: [2, pair] of (source, target), linked or not.

        Returns:
            [pair].

        Raises:
            RuntimeError: If the layer has not been called yet.
        """
        w1, b1, w2, b2 = self.f_e
        return (w2 * F.elu(w1 * self.scores(pairs) + b1) + b2).mean(dim=1)

    def non_edges(self) -> Tensor:
        """Draw a fresh sample of the latest pass's non-edges, the E⁻ of Eq. 3.

        Returns:
            [2, pair] of (source, target). The named samplers draw in each graph as many as it has
            edges, or none if it has no non-edge.

        Raises:
            RuntimeError: If the layer has not been called yet.
            ValueError: If an edge joins two graphs of the batch, or a ``negatives`` function
                returns something other than pairs of its graph's nodes.
        """
        last = self._latest()
        if not last.edges.shape[1]:
            return last.edges
        graphs = last.graphs()
        source, target = last.edges
        if (graphs[0][source] != graphs[1][target]).any():
            raise ValueError("An edge joins two graphs of the batch. Check batch and edge_index.")
        if callable(self.negatives):
            bipartite = not last.same_nodes == len(graphs[0]) == len(graphs[1])
            return sample_with(self.negatives, last.edges, graphs, bipartite)
        return sample_non_edges(last.edges, graphs, last.same_nodes, self.negatives == "degree")

    def edge_loss(self, neg_edge_index: Tensor | None = None) -> Tensor:
        """Return the edge loss L_E of the latest pass (Eq. 3, as a mean over the pairs).

        In training mode each pair takes part with the chance ``p_e``.

        Args:
            neg_edge_index: [2, pair], the non-edges to use. By default ``non_edges`` draws them.

        Returns:
            A scalar, which is 0 if no pair takes part.

        Raises:
            RuntimeError: If the layer has not been called yet.
            ValueError: As ``non_edges`` does.
        """
        edges = self._latest().edges
        negatives = self.non_edges() if neg_edge_index is None else neg_edge_index
        logits = self.edge_logits(torch.cat([edges, negatives], dim=1))
        is_edge = torch.arange(len(logits), device=logits.device) < edges.shape[1]
        chance = self.p_e if self.training else 1
        kept = torch.rand_like(logits) < chance
        losses = F.binary_cross_entropy_with_logits(logits, is_edge.to(logits), reduction="none")
        return (losses * kept).sum() / kept.sum().clamp(min=1)

    def _latest(self) -> _Pass:
        if self._last is None:
            raise RuntimeError("Call the layer before asking for its scores or its edge loss.")
        return self._last

    def _project(self, lin: Any, x: Tensor) -> Tensor:
        return lin(x).view(-1, self.heads, self.out_channels)

    def _projections(
        self, x_source: Tensor, x_target: Tensor | None, edges: Any
    ) -> tuple[Tensor, Tensor]:
        """Return z = W h of the sources and of the targets, as [node, head, channel]."""
        z_source = self._project(self.lin or self.lin_src, x_source)
        if x_target is None:
            is_edge_index = getattr(edges, "layout", None) == torch.strided
            targets = len(z_source) if is_edge_index else edges.size(0)
            return z_source, z_source.new_zeros(targets, *z_source.shape[1:])
        if x_target is x_source and self.lin is not None:
            return z_source, z_source
        return z_source, self._project(self.lin or self.lin_dst, x_target)

    def _edge_term(self, edge_attr: Tensor | None) -> Tensor | float:
        """Return what the edge features add to each score, as [edge, head], or 0."""
        if edge_attr is None or self.att_edge is None:
            return 0
        if edge_attr.dim() == 1:
            edge_attr = edge_attr[:, None]
        return (self._project(self.lin_edge, edge_attr) * self.att_edge).sum(-1)

    def _e(self, pairs: Tensor, edge_term: Tensor | float = 0) -> Tensor:
        """Return e [pair, head] for [2, pair], from the latest pass's projections."""
        last = self._latest()
        source, target = pairs
        if not self.has_own_score:  # a sum of one term for each end, so no channel is gathered
            of_source = (last.z_source * self.att_src).sum(-1).index_select(0, source)
            of_target = (last.z_target * self.att_dst).sum(-1).index_select(0, target)
            return F.leaky_relu(of_source + of_target + edge_term, self.negative_slope)
        e = self.score(last.z_source.index_select(0, source), last.z_target.index_select(0, target))
        wanted = (len(source), self.heads)
        if e.shape != wanted:
            raise ValueError(f"score must return [pairs, heads], {wanted}, not {tuple(e.shape)}.")
        return e + edge_term

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_last": None}  # tensors inside a graph cannot be copied

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.in_channels}, {self.out_channels}, heads={self.heads})"
