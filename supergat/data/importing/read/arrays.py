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
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log
from supergat.data.importing.read.formats import PICKLES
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


def _is_pickled(archive: Any, entry: str, file: str) -> bool:
    """From its header, which also tells a size that is too large to load."""
    with archive.zip.open(entry) as content:
        old = npy.read_magic(content) == (1, 0)
        shape, _, kind = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(content)
    if math.prod(shape) * kind.itemsize > limits.EXPANDED_BYTES:
        raise limits.passed(file, limits.EXPANDED_BYTES >> 20, "MB once it is expanded")
    return bool(kind.hasobject)


def read_npz(upload: Upload, log: Log) -> GraphArrays:
    file, archive = upload.name, np.load(io.BytesIO(upload.content), allow_pickle=False)
    pickled: list[str] = []

    def first(*names: str) -> Any:
        for name in (name for name in names if name in archive):
            if not _is_pickled(archive, f"{name}.npy", file):
                return archive[name]
            pickled.append(name)
        return None

    def matrix(stem: str) -> Any:
        parts = ("data", "indices", "indptr", "shape")
        *arrays, shape = (first(f"{stem}_{x}", f"{stem}_matrix.{x}") for x in parts)
        if shape is None:
            return first(f"{stem}_matrix")
        found = sparse.csr_array(tuple(arrays), shape=tuple(shape))
        found.check_format(full_check=True)
        return found

    labels, pairs = first("node_labels", "labels", "y"), first("edges", "edge_index")
    if pairs is None and (adjacency := matrix("adj")) is not None:
        limits.require_rows(file, int((adjacency != 0).sum()), of_edges=True)
        pairs = np.stack(adjacency.nonzero(), axis=1)
    features = first("node_features", "features", "x")
    features = matrix("attr") if features is None else features
    if pickled:
        raise DataError(f"{file}: its entry {pickled[0]} is pickled. {PICKLES}")
    if pairs is None:
        raise DataError(
            f"{file} needs edges and node_labels, or an adjacency (adj_data, adj_indices, "
            f"adj_indptr, adj_shape) and labels. It has: {', '.join(archive.files[:20])}."
        )
    if len(pairs) == 2 and (pairs.shape[-1] != 2 or "edges" not in archive):
        pairs = pairs.T
    limits.require_rows(file, len(pairs), of_edges=True)
    sized = [x.shape[0] for x in (features, labels) if x is not None]
    nodes = sized[0] if sized else int(pairs.max()) + 1
    pairs = _linked(pairs, first("edge_weight", "edge_weights"), log)
    masks = {part: first(*names) for part, names in _MASKS.items()}
    names = first("node_names"), first("class_names")
    log.notes += [f"The pickled entry {entry} was left unread." for entry in pickled]
    return GraphArrays(file, nodes, pairs, labels, features, masks, *names)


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
