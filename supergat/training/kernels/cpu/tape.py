"""Reverse-mode differentiation for NumPy arrays, just enough for the network's forward pass.

torch's autograd and small tensors would take as long as the kernels on Cora, and hold the GIL.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from supergat.training.kernels.cpu.buffers import empty

Backward = Callable[..., Sequence[ndarray | None]]  # the outputs' gradients to the inputs'
Tape = list[tuple[list["Variable"], Sequence[Any], Backward]]


class Variable:
    """An array whose operations are written on a tape."""

    def __init__(self, value: ndarray, tape: Tape) -> None:
        self.value, self.shape, self.tape = value, value.shape, tape
        self.gradient: ndarray | None = None

    def reshape(self, *shape: int) -> "Variable":
        before = self.shape
        return record([self.value.reshape(shape)], [self], lambda d: [d.reshape(before)])[0]

    def mean(self, axis: int) -> "Variable":
        count = self.shape[axis]

        def backward(d_mean: ndarray) -> list[ndarray]:
            return [np.expand_dims(d_mean / count, axis).repeat(count, axis)]

        return record([self.value.mean(axis)], [self], backward)[0]

    def __getitem__(self, index: Any) -> "Variable":
        def backward(d_part: ndarray) -> list[ndarray]:
            d_whole = np.zeros_like(self.value)
            np.add.at(d_whole, index, d_part)  # an index may repeat
            return [d_whole]

        return record([self.value[index]], [self], backward)[0]

    def __add__(self, other: "Variable") -> "Variable":
        """`other` has as many axes, and is broadcast along those of length 1."""
        axes = tuple(axis for axis, length in enumerate(other.shape) if length < self.shape[axis])
        total = np.add(self.value, other.value, out=empty(*self.shape))
        return record(
            [total], [self, other], lambda d: [d, d.sum(axes, keepdims=True) if axes else d]
        )[0]

    def __mul__(self, constant: ndarray) -> "Variable":
        return record([self.value * constant], [self], lambda d: [d * constant])[0]


def value_of(x: Any) -> Any:
    return x.value if isinstance(x, Variable) else x


def record(outputs: list[ndarray], inputs: Sequence[Any], backward: Backward) -> list[Any]:
    """The outputs as variables if the first input is one, and otherwise as they are."""
    if not isinstance(inputs[0], Variable):
        return outputs
    tape = inputs[0].tape
    variables = [Variable(output, tape) for output in outputs]
    tape.append((variables, inputs, backward))
    return variables


def _gradient(x: Variable) -> ndarray:
    return np.zeros_like(x.value) if x.gradient is None else x.gradient


def differentiate(
    function: Callable[..., Sequence[Variable]], inputs: Sequence[ndarray], factors: Sequence[Any]
) -> tuple[list[ndarray], list[ndarray]]:
    tape: Tape = []
    leaves = [Variable(x, tape) for x in inputs]
    results = function(*leaves)
    for result, factor in zip(results, factors, strict=True):
        result.gradient = factor
    while tape:  # popping frees each operation's buffers for the next
        outputs, sources, backward = tape.pop()
        for source, part in zip(sources, backward(*map(_gradient, outputs)), strict=True):
            if part is None:
                continue
            if source.gradient is not None:
                part = np.add(source.gradient, part, out=empty(*part.shape))
            source.gradient = part
    return [result.value for result in results], list(map(_gradient, leaves))
