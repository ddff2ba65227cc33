"""The two lines by which a figure or table stands alone: what it shows, and of what."""

from collections.abc import Iterable

from supergat.analysis.neighbourhood import Neighbourhood
from supergat.analysis.statistics import counted, joined
from supergat.analysis.views import View, passes
from supergat.run import Run
from supergat.spec import Arm


def models(arms: Iterable[Arm]) -> str:
    return joined(arm.title for arm in arms)


def head(number: int | None) -> str:
    return "mean of heads" if number is None else f"head {number}"


def title(dataset: str, what: str, *details: str) -> str:
    return f"{dataset}: {what}\n{' · '.join(filter(None, details))}"


def of_run(run: Run, what: str) -> str:
    source = passes(run.arms, (replica.seed for replica in run.replicas))
    return title(run.graph.title, what, models(run.arms), source)


def origin(run: Run) -> str:
    made = "Recorded" if not run.replicas else "Trained"
    beside = ", beside a recording" if run.replicas and run.recordings else ""
    return f"{made} on {run.device}{beside}" if run.device else "Recorded from arrays"


def of_results(run: Run) -> str:
    return of_run(run, "results at the epoch that validation kept" if run.replicas else "results")


def of_pair(view: View, what: str, numbers: Iterable[int]) -> str:
    """For predictions, which belong to no layer or head."""
    return title(view.run.graph.title, what, models(view.pair), view.passes(numbers))


def of_attention(view: View, what: str, numbers: Iterable[int], heads: str = "") -> str:
    place = (f"layer {view.layer}", heads or head(view.head))
    return title(view.run.graph.title, what, models(view.arms), *place, passes(view.arms, numbers))


def of_node(around: Neighbourhood, what: str, heads: str = "") -> str:
    view = around.view
    return title(
        around.graph.title,
        f"{what} node {around.graph.node_names[around.centre][:60]}",
        models(snapshot.arm for snapshot in around.snapshots),
        f"layer {view.layer}",
        heads or head(view.head),
        passes(view.arms, [view.seed]),
        "" if view.epoch is None else f"epoch {view.epoch}",
        f"with {counted(len(view.edits), 'changed edge')}" if view.edits else "",
    )
