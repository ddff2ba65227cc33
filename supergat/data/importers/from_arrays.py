"""Graphs that are already arrays: .npz files and PyG's Data."""

import io
import zipfile
from typing import Any

import numpy as np
from scipy import sparse

from supergat import limits
from supergat.data.graph_file import DAMAGE
from supergat.data.importers.assemble import assemble
from supergat.data.importers.features import looks_like_word_counts, standardised
from supergat.data.importers.upload import Upload
from supergat.data.splits import split_from_masks
from supergat.errors import DataError, SuperGATError
from supergat.files import require_modest_archive
from supergat.graph import Graph

_PARTS = ("train", "val", "test")


def _labels(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _splits(masks: list[Any], nodes: int, notes: list[str]) -> np.ndarray | None:
    """Masks may be [node], [split, node] or [node, split]."""
    if any(mask is None for mask in masks):
        if any(mask is not None for mask in masks):
            notes.append("The stored split lacks one of its three parts, so a new one was drawn.")
        return None
    rows = [np.atleast_2d(mask if mask.shape[-1] == nodes else mask.T) for mask in masks]
    return split_from_masks(*np.broadcast_arrays(*rows))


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
    labels, classes = _labels(values)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or (pairs.size and pairs.dtype.kind not in "iu"):
        raise DataError("The edges must be pairs of whole node numbers.")
    names = [str(value) if classes.dtype.kind == "U" else f"Class {value}" for value in classes]
    if class_names is not None and classes.dtype.kind in "iu":
        names = [str(class_names[value]) for value in classes]
    word_counts = False
    if features is not None:
        features = features.reshape(-1, 1) if features.ndim == 1 else features
        limits.require_graph_size(len(labels), features=features.shape[1])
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
        require_modest_archive(zipfile.ZipFile(io.BytesIO(upload.content)), upload.name)
        self.arrays = np.load(io.BytesIO(upload.content), allow_pickle=False)
        self.pickled: list[str] = []

    def first(self, *names: str) -> Any:
        """The first of these entries that is there and is not pickled."""
        for name in filter(self.arrays.__contains__, names):
            try:
                return self.arrays[name]
            except ValueError as error:
                if "pickle" not in str(error):
                    raise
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

    def mask(self, part: str, nodes: int) -> Any:
        listed = self.first(f"idx_{part}", f"{part}_idx")
        if listed is None:
            return self.first(f"{part}_masks", f"{part}_mask")
        return np.isin(np.arange(nodes), listed)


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
    masks = [archive.mask(part, len(labels)) for part in _PARTS]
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
    try:
        return _from_archive(name, upload)
    except SuperGATError as error:
        raise DataError(f"{upload.name}: {error}") from error
    except (*DAMAGE, MemoryError, AttributeError) as error:
        raise DataError(f"{upload.name} is not a readable .npz graph ({error}).") from error


def graph_from_pyg(name: str, data: Any) -> Graph:
    def array(attribute: str) -> Any:
        tensor = getattr(data, attribute, None)
        return None if tensor is None else tensor.detach().cpu().to_dense().numpy()

    if array("y") is None or array("edge_index") is None:
        raise DataError("The PyG Data object needs edge_index and node labels y.")
    masks = [array(f"{part}_mask") for part in _PARTS]
    source = "Imported from PyTorch Geometric."
    return _graph(name, array("edge_index").T, array("y"), array("x"), masks, [], source=source)
