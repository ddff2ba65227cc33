"""A run's pictures and files."""

from pathlib import Path
from typing import Any

import plotly.graph_objects as go

from supergat.analysis.views import View
from supergat.api import door
from supergat.api.saved import RunLike, as_run
from supergat.present import story
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.export.files import write_export
from supergat.present.export.notebook import Panels, notebook_explorer


@door.public()
def plot(
    run: RunLike,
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
        run: A run, its id or a run file's path.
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
    shown = View.of(
        as_run(run), left=left, right=right, seed=seed, layer=layer, head=head, magnify=magnify
    )
    return go.Figure(plotly_json(story.chart(shown, chart), title))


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


@door.public()
def export_run(run: RunLike, what: str, path: str | Path, **selection: Any) -> None:
    """Write a picture, a table or another file from a run.

    Args:
        run: A run, its id or a run file's path.
        what: A flag of `supergat export` without its dashes, such as "boxes" or "summary".
        path: The file to write. Its ending chooses the format.
        **selection: Any of that command's model, left, right, seed, layer, head, node, graph, pool,
            smiles, shade, hops, colour, magnify, title and width.

    Raises:
        SuperGATError: If the run cannot give this export in this format, or the file cannot be
            written. An existing file is then left as it was.
    """
    write_export(as_run(run), what, Path(path), **selection)
