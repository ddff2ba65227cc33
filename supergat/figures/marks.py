"""What a chart is made of. `plotly_json.py` and `export/images.py` each draw every mark.

All text here is plain: the renderers escape it.
"""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from supergat.figures.palette import NEUTRAL
from supergat.figures.scales import Scale

Values = Any  # whatever NumPy reads as numbers
Dash = Literal["solid", "dot", "dash"]


class Line(NamedTuple):
    """Marks of one name share a legend entry; those without a name have none."""

    name: str
    colour: str
    x: Values
    y: Values
    sd: Values = None  # a band to either side
    dash: Dash = "solid"
    picks: Sequence[Any] | None = None  # what a click on each point reports

    @property
    def shows_points(self) -> bool:
        return len(self.x) <= 12 and self.dash != "dash"


class Points(NamedTuple):
    name: str
    colour: str
    x: Values
    y: Values
    error: Values = None  # a bar to either side
    size: float = 11
    symbol: Literal["circle", "star", "diamond-open"] = "circle"
    opacity: float = 1
    tips: Sequence[str] | None = None
    picks: Sequence[Any] | None = None


class Bars(NamedTuple):
    name: str
    colour: str | list[str]
    x: Values
    y: Values
    width: float = 0.7


class Box(NamedTuple):
    name: str
    colour: str
    x: float
    summary: Sequence[float]  # lower whisker, the three quartiles, upper whisker
    mean: float
    opacity: float


class Heat(NamedTuple):
    z: Values  # rows go along the y axis
    scale: Scale
    sd: Values = None
    labels: Sequence[Sequence[str]] | None = None
    picks: Sequence[Sequence[Any]] | None = None
    name: str = ""


Mark = Line | Points | Bars | Box | Heat


class Axis(NamedTuple):
    title: str = ""
    names: Sequence[str] | None = None  # of categories, which lie at 0, 1, 2 and so on
    percent: bool = False
    log: bool = False
    limits: tuple[float, float] | None = None
    reversed: bool = False
    numbered: bool = True


class Panel(NamedTuple):
    x: Axis
    y: Axis
    marks: list[Mark]
    title: str = ""

    @property
    def scale(self) -> Scale | None:
        return next((mark.scale for mark in self.marks if isinstance(mark, Heat)), None)


class Chart(NamedTuple):
    """Panels side by side under one legend."""

    panels: list[Panel]
    caption: str = ""

    def colour_bars(self) -> list[bool]:
        """Which panels get one. Neighbours with the same scale share it."""
        scales = [panel.scale for panel in self.panels]
        return [
            own not in (None, after) for own, after in zip(scales, [*scales[1:], None], strict=True)
        ]


def reference(name: str, x: Values, y: Values) -> Line:
    return Line(name, NEUTRAL, x, y, dash="dash")


def shortened(text: str, most: int = 24) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def categories(title: str, names: Iterable[Any], width: int = 24, **options: Any) -> Axis:
    """An axis of names, in lines of `width` letters."""
    return Axis(title, [textwrap.fill(shortened(str(x)), width) for x in names], **options)
