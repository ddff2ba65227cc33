"""The graph of a recording. Unlike an import it needs neither labels nor a split, and its features
are not kept. Direction stays with each layer's own edges."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError, RecordingError, SuperGATError
from supergat.core.graph import Graph, build_graph
from supergat.core.task import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.importers import from_arrays
from supergat.data.importers.from_arrays import PARTS, attribute, mask_names
from supergat.runs.run import Run

NAME, TITLE = "your-graph", "Your graph"


class Masks(NamedTuple):
    """As the user has them, so they may overlap."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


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


def _masks(data: Any, nodes: int, notes: list[str]) -> tuple[Masks, str]:
    """With what to call the split."""
    given = {part: attribute(data, *mask_names(part)) for part in PARTS}
    none = np.zeros(nodes, bool)
    unsplit = Masks(none, none, none), "No split"
    if given["train"] is None and given["test"] is None:
        return unsplit
    try:
        train, validation, test = (
            none if x is None else from_arrays.node_mask(x, nodes, part)[0]
            for part, x in given.items()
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


def _names(data: Any, *attributes: str) -> list[list[str]]:
    found = (attribute(data, name) for name in attributes)
    return [x.astype(str).tolist() for x in found if x is not None and x.ndim == 1]


def _edges(data: Any) -> np.ndarray:
    """[edge, 2]"""
    index = attribute(data, "edge_index")
    if index is None and hasattr(data, "adj_t"):
        from torch_geometric.utils import to_edge_index  # arrays need no torch

        index = from_arrays.as_array(to_edge_index(data.adj_t)[0])
    if index is not None and (index.ndim != 2 or len(index) != 2):
        raise DataError(f"data.edge_index has shape {index.shape}, not (2, edges).")
    return np.empty((0, 2), int) if index is None else index.T


def _from_pyg(data: Any, notes: list[str]) -> tuple[Graph, Masks]:
    from_arrays.require_homogeneous(data)
    if not (nodes := getattr(data, "num_nodes", None)):
        raise RecordingError(
            "`data` must be a PyG Data with nodes, a supergat Graph or a dataset's name, not "
            f"{'an empty ' if hasattr(data, 'num_nodes') else ''}{type(data).__name__}."
        )
    limits.require_graph_size(nodes)
    labels = _labels(data, nodes, notes)
    masks, split_note = _masks(data, nodes, notes)
    node_names = [x for x in _names(data, "node_names", "names", "name") if len(x) == nodes]
    class_names = [x for x in _names(data, "class_names") if len(x) > labels.max() >= 0]
    graph = build_graph(
        NAME,
        sparse.csr_array((nodes, 0)),
        _edges(data),
        labels,
        np.select([masks.test, masks.train, masks.validation], [TEST, TRAIN, VALIDATION], UNUSED),
        title=TITLE,
        node_names=next(iter(node_names), ()),
        class_names=next(iter(class_names), ()),
        split_note=split_note,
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
