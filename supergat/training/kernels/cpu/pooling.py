"""The pooling operations on the CPU. Values by node are [R, N, 1]."""

import numpy as np
from numpy import ndarray
from scipy.special import expit

from supergat.models.readouts.base import Members
from supergat.models.scores.base import Array
from supergat.training.kernels.cpu import pooling_kernels as kernels
from supergat.training.kernels.cpu.buffers import empty, zeros
from supergat.training.kernels.cpu.tape import Variable, record, value_of


def _rows(values: Array) -> ndarray:
    return value_of(values)[..., 0]


def tanh(s: Array) -> Array:
    out = np.tanh(value_of(s))
    return record([out], [s], lambda d_out: [d_out * (1 - out * out)])[0]


def graph_softmax(s: Array, members: Members) -> Array:
    out = empty(*s.shape)
    for own in zip(_rows(s), _rows(out), strict=True):
        kernels.softmax(members.spans, *own)

    def backward(d_out: ndarray) -> list[ndarray]:
        d_s = empty(*out.shape)
        for own in zip(_rows(out), _rows(d_out), _rows(d_s), strict=True):
            kernels.softmax_backward(members.spans, *own)
        return [d_s]

    return record([out], [s], backward)[0]


def graph_top(s: Array, members: Members) -> ndarray:
    out = empty(*s.shape)
    for own in zip(_rows(s), _rows(out), strict=True):
        kernels.top(members.spans, *own)
    return out


def graph_sum(h: Array, weight: Array, members: Members) -> Array:
    vectors, weights = value_of(h), _rows(weight)
    weights = weights if weights.ndim > 1 else np.tile(weights, (len(vectors), 1))
    out = empty(len(vectors), len(members.spans), h.shape[2])
    for own in zip(vectors, weights, out, strict=True):
        kernels.weighted_sum(members.spans, *own)

    def backward(d_out: ndarray) -> list[ndarray | None]:
        d_h, d_weight = empty(*h.shape), empty(*weights.shape, 1)
        for own in zip(vectors, weights, d_out, d_h, _rows(d_weight), strict=True):
            kernels.weighted_sum_backward(members.spans, *own)
        return [d_h, d_weight if isinstance(weight, Variable) else None]

    return record([out], [h, weight], backward)[0]


def graph_max(h: Array, weight: Array, kept: ndarray, members: Members) -> Array:
    out = empty(h.shape[0], len(members.spans), h.shape[2])
    arrays = value_of(h), _rows(weight), _rows(kept), out
    for own in zip(*arrays, strict=True):
        kernels.weighted_max(members.spans, *own)

    def backward(d_out: ndarray) -> list[ndarray]:
        d_h, d_weight = empty(*h.shape), zeros(*weight.shape)
        for own in zip(*arrays, d_out, d_h, _rows(d_weight), strict=True):
            kernels.weighted_max_backward(members.spans, *own)
        return [d_h, d_weight]

    return record([out], [h, weight], backward)[0]


def marks_loss(s: Array, marks: ndarray) -> Array:
    scores = value_of(s)
    losses = np.maximum(scores, 0) - scores * marks + np.log1p(np.exp(-abs(scores)))

    def backward(d_loss: ndarray) -> list[ndarray]:
        return [(expit(scores) - marks) * (d_loss[:, None, None] / len(marks))]

    return record([losses.mean(axis=(1, 2))], [s], backward)[0]
