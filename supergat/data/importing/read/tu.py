"""The TU format of graph benchmarks: text files of numbers in a folder or zip. Ids start at 1."""

import io
import zipfile
from pathlib import Path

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
    """A folder as the zip that it came in. PyG keeps the files under raw/."""
    inside = folder / "raw" if (folder / "raw").is_dir() else folder
    if not any(inside.glob(f"*{INDICATOR}")):
        raise DataError(f"{folder} is a folder, and has no *_{INDICATOR} as the TU format does.")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for file in inside.glob("*.txt"):
            archive.writestr(file.name, Upload.of(file).content)
    return Upload(folder.resolve().name, buffer.getvalue())


def read_tu(upload: Upload, log: Log) -> GraphSet:
    archive, file = zipfile.ZipFile(io.BytesIO(upload.content)), upload.name
    stem, *others = tu_stems(names := archive.namelist())
    if others:
        raise DataError(
            f"{file} holds several TU datasets ({examples([stem, *others])}). Keep one."
        )

    def numbers(part: str, rows: int = 0, width: int = 0, kind: type = int) -> np.ndarray:
        if (name := f"{stem}{part}.txt") not in names:
            raise DataError(f"{file} has no {name}, which classifying its graphs needs.")
        with parsing(name, "whole numbers" if kind is int else "numbers"):
            text = io.StringIO(Upload(name, archive.read(name), upload.encoding).text())
            found: np.ndarray = np.loadtxt(text, kind, delimiter=",", ndmin=2)
        if found.shape != (wanted := (rows or len(found), width or found.shape[1])):
            sizes = ("{:,} rows of {:,}".format(*shape) for shape in (found.shape, wanted))
            raise DataError("{} has {} number(s), and needs {}.".format(name, *sizes))
        return found

    graph_of = numbers("graph_indicator", width=1).ravel()
    limits.require_graph_size(nodes := len(graph_of), collection=True)
    steps = np.diff(graph_of, prepend=0)
    if not nodes or graph_of[0] != 1 or not np.isin(steps, (0, 1)).all():
        raise DataError(f"{stem}{INDICATOR} must number the graphs from 1, in order, without gaps.")
    starts, pairs = np.append(np.flatnonzero(steps), nodes), numbers("A", width=2) - 1
    if len(outside := np.flatnonzero(((pairs < 0) | (pairs >= nodes)).any(axis=1))):
        raise DataError(f"{stem}A.txt, row {outside[0] + 1}: the nodes are 1 to {nodes:,}.")
    if len(across := np.flatnonzero(np.diff(graph_of[pairs]))):
        raise DataError(f"{stem}A.txt, row {across[0] + 1}: the edge joins two graphs.")
    labels, blocks = numbers("graph_labels", len(starts) - 1, 1).ravel(), []
    for column in numbers("node_labels", nodes).T if f"{stem}node_labels.txt" in names else ():
        places = np.arange(nodes), np.unique(column, return_inverse=True)[1]
        blocks.append(sparse.csr_array((np.ones(nodes), places)))
    if f"{stem}node_attributes.txt" in names:
        blocks.append(sparse.csr_array(numbers("node_attributes", nodes, kind=float)))
    if any(name.startswith(f"{stem}edge_") for name in names):
        log.note("The edges' labels and attributes are not used.")
    features = sparse.hstack(blocks, "csr") if blocks else None
    labels = labels.astype(str) if labels.min() < 0 else labels  # here -1 is a class
    whole = GraphArrays(file, nodes, pairs, labels, features, {}, None, None)
    return GraphSet(whole, starts, Table.of(file, pd.DataFrame(index=range(len(labels))), "graph"))
