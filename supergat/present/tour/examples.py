"""The slides that draw on the shipped examples, and not on the open run."""

from functools import partial
from typing import NamedTuple

import numpy as np

from supergat.analysis.inspect import inspect
from supergat.analysis.results.tables import replica_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.words import counted, joined
from supergat.present.charts.curves import seeds_panel
from supergat.present.charts.elements import Chart, sharing_y
from supergat.present.explorer.figures import explore
from supergat.present.tour.slide import Outline, Slide, graph_slide, neighbourhood_slide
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


def _cure() -> Slide:
    """Show the model with degree-matched non-edges, which is each example's last."""
    panels = []
    results = []
    for example in _HUB_EXAMPLES:
        run = runs.open_run(example.run_id)
        cured = run.models[-1]
        table = replica_table(run)
        name = run.graph.title.removesuffix(" (synthetic)")
        panels.append(seeds_panel(table, list(run.models), run.metric)._replace(title=name))
        result = table.loc[table["model"] == cured.name, run.metric.test_column].mean()
        results.append(f"{run.metric.result_words(result)} on {name}")
    return Slide(
        "If non-edges join nodes as popular as edges do, popularity no longer gives the answer.",
        Chart(sharing_y(panels)),
        f"Synthetic graphs · {counted(len(run.seeds), 'seed')} · a dot is one seed",
        f"{cured.title} learns that way, and scores {joined(results)}.",
    )


def _molecules() -> Slide:
    view = View.of(runs.open_run("example-drugs"))
    marks = view.run.graph.graphs.marks_note
    words = f"Pooling can be supervised too. Here it is shown {marks} in the training drugs."
    return graph_slide(view, words, _verdict_words(view))


def outline() -> Outline:
    """Return the slides on where edge supervision helps and hurts, on its cure, and on pooling."""
    return [
        *((example.title, partial(_hubs, example)) for example in _HUB_EXAMPLES),
        ("The cure: degree-matched non-edges", _cure),
        ("Beyond nodes: which atoms matter?", _molecules),
    ]
