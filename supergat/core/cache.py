"""The one owner of everything that is remembered between calls, within a fixed budget."""

import weakref
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from threading import Lock
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached

BUDGET = 400 * 2**20
FEWEST_ENTRIES = 6  # a page of a huge graph still needs its few results
MOST_ENTRIES = 100
F = TypeVar("F", bound=Callable[..., Any])


def size_of(value: Any) -> int:
    """Count the bytes of the arrays in a value."""
    if hasattr(value, "memory_usage"):
        return int(value.memory_usage().sum())
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if is_dataclass(value) or hasattr(value, "indptr"):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list | tuple) or not value:
        return 0
    if isinstance(value[0], str | int):  # names or numbers, of which there may be millions
        return 0
    return sum(map(size_of, value))


def _cost(value: Any) -> int:
    """Return how much of the budget a value takes, within the limits on the number of entries."""
    least = BUDGET // MOST_ENTRIES
    most = BUDGET // FEWEST_ENTRIES
    return min(max(size_of(value), least), most)


_results: LRUCache[Any, Any] = LRUCache(BUDGET, _cost)
_lock = Lock()


def _key_part(argument: Any) -> Any:
    """Return what stands for an argument in a key."""
    # Runs and graphs are known by identity, and an entry must not keep them alive.
    if is_dataclass(argument) and type(argument).__hash__ is object.__hash__:
        return weakref.ref(argument)
    return argument


def _key(function: Any, *arguments: Any) -> tuple[Any, ...]:
    return (function, *map(_key_part, arguments))


def remembered(function: F) -> F:
    """Keep results by their positional arguments. Callers must not change them."""
    return cast(F, cached(_results, partial(_key, function), _lock)(function))


def forget() -> None:
    with _lock:
        _results.clear()
