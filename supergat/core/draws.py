"""Random draws as a hash of (seed, epoch, purpose, index), so no draw depends on another.

`training/kernels` writes the same hash for torch (`plain.py`) and for the CPU (`cpu/lanes.py`).
"""

from typing import Any, NamedTuple

import numpy as np

from supergat.core.limits import MOST_LAYERS

STRIDE = 0x9E3779B1
MIX_1 = 0x7FEB352D
MIX_2 = 0x846CA68B
UNIT = 2**24  # a draw's top 24 bits are compared with probability × UNIT

# What an epoch's draws are for. Purposes 0 to 5 are the dropouts of the first two layers, and those
# of further layers follow these three. Renumbering any would change what a seed trains.
NEGATIVE_HIGH = 6
NEGATIVE_LOW = 7
PAIR_KEEP = 8
PURPOSES = 3 * MOST_LAYERS + 3  # of a built-in model's training


def dropout_purposes(layer: int) -> range:
    """Return the purposes of the dropout on a layer's input, α and z. Layers count from 1."""
    first = 3 * (layer - 1 if layer <= 2 else layer)
    return range(first, first + 3)


class Dropout(NamedTuple):
    """A mask. Element n of replica r is kept if draw(keys[r], n) is below the threshold."""

    keys: Any  # [replica]
    rate: float

    @property
    def threshold(self) -> int:
        return round((1 - self.rate) * UNIT)

    @property
    def scale(self) -> float:
        return 1 / (1 - self.rate)


def draw(key: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Return 32 random bits for each (key, index), both uint32 and broadcast together."""
    bits = (index * np.uint32(STRIDE)) ^ key
    bits = (bits ^ (bits >> 16)) * np.uint32(MIX_1)
    bits = (bits ^ (bits >> 15)) * np.uint32(MIX_2)
    return bits ^ (bits >> 16)


def epoch_keys(seeds: list[int], epochs: int, purposes: int = PURPOSES) -> np.ndarray:
    """Return int32 keys [epoch, purpose, replica]. Row 0 starts the weights; n serves epoch n."""
    by_seed = draw(np.array([MIX_1], np.uint32), np.array(seeds, np.uint32))
    by_epoch = draw(by_seed, np.arange(epochs + 1, dtype=np.uint32)[:, None, None])
    return draw(by_epoch, np.arange(purposes, dtype=np.uint32)[:, None]).view(np.int32)


def stream_key(seed: int, stream: int) -> np.ndarray:
    """Return the uint32 [1] key of a stream of draws outside training. Any stream has one."""
    return epoch_keys([seed], 0, stream + 1)[0, stream].view(np.uint32)


def uniform(seed: int, layer: int, part: int, count: int) -> np.ndarray:
    """Return numbers in [0, 1) for the starting weights of one part of a layer."""
    # Each two layers share 32 streams, in which their parts alternate.
    pair, place_in_pair = divmod(layer - 1, 2)
    stream = 32 * pair + 2 * part + place_in_pair
    bits = draw(stream_key(seed, stream), np.arange(count, dtype=np.uint32))
    return (bits >> 8) / UNIT


def step_salts(steps: int) -> np.ndarray:
    """Return an int32 for each step of an epoch, whose XOR with the epoch's keys gives its own.

    The first is 0, so an epoch of one step uses the keys as they are.
    """
    return draw(np.zeros(1, np.uint32), np.arange(steps, dtype=np.uint32)).view(np.int32)
