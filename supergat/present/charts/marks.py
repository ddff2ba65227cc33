"""What a chart is made of. `plotly_json.py` and `export/images.py` each draw every mark.

All text here is plain: the renderers pass it through `notation`.
"""

import itertools
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from supergat.present.notation import Verbatim, shortened
from supergat.present.palette import NEUTRAL
from supergat.present.scales import MOST_MAGNIFIED, Scale, log_ticks, magnification

Values = Any  # whatever NumPy reads as numbers
Dash = Literal["solid", "dot", "dash"]
Range = tuple[float, float]
BASELINE_LINES: dict[str, tuple[str, Dash]] = {  # what stands beside every edge AUC
    "degree_auc": ("Degree product", "solid"),
    "cosine_auc": ("Feature cosine", "dot"),
}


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
    def width(self) -> float:
        return 1.5 if self.dash == "dash" else 2.5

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
    width: float = 0.55


class Heat(NamedTuple):
    z: Values  # rows go along the y axis
    scale: Scale
    sd: Values = None
    labels: Sequence[Sequence[str]] | None = None
    picks: Sequence[Sequence[Any]] | None = None
    name: str = ""


Mark = Line | Points | Bars | Box | Heat


def _heights(mark: Mark) -> Values:
    """Every y that a mark reaches."""
    match mark:
        case Line(y=y, sd=spread) | Points(y=y, error=spread):
            spread = 0 if spread is None else np.nan_to_num(np.asarray(spread, float))
            return [*(np.asarray(y, float) - spread), *(np.asarray(y, float) + spread)]
        case Bars():
            return [0, *mark.y]
        case Box():
            return [*mark.summary, mark.mean]
    return []


class Axis(NamedTuple):
    """A y axis of results needs `least` or `span`, so that a trifle cannot fill its panel."""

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

    def cover(self, values: Values) -> Range | None:
        """The range to show, as logarithms on a log axis. None leaves it to the renderer."""
        wanted = np.array([*values, *(self.least or ())], float)
        wanted = wanted[np.isfinite(wanted)].clip(*self.within or (-np.inf, np.inf))
        if self.log:
            wanted = np.log10(np.maximum(wanted, 1e-9))
        if not (len(wanted) and (self.least or self.span or self.log)):
            return None
        half = max(np.ptp(wanted), self.span) / 2 or 0.5
        middle = (wanted.min() + wanted.max()) / 2
        if self.percent:  # widening must not invent shares above 100%
            middle = max(min(middle, 1 - half), wanted.max() - half)
        return float(middle - 1.08 * half), float(middle + 1.08 * half)

    def ticks(self, shown: Range | None) -> dict[float, str] | None:
        if self.names is not None:
            return dict(enumerate(self.names))
        return log_ticks(10 ** shown[0], 10 ** shown[1], self.unit) if self.log and shown else None


class Panel(NamedTuple):
    x: Axis
    y: Axis
    marks: list[Mark]
    title: str = ""

    @property
    def scale(self) -> Scale | None:
        return next((mark.scale for mark in self.marks if isinstance(mark, Heat)), None)

    @property
    def x_range(self) -> Range | None:
        return self.x.cover(x for m in self.marks if isinstance(m, Line | Points) for x in m.x)

    @property
    def y_range(self) -> Range | None:
        return self.y.cover(y for mark in self.marks for y in _heights(mark))

    def magnified(self, panels: list["Panel"]) -> "Panel":
        """With colours and the y axis fitted to the values, and a title that says by how much.
        `panels` are those of its chart."""
        marks = [
            mark._replace(scale=mark.scale._replace(magnify=True))
            if isinstance(mark, Heat)
            else mark
            for mark in self.marks
        ]
        fitted = self._replace(marks=marks)
        words = fitted.scale.magnification if fitted.scale else ""
        if true := self.y_range:
            height = true[1] - true[0]
            sharing = [x for x in panels if self.y.shared and x.y.shared == self.y.shared]
            y = self.y._replace(least=_extent(sharing), span=height / 1.08 / MOST_MAGNIFIED)
            fitted = fitted._replace(y=y)
            low, high = fitted.y_range or true
            words = magnification(height / (high - low))
        if not words:
            return self
        return fitted._replace(title=f"{self.title}, {words}" if self.title else words.capitalize())


class Chart(NamedTuple):
    """Panels side by side under one legend. Files and notebooks show the title; pages do not."""

    panels: list[Panel]
    caption: str = ""
    title: str = ""

    def magnified(self, wanted: bool = True) -> "Chart":
        if not wanted:
            return self
        return self._replace(panels=[panel.magnified(self.panels) for panel in self.panels])

    def colour_bars(self) -> list[bool]:
        """Which panels get one. Neighbours with the same scale share it."""
        scales = [panel.scale for panel in self.panels] + [None]
        return [own not in (None, after) for own, after in itertools.pairwise(scales)]


def _extent(panels: list[Panel], also: Iterable[float] = ()) -> Range | None:
    heights = [*also, *(y for panel in panels for mark in panel.marks for y in _heights(mark))]
    finite = [y for y in heights if np.isfinite(y)]
    return (min(finite), max(finite)) if finite else None


def sharing_y(panels: list[Panel]) -> list[Panel]:
    """On one range, under the first one's title."""
    y = panels[0].y
    y = y._replace(least=_extent(panels, y.least or ()), shared=y.title)
    return [x._replace(y=y._replace(title="") if n else y) for n, x in enumerate(panels)]


def reference(name: str, x: Values, y: Values) -> Line:
    return Line(name, NEUTRAL, x, y, dash="dash")


def accuracy_axis(title: str) -> Axis:
    return Axis(title, percent=True, span=0.1, within=(0, 1))


def ratio_axis(title: str) -> Axis:
    return Axis(title, log=True, unit="×", least=(0.5, 2))


def categories(title: str, names: Iterable[Any], width: int = 24, **options: Any) -> Axis:
    """An axis of names, in lines of `width` letters."""
    return Axis(
        title, [Verbatim(textwrap.fill(shortened(str(x)), width)) for x in names], **options
    )


def largest(title: str, sizes: Values, most: int, word: str = "largest") -> tuple[str, np.ndarray]:
    """The positions of the `most` largest sizes, in order, and a title that owns up to the rest."""
    kept = np.sort(np.argsort(-np.asarray(sizes), kind="stable")[:most])
    return title if len(sizes) <= most else f"{title} ({most} {word} of {len(sizes):,})", kept
