"""Predictions that need no trained network, which a model has to beat to be worth explaining."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

PROPAGATION_STEPS = 50  # as PyG's example has them; never tuned
PROPAGATION_ALPHA = 0.9
_CLASSES_AT_ONCE = 32  # bounds the memory on a large graph with many classes


class Baseline(NamedTuple):
    """A method without a network, and the words in which it is named."""

    name: str  # its key in JSON
    title: str  # above its figure
    method: str  # as in "GAT is below …"
    explanation: str


MAJORITY = Baseline(
    "majority",
    "Majority class",
    "always guessing the commonest class",
    "A floor: always guessing the commonest class in the training set.",
)
PROPAGATION = Baseline(
    "propagation",
    "Label propagation",
    "label propagation, which needs no features",
    "A floor: the training labels spread along the edges, with no features.",
)
MEAN = Baseline(
    "mean",
    "Guessing the mean",
    "always guessing the mean",
    "A floor: always guessing the mean of the training set.",
)
FOREST = Baseline(
    "forest",
    "Random forest",
    "a random forest on Morgan fingerprints",
    "The usual baseline on molecules: 200 trees on counts of each atom's surroundings.",
)


def propagate_labels(
    adjacency: sparse.csr_array, known: np.ndarray, num_classes: int, wanted: np.ndarray
) -> np.ndarray:
    """Spread labels along the edges (Zhou et al. 2003), and return beliefs [wanted node, class].

    `known` is [node], with -1 for a node without a label. One that no label reaches has only zeros.
    """
    degrees = np.diff(adjacency.indptr)
    scale = sparse.diags_array(np.maximum(degrees, 1) ** -0.5)
    spread = PROPAGATION_ALPHA * (scale @ adjacency @ scale)
    beliefs = np.zeros((len(wanted), num_classes))
    for first in range(0, num_classes, _CLASSES_AT_ONCE):
        classes = np.arange(first, min(first + _CLASSES_AT_ONCE, num_classes))
        start = (known[:, None] == classes).astype(float)
        belief = start
        for _ in range(PROPAGATION_STEPS):
            belief = np.minimum(spread @ belief + (1 - PROPAGATION_ALPHA) * start, 1)
        beliefs[:, classes] = belief[wanted]
    return beliefs
