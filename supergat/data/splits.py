"""Seeded splits into training, validation and test examples."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np

from supergat.core.collection import Collection
from supergat.core.errors import DataError, SpecError
from supergat.core.graph import Graph
from supergat.core.split import SPLIT_NAMES, TEST, TRAIN, UNUSED, VALIDATION
from supergat.runs.spec import RunSpec

PER_CLASS = 20
VALIDATION_NODES = 500
TEST_NODES = 1000
GRAPH_SHARES = {TRAIN: 0.8, VALIDATION: 0.1, TEST: 0.1}
LARGE_SCAFFOLD = 0.1  # of the smaller of the validation and test parts


def _shuffled(nodes: np.ndarray, seed: int) -> np.ndarray:
    # RandomState's stream is frozen across NumPy releases; Generator's is not.
    return np.random.RandomState(seed).permutation(nodes)


def planetoid_split(labels: np.ndarray, seed: int) -> np.ndarray:
    """Draw 20 training nodes a class, then 500 validation and 1,000 test nodes from the rest."""
    split = np.full(len(labels), UNUSED, np.int8)
    order = _shuffled(np.flatnonzero(labels >= 0), seed)
    for label in np.unique(labels[order]):
        split[order[labels[order] == label][:PER_CLASS]] = TRAIN
    rest = order[split[order] == UNUSED]
    split[rest[:VALIDATION_NODES]] = VALIDATION
    split[rest[VALIDATION_NODES : VALIDATION_NODES + TEST_NODES]] = TEST
    return split


def stratified_split(labels: np.ndarray, seed: int) -> np.ndarray:
    """Draw 40 / 20 / 40% of each class. A class's first node trains and its second is tested."""
    split = np.full(len(labels), UNUSED, np.int8)
    order = _shuffled(np.flatnonzero(labels >= 0), seed)
    turns = np.array([TRAIN, TEST, VALIDATION, TRAIN, TEST], np.int8)
    for label in np.unique(labels[order]):
        members = order[labels[order] == label]
        split[members] = np.resize(turns, len(members))
    return split


def shares_in_words(shares: str, strata: np.ndarray) -> str:
    """Say that the shares hold for each class, unless there is a measurement and so no classes."""
    return f"{shares} of each class" if strata.max(initial=0) > 0 else shares


def random_split(strata: np.ndarray, seed: int) -> tuple[np.ndarray, str]:
    """Draw a split of nodes, and describe it. `strata` are the classes, or 0 for a measurement.

    It is that of the citation benchmarks if the graph has classes and is large enough.
    """
    sizes = np.unique(strata[strata >= 0], return_counts=True)[1]
    needed = PER_CLASS * len(sizes) + VALIDATION_NODES + TEST_NODES
    if len(sizes) > 1 and sizes.sum() >= needed and sizes.min() >= 2 * PER_CLASS:
        note = f"Random split (seed {seed}): 20 a class / 500 / 1,000, not a public split"
        return planetoid_split(strata, seed), note
    note = f"Random split (seed {seed}): {shares_in_words('40 / 20 / 40%', strata)}"
    return stratified_split(strata, seed), note


def group_numbers(keys: Iterable[Hashable]) -> np.ndarray:
    """Number the keys in the order in which they first occur, so that equal ones share a number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def _deal_groups(counts: np.ndarray, wanted: np.ndarray, seed: int) -> np.ndarray:
    """Return each group's part, given the [group, class] counts and the [part, class] wanted.

    Groups go, largest first, to the part with the most room, but none takes over half of what a
    smaller part has left.
    """
    room = wanted[:, : counts.shape[1]].astype(float)
    capacity = np.maximum(room, 1e-9)
    is_wanted = room.any(axis=1)
    sizes = counts.sum(axis=1)
    shuffled = _shuffled(np.arange(len(counts)), seed)
    parts = np.empty(len(counts), np.int8)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        free = np.where(is_wanted, room.sum(axis=1), -np.inf)
        fits = (sizes[group] <= np.maximum(free / 2, 1)) | (free == free.max())
        # Room counts as a share of the part, so that all parts fill alike. Free room breaks ties.
        need = room / capacity @ counts[group] + 1e-12 * free
        part = np.where(fits, need, -np.inf).argmax()
        parts[group] = part
        room[part] -= counts[group]
    return parts


def _deal_scaffolds(counts: np.ndarray, wanted: np.ndarray, seed: int) -> np.ndarray:
    """Return each scaffold's part, given the [scaffold, class] counts and [part, class] wanted.

    The small scaffolds are shuffled, and each goes to the smallest part that has room for it. The
    large ones come last, when the validation and test parts are full, and so they train.
    """
    room = wanted[:, : counts.shape[1]].astype(float).round()
    part_sizes = room.sum(axis=1)
    sizes = counts.sum(axis=1)
    largest_small = max(LARGE_SCAFFOLD * part_sizes[[VALIDATION, TEST]].min(), 1)
    shuffled = _shuffled(np.arange(len(counts)), seed)
    order = shuffled[np.argsort(sizes[shuffled].clip(min=largest_small), kind="stable")]
    # A split that trains on a handful, and leaves more unused, must stay as it is meant.
    overflow = UNUSED if part_sizes[UNUSED] > part_sizes[TRAIN] else TRAIN
    to_fill = [part for part in np.argsort(part_sizes, kind="stable") if part != overflow]
    parts = np.full(len(counts), overflow, np.int8)
    for scaffold in order:
        for part in to_fill:
            if (counts[scaffold] <= room[part]).all():
                parts[scaffold] = part
                room[part] -= counts[scaffold]
                break
    for part in GRAPH_SHARES:  # with very few scaffolds, none may have fitted
        crowded = order[np.bincount(parts)[parts[order]] > 1]
        if part not in parts and len(crowded):
            parts[crowded[0]] = part
    return parts


def grouped_split(
    labels: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
    wanted: np.ndarray | None = None,
    deal: Callable[[np.ndarray, np.ndarray, int], np.ndarray] = _deal_groups,
) -> np.ndarray:
    """Draw a split of graphs in which those of one group stay together.

    Args:
        labels: [graph]. Those of -1 stay unused.
        groups: [graph], or None if each graph stands alone.
        seed: Orders the groups of one size.
        wanted: [part, class] counts. By default they are 80 / 10 / 10% of each class.
        deal: Gives each group its part.
    """
    labelled = np.flatnonzero(labels >= 0)
    if groups is None:
        groups = np.arange(len(labels))
    _, group_of = np.unique(groups[labelled], return_inverse=True)
    counts = np.zeros((group_of.max(initial=-1) + 1, labels.max(initial=0) + 1))
    np.add.at(counts, (group_of, labels[labelled]), 1)
    if wanted is None:
        wanted = np.outer([0, *GRAPH_SHARES.values()], counts.sum(axis=0))
    split = np.full(len(labels), UNUSED, np.int8)
    split[labelled] = deal(counts, wanted, seed)[group_of]
    return split


def _stored_counts(graph: Graph) -> np.ndarray | None:
    """Return the [part, class] counts of a collection's own split, or None if a part is empty."""
    strata = graph.task.strata
    count = max(graph.num_classes, 1)
    in_parts = np.array(
        [np.bincount(strata[graph.task.split == part], minlength=count) for part in GRAPH_SHARES]
    )
    if not in_parts.any(axis=1).all():
        return None
    in_all = np.bincount(strata[strata >= 0], minlength=count)
    unused = in_all - in_parts.sum(axis=0)
    return np.vstack([unused, in_parts])


def _split_by_graph(graph: Graph, graphs: Collection, kind: str, seed: int) -> Graph:
    """Draw a random or scaffold split with as many of each class in each part as the stored one."""
    if kind == "scaffold" and graphs.scaffolds is None:
        raise SpecError(f"A scaffold split needs molecules, and {graph.title} holds other graphs.")
    strata = graph.task.strata
    wanted = _stored_counts(graph)
    if kind == "scaffold":
        split = grouped_split(strata, graphs.scaffolds, seed, wanted, _deal_scaffolds)
        remark = ". A molecule without rings counts as a scaffold of its own"
    else:
        split = grouped_split(strata, graphs.duplicates, seed, wanted)
        remark = ""
    sizes = " / ".join(f"{(split == part).sum():,}" for part in GRAPH_SHARES)
    note = f"{kind.title()} split (seed {seed}): {sizes} {graphs.unit}s{remark}"
    return graph.with_split(graphs.spread(split), note)


def split_from_masks(train: np.ndarray, validation: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return each node's part, if no node is in two masks."""
    masks = np.stack([train, validation, test]).astype(bool)
    overlap = int((masks.sum(axis=0) > 1).sum())
    if overlap:
        raise DataError(f"The split puts {overlap:,} nodes in more than one of its three parts.")
    return np.select(list(masks), [TRAIN, VALIDATION, TEST], UNUSED).astype(np.int8)


def with_validation(split: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Add validation nodes to a split that has none, and leave its test nodes as they are.

    They are labelled nodes that it leaves unused and, if those are too few, every fourth training
    node of each class.
    """
    split = split.copy()
    training = _shuffled(np.flatnonzero((split == TRAIN) & (labels >= 0)), seed=0)
    spare = _shuffled(np.flatnonzero((split == UNUSED) & (labels >= 0)), seed=0)
    split[spare[:VALIDATION_NODES]] = VALIDATION
    if len(spare) < min(VALIDATION_NODES, len(training) / 4):
        for label in np.unique(labels[training]):
            split[training[labels[training] == label][1::4]] = VALIDATION
    return split


def require_trainable(graph: Graph) -> None:
    """Raise unless each part of the split has a labelled example."""
    unit = graph.task.unit
    for part in (TRAIN, VALIDATION, TEST):
        if not (graph.split == part).any():
            raise DataError(
                f"The split has no labelled {SPLIT_NAMES[part]} {unit}s. Training needs some in "
                f"each part; a random split needs a class with at least three {unit}s."
            )


def apply_split(graph: Graph, spec: RunSpec) -> Graph:
    """Return the graph with the one split that the spec asks for."""
    number = spec.split_number
    stored = len(graph.splits)
    if graph.collection and spec.split != "stored":
        graph = _split_by_graph(graph, graph.collection, spec.split, number)
    elif spec.split == "scaffold":
        raise SpecError(f"A scaffold split needs molecules, and {graph.title} is one graph.")
    elif spec.split == "random":
        graph = graph.with_split(*random_split(graph.task.strata, number))
    elif number >= stored:
        raise SpecError(f"{graph.title} stores splits 0 to {stored - 1}; there is no {number}.")
    elif stored > 1:
        note = f"Stored split {number} (of 0 to {stored - 1})"
        graph = graph.with_split(graph.splits[number], note)
    require_trainable(graph)
    return graph
