"""The operations in plain torch: their definition, and the path that runs on a GPU.

Shapes are fixed and nothing is read back to the host, so an epoch can be a CUDA graph.
"""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from supergat.draws import MIX_1, MIX_2, STRIDE, Purpose
from supergat.ops.interface import (
    ADAM_BETAS,
    ADAM_EPSILON,
    Adam,
    Attention,
    Dropout,
    PairPool,
    Pairs,
    SparseRows,
)
from supergat.spec import ADDITIVE, LEAKY_SLOPE, MIXED, SCALED_DOT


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


def activate(x: Tensor, bias: Tensor, floor: float, drop: Dropout | None) -> Tensor:
    return dropout(F.elu(x + bias[:, None], alpha=floor), drop)


def _at(values: Tensor, nodes: Tensor) -> Tensor:
    """values [R, N, ...] at nodes [P] (the same for all replicas) or [R, P]."""
    if nodes.dim() == 1:
        return values.index_select(1, nodes)
    first = torch.arange(len(values), device=values.device)[:, None] * values.shape[1]
    picked = values.flatten(0, 1).index_select(0, (nodes + first).flatten())
    return picked.view(*nodes.shape, *values.shape[2:])


def _dot(z: Tensor, source: Tensor, target: Tensor, form: int) -> Tensor:
    dot = (_at(z, target) * _at(z, source)).sum(2)
    return dot / math.sqrt(z.shape[2]) if form == SCALED_DOT else dot


def _scores(z: Tensor, halves: Tensor, source: Tensor, target: Tensor, form: int) -> Tensor:
    """e as [R, P, H]."""
    if form == SCALED_DOT:
        return F.leaky_relu(_dot(z, source, target, form), LEAKY_SLOPE)
    score = _at(halves[:, :, 0], target) + _at(halves[:, :, 1], source)
    if form == MIXED:
        score = score * _dot(z, source, target, form).sigmoid()
    return F.leaky_relu(score, LEAKY_SLOPE)


def _edge_loss(z: Tensor, halves: Tensor, f_e: Tensor, pairs: Pairs, form: int) -> Tensor:
    if form == ADDITIVE:
        w1, b1, w2, b2 = f_e[:, None, None].unbind(-1)
        logits = w2 * F.elu(w1 * _scores(z, halves, pairs.source, pairs.target, form) + b1) + b2
    else:
        logits = _dot(z, pairs.source, pairs.target, form)
    logit = logits.mean(2)
    is_edge = torch.arange(logit.shape[1], device=z.device) < pairs.positives
    losses = F.softplus(torch.where(is_edge, -logit, logit))
    return (losses * pairs.kept).sum(1) / pairs.kept.sum(1).clamp(min=1)


def attend(z: Tensor, a: Tensor, f_e: Tensor, how: Attention) -> tuple[Tensor, Tensor]:
    around = how.neighbourhoods
    replicas, _, channels, heads = z.shape
    # a · [z_i ‖ z_j] is a sum of two numbers per node, so pairs need no feature gathers.
    halves = (z[:, :, None] * a[:, None]).sum(3)
    e = _scores(z, halves, around.source, around.target, how.form)

    per_target = z.new_zeros(replicas, len(around.nodes), heads)
    rows = around.row[None, :, None].expand_as(e)
    peak = per_target.scatter_reduce(1, rows, e.detach(), "amax", include_self=False)
    weight = (e - _at(peak, around.row)).exp()
    alpha = weight / _at(per_target.index_add(1, around.row, weight), around.row)

    sent = _at(dropout(z, how.drop_projection), around.source)
    messages = sent * dropout(alpha, how.drop_alpha)[:, :, None]
    out = z.new_zeros(replicas, len(around.nodes), channels, heads)
    out = out.index_add(1, around.row, messages)
    if how.pairs is None:
        return out, z.new_zeros(replicas)
    return out, _edge_loss(z, halves, f_e, how.pairs, how.form)


def sample_pairs(pool: PairPool, keys: Tensor, thresholds: Tensor) -> Pairs:
    non_edges, replicas = pool.non_edges, keys.shape[1]
    high = _shifted(draw(keys[Purpose.NEGATIVE_HIGH], pool.negatives), 1).long()
    low = _shifted(draw(keys[Purpose.NEGATIVE_LOW], pool.negatives), 1).long()
    numbers = (high * 2**31 + low) % max(non_edges.count, 1)
    if non_edges.listed:
        found = pool.table.take(numbers)
    else:
        found = numbers + torch.searchsorted(pool.table, numbers, right=True)
    source = torch.cat([pool.source.expand(replicas, -1), (found % non_edges.nodes).int()], 1)
    target = torch.cat([pool.target.expand(replicas, -1), (found // non_edges.nodes).int()], 1)
    kept = _shifted(draw(keys[Purpose.PAIR_KEEP], source.shape[1]), 8) < thresholds[:, None]
    return Pairs(source, target, kept.float(), len(pool.source))


def adam_step(weights: Tensor, gradient: Tensor, state: Adam, step: Tensor) -> None:
    first, second = ADAM_BETAS
    gradient = gradient.clone()
    gradient[:, : state.decayed].addcmul_(weights[:, : state.decayed], state.decay[:, None])
    state.mean.lerp_(gradient, 1 - first)
    state.square.lerp_(gradient.square(), 1 - second)
    steps = step.double()
    rate = (state.learning_rate / (1 - first**steps)).to(weights.dtype)
    spread = (state.square / (1 - second**steps).to(weights.dtype)).sqrt() + ADAM_EPSILON
    weights.sub_(rate[:, None] * state.mean / spread)
