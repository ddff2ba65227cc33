"""The few facts about a dataset that its defaults depend on, and the rule that reads them."""

from typing import Any, Literal, NamedTuple
from zipfile import BadZipFile

import numpy as np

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


def _from_labels(
    name: str, kind: Kind, labels: np.ndarray | None, split: np.ndarray, num_features: int
) -> Described:
    """Apply the rule to each example's class and part. `labels` is None for a measurement."""
    classes = 1 if labels is None else max(labels.max(initial=0) + 1, 1)
    training = (split == TRAIN).sum()
    # A graph without features gets a column for each node, which a free network learns by heart.
    has_features = kind != "nodes" or num_features != len(split)
    is_well_covered = has_features and training >= FEW_SHARE * len(split)
    has_few = training <= FEW_LABELS * classes and not is_well_covered
    recipe: Recipe = "few labels" if has_few else "many labels"
    if labels is None:
        return Described(name, kind, recipe, "rmse")
    # ROC AUC needs both classes in every part.
    can_rank = classes == 2 and all(
        np.unique(labels[split == part]).size == 2 for part in SCORED_PARTS
    )
    return Described(name, kind, recipe, "roc_auc" if can_rank else "accuracy")


def _from_arrays(name: str, arrays: Any) -> Described:
    """Describe a stored dataset from its few small arrays."""
    kind: Kind = "nodes"
    examples: Any = slice(None)
    if "collection_starts" in arrays:
        kind = "marks" if "collection_marks" in arrays else "graphs"
        examples = arrays["collection_starts"][:-1]
    labels = None if "measurements" in arrays else arrays["labels"][examples]
    _, num_features = arrays["feature_shape"]
    return _from_labels(name, kind, labels, arrays["splits"][0, examples], num_features)


def described(dataset: Dataset) -> Described:
    """Return what a dataset's defaults depend on, without loading its features or edges."""
    if isinstance(dataset, Described):
        return dataset
    if isinstance(dataset, Graph):
        labels = dataset.task.labels if dataset.measurements is None else None
        split = dataset.task.split
        return _from_labels(dataset.name, dataset.kind, labels, split, dataset.num_features)
    try:
        with np.load(dataset_file(dataset), allow_pickle=False) as arrays:
            return _from_arrays(dataset, arrays)
    except (OSError, ValueError, LookupError, EOFError, BadZipFile):  # it is not a user's
        if dataset in _BUILT_IN_MEASUREMENTS:
            return Described(dataset, built_in_kind(dataset), "many labels", "rmse")
        return Described(dataset, built_in_kind(dataset))
