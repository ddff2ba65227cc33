"""Graphs that are already arrays, and how PyG's Data is read as one."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log

PYG = "PyTorch Geometric"
_FORMS = ("{}_masks", "{}_mask", "idx_{}", "{}_idx")
_PARTS = {"train": ["train"], "val": ["val", "valid", "validation"], "test": ["test"]}
MASK_NAMES = {
    part: [form.format(word) for word in words for form in _FORMS] for part, words in _PARTS.items()
}


@dataclass(frozen=True)
class GraphArrays:
    """A graph's arrays as they were given. All but the nodes and the edges may be None."""

    source: str
    nodes: int
    pairs: np.ndarray  # [edge, 2]
    labels: Any
    features: Any
    masks: dict[str, Any]  # "train", "val" and "test"
    node_names: Any
    class_names: Any
    graphs: int = 1
    feature_names: tuple[str, ...] = ()  # where the columns depend on the file's values


def require_label_for_each_node(given: GraphArrays) -> None:
    """Raise unless there are as many labels as nodes."""
    values = given.labels
    nodes = given.nodes
    if len(values) == given.graphs < nodes:
        raise DataError(
            f"There is one label for each whole graph ({given.graphs:,}), not one for each of the "
            f"{nodes:,} nodes. To predict for whole graphs, pass a list of them."
        )
    if len(values) != nodes:
        raise DataError(f"There are {len(values):,} labels for {nodes:,} nodes; each needs one.")


def linked_pairs(pairs: np.ndarray, weights: Any, log: Log) -> np.ndarray:
    """Check [edge, 2] node numbers, and drop the pairs whose weight is 0."""
    if pairs.ndim != 2 or pairs.shape[1] != 2 or (pairs.size and pairs.dtype.kind not in "iu"):
        raise DataError("The edges must be pairs of whole node numbers.")
    if weights is None or weights.size != len(pairs) or weights.all():
        return pairs
    log.note(f"{(weights == 0).sum():,} pair(s) with a weight of 0 are not edges.")
    return pairs[weights.ravel() != 0]


def as_array(values: Any) -> np.ndarray:
    """Return values as a NumPy array, also a torch tensor on any device and of any precision."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().to_dense()
        if values.is_floating_point() and values.element_size() < 4:  # NumPy has no bfloat16
            values = values.float()
    return np.asarray(values)


def feature_matrix(values: Any) -> sparse.csr_array:
    """Return a graph's features, [node, feature], with NaN where one is missing."""
    if not sparse.issparse(values):
        values = as_array(values)
    if values.ndim == 1:
        values = values.reshape(-1, 1)
    filled = values.nnz if sparse.issparse(values) else np.count_nonzero(values)
    limits.require_graph_size(0, features=values.shape[1], values=int(filled))
    matrix = sparse.csr_array(values, dtype=np.float32)
    if np.isinf(matrix.data).any():
        raise DataError("The features hold infinite values.")
    return matrix


def _attribute(data: Any, *names: str) -> Any:
    """Return the first of these attributes that a Data has, as an array, or None."""
    for name in names:
        values = getattr(data, name, None)
        if values is not None:
            return as_array(values)
    return None


def _pyg_pairs(data: Any, log: Log) -> np.ndarray:
    """Return a Data's edges as [edge, 2], from its edge_index or its adj_t."""
    index = _attribute(data, "edge_index")
    weights = _attribute(data, "edge_weight")
    if index is None:
        adjacency = getattr(data, "adj_t", None)
        if adjacency is None:
            return np.empty((0, 2), int)
        if hasattr(adjacency, "to_torch_sparse_coo_tensor"):  # torch_sparse's
            adjacency = adjacency.to_torch_sparse_coo_tensor()
        adjacency = adjacency.to_sparse_coo().coalesce()
        index = as_array(adjacency.indices())[::-1]
        weights = as_array(adjacency.values())
    if index.ndim != 2 or len(index) != 2:
        raise DataError(f"data.edge_index has shape {index.shape}, not (2, edges).")
    return linked_pairs(index.T, weights, log)


def read_pyg(data: Any, log: Log) -> GraphArrays:
    """Read a PyG Data. Importing, training and recording all read it in this one way."""
    if hasattr(data, "edge_types"):
        raise DataError("This graph has several types of node or edge. Call to_homogeneous first.")
    pairs = _pyg_pairs(data, log)
    with warnings.catch_warnings(record=True, action="always") as guessed:
        nodes = data.num_nodes or 0
    labels = _attribute(data, "y")
    if labels is not None:
        labels = np.atleast_1d(labels)
        if guessed:  # from the edges, which miss isolated nodes
            nodes = max(nodes, len(labels))
    return GraphArrays(
        source=PYG,
        nodes=nodes,
        pairs=pairs,
        labels=labels,
        features=getattr(data, "x", None),
        masks={part: _attribute(data, *names) for part, names in MASK_NAMES.items()},
        node_names=_attribute(data, "node_names", "names", "name"),
        class_names=_attribute(data, "class_names"),
        graphs=getattr(data, "num_graphs", 1),
    )
