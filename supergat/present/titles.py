"""The lines by which a figure or table stands alone.

A title has up to three lines: the dataset and what is shown, the models and other details, and
the settings.
"""

from collections.abc import Iterable, Sequence

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.views import View, passes
from supergat.core.metrics import Metric
from supergat.core.words import clipped, counted, joined
from supergat.runs.model import Model, having
from supergat.runs.run import Run

LONGEST_SUBJECT = 60  # of a node's or graph's name


def dotted(*details: str) -> str:
    """Join those of the details that are not empty, with dots between them."""
    return " · ".join(filter(None, details))


def names(models: Iterable[Model]) -> str:
    return joined(model.title for model in models)


def direction(metric: Metric) -> str:
    """Say that lower is better in a metric where it is, and otherwise return ""."""
    return f"A lower {metric.title} is better." if metric.direction < 0 else ""


def head(number: int | None) -> str:
    return "mean of heads" if number is None else f"head {number}"


def epoch(view: View) -> str:
    """Name the view's epoch, unless it is the kept one."""
    return "" if view.epoch is None else f"epoch {view.epoch}"


def edits(view: View) -> str:
    """Count the edges that the viewer cut or added, if there are any."""
    return f"with {counted(len(view.edits), 'changed edge')}" if view.edits else ""


def pooling_step(view: View) -> str:
    """Name the view's pooling step, if there is more than one."""
    return f"pooling step {view.pool}" if len(view.options("pool")) > 1 else ""


def modules(view: View) -> str:
    """Say what users' own code calls the chosen layer."""
    return "; ".join(
        f"{model.layer_names[view.layer - 1]} in {model.title}"
        for model in view.models
        if model.layer_names
    )


def origin(run: Run) -> str:
    """Say whether a run was trained or recorded, and on which device."""
    if not run.device:
        return "Recorded from arrays"
    trained = having("curves", run.models)
    if not trained:
        return f"Recorded on {run.device}"
    if len(trained) < len(run.models):
        return f"Trained on {run.device}, beside a recording"
    return f"Trained on {run.device}"


def title(dataset: str, what: str, *details: str) -> str:
    """Return a title's first two lines."""
    return f"{dataset}: {what}\n{dotted(*details)}"


def of_models(run: Run, models: Sequence[Model], what: str, *details: str) -> str:
    """Return the whole title of something that shows these models."""
    lines = title(run.graph.title, what, names(models), *details)
    return f"{lines}\n{run.settings_line(models)}".strip()


def of_results(run: Run) -> str:
    """Return the title of a table of all models' results."""
    trained = having("curves", run.models)
    what = "results at the epoch that validation kept" if trained else "results"
    seeds = (replica.seed for replica in run.replicas if replica.model.has("seeds"))
    return of_models(run, run.models, what, passes(run.models, seeds))


def of_pair(view: View, what: str, seeds: Iterable[int]) -> str:
    """Return the title of a chart of predictions, which belong to no layer or head."""
    return of_models(view.run, view.pair, what, view.passes(seeds))


def of_attention(view: View, what: str, seeds: Iterable[int], heads: str = "") -> str:
    """Return the title of a chart of one layer. `heads` is for one that ignores the view's head."""
    place = (f"layer {view.layer}", modules(view), heads or head(view.head))
    return of_models(view.run, view.models, what, *place, passes(view.models, seeds))


def of_node(around: Neighbourhood, what: str) -> str:
    """Return the title of a neighbourhood. `what` goes on with the node, as "links into" does."""
    view = around.view
    name = clipped(around.graph.node_names[around.centre], LONGEST_SUBJECT)
    return of_models(
        view.run,
        view.models,
        f"{what} node {name}",
        f"layer {view.layer}",
        modules(view),
        head(view.head),
        passes(view.models, [view.seed]),
        epoch(view),
        edits(view),
    )


def of_graph(view: View) -> str:
    """Return the title of one graph of a collection."""
    graphs = view.run.graph.graphs
    name = clipped(view.subject_name, LONGEST_SUBJECT)
    if name.isdecimal():
        name = f"{graphs.unit} {name}"
    what = "contributions" if view.shade == "contribution" else "pooling"
    attention = f"α in layer {view.layer}, {head(view.head)}" if view.models else ""
    return of_models(
        view.run,
        view.pair,
        f"{what} in {name}",
        pooling_step(view),
        attention,
        view.passes([view.seed]),
        epoch(view),
    )


def without_settings(lines: str) -> str:
    """Put a title on one line, for a page that shows the settings elsewhere."""
    return dotted(*lines.split("\n")[:2])


def briefly(lines: str) -> str:
    """Put a title on one short line: its dataset, and the details after the models' names."""
    heading, details, *_ = lines.split("\n")
    dataset, _, _ = heading.partition(": ")
    return dotted(dataset, *details.split(" · ")[1:])
