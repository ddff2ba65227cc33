"""A graph in an .npz file, whose pickled entries are never read."""

import io
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log
from supergat.data.importing.read.arrays import MASK_NAMES, GraphArrays, linked_pairs
from supergat.data.importing.read.formats import PICKLES
from supergat.data.importing.read.upload import Upload


class _Entries:
    """The arrays of an .npz file, and the names of the pickled ones that were asked for."""

    def __init__(self, upload: Upload) -> None:
        self.file = upload.name
        self.archive = np.load(io.BytesIO(upload.content), allow_pickle=False)
        self.pickled: list[str] = []

    def _is_pickled(self, name: str) -> bool:
        """Read an entry's header, which also tells a size that is too large to load."""
        with self.archive.zip.open(f"{name}.npy") as content:
            if npy.read_magic(content) == (1, 0):
                shape, _, dtype = npy.read_array_header_1_0(content)
            else:
                shape, _, dtype = npy.read_array_header_2_0(content)
        if math.prod(shape) * dtype.itemsize > limits.EXPANDED_BYTES:
            raise limits.passed(self.file, limits.EXPANDED_BYTES >> 20, "MB once it is expanded")
        return bool(dtype.hasobject)

    def first(self, *names: str) -> Any:
        """Return the first of these entries that is there and is no pickle, or None."""
        for name in names:
            if name not in self.archive:
                continue
            if not self._is_pickled(name):
                return self.archive[name]
            self.pickled.append(name)
        return None

    def matrix(self, stem: str) -> Any:
        """Return a matrix that is stored as the parts of a CSR matrix or whole, or None."""
        parts = ("data", "indices", "indptr", "shape")
        *arrays, shape = (self.first(f"{stem}_{part}", f"{stem}_matrix.{part}") for part in parts)
        if shape is None:
            return self.first(f"{stem}_matrix")
        matrix = sparse.csr_array(tuple(arrays), shape=tuple(shape))
        matrix.check_format(full_check=True)
        return matrix


def _edges(entries: _Entries) -> Any:
    """Return [edge, 2] from a list of edges or from an adjacency matrix, or None."""
    pairs = entries.first("edges", "edge_index")
    if pairs is None:
        adjacency = entries.matrix("adj")
        if adjacency is None:
            return None
        limits.require_rows(entries.file, int((adjacency != 0).sum()), of_edges=True)
        pairs = np.stack(adjacency.nonzero(), axis=1)
    # An edge_index has a column for each edge. Only its name tells that of a 2 by 2 array.
    if len(pairs) == 2 and (pairs.shape[-1] != 2 or "edges" not in entries.archive):
        pairs = pairs.T
    limits.require_rows(entries.file, len(pairs), of_edges=True)
    return pairs


def read_npz(upload: Upload, log: Log) -> GraphArrays:
    """Read the layout of the heterophily benchmarks, or the one with CSR parts."""
    file = upload.name
    entries = _Entries(upload)
    labels = entries.first("node_labels", "labels", "y")
    pairs = _edges(entries)
    features = entries.first("node_features", "features", "x")
    if features is None:
        features = entries.matrix("attr")
    if entries.pickled:
        raise DataError(f"{file}: its entry {entries.pickled[0]} is pickled. {PICKLES}")
    if pairs is None:
        raise DataError(
            f"{file} needs edges and node_labels, or an adjacency (adj_data, adj_indices, "
            f"adj_indptr, adj_shape) and labels. It has: {', '.join(entries.archive.files[:20])}."
        )
    lengths = [array.shape[0] for array in (features, labels) if array is not None]
    nodes = lengths[0] if lengths else int(pairs.max()) + 1
    graph = GraphArrays(
        source=file,
        nodes=nodes,
        pairs=linked_pairs(pairs, entries.first("edge_weight", "edge_weights"), log),
        labels=labels,
        features=features,
        masks={part: entries.first(*names) for part, names in MASK_NAMES.items()},
        node_names=entries.first("node_names"),
        class_names=entries.first("class_names"),
    )
    log.notes += [f"The pickled entry {name} was left unread." for name in entries.pickled]
    return graph
