"""One HTML file with a run's findings that needs neither a server nor a network."""

from html import escape
from string import Template
from typing import Any

import numpy as np

from supergat.analysis.results.notices import notices
from supergat.analysis.results.tables import has_summary, summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.words import sentences
from supergat.models.table import BASELINE, MODELS
from supergat.present import notation, titles
from supergat.present.charts.elements import Chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.explorer.figures import FRAME, call, map_figure
from supergat.present.explorer.page import choose_contents, page_of
from supergat.present.export import tables
from supergat.present.export.recipe import command
from supergat.present.scripts import asset
from supergat.present.story import chart, slides
from supergat.present.tour.slide import Slide
from supergat.runs.model import arms_of, having, left_out
from supergat.runs.run import Run


def _chart_slide(drawn: Chart) -> Slide:
    return Slide("", drawn, drawn.title, drawn.caption)


def _story(view: View) -> list[tuple[str, Slide]]:
    """Return the tour's slides by their headings, and then the view's curves and box plots."""
    run = view.run
    story = [(heading, build()) for heading, build in slides(view)]
    if having("curves", run.models):
        story.append(("Training", _chart_slide(chart(view, "curves"))))
    if view.models and run.graph.num_edges:
        others = "self-loops" if view.quantity == "alpha" else "non-edges"
        story.append((f"Attention on edges and {others}", _chart_slide(chart(view, "boxes"))))
    return story


def _pictured_view(run: Run, slide: Slide) -> View | None:
    """Return the view of this run that a slide draws, unless it has a chart or another run."""
    picture = slide.picture
    if isinstance(picture, dict) and picture["run"]["id"] == run.id:
        return View.nearest(run, picture["query"])[0]
    return None


def _limited(run: Run, slide: Slide, held: np.ndarray | None) -> Slide:
    """Return a slide whose map, if it has one, shows only the nodes that the file holds."""
    view = _pictured_view(run, slide)
    if held is None or not (view and view.shows_map):
        return slide
    picture = map_figure(view, held)
    scene = call("wholeGraph", picture, FRAME)
    return slide._replace(words=scene["finding"][0], picture=picture, note=scene["note"])


def _section(heading: str, slide: Slide) -> dict[str, Any]:
    """Return a slide as the page draws it, with its texts as HTML."""
    texts = {"heading": heading, "words": slide.words, "caption": slide.note, "about": slide.about}
    section = {name: notation.html(words.replace("\n", " · ")) for name, words in texts.items()}
    if isinstance(slide.picture, Chart):
        return section | {"chart": plotly_json(slide.picture)}
    return section | {"figure": slide.picture}


def _summary(run: Run) -> str:
    """Return the table of results, without a series' start that is the baseline over again."""
    arms = arms_of(run.models)
    twins = [
        arm.name
        for arm in arms
        if arm.model_type.supervised
        and not (arm.lambda_e or arm.lambda_p)
        and arm.model_type.score is MODELS[BASELINE].score
        and arm.changed(model=BASELINE, variant="") in arms
    ]
    table = summary_table(run)
    return tables.html(table[~table["model"].isin(twins)], titles.of_results(run))


def _recipe(run: Run) -> str:
    """Return the section with the command that repeats the run, if a reader could use it."""
    if not run.trained:
        return ""
    words = command(run)
    if "--spec" in words:  # the reader does not have that file
        return ""
    return f"<h2>To repeat this run</h2><pre>{escape(words)}</pre>"


def _body(view: View) -> str:
    """Return the report's own HTML, into which the browser puts the sections and the explorer."""
    run = view.run
    about = f"{run.graph.title}. {run.graph.split_note}. {titles.origin(run)}, {run.created[:10]}."
    if run.stopped:
        about += " Stopped early."
    verdict = verdict_of(run, view.left, view.right).sentence
    findings = sentences(verdict, titles.direction(run.metric), *notices(run, view.pair))
    credit = f"{left_out('curves', run.models)} {run.graph.credit}"
    return Template(asset("explorer/hosts/report.html")).substitute(
        heading=notation.html(run.name),
        about=escape(about),
        verdict=notation.html(findings),
        summary=_summary(run) if has_summary(run) else "",
        recipe=_recipe(run),
        credit=escape(credit.strip()),
    )


def report_bytes(view: View) -> bytes:
    """Return the report: the tour's story, the view's curves and box plots, and the explorer."""
    run = view.run
    story = _story(view)
    pictured = [_pictured_view(run, slide) for _, slide in story]
    contents = choose_contents(view, pictured=list(filter(None, pictured)))
    sections = [_section(heading, _limited(run, slide, contents.held)) for heading, slide in story]
    return page_of(contents, _body(view), sections).html.encode()
