"""Dropout without a stored mask: whether an element is kept is drawn anew from its position."""

from typing import Any

from numpy import ndarray

from supergat.core.draws import UNIT, Dropout
from supergat.training.kernels.cpu.jit import inlined, kernel
from supergat.training.kernels.cpu.lanes import WIDE, keep_drawn, load_wide, store

# (key, threshold, scale) of one replica's `Dropout`. numba is quickest to accept a plain tuple.
ReplicaDropout = tuple[int, int, float]
_NO_DROPOUT: ReplicaDropout = (0, UNIT, 1.0)


def dropout_of(drop: Dropout | None, replica: int) -> ReplicaDropout:
    """Return one replica's dropout in the form that kernels take."""
    if drop is None:
        return _NO_DROPOUT
    return int(drop.keys[replica]), drop.threshold, drop.scale


@inlined
def dropped(lanes: Any, start: int, dropout: ReplicaDropout) -> Any:
    """Apply dropout to the lanes, which are the elements of a flat array from `start` on."""
    key, threshold, scale = dropout
    if scale == 1:
        return lanes
    return keep_drawn(lanes * scale, key, start, threshold)


@kernel
def apply_dropout(x: ndarray, dropout: ReplicaDropout, out: ndarray) -> None:
    """Compute out = mask × x / (1 − rate). Applied to d_out, this is also its own backward pass.

    x, out: [element]. They may be the same array.
    """
    for start in range(0, len(x), WIDE):
        store(out, (start,), dropped(load_wide(x, (start,)), start, dropout))
