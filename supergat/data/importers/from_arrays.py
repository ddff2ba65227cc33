"""Graphs that are already arrays: .npz files and PyG's Data."""

import io
import math
from typing import Any

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError, SuperGATError
from supergat.core.graph import Graph
from supergat.data.importers.assemble import assemble
from supergat.data.importers.features import looks_like_word_counts, standardised
from supergat.data.importers.rows import require_rows
from supergat.data.importers.upload import Upload, parsing
from supergat.data.splits import split_from_masks

PARTS = ("train", "val", "test")


def mask_names(part: str) -> list[str]:
    words = ("val", "valid", "validation") if part == "val" else (part,)
    forms = ("{}_masks", "{}_mask", "idx_{}", "{}_idx")
    return [form.format(word) for word in words for form in forms]


def class_labels(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels from 0 without gaps (-1 for negative or NaN), and the value that each stands for."""
    if values.ndim == 2 and values.shape[1] > 1:
        if (values.sum(axis=1) > 1).any():
            raise DataError("Some nodes have several classes; only one a node is supported.")
        values = np.where(values.any(axis=1), values.argmax(axis=1), -1)
    values = values.reshape(-1)
    known = values != "" if values.dtype.kind in "US" else values >= 0
    if set(np.unique(values).tolist()) == {-1, 1}:  # two classes, not one and "unknown"
        known[:] = True
    if values.dtype.kind == "f":
        if (values[known] % 1).any():
            raise DataError("The labels are not whole numbers, so they are not classes.")
        values = np.where(known, values, -1).astype(int)
    classes, labels = np.unique(values[known], return_inverse=True)
    result = np.full(len(values), -1)
    result[known] = labels
    return result, classes


def node_mask(values: np.ndarray, nodes: int, part: str) -> np.ndarray:
    """[split, node], from a mask ([node], [split, node] or [node, split]) or from node indices."""
    if nodes in values.shape and np.isin(values, (0, 1)).all():
        return np.atleast_2d(values if values.shape[-1] == nodes else values.T).astype(bool)
    if values.dtype == bool:
        raise DataError(f"The {part} mask has shape {values.shape}, for {nodes:,} nodes.")
    if (values % 1).any() or not 0 <= values.min(initial=0) <= values.max(initial=0) < nodes:
        raise DataError(
            f"The {part} mask holds neither true and false nor node indices from 0 to {nodes - 1}."
        )
    listed = np.atleast_2d(values.squeeze())
    return np.stack([np.isin(np.arange(nodes), row) for row in listed])


def _splits(given: list[Any], nodes: int, notes: list[str]) -> np.ndarray | None:
    train, validation, test = (
        None if values is None else node_mask(values, nodes, part)
        for values, part in zip(given, PARTS, strict=True)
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


def require_node_labels(labels: int, nodes: int, graphs: int = 1) -> None:
    if labels == graphs < nodes:
        raise DataError(
            f"There is one label for each whole graph ({graphs:,}), not one for each of the "
            f"{nodes:,} nodes. Only nodes are classified here, so each needs a class."
        )
    if labels != nodes:
        raise DataError(f"There are {labels:,} labels for {nodes:,} nodes; each node needs one.")


def _graph(
    name: str,
    pairs: np.ndarray,
    values: np.ndarray,
    features: Any,
    masks: list[Any],
    notes: list[str],
    class_names: Any = None,
    **details: Any,
) -> Graph:
    limits.require_graph_size(len(values))
    labels, classes = class_labels(values)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or (pairs.size and pairs.dtype.kind not in "iu"):
        raise DataError("The edges must be pairs of whole node numbers.")
    names = [str(value) if classes.dtype.kind == "U" else f"Class {value}" for value in classes]
    if class_names is not None and classes.dtype.kind in "iu":
        names = [str(class_names[value]) for value in classes]
    word_counts = False
    if features is not None:
        features = features.reshape(-1, 1) if features.ndim == 1 else features
        limits.require_graph_size(len(labels), features=features.shape[1])
        if not sparse.issparse(features):
            limits.require_graph_size(0, values=int(np.count_nonzero(features)))
        matrix = sparse.csr_array(features, dtype=np.float32)
        matrix.check_format(full_check=True)
        if np.isinf(matrix.data).any():
            raise DataError("The features hold infinite values.")
        if missing := int(np.isnan(matrix.data).sum()):
            notes.append(
                f"{missing:,} missing feature value(s) were filled in with a neutral value."
            )
        if matrix.nnz > 0.3 * np.prod(matrix.shape):
            features = standardised(matrix.toarray())
            notes.append("Features were scaled to zero mean and unit variance.")
        else:
            matrix.data = np.nan_to_num(matrix.data)
            features, word_counts = matrix, looks_like_word_counts(matrix)
    splits = _splits(masks, len(labels), notes)
    notes.append("Edges count as undirected and unweighted.")
    details |= {"class_names": names, "bag_of_words": word_counts}
    return assemble(name, pairs, labels, features, splits, notes, **details)


class _Archive:
    def __init__(self, upload: Upload) -> None:
        self.arrays = np.load(io.BytesIO(upload.content), allow_pickle=False)
        self.pickled: list[str] = []

    def _is_plain(self, name: str) -> bool:
        """False for a pickle. An entry past a limit is refused from its header, or for its count
        of values a block at a time."""
        with self.arrays.zip.open(f"{name}.npy") as entry:
            old = np.lib.format.read_magic(entry) == (1, 0)
            read = (
                np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            )
            shape, _, kind = read(entry)
            if kind.hasobject:
                return False
            size = math.prod(shape)
            if name in ("edges", "edge_index"):
                require_rows(f"Its entry {name}", size // 2, of_edges=True)
            elif name.startswith("adj") and len(shape) == 1:
                require_rows(f"Its entry {name}", size, of_edges=True)
            elif name.startswith("attr") and len(shape) == 1:
                limits.require_graph_size(0, values=size)
            elif shape:
                limits.require_graph_size(max(shape) if "mask" in name else shape[0])
                limits.require_graph_size(
                    0, features=0 if "mask" in name else size // max(shape[0], 1)
                )
            if size > limits.FEATURE_VALUES:
                blocks = iter(lambda: entry.read(kind.itemsize * 2**20), b"")
                count = 0
                for block in blocks:
                    count += int(np.count_nonzero(np.frombuffer(block, kind)))
                    limits.require_graph_size(0, values=count)
        return True

    def first(self, *names: str) -> Any:
        """The first of these entries that is there and is not pickled."""
        for name in filter(self.arrays.__contains__, names):
            if self._is_plain(name):
                return self.arrays[name]
            self.pickled.append(name)
        return None

    def matrix(self, stem: str) -> Any:
        data, indices, starts, shape = (
            self.first(f"{stem}_{part}", f"{stem}_matrix.{part}")
            for part in ("data", "indices", "indptr", "shape")
        )
        if shape is None:
            return self.first(f"{stem}_matrix")
        limits.require_graph_size(int(shape[0]))
        matrix = sparse.csr_array((data, indices, starts), shape=tuple(shape))
        matrix.check_format(full_check=True)
        return matrix


def _from_archive(name: str, upload: Upload) -> Graph:
    archive = _Archive(upload)
    labels, pairs = archive.first("node_labels", "labels", "y"), archive.first("edges")
    if pairs is None and (index := archive.first("edge_index")) is not None:
        pairs = index.T
    elif pairs is None and (adjacency := archive.matrix("adj")) is not None:
        pairs = np.stack(adjacency.nonzero(), axis=1)
    features = archive.first("node_features", "features", "x")
    features = archive.matrix("attr") if features is None else features
    if archive.pickled:
        raise DataError(
            f"Its entry {archive.pickled[0]} is pickled, so it is never read. If you trust the "
            "file, load it in Python and pass the result to supergat.import_graph."
        )
    if labels is None or pairs is None:
        raise DataError(
            "It needs edges and node_labels, or an adjacency (adj_data, adj_indices, adj_indptr, "
            f"adj_shape) and labels. It has: {', '.join(archive.arrays.files[:20])}."
        )
    masks = [archive.first(*mask_names(part)) for part in PARTS]
    if features is not None:
        require_node_labels(len(np.atleast_1d(labels)), features.shape[0])
    names, classes = archive.first("node_names"), archive.first("class_names")
    return _graph(
        name,
        pairs.T if pairs.shape[0] == 2 and pairs.shape[-1] != 2 else pairs,
        labels,
        features,
        masks,
        [f"The pickled entry {entry} was left unread." for entry in archive.pickled],
        classes,
        node_names=() if names is None else names.astype(str).tolist(),
        source=f"Imported from {upload.name}.",
    )


def graph_from_npz(name: str, upload: Upload) -> Graph:
    with parsing(upload.name, "an .npz graph"):
        try:
            return _from_archive(name, upload)
        except SuperGATError as error:
            raise DataError(f"{upload.name}: {error}") from error


def as_array(values: Any) -> np.ndarray:
    """Also of a torch tensor, on any device and in a precision that NumPy lacks."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().to_dense()
        if values.is_floating_point() and values.element_size() < 4:
            values = values.float()
    return np.asarray(values)


def attribute(data: Any, *names: str) -> Any:
    """The first of these that a PyG Data has, as an array, or None."""
    found = (getattr(data, name, None) for name in names)
    return next((as_array(values) for values in found if values is not None), None)


def require_homogeneous(data: Any) -> None:
    if hasattr(data, "edge_types"):
        raise DataError("This graph has several types of node or edge. Call to_homogeneous first.")


def graph_from_pyg(name: str, data: Any) -> Graph:
    require_homogeneous(data)
    index, labels, features = (attribute(data, x) for x in ("edge_index", "y", "x"))
    if labels is None or index is None:
        raise DataError("The PyG Data object needs edge_index and node labels y.")
    labels = np.atleast_1d(labels)
    nodes = max(int(index.max(initial=-1)) + 1, len(labels)) if features is None else len(features)
    require_node_labels(len(labels), nodes, getattr(data, "num_graphs", 1))
    masks = [attribute(data, *mask_names(part)) for part in PARTS]
    source = "Imported from PyTorch Geometric."
    return _graph(name, index.T, labels, features, masks, [], source=source)
