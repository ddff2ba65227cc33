"""A record as bytes, which assets/explorer/hosts/packing.js reads.

After zlib: the length of a JSON header, the header, and its arrays. Each array holds all its
numbers' first bytes, then all their second ones and so on, which compresses far better.
"""

import json
import zlib
from typing import Any

import numpy as np

Record = dict[str, Any]  # assets/explorer/types.js describes each kind


def _stored_type(array: np.ndarray) -> str:
    """Return which of the browser's three types of array holds these numbers."""
    if array.dtype.kind == "f":
        return "<f4"
    return "i1" if array.itemsize == 1 else "<i4"


def packed(record: Any, level: int = 6) -> bytes:
    """Return a record's bytes, compressed at one of zlib's levels."""
    starts: dict[bytes, int] = {}  # equal arrays, such as two layers' edges, are stored once

    def store(array: np.ndarray) -> Record:
        stored_type = _stored_type(array)
        column = np.ascontiguousarray(array, stored_type).reshape(-1, 1)
        by_byte = column.view(np.uint8).T.tobytes()
        if by_byte not in starts:
            bytes_so_far = sum(map(len, starts))
            starts[by_byte] = bytes_so_far
        return {"$array": [stored_type, starts[by_byte], len(column)]}

    header = json.dumps(record, allow_nan=False, separators=(",", ":"), default=store).encode()
    header_length = len(header).to_bytes(4, "little")
    return zlib.compress(b"".join([header_length, header, *starts]), level)
