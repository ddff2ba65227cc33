"""Kernels that sweep along rows: dropout, projections, activation and Adam.

Each serves one replica. `noise` is (key, threshold, scale); a scale of 1 means no dropout.
"""

from typing import Any

from numpy import ndarray

from supergat.ops.cpu.lanes import (
    LANES,
    WIDE,
    exp,
    fill,
    fill_wide,
    if_positive,
    inlined,
    kernel,
    load,
    load_wide,
    sqrt,
    store,
    thinned,
)
from supergat.ops.interface import ADAM_BETAS, ADAM_EPSILON

Noise = tuple[int, int, float]


@inlined
def dropped(lanes: Any, start: int, noise: Noise) -> Any:
    key, threshold, scale = noise
    return lanes if scale == 1 else thinned(lanes * scale, key, start, threshold)


@kernel
def dropout(x: ndarray, noise: Noise, out: ndarray) -> None:
    for n in range(0, len(x), WIDE):
        store(out, (n,), dropped(load_wide(x, (n,)), n, noise))


@kernel
def squeeze_zeros(
    starts: ndarray, columns: ndarray, values: ndarray, new_starts: ndarray, new_columns: ndarray
) -> None:
    """Close up a CSR matrix after dropout; `values` is rewritten in place."""
    kept = 0
    new_starts[0] = 0
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            value = values[entry]
            new_columns[kept] = columns[entry]
            values[kept] = value
            kept += value != 0  # a branch here would be mispredicted half the time
        new_starts[row + 1] = kept


@kernel
def project(
    starts: ndarray, columns: ndarray, values: ndarray, weight: ndarray, out: ndarray
) -> None:
    for row in range(len(out)):
        for d in range(0, out.shape[1], WIDE):
            summed = fill_wide(0)
            for entry in range(starts[row], starts[row + 1]):
                summed += load_wide(weight, (columns[entry], d)) * values[entry]
            store(out, (row, d), summed)


@kernel
def project_backward(
    starts: ndarray, columns: ndarray, values: ndarray, d_out: ndarray, d_weight: ndarray
) -> None:
    for row in range(len(d_out)):
        for d in range(0, d_out.shape[1], WIDE):
            upstream = load_wide(d_out, (row, d))
            for entry in range(starts[row], starts[row + 1]):
                at = (columns[entry], d)
                store(d_weight, at, load_wide(d_weight, at) + upstream * values[entry])


@kernel
def linear(x: ndarray, weight: ndarray, out: ndarray) -> None:
    """x @ weight for a few outputs, where BLAS is slow. Four rows at once hide the adds' delay."""
    last = len(x) - 1
    for r0 in range(0, len(x), 4):
        r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
        for d in range(0, out.shape[1], LANES):
            s0, s1, s2, s3 = fill(0), fill(0), fill(0), fill(0)
            for f in range(len(weight)):
                w = load(weight, (f, d))
                s0, s1 = s0 + w * x[r0, f], s1 + w * x[r1, f]
                s2, s3 = s2 + w * x[r2, f], s3 + w * x[r3, f]
            for row, summed in ((r0, s0), (r1, s1), (r2, s2), (r3, s3)):
                store(out, (row, d), summed)


@kernel
def linear_backward(
    x: ndarray, weight_t: ndarray, d_out: ndarray, d_x: ndarray, d_weight_t: ndarray
) -> None:
    """The weight and its gradient are transposed, so that their long axis fills the lanes."""
    for row in range(len(x)):
        for f in range(0, x.shape[1], WIDE):
            inputs, summed = load_wide(x, (row, f)), fill_wide(0)
            for d in range(len(weight_t)):
                summed += load_wide(weight_t, (d, f)) * d_out[row, d]
                store(d_weight_t, (d, f), load_wide(d_weight_t, (d, f)) + inputs * d_out[row, d])
            store(d_x, (row, f), summed)


@kernel
def activate(x: ndarray, bias: ndarray, elu_alpha: float, noise: Noise, out: ndarray) -> None:
    width = x.shape[1]
    for row in range(len(x)):
        for d in range(0, width, WIDE):
            u = load_wide(x, (row, d)) + load_wide(bias, (d,))
            elu = if_positive(u, u, (exp(if_positive(u, 0, u)) - 1) * elu_alpha)
            store(out, (row, d), dropped(elu, row * width + d, noise))


@kernel
def activate_backward(
    out: ndarray, elu_alpha: float, noise: Noise, d_out: ndarray, d_x: ndarray, d_bias: ndarray
) -> None:
    width = out.shape[1]
    for row in range(len(out)):
        for d in range(0, width, WIDE):
            elu = load_wide(out, (row, d)) * (1 / noise[2])
            upstream = dropped(load_wide(d_out, (row, d)), row * width + d, noise)
            slope = upstream * if_positive(elu, 1, elu + elu_alpha)
            store(d_x, (row, d), slope)
            store(d_bias, (d,), load_wide(d_bias, (d,)) + slope)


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
