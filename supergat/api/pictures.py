"""A run's pictures and files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import plotly.graph_objects as go

from supergat.analysis.results.lineup import line_up
from supergat.analysis.views import View
from supergat.api import door
from supergat.api.saved import RunLike, as_run, as_runs
from supergat.core.errors import SpecError
from supergat.present import story
from supergat.present.charts.elements import Chart
from supergat.present.charts.of_lineup import boxes_by_dataset
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.export.files import write_chart, write_export
from supergat.present.export.notebook import Panels, notebook_explorer
from supergat.runs.run import Run

_FOR_SEVERAL_RUNS = ("left", "right", "seed", "layer", "head")


def _chart_of_several(runs: list[Run], name: str, magnify: bool = False, **choices: Any) -> Chart:
    """Draw the one chart that takes several runs, and warn of what it leaves out."""
    if name != "boxes":
        raise SpecError(
            f"Only the box plots (boxes) take several runs. Give one run for {name!r}, not "
            f"{len(runs)}."
        )
    choices = {choice: value for choice, value in choices.items() if value is not None}
    for choice in choices:
        if choice not in _FOR_SEVERAL_RUNS:
            raise SpecError(
                f"Box plots of several runs have no choice {choice!r}. Use "
                f"{', '.join(_FOR_SEVERAL_RUNS)}, magnify, title or width."
            )
    door.warn([line_up(runs, **choices).absent])  # the caption says it too, where there is one
    return boxes_by_dataset(runs, magnify, **choices)


@door.public(run=door.one_or_several_runs)
def plot(
    run: RunLike | Sequence[RunLike],
    chart: str = "curves",
    *,
    left: str | None = None,
    right: str | None = None,
    seed: int | None = None,
    layer: int = 1,
    head: int | None = None,
    magnify: bool = False,
    title: bool = True,
) -> go.Figure:
    """Draw one of a run's charts.

    Args:
        run: A run, its id or a run file's path. For "boxes" it may be a list of runs, whose
            datasets are then drawn side by side.
        chart: One of curves, predicted, boxes, roc, controls, deletion, gain, degree, same-class,
            classes, head-spread, entropy, stability and agreement.
        left: The baseline's name.
        right: The challenger's name.
        seed: The seed, for a chart that shows one.
        layer: The layer, from 1.
        head: The head, from 1. By default it is the mean over heads.
        magnify: Whether to fit the scales to the values. The chart then says by how much.
        title: Whether to head the chart with its dataset, models and settings.

    Returns:
        A plotly figure.

    Raises:
        SuperGATError: If the run has no such model, seed, layer or head, or cannot show this chart.
    """
    runs = as_runs(run)
    choices: dict[str, Any] = {
        "left": left,
        "right": right,
        "seed": seed,
        "layer": layer,
        "head": head,
        "magnify": magnify,
    }
    if len(runs) > 1:
        drawn = _chart_of_several(runs, chart, **choices)
    else:
        drawn = story.chart(View.of(runs[0], **choices), chart)
    return go.Figure(plotly_json(drawn, title))


@door.public()
def view(
    run: RunLike,
    node: int | str | None = None,
    *,
    graph: str | None = None,
    smiles: str | None = None,
    left: str | None = None,
    right: str | None = None,
    seed: int | None = None,
    layer: int = 1,
    head: int | None = None,
    colour: str = "alpha",
    neighbours: int = 40,
    megabytes: float = 5,
) -> Panels:
    """Return the explorer, which a notebook shows with no server or network.

    Args:
        run: A run, its id or a run file's path.
        node: The id or name of the node to start at. In a collection it names a graph.
        graph: The name of the graph to start at, in a collection.
        smiles: A new molecule to start at, in a run on molecules.
        left: The model in the left panel.
        right: The model in the right panel.
        seed: The seed to show.
        layer: The layer, from 1.
        head: The head, from 1. By default it is the mean over heads.
        colour: What colours the links: "alpha", "phi", "both" or "difference".
        neighbours: The most neighbours that are drawn.
        megabytes: The size to stay within. The view leaves out the run's other models first, and
            then the furthest nodes or some graphs, and says so.

    Returns:
        An object that a notebook displays. Its `html` is the same as a page of its own.

    Raises:
        SuperGATError: If the run has no such node, model, seed, layer or head, or no attention.
    """
    run = as_run(run)
    choices = {"node": node, "graph": graph}
    if graph is None:
        choices = {run.graph.examples.selector: node}
    shown = View.of(
        run,
        **choices,
        smiles=smiles,
        left=left,
        right=right,
        seed=seed,
        layer=layer,
        head=head,
        colour=colour,
        neighbours=neighbours,
    )
    return notebook_explorer(shown, megabytes)


@door.public(run=door.one_or_several_runs)
def export_run(
    run: RunLike | Sequence[RunLike], what: str, path: str | Path, **selection: Any
) -> None:
    """Write a picture, a table or another file from a run.

    Args:
        run: A run, its id or a run file's path. For "boxes" it may be a list of runs, whose
            datasets are then drawn side by side.
        what: A flag of `supergat export` without its dashes, such as "boxes" or "summary".
        path: The file to write. Its ending chooses the format.
        **selection: Any of that command's model, left, right, seed, layer, head, node, graph, pool,
            smiles, shade, hops, colour, magnify, title and width.

    Raises:
        SuperGATError: If the run cannot give this export in this format, or the file cannot be
            written. An existing file is then left as it was.
    """
    runs = as_runs(run)
    if len(runs) == 1:
        write_export(runs[0], what, Path(path), **selection)
        return
    title = selection.pop("title", True)
    width = selection.pop("width", None)
    model = selection.pop("model", None)
    selection["right"] = selection.get("right") or model
    write_chart(_chart_of_several(runs, what, **selection), Path(path), title, width)
