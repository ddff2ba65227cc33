"""One PyG Data as the graph of a recording.

Unlike an import it needs neither labels nor a split, and its features are not kept. Direction stays
with each layer's own edges.
"""

from collections import Counter
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError, RecordingError, SuperGATError
from supergat.core.graph import Graph, build_graph
from supergat.core.split import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.importing.choices import Log
from supergat.data.importing.mapping.arrays import (
    direction_notes,
    names_for,
    node_mask,
    recorded_labels,
)
from supergat.data.importing.mapping.labels import Classes, Labels
from supergat.data.importing.read.arrays import GraphArrays, as_array, read_pyg

NAME = "your-graph"
TITLE = "Your graph"


class Masks(NamedTuple):
    """The three masks by node as the user has them, so they may overlap."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def _labels(given: GraphArrays, notes: list[str]) -> Labels:
    """Return the classes or measurements. Labels that cannot be used are left out with a note."""
    unlabelled = Classes(np.full(given.nodes, -1))
    if given.labels is None:
        return unlabelled
    try:
        return recorded_labels(given)
    except SuperGATError as error:
        first_sentence = str(error).partition(". ")[0].rstrip(".")
        notes.append(f"The labels are left out. {first_sentence}.")
        return unlabelled


def chosen_split(count: int, number: int | None) -> int:
    """Return which of so many splits to use. The user must say so if there are several."""
    if count > 1 and number is None:
        raise RecordingError(
            f"The data holds {count} splits. Say which one the models were trained on, with "
            f"split_number= from 0 to {count - 1}."
        )
    if number not in (None, *range(count)):
        raise RecordingError(f"There is no split {number!r}: the data holds {count}, from 0 up.")
    return int(number or 0)


def _stored_masks(given: GraphArrays) -> list[np.ndarray]:
    """Return the training, validation and test masks, each as [split, node]."""
    empty = np.zeros((1, given.nodes), bool)
    masks = [
        empty if values is None else node_mask(values, given.nodes, part)
        for part, values in given.masks.items()
    ]
    if len({len(mask) for mask in masks} - {1}) > 1:
        raise DataError("They hold different numbers of splits.")
    return list(np.broadcast_arrays(*masks))


def _masks(
    given: GraphArrays, labels: np.ndarray, number: int | None, notes: list[str]
) -> tuple[Masks, str]:
    """Return the masks of one split, and what to call it."""
    empty = np.zeros(given.nodes, bool)
    unsplit = Masks(empty, empty, empty), "No split"
    if given.masks["train"] is None and given.masks["test"] is None:
        return unsplit
    try:
        stored = _stored_masks(given)
    except DataError as error:
        notes.append(f"The masks are left out. {error}")
        return unsplit
    count = len(stored[0])
    number = chosen_split(count, number)
    train, validation, test = (mask[number] for mask in stored)
    if given.masks["test"] is None:
        seen = train | validation
        test = ~seen & np.isin(labels, labels[seen])
        title = "No test mask, so the labelled nodes outside the other masks are tested"
    elif count > 1:
        title = f"Split {number} that came with the graph"
    else:
        title = "The split that came with the graph"
    return Masks(train, validation, test), title


def _with_flat_names(data: Any) -> Any:
    """Return a copy of a Batch in which the lists of names of its graphs are joined into one."""
    data = copy(data)
    for key in ("node_names", "names", "name", "class_names"):
        lists = getattr(data, key, None)
        if not (isinstance(lists, list) and lists and np.ndim(lists[0]) == 1):
            continue
        if key == "class_names":
            data[key] = lists[0]
        else:
            data[key] = [name for names in lists for name in names]
    return data


def _ids_and_names(data: Any, given: GraphArrays) -> tuple[list[str], list[str]]:
    """Return the nodes' ids and names. Either is empty if the data does not give it."""
    if getattr(data, "n_id", None) is None:
        return [], names_for(given.node_names, given.nodes)[: given.nodes]

    # A sampled subgraph goes by its nodes' numbers in the whole graph, which may repeat.
    numbers = as_array(data.n_id).tolist()
    times = Counter[int]()
    ids = []
    for number in numbers:
        times[number] += 1
        ids.append(f"{number} ({times[number]})" if times[number] > 1 else str(number))
    names = names_for(given.node_names, 1)  # however many there are
    if len(names) == given.nodes:
        return ids, names
    if len(names) > max(numbers):  # they are still the whole graph's
        return ids, [names[number] for number in numbers]
    return ids, []


def _arrays_of(data: Any, notes: list[str]) -> GraphArrays:
    """Read a Data that has nodes, and refuse anything else."""
    what = type(data).__name__
    if hasattr(data, "num_nodes"):
        given = read_pyg(_with_flat_names(data), Log(notes=notes))
        if given.nodes:
            return given
        what = f"an empty {what}"
    raise RecordingError(
        "`data` must be a PyG Data with nodes, a list, dataset or loader of them, a supergat "
        f"Graph or a dataset's name, not {what}."
    )


def graph_from_pyg(data: Any, split_number: int | None, notes: list[str]) -> tuple[Graph, Masks]:
    """Return a Data's graph and its masks. What could not be used is added to `notes`."""
    given = _arrays_of(data, notes)
    limits.require_graph_size(given.nodes)
    labels = _labels(given, notes)
    masks, split_note = _masks(given, labels.strata, split_number, notes)
    if "batch_size" in data and "n_id" in data:  # the other nodes lack some of their neighbours
        is_seed = np.arange(given.nodes) < int(data.batch_size)
        masks = Masks(masks.train, masks.validation & is_seed, masks.test & is_seed)
        split_note += f"; only the batch's {is_seed.sum():,} seed nodes are scored"
    ids, names = _ids_and_names(data, given)
    in_parts = [masks.train, masks.test, masks.validation]
    split = np.select(in_parts, [TRAIN, TEST, VALIDATION], UNUSED)
    graph = build_graph(
        NAME,
        sparse.csr_array((given.nodes, 0)),
        given.pairs,
        splits=split,
        title=TITLE,
        node_ids=ids,
        node_names=names,
        split_note=split_note,
        notes=tuple(direction_notes(given.pairs)),
        **labels.by_node(),
    )
    return graph, masks
