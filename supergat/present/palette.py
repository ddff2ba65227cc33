"""Colours that stay apart for colour-blind viewers, on light and on dark.

Each hue has one meaning. Attention α runs from green through grey to purple, the belief φ is teal,
and pooling weights are gold. Strong blue and orange are GAT's and SuperGAT's in charts. Classes
have muted blues, ochres, roses and a slate, so that the eye goes to the attention first. A
measurement is blue and its error crimson. An atom that raises an output is blue too, and one that
lowers it coral.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

NEUTRAL = "#8a8f98"
CLASS_COLOURS = (
    *("#4f8cae", "#e7cf8c", "#c57282", "#6f5220", "#aacfe8"),
    *("#913d43", "#a88e52", "#605664", "#fcacaf", "#6dbefb"),
)

Ramp = list[tuple[float, str]]  # colours at places along a scale, whose least range is -1 to 1
# In doublings of an even share. Within 8% of one, attention is still nearly grey. Then colour comes
# quickly, so that 0.8× and 1.1× differ at a glance. It goes on to 8×, so that a share keeps its
# colour from picture to picture.
_ATTENTION_PLACES = (-3, -1, -1 / 3, -1 / 9, 0, 1 / 9, 1 / 3, 1, 3)
_CONTRIBUTION_PLACES = (-1, -0.3, 0, 0.3, 1)


def _ramp(colours: str, places: Sequence[float] = (-1, 0, 1)) -> Ramp:
    return list(zip(places, colours.split(), strict=True))


THEMES: dict[str, dict[str, Any]] = {
    "light": {
        "ink": "#1b2030",
        "paper": "#ffffff",
        "shades": ("#dfe1e6", "#979ca7"),  # greys for what is quiet, and for what is plain
        "attention": _ramp(
            "#1d7a1f #43a52f #6fae5a #90a09c #979ca7 #9b92b0 #a763c9 #861fb3 #47086b",
            _ATTENTION_PLACES,
        ),
        "belief": _ramp("#c3c9cc #46adb4 #004a55"),
        # These two lie behind a molecule's ink. A gate of 0 erases a node and one of -1 reverses
        # it, so only the first is blank.
        "pooling": _ramp("#fdf9e8 #fae69a #eebb0c"),
        "gates": _ramp("#d3d7df #fbfaf6 #f7cd32"),
        "contribution": _ramp("#f28a68 #fbcdbb #f8f8f8 #c3dafa #6fa5f0", _CONTRIBUTION_PLACES),
        "value": _ramp("#cbdcf5 #5f8fdc #14307d"),
        "error": _ramp("#f0dcdc #e5757f #960f2c"),
    },
    "dark": {
        "ink": "#e8eaf0",
        "paper": "#11141c",
        "shades": ("#333947", "#7b818f"),
        "attention": _ramp(
            "#8fdc52 #45a02e #5c984a #758584 #7b818f #857f9c #ab79d6 #d987ff #f5ccff",
            _ATTENTION_PLACES,
        ),
        "belief": _ramp("#434b53 #22979f #8cf5f2"),
        "pooling": _ramp("#211f18 #453a14 #80640a"),
        "gates": _ramp("#3c414d #181a1f #80640a"),
        "contribution": _ramp("#a8462a #5a2d22 #1a1c22 #1f3a63 #2a62b8", _CONTRIBUTION_PLACES),
        "value": _ramp("#263a66 #4f82d9 #d3e3ff"),
        "error": _ramp("#42303a #c4475c #ffb8bf"),
    },
}
# For heat maps, whose cells have one colour in both themes: α, and a gain over the baseline.
SHADES = ("#58ab4e", "#d0d2d6", "#8e45b8")
DIVERGING = ("#2f86d0", "#d0d2d6", "#e8730c")


def class_colours(labels: np.ndarray) -> dict[int, str]:
    """Return a colour each for the commonest classes among a graph's labels."""
    counts = np.bincount(labels[labels >= 0])
    commonest = np.argsort(-counts, kind="stable")[: len(CLASS_COLOURS)]
    return dict(zip(sorted(commonest.tolist()), CLASS_COLOURS, strict=False))


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def translucent(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*_channels(colour), opacity)


def between(colours: Sequence[str], position: float) -> str:
    """Return the colour at a position from -1 to 1, among evenly spaced ones."""
    stops = np.linspace(-1, 1, len(colours))
    columns = zip(*map(_channels, colours), strict=True)
    channels = [round(np.interp(position, stops, column)) for column in columns]
    return f"#{bytes(channels).hex()}"
