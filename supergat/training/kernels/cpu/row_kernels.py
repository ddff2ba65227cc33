"""Kernels that sweep along rows: dropout, projections, activation, the node loss and Adam.

Each serves one replica. `noise` is (key, threshold, scale); a scale of 1 means no dropout.
Backward kernels skip rows whose gradient is zero: without an edge loss, most are.
"""

import math
from typing import Any

from numpy import ndarray, uint64

from supergat.core.draws import UNIT, Dropout
from supergat.training.kernels.cpu.jit import inlined, kernel
from supergat.training.kernels.cpu.lanes import (
    HALF,
    LANES,
    WIDE,
    Span,
    exp,
    fill,
    fill_span,
    first,
    if_positive,
    load,
    load_span,
    load_wide,
    masked,
    nonzero,
    sqrt,
    store,
    total,
    trailing_zeros,
)
from supergat.training.kernels.interface import ADAM_BETAS, ADAM_EPSILON

Noise = tuple[int, int, float]
Each = tuple[ndarray, ...]  # for each of one or two projections; their number is compiled in


def noise_of(drop: Dropout | None, replica: int) -> Noise:
    return (int(drop.keys[replica]), drop.threshold, drop.scale) if drop else (0, UNIT, 1.0)


@inlined
def dropped(lanes: Any, start: int, noise: Noise) -> Any:
    key, threshold, scale = noise
    return lanes if scale == 1 else masked(lanes * scale, key, start, threshold)


@kernel
def dropout(x: ndarray, noise: Noise, out: ndarray) -> None:
    for n in range(0, len(x), WIDE):
        store(out, (n,), dropped(load_wide(x, (n,)), n, noise))


@inlined
def _kept_entries(span: Span, start: int, end: int, noise: Noise) -> int:
    """A bit for each entry of a span. Asking entry by entry would mispredict every other."""
    return nonzero(dropped(first(fill_span(span, 1), end - start), start, noise))


@kernel
def project(
    span: Span,
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    noise: Noise,
    weights: Each,
    outs: Each,
) -> None:
    assert weights[0].shape[1] == weights[-1].shape[1] == outs[0].shape[1] == outs[-1].shape[1]
    for row in range(len(starts) - 1):
        for d in range(0, outs[0].shape[1], HALF * len(span)):
            summed, second = fill_span(span, 0), fill_span(span, 0)
            for start in range(starts[row], starts[row + 1], HALF * len(span)):
                kept = _kept_entries(span, start, starts[row + 1], noise)
                while kept:
                    entry, kept = uint64(start + trailing_zeros(kept)), kept & (kept - 1)
                    summed += load_span(span, weights[0], (columns[entry], d)) * values[entry]
                    if len(weights) == 2:
                        second += load_span(span, weights[-1], (columns[entry], d)) * values[entry]
            store(outs[0], (row, d), summed * noise[2])
            if len(weights) == 2:
                store(outs[-1], (row, d), second * noise[2])


@kernel
def project_backward(
    span: Span,
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    noise: Noise,
    d_outs: Each,
    d_weights: Each,
) -> None:
    assert d_weights[0].shape == d_weights[-1].shape
    for row in range(len(starts) - 1):
        for d in range(0, d_outs[0].shape[1], HALF * len(span)):
            upstream = load_span(span, d_outs[0], (row, d)) * noise[2]
            second = load_span(span, d_outs[-1], (row, d)) * noise[2]
            if not nonzero(upstream) | nonzero(second):
                continue
            for start in range(starts[row], starts[row + 1], HALF * len(span)):
                kept = _kept_entries(span, start, starts[row + 1], noise)
                while kept:
                    entry, kept = uint64(start + trailing_zeros(kept)), kept & (kept - 1)
                    at, value = (columns[entry], d), values[entry]
                    store(d_weights[0], at, load_span(span, d_weights[0], at) + upstream * value)
                    if len(d_weights) == 2:
                        store(
                            d_weights[-1], at, load_span(span, d_weights[-1], at) + second * value
                        )


@kernel
def linear(x: ndarray, weights: Each, outs: Each) -> None:
    """x @ weight for a few outputs, where BLAS is slow. Four rows at once hide the adds' delay."""
    assert weights[0].shape == weights[-1].shape
    last = len(x) - 1
    for r0 in range(0, len(x), 4):
        r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
        for d in range(0, outs[0].shape[1], LANES):
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = fill(0)
            for f in range(x.shape[1]):
                w = load(weights[0], (f, d))
                s0, s1 = s0 + w * x[r0, f], s1 + w * x[r1, f]
                s2, s3 = s2 + w * x[r2, f], s3 + w * x[r3, f]
                if len(weights) == 2:
                    w = load(weights[-1], (f, d))
                    t0, t1 = t0 + w * x[r0, f], t1 + w * x[r1, f]
                    t2, t3 = t2 + w * x[r2, f], t3 + w * x[r3, f]
            for row, summed, second in ((r0, s0, t0), (r1, s1, t1), (r2, s2, t2), (r3, s3, t3)):
                store(outs[0], (row, d), summed)
                if len(weights) == 2:
                    store(outs[-1], (row, d), second)


@kernel
def linear_backward(
    span: Span, x: ndarray, weights: Each, d_outs: Each, d_x: ndarray, d_weights: Each
) -> None:
    """Weights and their gradients are transposed, so that their long axis fills the lanes. Two
    rows at once halve the loads and stores of both."""
    for r0 in range(0, len(x), 2):
        r1, reached = min(r0 + 1, len(x) - 1), 0
        for d_out in d_outs:
            for d in range(0, d_out.shape[1], HALF * len(span)):
                reached |= nonzero(load_span(span, d_out, (r0, d))) | nonzero(
                    load_span(span, d_out, (r1, d))
                )
        for f in range(0, x.shape[1], HALF * len(span)):
            s0 = s1 = fill_span(span, 0)
            for n in range(len(weights) if reached else 0):
                weight, d_weight, d_out = weights[n], d_weights[n], d_outs[n]
                assert weight.shape == d_weight.shape
                x0, x1 = load_span(span, x, (r0, f)), load_span(span, x, (r1, f)) * (r1 - r0)
                for d in range(len(weight)):
                    w, d0, d1 = load_span(span, weight, (d, f)), d_out[r0, d], d_out[r1, d]
                    s0, s1 = s0 + w * d0, s1 + w * d1
                    store(d_weight, (d, f), load_span(span, d_weight, (d, f)) + x0 * d0 + x1 * d1)
            store(d_x, (r0, f), s0)
            store(d_x, (r1, f), s1)


@kernel
def activate(
    span: Span, x: ndarray, bias: ndarray, elu_alpha: float, noise: Noise, out: ndarray
) -> None:
    width = x.shape[1]
    for row in range(len(x)):
        for d in range(0, width, HALF * len(span)):
            u = load_span(span, x, (row, d)) + load_span(span, bias, (d,))
            elu = if_positive(u, u, (exp(if_positive(u, 0, u)) - 1) * elu_alpha)
            store(out, (row, d), dropped(elu, row * width + d, noise))


@kernel
def activate_backward(
    span: Span,
    out: ndarray,
    elu_alpha: float,
    noise: Noise,
    d_out: ndarray,
    d_x: ndarray,
    d_bias: ndarray,
) -> None:
    width = out.shape[1]
    for row in range(len(out)):
        for d in range(0, width, HALF * len(span)):
            slope = load_span(span, d_out, (row, d))
            if nonzero(slope):
                elu = load_span(span, out, (row, d)) * (1 / noise[2])
                slope = dropped(slope, row * width + d, noise) * if_positive(
                    elu, 1, elu + elu_alpha
                )
                store(d_bias, (d,), load_span(span, d_bias, (d,)) + slope)
            store(d_x, (row, d), slope)


@kernel
def cross_entropy(logits: ndarray, labels: ndarray, d_logits: ndarray) -> float:
    """The mean loss. `d_logits` receives its gradient."""
    nodes, classes = logits.shape
    loss = 0.0
    for node in range(nodes):
        peak, mass = logits[node, 0], 0.0
        for c in range(classes):
            peak = max(peak, logits[node, c])
        for c in range(0, classes, LANES):
            mass += total(first(exp(load(logits, (node, c)) - peak), classes - c))
        for c in range(0, classes, LANES):
            is_label = first(fill(1), labels[node] + 1 - c) - first(fill(1), labels[node] - c)
            probability = exp(load(logits, (node, c)) - peak) / mass
            store(d_logits, (node, c), (probability - is_label) / nodes)
        loss += math.log(mass) + (peak - logits[node, labels[node]])
    return loss / nodes


@kernel
def adam_step(
    weights: ndarray,
    gradient: ndarray,
    mean: ndarray,
    variance: ndarray,
    learning_rate: float,
    decay: float,
    step: float,
) -> None:
    beta_1, beta_2 = ADAM_BETAS
    rate, unbias = learning_rate / (1 - beta_1**step), 1 / (1 - beta_2**step)
    for n in range(0, len(weights), WIDE):
        weight = load_wide(weights, (n,))
        slope = load_wide(gradient, (n,)) + weight * decay
        new_mean = load_wide(mean, (n,)) * beta_1 + slope * (1 - beta_1)
        new_variance = load_wide(variance, (n,)) * beta_2 + slope * slope * (1 - beta_2)
        store(mean, (n,), new_mean)
        store(variance, (n,), new_variance)
        store(
            weights, (n,), weight - new_mean * rate / (sqrt(new_variance * unbias) + ADAM_EPSILON)
        )
