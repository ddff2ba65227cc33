"""A Parquet file as a table."""

import io

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importers.rows import SPARE_ROWS, require_rows
from supergat.data.importers.table import UNNAMED_INDEX, Column, Table, cell_text, flags
from supergat.data.importers.upload import Upload

_BATCH_VALUES = 2**21


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _is_vector(kind: pa.DataType) -> bool:
    return pa.types.is_nested(kind) and kind.num_fields == 1 and _is_number(kind.field(0).type)


def _column(values: pa.Array) -> Column:
    if pa.types.is_integer(values.type):
        return Column.of(values.cast(pa.string()).fill_null(""))
    if _is_vector(values.type):
        items = pc.binary_join(values.cast(pa.list_(pa.string())), ",")
        return Column.of(pc.binary_join_element_wise("[", items, "]", "").fill_null(""))
    if pa.types.is_nested(values.type):
        return Column.of(cell_text(x) if isinstance(x, list) else "" for x in values.to_pylist())
    encoded = values if pa.types.is_dictionary(values.type) else values.dictionary_encode()
    words = pa.array(map(cell_text, encoded.dictionary.to_pylist()), pa.string())
    return Column(words, flags(encoded.indices.cast(pa.int32()).fill_null(-1)))


def _require_unpacked(file: str, size: int) -> None:
    if size > limits.EXPANDED_BYTES:
        limit = limits.EXPANDED_BYTES >> 20
        raise DataError(f"{file} expands to {size >> 20:,} MB, past the limit of {limit:,} MB.")


def _require_modest(file: str, source: pq.ParquetFile, of_edges: bool) -> None:
    """From the footer, and for the count of values a batch at a time."""
    about = source.metadata
    require_rows(file, about.num_rows, of_edges)
    limits.require_graph_size(0, features=about.num_columns - SPARE_ROWS)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    _require_unpacked(file, sum(group.total_byte_size for group in groups))
    cells = sum(group.column(c).num_values for group in groups for c in range(about.num_columns))
    limits.require_cells(file, cells)
    if cells > limits.FEATURE_VALUES and not of_edges:
        count = -2 * about.num_rows  # ids and classes are no features
        for batch in source.iter_batches(max(1, _BATCH_VALUES * about.num_rows // cells)):
            for values in batch.columns:
                values = values.flatten() if _is_vector(values.type) else values
                count += int(np.count_nonzero(flags(values))) if _is_number(values.type) else 0
        limits.require_graph_size(0, values=count)


def parquet_table(upload: Upload, of_edges: bool) -> Table:
    file, schema = upload.name, pq.read_schema(io.BytesIO(upload.content))
    words = [x.name for x in schema if x.type in (pa.string(), pa.large_string())]
    source = pq.ParquetFile(pa.BufferReader(upload.content), read_dictionary=words)
    _require_modest(file, source, of_edges)
    if not source.metadata.num_rows:
        raise DataError(f"{file} has no rows.")
    cells, size = {}, 0
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    for index in indexes:  # pandas keeps an index that counts in the footer only
        if isinstance(index, dict) and index["name"] is not None:
            numbers = np.arange(source.metadata.num_rows) * index["step"] + index["start"]
            cells[str(index["name"])] = _column(pa.array(numbers))
    for name in sorted(schema.names, key=lambda name: name not in indexes):
        column = _column(source.read([name]).column(0).combine_chunks())
        lengths = np.append(flags(pc.binary_length(column.words)), 0)
        _require_unpacked(file, size := size + int(lengths[column.places].sum()))
        cells[UNNAMED_INDEX if name == "__index_level_0__" else cell_text(name)] = column
    return Table.of(file, cells)
