"""Softmax and the weighted sum of messages, whatever the score. Each serves one replica.

Messages are [node, channel, head]; e and α are [edge, head], with a target's edges together.
"""

from numpy import ndarray

from supergat.training.kernels.cpu.jit import kernel
from supergat.training.kernels.cpu.lanes import (
    LANES,
    add,
    exp,
    fill,
    fill_wide,
    larger,
    load,
    nonzero,
    store,
)
from supergat.training.kernels.cpu.row_kernels import Noise, dropped
from supergat.training.kernels.cpu.tiles import (
    add_tile,
    by_head,
    load_tile,
    prefetch,
    store_tile,
    sum_rows,
)


@kernel
def aggregate(
    starts: ndarray, source: ndarray, messages: ndarray, noise: Noise, alpha: ndarray, out: ndarray
) -> None:
    """`alpha` comes in holding e and leaves holding α."""
    _, channels, heads = messages.shape
    for h in range(0, heads, LANES):
        for row in range(len(out)):
            start, end = starts[row], starts[row + 1]
            peak, mass = load(alpha, (start, h)), fill(0)
            for edge in range(start, end):
                peak = larger(peak, load(alpha, (edge, h)))
            for edge in range(start, end):
                weight = exp(load(alpha, (edge, h)) - peak)
                store(alpha, (edge, h), weight)
                mass += weight
            share = 1 / mass
            for edge in range(start, end):
                store(alpha, (edge, h), load(alpha, (edge, h)) * share)
        for c in range(0, channels, LANES):
            for row in range(len(out)):
                summed = fill_wide(0)
                for edge in range(starts[row], starts[row + 1]):
                    weight = dropped(load(alpha, (edge, h)), edge * heads + h, noise)
                    prefetch(messages, source, edge, c, h)
                    summed += by_head(weight) * load_tile(messages, (source[edge], c, h))
                store_tile(out, (row, c, h), summed)


@kernel
def aggregate_backward(
    starts: ndarray,
    source: ndarray,
    messages: ndarray,
    noise: Noise,
    alpha: ndarray,
    d_out: ndarray,
    d_messages: ndarray,
    d_e: ndarray,
) -> None:
    """`d_messages` and `d_e` come in as zeros."""
    _, channels, heads = messages.shape
    for row in range(len(d_out)):
        start, end = starts[row], starts[row + 1]
        for h in range(0, heads, LANES):
            expected, reached = fill(0), False
            for c in range(0, channels, LANES):
                upstream = load_tile(d_out, (row, c, h))
                if not nonzero(upstream):
                    continue
                reached = True
                for edge in range(start, end):
                    weight = dropped(load(alpha, (edge, h)), edge * heads + h, noise)
                    at = (source[edge], c, h)
                    prefetch(messages, source, edge, c, h)
                    prefetch(d_messages, source, edge, c, h)
                    slope = sum_rows(upstream * load_tile(messages, at)) * weight
                    add_tile(d_messages, at, upstream * by_head(weight))
                    add(d_e, (edge, h), slope)
                    expected += slope
            if reached:
                for edge in range(start, end):
                    add(d_e, (edge, h), 0 - load(alpha, (edge, h)) * expected)
