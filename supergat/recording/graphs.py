"""The graph of a recording. Unlike an import it needs neither labels nor a split, and its features
are not kept. Direction stays with each layer's own edges."""

from typing import Any

import numpy as np
from scipy import sparse

from supergat import limits
from supergat.data.importers import from_arrays
from supergat.data.importers.from_arrays import PARTS, attribute, mask_names
from supergat.data.splits import split_from_masks
from supergat.errors import DataError, RecordingError, SuperGATError
from supergat.graph import TEST, TRAIN, UNUSED, Graph, build_graph

NAME, TITLE = "your-graph", "Your graph"


def _labels(data: Any, nodes: int, notes: list[str]) -> np.ndarray:
    """Whole numbers keep their values, since they are the columns of the model's output."""
    if (values := attribute(data, "y")) is None:
        return np.full(nodes, -1)
    try:
        values = np.atleast_1d(values)
        from_arrays.require_node_labels(len(values), nodes, getattr(data, "num_graphs", 1))
        labels, classes = from_arrays.class_labels(values)
        if classes.dtype.kind in "iu" and classes.min(initial=0) >= 0:
            labels = np.append(classes, -1).astype(int)[labels]
        limits.require_at_most(labels.max() + 1, limits.CLASSES, "classes", "")
    except SuperGATError as error:
        notes.append(f"The labels are left out. {str(error).partition('. ')[0].rstrip('.')}.")
        return np.full(nodes, -1)
    return labels


def _split(data: Any, nodes: int, notes: list[str]) -> tuple[np.ndarray, str]:
    given = {part: attribute(data, *mask_names(part)) for part in PARTS}
    unsplit = np.full(nodes, UNUSED), "No split"
    if given["train"] is None and given["test"] is None:
        return unsplit
    try:
        train, validation, test = (
            np.zeros(nodes, bool) if x is None else from_arrays.node_mask(x, nodes, part)[0]
            for part, x in given.items()
        )
        if given["test"] is None:
            note = "No test mask, so the labelled nodes outside the other masks are tested"
            return split_from_masks(train, validation, ~(train | validation)), note
        several = given["test"].ndim > 1 and min(given["test"].shape) > 1
        note = f"The {'first ' if several else ''}split that came with the graph"
        return split_from_masks(train, validation, test), note
    except DataError as error:
        notes.append(f"The masks are left out. {error}")
        return unsplit


def _names(data: Any, *attributes: str) -> list[list[str]]:
    found = (attribute(data, name) for name in attributes)
    return [x.astype(str).tolist() for x in found if x is not None and x.ndim == 1]


def graph_of(data: Any) -> tuple[Graph, list[str]]:
    """With notes on what could not be used."""
    from_arrays.require_homogeneous(data)
    if not (nodes := getattr(data, "num_nodes", None)):
        raise RecordingError(
            "`data` must be a PyG Data with nodes, a supergat Graph or a dataset's name, not "
            f"{'an empty ' if hasattr(data, 'num_nodes') else ''}{type(data).__name__}."
        )
    limits.require_graph_size(nodes)
    index = attribute(data, "edge_index")
    if index is not None and (index.ndim != 2 or len(index) != 2):
        raise DataError(f"data.edge_index has shape {index.shape}, not (2, edges).")
    notes: list[str] = []
    labels = _labels(data, nodes, notes)
    split, split_note = _split(data, nodes, notes)
    node_names = [x for x in _names(data, "node_names", "names", "name") if len(x) == nodes]
    class_names = [x for x in _names(data, "class_names") if len(x) > labels.max() >= 0]
    graph = build_graph(
        NAME,
        sparse.csr_array((nodes, 0)),
        np.empty((0, 2), int) if index is None else index.T,
        labels,
        split,
        title=TITLE,
        node_names=next(iter(node_names), ()),
        class_names=next(iter(class_names), ()),
        split_note=split_note,
    )
    return graph, notes


def compared_with(given: Graph, trained: Graph) -> list[str]:
    """Refuses another graph, and notes what would make a comparison on this one unfair."""
    refusal = f"`beside` is a run on another graph, {trained.title}:"
    if (given.num_nodes, given.num_edges) != (trained.num_nodes, trained.num_edges):
        raise RecordingError(
            f"{refusal} it has {trained.num_nodes:,} nodes and {trained.num_edges:,} edges, and "
            f"`data` has {given.num_nodes:,} and {given.num_edges:,}."
        )
    if not np.array_equal(given.edges, trained.edges):
        raise RecordingError(f"{refusal} its edges join other nodes, or they are numbered apart.")
    known = (given.labels >= 0) & (trained.labels >= 0)
    ranks = [np.unique(x.labels[known], return_inverse=True)[1] for x in (given, trained)]
    if differing := int((ranks[0] != ranks[1]).sum()):
        raise RecordingError(f"{refusal} {differing:,} of its nodes have another class.")
    if seen := int(((given.split == TRAIN) & (trained.split == TEST)).sum()):
        return [
            f"{seen:,} of this run's test nodes are in the recorded data's training mask, which "
            "flatters a recorded model's accuracy."
        ]
    return []
