"""The story of a run in slides, one idea and one picture each, for the tour and the report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from supergat.analysis.attention import controls, profiles
from supergat.analysis.inspect import inspect
from supergat.analysis.node.details import name_of
from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.pooling.ranking import scores_nodes
from supergat.analysis.results.tables import replica_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import PAINTS, View
from supergat.core.errors import SpecError, StoreError
from supergat.core.words import clipped, counted, joined, percent, signed
from supergat.models.samplers.uniform import random_non_neighbours
from supergat.present import pooling, questions, titles
from supergat.present.charts import of_run
from supergat.present.charts.curves import seeds_chart
from supergat.present.charts.marks import Chart, sharing_y
from supergat.present.explorer.figures import explore, figure, graph_scene, map_scene
from supergat.present.explorer.records import marked_views
from supergat.runs.model import Model, having, left_out
from supergat.store import runs

MOST_NEIGHBOURS = 12  # what can be read from the back of a room


class Slide(NamedTuple):
    words: str
    picture: Chart | dict[str, Any] | None  # a chart, or one of the explorer's figures
    about: str  # from `titles`
    note: str = ""  # figures behind the words
    view: View | None = None  # of a neighbourhood
    asks_for_a_link: bool = False  # a click on one puts its numbers in the note


def _alone(view: View, model: Model, **changes: Any) -> View:
    return replace(view, left=model, right=model, node=view.centre, **changes)


def _briefly(title: str) -> str:
    """A figure's title in one line: its dataset, and what follows the models' names."""
    heading, details, *_ = title.split("\n")
    return " · ".join([heading.partition(": ")[0], *details.split(" · ")[1:]])


def _neighbourhood(around: Neighbourhood, words: str = "", note: str = "", **style: bool) -> Slide:
    about = _briefly(titles.of_node(around, "attention around"))
    about = " · ".join(filter(None, [about, *around.scene["leftOut"]]))
    return Slide(
        words or around.finding.plain, figure(around.view, **style), about, note, around.view
    )


def listening(view: View) -> Slide:
    graph, around = view.run.graph, explore(_alone(view, view.models[0]))
    name, neighbours = name_of(graph, view.centre), around.neighbours
    task = "guess the class of" if graph.num_classes else "describe"
    words = (
        f"To {task} {name}, a graph network mixes in what its "
        f"{counted(neighbours, 'neighbour')} can tell it."
    )
    about = f"{graph.title} · {graph.num_nodes:,} nodes · {graph.num_edges:,} edges"
    return Slide(words, figure(around.view, bare=True, untitled=True), about)


def how_much(view: View) -> Slide:
    alone = _alone(view, view.models[-1])
    around, names = explore(alone), view.run.graph
    if not (links := around.links[0])["alpha"].max() > 0:
        return _neighbourhood(around)
    top = links.loc[links["alpha"].idxmax()]
    total = "The shares α sum to 1. " if alone.snapshot(alone.left).layer(1).normalised else ""
    favourite = (
        "the node itself" if top["source"] == top["target"] else name_of(names, top["source"])
    )
    return _neighbourhood(
        around,
        f"{total}Here {favourite} gets {top['alpha']:.3f}; an even share would be "
        f"{top['alpha'] / top['ratio']:.3f}.",
        untitled=True,  # no model has been met yet
    )


def _spread(view: View, model: Model) -> tuple[float, float]:
    low, high = profiles.spread(view.snapshot(model).layer(view.layer), view.head)
    return low, high


def plain_attention(view: View) -> Slide:
    model = view.models[0]
    low, high = _spread(view, model)
    words = (
        f"Over the whole graph, nine in ten of its shares lie between {low:.2f} and "
        f"{high:.2f} times an even share."
    )
    if np.isclose(low, high):
        words = f"{model.title} shares attention evenly among the neighbours."
    return _neighbourhood(explore(_alone(view, model)), words)


def edge_question(view: View) -> Slide:
    """The paper's Figure 1."""
    unlinked = random_non_neighbours(view.run.graph, view.centre, 2)
    alone = _alone(view, view.models[-1], colour="phi", named=unlinked)
    links = explore(alone).links[0]
    pairs = list(zip(links["source"].tolist(), links["target"].tolist(), strict=True))
    row = links["phi"].where(links["kind"] == "edge", -1).idxmax()
    row = pairs.index(view.edge) if view.edge in pairs else row
    alone, link = replace(alone, edge=pairs[row]), links.iloc[row]
    name = " → ".join(clipped(view.run.graph.node_names[node], 30) for node in pairs[row])
    real, fake = (links["phi"][links["kind"] == kind] for kind in ("edge", "non-edge"))
    missed = int((real < fake.max()).sum())
    imperfect = f" It ranks {counted(missed, 'real link')} too low." if missed else ""
    share = "no α" if link["kind"] == "non-edge" else f"α {link['alpha']:.3f}"
    return _neighbourhood(
        explore(alone),
        "Its scores must tell real links from random pairs (dashed). φ is its belief in a link.",
        f"{name}: score {signed(link['e'])} gives {share} and φ {link['phi']:.2f}.{imperfect}",
    )._replace(asks_for_a_link=True)


def what_it_learns(view: View) -> Slide:
    chart = of_run.degree(view)
    return Slide(questions.follows(view).plain, chart, _briefly(chart.title))


def example(run_id: str, hubs: str, setting: str) -> Slide:
    """`hubs` is how the names of that graph's hubs begin."""
    view = View.of(runs.open_run(run_id)).first_look()
    is_hub = np.char.startswith(view.run.graph.node_names, hubs)

    def on_hubs(model: Model, seed: int) -> float:
        layer = inspect(view.run, model, seed).layer(view.layer)
        return layer.ratio(None)[is_hub[layer.edges.source] & ~is_hub[layer.edges.target]].mean()

    seeds, verdict = view.sample_seeds, verdict_of(view.run, view.left, view.right)
    left, right = (np.mean([on_hubs(model, seed) for seed in seeds]) for model in view.models)
    slide = _neighbourhood(
        explore(view),
        f"{setting} {verdict.plain.replace(' here', '')}",
        f"Over {len(seeds)} seeds, {hubs.lower()}s get {right:.1f} times an even share in "
        f"{view.right.title}, and {left:.1f} times in {view.left.title}.",
    )
    return slide._replace(about=f"{slide.about} · a chosen node")


def cure() -> Slide:
    panels, scores = [], []
    for run_id, *_ in _EXAMPLES.values():
        run = runs.open_run(run_id)
        table, name = replica_table(run), run.graph.title.removesuffix(" (synthetic)")
        panels.append(seeds_chart(table, list(run.models)).panels[0]._replace(title=name))
        means = table.groupby("model", sort=False)["test_accuracy"].mean()
        scores.append(f"{percent(means.iloc[-1])} on {name}")
    return Slide(
        "If non-edges join nodes as popular as edges do, popularity no longer gives the answer.",
        Chart(sharing_y(panels)),
        f"Synthetic graphs · {counted(len(run.seeds), 'seed')} · a dot is one seed",
        f"{run.models[-1].title} learns that way, and scores {joined(scores)}.",
    )


def _one_graph(view: View, words: str = "", note: str = "", **style: bool) -> Slide:
    words = words or graph_scene(view)["finding"][0]
    about = f"{view.run.graph.graphs.names[view.subject]} · {_briefly(titles.of_graph(view))}"
    return Slide(words, figure(view, **style), about, note)


def molecules() -> Slide:
    view = View.of(runs.open_run("example-drugs"))
    note = view.run.graph.graphs.marks_note
    verdict = verdict_of(view.run, view.left, view.right).plain.replace(" here", "")
    words = f"Pooling can be supervised too. Here it is shown {note} in the training drugs."
    return _one_graph(view, words, verdict)


def whole_graph(view: View) -> Slide:
    graphs, alone = view.run.graph.graphs, replace(view.pinned(), right=view.left)
    words = (
        f"To guess the class of a {graphs.unit}, a graph network pools what its "
        f"{graphs.node_word}s know into one vector."
    )
    slide = _one_graph(alone, words, bare=True, untitled=True)
    return slide._replace(about=f"{graphs.names[view.subject]} · {view.run.graph.title}")


def against_marks(view: View) -> Slide:
    chart = of_run.agreement(view)
    told = [x.title for x in view.pair if x.lambda_p]
    unit = view.run.graph.graphs.unit
    note = f"The training {unit}s' marks were extra labels for {joined(told)}." if told else ""
    return Slide(pooling.finds_marks(view).plain, chart, _briefly(chart.title), note)


def as_it_is(view: View) -> Slide:
    if view.run.graph.collection:
        return _one_graph(view)
    if not view.shows_map:
        return _neighbourhood(explore(view))
    about = [view.run.graph.title, PAINTS[view.paint], view.passes([view.seed])]
    about += [] if view.epoch is None else [f"epoch {view.epoch}"]
    about += [f"with {counted(len(view.edits), 'changed edge')}"] if view.edits else []
    return Slide(map_scene(view)["finding"][0], figure(view), " · ".join(about))


def recorded_conclusion(view: View) -> Slide:
    verdict, words = verdict_of(view.run, view.left, view.right), questions.lesson(view)
    if view.run.graph.collection:
        return _one_graph(view, words)
    if controls.why_not(view.run, view.models):
        chart, note = (
            of_run.boxes(view.changed(quantity="alpha")),
            left_out("controls", view.models),
        )
    else:
        chart = of_run.controls(view)
        chart = chart._replace(panels=chart.panels[:1])
        note = f"Does attention matter? {questions.matters(view).plain}"
    about = f"{verdict.headline}." if having("accuracy", view.pair) else _briefly(chart.title)
    return Slide(words, chart, about, note)


def _does_it_matter(view: View) -> str:
    if view.run.graph.collection:
        return f"Does pooling matter? {pooling.matters(view).plain}" if view.has("weights") else ""
    return f"Does attention matter? {questions.matters(view).plain}" if view.models else ""


def conclusion(view: View) -> Slide:
    if not (view.has("seeds") and view.has("accuracy") and view.has("comparison")):
        return recorded_conclusion(view)
    run, verdict = view.run, verdict_of(view.run, view.left, view.right)
    chart = seeds_chart(replica_table(run), [view.left, view.right])
    about = f"{run.graph.title} · {view.right.title} minus {view.left.title}: "
    about += verdict.difference.in_points()
    words = verdict.plain.replace(" here:", f" on {clipped(run.graph.title, 30)}:")
    return Slide(words, chart, about, _does_it_matter(view))


_EXAMPLES = {
    "Where it helps: a synthetic graph": ("example-experts", "Expert", "Here experts know best."),
    "Where it hurts: a synthetic graph": ("example-spam", "Spammer", "Here the hubs are spammers."),
}


def _guarded(build: Callable[[], Slide]) -> Slide:
    try:
        return build()
    except (StoreError, SpecError) as error:
        return Slide(str(error), None, "")


def slides(view: View) -> list[tuple[str, Callable[[], Slide]]]:
    """Titles, and how to make each slide. Only the pair of models and the selected link come from
    `view`, so the story is the same wherever the viewer has been. Slides that need attention, or a
    supervised model, drop out when the run has none."""
    run = view.run
    view = replace(
        View.of(run, left=view.left.name, right=view.right.name),
        neighbours=MOST_NEIGHBOURS,
        edge=view.edge,
    )
    unselected, told = replace(view, edge=None), []
    if graphs := run.graph.collection:
        told += [(f"A whole {graphs.unit} gets one class", partial(whole_graph, view))]
        if having("pooling", view.pair):
            told += [(f"Pooling says which {graphs.node_word}s count", partial(as_it_is, view))]
        if run.graph.marks is not None and any(map(scores_nodes, view.pair)):
            told += [("Does it find the marks?", partial(against_marks, view))]
    elif view.models and run.graph.num_edges:
        first, last = view.models[0], view.models[-1]
        low, high = _spread(view, first)
        flat = questions.NEARLY_FLAT if high < profiles.FLAT * low else "varies"
        told += [
            ("A node listens to its neighbours", partial(listening, unselected)),
            ("Attention α says how much", partial(how_much, unselected)),
            (f"{first.title}'s α {flat}", partial(plain_attention, unselected)),
        ]
        if not last.has("weights"):
            told += (
                [("The two side by side", partial(as_it_is, unselected))] if first != last else []
            )
            told += [(f"What {last.title} follows", partial(what_it_learns, unselected))]
        elif last.lambda_e:
            told += [
                (f"{last.title} also asks: is this an edge?", partial(edge_question, view)),
                ("What that teaches it", partial(what_it_learns, unselected)),
            ]
            told += [(title, partial(example, *of)) for title, of in _EXAMPLES.items()]
            told += [("The cure: degree-matched non-edges", partial(cure))]
            told += [("Beyond nodes: which atoms matter?", partial(molecules))]
    told += [(note, partial(as_it_is, marked)) for marked, note in marked_views(run)]
    told.append(("What this run shows", partial(conclusion, unselected)))
    return [(title, partial(_guarded, build)) for title, build in told]
