"""Colours that stay apart for colour-blind viewers, on light and on dark."""

from collections import Counter
from typing import Any

import numpy as np

NEUTRAL = "#8a8f98"
CLASS_COLOURS = (
    *("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee"),
    *("#aa3377", "#ee8833", "#44aa99", "#997755", "#9988dd"),
)
# The middle is a mid grey, not white, so that an ordinary edge shows on either background.
DIVERGING = ("#8e2fc9", "#ab7fd1", "#b4b7bd", "#4cb391", "#008a5e")


def class_colour(label: int) -> str:
    return CLASS_COLOURS[label % len(CLASS_COLOURS)] if label >= 0 else NEUTRAL


def class_colours(labels: Any) -> dict[int, str]:
    """Distinct colours for the commonest classes among these, each its usual one where it can."""
    colours: dict[int, str] = {}
    for label, _ in Counter(np.asarray(labels).tolist()).most_common():
        free = [x for x in (class_colour(label), *CLASS_COLOURS) if x not in colours.values()]
        if free:
            colours[label] = free[0]
    return dict(sorted(colours.items()))


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def translucent(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*_channels(colour), opacity)


def lighter(colour: str) -> str:
    return "#" + bytes((channel + 255) // 2 for channel in _channels(colour)).hex()


def diverging(position: float) -> str:
    """The colour at a position from -1 to 1."""
    stops = np.linspace(-1, 1, len(DIVERGING))
    columns = zip(*map(_channels, DIVERGING), strict=True)
    return "#" + bytes(round(np.interp(position, stops, column)) for column in columns).hex()
