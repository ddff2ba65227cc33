"""The pooling operations on the CPU. `PoolingOperations` says what each computes.

Values by node are [R, N, 1], vectors by node [R, N, D], and vectors by graph [R, G, D].
"""

import numpy as np
from numpy import ndarray
from scipy.special import expit

from supergat.models.readouts.base import Members
from supergat.models.scores.base import Array
from supergat.training.kernels.cpu import pooling_kernels as kernels
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.tape import Variable, record_one, value_of


def _flat(values: Array) -> ndarray:
    """View values by node without their last axis, as the kernels take them."""
    return value_of(values)[..., 0]


def tanh(s: Array) -> Array:
    out = np.tanh(value_of(s))
    return record_one(out, [s], lambda d_out: [d_out * (1 - out * out)])


def graph_softmax(s: Array, members: Members) -> Array:
    """Return the softmax of s over each graph's nodes."""
    out = empty(*s.shape)
    for of_replica in zip(_flat(s), _flat(out), strict=True):
        kernels.softmax(members.spans, *of_replica)

    def backward(d_out: ndarray) -> list[ndarray]:
        d_s = empty(*out.shape)
        for of_replica in zip(_flat(out), _flat(d_out), _flat(d_s), strict=True):
            kernels.softmax_backward(members.spans, *of_replica)
        return [d_s]

    return record_one(out, [s], backward)


def graph_top(s: Array, members: Members) -> ndarray:
    """Return 1 / k for each graph's k highest s, and else 0. No gradient passes through it."""
    out = empty(*s.shape)
    for of_replica in zip(_flat(s), _flat(out), strict=True):
        kernels.top(members.spans, *of_replica)
    return out


def graph_sum(h: Array, weight: Array, members: Members) -> Array:
    """Return each graph's sum of weight × h."""
    replicas, _, units = h.shape
    vectors = value_of(h)
    weights = _flat(weight)
    if weights.ndim == 1:  # fixed weights, which all replicas share
        weights = np.tile(weights, (replicas, 1))
    out = empty(replicas, len(members.spans), units)
    for of_replica in zip(vectors, weights, out, strict=True):
        kernels.weighted_sum(members.spans, *of_replica)

    def backward(d_out: ndarray) -> list[ndarray | None]:
        d_h = empty(*h.shape)
        d_weight = empty(*weights.shape, 1)
        for of_replica in zip(vectors, weights, d_out, d_h, _flat(d_weight), strict=True):
            kernels.weighted_sum_backward(members.spans, *of_replica)
        return [d_h, d_weight if isinstance(weight, Variable) else None]

    return record_one(out, [h, weight], backward)


def graph_max(h: Array, weight: Array, kept: ndarray, members: Members) -> Array:
    """Return each graph's maximum of weight × h, over the nodes where `kept` is not 0."""
    replicas, _, units = h.shape
    out = empty(replicas, len(members.spans), units)
    arrays = (value_of(h), _flat(weight), _flat(kept), out)
    for of_replica in zip(*arrays, strict=True):
        kernels.weighted_max(members.spans, *of_replica)

    def backward(d_out: ndarray) -> list[ndarray]:
        d_h = empty(*h.shape)
        d_weight = zeros(*weight.shape)
        for of_replica in zip(*arrays, d_out, d_h, _flat(d_weight), strict=True):
            kernels.weighted_max_backward(members.spans, *of_replica)
        return [d_h, d_weight]

    return record_one(out, [h, weight], backward)


def marks_loss(s: Array, marks: ndarray) -> Array:
    """Return L_P, [R]: the mean binary cross-entropy of sigmoid(s) against the marks, [N, 1].

    Its gradient is d_s = (sigmoid(s) − marks) / N.
    """
    scores = value_of(s)
    losses = np.maximum(scores, 0) - scores * marks + np.log1p(np.exp(-abs(scores)))

    def backward(d_loss: ndarray) -> list[ndarray]:
        return [(expit(scores) - marks) * (d_loss[:, None, None] / len(marks))]

    return record_one(losses.mean(axis=(1, 2)), [s], backward)
