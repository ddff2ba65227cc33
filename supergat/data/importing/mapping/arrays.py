"""Labels and splits from arrays."""

from typing import Any

import numpy as np

from supergat.core import limits
from supergat.core.edges import undirected_edges
from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.core.notes import Note, NoteKind
from supergat.data.importing.choices import COMMUNITIES, Columns, Log, OpenQuestion
from supergat.data.importing.mapping import classes, communities
from supergat.data.importing.mapping.assemble import assemble, directed_edges
from supergat.data.importing.mapping.features import array_features
from supergat.data.importing.mapping.labels import Classes, Labels
from supergat.data.importing.mapping.measurements import array_measurements
from supergat.data.importing.read.arrays import GraphArrays, require_label_for_each_node
from supergat.data.splits import split_from_masks


def class_labels(given: GraphArrays) -> tuple[np.ndarray, np.ndarray]:
    """Return labels from 0 without gaps, -1 for negative or NaN, and the value of each label."""
    require_label_for_each_node(given)
    values = given.labels
    if values.ndim == 2 and values.shape[1] > 1:
        if (values.sum(axis=1) > 1).any():
            raise DataError("Some nodes have several classes; only one a node is supported.")
        values = np.where(values.any(axis=1), values.argmax(axis=1), -1)
    values = values.reshape(-1)
    known = values != "" if values.dtype.kind in "US" else values >= 0
    if set(np.unique(values).tolist()) == {-1, 1}:  # two classes, not one and "unknown"
        known[:] = True
    if values.dtype.kind == "f":
        if np.isinf(values).any():
            raise DataError("A label is infinite. Use NaN where it is unknown.")
        values = np.where(known, values, -1).astype(int)
    class_values, known_labels = np.unique(values[known], return_inverse=True)
    labels = np.full(len(values), -1)
    labels[known] = known_labels
    return labels, class_values


def node_mask(values: np.ndarray, nodes: int, part: str) -> np.ndarray:
    """Return [split, node] from node indices or a mask: [node], [split, node] or [node, split]."""
    if nodes in values.shape and np.isin(values, (0, 1)).all():
        if values.shape[-1] != nodes:
            values = values.T
        return np.atleast_2d(values).astype(bool)
    if values.dtype == bool:
        raise DataError(f"The {part} mask has shape {values.shape}, for {nodes:,} nodes.")
    if (values % 1).any() or not 0 <= values.min(initial=0) <= values.max(initial=0) < nodes:
        raise DataError(
            f"The {part} mask holds neither true and false nor node indices from 0 to {nodes - 1}."
        )
    listed = np.atleast_2d(values.squeeze())
    return np.stack([np.isin(np.arange(nodes), row) for row in listed])


def _splits(given: dict[str, Any], nodes: int, notes: list[str]) -> np.ndarray | None:
    """Return [split, node] from the masks by part, or None if there are no test nodes."""
    train, validation, test = (
        None if values is None else node_mask(values, nodes, part) for part, values in given.items()
    )
    if test is None:
        if train is not None or validation is not None:
            notes.append("The stored split has no test nodes, so a new one was drawn.")
        return None
    if validation is None:
        validation = np.zeros_like(test)
    if train is None:
        train = ~(validation | test)
        notes.append("The stored split has no training nodes, so they are those that it leaves.")
    if len({len(train), len(validation), len(test)} - {1}) > 1:
        raise DataError("The three masks hold different numbers of splits.")
    return split_from_masks(*np.broadcast_arrays(train, validation, test))


def names_for(values: Any, count: int) -> list[str]:
    """Return the names as text if there are at least `count` of them, or else []."""
    if values is None or values.ndim != 1 or not 0 < count <= len(values):
        return []
    return list(values.astype(str).tolist())


def direction_notes(pairs: np.ndarray) -> list[str]:
    """Return a note if some edges run one way only."""
    one_way = 2 * len(undirected_edges(pairs)) - directed_edges(pairs)
    if not one_way:
        return []
    words = f"The graph was made undirected: {one_way:,} edge(s) ran one way only."
    return [Note(NoteKind.MADE_UNDIRECTED, words)]


def _class_names(given: GraphArrays, values: np.ndarray) -> list[str]:
    """Return a name for each different label: its word, the given name, or "Class 3"."""
    if values.dtype.kind == "U":
        return list(values.tolist())
    if values.dtype.kind in "iu":
        names = names_for(given.class_names, values.max(initial=0) + 1)
        if names:
            return [names[value] for value in values]
    return [f"Class {value}" for value in values.astype(str)]


def array_labels(given: GraphArrays, chosen: Columns, log: Log, unit: str = "node") -> Labels:
    """Return the measurements or the classes, without those that the user calls unlabelled."""
    measurements = array_measurements(given, chosen)
    if measurements:
        return measurements
    if chosen.label == COMMUNITIES:
        return communities.community_classes(given.pairs, range(given.nodes), log)
    if given.labels is None:
        question = OpenQuestion(f"The graph from {given.source} has no labels.", "Add y", "label")
        raise communities.offering_communities(question, given.pairs, range(given.nodes))
    labels, values = class_labels(given)
    names = _class_names(given, values)
    written = values.astype(str).tolist()
    kept = ~np.isin(written, classes.named_unlabelled(written, chosen.unlabelled, log, unit))
    new_labels = np.where(kept, kept.cumsum() - 1, -1)
    new_labels = np.append(new_labels, -1)  # so that -1 stays -1
    kept_names = [name for name, keep in zip(names, kept, strict=True) if keep]
    return Classes(new_labels[labels], kept_names)


def recorded_labels(given: GraphArrays) -> Labels:
    """Return a recording's labels. Whole numbers stay as they are: the output's columns."""
    measurements = array_measurements(given, Columns())
    if measurements:
        return measurements
    labels, values = class_labels(given)
    if values.dtype.kind in "iu" and values.min(initial=0) >= 0:
        labels = np.append(values, -1).astype(int)[labels]
    if labels.max() >= limits.CLASSES:
        raise DataError(f"They run past {limits.CLASSES} classes.")
    return Classes(labels, names_for(given.class_names, labels.max() + 1))


def graph_from_arrays(name: str, given: GraphArrays, chosen: Columns, log: Log) -> Graph:
    """Make a graph whose nodes have classes or measurements."""
    limits.require_graph_size(given.nodes)
    if not len(given.pairs):
        raise DataError(f"The graph from {given.source} has no edges, in edge_index or adj_t.")
    labels = array_labels(given, chosen, log)
    features = None if given.features is None else array_features(given, log)
    splits = _splits(given.masks, given.nodes, log.notes)
    log.notes += direction_notes(given.pairs)
    return assemble(
        name,
        given.source,
        given.pairs,
        labels,
        features,
        splits,
        log,
        node_names=names_for(given.node_names, given.nodes)[: given.nodes],
    )
