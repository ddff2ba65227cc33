"""A slide, and the kinds of slide that every tour has."""

from collections.abc import Callable
from typing import Any, NamedTuple

from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.results.tables import replica_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.words import clipped
from supergat.present import titles
from supergat.present.charts.curves import seeds_panel
from supergat.present.charts.elements import Chart
from supergat.present.explorer.figures import figure, graph_scene

MOST_SLIDE_NEIGHBOURS = 12  # what can be read from the back of a room
CONCLUSION = "What this run shows"


class Slide(NamedTuple):
    """One idea with its picture."""

    words: str
    picture: Chart | dict[str, Any] | None  # a chart, or one of the explorer's figures
    about: str  # from `titles`
    note: str = ""  # figures behind the words
    view: View | None = None  # of a neighbourhood
    asks_for_a_link: bool = False  # a click on one puts its numbers in the note
    cases: tuple[
        tuple[str, Callable[[], "Slide"]], ...
    ] = ()  # what a switch on it can show instead


# Each slide's title, and how to make the slide once it is wanted.
Outline = list[tuple[str, Callable[[], Slide]]]


def chart_slide(words: str, chart: Chart, note: str = "") -> Slide:
    return Slide(words, chart, titles.briefly(chart.title), note)


def neighbourhood_slide(
    around: Neighbourhood, words: str = "", note: str = "", **style: bool
) -> Slide:
    """Show a node's neighbourhood, by default under its own finding."""
    title = titles.briefly(titles.of_node(around, "attention around"))
    about = titles.dotted(title, *around.scene["leftOut"])
    picture = figure(around.view, **style)
    return Slide(words or around.finding.plain, picture, about, note, around.view)


def graph_slide(view: View, words: str = "", note: str = "", **style: bool) -> Slide:
    """Show one graph of a collection, by default under its own finding."""
    words = words or graph_scene(view)["finding"][0]
    name = view.subject_name
    about = titles.dotted(name, titles.briefly(titles.of_graph(view)))
    return Slide(words, figure(view, **style), about, note)


def can_rank(view: View) -> bool:
    """Tell whether both models have test results that pair up by seed."""
    return view.has("seeds") and view.has("accuracy") and view.has("comparison")


def verdict_slide(view: View, note: str) -> Slide:
    """Show the verdict over each seed's test result."""
    run = view.run
    verdict = verdict_of(run, view.left, view.right)
    chart = Chart([seeds_panel(replica_table(run), view.pair, run.metric)])
    difference = verdict.difference.in_words(run.metric)
    about = f"{run.graph.title} · {view.right.title} minus {view.left.title}: {difference}"
    about = titles.dotted(about, titles.direction(run.metric))
    words = verdict.plain.replace(" here:", f" on {clipped(run.graph.title, 30)}:")
    return Slide(words, chart, about, note)
