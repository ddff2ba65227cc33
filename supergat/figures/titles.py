"""The two lines by which a figure or table stands alone: what it shows, and of what."""

from collections.abc import Iterable

from supergat.analysis.neighbourhood import Neighbourhood
from supergat.analysis.statistics import counted
from supergat.analysis.views import View
from supergat.run import Run
from supergat.spec import Arm


def joined(words: Iterable[str]) -> str:
    *first, last = dict.fromkeys(words)
    return f"{', '.join(first)} and {last}" if first else last


def models(arms: Iterable[Arm]) -> str:
    return joined(arm.title for arm in arms)


def seeds(numbers: Iterable[int]) -> str:
    ordered = sorted(set(numbers))
    if len(ordered) == 1:
        return f"seed {ordered[0]}"
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"seeds {ordered[0]} to {ordered[-1]}"
    return f"seeds {joined(map(str, ordered))}" if len(ordered) <= 10 else f"{len(ordered)} seeds"


def head(number: int | None) -> str:
    return "mean of heads" if number is None else f"head {number}"


def title(dataset: str, what: str, *details: str) -> str:
    return f"{dataset}: {what}\n{' · '.join(filter(None, details))}"


def of_run(run: Run, what: str) -> str:
    return title(run.graph.title, what, models(run.arms), seeds(x.seed for x in run.replicas))


def of_results(run: Run) -> str:
    return of_run(run, "results at the epoch that validation kept")


def of_pair(view: View, what: str, numbers: Iterable[int]) -> str:
    """For predictions, which belong to no layer or head."""
    return title(view.run.graph.title, what, models((view.left, view.right)), seeds(numbers))


def of_attention(view: View, what: str, numbers: Iterable[int], heads: str = "") -> str:
    place = (f"layer {view.layer}", heads or head(view.head))
    return title(view.run.graph.title, what, models(view.arms), *place, seeds(numbers))


def of_node(around: Neighbourhood, what: str, heads: str = "") -> str:
    view = around.view
    return title(
        around.graph.title,
        f"{what} node {around.graph.node_names[around.centre][:60]}",
        models(snapshot.arm for snapshot in around.snapshots),
        f"layer {view.layer}",
        heads or head(view.head),
        seeds([view.seed]),
        "" if view.epoch is None else f"epoch {view.epoch}",
        f"with {counted(len(view.edits), 'changed edge')}" if view.edits else "",
    )
