"""Where a neighbourhood's nodes, arrows and labels go. The page and the files both draw from this.

The y axis points down, as on a screen.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from supergat.analysis.node.neighbourhood import Neighbourhood

_ANGLES = np.linspace(0, 2 * np.pi, 200)  # clockwise from the top


class Canvas(NamedTuple):
    """The room that one panel has."""

    width: float = 520
    text_size: float = 18
    numbers: bool = True  # on the links

    @property
    def extent(self) -> np.ndarray:
        return np.array([self.width, 352.0])

    @property
    def radii(self) -> np.ndarray:
        return np.array([0.395 * self.width, 132.0])


PAGE = Canvas()
GLANCE = Canvas(700, 23, numbers=False)  # under the first screen's charts


def layout(around: Neighbourhood, canvas: Canvas = PAGE) -> dict[int, np.ndarray]:
    families = {j: [k for k, parent in around.parents.items() if parent == j] for j in around.ring}
    return {around.centre: np.zeros(2)} | ring_positions(families, canvas)


def ring_positions(families: dict[int, list[int]], canvas: Canvas) -> dict[int, np.ndarray]:
    """Rings around the origin. Each neighbour gets a wedge as wide as its second hop needs, and
    a gap at the top is left for the self-loop."""
    second_hop = sum(map(len, families.values()))
    least = max(1, second_hop // (2 * len(families) or 1))  # keeps the inner ring apart
    widths = {j: max(len(family), least) for j, family in families.items()}
    gap = max(1, round(sum(widths.values()) / 9))
    slots = max(sum(widths.values()) + gap, 3)
    arc = np.hypot(*(canvas.radii[:, None] * [np.cos(_ANGLES), np.sin(_ANGLES)])).cumsum()

    def at(slot: float, radius: float) -> np.ndarray:
        along = arc[0] + np.ptp(arc) * (slot + gap / 2) / slots  # equal steps on the ellipse
        angle = np.interp(along, arc, _ANGLES)
        return np.array([np.sin(angle), -np.cos(angle)]) * canvas.radii * radius

    positions, first = {}, 0
    for place, (j, family) in enumerate(families.items()):
        radius = 0.68 if second_hop else 1.17 if len(families) > 25 else 1.0
        crowded = len(families) > 60 and place % 2
        positions[j] = at(first + widths[j] / 2, 0.86 * radius if crowded else radius)
        for offset, child in enumerate(family):
            positions[child] = at(first + offset + (1 + widths[j] - len(family)) / 2, 1.17)
        first += widths[j]
    return positions


def node_radii(around: Neighbourhood) -> dict[int, float]:
    """Each doubling of degree adds the same step. A crowded picture shrinks all its nodes alike."""
    radii = 5 + 3.8 * np.log2(1 + around.graph.degrees[around.nodes])
    shrink = min(1, 26 / radii.max(), 420 / radii.sum())
    return dict(zip(around.nodes, (shrink * radii).round(2).tolist(), strict=True))


def arrow(start: np.ndarray, end: np.ndarray, clearance: float, width: float) -> dict[str, Any]:
    """A shaft, and a head whose tip stops `clearance` short of the end."""
    along = (end - start) / np.linalg.norm(end - start)
    wing = min(0.5 * width + 5, 1.1 * width + 1.5)
    tip = end - along * clearance
    neck, across = tip - along * (1.3 * wing + 3), along[::-1] * [wing, -wing]
    shapes = {"shaft": [start, neck + along], "head": [tip, neck + across, neck - across]}
    return {name: np.round(points, 1).tolist() for name, points in shapes.items()}


class Labels:
    """Places labels one by one, each clear of the nodes and of the labels before it."""

    def __init__(
        self, positions: dict[int, np.ndarray], radii: dict[int, float], canvas: Canvas
    ) -> None:
        self._canvas = canvas
        self._taken = np.array([[*positions[node], size, size] for node, size in radii.items()])

    def half_size(self, text: str) -> np.ndarray:
        letters = sum(1 if letter > "\u2e7f" else 0.55 for letter in text)
        return self._canvas.text_size * np.array([letters / 2, 0.55])

    def place(self, text: str, choices: Iterable[Any], always: bool = False) -> list[float] | None:
        """The first of the choices for the label's centre that has room."""
        half, extent = self.half_size(text), self._canvas.extent
        inside = [np.clip(at, half - extent / 2, extent / 2 - half) for at in choices]
        centres, reaches = self._taken[:, :2], self._taken[:, 2:] + half
        free = [at for at in inside if not (abs(centres - at) < reaches).all(axis=1).any()]
        if not (free or always):
            return None
        chosen = (free or inside)[0]
        self._taken = np.vstack([self._taken, [*chosen, *half]])
        return chosen.round(1).tolist()
