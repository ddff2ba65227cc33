"""One HTML file with a run's findings that needs neither a server nor a network."""

from html import escape
from string import Template
from typing import Any

from supergat.analysis.results.notices import notices
from supergat.analysis.results.tables import has_summary, summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.models.table import BASELINE, MODELS
from supergat.present import notation, titles
from supergat.present.charts import of_run
from supergat.present.charts.marks import Chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.explorer.page import shared_page
from supergat.present.export import tables
from supergat.present.export.recipe import command
from supergat.present.scripts import asset
from supergat.present.tour import Slide, slides
from supergat.runs.model import arms_of, having, left_out
from supergat.runs.run import Run


def _section(heading: str, slide: Slide) -> dict[str, Any]:
    """Its texts are HTML."""
    texts = {"heading": heading, "words": slide.words, "caption": slide.note, "about": slide.about}
    section = {name: notation.html(words.replace("\n", " · ")) for name, words in texts.items()}
    if isinstance(slide.picture, Chart):
        return section | {"chart": plotly_json(slide.picture)}
    return section | {"figure": slide.picture}


def _chart_section(heading: str, chart: Chart) -> dict[str, Any]:
    return _section(heading, Slide("", chart, chart.title, chart.caption))


def _summary(run: Run) -> str:
    """Without the start of a λ_E series, where that is the baseline over again."""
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
    """A command that needs a whole spec is no use to a reader."""
    if not run.trained or "--spec" in (words := command(run)):
        return ""
    return f"<h2>To repeat this run</h2><pre>{escape(words)}</pre>"


def report_bytes(view: View) -> bytes:
    """The tour's story, the view's learning curves and box plots, and the explorer."""
    run = view.run
    sections = [_section(title, build()) for title, build in slides(view)]
    if having("curves", run.models):
        sections.append(_chart_section("Training", of_run.curves(view)))
    if view.models and run.graph.num_edges:
        others = "self-loops" if view.quantity == "alpha" else "non-edges"
        sections.append(_chart_section(f"Attention on edges and {others}", of_run.boxes(view)))
    about = f"{run.graph.title}. {run.graph.split_note}. {titles.origin(run)}, {run.created[:10]}."
    missing = left_out("curves", run.models)
    verdict = [verdict_of(run, view.left, view.right).sentence, *notices(run, view.pair)]
    body = Template(asset("explorer/report.html")).substitute(
        heading=notation.html(run.name),
        about=escape(f"{about} Stopped early." if run.stopped else about),
        verdict=notation.html(" ".join(verdict)),
        summary=_summary(run) if has_summary(run) else "",
        recipe=_recipe(run),
        credit=escape(f"{missing} {run.graph.credit}".strip()),
    )
    return shared_page(view, body=body, sections=sections).html.encode()
