"""Reverse-mode differentiation for NumPy arrays, just enough for the network's forward pass.

torch's autograd and small tensors would take as long as the kernels on Cora, and hold the GIL.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from supergat.training.kernels.cpu.buffers import empty

Backward = Callable[..., Sequence[ndarray | None]]  # the outputs' gradients to the inputs'
Tape = list[tuple[list["Variable"], Sequence[Any], Backward]]  # outputs, inputs and backward pass


class Variable:
    """An array whose operations are written on a tape."""

    def __init__(self, value: ndarray, tape: Tape) -> None:
        self.value = value
        self.shape = value.shape
        self.tape = tape
        self.gradient: ndarray | None = None

    def reshape(self, *shape: int) -> "Variable":
        reshaped = self.value.reshape(shape)
        return record_one(reshaped, [self], lambda d_out: [d_out.reshape(self.shape)])

    def mean(self, axis: int) -> "Variable":
        count = self.shape[axis]

        def backward(d_mean: ndarray) -> list[ndarray]:
            return [np.expand_dims(d_mean / count, axis).repeat(count, axis)]

        return record_one(self.value.mean(axis), [self], backward)

    def __getitem__(self, index: Any) -> "Variable":
        def backward(d_part: ndarray) -> list[ndarray]:
            d_whole = np.zeros_like(self.value)
            np.add.at(d_whole, index, d_part)  # an index may repeat
            return [d_whole]

        return record_one(self.value[index], [self], backward)

    def __add__(self, other: "Variable") -> "Variable":
        """Add a variable with as many axes, which is broadcast along those of length 1."""

        def backward(d_sum: ndarray) -> list[ndarray]:
            if other.shape == self.shape:
                return [d_sum, d_sum]
            broadcast = [
                axis for axis, length in enumerate(other.shape) if length < self.shape[axis]
            ]
            return [d_sum, d_sum.sum(tuple(broadcast), keepdims=True)]

        summed = np.add(self.value, other.value, out=empty(*self.shape))
        return record_one(summed, [self, other], backward)

    def __mul__(self, constant: ndarray) -> "Variable":
        return record_one(self.value * constant, [self], lambda d_out: [d_out * constant])


def value_of(x: Any) -> Any:
    """Return a variable's array, and anything else as it is."""
    return x.value if isinstance(x, Variable) else x


def record(outputs: list[ndarray], inputs: Sequence[Any], backward: Backward) -> list[Any]:
    """Write an operation on the tape of its first input, and return its outputs as variables.

    If that input is a plain array, as in evaluation, the outputs are returned as they are.
    """
    if not isinstance(inputs[0], Variable):
        return outputs
    tape = inputs[0].tape
    variables = [Variable(output, tape) for output in outputs]
    tape.append((variables, inputs, backward))
    return variables


def record_one(output: ndarray, inputs: Sequence[Any], backward: Backward) -> Any:
    """Do as `record` does, for an operation with one output."""
    return record([output], inputs, backward)[0]


def _gradient(x: Variable) -> ndarray:
    return np.zeros_like(x.value) if x.gradient is None else x.gradient


def differentiate(
    function: Callable[..., Sequence[Variable]], inputs: Sequence[ndarray], factors: Sequence[Any]
) -> tuple[list[ndarray], list[ndarray]]:
    """Return the results of `function(*inputs)`, and the inputs' gradients of Σ factor × result."""
    tape: Tape = []
    leaves = [Variable(x, tape) for x in inputs]
    results = function(*leaves)
    for result, factor in zip(results, factors, strict=True):
        result.gradient = factor
    while tape:  # popping frees each operation's buffers for the next
        outputs, sources, backward = tape.pop()
        d_sources = backward(*map(_gradient, outputs))
        for source, part in zip(sources, d_sources, strict=True):
            if part is None:
                continue
            if source.gradient is not None:  # not in place: variables may share a gradient
                part = np.add(source.gradient, part, out=empty(*part.shape))
            source.gradient = part
    return [result.value for result in results], list(map(_gradient, leaves))
