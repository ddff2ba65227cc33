"""The TU format of graph benchmarks: text files of numbers in a folder or zip. Ids start at 1."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log, examples
from supergat.data.importing.read.arrays import GraphArrays
from supergat.data.importing.read.formats import INDICATOR, tu_stems
from supergat.data.importing.read.graph_sets import GraphSet
from supergat.data.importing.read.upload import Upload, parsing
from supergat.data.importing.table import Table


def packed(folder: Path) -> Upload:
    """Return a TU folder as the zip that it came in."""
    inside = folder / "raw" if (folder / "raw").is_dir() else folder  # PyG keeps them under raw/
    if not any(inside.glob(f"*{INDICATOR}")):
        raise DataError(f"{folder} is a folder, and has no *_{INDICATOR} as the TU format does.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in inside.glob("*.txt"):
            archive.writestr(file.name, Upload.of(file).content)
    return Upload(folder.resolve().name, buffer.getvalue())


class _Files:
    """The files of one dataset, whose names all start with one stem, such as "MUTAG_"."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.archive = zipfile.ZipFile(io.BytesIO(upload.content))
        self.names = self.archive.namelist()
        stems = tu_stems(self.names)
        if len(stems) > 1:
            cause = f"{upload.name} holds several TU datasets ({examples(stems)})."
            raise DataError(f"{cause} Keep one.")
        self.stem = stems[0]

    def has(self, part: str) -> bool:
        return f"{self.stem}{part}.txt" in self.names

    def lack_of(self, part: str) -> str:
        return f"{self.upload.name} has no {self.stem}{part}.txt, which its graphs need."

    def numbers(self, part: str, rows: int = 0, width: int = 0, kind: type = int) -> np.ndarray:
        """Read one file as [row, column], and check its `rows` and `width` unless those are 0."""
        name = f"{self.stem}{part}.txt"
        if not self.has(part):
            raise DataError(self.lack_of(part))
        with parsing(name, "whole numbers" if kind is int else "numbers"):
            text = Upload(name, self.archive.read(name), self.upload.encoding).text()
            numbers: np.ndarray = np.loadtxt(io.StringIO(text), kind, delimiter=",", ndmin=2)
        needed = rows or len(numbers), width or numbers.shape[1]
        if numbers.shape != needed:
            raise DataError(
                f"{name} has {len(numbers):,} rows of {numbers.shape[1]:,} number(s), and needs "
                f"{needed[0]:,} rows of {needed[1]:,}."
            )
        return numbers


def _edges(files: _Files, graph_of: np.ndarray) -> np.ndarray:
    """Return [edge, 2] node numbers from 0, each pair within one graph."""
    pairs = files.numbers("A", width=2) - 1
    nodes = len(graph_of)
    outside = np.flatnonzero(((pairs < 0) | (pairs >= nodes)).any(axis=1))
    if len(outside):
        raise DataError(f"{files.stem}A.txt, row {outside[0] + 1}: the nodes are 1 to {nodes:,}.")
    across = np.flatnonzero(np.diff(graph_of[pairs]))
    if len(across):
        raise DataError(f"{files.stem}A.txt, row {across[0] + 1}: the edge joins two graphs.")
    return pairs


def is_label_feature(name: str) -> bool:
    return name.startswith("node label")


def _features(files: _Files, nodes: int) -> tuple[Any, tuple[str, ...]]:
    """Return the nodes' labels, one-hot, beside their attributes, or None, and a name for each."""
    blocks = []
    names = []
    if files.has("node_labels"):
        for number, column in enumerate(files.numbers("node_labels", nodes).T, 1):
            values, codes = np.unique(column, return_inverse=True)
            blocks.append(sparse.csr_array((np.ones(nodes), (np.arange(nodes), codes))))
            names += [f"node label {number} = {value}" for value in values]
    if files.has("node_attributes"):
        blocks.append(sparse.csr_array(files.numbers("node_attributes", nodes, kind=float)))
        names += [f"node attribute {place + 1}" for place in range(blocks[-1].shape[1])]
    if not blocks:
        return None, ()
    return sparse.hstack(blocks, "csr"), tuple(names)


def _labels(files: _Files, graphs: int) -> tuple[np.ndarray | None, str]:
    """Return a label for each graph, or else None and the reason. New graphs need none."""
    if not files.has("graph_labels"):
        return None, files.lack_of("graph_labels")
    labels = files.numbers("graph_labels", graphs, 1).ravel()
    if labels.min() < 0:
        labels = labels.astype(str)  # since -1 is a class here
    return labels, ""


def read_tu(upload: Upload, log: Log) -> GraphSet:
    """Read a zip in the TU format."""
    files = _Files(upload)
    graph_of = files.numbers("graph_indicator", width=1).ravel()
    nodes = len(graph_of)
    limits.require_graph_size(nodes, collection=True)
    steps = np.diff(graph_of, prepend=0)
    if not nodes or graph_of[0] != 1 or not np.isin(steps, (0, 1)).all():
        file = f"{files.stem}{INDICATOR}"
        raise DataError(f"{file} must number the graphs from 1, in order, without gaps.")
    starts = np.append(np.flatnonzero(steps), nodes)
    pairs = _edges(files, graph_of)
    labels, no_labels = _labels(files, len(starts) - 1)
    features, feature_names = _features(files, nodes)
    if any(name.startswith(f"{files.stem}edge_") for name in files.names):
        log.note("The edges' labels and attributes are not used.")
    whole = GraphArrays(
        upload.name, nodes, pairs, labels, features, {}, None, None, feature_names=feature_names
    )
    about = Table.of(upload.name, pd.DataFrame(index=range(len(starts) - 1)), "graph")
    return GraphSet(whole, starts, about, no_labels=no_labels)
