"""The graph of a recording. Unlike an import it needs neither labels nor a split, and its features
are not kept. Direction stays with each layer's own edges."""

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
from supergat.data.importing.read.arrays import GraphArrays, read_pyg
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


def _masks(given: dict[str, Any], nodes: int, notes: list[str]) -> tuple[Masks, str]:
    """With what to call the split."""
    none = np.zeros(nodes, bool)
    unsplit = Masks(none, none, none), "No split"
    if given["train"] is None and given["test"] is None:
        return unsplit
    try:
        train, validation, test = (
            none if x is None else node_mask(x, nodes, part)[0] for part, x in given.items()
        )
    except DataError as error:
        notes.append(f"The masks are left out. {error}")
        return unsplit
    if several := any(x is not None and x.ndim > 1 and min(x.shape) > 1 for x in given.values()):
        notes.append("The masks hold several splits, and the first is used.")
    if given["test"] is None:
        note = "No test mask, so the labelled nodes outside the other masks are tested"
        return Masks(train, validation, ~(train | validation)), note
    note = f"The {'first ' if several else ''}split that came with the graph"
    return Masks(train, validation, test), note


def _from_pyg(data: Any, notes: list[str]) -> tuple[Graph, Masks]:
    given = read_pyg(data, Log(notes=notes)) if hasattr(data, "num_nodes") else None
    if not given or not given.nodes:
        raise RecordingError(
            "`data` must be a PyG Data with nodes, a supergat Graph or a dataset's name, not "
            f"{'an empty ' if given else ''}{type(data).__name__}."
        )
    limits.require_graph_size(given.nodes)
    labels = _labels(given, notes)
    masks, split_note = _masks(given.masks, given.nodes, notes)
    graph = build_graph(
        NAME,
        sparse.csr_array((given.nodes, 0)),
        given.pairs,
        labels,
        np.select([masks.test, masks.train, masks.validation], [TEST, TRAIN, VALIDATION], UNUSED),
        title=TITLE,
        node_names=names_for(given.node_names, given.nodes)[: given.nodes],
        class_names=names_for(given.class_names, labels.max() + 1),
        split_note=split_note,
        notes=tuple(direction_notes(given.pairs)),
    )
    return graph, masks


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
    known = (given.labels >= 0) & (other.labels >= 0)
    ranks = [np.unique(x.labels[known], return_inverse=True)[1] for x in (given, other)]
    if differing := int((ranks[0] != ranks[1]).sum()):
        raise RecordingError(f"{refusal} {differing:,} of its nodes have another class.")


def _leak(masks: Masks, graph: Graph) -> list[str]:
    for mask, part, condition in (
        (masks.train, "training", ""),
        (masks.validation, "validation", " if it was chosen on them"),
    ):
        if seen := int((mask & (graph.split == TEST)).sum()):
            return [
                f"{seen:,} of this run's test nodes are in the recorded data's {part} mask, which "
                f"flatters a recorded model's accuracy{condition}."
            ]
    return []


def graph_for(data: Any, beside: Run | None) -> tuple[Graph, list[str]]:
    """From a PyG Data or a Graph, with notes on what could not be used and on what is unfair."""
    notes: list[str] = []
    if isinstance(data, Graph):
        graph, masks = data, Masks(*(data.split == x for x in (TRAIN, VALIDATION, TEST)))
    else:
        graph, masks = _from_pyg(data, notes)
    if beside:
        _require_same(graph, beside)
        unused = len(graph.nodes_in(TEST)) and not len(beside.graph.nodes_in(TEST))
        note = "The data's labels and masks are not used: the run beside it has no test nodes."
        graph, notes = beside.graph, [note] if unused else []
    return graph, [*notes, *_leak(masks, graph)]
