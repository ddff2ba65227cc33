"""Every export of a run by name: the one list behind the app's menu, the command and Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from supergat.analysis.attention.tables import attention_parts, pooling_parts, prediction_parts
from supergat.analysis.results.notices import warnings_on_results
from supergat.analysis.results.tables import replica_table, summary_table
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.files import atomic
from supergat.present import titles
from supergat.present.charts.of_run import CHARTS
from supergat.present.explorer.page import shared_page
from supergat.present.export import recipe
from supergat.present.export.report import report_bytes
from supergat.present.export.tables import csv_chunks, table_bytes
from supergat.present.export.weights import weights_bytes
from supergat.runs.run import Run
from supergat.store.bundle import bundle_bytes

EXPORTS = {
    "attention": "e, α and φ of every edge (.csv).",
    "predictions": "Every node's or graph's class probabilities (.csv).",
    "pooling": "Every node's pooling weight, in a collection (.csv).",
    "summary": "Results by model (.csv, .tex).",
    "seeds": "Results by model and seed (.csv, .tex).",
    **{
        name: f"{str(build.__doc__).rstrip('.')} (.svg, .png, .pdf)."
        for name, build in CHARTS.items()
    },
    "neighbourhood": "Around --node, or all of --graph (.svg, .png, .pdf, .graphml, .csv, .tex).",
    "weights": "A state dict for PyG's layers (.safetensors).",
    "command": "The command that repeats the run.",
    "python": "The Python that repeats the run.",
    "bundle": "The run with its graph, for another machine.",
    "explorer": "The explorer as one file that needs no server (.html).",
    "report": "An interactive offline report (.html).",
}
_TABLES = {"attention": attention_parts, "predictions": prediction_parts, "pooling": pooling_parts}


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
    """The file in pieces. `kind` is its ending, where an export has several formats. Tables of the
    whole graph cover every model and seed unless one is named; `width` is in inches."""
    run = view.run
    if what in _TABLES:
        return csv_chunks(_TABLES[what](run, model, seed))
    if what in ("summary", "seeds"):
        table = summary_table(run) if what == "summary" else replica_table(run)
        heading = titles.of_results(run) if title else ""
        return [table_bytes(table, kind, heading, warnings_on_results(run))]
    if what in ("command", "python"):
        return [(f"{recipe.command(run)}\n" if what == "command" else recipe.python(run)).encode()]
    if what == "bundle":
        return [bundle_bytes(run)]
    if what == "weights":
        return [weights_bytes(run, run.replica(view.right, view.seed))]
    if what == "explorer":
        return [shared_page(view).html.encode()]
    if what == "report":
        return [report_bytes(view)]
    from supergat.present.export.images import chart_bytes  # matplotlib is slow to import
    from supergat.present.export.neighbourhood import neighbourhood_bytes

    if what == "neighbourhood":
        return [neighbourhood_bytes(view, kind, title, width)]
    if what in CHARTS:
        return [chart_bytes(CHARTS[what](view), kind, title, width)]
    raise SpecError(f"Unknown export {what!r}. Choose from {', '.join(EXPORTS)}.")


def write_export(run: Run, what: str, path: Path, model: str | None = None, **choices: Any) -> None:
    """`choices` are a View's, with `title` and `width`. `model` stands for the right one."""
    options: dict[str, Any] = {x: choices.pop(x) for x in ("title", "width") if x in choices}
    if what in _TABLES:  # these need no pair of models
        view, options = View.of(run), {"model": model, "seed": choices.get("seed")}
    else:
        view = View.of(run, **choices | {"right": choices.get("right") or model})
    pieces = content(view, what, path.suffix.lower().lstrip("."), **options)
    with atomic(path.absolute()) as draft, draft.open("wb") as file:
        file.writelines(pieces)
