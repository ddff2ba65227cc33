"""The edge loss (Eq. 2 to 4), and the drawing of its sample of pairs."""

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
    first_lanes,
    if_positive,
    keep_drawn,
    larger,
    load,
    load_wide,
    sigmoid,
    store,
    total,
)
from supergat.training.kernels.cpu.tiles import by_head, by_row, load_tile, store_tile, sum_heads

_LOW_32 = 0xFFFFFFFF
_W1, _B1, _W2, _B2 = range(4)  # the places of f_e's parameters


@inlined
def _draw_31(key: int, index: int) -> int:
    """Return the top 31 bits of `draws.draw`."""
    bits = ((index * STRIDE) ^ key) & _LOW_32
    bits = ((bits ^ (bits >> 16)) * MIX_1) & _LOW_32
    bits = ((bits ^ (bits >> 15)) * MIX_2) & _LOW_32
    return (bits ^ (bits >> 16)) >> 1


@kernel
def draw_numbers(keys: tuple[int, int], count: int, numbers: ndarray) -> None:
    """Fill numbers, [negative], with draws below `count`. Each stands for one non-edge."""
    high_key, low_key = keys
    for n in range(len(numbers)):
        bits = _draw_31(high_key, n) << 31 | _draw_31(low_key, n)
        numbers[n] = uint64(bits) % uint64(count)


@kernel
def count_gaps(
    gaps: ndarray, places: ndarray, shift: int, numbers: ndarray, gaps_before: ndarray
) -> None:
    """Compute gaps_before = searchsorted(gaps, numbers, side="right").

    gaps, places, shift: `PairPool.shortcuts`, which says where each search may start
    numbers, gaps_before: [negative]
    """
    # Separate passes let many cache misses overlap.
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
    """Turn each drawn number into a non-edge, whose ends go into `source` and `target`.

    A node has one stub for each of its edges, and a number stands for a pair of stubs.
    `DegreeMatched.ends` does the same in torch, and takes twice as long.

    tables: that sampler's `skipped`, `stubs`, `offsets` and `degrees`
    numbers, gaps_before, source, target: [negative]. `numbers` is overwritten.
    """
    skipped, stubs, offsets, degrees = tables
    # Each end is first found as a stub, and then replaced by that stub's node.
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
def within_graphs_ends(
    tables: tuple[ndarray, ...],
    numbers: ndarray,
    gaps_before: ndarray,
    source: ndarray,
    target: ndarray,
) -> None:
    """Find the ends of each drawn non-edge, as `WithinGraphs.ends` does more slowly.

    tables: its `skipped`, `passed`, `stubs`, `first_stub`, `offsets` and `weights`
    numbers, gaps_before, source, target: [negative]. `numbers` is overwritten.
    """
    skipped, passed, stubs, first_stub, offsets, weights = tables
    for n in range(len(numbers)):
        numbers[n] += skipped[gaps_before[n]]
        target[n] = passed[gaps_before[n]]
    for n in range(len(numbers)):  # counted as 0 or 1, because a branch would mispredict
        target[n] += numbers[n] >= offsets[target[n] + 1]
    for n in range(len(numbers)):  # exact below 2^52, and faster than dividing integers
        source[n] = (numbers[n] - offsets[target[n]]) / weights[target[n]]
    for n in range(len(numbers)):
        source[n] = stubs[first_stub[target[n]] + source[n]]


@kernel
def draw_kept(key: int, threshold: int, kept: ndarray) -> None:
    """Fill kept, [pair], with 1 where a pair takes part, with chance p_e, and else with 0."""
    for pair in range(0, len(kept), WIDE):
        store(kept, (pair,), keep_drawn(fill_wide(1), key, pair, threshold))


@inlined
def _softplus(x: Any) -> Any:
    """Return log(1 + exp(x)), as max(x, 0) + log(1 + u) with u = exp(-|x|)."""
    # log(1 + u) is 2 atanh(t) with t = u / (2 + u), whose series is short because u ≤ 1.
    u = exp(0 - larger(x, 0 - x))
    t = u / (u + 2)
    series = fill_wide(1 / 13)
    for odd in range(11, 0, -2):
        series = series * t * t + 1 / odd
    return larger(x, 0) + series * t * 2


@kernel
def edge_logits(evidence: ndarray, f_e: ndarray | None, logits: ndarray) -> None:
    """Compute the logit of φ_ij: the mean over heads (Eq. 4) of f_e(e_ij) (Eq. 2).

        f_e(e) = w2 ELU(w1 e + b1) + b2

    evidence: [pair, head], which is e
    f_e: [4], which is w1, b1, w2 and b2; or None where the evidence is averaged as it is
    logits: [pair]
    """
    heads = evidence.shape[1]
    for pair in range(0, len(evidence), LANES):
        mean = fill(0)
        for h in range(0, heads, LANES):
            head_logits = load_tile(evidence, (pair, h))
            if f_e is not None:
                u = head_logits * f_e[_W1] + f_e[_B1]
                elu = if_positive(u, u, exp(if_positive(u, 0, u)) - 1)
                head_logits = elu * f_e[_W2] + f_e[_B2]
            share = first_lanes(fill(1 / heads), heads - h)  # 0 in lanes past the last head
            mean += sum_heads(head_logits * by_head(share))
        store(logits, (pair,), mean)


@kernel
def edge_logits_backward(
    evidence: ndarray, f_e: ndarray | None, d_logits: ndarray, scale: float, d_f_e: ndarray | None
) -> None:
    """Overwrite `evidence` with its gradient, and write that of f_e.

    With u = w1 e + b1, and sums over pairs and heads:

        g = scale × d_logits / heads, which without f_e is already d_e
        d_u = g w2 ELU'(u)
        d_e = d_u w1
        d_w1 = Σ d_u e,  d_b1 = Σ d_u,  d_w2 = Σ g ELU(u),  d_b2 = Σ g

    evidence: [pair, head]
    f_e, d_f_e: [4] or None
    d_logits: [pair]
    scale: the weight of this loss, which is λ_E in Eq. 5
    """
    heads = evidence.shape[1]
    d_w1 = d_b1 = d_w2 = d_b2 = fill_wide(0)
    for h in range(0, heads, LANES):
        share = by_head(first_lanes(fill(scale / heads), heads - h))
        for pair in range(0, len(evidence), LANES):
            g = by_row(load(d_logits, (pair,))) * share
            d_e = g
            if f_e is not None:
                e = load_tile(evidence, (pair, h))
                u = e * f_e[_W1] + f_e[_B1]
                elu_slope = exp(if_positive(u, 0, u))
                d_u = g * f_e[_W2] * elu_slope
                d_w1 += d_u * e
                d_b1 += d_u
                d_w2 += g * if_positive(u, u, elu_slope - 1)
                d_b2 += g
                d_e = d_u * f_e[_W1]
            store_tile(evidence, (pair, h), d_e)
    if d_f_e is not None:
        d_f_e[_W1] = total(d_w1)
        d_f_e[_B1] = total(d_b1)
        d_f_e[_W2] = total(d_w2)
        d_f_e[_B2] = total(d_b2)


@kernel
def binary_cross_entropy(logits: ndarray, kept: ndarray, positives: int) -> float:
    """Return L_E (Eq. 3), and overwrite `logits` with its gradient.

    With φ = sigmoid(logit), and a sign of −1 for an edge and 1 for a non-edge:

        L_E = the mean over kept pairs of −log φ for an edge, and −log(1 − φ) for a non-edge
            = Σ kept × softplus(sign × logit) / Σ kept
        d_logit = kept × sign × sigmoid(sign × logit) / Σ kept

    logits, kept: [pair]. The first `positives` pairs are the edges.
    """
    count = 0.0
    for pair in range(0, len(kept), WIDE):
        count += total(load_wide(kept, (pair,)))
    loss = 0.0
    for pair in range(0, len(kept), WIDE):
        sign = 1 - first_lanes(fill_wide(2), positives - pair)
        error = load_wide(logits, (pair,)) * sign
        weight = load_wide(kept, (pair,)) * (1 / max(count, 1.0))
        loss += total(_softplus(error) * weight)
        store(logits, (pair,), sigmoid(error) * weight * sign)
    return loss
