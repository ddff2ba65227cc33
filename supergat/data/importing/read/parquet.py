"""A Parquet file as a table."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.cells import cell_text, typed
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import UNNAMED_INDEX, Table


def _text_bytes(content: pa.Buffer) -> int:
    """Return the size of all text once it is expanded, while each value is still stored once."""
    text_types = (pa.string(), pa.large_string())
    names = [field.name for field in pq.read_schema(content) if field.type in text_types]
    size = 0
    for column in pq.ParquetFile(content, read_dictionary=names).read(names).columns:
        for chunk in column.chunks:
            lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
            size += pc.sum(lengths).as_py() or 0
    return size


def _require_modest(file: str, content: pa.Buffer, of_edges: bool) -> None:
    """Raise if the table would be too large, as its footer and its packed text tell."""
    about = pq.read_metadata(content)
    limits.require_rows(file, about.num_rows, of_edges)
    limits.require_graph_size(0, features=about.num_columns - limits.SPARE_ROWS)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    parts = [group.column(place) for group in groups for place in range(about.num_columns)]
    limits.require_cells(file, sum(part.num_values for part in parts))
    size = sum(group.total_byte_size for group in groups)
    if size <= limits.EXPANDED_BYTES:
        size += _text_bytes(content)
    if size > limits.EXPANDED_BYTES:
        raise limits.passed(file, limits.EXPANDED_BYTES >> 20, "MB once it is expanded")


def read_parquet(upload: Upload, of_edges: bool) -> Table:
    """Read a Parquet file. An index of its own becomes the first column."""
    content = pa.py_buffer(upload.content)
    _require_modest(upload.name, content, of_edges)
    frame = pq.ParquetFile(content).read().to_pandas(integer_object_nulls=True)
    if frame.empty:
        raise DataError(f"{upload.name} has no rows.")
    if frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(names=[name or UNNAMED_INDEX for name in frame.index.names])
    for name in frame.columns[frame.dtypes == "object"]:  # lists come as arrays
        values = [cell.tolist() if hasattr(cell, "tolist") else cell for cell in frame[name]]
        frame[name] = pd.Series(values, frame.index, object)
    columns = {cell_text(name): typed(column) for name, column in frame.items()}
    return Table.of(upload.name, columns)
