"""What lies between two layers, in one sweep: the bias, the ELU and the next layer's dropout."""

from numpy import ndarray

from supergat.training.kernels.cpu.dropout_kernels import ReplicaDropout, dropped
from supergat.training.kernels.cpu.jit import kernel
from supergat.training.kernels.cpu.lanes import (
    HALF,
    Chunk,
    exp,
    if_positive,
    load_chunk,
    nonzero,
    store,
)


@kernel
def activate(
    chunk: Chunk, x: ndarray, bias: ndarray, elu_alpha: float, dropout: ReplicaDropout, out: ndarray
) -> None:
    """Compute out = dropout(ELU(u)), where u = x + bias.

    ELU(u) is u where u > 0, and elu_alpha × (exp(u) − 1) elsewhere.

    x, out: [node, unit]
    bias: [unit]
    """
    units = x.shape[1]
    for row in range(len(x)):
        for unit in range(0, units, HALF * len(chunk)):
            u = load_chunk(chunk, x, (row, unit)) + load_chunk(chunk, bias, (unit,))
            negative_part = if_positive(u, 0, u)  # so that exp cannot overflow
            elu = if_positive(u, u, (exp(negative_part) - 1) * elu_alpha)
            store(out, (row, unit), dropped(elu, row * units + unit, dropout))


@kernel
def activate_backward(
    chunk: Chunk,
    out: ndarray,
    elu_alpha: float,
    dropout: ReplicaDropout,
    d_out: ndarray,
    d_x: ndarray,
    d_bias: ndarray,
) -> None:
    """Compute d_x = dropout(d_out) × ELU'(u), and add its sum over the nodes to d_bias.

    ELU'(u) is 1 where u > 0, and ELU(u) + elu_alpha elsewhere, so it is read from `out`.

    out, d_out, d_x: [node, unit]
    d_bias: [unit]
    """
    _, _, scale = dropout
    units = out.shape[1]
    for row in range(len(out)):
        for unit in range(0, units, HALF * len(chunk)):
            gradient = load_chunk(chunk, d_out, (row, unit))
            if nonzero(gradient):  # without an edge loss, most rows have none
                elu = load_chunk(chunk, out, (row, unit)) * (1 / scale)
                d_elu = dropped(gradient, row * units + unit, dropout)
                gradient = d_elu * if_positive(elu, 1, elu + elu_alpha)
                store(d_bias, (unit,), load_chunk(chunk, d_bias, (unit,)) + gradient)
            store(d_x, (row, unit), gradient)
