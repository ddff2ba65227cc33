"""One HTML file with a run's findings that needs neither a server nor a network."""

import json
from html import escape
from string import Template
from typing import Any

from supergat.analysis.finder import telling_node
from supergat.analysis.neighbourhood import Focus, explore
from supergat.analysis.node_details import describe_node
from supergat.analysis.results import summary_table, verdict
from supergat.analysis.views import View
from supergat.export import tables
from supergat.export.recipe import command
from supergat.figures import notation, of_run, titles
from supergat.figures.marks import Chart
from supergat.figures.network import COLOURINGS, cap_note, panels
from supergat.figures.notation import Verbatim
from supergat.figures.plotly_json import plotly_json
from supergat.figures.scripts import asset, library_paths
from supergat.store.bookmarks import bookmarks


def _section(heading: str, title: str, caption: str) -> dict[str, Any]:
    """Its texts are HTML."""
    texts = {"heading": heading, "about": title.replace("\n", " · "), "caption": caption}
    return {name: notation.html(words) for name, words in texts.items()}


def _chart_section(heading: str, chart: Chart) -> dict[str, Any]:
    return _section(heading, chart.title, chart.caption) | {"figure": plotly_json(chart)}


def _node_section(view: View, node: int, note: str) -> dict[str, Any]:
    around = explore(view.run, view.arms, Focus(node, view.seed, view.layer, view.head))
    heading = note or Verbatim(f"Node {view.run.graph.node_names[node]}")
    caption = f"{describe_node(around)} {cap_note(around)}"
    drawings = {title: panels(around, name, view.magnify) for name, title in COLOURINGS.items()}
    section = _section(heading, titles.of_node(around, "attention around"), caption)
    return section | {"colourings": drawings}


def _inside_script(code: str) -> str:
    return code.replace("</script", "<\\/script").replace("<!--", "\\x3C!--")


def report_bytes(view: View) -> bytes:
    """Without bookmarks it shows the node that the Neighbourhood page opens on."""
    run = view.run
    sections = [_chart_section("Training", of_run.curves(view))]
    if view.arms and run.graph.num_edges:
        sections.append(_chart_section("Attention on edges and non-edges", of_run.boxes(view)))
        marks = bookmarks(run) or {telling_node(run, view.left, view.right, view.seed): ""}
        sections += [_node_section(view, node, note) for node, note in marks.items()]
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
