"""The one owner of everything that is remembered between calls, within a fixed budget."""

import weakref
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from threading import Lock
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached

BUDGET = 400 * 2**20
FEWEST_ENTRIES, MOST_ENTRIES = 6, 100  # a page of a huge graph still needs its few results
F = TypeVar("F", bound=Callable[..., Any])


def size_of(value: Any) -> int:
    """The bytes of the arrays in a value."""
    if hasattr(value, "memory_usage"):
        return int(value.memory_usage().sum())
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if is_dataclass(value) or hasattr(value, "indptr"):
        value = vars(value)
    parts = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list | tuple) or isinstance(next(iter(parts), 0), str | int):
        return 0
    return sum(map(size_of, parts))


def _cost(value: Any) -> int:
    return min(max(size_of(value), BUDGET // MOST_ENTRIES), BUDGET // FEWEST_ENTRIES)


_results: LRUCache[Any, Any] = LRUCache(BUDGET, _cost)
_lock = Lock()


def _key(function: Any, *arguments: Any) -> tuple[Any, ...]:
    """Runs and graphs are known by identity, and an entry must not keep them alive."""
    by_identity = (is_dataclass(x) and type(x).__hash__ is object.__hash__ for x in arguments)
    weak = zip(arguments, by_identity, strict=True)
    return (function, *(weakref.ref(x) if known else x for x, known in weak))


def remembered(function: F) -> F:
    """Keep results by their positional arguments. Callers must not change them."""
    return cast(F, cached(_results, partial(_key, function), _lock)(function))


def forget() -> None:
    with _lock:
        _results.clear()
