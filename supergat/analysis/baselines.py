"""What needs no trained model: the floors under a run's metric, and under an edge AUC."""

import numpy as np

from supergat.analysis import forest
from supergat.core.baselines import FOREST, Baseline
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.split import TEST, TRAIN

_PAIRS_AT_ONCE = 20_000


@remembered
def _quick_floors(graph: Graph) -> dict[Baseline, float]:
    task = graph.task
    if not len(task.examples_in(TEST)) or not len(task.examples_in(TRAIN)):  # as in some recordings
        return {}
    return {baseline: task.score(outputs) for baseline, outputs in task.baseline_outputs().items()}


def floors(graph: Graph) -> dict[Baseline, float]:
    """Return the test metric of each baseline. The first is the one that ignores its input."""
    scores = dict(_quick_floors(graph))
    of_forest = forest.outputs_if_due(graph)
    if of_forest is not None:
        scores[FOREST] = graph.task.score(of_forest)
    return scores


def degree_product(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """Return the product of the two ends' degrees, for each of [pair, 2]."""
    return graph.degrees[pairs].astype(np.int64).prod(axis=1)


def feature_cosine(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """Return the cosine of the two ends' features, or 0 where a node has none."""
    features = graph.features.astype(np.float64)
    lengths = np.sqrt(features.power(2).sum(axis=1))
    lengths[lengths == 0] = 1
    parts = np.split(pairs, range(_PAIRS_AT_ONCE, len(pairs), _PAIRS_AT_ONCE))
    dots = [(features[part[:, 0]] * features[part[:, 1]]).sum(axis=1) for part in parts]
    return np.concatenate(dots) / lengths[pairs].prod(axis=1)
