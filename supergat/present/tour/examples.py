"""The slides that draw on the shipped examples, and not on the open run."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from supergat.analysis.inspect import inspect
from supergat.analysis.results.tables import replica_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.words import sentences
from supergat.present.charts.axes import categories, metric_axis
from supergat.present.charts.elements import Chart, Element, Panel, Points
from supergat.present.explorer.figures import explore
from supergat.present.findings.lesson import attention_lesson
from supergat.present.headings import series_title
from supergat.present.tour.slide import (
    MOST_SLIDE_NEIGHBOURS,
    Outline,
    Slide,
    graph_slide,
    neighbourhood_slide,
)
from supergat.runs.model import Model
from supergat.store import runs


class _HubExample(NamedTuple):
    title: str
    run_id: str
    hubs: str  # how the names of that graph's hubs begin
    setting: str


_HUB_EXAMPLES = (
    _HubExample(
        "Where it helps: a synthetic graph", "example-experts", "Expert", "Here experts know best."
    ),
    _HubExample(
        "Where it hurts: a synthetic graph",
        "example-spam",
        "Spammer",
        "Here the hubs are spammers.",
    ),
)
# In the order of the FOLDOC example's series.
_CASE_SUBJECTS = (
    "the paper's supervision",
    "With non-edges as popular as edges, it",
    "With a dot-product score, it",
)
_OUTCOMES = {1: "helps", 0: "makes no detectable difference", -1: "hurts"}


def _verdict_words(view: View) -> str:
    """Return the plain verdict, to follow a sentence that has said "here" already."""
    return verdict_of(view.run, view.left, view.right).plain.replace(" here", "")


def _ratio_on_hubs(view: View, model: Model, is_hub: np.ndarray) -> float:
    """Return the mean α over uniform that other nodes give to hubs, over the view's seeds."""
    by_seed = []
    for seed in view.sample_seeds:
        layer = inspect(view.run, model, seed).layer(view.layer)
        from_a_hub = is_hub[layer.edges.source] & ~is_hub[layer.edges.target]
        by_seed.append(layer.ratio(None)[from_a_hub].mean())
    return float(np.mean(by_seed))


def _hubs(example: _HubExample) -> Slide:
    """Show what favouring hubs does on one of the synthetic graphs."""
    view = View.of(runs.open_run(example.run_id)).first_look()
    is_hub = np.char.startswith(view.run.graph.node_names, example.hubs)
    left = _ratio_on_hubs(view, view.left, is_hub)
    right = _ratio_on_hubs(view, view.right, is_hub)
    slide = neighbourhood_slide(
        explore(view),
        f"{example.setting} {_verdict_words(view)}",
        f"Over {len(view.sample_seeds)} seeds, {example.hubs.lower()}s get {right:.1f} times an "
        f"even share in {view.right.title}, and {left:.1f} times in {view.left.title}.",
    )
    return slide._replace(about=f"{slide.about} · a chosen node")


def _case_views() -> dict[str, View]:
    """Return GAT beside each of the FOLDOC example's series at one λ_E, by the series' titles."""
    start = View.of(runs.open_run("example-foldoc"))
    run = start.run
    return {
        series_title(kind): replace(start, right=model, node=start.centre)
        for kind, series in run.series.items()
        for model in series
        if run.stop_of(model) == run.stop_of(start.right)
    }


def _case(view: View) -> Slide:
    """Show one way to supervise: what it does to one node's attention, and to the result."""
    shown = replace(view, neighbours=MOST_SLIDE_NEIGHBOURS)
    return neighbourhood_slide(explore(shown), attention_lesson(view))


def _three_cases() -> Slide:
    """Show every seed of three ways to supervise on a real graph, with a switch to each."""
    views = _case_views()
    first = next(iter(views.values()))
    run = first.run
    table = replica_table(run)
    models = {first.left.title: first.left} | {title: view.right for title, view in views.items()}
    dots: list[Element] = []
    for place, model in enumerate(models.values()):
        results = table.loc[table["model"] == model.name, run.metric.test_column]
        places = place + np.linspace(-0.1, 0.1, len(results))
        dots.append(Points("", model.colour, places, results, size=16))
    x = categories("", models, least=(-0.5, len(models) - 0.5))

    outcomes = []
    for subject, view in zip(_CASE_SUBJECTS, views.values(), strict=True):
        difference = verdict_of(run, view.left, view.right).difference
        outcomes.append(f"{subject} {_OUTCOMES[difference.outcome(run.metric)]}.")
    return Slide(
        f"Against {first.left.title}, {sentences(*outcomes)}",
        Chart([Panel(x, metric_axis(run.metric), dots)]),
        f"{run.graph.title} · λ_E {first.right.lambda_e:g} · a dot is one seed",
        cases=tuple((title, partial(_case, view)) for title, view in views.items()),
    )


def _molecules() -> Slide:
    view = View.of(runs.open_run("example-drugs"))
    marks = view.run.graph.graphs.marks_note
    words = f"Pooling can be supervised too. Here it is shown {marks} in the training drugs."
    return graph_slide(view, words, _verdict_words(view))


def outline() -> Outline:
    """Return the slides on where supervision helps and hurts, on its variants, and on pooling."""
    return [
        *((example.title, partial(_hubs, example)) for example in _HUB_EXAMPLES),
        ("Three ways to supervise", _three_cases),
        ("Beyond nodes: which atoms matter?", _molecules),
    ]
