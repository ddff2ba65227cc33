"""Seeded splits into training, validation and test nodes."""

import numpy as np

from supergat.core.errors import DataError, SpecError
from supergat.core.graph import Graph
from supergat.core.task import SPLIT_NAMES, TEST, TRAIN, UNUSED, VALIDATION
from supergat.runs.spec import RunSpec

PER_CLASS, VALIDATION_NODES, TEST_NODES = 20, 500, 1000


def _shuffled(nodes: np.ndarray, seed: int) -> np.ndarray:
    # RandomState's stream is frozen across NumPy releases; Generator's is not.
    return np.random.RandomState(seed).permutation(nodes)


def planetoid_split(labels: np.ndarray, seed: int) -> np.ndarray:
    """20 training nodes a class, then 500 validation and 1,000 test nodes from the rest."""
    split = np.full(len(labels), UNUSED, np.int8)
    order = _shuffled(np.flatnonzero(labels >= 0), seed)
    for label in np.unique(labels[order]):
        split[order[labels[order] == label][:PER_CLASS]] = TRAIN
    rest = order[split[order] == UNUSED]
    split[rest[:VALIDATION_NODES]] = VALIDATION
    split[rest[VALIDATION_NODES : VALIDATION_NODES + TEST_NODES]] = TEST
    return split


def stratified_split(labels: np.ndarray, seed: int) -> np.ndarray:
    """40 / 20 / 40% of each class. A class's first node trains and its second is tested."""
    split = np.full(len(labels), UNUSED, np.int8)
    order = _shuffled(np.flatnonzero(labels >= 0), seed)
    turns = np.array([TRAIN, TEST, VALIDATION, TRAIN, TEST], np.int8)
    for label in np.unique(labels[order]):
        members = order[labels[order] == label]
        split[members] = np.resize(turns, len(members))
    return split


def random_split(labels: np.ndarray, seed: int) -> tuple[np.ndarray, str]:
    """The citation benchmarks' proportions where the graph is large enough, and a description."""
    sizes = np.unique(labels[labels >= 0], return_counts=True)[1]
    needed = PER_CLASS * len(sizes) + VALIDATION_NODES + TEST_NODES
    if sizes.sum() >= needed and sizes.min() >= 2 * PER_CLASS:
        note = f"Random split (seed {seed}): 20 a class / 500 / 1,000, not a public split"
        return planetoid_split(labels, seed), note
    return stratified_split(
        labels, seed
    ), f"Random split (seed {seed}): 40 / 20 / 40% of each class"


def split_from_masks(train: np.ndarray, validation: np.ndarray, test: np.ndarray) -> np.ndarray:
    masks = np.stack([train, validation, test]).astype(bool)
    if overlap := int((masks.sum(axis=0) > 1).sum()):
        raise DataError(f"The split puts {overlap:,} nodes in more than one of its three parts.")
    return (masks[0] * TRAIN + masks[1] * VALIDATION + masks[2] * TEST).astype(np.int8)


def with_validation(split: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Validation nodes for a split that has none: labelled nodes that it leaves unused, and if
    those are too few, every fourth training node of each class. Test nodes stay as they are."""
    split = split.copy()
    training = _shuffled(np.flatnonzero((split == TRAIN) & (labels >= 0)), seed=0)
    spare = _shuffled(np.flatnonzero((split == UNUSED) & (labels >= 0)), seed=0)
    split[spare[:VALIDATION_NODES]] = VALIDATION
    if len(spare) < min(VALIDATION_NODES, len(training) / 4):
        for label in np.unique(labels[training]):
            split[training[labels[training] == label][1::4]] = VALIDATION
    return split


def require_trainable(graph: Graph) -> None:
    for part in (TRAIN, VALIDATION, TEST):
        if not (graph.split == part).any():
            raise DataError(
                f"The split has no labelled {SPLIT_NAMES[part]} nodes. Training needs some in each "
                "part; a random split needs a class with at least three nodes."
            )


def apply_split(graph: Graph, spec: RunSpec) -> Graph:
    """The graph with the one split that the spec asks for."""
    number, stored = spec.split_number, len(graph.splits)
    if spec.split == "random":
        graph = graph.with_split(*random_split(graph.labels, number))
    elif number >= stored:
        raise SpecError(f"{graph.title} stores splits 0 to {stored - 1}; there is no {number}.")
    elif stored > 1:
        graph = graph.with_split(
            graph.splits[number], f"Stored split {number} (of 0 to {stored - 1})"
        )
    require_trainable(graph)
    return graph
