"""Reused float32 arrays. Fresh ones cost page faults: a fifth of an epoch on PubMed."""

import bisect
import math
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_CACHE_LINE = 64
_MOST_SLACK = 3  # an array may borrow a block of up to this many times its size


@dataclass
class _Block:
    """Some memory, and a weak reference to the array that lies in it, if there is one."""

    memory: memoryview
    user: Callable[[], np.ndarray | None] = lambda: None


class _Stock(threading.local):
    """One thread's blocks. It needs no lock, and is freed when the training threads end."""

    def __init__(self) -> None:
        self.sizes: list[int] = []  # ascending
        self.blocks: list[_Block] = []


_stock = _Stock()


def _aligned(size: int) -> memoryview:
    """Allocate room for so many float32 values, starting on a cache line."""
    raw = np.empty(4 * size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + 4 * size].data


def _free_block(size: int) -> _Block:
    """Return a block of a fitting size that no array uses, adding one if there is none."""
    sizes = _stock.sizes
    blocks = _stock.blocks
    smallest = bisect.bisect_left(sizes, size)
    too_large = bisect.bisect_right(sizes, _MOST_SLACK * size)
    for block in blocks[smallest:too_large]:
        if block.user() is None:
            return block
    block = _Block(_aligned(size))
    place = bisect.bisect_right(sizes, size)
    sizes.insert(place, size)
    blocks.insert(place, block)
    return block


def empty(*shape: int) -> np.ndarray:
    """Return a float32 array, not cleared, whose memory is reused once nothing refers to it."""
    size = math.prod(shape)
    block = _free_block(size)
    # Every view of this array keeps it alive.
    array = np.frombuffer(block.memory, np.float32, size)
    block.user = weakref.ref(array)
    return array.reshape(shape)


def zeros(*shape: int) -> np.ndarray:
    array = empty(*shape)
    array.fill(0)
    return array
