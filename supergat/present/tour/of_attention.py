"""The tour of a run on one graph."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.attention import profiles
from supergat.analysis.controls.tables import why_not
from supergat.analysis.node.details import name_of
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import PAINTS, View
from supergat.core.words import clipped, counted, signed
from supergat.models.samplers.uniform import random_non_neighbours
from supergat.present import titles
from supergat.present.charts import of_controls, of_profiles, of_scores
from supergat.present.explorer.figures import explore, figure, map_scene
from supergat.present.explorer.records import marked_views
from supergat.present.findings.attention import NEARLY_FLAT, is_flat
from supergat.present.findings.controls import attention_matters
from supergat.present.findings.lesson import attention_lesson
from supergat.present.findings.profiles import by_degree
from supergat.present.tour import examples
from supergat.present.tour.slide import (
    CONCLUSION,
    Outline,
    Slide,
    can_rank,
    chart_slide,
    neighbourhood_slide,
    verdict_slide,
)
from supergat.runs.model import Model, having, left_out


def _alone(view: View, model: Model, **changes: Any) -> View:
    """Return a view of one model, around the node that was chosen for both."""
    return replace(view, left=model, right=model, node=view.centre, **changes)


def _listening(view: View) -> Slide:
    """Show a bare neighbourhood, before attention has been met."""
    graph = view.run.graph
    around = explore(_alone(view, view.models[0]))
    task = f"guess the {graph.task.label_word} of" if graph.task.num_outputs else "describe"
    words = (
        f"To {task} {name_of(graph, view.centre)}, a graph network mixes in what its "
        f"{counted(around.neighbours, 'neighbour')} can tell it."
    )
    about = f"{graph.title} · {graph.num_nodes:,} nodes · {graph.num_edges:,} edges"
    return Slide(words, figure(around.view, bare=True, untitled=True), about)


def _how_much(view: View) -> Slide:
    """Explain α by the link that has the most of it."""
    alone = _alone(view, view.models[-1])
    around = explore(alone)
    links = around.links[0]
    if not links["alpha"].max() > 0:
        return neighbourhood_slide(around)
    top = links.loc[links["alpha"].idxmax()]
    is_loop = top["source"] == top["target"]
    favourite = "the node itself" if is_loop else name_of(view.run.graph, top["source"])
    even_share = top["alpha"] / top["ratio"]
    words = f"Here {favourite} gets {top['alpha']:.3f}; an even share would be {even_share:.3f}."
    if alone.snapshot(alone.left).layer(1).normalised:
        words = f"The shares α sum to 1. {words}"
    return neighbourhood_slide(around, words, untitled=True)  # no model has been met yet


def _spread(view: View, model: Model) -> tuple[float, float]:
    low, high = profiles.spread(view.snapshot(model).layer(view.layer), view.head)
    return low, high


def _baseline_attention(view: View) -> Slide:
    """Show how far the left model's α strays from an even share."""
    model = view.models[0]
    low, high = _spread(view, model)
    words = (
        f"Over the whole graph, nine in ten of its shares lie between {low:.2f} and "
        f"{high:.2f} times an even share."
    )
    if np.isclose(low, high):
        words = f"{model.title} shares attention evenly among the neighbours."
    return neighbourhood_slide(explore(_alone(view, model)), words)


def _link_words(view: View, links: pd.DataFrame, row: int) -> str:
    """Give one link's numbers, and own up to any real link that φ ranks below a random pair."""
    link = links.iloc[row]
    names = (clipped(view.run.graph.node_names[link[end]], 30) for end in ("source", "target"))
    share = "no α" if link["kind"] == "non-edge" else f"α {link['alpha']:.3f}"
    words = f"{' → '.join(names)}: score {signed(link['e'])} gives {share} and φ {link['phi']:.2f}."
    on_edges = links["phi"][links["kind"] == "edge"]
    on_non_edges = links["phi"][links["kind"] == "non-edge"]
    missed = int((on_edges < on_non_edges.max()).sum())
    if missed:
        words += f" It ranks {counted(missed, 'real link')} too low."
    return words


def _edge_question(view: View) -> Slide:
    """Show the paper's Figure 1, with the numbers of the selected link or else the likeliest."""
    unlinked = random_non_neighbours(view.run.graph, view.centre, 2)
    alone = _alone(view, view.models[-1], colour="phi", named=unlinked)
    links = explore(alone).links[0]
    pairs = list(zip(links["source"].tolist(), links["target"].tolist(), strict=True))
    if view.edge in pairs:
        row = pairs.index(view.edge)
    else:
        row = links["phi"].where(links["kind"] == "edge", -1).idxmax()
    slide = neighbourhood_slide(
        explore(replace(alone, edge=pairs[row])),
        "Its scores must tell real links from random pairs (dashed). φ is its belief in a link.",
        _link_words(view, links, row),
    )
    return slide._replace(asks_for_a_link=True)


def _what_it_follows(view: View) -> Slide:
    chart = of_profiles.degree(view)
    return chart_slide(by_degree(view).plain, chart)


def _as_explored(view: View) -> Slide:
    """Show the neighbourhood or the map, as the explorer has it in this view."""
    if not view.shows_map:
        return neighbourhood_slide(explore(view))
    about = titles.dotted(
        view.run.graph.title,
        PAINTS[view.paint],
        view.passes([view.seed]),
        titles.epoch(view),
        titles.edits(view),
    )
    return Slide(map_scene(view)["finding"][0], figure(view), about)


def _does_it_matter(view: View) -> str:
    return f"Does attention matter? {attention_matters(view).plain}" if view.models else ""


def _conclusion(view: View) -> Slide:
    """Show the verdict or, for models that cannot be ranked, the lesson over their controls."""
    if can_rank(view):
        return verdict_slide(view, _does_it_matter(view))
    if why_not(view.run, view.models):
        chart = of_scores.boxes(view.changed(quantity="alpha"))
        note = left_out("controls", view.models)
    else:
        chart = of_controls.attention_controls(view)
        chart = chart._replace(panels=chart.panels[:1])
        note = _does_it_matter(view)
    slide = chart_slide(attention_lesson(view), chart, note)
    if having("accuracy", view.pair):
        return slide._replace(about=f"{verdict_of(view.run, view.left, view.right).headline}.")
    return slide


def _attention_slides(view: View) -> Outline:
    """Return the slides that explain attention, and then what the right model does with it."""
    unselected = replace(view, edge=None)
    first = view.models[0]
    last = view.models[-1]
    manner = NEARLY_FLAT if is_flat(*_spread(view, first)) else "varies"
    slides: Outline = [
        ("A node listens to its neighbours", partial(_listening, unselected)),
        ("Attention α says how much", partial(_how_much, unselected)),
        (f"{first.title}'s α {manner}", partial(_baseline_attention, unselected)),
    ]
    if last.lambda_e:
        slides.append((f"{last.title} also asks: is this an edge?", partial(_edge_question, view)))
        slides.append(("What that teaches it", partial(_what_it_follows, unselected)))
        slides += examples.outline()
    elif not last.has("weights"):
        if first != last:
            slides.append(("The two side by side", partial(_as_explored, unselected)))
        slides.append((f"What {last.title} follows", partial(_what_it_follows, unselected)))
    return slides


def outline(view: View) -> Outline:
    """Return the slides that these two models can give, with the run's bookmarks."""
    slides = _attention_slides(view) if view.models and view.run.graph.num_edges else []
    for bookmarked, note in marked_views(view.run):
        slides.append((note, partial(_as_explored, bookmarked)))
    slides.append((CONCLUSION, partial(_conclusion, replace(view, edge=None))))
    return slides
