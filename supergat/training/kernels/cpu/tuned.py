"""The operations on the CPU: numba kernels on NumPy arrays, differentiated by `tape`.

`Ops` in `interface.py` says what each operation computes. Each loops over the R replicas here.
Kernels release the GIL and use one core each; the engine runs replicas on separate threads.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from torch import Tensor

from supergat.core.draws import NEGATIVE_HIGH, NEGATIVE_LOW, PAIR_KEEP, Dropout
from supergat.models.samplers.base import NonEdges
from supergat.models.samplers.degree import DegreeMatched
from supergat.models.samplers.within_graphs import WithinGraphs
from supergat.models.scores.base import Array
from supergat.training.kernels.cpu import (
    activation_kernels,
    attention,
    pair_kernels,
    pooling,
    projection_kernels,
    scores,
    step_kernels,
    tape,
)
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.dropout_kernels import dropout_of
from supergat.training.kernels.cpu.lanes import chunk_for
from supergat.training.kernels.cpu.tape import record, record_one, value_of
from supergat.training.kernels.interface import Adam, Neighbourhoods, PairPool, Pairs, SparseRows

xp = np
KERNELS = scores.KERNELS
attend = attention.attend
differentiate = tape.differentiate
tanh = pooling.tanh
marks_loss = pooling.marks_loss
graph_softmax = pooling.graph_softmax
graph_top = pooling.graph_top
graph_sum = pooling.graph_sum
graph_max = pooling.graph_max


def view(tensor: Tensor) -> ndarray:
    return tensor.numpy()


def _of_replica(arrays: Sequence[ndarray], replica: int) -> tuple[ndarray, ...]:
    return tuple([array[replica] for array in arrays])


def _transposed(weight: ndarray) -> ndarray:
    """Return an aligned, contiguous copy of [R, F, D] as [R, D, F]."""
    copy = empty(*weight.mT.shape)
    copy[...] = weight.mT
    return copy


def project_together(rows: SparseRows, weights: list[Array], drop: Dropout | None) -> list[Array]:
    """Return dropout(rows [N, F]) @ weight [R, F, D] for one weight or two, in one pass."""
    matrices = [value_of(weight) for weight in weights]
    replicas, _, units = matrices[0].shape
    starts = view(rows.starts)
    csr = (starts, view(rows.columns), view(rows.values))
    chunk = chunk_for(units, held=len(matrices))
    outs = [empty(replicas, len(starts) - 1, units) for _ in matrices]
    for r in range(replicas):
        projection_kernels.project(
            chunk, *csr, dropout_of(drop, r), _of_replica(matrices, r), _of_replica(outs, r)
        )

    def backward(*d_outs: ndarray) -> list[ndarray]:
        d_weights = [zeros(*matrix.shape) for matrix in matrices]
        for r in range(replicas):
            projection_kernels.project_backward(
                chunk, *csr, dropout_of(drop, r), _of_replica(d_outs, r), _of_replica(d_weights, r)
            )
        return d_weights

    return record(outs, weights, backward)


def linear_together(x: Array, weights: list[Array]) -> list[Array]:
    """Return x [R, N, F] @ weight [R, F, D] for one weight or two, in one pass."""
    rows = value_of(x)
    matrices = [value_of(weight) for weight in weights]
    replicas, nodes, inputs = rows.shape
    outs = [empty(replicas, nodes, matrix.shape[2]) for matrix in matrices]
    for r in range(replicas):
        projection_kernels.linear(rows[r], _of_replica(matrices, r), _of_replica(outs, r))

    def backward(*d_outs: ndarray) -> list[ndarray]:
        chunk = chunk_for(inputs, held=4)
        transposed = [_transposed(matrix) for matrix in matrices]
        d_transposed = [zeros(*matrix.shape) for matrix in transposed]
        d_x = empty(*rows.shape)
        for r in range(replicas):
            projection_kernels.linear_backward(
                chunk,
                rows[r],
                _of_replica(transposed, r),
                _of_replica(d_outs, r),
                d_x[r],
                _of_replica(d_transposed, r),
            )
        return [d_x, *(d_matrix.mT for d_matrix in d_transposed)]

    return record(outs, [x, *weights], backward)


def project(rows: SparseRows, weight: Array, drop: Dropout | None) -> Array:
    return project_together(rows, [weight], drop)[0]


def linear(x: Array, weight: Array) -> Array:
    return linear_together(x, [weight])[0]


def activate(x: Array, bias: Array, elu_alpha: float, drop: Dropout | None) -> Array:
    """Return dropout(ELU(x + bias)), from x [R, N, D] and bias [R, D]."""
    rows = value_of(x)
    biases = value_of(bias)
    replicas, _, units = rows.shape
    chunk = chunk_for(units)
    out = empty(*rows.shape)
    for r in range(replicas):
        dropout = dropout_of(drop, r)
        activation_kernels.activate(chunk, rows[r], biases[r], elu_alpha, dropout, out[r])

    def backward(d_out: ndarray) -> list[ndarray]:
        d_x = empty(*out.shape)
        d_bias = zeros(*biases.shape)
        for r in range(replicas):
            activation_kernels.activate_backward(
                chunk, out[r], elu_alpha, dropout_of(drop, r), d_out[r], d_x[r], d_bias[r]
            )
        return [d_x, d_bias]

    return record_one(out, [x, bias], backward)


def cross_entropy(logits: Array, labels: ndarray) -> Array:
    """Return L_V of Eq. 5 for classes, [R], from logits [R, T, class] and labels [T]."""
    values = value_of(logits)
    d_logits = empty(*values.shape)
    losses = np.empty(len(values), np.float32)
    for r in range(len(values)):
        losses[r] = step_kernels.cross_entropy(values[r], labels, d_logits[r])
    return record_one(losses, [logits], lambda d_loss: [d_logits * d_loss[:, None, None]])


def squared_error(outputs: Array, labels: ndarray) -> Array:
    """Return L_V of Eq. 5 for a measurement, [R], from outputs [R, T, 1] and labels [T].

    It is the mean of (output − label)², whose gradient is 2 (output − label) / T.
    """
    errors = value_of(outputs) - labels[:, None]  # [R, T, 1]

    def backward(d_loss: ndarray) -> list[ndarray]:
        return [errors * (d_loss[:, None, None] * (2 / len(labels)))]

    return record_one((errors * errors).mean(axis=(1, 2)), [outputs], backward)


def at_targets(x: Array, neighbourhoods: Neighbourhoods) -> Array:
    """Return the rows of x, [R, N, D], that belong to a layer's wanted nodes."""
    if neighbourhoods.places is None:
        return x
    places = view(neighbourhoods.places)
    replicas, _, width = x.shape
    # "clip" lets NumPy write straight into the buffer; every place is in range.
    rows = value_of(x).take(places, 1, empty(replicas, len(places), width), "clip")

    def backward(d_rows: ndarray) -> list[ndarray]:
        d_x = zeros(*x.shape)
        d_x[:, places] = d_rows
        return [d_x]

    return record_one(rows, [x], backward)


def _write_ends(
    non_edges: NonEdges, numbers: ndarray, gaps_before: ndarray, source: ndarray, target: ndarray
) -> None:
    """Write the ends of the non-edges that have these numbers. All arrays are [negative]."""
    tables: tuple[ndarray, ...]
    if type(non_edges) is DegreeMatched:
        tables = (non_edges.skipped, non_edges.stubs, non_edges.offsets, non_edges.degrees)
        pair_kernels.degree_matched_ends(tables, numbers, gaps_before, source, target)
    elif type(non_edges) is WithinGraphs:
        tables = (
            non_edges.skipped,
            non_edges.passed,
            non_edges.stubs,
            non_edges.first_stub,
            non_edges.offsets,
            non_edges.weights,
        )
        pair_kernels.within_graphs_ends(tables, numbers, gaps_before, source, target)
    else:
        source[:], target[:] = non_edges.ends(numbers, gaps_before)


def sample_pairs(pool: PairPool, keys: ndarray, thresholds: ndarray) -> Pairs:
    """Return the pairs for Eq. 3: every edge, then fresh non-edges, each kept with chance p_e."""
    positives = len(pool.source)
    shape = (len(thresholds), positives + pool.negatives)
    # The buffers hold float32, which is as wide as an int32 and half as wide as an int64.
    source = empty(*shape).view(np.int32)
    target = empty(*shape).view(np.int32)
    kept = empty(*shape)
    numbers, gaps_before = empty(2, 2 * pool.negatives).view(np.int64)
    source[:, :positives] = view(pool.source)
    target[:, :positives] = view(pool.target)
    for r, threshold in enumerate(thresholds.tolist()):
        by_purpose = keys[:, r].tolist()
        negative_keys = (by_purpose[NEGATIVE_HIGH], by_purpose[NEGATIVE_LOW])
        pair_kernels.draw_numbers(negative_keys, pool.non_edges.count, numbers)
        pair_kernels.count_gaps(*pool.shortcuts, numbers, gaps_before)
        _write_ends(
            pool.non_edges, numbers, gaps_before, source[r, positives:], target[r, positives:]
        )
        pair_kernels.draw_kept(by_purpose[PAIR_KEEP], threshold, kept[r])
    return Pairs(source, target, kept, positives)


def adam_step(weights: ndarray, gradient: ndarray, state: Adam, step: ndarray) -> None:
    """Update the weights, [R, parameter], in place."""
    arrays = (weights, gradient, state.mean, state.variance)
    number = float(step[0])
    settings = zip(state.learning_rate.tolist(), state.decay.tolist(), strict=True)
    for r, (rate, decay) in enumerate(settings):
        decayed = [array[r, : state.decayed] for array in arrays]
        step_kernels.adam_step(*decayed, rate, decay, number)
        others = [array[r, state.decayed :] for array in arrays]
        step_kernels.adam_step(*others, rate, 0.0, number)
