"""Every export of a run by name: the one list behind the app's menu, the command and Python."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from supergat.analysis.finder import telling_node
from supergat.analysis.neighbourhood import Focus, Neighbourhood, explore, find_node
from supergat.analysis.results import replica_table, summary_table
from supergat.analysis.tables import attention_parts, prediction_parts
from supergat.analysis.views import View
from supergat.errors import SpecError
from supergat.export import recipe
from supergat.export.report import report_bytes
from supergat.export.tables import csv_chunks, table_bytes
from supergat.export.weights import weights_bytes
from supergat.figures import titles
from supergat.figures.of_run import CHARTS
from supergat.files import atomic
from supergat.run import Run
from supergat.store.bundle import bundle_bytes

EXPORTS = {
    "attention": "e, α and φ of every edge (.csv).",
    "predictions": "Every node's class probabilities (.csv).",
    "summary": "Results by model (.csv, .tex).",
    "seeds": "Results by model and seed (.csv, .tex).",
    **{
        name: f"{str(build.__doc__).rstrip('.')} (.svg, .png, .pdf)."
        for name, build in CHARTS.items()
    },
    "neighbourhood": "Around --node (.svg, .png, .pdf, .graphml).",
    "weights": "A state dict for PyG's layers (.safetensors).",
    "command": "The command that repeats the run.",
    "python": "The Python that repeats the run.",
    "bundle": "The run with its graph, for another machine.",
    "report": "An interactive offline report (.html).",
}


@dataclass(frozen=True)
class Selection:
    """Narrows an export. Tables cover every model and seed unless one is named."""

    model: str | None = None
    left: str | None = None
    right: str | None = None
    seed: int | None = None
    layer: int = 1
    head: int | None = None
    node: str | int | None = None
    hops: int = 1
    colour: str = "alpha"
    magnify: bool = False
    title: bool = True
    width: float | None = None  # of a picture, in inches

    def comparison(self, run: Run) -> View:
        right = self.right or self.model
        view = View.of(run, self.left, right, self.seed, self.layer, self.head)
        return replace(view, magnify=self.magnify)

    def neighbourhood(self, run: Run) -> Neighbourhood:
        view = self.comparison(run)
        if self.hops not in (1, 2):
            raise SpecError("A neighbourhood has 1 or 2 hops.")
        if self.node is None:
            node = telling_node(run, view.left, view.right, view.seed)
        else:
            node = find_node(run.graph, str(self.node))
        return explore(run, view.arms, Focus(node, view.seed, view.layer, view.head, self.hops))


def content(run: Run, what: str, kind: str, chosen: Selection) -> Iterable[bytes]:
    """The file in pieces. `kind` is its ending, where an export has several formats."""
    if what in ("attention", "predictions"):
        parts = attention_parts if what == "attention" else prediction_parts
        return csv_chunks(parts(run, chosen.model, chosen.seed))
    if what in ("summary", "seeds"):
        table = summary_table(run) if what == "summary" else replica_table(run)
        return [table_bytes(table, kind, titles.of_results(run) if chosen.title else "")]
    if what in ("command", "python"):
        return [(f"{recipe.command(run)}\n" if what == "command" else recipe.python(run)).encode()]
    if what == "bundle":
        return [bundle_bytes(run)]
    view = chosen.comparison(run)
    if what == "weights":
        return [weights_bytes(run, run.replica(view.right, view.seed))]
    if what == "report":
        return [report_bytes(view)]
    from supergat.export.images import chart_bytes  # matplotlib is slow to import
    from supergat.export.network import neighbourhood_bytes

    if what == "neighbourhood":
        around, sheet = chosen.neighbourhood(run), (chosen.title, chosen.width)
        return [neighbourhood_bytes(around, chosen.colour, kind, view.magnify, *sheet)]
    if what in CHARTS:
        return [chart_bytes(CHARTS[what](view), kind, chosen.title, chosen.width)]
    raise SpecError(f"Unknown export {what!r}. Choose from {', '.join(EXPORTS)}.")


def write_export(run: Run, what: str, path: Path, chosen: Selection) -> None:
    pieces = content(run, what, path.suffix.lower().lstrip("."), chosen)
    with atomic(path.absolute()) as draft, draft.open("wb") as file:
        file.writelines(pieces)
