"""Numbers and names as they stand in a sentence."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def signed(value: float) -> str:
    return "undefined" if np.isnan(value) else f"{round(value, 2) + 0.0:+.2f}".replace("-", "−")


def hundredths(fractions: Any) -> Any:
    """Means that differ only by float32's noise or the order of a sum must round alike."""
    return 100 * np.round(fractions, 6)


def points(fraction: float) -> str:
    return signed(float(hundredths(fraction)))


def percent(fraction: float) -> str:
    return f"{hundredths(fraction):.1f}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def clipped(name: str, most: int = 40) -> str:
    """A user's name for something, on one line and short enough for a sentence."""
    name = " ".join(name.splitlines())
    return name if len(name) <= most else f"{name[: most - 1]}…"


def joined(words: Iterable[str]) -> str:
    *first, last = dict.fromkeys(words)
    return f"{', '.join(first)} and {last}" if first else last


def seed_words(numbers: Iterable[int]) -> str:
    ordered = sorted(set(numbers))
    if len(ordered) == 1:
        return f"seed {ordered[0]}"
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"seeds {ordered[0]} to {ordered[-1]}"
    return f"seeds {joined(map(str, ordered))}" if len(ordered) <= 10 else f"{len(ordered)} seeds"
