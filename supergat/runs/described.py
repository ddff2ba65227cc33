"""The few facts about a dataset that its defaults depend on, and the rule that reads them."""

import json
from pathlib import Path
from typing import Any, Literal, NamedTuple
from zipfile import BadZipFile

import numpy as np

from supergat.core.cache import remembered
from supergat.core.examples import Kind
from supergat.core.files import dataset_file
from supergat.core.graph import Graph
from supergat.core.split import SCORED_PARTS, TRAIN

# The paper's heavy regularisation suits few labels: at most so many for each class, where a
# measurement counts as one, and under this share of the examples. docs/results.md has the figures.
FEW_LABELS = 30
FEW_SHARE = 0.25
# The datasets that ship with the package, where they are not nodes that accuracy judges.
_BUILT_IN_KINDS: dict[str, Kind] = {
    "drugs": "marks",
    "solubility": "graphs",
    "log-solubility": "graphs",
}
_BUILT_IN_MEASUREMENTS = ("log-solubility",)
Recipe = Literal["few labels", "many labels"]


class Described(NamedTuple):
    """All that defaults depend on. Its own defaults are what runs before format 4 had."""

    name: str
    kind: Kind
    recipe: Recipe = "few labels"
    metric: str = "accuracy"


Dataset = str | Graph | Described


def built_in_kind(name: str) -> Kind:
    return _BUILT_IN_KINDS.get(name, "nodes")


def _built_in(name: str) -> Described:
    if name in _BUILT_IN_MEASUREMENTS:
        return Described(name, built_in_kind(name), "many labels", "rmse")
    return Described(name, built_in_kind(name))


class _Facts(NamedTuple):
    """What the rule reads of a dataset."""

    name: str
    kind: Kind
    num_classes: int  # 0 for a measurement
    num_features: int
    labels: np.ndarray  # [example]
    split: np.ndarray  # [example]


def _recipe(facts: _Facts) -> Recipe:
    """Apply the rule for few and many labels."""
    training = (facts.split == TRAIN).sum()
    if training > FEW_LABELS * max(facts.num_classes, 1):
        return "many labels"
    # A graph without features gets a column for each node, which a free network learns by heart.
    has_features = facts.kind != "nodes" or facts.num_features != len(facts.split)
    if has_features and training >= FEW_SHARE * len(facts.split):
        return "many labels"
    return "few labels"


def _metric(facts: _Facts) -> str:
    """Name the metric that suits what is predicted."""
    if not facts.num_classes:
        return "rmse"
    # ROC AUC needs both classes in every part.
    can_rank = facts.num_classes == 2 and all(
        np.unique(facts.labels[facts.split == part]).size == 2 for part in SCORED_PARTS
    )
    return "roc_auc" if can_rank else "accuracy"


def _described(facts: _Facts) -> Described:
    return Described(facts.name, facts.kind, _recipe(facts), _metric(facts))


def _facts_of_graph(graph: Graph) -> _Facts:
    # A recording without labels has no classes, and yet is no measurement.
    num_classes = max(graph.num_classes, 1) if graph.measurements is None else 0
    task = graph.task
    return _Facts(graph.name, graph.kind, num_classes, graph.num_features, task.labels, task.split)


@remembered
def _described_file(name: str, path: Path, version: tuple[int, ...]) -> Described:
    """Describe a stored dataset. The other arguments only tell the cache when to read it again."""
    return _described(_facts_of_file(name))


def _facts_of_file(name: str) -> _Facts:
    """Read a stored dataset's header and its few small arrays."""
    with np.load(dataset_file(name), allow_pickle=False) as arrays:
        kind: Kind = "nodes"
        examples: Any = slice(None)
        if "collection_starts" in arrays:
            kind = "marks" if "collection_marks" in arrays else "graphs"
            examples = arrays["collection_starts"][:-1]
        header = json.loads(arrays["header"].tobytes())
        return _Facts(
            name,
            kind,
            num_classes=len(header["class_names"]),
            num_features=arrays["feature_shape"][1],
            labels=arrays["labels"][examples],
            split=arrays["splits"][0, examples],
        )


def described(dataset: Dataset) -> Described:
    """Return what a dataset's defaults depend on, without loading its features or edges."""
    if isinstance(dataset, Described):
        return dataset
    if isinstance(dataset, Graph):
        return _described(_facts_of_graph(dataset))
    try:
        path = dataset_file(dataset)
        status = path.stat()
        return _described_file(dataset, path, (status.st_ino, status.st_mtime_ns))
    except (OSError, ValueError, LookupError, EOFError, BadZipFile):  # it is not a user's
        return _built_in(dataset)
