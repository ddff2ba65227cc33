"""A Graph as one compressed, pickle-free .npz file."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from scipy import sparse

from supergat.core.collection import ARRAYS, TEXT, Collection
from supergat.core.encoder import Encoder
from supergat.core.errors import NewerFormatError, StoreError
from supergat.core.graph import Graph, build_graph
from supergat.core.notes import restored, stored_kinds

FORMAT = 4  # as of runs. Graph files were 1, or 2 for a collection, in the formats before it.
# What reading a truncated, edited or foreign file can raise.
DAMAGE = (
    *(OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError, EOFError),
    *(zipfile.BadZipFile, zlib.error, TokenError, RuntimeError),  # the last: a zip's flags
)
_TEXT = ("name", "title", "node_ids", "node_names", "class_names", "bag_of_words")
_DESCRIPTION = ("split_note", "source", "credit", "notes")


def require_known_format(found: int, newest: int, what: str) -> None:
    """Raise if `what` was saved in a later format than the `newest` that can be read."""
    if found > newest:
        raise NewerFormatError(
            f"{what} was saved by a newer version of SuperGAT Explorer (format {found}; this one "
            f"reads up to {newest}). Upgrade to open it."
        )


def graph_bytes(graph: Graph) -> bytes:
    """Return the content of a graph's file."""
    header = {"format": FORMAT} | {name: getattr(graph, name) for name in _TEXT + _DESCRIPTION}
    header["note_kinds"] = stored_kinds(graph.notes)
    if graph.encoder:
        header["encoder"] = graph.encoder.model_dump(exclude_defaults=True)
    optional_arrays: dict[str, Any] = {}
    if graph.measurements is not None:
        header["measurement_name"] = graph.measurement_name
        optional_arrays["measurements"] = graph.measurements
    collection = graph.collection
    if collection:
        header["kind"] = graph.kind
        header["collection"] = {name: getattr(collection, name) for name in TEXT}
        numbers = tuple(map(str, range(graph.num_nodes)))  # which reading makes again
        if graph.node_ids == numbers:
            header["node_ids"] = ()
            if graph.node_names == numbers:
                header["node_names"] = ()
        for name in ARRAYS:
            array = getattr(collection, name)
            if array is not None:
                optional_arrays[f"collection_{name}"] = array
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        feature_values=graph.features.data,
        feature_columns=graph.features.indices.astype(np.int32),
        feature_starts=graph.features.indptr.astype(np.int32),
        feature_shape=np.array(graph.features.shape),
        edges=graph.edges,
        labels=graph.labels,
        splits=graph.splits,
        **optional_arrays,
    )
    return buffer.getvalue()


def read_title(file: Path) -> str:
    with np.load(file, allow_pickle=False) as arrays:
        return str(json.loads(arrays["header"].tobytes())["title"])


def _collection(header: dict[str, Any], arrays: Any) -> Collection | None:
    """Take a collection's entries out of the header, and return it, or None for one graph."""
    if not header.pop("kind", None):
        return None
    text: dict[str, Any] = {}
    for name, value in header.pop("collection").items():
        text[name] = value if isinstance(value, str) else tuple(value)
    return Collection(**text, **{name: arrays.get(f"collection_{name}") for name in ARRAYS})


def read_graph(file: Path | IO[bytes], what: str) -> Graph:
    """Read a graph's file. `what` is what an error calls it."""
    try:
        with np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            require_known_format(header.pop("format"), FORMAT, what)
            header["notes"] = restored(header["notes"], header.pop("note_kinds", None))
            if "encoder" in header:
                header["encoder"] = Encoder.model_validate(header["encoder"])
            collection = _collection(header, arrays)
            parts = tuple(arrays[f"feature_{part}"] for part in ("values", "columns", "starts"))
            return build_graph(
                features=sparse.csr_array(parts, shape=tuple(arrays["feature_shape"])),
                edges=arrays["edges"],
                labels=arrays["labels"],
                splits=arrays["splits"],
                collection=collection,
                measurements=arrays.get("measurements"),
                **header,
            )
    except DAMAGE as error:
        raise StoreError(f"{what} is missing or damaged ({error}).") from error
