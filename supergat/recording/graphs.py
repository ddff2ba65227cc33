"""The graph of a recording. Unlike an import it needs neither labels nor a split, and its features
are not kept. Direction stays with each layer's own edges."""

from collections import Counter
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError, RecordingError, SuperGATError
from supergat.core.graph import Graph, build_graph
from supergat.core.task import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.importing.choices import Log
from supergat.data.importing.mapping.arrays import (
    class_labels,
    direction_notes,
    names_for,
    node_mask,
)
from supergat.data.importing.mapping.by_graph import NUMBERED
from supergat.data.importing.mapping.collection import collection_from_pyg
from supergat.data.importing.read.arrays import GraphArrays, as_array, read_pyg
from supergat.data.importing.read.graph_sets import listed_graphs
from supergat.runs.pyg import as_one
from supergat.runs.run import Run

NAME, TITLE = "your-graph", "Your graph"


class Masks(NamedTuple):
    """As the user has them, so they may overlap."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def _labels(given: GraphArrays, notes: list[str]) -> np.ndarray:
    """Whole numbers keep their values, since they are the columns of the model's output."""
    if given.labels is None:
        return np.full(given.nodes, -1)
    try:
        labels, classes = class_labels(given)
        if classes.dtype.kind in "iu" and classes.min(initial=0) >= 0:
            labels = np.append(classes, -1).astype(int)[labels]
        limits.require_at_most(labels.max() + 1, limits.CLASSES, "classes", "")
    except SuperGATError as error:
        notes.append(f"The labels are left out. {str(error).partition('. ')[0].rstrip('.')}.")
        return np.full(given.nodes, -1)
    return labels


def _split_number(count: int, number: int | None) -> int:
    if count > 1 and number is None:
        raise RecordingError(
            f"The data holds {count} splits. Say which one the models were trained on, with "
            f"split_number= from 0 to {count - 1}."
        )
    if number not in (None, *range(count)):
        raise RecordingError(f"There is no split {number!r}: the data holds {count}, from 0 up.")
    return int(number or 0)


def _masks(
    given: GraphArrays, labels: np.ndarray, number: int | None, notes: list[str]
) -> tuple[Masks, str]:
    """With what to call the split."""
    none = np.zeros((1, given.nodes), bool)
    unsplit = Masks(none[0], none[0], none[0]), "No split"
    if given.masks["train"] is None and given.masks["test"] is None:
        return unsplit
    try:
        parts = [
            none if x is None else node_mask(x, given.nodes, n) for n, x in given.masks.items()
        ]
        if len({len(x) for x in parts} - {1}) > 1:
            raise DataError("They hold different numbers of splits.")
    except DataError as error:
        notes.append(f"The masks are left out. {error}")
        return unsplit
    number = _split_number(count := max(map(len, parts)), number)
    train, validation, test = (x[number] for x in np.broadcast_arrays(*parts))
    if given.masks["test"] is None:
        note = "No test mask, so the labelled nodes outside the other masks are tested"
        seen = train | validation
        return Masks(train, validation, ~seen & np.isin(labels, labels[seen])), note
    note = f"{f'Split {number}' if count > 1 else 'The split'} that came with the graph"
    return Masks(train, validation, test), note


def _with_flat_names(data: Any) -> Any:
    """A Batch has a list of names for each of its graphs."""
    data = copy(data)
    for key in ("node_names", "names", "name", "class_names"):
        names = getattr(data, key, None)
        if isinstance(names, list) and names and np.ndim(names[0]) == 1:
            data[key] = names[0] if key == "class_names" else [x for own in names for x in own]
    return data


def _ids_and_names(data: Any, given: GraphArrays) -> tuple[list[str], list[str]]:
    """A sampled subgraph goes by its nodes' numbers in the whole graph, which may repeat."""
    if getattr(data, "n_id", None) is None:
        return [], names_for(given.node_names, given.nodes)[: given.nodes]
    numbers, seen, ids = as_array(data.n_id).tolist(), Counter[int](), []
    for number in numbers:
        seen[number] += 1
        ids.append(f"{number} ({seen[number]})" if seen[number] > 1 else str(number))
    if len(names := names_for(given.node_names, 1)) != given.nodes:  # still the whole graph's
        names = [names[number] for number in numbers] if len(names) > max(numbers) else []
    return ids, names


def _from_pyg(data: Any, split_number: int | None, notes: list[str]) -> tuple[Graph, Masks]:
    is_data = hasattr(data, "num_nodes")
    given = read_pyg(_with_flat_names(data), Log(notes=notes)) if is_data else None
    if not given or not given.nodes:
        raise RecordingError(
            "`data` must be a PyG Data with nodes, a list, dataset or loader of them, a supergat "
            f"Graph or a dataset's name, not {'an empty ' if given else ''}{type(data).__name__}."
        )
    limits.require_graph_size(given.nodes)
    labels = _labels(given, notes)
    masks, split_note = _masks(given, labels, split_number, notes)
    if "batch_size" in data and "n_id" in data:  # the others lack some of their neighbours
        first = np.arange(given.nodes) < int(data.batch_size)
        masks = Masks(masks.train, masks.validation & first, masks.test & first)
        split_note += f"; only the batch's {first.sum():,} seed nodes are scored"
    ids, names = _ids_and_names(data, given)
    graph = build_graph(
        NAME,
        sparse.csr_array((given.nodes, 0)),
        given.pairs,
        labels,
        np.select([masks.train, masks.test, masks.validation], [TRAIN, TEST, VALIDATION], UNUSED),
        title=TITLE,
        node_ids=ids,
        node_names=names,
        class_names=names_for(given.class_names, labels.max() + 1),
        split_note=split_note,
        notes=tuple(direction_notes(given.pairs)),
    )
    return graph, masks


def read(data: Any) -> tuple[Any, Any, list[str]]:
    """What a module is given, what the run's graph is made from, and notes. Several graphs are a
    collection, in their dataset's order, unless their nodes have the labels."""
    graphs = listed_graphs(data)
    if not graphs and hasattr(data, "to_data_list") and "ptr" in data and "y" not in data:
        graphs = data.to_data_list()
    if not graphs:
        return data, data, []
    whole = data if hasattr(data, "to_data_list") else as_one(graphs)
    if "y" in whole and len(whole.y) == whole.num_nodes > len(graphs):
        return whole, whole, []
    graph = collection_from_pyg(NAME, graphs, recorded=True)
    notes = [note for note in graph.notes if note not in graph.changes and NUMBERED not in note]
    return whole, replace(graph, title=f"Your {graph.graphs.unit}s"), notes


def _require_same(given: Graph, beside: Run) -> None:
    other = beside.graph
    refusal = f"`beside` is a run on another graph, {other.title}:"
    makes_edges = not given.num_edges and not beside.trained  # each model its own, from points
    if given.num_nodes != other.num_nodes or (
        given.num_edges != other.num_edges and not makes_edges
    ):
        raise RecordingError(
            f"{refusal} it has {other.num_nodes:,} nodes and {other.num_edges:,} edges, and "
            f"`data` has {given.num_nodes:,} and {given.num_edges:,}."
        )
    if not makes_edges and not np.array_equal(given.edges, other.edges):
        raise RecordingError(f"{refusal} its edges join other nodes, or they are numbered apart.")
    if (
        len({x.collection and x.collection.starts.astype(int).tobytes() for x in (given, other)})
        > 1
    ):
        raise RecordingError(f"{refusal} its nodes do not make up the same list of graphs.")
    known = (given.task.labels >= 0) & (other.task.labels >= 0)
    ranks = [np.unique(x.task.labels[known], return_inverse=True)[1] for x in (given, other)]
    if differing := int((ranks[0] != ranks[1]).sum()):
        raise RecordingError(
            f"{refusal} {differing:,} of its {other.task.unit}s have another class."
        )


def graph_for(
    data: Any, beside: Run | None, split_number: int | None
) -> tuple[Graph, Graph, list[str]]:
    """From a PyG Data or a Graph: the run's graph, the same without the test nodes that the
    recorded models were trained on, and notes on what could not be used or is unfair."""
    notes: list[str] = []
    if isinstance(data, Graph):
        graph, number = data, _split_number(len(data.splits), split_number)
        if len(data.splits) > 1:
            graph = data.with_split(data.splits[number], f"Stored split {number}")
        masks = Masks(*(graph.split == x for x in (TRAIN, VALIDATION, TEST)))
    else:
        graph, masks = _from_pyg(data, split_number, notes)
    changes, tested = graph.changes, masks.test & (graph.labels >= 0)
    if beside:
        _require_same(graph, beside)
        unused = len(graph.nodes_in(TEST)) and not len(beside.graph.nodes_in(TEST))
        note = "The data's labels and masks are not used: the run beside it has no test nodes."
        graph, notes, tested = beside.graph, [note] if unused else [], beside.graph.split == TEST
    unit, one_each = graph.task.unit, graph.collection.starts[:-1] if graph.collection else ...
    if leaked := int((tested & masks.train)[one_each].sum()):
        notes.append(
            f"{leaked:,} of the {tested[one_each].sum():,} test {unit}s are in the recorded data's "
            "training mask, and are left out of a recorded model's accuracy."
        )
    if chosen_on := int((tested & masks.validation & ~masks.train)[one_each].sum()):
        notes.append(
            f"{chosen_on:,} of this run's test {unit}s are in the recorded data's validation "
            "mask, which flatters a recorded model's accuracy if it was chosen on them."
        )
    scored = graph
    if leaked and beside:
        scored = graph.with_split(np.where(tested & masks.train, TRAIN, graph.split), "")
    return graph, scored, [*notes, *changes]
