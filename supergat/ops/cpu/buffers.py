"""Reused float32 arrays. Fresh ones cost page faults: a fifth of an epoch on PubMed."""

import math
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_CACHE_LINE = 64


@dataclass
class _Block:
    memory: memoryview
    user: Callable[[], np.ndarray | None] = lambda: None


class _Pool(threading.local):
    """Per thread, so it needs no lock and is freed when the training threads end."""

    def __init__(self) -> None:
        self.by_size: dict[int, list[_Block]] = defaultdict(list)


_pool = _Pool()


def _aligned(size: int) -> memoryview:
    raw = np.empty(4 * size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + 4 * size].data


def empty(*shape: int) -> np.ndarray:
    size = math.prod(shape)
    blocks = _pool.by_size[size]
    block = next((block for block in blocks if block.user() is None), None)
    if block is None:
        blocks.append(block := _Block(_aligned(size)))
    # Every view of this array, and every tensor made from one, keeps it alive.
    array = np.frombuffer(block.memory, np.float32)
    block.user = weakref.ref(array)
    return array.reshape(shape)


def zeros(*shape: int) -> np.ndarray:
    array = empty(*shape)
    array.fill(0)
    return array
