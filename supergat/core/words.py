"""Numbers and names as they stand in a sentence."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np


def signed(value: float, digits: int = 2) -> str:
    """Write a number with its sign, as in +0.52 or −1.30."""
    if np.isnan(value):
        return "undefined"
    rounded = round(value, digits) + 0.0  # adding zero turns −0.0 into 0.0
    return f"{rounded:+.{digits}f}".replace("-", "−")


def hundredths(fractions: Any) -> Any:
    """Turn fractions into percentages."""
    # Means that differ only by float32's noise, or by the order of a sum, must round alike.
    return 100 * np.round(fractions, 6)


def points(fraction: float) -> str:
    """Write a difference of fractions in percentage points, without the unit."""
    return signed(float(hundredths(fraction)))


def percent(fraction: float) -> str:
    return f"{hundredths(fraction):.1f}%"


def without_powers(pattern: str, largest: float) -> str:
    """Return a printf pattern that writes thousands in full, where "%.4g" would give 1.04e+04."""
    if pattern.endswith("g") and largest >= 999.5:
        return re.sub(r"(\.\d+)?g", ".0f", pattern)
    return pattern


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write a count with its noun, as in "1 seed" or "2,708 nodes"."""
    if count != 1:
        noun = plural or f"{noun}s"
    return f"{count:,} {noun}"


def clipped(name: str, most: int = 40) -> str:
    """Put a user's name for something on one line, short enough for a sentence."""
    name = " ".join(name.splitlines())
    if len(name) <= most:
        return name
    return f"{name[: most - 1]}…"


def joined(words: Iterable[str]) -> str:
    """List distinct words, as in "a, b and c"."""
    *first, last = dict.fromkeys(words)
    if not first:
        return last
    return f"{', '.join(first)} and {last}"


def sentences(*parts: str) -> str:
    """Join those of the sentences that are not empty."""
    return " ".join(part for part in parts if part)


def seed_words(numbers: Iterable[int]) -> str:
    """Name some seeds, as in "seed 3", "seeds 0 to 4" or "seeds 1 and 7"."""
    ordered = sorted(set(numbers))
    if len(ordered) == 1:
        return f"seed {ordered[0]}"
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"seeds {ordered[0]} to {ordered[-1]}"
    if len(ordered) > 10:
        return f"{len(ordered)} seeds"
    return f"seeds {joined(map(str, ordered))}"
