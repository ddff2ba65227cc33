"""The operations in plain torch: their definition, and the path that runs on a GPU.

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
    leaves = [x.detach().requires_grad_() for x in inputs]
    results = function(*leaves)
    gradients = torch.autograd.grad(results, leaves, factors, materialize_grads=True)
    return [result.detach() for result in results], list(gradients)


def _signed(constant: int) -> int:
    return constant - 2**32 if constant >= 2**31 else constant


def _shifted(bits: Tensor, by: int) -> Tensor:
    """A logical shift; torch's is arithmetic."""
    return (bits >> by) & (2 ** (32 - by) - 1)


def draw(keys: Tensor, count: int) -> Tensor:
    """`draws.draw` as int32 [R, count]."""
    index = torch.arange(count, dtype=torch.int32, device=keys.device)
    bits = (index * _signed(STRIDE)) ^ keys[:, None]
    bits = (bits ^ _shifted(bits, 16)) * _signed(MIX_1)
    bits = (bits ^ _shifted(bits, 15)) * _signed(MIX_2)
    return bits ^ _shifted(bits, 16)


def dropout(x: Tensor, drop: Dropout | None) -> Tensor:
    if drop is None:
        return x
    kept = _shifted(draw(drop.keys, math.prod(x.shape[1:])), 8) < drop.threshold
    return x * kept.view(x.shape) * drop.scale


def _sparse_product(starts: Tensor, columns: Tensor, values: Tensor, dense: Tensor) -> Tensor:
    """Each replica's CSR matrix times its dense one, as one `embedding_bag` over all of them."""
    replicas, inner, width = dense.shape
    replica = torch.arange(replicas, dtype=torch.int32, device=dense.device)[:, None]
    bags = F.embedding_bag(
        (columns + replica * inner).flatten(),
        dense.reshape(-1, width),
        (starts[:-1] + replica * len(columns)).flatten(),
        mode="sum",
        per_sample_weights=values.flatten().contiguous(),
    )
    return bags.view(replicas, -1, width)


class _Project(torch.autograd.Function):
    """`embedding_bag`'s own backward sorts its indices at every step; the transpose is known."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, rows: SparseRows, values: Tensor) -> Tensor:
        ctx.rows, ctx.values = rows, values
        return _sparse_product(rows.starts, rows.columns, values, weight.detach())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        starts, columns, order = ctx.rows.transposed
        values = ctx.values.index_select(1, order)
        return _sparse_product(starts, columns, values, gradient), None, None


def project(rows: SparseRows, weight: Tensor, drop: Dropout | None) -> Tensor:
    values = dropout(rows.values.to(weight.dtype).expand(len(weight), -1), drop)
    return _Project.apply(weight, rows, values)


def linear(x: Tensor, weight: Tensor) -> Tensor:
    return x.bmm(weight)


def activate(x: Tensor, bias: Tensor, elu_alpha: float, drop: Dropout | None) -> Tensor:
    return dropout(F.elu(x + bias[:, None], elu_alpha), drop)


def _take(values: Tensor, nodes: Tensor) -> Tensor:
    """values [R, N, ...] at nodes [P] (the same for all replicas) or [R, P]."""
    if nodes.dim() == 1:
        return values.index_select(1, nodes)
    first = torch.arange(len(values), device=values.device)[:, None] * values.shape[1]
    picked = values.flatten(0, 1).index_select(0, (nodes + first).flatten())
    return picked.view(*nodes.shape, *values.shape[2:])


TORCH = Backend(_take, partial(F.leaky_relu, negative_slope=LEAKY_SLOPE), F.elu, torch.sigmoid)


def _edge_loss(score: Score, pairs: Pairs) -> Tensor:
    logit = score.edge_logits(pairs.source, pairs.target).mean(2)
    is_edge = torch.arange(logit.shape[1], device=logit.device) < pairs.positives
    losses = F.softplus(torch.where(is_edge, -logit, logit))
    return (losses * pairs.kept).sum(1) / pairs.kept.sum(1).clamp(min=1)


def _peaks(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """[R, group, D] from [R, member, D]."""
    peaks = values.new_full((len(values), groups, values.shape[2]), -math.inf)
    return peaks.scatter_reduce(1, group[None, :, None].expand_as(values), values, "amax")


def _softmax(e: Tensor, group: Tensor, groups: int) -> Tensor:
    peak = _peaks(e.detach(), group, groups)
    weight = (e - _take(peak, group)).exp()
    return weight / _take(torch.zeros_like(peak).index_add(1, group, weight), group)


def attend(z: list[Tensor], a: Tensor, f_e: Tensor, attention: Attention) -> tuple[Tensor, Tensor]:
    score, edges = attention.score(z, a, f_e, TORCH), attention.neighbourhoods
    replicas, _, channels, heads = z[0].shape
    e = score.e(edges.source, edges.target)

    alpha = _softmax(e, edges.row, edges.count)
    projected = _take(dropout(z[0], attention.drop_projection), edges.source)
    messages = projected * dropout(alpha, attention.drop_alpha)[:, :, None]
    out = e.new_zeros(replicas, edges.count, channels, heads).index_add(1, edges.row, messages)
    if attention.pairs is None:
        return out, e.new_zeros(replicas)
    return out, _edge_loss(score, attention.pairs)


def at_targets(x: Tensor, neighbourhoods: Neighbourhoods) -> Tensor:
    return x if neighbourhoods.places is None else x.index_select(1, neighbourhoods.places)


def graph_softmax(s: Tensor, members: Members) -> Tensor:
    return _softmax(s, members.graph, len(members.spans))


def graph_top(s: Tensor, members: Members) -> Tensor:
    order = s.detach()[..., 0].argsort(dim=1, descending=True, stable=True)
    order = order.gather(1, members.first[order].argsort(dim=1, stable=True))
    top = members.top.to(s.dtype).expand_as(order)
    return s.new_zeros(order.shape).scatter(1, order, top)[..., None]


def graph_sum(h: Tensor, weight: Tensor, members: Members) -> Tensor:
    sums = h.new_zeros(len(h), len(members.spans), h.shape[2])
    return sums.index_add(1, members.graph, h * weight)


def graph_max(h: Tensor, weight: Tensor, kept: Tensor, members: Members) -> Tensor:
    return _peaks((h * weight).masked_fill(kept == 0, -math.inf), members.graph, len(members.spans))


def marks_loss(s: Tensor, marks: Tensor) -> Tensor:
    return F.softplus(torch.where(marks > 0, -s, s)).mean((1, 2))


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.mT.log_softmax(1).gather(1, labels.expand(len(logits), 1, -1))[:, 0].mean(1)


def squared_error(outputs: Tensor, labels: Tensor) -> Tensor:
    return (outputs[..., 0] - labels).square().mean(1)


def sample_pairs(pool: PairPool, keys: Tensor, thresholds: Tensor) -> Pairs:
    non_edges, replicas = pool.on_device, keys.shape[1]
    high = _shifted(draw(keys[NEGATIVE_HIGH], pool.negatives), 1).long()
    low = _shifted(draw(keys[NEGATIVE_LOW], pool.negatives), 1).long()
    numbers = (high * 2**31 + low) % max(non_edges.count, 1)
    drawn = non_edges.ends(numbers, torch.searchsorted(non_edges.gaps, numbers, right=True))
    source = torch.cat([pool.source.expand(replicas, -1), drawn[0].int()], 1)
    target = torch.cat([pool.target.expand(replicas, -1), drawn[1].int()], 1)
    kept = _shifted(draw(keys[PAIR_KEEP], source.shape[1]), 8) < thresholds[:, None]
    return Pairs(source, target, kept.float(), len(pool.source))


def adam_step(weights: Tensor, gradient: Tensor, state: Adam, step: Tensor) -> None:
    first, second = ADAM_BETAS
    gradient = gradient.clone()
    gradient[:, : state.decayed].addcmul_(weights[:, : state.decayed], state.decay[:, None])
    state.mean.lerp_(gradient, 1 - first)
    state.variance.lerp_(gradient.square(), 1 - second)
    steps = step.double()
    rate = (state.learning_rate / (1 - first**steps)).to(weights.dtype)
    spread = (state.variance / (1 - second**steps).to(weights.dtype)).sqrt() + ADAM_EPSILON
    weights.sub_(rate[:, None] * state.mean / spread)
