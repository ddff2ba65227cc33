"""Every export of a run by name: the one list behind the app's menu, the command and Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from supergat.analysis.attention.tables import attention_parts, pooling_parts, prediction_parts
from supergat.analysis.results.notices import warnings_on_results
from supergat.analysis.results.tables import replica_table, summary_table
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.files import atomic
from supergat.present import story, titles
from supergat.present.charts.elements import Chart
from supergat.present.explorer.page import shared_page
from supergat.present.export import recipe
from supergat.present.export.report import report_bytes
from supergat.present.export.tables import csv_chunks, table_bytes
from supergat.present.export.weights import weights_bytes
from supergat.runs.run import Run
from supergat.store.bundle import bundle_bytes

EXPORTS = {
    "attention": "e, α and φ of every edge (.csv).",
    "predictions": "Every node's or graph's class probabilities, or its predicted number (.csv).",
    "pooling": "Every node's pooling weight, in a collection (.csv).",
    "summary": "Results by model (.csv, .tex).",
    "seeds": "Results by model and seed (.csv, .tex).",
    **{name: f"{summary} (.svg, .png, .pdf)." for name, summary in story.CHARTS.items()},
    "neighbourhood": "Around --node, or all of --graph (.svg, .png, .pdf, .graphml, .csv, .tex).",
    "weights": "A state dict for PyG's layers (.safetensors).",
    "command": "The command that repeats the run.",
    "python": "The Python that repeats the run.",
    "bundle": "The run file, for another machine. It holds the whole dataset and the bookmarks.",
    "explorer": "The explorer as one file that needs no server (.html).",
    "report": "An interactive offline report (.html).",
}
_TABLES = {"attention": attention_parts, "predictions": prediction_parts, "pooling": pooling_parts}


def _picture(view: View, what: str, kind: str, title: bool, width: float | None) -> bytes:
    """Draw a chart or the neighbourhood. Only these need matplotlib, which is slow to import."""
    from supergat.present.export.images import chart_bytes
    from supergat.present.export.neighbourhood import neighbourhood_bytes

    if what == "neighbourhood":
        return neighbourhood_bytes(view, kind, title, width)
    return chart_bytes(story.chart(view, what), kind, title, width)


def _results(run: Run, table: pd.DataFrame, kind: str, title: bool) -> bytes:
    heading = titles.of_results(run) if title else ""
    return table_bytes(table, kind, heading, warnings_on_results(run))


def content(
    view: View,
    what: str,
    kind: str,
    *,
    model: str | None = None,
    seed: int | None = None,
    title: bool = True,
    width: float | None = None,
) -> Iterable[bytes]:
    """Return an export's bytes, in pieces.

    Args:
        view: The run, and what of it is shown.
        what: One of `EXPORTS`.
        kind: The file's ending, where an export has several formats.
        model: The one model that a table of the whole graph covers. By default it has all.
        seed: Likewise its one seed.
        title: Whether a picture or a table has its title and caption.
        width: A picture's width in inches.

    Raises:
        SpecError: If there is no such export, or this run cannot give it.
    """
    run = view.run
    if what in _TABLES:
        return csv_chunks(_TABLES[what](run, model, seed))
    if what in story.CHARTS or what == "neighbourhood":
        return [_picture(view, what, kind, title, width)]
    match what:
        case "summary":
            return [_results(run, summary_table(run), kind, title)]
        case "seeds":
            return [_results(run, replica_table(run), kind, title)]
        case "command":
            return [f"{recipe.command(run)}\n".encode()]
        case "python":
            return [recipe.python(run).encode()]
        case "bundle":
            return [bundle_bytes(run)]
        case "weights":
            return [weights_bytes(run, run.replica(view.right, view.seed))]
        case "explorer":
            return [shared_page(view).html.encode()]
        case "report":
            return [report_bytes(view)]
    raise SpecError(f"Unknown export {what!r}. Choose from {', '.join(EXPORTS)}.")


def _kind_of(path: Path) -> str:
    return path.suffix.lower().lstrip(".")


def _write(pieces: Iterable[bytes], path: Path) -> None:
    with atomic(path.absolute()) as draft, draft.open("wb") as file:
        file.writelines(pieces)


def write_chart(chart: Chart, path: Path, title: bool = True, width: float | None = None) -> None:
    """Write a chart to a file, whose ending chooses the format. `width` is in inches."""
    from supergat.present.export.images import chart_bytes  # matplotlib is slow to import

    _write([chart_bytes(chart, _kind_of(path), title, width)], path)


def write_export(run: Run, what: str, path: Path, model: str | None = None, **choices: Any) -> None:
    """Write an export to a file, whose ending chooses the format.

    `choices` are a View's, and `content`'s title and width. `model` stands for the right one.
    """
    options: dict[str, Any] = {
        name: choices.pop(name) for name in ("title", "width") if name in choices
    }
    if what in _TABLES:  # these need no pair of models
        view = View.of(run)
        options = {"model": model, "seed": choices.get("seed")}
    else:
        choices["right"] = choices.get("right") or model
        view = View.of(run, **choices)
    _write(content(view, what, _kind_of(path), **options), path)
