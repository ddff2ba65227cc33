"""The division of a collection's training graphs into the parts that each make one step."""

import math

import numpy as np


def draw_parts(count: int, batch_size: int) -> list[np.ndarray]:
    """Deal so many graphs into the fewest parts of at most `batch_size`, or for 0 into one.

    The parts are drawn once, alike for every model and seed, and each epoch takes them in turn.
    Models therefore stay paired, and a step has fixed shapes, which a GPU can replay.
    """
    parts = math.ceil(count / batch_size) if batch_size else 1
    # RandomState's stream is frozen across NumPy releases; Generator's is not.
    order = np.random.RandomState(0).permutation(count)
    return [np.sort(part) for part in np.array_split(order, parts)]
