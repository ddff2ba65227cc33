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


def _require_modest(file: str, content: pa.Buffer, of_edges: bool) -> None:
    """From the footer, and from the text while each repeated value is still stored once."""
    about = pq.read_metadata(content)
    limits.require_rows(file, about.num_rows, of_edges)
    limits.require_graph_size(0, features=about.num_columns - limits.SPARE_ROWS)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    parts = [group.column(place) for group in groups for place in range(about.num_columns)]
    limits.require_cells(file, sum(part.num_values for part in parts))
    size = sum(group.total_byte_size for group in groups)
    words = [x.name for x in pq.read_schema(content) if x.type in (pa.string(), pa.large_string())]
    if size <= limits.EXPANDED_BYTES:
        for column in pq.ParquetFile(content, read_dictionary=words).read(words).columns:
            lengths = (pc.binary_length(x.dictionary).take(x.indices) for x in column.chunks)
            size += sum(pc.sum(x).as_py() or 0 for x in lengths)
    if size > limits.EXPANDED_BYTES:
        raise limits.passed(file, limits.EXPANDED_BYTES >> 20, "MB once it is expanded")


def read_parquet(upload: Upload, of_edges: bool) -> Table:
    _require_modest(upload.name, content := pa.py_buffer(upload.content), of_edges)
    frame = pq.ParquetFile(content).read().to_pandas(integer_object_nulls=True)
    if frame.empty:
        raise DataError(f"{upload.name} has no rows.")
    if frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(names=[name or UNNAMED_INDEX for name in frame.index.names])
    for name in frame.columns[frame.dtypes == "object"]:  # lists come as arrays
        values = [x.tolist() if hasattr(x, "tolist") else x for x in frame[name]]
        frame[name] = pd.Series(values, frame.index, object)
    return Table.of(upload.name, {cell_text(name): typed(x) for name, x in frame.items()})
