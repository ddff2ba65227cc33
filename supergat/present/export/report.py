"""One HTML file with a run's findings that needs neither a server nor a network."""

from dataclasses import replace
from html import escape
from string import Template
from typing import Any

from supergat.analysis.node.neighbourhood import explore
from supergat.analysis.results.tables import has_summary, summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import COLOURINGS, View
from supergat.present import notation, titles
from supergat.present.charts import of_run
from supergat.present.charts.marks import Chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.explorer.panels import panels
from supergat.present.export import tables
from supergat.present.export.recipe import command
from supergat.present.scripts import asset, library_element, library_paths, script_json
from supergat.present.tour import Slide, canvas_for, slides
from supergat.runs.model import left_out


def _section(heading: str, title: str, caption: str) -> dict[str, Any]:
    """Its texts are HTML."""
    texts = {"heading": heading, "about": title.replace("\n", " · "), "caption": caption}
    return {name: notation.html(words) for name, words in texts.items()}


def _chart_section(heading: str, chart: Chart) -> dict[str, Any]:
    return _section(heading, chart.title, chart.caption) | {"figure": plotly_json(chart)}


def _slide_section(heading: str, slide: Slide) -> dict[str, Any]:
    section = _section(heading, slide.about, slide.note) | {"words": notation.html(slide.words)}
    if isinstance(slide.picture, Chart):
        return section | {"figure": plotly_json(slide.picture)}
    if slide.view is None:
        return section | {"colourings": {"": slide.picture} if slide.picture else {}}
    canvas = canvas_for(slide.view)
    drawings = {
        COLOURINGS[x]: panels(explore(replace(slide.view, colour=x)), canvas)
        for x in slide.view.colourings
    }
    return section | {"colourings": drawings, "first": COLOURINGS[slide.view.colour]}


def report_bytes(view: View) -> bytes:
    """The tour's story, then the view's learning curves and box plots."""
    run = view.run
    sections = [_slide_section(title, build()) for title, build in slides(view)]
    if run.trained:
        sections.append(_chart_section("Training", of_run.curves(view)))
    if view.models and run.graph.num_edges:
        others = "self-loops" if view.quantity == "alpha" else "non-edges"
        sections.append(_chart_section(f"Attention on edges and {others}", of_run.boxes(view)))
    about = f"{run.graph.title}. {run.graph.split_note}. {titles.origin(run)}, {run.created[:10]}."
    missing = left_out("weights", run.models, "learning curves or command")
    recipe = f"<h2>To repeat this run</h2><pre>{escape(command(run))}</pre>" if run.trained else ""
    page = Template(asset("report.html")).substitute(
        title=escape(notation.unicode(run.name)),
        heading=notation.html(run.name),
        about=escape(f"{about} Stopped early." if run.stopped else about),
        verdict=notation.html(verdict_of(run, view.left, view.right).sentence),
        summary=tables.html(summary_table(run), titles.of_results(run)) if has_summary(run) else "",
        recipe=recipe,
        credit=escape(f"{missing} {run.graph.credit}".strip()),
        style=asset("css/figures.css", "css/report.css"),
        libraries="\n".join(map(library_element, library_paths())),
        sections=script_json(sections),
        script=asset("js/chart.js", "js/network.js", "js/report.js"),
    )
    return page.encode()
