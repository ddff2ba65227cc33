"""Graphs that are already arrays: .npz files and PyG's Data."""

import io
import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError, SuperGATError
from supergat.data.importing.choices import Log
from supergat.data.importing.read.upload import Upload

_FORMS = ("{}_masks", "{}_mask", "idx_{}", "{}_idx")
_PARTS = {"train": ["train"], "val": ["val", "valid", "validation"], "test": ["test"]}
_MASKS = {part: [x.format(word) for word in _PARTS[part] for x in _FORMS] for part in _PARTS}


@dataclass(frozen=True)
class GraphArrays:
    """As they were given. All but the nodes and the edges may be None."""

    source: str
    nodes: int
    pairs: np.ndarray  # [edge, 2]
    labels: Any
    features: Any
    masks: dict[str, Any]
    node_names: Any
    class_names: Any
    graphs: int = 1


def _linked(pairs: np.ndarray, weights: Any, log: Log) -> np.ndarray:
    if pairs.ndim != 2 or pairs.shape[1] != 2 or (pairs.size and pairs.dtype.kind not in "iu"):
        raise DataError("The edges must be pairs of whole node numbers.")
    if weights is None or weights.size != len(pairs) or weights.all():
        return pairs
    log.note(f"{(weights == 0).sum():,} pair(s) with a weight of 0 are not edges.")
    return pairs[weights.ravel() != 0]


class _Archive:
    def __init__(self, upload: Upload) -> None:
        self.arrays = np.load(io.BytesIO(upload.content), allow_pickle=False)
        self.pickled: list[str] = []

    def _is_plain(self, name: str) -> bool:
        """False for a pickle. An entry past a limit is refused from its header."""
        with self.arrays.zip.open(f"{name}.npy") as entry:
            old = npy.read_magic(entry) == (1, 0)
            read = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            shape, _, kind = read(entry)
        size = math.prod(shape)
        if name.startswith("edge") or (name.startswith("adj") and len(shape) == 1):
            limits.require_rows(f"Its entry {name}", max(shape, default=0), of_edges=True)
        elif name.startswith("attr") and len(shape) == 1:
            limits.require_graph_size(0, values=size)
        elif shape:
            nodes = max(shape) if "mask" in name else shape[0]
            limits.require_graph_size(nodes, features=size // max(nodes, 1))
        return not kind.hasobject

    def first(self, *names: str) -> Any:
        """The first of these entries that is there and is not pickled."""
        for name in filter(self.arrays.__contains__, names):
            if self._is_plain(name):
                return self.arrays[name]
            self.pickled.append(name)
        return None

    def matrix(self, stem: str) -> Any:
        parts = ("data", "indices", "indptr", "shape")
        *arrays, shape = (self.first(f"{stem}_{x}", f"{stem}_matrix.{x}") for x in parts)
        if shape is None:
            return self.first(f"{stem}_matrix")
        limits.require_graph_size(int(shape[0]))
        matrix = sparse.csr_array(tuple(arrays), shape=tuple(shape))
        matrix.check_format(full_check=True)
        return matrix


def _from_archive(upload: Upload, log: Log) -> GraphArrays:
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
    if pairs is None:
        raise DataError(
            "It needs edges and node_labels, or an adjacency (adj_data, adj_indices, adj_indptr, "
            f"adj_shape) and labels. It has: {', '.join(archive.arrays.files[:20])}."
        )
    pairs = pairs.T if pairs.shape[0] == 2 and pairs.shape[-1] != 2 else pairs
    sized = [x.shape[0] for x in (features, labels) if x is not None]
    nodes = sized[0] if sized else int(pairs.max()) + 1
    pairs = _linked(pairs, archive.first("edge_weight", "edge_weights"), log)
    masks = {part: archive.first(*names) for part, names in _MASKS.items()}
    names = archive.first("node_names"), archive.first("class_names")
    log.notes += [f"The pickled entry {entry} was left unread." for entry in archive.pickled]
    return GraphArrays(upload.name, nodes, pairs, labels, features, masks, *names)


def read_npz(upload: Upload, log: Log) -> GraphArrays:
    try:
        return _from_archive(upload, log)
    except SuperGATError as error:
        raise DataError(f"{upload.name}: {error}") from error


def as_array(values: Any) -> np.ndarray:
    """Also of a torch tensor, on any device and in a precision that NumPy lacks."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().to_dense()
        if values.is_floating_point() and values.element_size() < 4:
            values = values.float()
    return np.asarray(values)


def read_pyg(data: Any, log: Log) -> GraphArrays:
    """The one reading of a Data, for importing, training and recording alike."""

    def first(*names: str) -> Any:
        found = (getattr(data, name, None) for name in names)
        return next((as_array(values) for values in found if values is not None), None)

    if hasattr(data, "edge_types"):
        raise DataError("This graph has several types of node or edge. Call to_homogeneous first.")
    index, weights, labels = first("edge_index"), first("edge_weight"), first("y")
    if index is None and (adjacency := getattr(data, "adj_t", None)) is not None:
        if hasattr(adjacency, "to_torch_sparse_coo_tensor"):  # torch_sparse's
            adjacency = adjacency.to_torch_sparse_coo_tensor()
        adjacency = adjacency.to_sparse_coo().coalesce()
        index, weights = as_array(adjacency.indices())[::-1], as_array(adjacency.values())
    if index is not None and (index.ndim != 2 or len(index) != 2):
        raise DataError(f"data.edge_index has shape {index.shape}, not (2, edges).")
    with warnings.catch_warnings(record=True, action="always") as guessed:
        nodes = data.num_nodes or 0
    labels = None if labels is None else np.atleast_1d(labels)
    if guessed and labels is not None:  # from the edges, which miss isolated nodes
        nodes = max(nodes, len(labels))
    pairs = np.empty((0, 2), int) if index is None else _linked(index.T, weights, log)
    masks = {part: first(*names) for part, names in _MASKS.items()}
    names = first("node_names", "names", "name"), first("class_names")
    features, graphs = getattr(data, "x", None), getattr(data, "num_graphs", 1)
    return GraphArrays("PyTorch Geometric", nodes, pairs, labels, features, masks, *names, graphs)
