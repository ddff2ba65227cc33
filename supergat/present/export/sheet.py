"""A picture file of an exact width: a title, a legend, a drawing and notes, one below the other."""

import io
import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from supergat.core.errors import SpecError
from supergat.present import notation
from supergat.present.export.fonts import families_for

ONE_COLUMN = 3.3  # inches; it fits the two-column styles of ICML, ACM and IEEE
WIDTHS = (2.5, 20)
_MARGIN = 0.06
_STYLE: Any = {
    "svg.fonttype": "none",  # text stays text, to search and to edit
    "pdf.fonttype": 42,  # embedded as TrueType, since publishers refuse Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
}
_drawing = Lock()  # matplotlib's settings and fonts are shared by all threads
# It would report each fallback font that has no bold face.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)

Keys = dict[str, Any]  # a legend: names, and the artists that stand for them


@dataclass(frozen=True)
class Sheet:
    kind: str
    width: float  # inches

    @classmethod
    def of(cls, kind: str, width: float | None, on_screen: float) -> "Sheet":
        """Unless a width is given, a PDF fits one column of a paper and the others a screen."""
        if kind not in ("svg", "png", "pdf"):
            raise SpecError(f"A picture is saved as .svg, .png or .pdf, not .{kind}.")
        if width is not None and not WIDTHS[0] <= width <= WIDTHS[1]:
            raise SpecError(f"The width must be from {WIDTHS[0]} to {WIDTHS[1]} inches.")
        return cls(kind, width or (ONE_COLUMN if kind == "pdf" else on_screen))

    @property
    def text_size(self) -> float:
        return 7.5 if self.width < 5 else 9 if self.width < 7.5 else 11

    def save(self, draw: Callable[[Figure], Keys], height: float, title: str, notes: str) -> bytes:
        """`height` is the drawing's. The sheet grows by whatever its texts need."""
        buffer = io.BytesIO()
        style, dpi = _STYLE | {"font.size": self.text_size}, 300 if self.width < 7.5 else 200
        with _drawing, rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            figure = Figure((self.width, height), dpi=dpi, layout="constrained")
            FigureCanvasAgg(figure)
            warning = self._compose(figure, draw(figure), title, notes)
            figure.savefig(buffer, format=self.kind, dpi=dpi)
        if warning:
            warnings.warn(warning, stacklevel=2)
        return buffer.getvalue()

    def _compose(self, figure: Figure, keys: Keys, title: str, notes: str) -> str:
        """Returns the warning, if letters could not be drawn."""
        words = [text.get_text() for text in figure.findobj(Text)]
        words += map(notation.matplotlib, [title, notes, *keys])
        families, missing = families_for("".join(words))
        families, warning = [*families, "sans-serif"], ""
        for text in figure.findobj(Text):
            text.set_fontfamily(families)
        if missing and self.kind != "svg":  # an SVG's viewer brings its own fonts
            warning = (
                f"No installed font has {len(missing)} of the letters in this picture, so they are "
                "boxes. Install a font that has them, such as Noto Sans CJK, or export SVG."
            )

        def paragraph(words: str, **style: Any) -> list[Any]:
            lines = filter(None, map(notation.matplotlib, words.splitlines()))
            style |= {"va": "top", "wrap": True, "family": families}
            return [figure.text(_MARGIN / self.width, 0.5, line, **style) for line in lines]

        heading, _, details = title.partition("\n")
        above = paragraph(heading, weight="bold", size="large") + paragraph(details)
        above += [self._legend(figure, keys, families)] if keys else []
        _stack(figure, above, paragraph(f"{notes}\n{warning}", size="small", color="#444"))
        return warning

    def _legend(self, figure: Figure, keys: Keys, families: list[str]) -> Any:
        """In as many columns as fit."""
        names, font = [notation.matplotlib(name) for name in keys], {"family": families}
        for columns in range(min(len(keys), 8), 0, -1):
            legend = figure.legend([*keys.values()], names, loc=2, ncols=columns, prop=font)
            if columns == 1 or legend.get_window_extent().width < 0.97 * figure.bbox.width:
                return legend
            legend.remove()


def _stack(figure: Figure, above: list[Any], below: list[Any]) -> None:
    """Makes the figure taller by these texts and legends, and leaves the drawing its own height."""
    width, drawing = figure.get_size_inches()
    heights = [x.get_window_extent().height / figure.dpi + _MARGIN for x in above + below]
    heights.insert(len(above), drawing)
    top = total = sum(heights) + _MARGIN
    figure.set_size_inches(width, total)
    for block, height in zip([*above, None, *below], heights, strict=True):
        corner = (_MARGIN / width, (top - _MARGIN) / total)
        top -= height
        if block is None:
            area = (0, (top - _MARGIN / 2) / total, 1, height / total)
            figure.set_layout_engine(ConstrainedLayoutEngine(rect=area))
        elif isinstance(block, Text):
            block.set_position(corner)
        else:
            block.set_bbox_to_anchor(corner)
