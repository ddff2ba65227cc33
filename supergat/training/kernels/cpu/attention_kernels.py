"""The second half of Eq. 1, whatever the score: the softmax, and the weighted sum of messages.

A target's edges lie together: those of the target in row t are starts[t] to starts[t + 1].
`height` is that of `height_for`: tiles are short only where one holds all the channels.
"""

from numpy import ndarray

from supergat.training.kernels.cpu.dropout_kernels import ReplicaDropout, dropped
from supergat.training.kernels.cpu.jit import kernel
from supergat.training.kernels.cpu.lanes import (
    LANES,
    Chunk,
    add,
    exp,
    fill,
    fill_chunk,
    larger,
    load,
    nonzero,
    store,
)
from supergat.training.kernels.cpu.tiles import (
    add_rows,
    in_rows,
    load_rows,
    prefetch_rows,
    store_tile,
    sum_rows,
)


@kernel
def aggregate(
    height: Chunk,
    starts: ndarray,
    source: ndarray,
    messages: ndarray,
    dropout: ReplicaDropout,
    alpha: ndarray,
    out: ndarray,
) -> None:
    """Turn the scores into α, and sum the messages that each target receives (Eq. 1).

        α_ij = exp(e_ij) / Σ_k exp(e_ik)
        out_i = Σ_j dropout(α_ij) z_j

    starts: [target + 1]
    source: [edge]
    messages: [node, channel, head], which is z
    alpha: [edge, head]. It comes in holding e, and leaves holding α.
    out: [target, channel, head]
    """
    _, channels, heads = messages.shape
    for h in range(0, heads, LANES):
        for row in range(len(out)):
            start = starts[row]
            end = starts[row + 1]
            peak = load(alpha, (start, h))  # subtracted, so that exp cannot overflow
            for edge in range(start, end):
                peak = larger(peak, load(alpha, (edge, h)))
            mass = fill(0)
            for edge in range(start, end):
                weight = exp(load(alpha, (edge, h)) - peak)
                store(alpha, (edge, h), weight)
                mass += weight
            share = 1 / mass
            for edge in range(start, end):
                store(alpha, (edge, h), load(alpha, (edge, h)) * share)
        for c in range(0, channels, LANES):
            for row in range(len(out)):
                summed = fill_chunk(height, 0)
                for edge in range(starts[row], starts[row + 1]):
                    weight = dropped(load(alpha, (edge, h)), edge * heads + h, dropout)
                    prefetch_rows(height, messages, source, edge, c, h)
                    at = (source[edge], c, h)
                    summed += in_rows(height, weight) * load_rows(height, messages, at)
                store_tile(out, (row, c, h), summed)


@kernel
def aggregate_backward(
    height: Chunk,
    starts: ndarray,
    source: ndarray,
    messages: ndarray,
    dropout: ReplicaDropout,
    alpha: ndarray,
    d_out: ndarray,
    d_messages: ndarray,
    d_e: ndarray,
) -> None:
    """Add the gradients of `aggregate` to d_messages and d_e, which come in as zeros.

        d_z_j = Σ_i dropout(α_ij) d_out_i
        g_ij = dropout(α_ij) (d_out_i · z_j), which is α_ij d_α_ij
        d_e_ij = g_ij − α_ij Σ_k g_ik

    starts: [target + 1]
    source: [edge]
    messages, d_messages: [node, channel, head]
    alpha, d_e: [edge, head]
    d_out: [target, channel, head]
    """
    _, channels, heads = messages.shape
    for row in range(len(d_out)):
        start = starts[row]
        end = starts[row + 1]
        for h in range(0, heads, LANES):
            g_sum = fill(0)
            has_gradient = False
            for c in range(0, channels, LANES):
                upstream = load_rows(height, d_out, (row, c, h))
                if not nonzero(upstream):  # without an edge loss, most targets have none
                    continue
                has_gradient = True
                for edge in range(start, end):
                    weight = dropped(load(alpha, (edge, h)), edge * heads + h, dropout)
                    at = (source[edge], c, h)
                    prefetch_rows(height, messages, source, edge, c, h)
                    prefetch_rows(height, d_messages, source, edge, c, h)
                    g = sum_rows(upstream * load_rows(height, messages, at)) * weight
                    add_rows(height, d_messages, at, upstream * in_rows(height, weight))
                    add(d_e, (edge, h), g)
                    g_sum += g
            if has_gradient:
                for edge in range(start, end):
                    add(d_e, (edge, h), 0 - load(alpha, (edge, h)) * g_sum)
