"""Colours that stay apart for colour-blind viewers, on light and on dark.

Around a node and on the map, hue means class and nothing else, and attention is a shade of ink.
Blue and orange are GAT's and SuperGAT's in charts, so no class has them.
"""

from collections.abc import Sequence

import numpy as np

NEUTRAL = "#8a8f98"
CLASS_COLOURS = (
    *("#03a98e", "#ff5e8b", "#386635", "#e1c02b", "#7c4ed0"),
    *("#7ad2e3", "#a32672", "#93d06f", "#886d25", "#ca9ef5"),
)
# `shades` run from little attention through an even share to much.
THEMES = {
    "light": {"ink": "#1b2030", "paper": "#ffffff", "shades": ("#dfe1e6", "#9da2ad", "#141824")},
    "dark": {"ink": "#e8eaf0", "paper": "#11141c", "shades": ("#333947", "#767c8a", "#ffffff")},
}
# The same for pooling weights, which lie behind a molecule's ink. No class has a colour there. A
# gate of 0 erases a node and one of -1 reverses it, so only the first is blank.
THEMES["light"] |= {
    "pooling": ("#f1f2fa", "#cdd3f7", "#7486f2"),
    "gates": ("#dad6cd", "#f8f8fb", "#7486f2"),
}
THEMES["dark"] |= {
    "pooling": ("#1b1f2e", "#2f3a72", "#5568e6"),
    "gates": ("#46443f", "#171a24", "#5568e6"),
}
# For heat maps, whose cells have one colour in both themes.
SHADES = ("#eceef1", "#a9adb5", "#4b515e")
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
