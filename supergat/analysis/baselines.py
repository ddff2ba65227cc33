"""What needs no trained model: the floors under an accuracy, and under an edge AUC."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.task import TEST, TRAIN, VALIDATION

PROPAGATION_STEPS, PROPAGATION_ALPHA = 50, 0.9  # as PyG's example has them; never tuned
_CLASSES_AT_ONCE, _PAIRS_AT_ONCE = 32, 20_000


class Floors(NamedTuple):
    """Test accuracies; NaN where a recording's graph has no training or no test nodes. No label
    propagates between the graphs of a collection."""

    majority: float
    propagation: float


def majority_class(graph: Graph) -> int:
    """The commonest training class. Balanced splits tie, and validation labels settle that."""
    training, validation = map(graph.task.class_counts, (TRAIN, VALIDATION))
    return int(np.where(training == training.max(), validation, -1).argmax())


def propagated_labels(graph: Graph) -> np.ndarray:
    """Zhou et al. 2003, from the training labels. A node that none reaches gets the majority."""
    scale = sparse.diags_array(np.maximum(graph.degrees, 1) ** -0.5)
    spread = PROPAGATION_ALPHA * (scale @ graph.adjacency @ scale)
    known = np.where(graph.split == TRAIN, graph.labels, -1)
    best, labels = np.zeros(graph.num_nodes), np.full(graph.num_nodes, majority_class(graph))
    for first in range(0, graph.num_classes, _CLASSES_AT_ONCE):
        classes = np.arange(first, min(first + _CLASSES_AT_ONCE, graph.num_classes))
        belief = start = (known[:, None] == classes).astype(float)
        for _ in range(PROPAGATION_STEPS):
            belief = np.minimum(spread @ belief + (1 - PROPAGATION_ALPHA) * start, 1)
        labels = np.where(belief.max(axis=1) > best, classes[belief.argmax(axis=1)], labels)
        best = np.maximum(best, belief.max(axis=1))
    return labels


@remembered
def floors(graph: Graph) -> Floors:
    task = graph.task
    if not len(test := task.examples_in(TEST)) or not len(task.examples_in(TRAIN)):
        return Floors(np.nan, np.nan)
    spread = np.nan if graph.collection else task.accuracy(propagated_labels(graph)[test])
    return Floors(task.accuracy(majority_class(graph)), spread)


def degree_product(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    return graph.degrees[pairs].astype(np.int64).prod(axis=1)


def feature_cosine(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """0 where a node has no features."""
    features = graph.features.astype(np.float64)
    lengths = np.sqrt(features.power(2).sum(axis=1))
    parts = np.split(pairs, range(_PAIRS_AT_ONCE, len(pairs), _PAIRS_AT_ONCE))
    dots = [(features[part[:, 0]] * features[part[:, 1]]).sum(axis=1) for part in parts]
    return np.concatenate(dots) / np.where(lengths > 0, lengths, 1)[pairs].prod(axis=1)
