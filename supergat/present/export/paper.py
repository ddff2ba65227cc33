"""A paper's table as LaTeX, as HTML and for a terminal."""

import math
import textwrap
from collections.abc import Iterator

from supergat.present import notation
from supergat.present.benchmark_tables import Figures, PaperTable, plain
from supergat.present.export.tables import stacked

# Widths in points, at 10 pt.
_PER_INCH = 72.27
_USUAL_ROOM = 330  # the text of LaTeX's article, less a paragraph's indent
_LEAST_WIDTH = 230  # so that the protocol's lines are not too short
_BOLD_DIGIT = 5.75
_SMALL_DIGIT = 4.25
_LETTER = 6  # on average, in names with many capitals
_SMALL_LETTER = 4
_GAP = 6
_NAME_LETTERS = 22  # in a line of a model's name
_HEADING_LETTERS = 12
_TERMINAL_LETTERS = 100


def _lines(words: str, letters: int) -> list[str]:
    """Wrap a name. The lines of a user's name stay as verbatim as it is."""
    return [type(words)(line) for line in textwrap.wrap(words, letters)]


def _column_width(table: PaperTable, place: int) -> float:
    """Estimate how wide a dataset's column is set."""
    title, metric = table.columns[place]
    widths: list[float] = [_LETTER * len(line) for line in _lines(title, _HEADING_LETTERS)]
    widths.append(_SMALL_LETTER * len(metric))
    for section in table.sections:
        for _, entries in section.rows:
            mean, sd, _, mark = entries[place]
            widths.append(_BOLD_DIGIT * len(mean + mark) + _SMALL_DIGIT * (len(sd) + 2))
    return max(widths) + _GAP


def _blocks(table: PaperTable, room: float) -> tuple[list[range], int]:
    """Deal the datasets into blocks that each fit the room. Return them, and the table's width."""
    titles = [title for section in table.sections for title, _ in section.rows]
    names = _LETTER * max(len(line) for title in titles for line in _lines(title, _NAME_LETTERS))
    count = len(table.columns)
    widths = [_column_width(table, place) for place in range(count)]
    for block_count in range(1, count + 1):
        size = math.ceil(count / block_count)
        blocks = [range(first, min(first + size, count)) for first in range(0, count, size)]
        # Blocks share the columns of one tabular.
        width = names + sum(max(widths[place::size]) for place in range(size))
        if width <= room:
            break
    return blocks, math.floor(min(max(width, _LEAST_WIDTH), room))


def _latex_entry(entry: Figures) -> str:
    if not entry.mean:
        return "--"
    mean = notation.latex(entry.mean)
    if entry.bold:
        mean = rf"\textbf{{{mean}}}"
    sd = rf"{{\scriptsize\,$\pm${notation.latex(entry.sd)}}}" if entry.sd else ""
    return mean + sd + notation.latex(entry.mark)


def _latex_block(table: PaperTable, places: range, count: int) -> Iterator[str]:
    """Yield the lines of some datasets, in a tabular of `count` columns."""

    def row(first: str, cells: list[str]) -> str:
        return " & ".join([first, *cells]) + r" \\"

    columns = [table.columns[place] for place in places]
    yield row("Model", [stacked(_lines(title, _HEADING_LETTERS), "c") for title, _ in columns])
    yield row("", [rf"{{\scriptsize {notation.latex(metric)}}}" for _, metric in columns])
    for section in table.sections:
        yield r"\midrule"
        if section.heading:
            heading = rf"\emph{{{notation.latex(section.heading)}}}"
            yield rf"\multicolumn{{{count}}}{{@{{}}l}}{{{heading}}} \\"
        for title, entries in section.rows:
            name = stacked(_lines(title, _NAME_LETTERS), "l", "t")
            yield row(name, [_latex_entry(entries[place]) for place in places])


def latex(table: PaperTable, titled: bool = True, inches: float | None = None) -> str:
    """Write one tabular for the booktabs package, so that it fits inside the user's own table.

    The protocol stands under it even without the title, since its numbers mislead without that.
    Datasets that do not fit in so many `inches` go on in a further block of rows.
    """
    blocks, width = _blocks(table, _PER_INCH * inches if inches else _USUAL_ROOM)
    count = 1 + len(blocks[0])

    def across(words: str, size: str = "") -> str:
        # It has no width of its own, which would all go to the last column.
        box = rf"\rlap{{\parbox[t]{{{width}pt}}{{{size}\raggedright {words}\strut\par}}}}"
        return rf"\multicolumn{{{count}}}{{@{{}}l@{{}}}}{{{box}}} \\"

    sides = "l" + rf"@{{\hspace{{{_GAP}pt}}}}c" * (count - 1)
    lines = [rf"\begin{{tabular*}}{{{width}pt}}{{@{{\extracolsep{{\fill}}}}{sides}@{{}}}}"]
    if titled:
        lines.append(across(notation.latex(table.title)))
    for block in blocks:
        lines += [r"\toprule", *_latex_block(table, block, count)]
    under = notation.latex(" ".join([*table.protocol, *table.notes]))
    lines += [r"\bottomrule", across(under, r"\scriptsize"), r"\end{tabular*}"]
    return "\n".join(lines) + "\n"


def _html_entry(entry: Figures) -> str:
    if not entry.mean:
        return "<td>–</td>"
    mean = f"<b>{entry.mean}</b>" if entry.bold else entry.mean
    sd = f"<small> ± {entry.sd}</small>" if entry.sd else ""
    return f"<td>{mean}{sd}{entry.mark}</td>"


def html(table: PaperTable) -> str:
    """Write the table, with the protocol and the notes as its caption."""
    headings = "".join(
        f"<th>{notation.html(title)}<br><small>{metric}</small></th>"
        for title, metric in table.columns
    )
    parts = [f"<thead><tr><th>Model</th>{headings}</tr></thead>"]
    for section in table.sections:
        parts.append("<tbody>")
        if section.heading:
            heading = f"<i>{notation.html(section.heading)}</i>"
            parts.append(f'<tr><td colspan="{len(table.columns) + 1}">{heading}</td></tr>')
        for title, entries in section.rows:
            cells = "".join(map(_html_entry, entries))
            parts.append(f"<tr><td>{notation.html(title)}</td>{cells}</tr>")
        parts.append("</tbody>")
    under = notation.html(" ".join([*table.protocol, *table.notes]))
    caption = f'<caption style="caption-side:bottom;text-align:left">{under}</caption>'
    return f'<table class="paper">{caption}{"".join(parts)}</table>'


def _terminal_entry(entry: Figures) -> str:
    words = plain(entry) if entry.mean else "–"
    return f"[{words}]" if entry.bold else f"{words} "


def as_lines(table: PaperTable) -> str:
    """Write the table for a terminal, where brackets stand for bold."""
    titles, metrics = zip(*table.columns, strict=True)
    grid = [["Model", *(f"{title} " for title in titles)], ["", *(f"{each} " for each in metrics)]]
    headings = {}  # by the row that follows
    for section in table.sections:
        headings[len(grid)] = section.heading
        grid += [[title, *map(_terminal_entry, entries)] for title, entries in section.rows]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = []
    for number, (first, *cells) in enumerate(grid):
        if headings.get(number):
            lines += ["", f"{headings[number]}:"]
        aligned = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True)]
        lines.append("  ".join([first.ljust(widths[0]), *aligned]).rstrip())
    under = " ".join([*table.protocol, *table.notes]).replace("Bold is", "In brackets is")
    return "\n".join([*lines, "", textwrap.fill(under, _TERMINAL_LETTERS)])
