"""The lines by which a figure or table stands alone: what it shows, of what, and the settings."""

from collections.abc import Iterable, Sequence

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.views import View, passes
from supergat.core.words import clipped, counted, joined
from supergat.models.arm import Arm
from supergat.runs.names import settings_line
from supergat.runs.run import Run


def models(arms: Iterable[Arm]) -> str:
    return joined(arm.title for arm in arms)


def head(number: int | None) -> str:
    return "mean of heads" if number is None else f"head {number}"


def title(dataset: str, what: str, *details: str) -> str:
    return f"{dataset}: {what}\n{' · '.join(filter(None, details))}"


def of_arms(run: Run, arms: Sequence[Arm], what: str, *details: str) -> str:
    lines = title(run.graph.title, what, models(arms), *details)
    return f"{lines}\n{settings_line(run.graph.name, run.spec, arms)}".strip()


def origin(run: Run) -> str:
    made = "Recorded" if not run.replicas else "Trained"
    beside = ", beside a recording" if run.replicas and run.recordings else ""
    return f"{made} on {run.device}{beside}" if run.device else "Recorded from arrays"


def of_results(run: Run) -> str:
    what = "results at the epoch that validation kept" if run.replicas else "results"
    return of_arms(run, run.arms, what, passes(run.arms, (x.seed for x in run.replicas)))


def of_pair(view: View, what: str, numbers: Iterable[int]) -> str:
    """For predictions, which belong to no layer or head."""
    return of_arms(view.run, view.pair, what, view.passes(numbers))


def of_attention(view: View, what: str, numbers: Iterable[int], heads: str = "") -> str:
    place = (f"layer {view.layer}", heads or head(view.head))
    return of_arms(view.run, view.arms, what, *place, passes(view.arms, numbers))


def of_node(around: Neighbourhood, what: str, heads: str = "") -> str:
    view = around.view
    return of_arms(
        view.run,
        view.arms,
        f"{what} node {clipped(around.graph.node_names[around.centre], 60)}",
        f"layer {view.layer}",
        heads or head(view.head),
        passes(view.arms, [view.seed]),
        "" if view.epoch is None else f"epoch {view.epoch}",
        f"with {counted(len(view.edits), 'changed edge')}" if view.edits else "",
    )


def without_settings(lines: str) -> str:
    """In one line, for a page that shows the settings elsewhere."""
    return " · ".join(lines.split("\n")[:2])
