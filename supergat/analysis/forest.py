"""The baseline on molecules: a random forest on Morgan fingerprints, fitted once for each split.

Its outputs for the test molecules are kept in the store, so every run on that split shares them.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from threading import Lock

import numpy as np
from cachetools import LRUCache
from safetensors import SafetensorError
from safetensors.numpy import load, save

from supergat.core.errors import StoreError
from supergat.core.files import app_folder, home, write_bytes
from supergat.core.graph import Graph
from supergat.core.split import TEST, TRAIN
from supergat.core.task import Regression

TREES = 200
MOST_MOLECULES_A_TREE = 10_000  # which bounds the time on a large collection
SHIPPED = app_folder() / "assets" / "forests"  # of the example runs, which must open at once

_may_wait = ContextVar("may_wait", default=True)
_fitted: LRUCache[Path, np.ndarray] = LRUCache(64)  # for a store that cannot be written
_fitting = Lock()


def has_forest(graph: Graph) -> bool:
    """Tell whether a dataset is molecules, with some to train on and some to test."""
    if not (graph.collection and graph.collection.smiles):
        return False
    return all(len(graph.task.examples_in(part)) for part in (TRAIN, TEST))


def file_name(graph: Graph) -> str:
    return f"{graph.fingerprint}-{graph.split_fingerprint}.safetensors"


def fit(graph: Graph) -> np.ndarray:
    """Fit a forest on the training molecules, and return its outputs [test molecule, output]."""
    # These take seconds to import, and most runs never need them.
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    from supergat.data.fingerprints import morgan_counts

    task = graph.task
    smiles = np.array(graph.graphs.smiles, object)
    training = task.examples_in(TRAIN)
    tested = morgan_counts(smiles[task.examples_in(TEST)])
    samples = min(len(training), MOST_MOLECULES_A_TREE)
    settings = {"n_estimators": TREES, "max_samples": samples, "random_state": 0, "n_jobs": -1}
    if isinstance(task, Regression):
        forest = RandomForestRegressor(max_features=1 / 3, **settings)  # as Breiman advises
    else:
        forest = RandomForestClassifier(**settings)
    forest.fit(morgan_counts(smiles[training]), task.labels[training])
    forest.n_jobs = 1  # threads would add up the trees in any order
    if isinstance(task, Regression):
        return forest.predict(tested)[:, None]
    probabilities = np.zeros((tested.shape[0], task.num_outputs))
    probabilities[:, forest.classes_] = forest.predict_proba(tested)
    return probabilities


def kept_outputs(graph: Graph) -> np.ndarray | None:
    """Return the outputs of a forest that was fitted before, if there is one."""
    stored = home() / "forests" / file_name(graph)
    if stored in _fitted:
        return _fitted[stored]
    shape = (len(graph.task.examples_in(TEST)), graph.task.num_outputs)
    for file in (SHIPPED / stored.name, stored):
        with suppress(OSError, KeyError, SafetensorError):  # a damaged one is fitted again
            outputs = load(file.read_bytes())["outputs"]
            if outputs.shape == shape:
                return outputs
    return None


def fitted_outputs(graph: Graph) -> np.ndarray:
    """Return the forest's outputs, after fitting and keeping it if this split has none yet."""
    with _fitting:
        outputs = kept_outputs(graph)
        if outputs is None:
            outputs = fit(graph)
            stored = home() / "forests" / file_name(graph)
            _fitted[stored] = outputs
            with suppress(StoreError):
                write_bytes(stored, save({"outputs": np.ascontiguousarray(outputs)}))
        return outputs


@contextmanager
def without_waiting() -> Iterator[None]:
    """Leave out, in this thread, any forest that has yet to be fitted. Pages are drawn so."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


def outputs_if_due(graph: Graph) -> np.ndarray | None:
    """Return the forest's outputs, or None if there is none or a page would have to wait."""
    if not has_forest(graph):
        return None
    return fitted_outputs(graph) if _may_wait.get() else kept_outputs(graph)
