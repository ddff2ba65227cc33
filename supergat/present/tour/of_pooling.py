"""The tour of a run on a collection."""

from dataclasses import replace
from functools import partial

from supergat.analysis.views import View
from supergat.core.words import joined
from supergat.present.charts.of_explanation import pooling_agreement
from supergat.present.explorer.records import marked_views
from supergat.present.findings.controls import pooling_matters, weighs_nodes
from supergat.present.findings.lesson import pooling_lesson
from supergat.present.findings.pooling import finds_marks
from supergat.present.tour.slide import (
    CONCLUSION,
    Outline,
    Slide,
    can_rank,
    chart_slide,
    graph_slide,
    verdict_slide,
)
from supergat.runs.model import having


def _whole_graph(view: View) -> Slide:
    """Show one graph bare, before any model has been met."""
    graphs = view.run.graph.graphs
    label = view.run.graph.task.label_word
    words = (
        f"To guess the {label} of a {graphs.unit}, a graph network pools what its "
        f"{graphs.node_word}s know into one vector."
    )
    slide = graph_slide(replace(view.pinned(), right=view.left), words, bare=True, untitled=True)
    return slide._replace(about=f"{graphs.names[view.subject]} · {view.run.graph.title}")


def _against_marks(view: View) -> Slide:
    """Show how well the pooling finds the marks, and own up to who was taught them."""
    taught = [model.title for model in view.pair if model.lambda_p]
    note = ""
    if taught:
        unit = view.run.graph.graphs.unit
        note = f"The training {unit}s' marks were extra labels for {joined(taught)}."
    return chart_slide(finds_marks(view).plain, pooling_agreement(view), note)


def _conclusion(view: View) -> Slide:
    if not can_rank(view):
        return graph_slide(view, pooling_lesson(view))
    if not (view.has("weights") and (weighs_nodes(view) or view.models)):
        return verdict_slide(view, "")
    subject = "pooling" if weighs_nodes(view) else "attention"
    return verdict_slide(view, f"Does {subject} matter? {pooling_matters(view).plain}")


def outline(view: View) -> Outline:
    """Return the slides that these two models can give, with the run's bookmarks."""
    graphs = view.run.graph.graphs
    first_title = f"A whole {graphs.unit} gets one {view.run.graph.task.label_word}"
    slides: Outline = [(first_title, partial(_whole_graph, view))]
    if having("pooling", view.pair):
        titles = {
            "weight": f"Pooling says which {graphs.node_word}s count",
            "contribution": f"Each {graphs.node_word} moves the answer up or down",
        }
        slides.append((titles[view.shade], partial(graph_slide, view)))
    if graphs.marks is not None and any(model.scores_nodes() for model in view.pair):
        slides.append(("Does it find the marks?", partial(_against_marks, view)))
    for bookmarked, note in marked_views(view.run):
        slides.append((note, partial(graph_slide, bookmarked)))
    slides.append((CONCLUSION, partial(_conclusion, view)))
    return slides
