"""What a chart is made of. `plotly_json.py` and `export/images.py` each draw every element.

All text here is plain: the renderers pass it through `notation`.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from supergat.present.palette import NEUTRAL
from supergat.present.scales import MOST_MAGNIFIED, Scale, log_ticks, magnification

Numbers = Any  # whatever NumPy reads as numbers
Dash = Literal["solid", "dot", "dash"]
Range = tuple[float, float]
MOST_DOTTED_POINTS = 12  # a line through more of them is drawn without its dots
_PADDING = 1.08  # an axis is this much longer than what it must show


class Line(NamedTuple):
    """A line. Elements of one name share a legend entry, and those without a name have none."""

    name: str
    colour: str
    x: Numbers
    y: Numbers
    sd: Numbers = None  # a band to either side
    dash: Dash = "solid"
    picks: Sequence[Any] | None = None  # what a click on each point reports

    @property
    def width(self) -> float:
        return 1.5 if self.dash == "dash" else 2.5

    @property
    def shows_points(self) -> bool:
        return len(self.x) <= MOST_DOTTED_POINTS and self.dash != "dash"


class Points(NamedTuple):
    """Separate points, with or without error bars."""

    name: str
    colour: str
    x: Numbers
    y: Numbers
    error: Numbers = None  # a bar to either side
    size: float = 11
    symbol: Literal["circle", "star", "diamond-open", "triangle-left", "triangle-right"] = "circle"
    opacity: float = 1
    tips: Sequence[str] | None = None
    picks: Sequence[Any] | None = None
    x_error: Numbers = None  # a level bar to either side
    labels: Sequence[str] | None = None  # each is written behind its point's triangle


class Bars(NamedTuple):
    """Bars that rise from zero."""

    name: str
    colour: str | list[str]
    x: Numbers
    y: Numbers
    width: float = 0.7
    opacity: float = 1


class Box(NamedTuple):
    """One box of a box plot, without its outliers."""

    name: str
    colour: str
    x: float
    summary: Sequence[float]  # lower whisker, the three quartiles, upper whisker
    mean: float
    opacity: float
    width: float = 0.55


class Heat(NamedTuple):
    """A heat map."""

    z: Numbers  # rows go along the y axis
    scale: Scale
    sd: Numbers = None
    labels: Sequence[Sequence[str]] | None = None
    picks: Sequence[Sequence[Any]] | None = None
    name: str = ""


Element = Line | Points | Bars | Box | Heat


def reference(name: str, x: Numbers, y: Numbers) -> Line:
    """Return a thin dashed line to read the others against, such as chance."""
    return Line(name, NEUTRAL, x, y, dash="dash")


def _heights(element: Element) -> list[float]:
    """Return every y that an element reaches."""
    match element:
        case Line(y=y, sd=spread) | Points(y=y, error=spread):
            middle = np.asarray(y, float)
            margin = 0 if spread is None else np.nan_to_num(np.asarray(spread, float))
            return [*(middle - margin), *(middle + margin)]
        case Bars():
            return [0, *element.y]
        case Box():
            return [*element.summary, element.mean]
    return []


class Axis(NamedTuple):
    """An axis. One of results needs `least` or `span`, so that a trifle cannot fill its panel."""

    title: str = ""
    names: Sequence[str] | None = None  # of categories, which lie at 0, 1, 2 and so on
    percent: bool = False
    log: bool = False
    unit: str = ""  # of a log axis
    least: Range | None = None  # always in view
    span: float = 0  # the least height, wherever the values lie; in decades on a log axis
    within: Range | None = None  # what is possible; an interval may reach beyond it
    reversed: bool = False
    numbered: bool = True
    shared: str = ""  # panels whose y axes have this in common keep one range when magnified

    def cover(self, values: Iterable[float]) -> Range | None:
        """Return the range to show, as logarithms on a log axis. None leaves it to the renderer."""
        wanted = np.array([*values, *(self.least or ())], float)
        wanted = wanted[np.isfinite(wanted)]
        if not len(wanted) or not (self.least or self.span or self.log):
            return None
        if self.within:
            wanted = wanted.clip(*self.within)
        if self.log:
            wanted = np.log10(np.maximum(wanted, 1e-9))
        length = max(np.ptp(wanted), self.span) or 1
        half = length / 2
        middle = (wanted.min() + wanted.max()) / 2
        if self.percent:  # widening must not invent shares above 100%
            middle = max(min(middle, 1 - half), wanted.max() - half)
        return float(middle - _PADDING * half), float(middle + _PADDING * half)

    def ticks(self, shown: Range | None) -> dict[float, str] | None:
        """Return the ticks' texts by their places, or None to leave them to the renderer."""
        if self.names is not None:
            return dict(enumerate(self.names))
        if self.log and shown:
            return log_ticks(10 ** shown[0], 10 ** shown[1], self.unit)
        return None


class Panel(NamedTuple):
    """Elements on one pair of axes."""

    x: Axis
    y: Axis
    elements: list[Element]
    title: str = ""

    @property
    def scale(self) -> Scale | None:
        """The colours of its heat map, if it has one."""
        heat_maps = (element for element in self.elements if isinstance(element, Heat))
        return next((heat.scale for heat in heat_maps), None)

    @property
    def heights(self) -> list[float]:
        """Every y that its elements reach."""
        return [y for element in self.elements for y in _heights(element)]

    @property
    def x_range(self) -> Range | None:
        placed = (element for element in self.elements if isinstance(element, Line | Points))
        return self.x.cover(x for element in placed for x in element.x)

    @property
    def y_range(self) -> Range | None:
        return self.y.cover(self.heights)

    def magnified(self, panels: list["Panel"]) -> "Panel":
        """Fit the colours and the y axis to the values, and say in the title by how much.

        `panels` are those of its chart, with some of which it may share its y axis.
        """
        fitted = self._replace(elements=list(map(_with_fitted_colours, self.elements)))
        words = fitted.scale.magnification if fitted.scale else ""
        true_range = self.y_range
        if true_range:
            true_height = true_range[1] - true_range[0]
            sharing = [panel for panel in panels if panel.y.shared == self.y.shared]
            y = self.y._replace(
                least=_extent(sharing) if self.y.shared else None,
                span=true_height / _PADDING / MOST_MAGNIFIED,
            )
            fitted = fitted._replace(y=y)
            low, high = fitted.y_range or true_range
            words = magnification(true_height / (high - low))
        if not words:
            return self
        return fitted._replace(title=f"{self.title}, {words}" if self.title else words.capitalize())


def _with_fitted_colours(element: Element) -> Element:
    if isinstance(element, Heat):
        return element._replace(scale=element.scale._replace(magnify=True))
    return element


class Chart(NamedTuple):
    """Panels side by side under one legend. Files and notebooks show the title; pages do not."""

    panels: list[Panel]
    caption: str = ""
    title: str = ""
    narrowest_panel: float = 2  # in inches; a file stacks panels that would have less

    def magnified(self, wanted: bool = True) -> "Chart":
        """Return the chart with its scales fitted to its values, if that is wanted."""
        if not wanted:
            return self
        return self._replace(panels=[panel.magnified(self.panels) for panel in self.panels])

    def colour_bars(self) -> list[bool]:
        """Tell for each panel whether it gets a colour bar. Neighbours with one scale share it."""
        scales = [*(panel.scale for panel in self.panels), None]
        return [scale not in (None, following) for scale, following in itertools.pairwise(scales)]


def _extent(panels: list[Panel], also: Iterable[float] = ()) -> Range | None:
    """Return the lowest and highest y that these panels, and some further values, reach."""
    heights = [*also, *(y for panel in panels for y in panel.heights)]
    finite = [y for y in heights if np.isfinite(y)]
    return (min(finite), max(finite)) if finite else None


def sharing_y(panels: list[Panel]) -> list[Panel]:
    """Put panels on one y range, under the first one's title."""
    first, *others = panels
    y = first.y._replace(least=_extent(panels, first.y.least or ()), shared=first.y.title)
    untitled = y._replace(title="")
    return [first._replace(y=y), *(panel._replace(y=untitled) for panel in others)]
