"""Kernels over each graph's nodes. Each serves one replica; `spans` is that of `Members`."""

import math

from numpy import ndarray

from supergat.training.kernels.cpu.jit import kernel
from supergat.training.kernels.cpu.lanes import LANES, fill, if_positive, load, store, total


@kernel
def softmax(spans: ndarray, s: ndarray, out: ndarray) -> None:
    for g in range(len(spans)):
        nodes, peak, mass = range(spans[g, 0], spans[g, 1]), -math.inf, 0.0
        for n in nodes:
            peak = max(peak, s[n])
        for n in nodes:
            out[n] = math.exp(s[n] - peak)
            mass += out[n]
        for n in nodes:
            out[n] /= mass


@kernel
def softmax_backward(spans: ndarray, out: ndarray, d_out: ndarray, d_s: ndarray) -> None:
    for g in range(len(spans)):
        nodes, mean = range(spans[g, 0], spans[g, 1]), 0.0
        for n in nodes:
            mean += out[n] * d_out[n]
        for n in nodes:
            d_s[n] = out[n] * (d_out[n] - mean)


@kernel
def top(spans: ndarray, s: ndarray, out: ndarray) -> None:
    for g in range(len(spans)):
        first, end, keep = spans[g, 0], spans[g, 1], spans[g, 2]
        for n in range(first, end):
            out[n] = s[n]
        # Hoare's selection brings the lowest kept score to its place.
        low, high, place = first, end - 1, first + keep - 1
        while low < high:
            pivot, i, j = out[place], low, high
            while i <= j:
                while out[i] > pivot:
                    i += 1
                while out[j] < pivot:
                    j -= 1
                if i <= j:
                    out[i], out[j], i, j = out[j], out[i], i + 1, j - 1
            low, high = i if j < place else low, j if place < i else high
        lowest, ties = out[place], keep
        for n in range(first, end):
            ties -= s[n] > lowest
        for n in range(first, end):
            ties -= s[n] == lowest
            out[n] = ((s[n] > lowest) | ((s[n] == lowest) & (ties >= 0))) / keep


@kernel
def weighted_sum(spans: ndarray, h: ndarray, weight: ndarray, out: ndarray) -> None:
    for g in range(len(spans)):
        for d in range(0, h.shape[1], LANES):
            summed = fill(0)
            for n in range(spans[g, 0], spans[g, 1]):
                summed += load(h, (n, d)) * weight[n]
            store(out, (g, d), summed)


@kernel
def weighted_sum_backward(
    spans: ndarray, h: ndarray, weight: ndarray, d_out: ndarray, d_h: ndarray, d_weight: ndarray
) -> None:
    for g in range(len(spans)):
        for n in range(spans[g, 0], spans[g, 1]):
            products = fill(0)
            for d in range(0, h.shape[1], LANES):
                products += load(d_out, (g, d)) * load(h, (n, d))
                store(d_h, (n, d), load(d_out, (g, d)) * weight[n])
            d_weight[n] = total(products)


@kernel
def weighted_max(spans: ndarray, h: ndarray, weight: ndarray, kept: ndarray, out: ndarray) -> None:
    for g in range(len(spans)):
        for d in range(0, h.shape[1], LANES):
            peak = fill(-math.inf)
            for n in range(spans[g, 0], spans[g, 1]):
                own = load(h, (n, d)) * weight[n]
                peak = if_positive((own - peak) * kept[n], own, peak)
            store(out, (g, d), peak)


@kernel
def weighted_max_backward(
    spans: ndarray,
    h: ndarray,
    weight: ndarray,
    kept: ndarray,
    out: ndarray,
    d_out: ndarray,
    d_h: ndarray,
    d_weight: ndarray,
) -> None:
    """The first node that reached a maximum takes its gradient. `d_weight` starts at zero."""
    for g in range(len(spans)):
        for d in range(0, h.shape[1], LANES):
            peak, waiting = load(out, (g, d)), load(d_out, (g, d))
            for n in range(spans[g, 0], spans[g, 1]):
                own = load(h, (n, d))
                taken = if_positive(peak - own * weight[n], 0, waiting) if kept[n] else fill(0)
                waiting -= taken
                store(d_h, (n, d), taken * weight[n])
                d_weight[n] += total(taken * own)
