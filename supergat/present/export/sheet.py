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


def _paragraph(figure: Figure, words: str, **style: Any) -> list[Any]:
    """Add a wrapping text for each line of these words. `_stack` gives them their places."""
    left = _MARGIN / figure.get_figwidth()
    lines = filter(None, map(notation.matplotlib, words.splitlines()))
    return [figure.text(left, 0.5, line, va="top", wrap=True, **style) for line in lines]


def _legend(figure: Figure, keys: Keys, families: list[str]) -> Any:
    """Add a legend in as many columns as fit."""
    artists = list(keys.values())
    names = [notation.matplotlib(name) for name in keys]
    for columns in range(min(len(keys), 8), 0, -1):
        legend = figure.legend(artists, names, loc=2, ncols=columns, prop={"family": families})
        if columns == 1 or legend.get_window_extent().width < 0.97 * figure.bbox.width:
            return legend
        legend.remove()


def _stack(figure: Figure, above: list[Any], below: list[Any]) -> None:
    """Make the figure taller by these texts and legends, and leave the drawing its own height."""
    width, drawing_height = figure.get_size_inches()
    heights = [block.get_window_extent().height / figure.dpi + _MARGIN for block in above + below]
    heights.insert(len(above), drawing_height)
    total = sum(heights) + _MARGIN
    figure.set_size_inches(width, total)
    top = total
    for block, height in zip([*above, None, *below], heights, strict=True):
        corner = (_MARGIN / width, (top - _MARGIN) / total)
        top -= height
        if block is None:  # the drawing
            area = (0, (top - _MARGIN / 2) / total, 1, height / total)
            figure.set_layout_engine(ConstrainedLayoutEngine(rect=area))
        elif isinstance(block, Text):
            block.set_position(corner)
        else:
            block.set_bbox_to_anchor(corner)


@dataclass(frozen=True)
class Sheet:
    """A picture file's format and width."""

    kind: str
    width: float  # inches

    @classmethod
    def of(cls, kind: str, width: float | None, on_screen: float) -> "Sheet":
        """Return a sheet. Without a width, a PDF fits a paper's column and the others a screen.

        Raises:
            SpecError: If the kind is no picture's, or the width is out of range.
        """
        if kind not in ("svg", "png", "pdf"):
            raise SpecError(f"A picture is saved as .svg, .png or .pdf, not .{kind}.")
        if width is None:
            return cls(kind, ONE_COLUMN if kind == "pdf" else on_screen)
        narrowest, widest = WIDTHS
        if not narrowest <= width <= widest:
            raise SpecError(f"The width must be from {narrowest} to {widest} inches.")
        return cls(kind, width)

    @property
    def text_size(self) -> float:
        """The size of its plain text, in points."""
        if self.width < 5:
            return 7.5
        return 9 if self.width < 7.5 else 11

    def save(self, draw: Callable[[Figure], Keys], height: float, title: str, notes: str) -> bytes:
        """Return the file. The sheet grows by whatever its texts need.

        Args:
            draw: Draws into a figure, and returns its legend.
            height: The drawing's, in inches.
            title: Its first line is a heading, and the others are details.
            notes: What stands under the drawing.
        """
        buffer = io.BytesIO()
        style = _STYLE | {"font.size": self.text_size}
        dpi = 300 if self.width < 7.5 else 200
        with _drawing, rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            figure = Figure((self.width, height), dpi=dpi, layout="constrained")
            FigureCanvasAgg(figure)
            warning = self._compose(figure, draw(figure), title, notes)
            figure.savefig(buffer, format=self.kind, dpi=dpi)
        if warning:
            warnings.warn(warning, stacklevel=2)
        return buffer.getvalue()

    def _choose_fonts(self, figure: Figure, further_texts: list[str]) -> tuple[list[str], str]:
        """Give the figure's texts fonts that have their letters. Return those, and any warning."""
        texts = figure.findobj(Text)
        words = [text.get_text() for text in texts]
        words += map(notation.matplotlib, further_texts)
        families, missing = families_for("".join(words))
        families = [*families, "sans-serif"]
        for text in texts:
            text.set_fontfamily(families)
        if not missing or self.kind == "svg":  # an SVG's viewer brings its own fonts
            return families, ""
        return families, (
            f"No installed font has {len(missing)} of the letters in this picture, so they are "
            "boxes. Install a font that has them, such as Noto Sans CJK, or export SVG."
        )

    def _compose(self, figure: Figure, keys: Keys, title: str, notes: str) -> str:
        """Put the title, the legend and the notes around a drawing. Return any warning."""
        families, warning = self._choose_fonts(figure, [title, notes, *keys])
        heading, _, details = title.partition("\n")
        above = _paragraph(figure, heading, family=families, weight="bold", size="large")
        above += _paragraph(figure, details, family=families)
        if keys:
            above.append(_legend(figure, keys, families))
        small_print = f"{notes}\n{warning}"
        below = _paragraph(figure, small_print, family=families, size="small", color="#444")
        _stack(figure, above, below)
        return warning
