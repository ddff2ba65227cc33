"""The graph that every other part works on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.collection import Collection, ranges
from supergat.core.edges import Edges, adjacency_of, undirected_edges
from supergat.core.encoder import Encoder
from supergat.core.errors import DataError, SpecError
from supergat.core.examples import Examples, Graphs, Kind, Nodes
from supergat.core.metrics import METRICS, Rmse
from supergat.core.notes import CHANGES, NoteKind, of_kind
from supergat.core.split import TRAIN, UNUSED
from supergat.core.task import Classification, Regression, Standardisation, Task
from supergat.core.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A dataset: an undirected graph with features, labels and a split.

    A collection of small graphs is one disjoint Graph, in which each node carries the label and
    the split of its own graph. `supergat.load_dataset` and `supergat.import_graph` return one.

    Attributes:
        name: What the dataset is called in functions and commands.
        features: A sparse matrix, [node, feature].
        edges: Pairs of node numbers, [edge, 2]. Each edge is listed once, with its low end first.
        labels: Each node's class number, or -1 where it is unknown.
        measurements: Each node's number to predict, or NaN where it is unknown. It is None if the
            dataset has classes. Otherwise `class_names` is empty, and every label is -1.
        split: Each node's part: 0 unused, 1 training, 2 validation or 3 test.
        node_ids: Each node's id in the imported files.
        node_names: What pictures call each node.
        class_names: What each class number stands for.
        notes: Sentences on what the import joined, merged, dropped or filled in.
    """

    name: str
    title: str
    features: sparse.csr_array  # [node, feature], float32, as given
    edges: np.ndarray  # [edge, 2], each once as (low, high), sorted, no self-loops
    labels: np.ndarray  # [node], -1 where unknown
    splits: np.ndarray  # [stored split, node] of UNUSED, TRAIN, VALIDATION or TEST
    node_ids: tuple[str, ...]
    node_names: tuple[str, ...]
    class_names: tuple[str, ...]
    bag_of_words: bool = False  # only such rows may be scaled to sum to 1
    split_note: str = ""
    source: str = ""
    credit: str = ""
    notes: tuple[str, ...] = field(default=())  # what an import changed or ignored
    collection: Collection | None = None  # if whole graphs are classified, not nodes
    measurements: np.ndarray | None = None  # [node], float64
    measurement_name: str = ""
    # From the training examples of the split. A subgraph keeps it, even if it has none of them.
    scale: Standardisation = field(default_factory=Standardisation)
    metric_name: str = "accuracy"  # what judges classes. A run sets it, as it sets the split.
    encoder: Encoder | None = None  # how an import made the features

    def __repr__(self) -> str:
        graphs = f"graphs={len(self.collection)}, " if self.collection else ""
        return (
            f"Graph({self.name!r}, {graphs}nodes={self.num_nodes}, edges={self.num_edges}, "
            f"features={self.num_features}, classes={self.num_classes})"
        )

    @property
    def num_nodes(self) -> int:
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        return len(self.edges)

    @property
    def num_features(self) -> int:
        return int(self.features.shape[1])

    @property
    def num_classes(self) -> int:
        return len(self.class_names)

    @property
    def split(self) -> np.ndarray:
        return self.splits[0]

    @cached_property
    def examples(self) -> Examples:
        """What has a label: the nodes, or the graphs of the collection."""
        if self.collection:
            return Graphs(self.collection)
        return Nodes(self.node_ids, self.node_names, self.edges)

    @cached_property
    def task(self) -> Task:
        """What is predicted: a class, or a measured number."""
        examples = self.examples
        split = examples.from_nodes(self.split)
        if self.measurements is None:
            labels = examples.from_nodes(self.labels)
            metric = METRICS[self.metric_name]
            return Classification(examples, labels, split, metric, self.class_names)
        values = examples.from_nodes(self.measurements)
        metric = Rmse(self.scale.sd)
        return Regression(examples, values, split, metric, self.measurement_name, self.scale)

    @property
    def classes(self) -> Classification:
        """The task, for code that cannot work without classes."""
        if not isinstance(self.task, Classification):
            raise SpecError(f"This needs classes, and {self.title} has a measured number instead.")
        return self.task

    @property
    def graphs(self) -> Collection:
        """The collection, for code that cannot work on one graph."""
        if not self.collection:
            raise DataError(f"{self.title} is one graph, and this needs a collection of graphs.")
        return self.collection

    @property
    def marks(self) -> np.ndarray | None:
        return self.examples.marks

    @property
    def kind(self) -> Kind:
        return self.examples.kind

    @property
    def has_label(self) -> np.ndarray:
        """[node]: true where its class or its measurement is known."""
        return self.labels >= 0 if self.measurements is None else ~np.isnan(self.measurements)

    @property
    def has_node_classes(self) -> bool:
        """Whether single nodes have classes. In a collection they only carry their graph's."""
        return self.kind == "nodes" and self.num_classes > 0

    @property
    def has_computed_classes(self) -> bool:
        return bool(of_kind(self.notes, NoteKind.COMPUTED_CLASSES))

    @property
    def changes(self) -> tuple[str, ...]:
        """The notes that a run on this graph repeats."""
        return of_kind(self.notes, *CHANGES)

    def named(self, name: str) -> "Graph":
        """Return the same graph under another name."""
        title = f"{name} (classes computed from edges)" if self.has_computed_classes else name
        return replace(self, name=name, title=title)

    def nodes_in(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.split == part)

    def class_name(self, label: int) -> str:
        return self.class_names[label] if label >= 0 else "unlabelled"

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """Row i lists i's neighbours in ascending order."""
        return adjacency_of(self.edges, self.num_nodes)

    @cached_property
    def looped(self) -> sparse.csr_array:
        """The adjacency with self-loops."""
        matrix = self.adjacency + sparse.eye_array(self.num_nodes, dtype=np.float32, format="csr")
        matrix.sort_indices()
        return matrix

    @cached_property
    def incoming(self) -> Edges:
        """What a built-in layer attends over: both directions of each edge, and self-loops."""
        return Edges(self.looped.indices, self.looped.indptr)

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.adjacency.indptr)

    def neighbours(self, node: int) -> np.ndarray:
        start, end = self.adjacency.indptr[node : node + 2]
        return self.adjacency.indices[start:end]

    def propagation(self, use_edges: bool) -> sparse.csr_array:
        """Return GCN's D^-1/2 (A + I) D^-1/2, or the identity that makes it an MLP."""
        if not use_edges:
            return sparse.eye_array(self.num_nodes, dtype=np.float32, format="csr")
        scale = sparse.diags_array((self.degrees + 1) ** -0.5)
        return sparse.csr_array(scale @ self.looped @ scale, dtype=np.float32)

    def model_input(self, scale_rows: bool) -> sparse.csr_array:
        """Return the features, with rows that sum to 1 if that is asked for and makes sense."""
        if scale_rows and self.bag_of_words:
            return self._scaled_features
        return self.features

    @cached_property
    def _scaled_features(self) -> sparse.csr_array:
        scaled = self.features.copy()
        scaled.data /= np.repeat(self.features.sum(axis=1), np.diff(scaled.indptr))
        return scaled

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content apart from the split, which each run keeps for itself."""
        text = [self.name, self.node_ids, self.node_names, self.class_names, self.bag_of_words]
        digest = hashlib.sha256(json.dumps([*text, self.num_features]).encode())
        for array in (self.edges, self.labels, self.features.indptr, self.features.indices):
            digest.update(array.astype("<i4").tobytes())
        digest.update(self.features.data.astype("<f4").tobytes())
        if self.collection:
            digest.update(self.collection.fingerprint)
        if self.measurements is not None:
            digest.update(self.measurement_name.encode())
            digest.update(np.nan_to_num(self.measurements, nan=np.inf).astype("<f8").tobytes())
        if self.encoder:  # a table in other units gives the same features
            fitted = json.dumps(self.encoder.model_dump(exclude_defaults=True))
            digest.update(fitted.lower().encode())  # columns are found in any letter case
        return digest.hexdigest()[:32]

    @cached_property
    def split_fingerprint(self) -> str:
        return hashlib.sha256(self.splits.astype(np.int8).tobytes()).hexdigest()[:32]

    def with_edges(self, edges: np.ndarray) -> "Graph":
        """Return the same nodes with other edges, whose bond orders are not known."""
        collection = self.collection and replace(self.collection, bonds=None)
        return replace(self, edges=undirected_edges(edges), collection=collection)

    def with_split(self, split: np.ndarray, note: str) -> "Graph":
        """Return the graph with this one split, [node], and a note that describes it."""
        return replace(self, splits=split.astype(np.int8)[None], split_note=note).standardised()

    def standardised(self) -> "Graph":
        """Return the graph with the `scale` that its training examples alone give."""
        if self.measurements is None:
            return self
        values = self.task.labels[self.task.examples_in(TRAIN)]
        return replace(self, scale=Standardisation.of(values))

    def judged_by(self, metric_name: str) -> "Graph":
        """Return the graph with another metric, which must suit what is predicted."""
        if self.measurements is not None:
            suitable = ["rmse"]
        else:
            suitable = ["accuracy", "roc_auc"] if self.num_classes == 2 else ["accuracy"]
        if metric_name not in suitable:
            has = (
                counted(self.num_classes, "class", "classes")
                if self.num_classes
                else "a measurement"
            )
            choices = " or ".join(suitable)
            raise SpecError(
                f"{self.title} has {has}, so its metric is {choices}, not {metric_name}."
            )
        return self if metric_name == self.metric_name else replace(self, metric_name=metric_name)

    def subgraph(self, nodes: np.ndarray) -> "Graph":
        """Return the graph induced by `nodes` (ascending), renumbered from 0."""
        number = np.full(self.num_nodes, -1, np.int32)
        number[nodes] = np.arange(len(nodes))
        edges = number[self.edges]
        inside = (edges >= 0).all(axis=1)
        return self._part(nodes, edges[inside], inside)

    def of_graphs(self, numbers: np.ndarray) -> "Graph":
        """Return some of a collection's graphs (ascending), without a pass over the others."""
        graphs = self.graphs
        nodes = graphs.nodes_in(numbers)
        starts = self._first_edges[numbers]
        edge_places = ranges(starts, self._first_edges[numbers + 1] - starts)
        edges = np.searchsorted(nodes, self.edges[edge_places]).astype(np.int32)
        return self._part(nodes, edges, edge_places)

    @cached_property
    def _first_edges(self) -> np.ndarray:
        """[graph + 1]: where each graph's edges start, since they are sorted by their low end."""
        return np.searchsorted(self.edges[:, 0], self.graphs.starts)

    def _part(self, nodes: np.ndarray, edges: np.ndarray, edge_places: np.ndarray) -> "Graph":
        """Keep these nodes, with these renumbered edges, which were at these places."""
        return replace(
            self,
            features=self.features[nodes],
            edges=edges,
            collection=self.collection and self.collection.part(nodes, edge_places),
            labels=self.labels[nodes],
            measurements=None if self.measurements is None else self.measurements[nodes],
            splits=self.splits[:, nodes],
            node_ids=tuple(self.node_ids[node] for node in nodes),
            node_names=tuple(self.node_names[node] for node in nodes),
        )


def _checked_measurements(
    measurements: np.ndarray, labels: np.ndarray, class_names: Sequence[str]
) -> np.ndarray:
    """Return a measurement for each node in double precision, or raise."""
    values = np.asarray(measurements, np.float64)
    if values.shape != labels.shape:
        raise DataError(f"There are {len(labels):,} nodes, but {values.size:,} measurements.")
    if len(class_names) or (labels >= 0).any():
        raise DataError("A dataset has either classes or a measurement, not both.")
    if (abs(values) > np.finfo(np.float32).max).any():
        raise DataError("A measurement is infinite, or too large for single precision.")
    return values


def build_graph(
    name: str,
    features: Any,
    edges: np.ndarray,
    labels: np.ndarray,
    splits: np.ndarray,
    *,
    title: str = "",
    node_ids: Sequence[str] = (),
    node_names: Sequence[str] = (),
    class_names: Sequence[str] = (),
    collection: Collection | None = None,
    measurements: np.ndarray | None = None,
    **details: Any,
) -> Graph:
    """Check raw arrays, and return them as a Graph in canonical form.

    Features may be dense or sparse. A collection's `bonds` must already be in the order of
    `undirected_edges`. With `measurements`, one for each node, every label must be -1.
    """
    nodes = len(labels)
    matrix = sparse.csr_array(features, dtype=np.float32, copy=True)
    matrix.check_format(full_check=True)  # the kernels index without bounds checks
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    edges = np.asarray(edges)
    splits = np.atleast_2d(splits).astype(np.int8)
    if matrix.shape[0] != nodes or splits.shape[1] != nodes:
        raise DataError(
            f"There are {nodes:,} labels, {matrix.shape[0]:,} feature rows and "
            f"{splits.shape[1]:,} split entries; each node needs one of each."
        )
    if edges.size and not 0 <= edges.min() <= edges.max() < nodes:
        raise DataError(f"An edge names a node outside 0 to {nodes - 1}.")
    if not np.isfinite(matrix.data).all():
        raise DataError("The features hold NaN or infinite values.")
    edges = undirected_edges(edges)
    limits.require_graph_size(
        nodes, len(edges), matrix.shape[1], matrix.nnz, collection=bool(collection)
    )
    is_labelled = labels >= 0
    by_node = [labels, splits.T]
    if measurements is not None:
        measurements = _checked_measurements(measurements, labels, class_names)
        is_labelled = ~np.isnan(measurements)
        by_node.append(np.nan_to_num(measurements, nan=np.inf))  # NaN would not equal itself
    if collection is not None:
        collection.check(edges, *by_node)
    classes = len(class_names) or int(labels.max(initial=-1)) + 1
    limits.require_at_most(classes, limits.CLASSES, "classes", "Choose another class column.")
    ids = tuple(node_ids) or tuple(map(str, range(nodes)))
    names = tuple(node_names) or ids
    if labels.max(initial=-1) >= classes or not len(ids) == len(names) == nodes:
        raise DataError("The node or class names do not match the labels.")
    return Graph(
        name=name,
        title=title or name,
        features=matrix,
        edges=edges,
        labels=np.maximum(labels, -1).astype(np.int32),
        splits=np.where(is_labelled, splits, UNUSED).astype(np.int8),
        node_ids=ids,
        node_names=names,
        class_names=tuple(class_names) or tuple(f"Class {label}" for label in range(classes)),
        collection=collection,
        measurements=measurements,
        **details,
    ).standardised()
