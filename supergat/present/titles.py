"""The lines by which a figure or table stands alone: what it shows, of what, and the settings."""

from collections.abc import Iterable, Sequence

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.views import View, passes
from supergat.core.words import clipped, counted, joined
from supergat.runs.model import Model, having
from supergat.runs.run import Run


def names(models: Iterable[Model]) -> str:
    return joined(model.title for model in models)


def head(number: int | None) -> str:
    return "mean of heads" if number is None else f"head {number}"


def title(dataset: str, what: str, *details: str) -> str:
    return f"{dataset}: {what}\n{' · '.join(filter(None, details))}"


def of_models(run: Run, models: Sequence[Model], what: str, *details: str) -> str:
    lines = title(run.graph.title, what, names(models), *details)
    return f"{lines}\n{run.settings_line(models)}".strip()


def origin(run: Run) -> str:
    trained = having("curves", run.models)
    beside = ", beside a recording" if 0 < len(trained) < len(run.models) else ""
    made = "Trained" if trained else "Recorded"
    return f"{made} on {run.device}{beside}" if run.device else "Recorded from arrays"


def of_results(run: Run) -> str:
    trained = having("curves", run.models)
    what = "results at the epoch that validation kept" if trained else "results"
    seeds = (x.seed for x in run.replicas if x.model.has("seeds"))
    return of_models(run, run.models, what, passes(run.models, seeds))


def modules(view: View) -> str:
    """What users' own code calls the chosen layer."""
    named = (x for x in view.models if x.layer_names)
    return "; ".join(f"{x.layer_names[view.layer - 1]} in {x.title}" for x in named)


def of_pair(view: View, what: str, numbers: Iterable[int]) -> str:
    """For predictions, which belong to no layer or head."""
    return of_models(view.run, view.pair, what, view.passes(numbers))


def of_attention(view: View, what: str, numbers: Iterable[int], heads: str = "") -> str:
    place = (f"layer {view.layer}", modules(view), heads or head(view.head))
    return of_models(view.run, view.models, what, *place, passes(view.models, numbers))


def of_node(around: Neighbourhood, what: str, heads: str = "") -> str:
    view = around.view
    return of_models(
        view.run,
        view.models,
        f"{what} node {clipped(around.graph.node_names[around.centre], 60)}",
        f"layer {view.layer}",
        modules(view),
        heads or head(view.head),
        passes(view.models, [view.seed]),
        "" if view.epoch is None else f"epoch {view.epoch}",
        f"with {counted(len(view.edits), 'changed edge')}" if view.edits else "",
    )


def pooling_step(view: View) -> str:
    """Where there is more than one."""
    return f"pooling step {view.pool}" if len(view.options("pool")) > 1 else ""


def of_graph(view: View) -> str:
    attention = f"α in layer {view.layer}, {head(view.head)}" if view.models else ""
    graphs = view.run.graph.graphs
    name = clipped(graphs.names[view.subject], 60)
    return of_models(
        view.run,
        view.pair,
        f"pooling in {f'{graphs.unit} ' * name.isdecimal()}{name}",
        pooling_step(view),
        attention,
        view.passes([view.seed]),
        "" if view.epoch is None else f"epoch {view.epoch}",
    )


def without_settings(lines: str) -> str:
    """In one line, for a page that shows the settings elsewhere."""
    return " · ".join(lines.split("\n")[:2])
