"""Seeded splits into training, validation and test examples."""

from collections.abc import Hashable, Iterable

import numpy as np

from supergat.core.collection import Collection
from supergat.core.errors import DataError, SpecError
from supergat.core.graph import Graph
from supergat.core.task import SPLIT_NAMES, TEST, TRAIN, UNUSED, VALIDATION
from supergat.runs.spec import RunSpec

PER_CLASS, VALIDATION_NODES, TEST_NODES = 20, 500, 1000
GRAPH_SHARES = {TRAIN: 0.8, VALIDATION: 0.1, TEST: 0.1}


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


def group_numbers(keys: Iterable[Hashable]) -> np.ndarray:
    """Equal keys get one number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def grouped_split(
    labels: np.ndarray, groups: np.ndarray | None, seed: int, wanted: np.ndarray | None = None
) -> np.ndarray:
    """[graph]. The graphs of a group stay together. `wanted` is [part, class], and by default
    80 / 10 / 10% of each class. Groups go, largest first, to the part with the most room, but
    none takes over half of what a smaller part has left."""
    known = np.flatnonzero(labels >= 0)
    group = np.unique(known if groups is None else groups[known], return_inverse=True)[1]
    counts = np.zeros((group.max(initial=-1) + 1, labels.max(initial=0) + 1))
    np.add.at(counts, (group, labels[known]), 1)
    if wanted is None:
        wanted = np.outer([0, *GRAPH_SHARES.values()], counts.sum(axis=0))
    room, parts = wanted[:, : counts.shape[1]].astype(float), np.empty(len(counts), np.int8)
    order, sizes = _shuffled(np.arange(len(counts)), seed), counts.sum(axis=1)
    whole, unwanted = np.maximum(room, 1e-9), np.where(room.any(axis=1), 0, np.inf)
    for number in order[np.argsort(-sizes[order], kind="stable")]:
        # Room counts as a share of the part, so that all parts fill alike.
        own, free = counts[number], room.sum(axis=1) - unwanted
        fits = (sizes[number] <= np.maximum(free / 2, 1)) | (free == free.max())
        need = room / whole @ own + 1e-12 * free
        parts[number] = part = np.where(fits, need, -np.inf).argmax()
        room[part] -= own
    split = np.full(len(labels), UNUSED, np.int8)
    split[known] = parts[group]
    return split


def _split_by_graph(graph: Graph, graphs: Collection, kind: str, seed: int) -> Graph:
    """With as many of each class in each part as the dataset's own split has."""
    if kind == "scaffold" and graphs.scaffolds is None:
        raise SpecError(f"A scaffold split needs molecules, and {graph.title} holds other graphs.")
    task, groups = graph.task, graphs.scaffolds if kind == "scaffold" else graphs.duplicates
    own = [np.bincount(task.labels[task.labels >= 0], minlength=graph.num_classes)]
    own += [task.class_counts(part) for part in GRAPH_SHARES]
    own[UNUSED] -= sum(own[TRAIN:])
    wanted = np.array(own) if all(x.any() for x in own[TRAIN:]) else None
    split = grouped_split(task.labels, groups, seed, wanted)
    sizes = " / ".join(f"{(split == part).sum():,}" for part in GRAPH_SHARES)
    note = f"{kind.title()} split (seed {seed}): {sizes} {graphs.unit}s"
    return graph.with_split(graphs.spread(split), note)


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
    unit = graph.task.unit
    for part in (TRAIN, VALIDATION, TEST):
        if not (graph.split == part).any():
            raise DataError(
                f"The split has no labelled {SPLIT_NAMES[part]} {unit}s. Training needs some in "
                f"each part; a random split needs a class with at least three {unit}s."
            )


def apply_split(graph: Graph, spec: RunSpec) -> Graph:
    """The graph with the one split that the spec asks for."""
    number, stored = spec.split_number, len(graph.splits)
    if graph.collection and spec.split != "stored":
        graph = _split_by_graph(graph, graph.collection, spec.split, number)
    elif spec.split == "scaffold":
        raise SpecError(f"A scaffold split needs molecules, and {graph.title} is one graph.")
    elif spec.split == "random":
        graph = graph.with_split(*random_split(graph.labels, number))
    elif number >= stored:
        raise SpecError(f"{graph.title} stores splits 0 to {stored - 1}; there is no {number}.")
    elif stored > 1:
        graph = graph.with_split(
            graph.splits[number], f"Stored split {number} (of 0 to {stored - 1})"
        )
    require_trainable(graph)
    return graph
