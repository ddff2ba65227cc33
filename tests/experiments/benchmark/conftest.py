from dataclasses import replace

import numpy as np
import pytest

from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data.catalogue import save_dataset
from supergat.data.synthetic import synthetic_graph


@pytest.fixture
def folds(home):
    """Store "folds": 120 nodes of three classes, with four splits that each test 30."""
    graph = synthetic_graph("folds", 120, classes=3, features=4)
    parts = np.repeat([TRAIN, VALIDATION, TEST], [60, 30, 30]).astype(np.int8)
    splits = np.stack([np.random.default_rng(seed).permutation(parts) for seed in range(4)])
    graph = replace(graph, splits=splits)
    save_dataset(graph)
    return graph
