"""How kernels are compiled, on first use, and cached on disk."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

_PACKAGE = Path(__file__).parents[3]
# Compiled code holds copies of the functions and constants that it takes from these files.
_OTHERS = ("core/draws.py", "training/kernels/interface.py", "models/scores/base.py")
SOURCES = [
    *sorted(_PACKAGE.glob("training/kernels/cpu/*.py")),
    *(_PACKAGE / name for name in _OTHERS),
]
_STAMP = hashlib.sha256(b"".join(path.read_bytes() for path in SOURCES)).hexdigest()

njit: Any = numba.njit
# Kernels allocate nothing, so numba's reference counting (_nrt) is pure overhead in them.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# For the small functions that kernels call. Python cannot call them.
inlined: Any = njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


class _Cache(FunctionCache):
    """A disk cache that watches all of `SOURCES`, and carries on where it cannot be written.

    numba's own watches only the kernel's file, and fails there.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _STAMP

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)


def kernel(function: Callable[..., Any]) -> Any:
    """Mark a function to be compiled on first use, and cached on disk."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles afresh
        compiled._cache = _Cache(function)
    return compiled
