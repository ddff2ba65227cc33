"""Kernels of the edge loss and of its sample of pairs. Each serves one replica."""

from typing import Any

from numpy import ndarray, uint64

from supergat.core.draws import MIX_1, MIX_2, STRIDE
from supergat.training.kernels.cpu.jit import inlined, kernel
from supergat.training.kernels.cpu.lanes import (
    LANES,
    WIDE,
    exp,
    fill,
    fill_wide,
    first,
    if_positive,
    larger,
    load,
    load_wide,
    masked,
    sigmoid,
    store,
    total,
)
from supergat.training.kernels.cpu.tiles import by_head, by_row, load_tile, store_tile, sum_heads

_LOW_32 = 0xFFFFFFFF


@inlined
def _draw_31(key: int, index: int) -> int:
    """The top 31 bits of `draws.draw`."""
    bits = ((index * STRIDE) ^ key) & _LOW_32
    bits = ((bits ^ (bits >> 16)) * MIX_1) & _LOW_32
    bits = ((bits ^ (bits >> 15)) * MIX_2) & _LOW_32
    return (bits ^ (bits >> 16)) >> 1


@kernel
def draw_numbers(keys: tuple[int, int], count: int, numbers: ndarray) -> None:
    for n in range(len(numbers)):
        numbers[n] = uint64(_draw_31(keys[0], n) << 31 | _draw_31(keys[1], n)) % uint64(count)


@kernel
def count_gaps(
    gaps: ndarray, places: ndarray, shift: int, numbers: ndarray, gaps_before: ndarray
) -> None:
    """A sorted search from `PairPool.shortcuts`. Separate passes let many cache misses overlap."""
    for n in range(len(numbers)):
        gaps_before[n] = places[numbers[n] >> shift]
    for n in range(len(numbers)):  # most searches end within this step, which has no branch
        gaps_before[n] += gaps[gaps_before[n]] <= numbers[n]
    for n in range(len(numbers)):
        while gaps[gaps_before[n]] <= numbers[n]:
            gaps_before[n] += 1


@kernel
def degree_matched_ends(
    tables: tuple[ndarray, ...],
    numbers: ndarray,
    gaps_before: ndarray,
    source: ndarray,
    target: ndarray,
) -> None:
    """`DegreeMatched.ends` at half of NumPy's cost. `numbers` is overwritten."""
    skipped, stubs, offsets, degrees = tables
    for n in range(len(numbers)):
        numbers[n] += skipped[gaps_before[n]]
    for n in range(len(numbers)):  # exact below 2^52, and faster than dividing integers
        target[n] = numbers[n] / len(stubs)
    for n in range(len(numbers)):
        target[n] = stubs[target[n]]
    for n in range(len(numbers)):
        source[n] = (numbers[n] - offsets[target[n]]) / degrees[target[n]]
    for n in range(len(numbers)):
        source[n] = stubs[source[n]]


@kernel
def draw_kept(key: int, threshold: int, kept: ndarray) -> None:
    for pair in range(0, len(kept), WIDE):
        store(kept, (pair,), masked(fill_wide(1), key, pair, threshold))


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
def edge_logits(evidence: ndarray, f_e: ndarray | None, logits: ndarray) -> None:
    """The mean over heads of f_e(evidence), which is [pair, head]."""
    heads = evidence.shape[1]
    for pair in range(0, len(evidence), LANES):
        mean = fill(0)
        for h in range(0, heads, LANES):
            x = load_tile(evidence, (pair, h))
            if f_e is not None:
                u = x * f_e[0] + f_e[1]
                x = if_positive(u, u, exp(if_positive(u, 0, u)) - 1) * f_e[2] + f_e[3]
            mean += sum_heads(x * by_head(first(fill(1 / heads), heads - h)))
        store(logits, (pair,), mean)


@kernel
def edge_logits_backward(
    evidence: ndarray, f_e: ndarray | None, d_logits: ndarray, scale: float, d_f_e: ndarray | None
) -> None:
    """Overwrites `evidence` with its gradient, for an upstream one of scale × d_logits."""
    heads = evidence.shape[1]
    d_w1, d_b1, d_w2, d_b2 = fill_wide(0), fill_wide(0), fill_wide(0), fill_wide(0)
    for h in range(0, heads, LANES):
        share = by_head(first(fill(scale / heads), heads - h))
        for pair in range(0, len(evidence), LANES):
            slope = by_row(load(d_logits, (pair,))) * share
            if f_e is not None:
                x = load_tile(evidence, (pair, h))
                u = x * f_e[0] + f_e[1]
                elu_slope = exp(if_positive(u, 0, u))
                d_u = slope * f_e[2] * elu_slope
                d_w1, d_b1 = d_w1 + d_u * x, d_b1 + d_u
                d_w2, d_b2 = d_w2 + slope * if_positive(u, u, elu_slope - 1), d_b2 + slope
                slope = d_u * f_e[0]
            store_tile(evidence, (pair, h), slope)
    if d_f_e is not None:
        d_f_e[0], d_f_e[1], d_f_e[2], d_f_e[3] = total(d_w1), total(d_b1), total(d_w2), total(d_b2)


@kernel
def binary_cross_entropy(logits: ndarray, kept: ndarray, positives: int) -> float:
    """The mean over kept pairs, of which edges come first. `logits` becomes its gradient."""
    count, loss = 0.0, 0.0
    for pair in range(0, len(kept), WIDE):
        count += total(load_wide(kept, (pair,)))
    for pair in range(0, len(kept), WIDE):
        sign = 1 - first(fill_wide(2), positives - pair)
        error = load_wide(logits, (pair,)) * sign
        weight = load_wide(kept, (pair,)) * (1 / max(count, 1.0))
        loss += total(_softplus(error) * weight)
        store(logits, (pair,), sigmoid(error) * weight * sign)
    return loss
