"""The projections z = W h of Eq. 1: of sparse features, and of a dense hidden layer.

Each kernel does one projection, or two of one shape in a single pass over the input. With one, the
item [-1] of a tuple is its item [0], and the compiler drops the branches for the second. Asserting
that shapes are equal lets it drop branches from the loads and stores too.

Backward kernels skip rows whose gradient is zero: without an edge loss, most are.
"""

from numpy import ndarray, uint64

from supergat.training.kernels.cpu.dropout_kernels import ReplicaDropout, dropped
from supergat.training.kernels.cpu.jit import inlined, kernel
from supergat.training.kernels.cpu.lanes import (
    HALF,
    LANES,
    Chunk,
    fill,
    fill_chunk,
    first_lanes,
    load,
    load_chunk,
    nonzero,
    store,
    trailing_zeros,
)

ByProjection = tuple[ndarray, ...]  # one array or two; their number is compiled in


@inlined
def _kept_entries(chunk: Chunk, start: int, end: int, dropout: ReplicaDropout) -> int:
    """Return an integer whose bit n says that entry start + n is before `end` and not dropped."""
    # Asking entry by entry would mispredict every other branch.
    in_row = first_lanes(fill_chunk(chunk, 1), end - start)
    return nonzero(dropped(in_row, start, dropout))


@kernel
def project(
    chunk: Chunk,
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    dropout: ReplicaDropout,
    weights: ByProjection,
    outs: ByProjection,
) -> None:
    """Compute out = dropout(x) @ weight for a sparse x, [node, input].

    starts: [node + 1], with `columns` and `values`, [entry], is x in CSR form
    weights: each [input, unit]
    outs: each [node, unit]
    """
    assert weights[0].shape[1] == weights[-1].shape[1] == outs[0].shape[1] == outs[-1].shape[1]
    _, _, scale = dropout
    for row in range(len(starts) - 1):
        for unit in range(0, outs[0].shape[1], HALF * len(chunk)):
            summed = fill_chunk(chunk, 0)
            second_summed = fill_chunk(chunk, 0)
            for start in range(starts[row], starts[row + 1], HALF * len(chunk)):
                kept = _kept_entries(chunk, start, starts[row + 1], dropout)
                while kept:
                    entry = uint64(start + trailing_zeros(kept))
                    kept &= kept - 1  # clears that entry's bit
                    at = (columns[entry], unit)
                    summed += load_chunk(chunk, weights[0], at) * values[entry]
                    if len(weights) == 2:
                        second_summed += load_chunk(chunk, weights[-1], at) * values[entry]
            store(outs[0], (row, unit), summed * scale)
            if len(weights) == 2:
                store(outs[-1], (row, unit), second_summed * scale)


@kernel
def project_backward(
    chunk: Chunk,
    starts: ndarray,
    columns: ndarray,
    values: ndarray,
    dropout: ReplicaDropout,
    d_outs: ByProjection,
    d_weights: ByProjection,
) -> None:
    """Add dropout(x)ᵀ @ d_out to d_weight, with x as in `project`.

    d_outs: each [node, unit]
    d_weights: each [input, unit]
    """
    assert d_weights[0].shape == d_weights[-1].shape
    _, _, scale = dropout
    for row in range(len(starts) - 1):
        for unit in range(0, d_outs[0].shape[1], HALF * len(chunk)):
            upstream = load_chunk(chunk, d_outs[0], (row, unit)) * scale
            second_upstream = load_chunk(chunk, d_outs[-1], (row, unit)) * scale
            if not nonzero(upstream) | nonzero(second_upstream):
                continue
            for start in range(starts[row], starts[row + 1], HALF * len(chunk)):
                kept = _kept_entries(chunk, start, starts[row + 1], dropout)
                while kept:
                    entry = uint64(start + trailing_zeros(kept))
                    kept &= kept - 1  # clears that entry's bit
                    at = (columns[entry], unit)
                    value = values[entry]
                    store(d_weights[0], at, load_chunk(chunk, d_weights[0], at) + upstream * value)
                    if len(d_weights) == 2:
                        so_far = load_chunk(chunk, d_weights[-1], at)
                        store(d_weights[-1], at, so_far + second_upstream * value)


@kernel
def linear(x: ndarray, weights: ByProjection, outs: ByProjection) -> None:
    """Compute out = x @ weight, for as few units as make BLAS slow.

    x: [node, input]
    weights: each [input, unit]
    outs: each [node, unit]
    """
    assert weights[0].shape == weights[-1].shape
    last = len(x) - 1
    # Four rows at once hide the delay of each addition. Past the end, the last row is repeated.
    for row_0 in range(0, len(x), 4):
        row_1 = min(row_0 + 1, last)
        row_2 = min(row_0 + 2, last)
        row_3 = min(row_0 + 3, last)
        for unit in range(0, outs[0].shape[1], LANES):
            sum_0 = sum_1 = sum_2 = sum_3 = fill(0)
            second_0 = second_1 = second_2 = second_3 = fill(0)
            for column in range(x.shape[1]):
                weight = load(weights[0], (column, unit))
                sum_0 += weight * x[row_0, column]
                sum_1 += weight * x[row_1, column]
                sum_2 += weight * x[row_2, column]
                sum_3 += weight * x[row_3, column]
                if len(weights) == 2:
                    weight = load(weights[-1], (column, unit))
                    second_0 += weight * x[row_0, column]
                    second_1 += weight * x[row_1, column]
                    second_2 += weight * x[row_2, column]
                    second_3 += weight * x[row_3, column]
            for row, summed, second in (
                (row_0, sum_0, second_0),
                (row_1, sum_1, second_1),
                (row_2, sum_2, second_2),
                (row_3, sum_3, second_3),
            ):
                store(outs[0], (row, unit), summed)
                if len(weights) == 2:
                    store(outs[-1], (row, unit), second)


@kernel
def linear_backward(
    chunk: Chunk,
    x: ndarray,
    weights: ByProjection,
    d_outs: ByProjection,
    d_x: ndarray,
    d_weights: ByProjection,
) -> None:
    """Compute d_x = Σ d_out @ weight over the projections, and add d_outᵀ @ x to each d_weight.

    x, d_x: [node, input]
    weights, d_weights: each [unit, input], transposed so that the long axis fills the lanes
    d_outs: each [node, unit]
    """
    # Two rows at once halve the loads and stores of the weights and their gradients.
    for row_0 in range(0, len(x), 2):
        row_1 = min(row_0 + 1, len(x) - 1)
        row_1_share = row_1 - row_0  # 0 where it repeats the last row, which must count once
        has_gradient = 0
        for d_out in d_outs:
            for unit in range(0, d_out.shape[1], HALF * len(chunk)):
                has_gradient |= nonzero(load_chunk(chunk, d_out, (row_0, unit)))
                has_gradient |= nonzero(load_chunk(chunk, d_out, (row_1, unit)))
        projections = len(weights) if has_gradient else 0
        for column in range(0, x.shape[1], HALF * len(chunk)):
            d_x_0 = d_x_1 = fill_chunk(chunk, 0)
            for projection in range(projections):
                weight = weights[projection]
                d_weight = d_weights[projection]
                d_out = d_outs[projection]
                assert weight.shape == d_weight.shape
                x_0 = load_chunk(chunk, x, (row_0, column))
                x_1 = load_chunk(chunk, x, (row_1, column)) * row_1_share
                for unit in range(len(weight)):
                    at = (unit, column)
                    unit_weights = load_chunk(chunk, weight, at)
                    d_out_0 = d_out[row_0, unit]
                    d_out_1 = d_out[row_1, unit]
                    d_x_0 += unit_weights * d_out_0
                    d_x_1 += unit_weights * d_out_1
                    so_far = load_chunk(chunk, d_weight, at)
                    store(d_weight, at, so_far + x_0 * d_out_0 + x_1 * d_out_1)
            store(d_x, (row_0, column), d_x_0)
            store(d_x, (row_1, column), d_x_1)
