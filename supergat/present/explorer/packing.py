"""A record as bytes, which assets/explorer/packing.js reads.

After zlib: the length of a JSON header, the header, and its arrays. Each array holds all its
numbers' first bytes, then all their second ones and so on, which compresses far better.
"""

import json
import zlib
from typing import Any

import numpy as np


def packed(record: Any, level: int = 6) -> bytes:
    starts: dict[bytes, int] = {}  # equal arrays, such as two layers' edges, are stored once

    def stored(array: np.ndarray) -> dict[str, Any]:
        kind = "<f4" if array.dtype.kind == "f" else "i1" if array.itemsize == 1 else "<i4"
        flat = np.ascontiguousarray(array, kind).reshape(-1, 1)
        start = starts.setdefault(flat.view(np.uint8).T.tobytes(), sum(map(len, starts)))
        return {"$array": [kind, start, len(flat)]}

    header = json.dumps(record, allow_nan=False, separators=(",", ":"), default=stored).encode()
    return zlib.compress(b"".join([len(header).to_bytes(4, "little"), header, *starts]), level)
