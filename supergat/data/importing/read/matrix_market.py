"""An adjacency matrix in the Matrix Market format."""

import io

import numpy as np
import scipy.io
from scipy import sparse

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log
from supergat.data.importing.read.builder import numbered_graph
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables


def read_matrix_market(upload: Upload, log: Log) -> GraphTables:
    """Read a square matrix, whose sizes are checked before its entries are parsed."""
    content = f"%%{upload.text().lstrip('%').rstrip()}\n".encode()  # some files start with one %
    rows, columns, entries, form, _, symmetry = scipy.io.mminfo(io.BytesIO(content))
    if rows != columns:
        raise DataError(
            f"{upload.name} is a matrix of {rows:,} by {columns:,}, and an adjacency matrix is "
            "square. Give two kinds of node in an edge list, and features in a node table."
        )
    fewest_edges = entries // 2 if symmetry == "general" else entries
    if form == "array":  # its entries include the zeros
        fewest_edges = 0
    limits.require_graph_size(rows, fewest_edges)
    limits.require_cells(upload.name, entries)
    matrix = sparse.coo_array(scipy.io.mmread(io.BytesIO(content)))
    pairs = np.stack(matrix.nonzero(), axis=1)
    if symmetry != "general":  # SciPy adds the upper triangle
        pairs = pairs[pairs[:, 0] >= pairs[:, 1]]
    return numbered_graph(upload.name, rows, pairs)
