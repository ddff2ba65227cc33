"""One HTML file with a run's findings that needs neither a server nor a network."""

import json
from dataclasses import replace
from html import escape
from string import Template
from typing import Any

from supergat.analysis.neighbourhood import explore
from supergat.analysis.results import summary_table, verdict
from supergat.analysis.views import COLOURINGS, View
from supergat.export import tables
from supergat.export.recipe import command
from supergat.figures import notation, of_run, titles
from supergat.figures.marks import Chart
from supergat.figures.network import panels
from supergat.figures.plotly_json import plotly_json
from supergat.figures.scripts import asset, library_paths
from supergat.figures.story import Slide, canvas_for, slides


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
    offered = [x for x in COLOURINGS if x != "difference" or slide.view.arms[1:]]
    drawings = {
        COLOURINGS[x]: panels(explore(replace(slide.view, colour=x)), canvas) for x in offered
    }
    return section | {"colourings": drawings, "first": COLOURINGS[slide.view.colour]}


def _inside_script(code: str) -> str:
    return code.replace("</script", "<\\/script").replace("<!--", "\\x3C!--")


def report_bytes(view: View) -> bytes:
    """The tour's story, then the view's learning curves and box plots."""
    run = view.run
    sections = [_slide_section(title, build()) for title, build in slides(view)]
    sections.append(_chart_section("Training", of_run.curves(view)))
    if view.arms and run.graph.num_edges:
        sections.append(_chart_section("Attention on edges and non-edges", of_run.boxes(view)))
    libraries = (path.read_text("utf-8") for path in library_paths().values())
    about = (
        f"{run.graph.title}. {run.graph.split_note}. Trained on {run.device}, {run.created[:10]}."
    )
    page = Template(asset("report.html")).substitute(
        title=escape(notation.unicode(run.name)),
        heading=notation.html(run.name),
        about=escape(f"{about} Stopped early." if run.stopped else about),
        verdict=notation.html(verdict(run, view.left, view.right).sentence),
        summary=tables.html(summary_table(run), titles.of_results(run)),
        command=escape(command(run)),
        credit=escape(run.graph.credit),
        style=asset("css/figures.css", "css/report.css"),
        libraries="\n".join(f"<script>{_inside_script(code)}</script>" for code in libraries),
        sections=json.dumps(sections).replace("<", "\\u003c"),
        script=asset("js/chart.js", "js/network.js", "js/report.js"),
    )
    return page.encode()
