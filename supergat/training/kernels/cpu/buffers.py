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
    memory: memoryview
    user: Callable[[], np.ndarray | None] = lambda: None


class _Pool(threading.local):
    """Per thread, so it needs no lock and is freed when the training threads end."""

    def __init__(self) -> None:
        self.sizes: list[int] = []  # ascending
        self.blocks: list[_Block] = []


_pool = _Pool()


def _aligned(size: int) -> memoryview:
    raw = np.empty(4 * size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + 4 * size].data


def empty(*shape: int) -> np.ndarray:
    size = math.prod(shape)
    sizes, blocks = _pool.sizes, _pool.blocks
    first = bisect.bisect_left(sizes, size)
    for block in blocks[first : bisect.bisect_right(sizes, _MOST_SLACK * size)]:
        if block.user() is None:
            break
    else:
        place = bisect.bisect_right(sizes, size)
        sizes.insert(place, size)
        blocks.insert(place, block := _Block(_aligned(size)))
    # Every view of this array keeps it alive.
    array = np.frombuffer(block.memory, np.float32, size)
    block.user = weakref.ref(array)
    return array.reshape(shape)


def zeros(*shape: int) -> np.ndarray:
    array = empty(*shape)
    array.fill(0)
    return array
