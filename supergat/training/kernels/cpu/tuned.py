"""The operations on the CPU: numba kernels on NumPy arrays, differentiated by `tape`.

Kernels release the GIL and use one core each; the engine runs replicas on separate threads.
"""

import numpy as np
from numpy import ndarray
from torch import Tensor

from supergat.core.draws import NEGATIVE_HIGH, NEGATIVE_LOW, PAIR_KEEP, Dropout
from supergat.models.samplers.degree import DegreeMatched
from supergat.models.scores.base import Array
from supergat.training.kernels.cpu import attention, pair_kernels, row_kernels, scores, tape
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.row_kernels import noise_of
from supergat.training.kernels.cpu.tape import record, value_of
from supergat.training.kernels.interface import Adam, PairPool, Pairs, SparseRows

xp = np
KERNELS = scores.KERNELS
attend = attention.attend
differentiate = tape.differentiate


def view(tensor: Tensor) -> ndarray:
    return tensor.numpy()


def project(rows: SparseRows, weight: Array, drop: Dropout | None) -> Array:
    weights, csr = value_of(weight), (view(rows.starts), view(rows.columns), view(rows.values))
    out = empty(len(weights), len(csr[0]) - 1, weights.shape[2])
    for r in range(len(out)):
        row_kernels.project(*csr, noise_of(drop, r), weights[r], out[r])

    def backward(d_out: ndarray) -> list[ndarray]:
        d_weights = zeros(*weights.shape)
        for r in range(len(d_out)):
            row_kernels.project_backward(*csr, noise_of(drop, r), d_out[r], d_weights[r])
        return [d_weights]

    return record([out], [weight], backward)[0]


def linear(x: Array, weight: Array) -> Array:
    inputs, weights = value_of(x), value_of(weight)
    out = empty(*inputs.shape[:2], weights.shape[2])
    for r in range(len(out)):
        row_kernels.linear(inputs[r], weights[r], out[r])

    def backward(d_out: ndarray) -> list[ndarray]:
        flipped = weights.mT.copy()
        d_x, d_flipped = empty(*inputs.shape), zeros(*flipped.shape)
        for r in range(len(d_out)):
            row_kernels.linear_backward(inputs[r], flipped[r], d_out[r], d_x[r], d_flipped[r])
        return [d_x, d_flipped.mT]

    return record([out], [x, weight], backward)[0]


def activate(x: Array, bias: Array, elu_alpha: float, drop: Dropout | None) -> Array:
    inputs, biases, out = value_of(x), value_of(bias), empty(*x.shape)
    for r in range(len(out)):
        row_kernels.activate(inputs[r], biases[r], elu_alpha, noise_of(drop, r), out[r])

    def backward(d_out: ndarray) -> list[ndarray]:
        d_x, d_bias = empty(*out.shape), zeros(*biases.shape)
        for r in range(len(out)):
            noise = noise_of(drop, r)
            row_kernels.activate_backward(out[r], elu_alpha, noise, d_out[r], d_x[r], d_bias[r])
        return [d_x, d_bias]

    return record([out], [x, bias], backward)[0]


def cross_entropy(logits: Array, labels: ndarray) -> Array:
    values, d_logits = value_of(logits), empty(*logits.shape)
    losses = [row_kernels.cross_entropy(values[r], labels, d_logits[r]) for r in range(len(values))]
    outputs = [np.array(losses, np.float32)]
    return record(outputs, [logits], lambda d_loss: [d_logits * d_loss[:, None, None]])[0]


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
