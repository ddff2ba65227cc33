"""Kernels of the attention layer, one lane per head. Each serves one replica.

z is [N, C, H]. `halves` is [N, (as target, as source), H], the two terms of a · [z_i ‖ z_j].
i is the target and j the source. Gradients (`d_`) are added to what their arrays hold.
"""

import math
from typing import Any

from numpy import ndarray

from supergat.ops.cpu.lanes import (
    LANES,
    WIDE,
    exp,
    fill,
    fill_wide,
    first,
    if_positive,
    inlined,
    kernel,
    larger,
    load,
    load_wide,
    store,
    total,
)
from supergat.ops.cpu.row_kernels import Noise, dropped
from supergat.scores.base import LEAKY_SLOPE

ADDITIVE, MIXED, SCALED_DOT = range(3)


@inlined
def _add(array: ndarray, index: tuple[int, int, int], lanes: Any) -> None:
    store(array, index, load(array, index) + lanes)


@inlined
def _sigmoid(x: Any) -> Any:
    small = exp(0 - larger(x, 0 - x))
    return if_positive(x, 1, small) / (small + 1)


@inlined
def _sum(halves: ndarray, i: int, j: int, h: int) -> Any:
    return load(halves, (i, 0, h)) + load(halves, (j, 1, h))


@inlined
def _dot_scale(z: ndarray, form: int) -> float:
    return 1 / math.sqrt(z.shape[1]) if form == SCALED_DOT else 1.0


@inlined
def _dot(z: ndarray, i: int, j: int, h: int) -> Any:
    dot = fill(0)
    for c in range(z.shape[1]):
        dot += load(z, (i, c, h)) * load(z, (j, c, h))
    return dot


@inlined
def _dot_backward(z: ndarray, i: int, j: int, h: int, d_dot: Any, d_z: ndarray) -> None:
    for c in range(z.shape[1]):
        _add(d_z, (i, c, h), d_dot * load(z, (j, c, h)))
        _add(d_z, (j, c, h), d_dot * load(z, (i, c, h)))


@kernel
def score_halves(z: ndarray, a: ndarray, halves: ndarray) -> None:
    for node in range(len(z)):
        for h in range(0, z.shape[2], LANES):
            as_target, as_source = fill(0), fill(0)
            for c in range(z.shape[1]):
                value = load(z, (node, c, h))
                as_target += value * load(a, (0, c, h))
                as_source += value * load(a, (1, c, h))
            store(halves, (node, 0, h), as_target)
            store(halves, (node, 1, h), as_source)


@kernel
def score_halves_backward(
    z: ndarray, a: ndarray, d_halves: ndarray, d_z: ndarray, d_a: ndarray
) -> None:
    block = 64  # nodes whose rows stay in the nearest cache while each channel visits them
    for start in range(0, len(z), block):
        for h in range(0, z.shape[2], LANES):
            for c in range(z.shape[1]):
                a_target, a_source = load(a, (0, c, h)), load(a, (1, c, h))
                d_target, d_source = fill(0), fill(0)
                for node in range(start, min(start + block, len(z))):
                    as_target = load(d_halves, (node, 0, h))
                    as_source = load(d_halves, (node, 1, h))
                    value = load(z, (node, c, h))
                    d_target += value * as_target
                    d_source += value * as_source
                    _add(d_z, (node, c, h), as_target * a_target + as_source * a_source)
                _add(d_a, (0, c, h), d_target)
                _add(d_a, (1, c, h), d_source)


@kernel
def edge_scores(
    source: ndarray, target: ndarray, z: ndarray, halves: ndarray, form: int, e: ndarray
) -> None:
    scale = _dot_scale(z, form)
    for h in range(0, z.shape[2], LANES):
        for edge in range(len(source)):
            i, j = target[edge], source[edge]
            score = _sum(halves, i, j, h)
            if form != ADDITIVE:
                dot = _dot(z, i, j, h) * scale
                score = score * _sigmoid(dot) if form == MIXED else dot
            store(e, (edge, h), if_positive(score, score, score * LEAKY_SLOPE))


@kernel
def edge_scores_backward(
    source: ndarray,
    target: ndarray,
    z: ndarray,
    halves: ndarray,
    form: int,
    d_e: ndarray,
    d_z: ndarray,
    d_halves: ndarray,
) -> None:
    scale = _dot_scale(z, form)
    for h in range(0, z.shape[2], LANES):
        for edge in range(len(source)):
            i, j = target[edge], source[edge]
            upstream, summed = load(d_e, (edge, h)), _sum(halves, i, j, h)
            d_sum = upstream * if_positive(summed, 1, LEAKY_SLOPE)
            if form != ADDITIVE:
                dot = _dot(z, i, j, h)
                if form == MIXED:
                    gate = _sigmoid(dot)
                    d_sum *= gate
                    d_dot = d_sum * summed * (1 - gate)
                else:
                    d_sum = fill(0)
                    d_dot = upstream * if_positive(dot, scale, scale * LEAKY_SLOPE)
                _dot_backward(z, i, j, h, d_dot, d_z)
            _add(d_halves, (i, 0, h), d_sum)
            _add(d_halves, (j, 1, h), d_sum)


@kernel
def aggregate(
    starts: ndarray, source: ndarray, sent: ndarray, noise: Noise, alpha: ndarray, out: ndarray
) -> None:
    """Softmax and weighted sum. `alpha` comes in holding e and leaves holding α."""
    _, channels, heads = sent.shape
    for row in range(len(out)):
        start, end = starts[row], starts[row + 1]
        for h in range(0, heads, LANES):
            peak, mass = load(alpha, (start, h)), fill(0)
            for edge in range(start + 1, end):
                peak = larger(peak, load(alpha, (edge, h)))
            for edge in range(start, end):
                weight = exp(load(alpha, (edge, h)) - peak)
                store(alpha, (edge, h), weight)
                mass += weight
            for c in range(channels):
                store(out, (row, c, h), fill(0))
            share = 1 / mass
            for edge in range(start, end):
                weight = load(alpha, (edge, h)) * share
                store(alpha, (edge, h), weight)
                weight, j = dropped(weight, edge * heads + h, noise), source[edge]
                for c in range(channels):
                    _add(out, (row, c, h), weight * load(sent, (j, c, h)))


@kernel
def aggregate_backward(
    starts: ndarray,
    source: ndarray,
    sent: ndarray,
    noise: Noise,
    alpha: ndarray,
    d_out: ndarray,
    d_sent: ndarray,
    d_e: ndarray,
) -> None:
    _, channels, heads = sent.shape
    for row in range(len(d_out)):
        for h in range(0, heads, LANES):
            expected = fill(0)
            for edge in range(starts[row], starts[row + 1]):
                weight = dropped(load(alpha, (edge, h)), edge * heads + h, noise)
                j, d_weight = source[edge], fill(0)
                for c in range(channels):
                    upstream = load(d_out, (row, c, h))
                    d_weight += upstream * load(sent, (j, c, h))
                    _add(d_sent, (j, c, h), upstream * weight)
                store(d_e, (edge, h), d_weight * weight)
                expected += d_weight * weight
            for edge in range(starts[row], starts[row + 1]):
                store(d_e, (edge, h), load(d_e, (edge, h)) - load(alpha, (edge, h)) * expected)


@inlined
def _softplus(x: Any) -> Any:
    """log(1 + u) is 2 atanh(u / (2 + u)), whose series is short for u = exp(-|x|) ≤ 1."""
    small = exp(0 - larger(x, 0 - x))
    t = small / (small + 2)
    series = fill_wide(1 / 13)
    for odd in range(11, 0, -2):
        series = series * t * t + 1 / odd
    return larger(x, 0) + series * t * 2


@kernel
def edge_loss(
    source: ndarray,
    target: ndarray,
    kept: ndarray,
    positives: int,
    z: ndarray,
    halves: ndarray,
    f_e: ndarray,
    form: int,
    slopes: ndarray,
) -> float:
    """The mean loss. `slopes` receives its derivative by each pair's logit, up to the sign."""
    heads, scale = z.shape[2], _dot_scale(z, form)
    w1, b1, w2, b2 = f_e[0], f_e[1], f_e[2], f_e[3]
    for h in range(0, heads, LANES):
        for pair in range(len(source)):
            i, j = target[pair], source[pair]
            if form == ADDITIVE:
                score = _sum(halves, i, j, h)
                u = if_positive(score, score, score * LEAKY_SLOPE) * w1 + b1
                logits = if_positive(u, u, exp(if_positive(u, 0, u)) - 1) * w2 + b2
            else:
                logits = _dot(z, i, j, h) * scale
            error = total(first(logits, heads - h))
            slopes[pair] += -error if pair < positives else error
    count = 0.0
    for pair in range(0, len(source), WIDE):
        count += total(load_wide(kept, (pair,)))
    loss = 0.0
    for pair in range(0, len(source), WIDE):
        error = load_wide(slopes, (pair,)) * (1 / heads)
        weight = load_wide(kept, (pair,)) * (1 / max(count, 1.0))
        loss += total(_softplus(error) * weight)
        store(slopes, (pair,), _sigmoid(error) * weight)
    return loss


@kernel
def edge_loss_backward(
    source: ndarray,
    target: ndarray,
    slopes: ndarray,
    positives: int,
    z: ndarray,
    halves: ndarray,
    f_e: ndarray,
    form: int,
    d_loss: float,
    d_z: ndarray,
    d_halves: ndarray,
    d_f_e: ndarray,
) -> None:
    heads, scale = z.shape[2], _dot_scale(z, form)
    w1, b1, w2, per_head = f_e[0], f_e[1], f_e[2], d_loss / heads
    d_w1, d_b1, d_w2, d_b2 = fill(0), fill(0), fill(0), fill(0)
    for h in range(0, heads, LANES):
        share = first(fill(per_head), heads - h)
        for pair in range(len(source)):
            i, j = target[pair], source[pair]
            d_logit = share * (-slopes[pair] if pair < positives else slopes[pair])
            if form != ADDITIVE:
                _dot_backward(z, i, j, h, d_logit * scale, d_z)
                continue
            score = _sum(halves, i, j, h)
            leak = if_positive(score, 1, LEAKY_SLOPE)
            u = score * leak * w1 + b1
            elu_slope = exp(if_positive(u, 0, u))
            d_u = d_logit * w2 * elu_slope
            d_w1 += d_u * score * leak
            d_b1 += d_u
            d_w2 += d_logit * if_positive(u, u, elu_slope - 1)
            d_b2 += d_logit
            _add(d_halves, (i, 0, h), d_u * w1 * leak)
            _add(d_halves, (j, 1, h), d_u * w1 * leak)
    d_f_e[0], d_f_e[1], d_f_e[2], d_f_e[3] = total(d_w1), total(d_b1), total(d_w2), total(d_b2)
