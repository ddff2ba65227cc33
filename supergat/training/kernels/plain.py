"""The operations in plain torch: their definition, and the path that runs on a GPU.

R is replicas, N nodes, T the nodes whose output is wanted, F inputs, D units, C channels, H heads
and G graphs. `attend` is Eq. 1 of the paper, and `_edge_loss` Eq. 2 to 4.

Shapes are fixed and nothing is read back to the host, so an epoch can be a CUDA graph.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from supergat.core.draws import (
    MIX_1,
    MIX_2,
    NEGATIVE_HIGH,
    NEGATIVE_LOW,
    PAIR_KEEP,
    STRIDE,
    Dropout,
)
from supergat.models.network import Attention
from supergat.models.readouts.base import Members
from supergat.models.scores.base import LEAKY_SLOPE, Backend, Score
from supergat.training.kernels.interface import (
    ADAM_BETAS,
    ADAM_EPSILON,
    Adam,
    Neighbourhoods,
    PairPool,
    Pairs,
    SparseRows,
)

xp = torch
tanh = torch.tanh


def view(tensor: Tensor) -> Tensor:
    return tensor


def differentiate(
    function: Callable[..., Sequence[Tensor]], inputs: Sequence[Tensor], factors: Sequence[Tensor]
) -> tuple[list[Tensor], list[Tensor]]:
    """Return the results of `function(*inputs)`, and the inputs' gradients of Σ factor × result."""
    leaves = [x.detach().requires_grad_() for x in inputs]
    results = function(*leaves)
    gradients = torch.autograd.grad(results, leaves, factors, materialize_grads=True)
    return [result.detach() for result in results], list(gradients)


def _signed(constant: int) -> int:
    """Return the int32 with the bits of this uint32, since torch computes only with the first."""
    return constant - 2**32 if constant >= 2**31 else constant


def _shifted(bits: Tensor, by: int) -> Tensor:
    """Shift right, bringing in zeros. torch's own shift repeats the sign bit."""
    return (bits >> by) & (2 ** (32 - by) - 1)


def draw(keys: Tensor, count: int) -> Tensor:
    """Return `draws.draw` of each key and the indices below `count`, as int32 [R, count]."""
    index = torch.arange(count, dtype=torch.int32, device=keys.device)
    bits = (index * _signed(STRIDE)) ^ keys[:, None]
    bits = (bits ^ _shifted(bits, 16)) * _signed(MIX_1)
    bits = (bits ^ _shifted(bits, 15)) * _signed(MIX_2)
    return bits ^ _shifted(bits, 16)


def dropout(x: Tensor, drop: Dropout | None) -> Tensor:
    """Return mask × x / (1 − rate), with a mask drawn for each replica of x, [R, ...]."""
    if drop is None:
        return x
    kept = _shifted(draw(drop.keys, math.prod(x.shape[1:])), 8) < drop.threshold
    return x * kept.view(x.shape) * drop.scale


def _sparse_product(starts: Tensor, columns: Tensor, values: Tensor, dense: Tensor) -> Tensor:
    """Multiply each replica's CSR matrix [N, F] by its dense one [R, F, D], giving [R, N, D].

    The matrices share `starts` and `columns`, and have their own `values`, [R, entry].
    """
    replicas, inner, width = dense.shape
    replica = torch.arange(replicas, dtype=torch.int32, device=dense.device)[:, None]
    # One `embedding_bag` serves all replicas, whose rows are numbered one after another.
    bags = F.embedding_bag(
        (columns + replica * inner).flatten(),
        dense.reshape(-1, width),
        (starts[:-1] + replica * len(columns)).flatten(),
        mode="sum",
        per_sample_weights=values.flatten().contiguous(),
    )
    return bags.view(replicas, -1, width)


class _Project(torch.autograd.Function):
    """The product of sparse rows and a weight, whose gradient is d_weight = rowsᵀ @ d_out.

    `embedding_bag`'s own backward pass sorts its indices at every step, but the transpose is known.
    """

    @staticmethod
    def forward(ctx: Any, weight: Tensor, rows: SparseRows, values: Tensor) -> Tensor:
        ctx.rows = rows
        ctx.values = values
        return _sparse_product(rows.starts, rows.columns, values, weight.detach())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        starts, columns, order = ctx.rows.transposed
        values = ctx.values.index_select(1, order)
        return _sparse_product(starts, columns, values, gradient), None, None


def project(rows: SparseRows, weight: Tensor, drop: Dropout | None) -> Tensor:
    """Return dropout(rows [N, F]) @ weight [R, F, D]."""
    values = dropout(rows.values.to(weight.dtype).expand(len(weight), -1), drop)
    return _Project.apply(weight, rows, values)


def linear(x: Tensor, weight: Tensor) -> Tensor:
    return x.bmm(weight)


def activate(x: Tensor, bias: Tensor, elu_alpha: float, drop: Dropout | None) -> Tensor:
    return dropout(F.elu(x + bias[:, None], elu_alpha), drop)


def _take(values: Tensor, nodes: Tensor) -> Tensor:
    """Return values [R, N, ...] at nodes [R, P], or at nodes [P] that all replicas share."""
    if nodes.dim() == 1:
        return values.index_select(1, nodes)
    first = torch.arange(len(values), device=values.device)[:, None] * values.shape[1]
    picked = values.flatten(0, 1).index_select(0, (nodes + first).flatten())
    return picked.view(*nodes.shape, *values.shape[2:])


TORCH = Backend(_take, partial(F.leaky_relu, negative_slope=LEAKY_SLOPE), F.elu, torch.sigmoid)


def _edge_loss(score: Score, pairs: Pairs) -> Tensor:
    """Return L_E, [R]: the mean over kept pairs of φ's binary cross-entropy (Eq. 3)."""
    logit = score.edge_logits(pairs.source, pairs.target).mean(2)  # of φ (Eq. 2 and 4), [R, P]
    is_edge = torch.arange(logit.shape[1], device=logit.device) < pairs.positives
    # −log φ for an edge, and −log(1 − φ) for a non-edge.
    losses = F.softplus(torch.where(is_edge, -logit, logit))
    return (losses * pairs.kept).sum(1) / pairs.kept.sum(1).clamp(min=1)


def _peaks(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """Return each group's maximum, [R, group, D], of values [R, member, D]."""
    peaks = values.new_full((len(values), groups, values.shape[2]), -math.inf)
    return peaks.scatter_reduce(1, group[None, :, None].expand_as(values), values, "amax")


def _softmax(e: Tensor, group: Tensor, groups: int) -> Tensor:
    """Return the softmax of e, [R, member, D], within groups. `group` is [member]."""
    peak = _peaks(e.detach(), group, groups)  # subtracted, so that exp cannot overflow
    weight = (e - _take(peak, group)).exp()
    mass = torch.zeros_like(peak).index_add(1, group, weight)
    return weight / _take(mass, group)


def attend(z: list[Tensor], a: Tensor, f_e: Tensor, attention: Attention) -> tuple[Tensor, Tensor]:
    """Return a layer's result, [R, T, C, H], and its edge loss, [R].

        α_ij = exp(e_ij) / Σ_k exp(e_ik)   (Eq. 1)
        out_i = Σ_j dropout(α_ij) dropout(z_j)

    z: for each projection, [R, N, C, H]
    a: [R, vector, C, H], or None
    f_e: [R, 4], or None
    """
    score = attention.score(z, a, f_e, TORCH)
    edges = attention.neighbourhoods
    replicas, _, channels, heads = z[0].shape
    e = score.e(edges.source, edges.target)  # [R, edge, H]
    alpha = _softmax(e, edges.row, edges.count)
    projected = _take(dropout(z[0], attention.drop_projection), edges.source)
    messages = projected * dropout(alpha, attention.drop_alpha)[:, :, None]
    out = e.new_zeros(replicas, edges.count, channels, heads).index_add(1, edges.row, messages)
    if attention.pairs is None:
        return out, e.new_zeros(replicas)
    return out, _edge_loss(score, attention.pairs)


def at_targets(x: Tensor, neighbourhoods: Neighbourhoods) -> Tensor:
    """Return the rows of x, [R, N, D], that belong to a layer's wanted nodes."""
    return x if neighbourhoods.places is None else x.index_select(1, neighbourhoods.places)


def graph_softmax(s: Tensor, members: Members) -> Tensor:
    return _softmax(s, members.graph, len(members.spans))


def graph_top(s: Tensor, members: Members) -> Tensor:
    """Return 1 / k for each graph's k highest s, [R, N, 1], and else 0."""
    by_score = s.detach()[..., 0].argsort(dim=1, descending=True, stable=True)
    # A second stable sort brings each graph's nodes together again, the highest first.
    order = by_score.gather(1, members.first[by_score].argsort(dim=1, stable=True))
    top = members.top.to(s.dtype).expand_as(order)
    return s.new_zeros(order.shape).scatter(1, order, top)[..., None]


def graph_sum(h: Tensor, weight: Tensor, members: Members) -> Tensor:
    """Return each graph's sum of weight × h, from [R, N, D] to [R, G, D]."""
    sums = h.new_zeros(len(h), len(members.spans), h.shape[2])
    return sums.index_add(1, members.graph, h * weight)


def graph_max(h: Tensor, weight: Tensor, kept: Tensor, members: Members) -> Tensor:
    """Return each graph's maximum of weight × h over its kept nodes, [R, G, D]."""
    candidates = (h * weight).masked_fill(kept == 0, -math.inf)
    return _peaks(candidates, members.graph, len(members.spans))


def marks_loss(s: Tensor, marks: Tensor) -> Tensor:
    """Return L_P, [R]: the mean binary cross-entropy of sigmoid(s) against the marks, [N, 1]."""
    return F.softplus(torch.where(marks > 0, -s, s)).mean((1, 2))


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Return L_V of Eq. 5 for classes, [R], from logits [R, T, class] and labels [T]."""
    log_probabilities = logits.mT.log_softmax(1)  # [R, class, T]
    of_labels = log_probabilities.gather(1, labels.expand(len(logits), 1, -1))[:, 0]
    return -of_labels.mean(1)


def squared_error(outputs: Tensor, labels: Tensor) -> Tensor:
    """Return L_V of Eq. 5 for a measurement, [R], from outputs [R, T, 1] and labels [T]."""
    return (outputs[..., 0] - labels).square().mean(1)


def sample_pairs(pool: PairPool, keys: Tensor, thresholds: Tensor) -> Pairs:
    """Return the pairs for Eq. 3: every edge, then fresh non-edges, each kept with chance p_e."""
    non_edges = pool.on_device
    replicas = keys.shape[1]
    high = _shifted(draw(keys[NEGATIVE_HIGH], pool.negatives), 1).long()
    low = _shifted(draw(keys[NEGATIVE_LOW], pool.negatives), 1).long()
    numbers = (high * 2**31 + low) % max(non_edges.count, 1)
    gaps_before = torch.searchsorted(non_edges.gaps, numbers, right=True)
    drawn_source, drawn_target = non_edges.ends(numbers, gaps_before)
    source = torch.cat([pool.source.expand(replicas, -1), drawn_source.int()], 1)
    target = torch.cat([pool.target.expand(replicas, -1), drawn_target.int()], 1)
    kept = _shifted(draw(keys[PAIR_KEEP], source.shape[1]), 8) < thresholds[:, None]
    return Pairs(source, target, kept.float(), len(pool.source))


def adam_step(weights: Tensor, gradient: Tensor, state: Adam, step: Tensor) -> None:
    """Update the weights, [R, parameter], in place. The decay is the λ_2 term of Eq. 5."""
    beta_1, beta_2 = ADAM_BETAS
    gradient = gradient.clone()
    gradient[:, : state.decayed].addcmul_(weights[:, : state.decayed], state.decay[:, None])
    state.mean.lerp_(gradient, 1 - beta_1)
    state.variance.lerp_(gradient.square(), 1 - beta_2)
    steps = step.double()
    rate = (state.learning_rate / (1 - beta_1**steps)).to(weights.dtype)
    spread = (state.variance / (1 - beta_2**steps).to(weights.dtype)).sqrt() + ADAM_EPSILON
    weights.sub_(rate[:, None] * state.mean / spread)
