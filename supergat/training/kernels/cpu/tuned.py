"""The operations on the CPU: numba kernels on NumPy arrays, differentiated by `tape`.

Kernels release the GIL and use one core each; the engine runs replicas on separate threads.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from torch import Tensor

from supergat.core.draws import NEGATIVE_HIGH, NEGATIVE_LOW, PAIR_KEEP, Dropout
from supergat.models.samplers.degree import DegreeMatched
from supergat.models.scores.base import Array
from supergat.training.kernels.cpu import (
    attention,
    pair_kernels,
    pooling,
    row_kernels,
    scores,
    tape,
)
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.lanes import span_for
from supergat.training.kernels.cpu.row_kernels import noise_of
from supergat.training.kernels.cpu.tape import record, value_of
from supergat.training.kernels.interface import Adam, Neighbourhoods, PairPool, Pairs, SparseRows

xp = np
KERNELS = scores.KERNELS
attend = attention.attend
differentiate = tape.differentiate
tanh, marks_loss = pooling.tanh, pooling.marks_loss
graph_softmax, graph_top = pooling.graph_softmax, pooling.graph_top
graph_sum, graph_max = pooling.graph_sum, pooling.graph_max


def view(tensor: Tensor) -> ndarray:
    return tensor.numpy()


def _of(replica: int, arrays: Sequence[ndarray]) -> tuple[ndarray, ...]:
    return tuple(array[replica] for array in arrays)


def project_together(rows: SparseRows, inputs: list[Array], drop: Dropout | None) -> list[Array]:
    csr = (view(rows.starts), view(rows.columns), view(rows.values))
    weights = list(map(value_of, inputs))
    given = (span_for(weights[0].shape[2], len(weights)), *csr)
    outs = [empty(len(weight), len(csr[0]) - 1, weight.shape[2]) for weight in weights]
    for r in range(len(outs[0])):
        row_kernels.project(*given, noise_of(drop, r), _of(r, weights), _of(r, outs))

    def backward(*d_outs: ndarray) -> list[ndarray]:
        d_weights = [zeros(*weight.shape) for weight in weights]
        for r in range(len(d_outs[0])):
            row_kernels.project_backward(
                *given, noise_of(drop, r), _of(r, d_outs), _of(r, d_weights)
            )
        return d_weights

    return record(outs, inputs, backward)


def linear_together(x: Array, inputs: list[Array]) -> list[Array]:
    rows, weights = value_of(x), list(map(value_of, inputs))
    outs = [empty(*rows.shape[:2], weight.shape[2]) for weight in weights]
    for r in range(len(rows)):
        row_kernels.linear(rows[r], _of(r, weights), _of(r, outs))

    def backward(*d_outs: ndarray) -> list[ndarray]:
        flipped = [np.positive(x.mT, out=empty(*x.mT.shape)) for x in weights]  # aligned copies
        d_x, d_flipped = empty(*rows.shape), [zeros(*each.shape) for each in flipped]
        for r in range(len(rows)):
            gradients = (_of(r, d_outs), d_x[r], _of(r, d_flipped))
            row_kernels.linear_backward(
                span_for(x.shape[2], 4), rows[r], _of(r, flipped), *gradients
            )
        return [d_x, *(each.mT for each in d_flipped)]

    return record(outs, [x, *inputs], backward)


def project(rows: SparseRows, weight: Array, drop: Dropout | None) -> Array:
    return project_together(rows, [weight], drop)[0]


def linear(x: Array, weight: Array) -> Array:
    return linear_together(x, [weight])[0]


def activate(x: Array, bias: Array, elu_alpha: float, drop: Dropout | None) -> Array:
    inputs, biases, out = value_of(x), value_of(bias), empty(*x.shape)
    span = span_for(x.shape[2])
    for r in range(len(out)):
        row_kernels.activate(span, inputs[r], biases[r], elu_alpha, noise_of(drop, r), out[r])

    def backward(d_out: ndarray) -> list[ndarray]:
        d_x, d_bias = empty(*out.shape), zeros(*biases.shape)
        for r in range(len(out)):
            noise = noise_of(drop, r)
            row_kernels.activate_backward(
                span, out[r], elu_alpha, noise, d_out[r], d_x[r], d_bias[r]
            )
        return [d_x, d_bias]

    return record([out], [x, bias], backward)[0]


def cross_entropy(logits: Array, labels: ndarray) -> Array:
    values, d_logits = value_of(logits), empty(*logits.shape)
    losses = [row_kernels.cross_entropy(values[r], labels, d_logits[r]) for r in range(len(values))]
    outputs = [np.array(losses, np.float32)]
    return record(outputs, [logits], lambda d_loss: [d_logits * d_loss[:, None, None]])[0]


def squared_error(outputs: Array, labels: ndarray) -> Array:
    errors = value_of(outputs) - labels[:, None]  # [R, T, 1]

    def backward(d_loss: ndarray) -> list[ndarray]:
        return [errors * (d_loss[:, None, None] * (2 / len(labels)))]

    return record([(errors * errors).mean(axis=(1, 2))], [outputs], backward)[0]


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

    return record([rows], [x], backward)[0]


def sample_pairs(pool: PairPool, keys: ndarray, thresholds: ndarray) -> Pairs:
    positives, non_edges = len(pool.source), pool.non_edges
    shape = (keys.shape[1], positives + pool.negatives)
    source, target, kept = empty(*shape).view(np.int32), empty(*shape).view(np.int32), empty(*shape)
    source[:, :positives], target[:, :positives] = view(pool.source), view(pool.target)
    numbers, gaps_before = empty(2, 2 * pool.negatives).view(np.int64)
    for r, (key, threshold) in enumerate(zip(keys.T.tolist(), thresholds.tolist(), strict=True)):
        pair_kernels.draw_numbers((key[NEGATIVE_HIGH], key[NEGATIVE_LOW]), non_edges.count, numbers)
        pair_kernels.count_gaps(*pool.shortcuts, numbers, gaps_before)
        ends = source[r, positives:], target[r, positives:]
        if type(non_edges) is DegreeMatched:
            tables = (non_edges.skipped, non_edges.stubs, non_edges.offsets, non_edges.degrees)
            pair_kernels.degree_matched_ends(tables, numbers, gaps_before, *ends)
        else:
            ends[0][:], ends[1][:] = non_edges.ends(numbers, gaps_before)
        pair_kernels.draw_kept(key[PAIR_KEEP], threshold, kept[r])
    return Pairs(source, target, kept, positives)


def adam_step(weights: ndarray, gradient: ndarray, state: Adam, step: ndarray) -> None:
    arrays = (weights, gradient, state.mean, state.variance)
    settings = zip(state.learning_rate.tolist(), state.decay.tolist(), strict=True)
    for r, (rate, decay) in enumerate(settings):
        for part, strength in ((slice(state.decayed), decay), (slice(state.decayed, None), 0.0)):
            row_kernels.adam_step(*(x[r, part] for x in arrays), rate, strength, float(step[0]))
