"""What a notebook shows: a run, an experiment's result, and the explorer."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape

import pandas as pd

from supergat.analysis.results.notices import notices
from supergat.analysis.results.tables import has_summary, summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.experiments.benchmark.report import Report
from supergat.experiments.plan import Outcome, Plan
from supergat.present import notation, story, titles
from supergat.present.benchmark_tables import paper_table
from supergat.present.charts.elements import Chart
from supergat.present.charts.of_experiments import experiment_chart
from supergat.present.explorer.page import page_within
from supergat.present.export import paper, tables
from supergat.runs.model import having, left_out
from supergat.runs.run import Run

HEIGHT = 680
# These classes keep MathJax, old and new, from reading dollar signs in a name.
_NO_MATH = "tex2jax_ignore mathjax_ignore"
_NOTICE_STYLE = "border-left:4px solid #d9a400;padding-left:.6em"
# A frame takes its colour scheme from its element. These are the themes of JupyterLab, VS Code and
# Colab; elsewhere the browser's own holds.
_THEMES = (
    "<style>:is([data-jp-theme-light=true],.vscode-light,[theme=light]) .supergat"
    "{color-scheme:light}:is([data-jp-theme-light=false],.vscode-dark,[theme=dark]) .supergat"
    "{color-scheme:dark}</style>"
)


def _paragraph(words: str, style: str = "opacity:.75") -> str:
    """Write words as a paragraph, or return "" if there are none."""
    if not words:
        return ""
    return f'<p class="{_NO_MATH}" style="{style}">{notation.html(words)}</p>'


def _finding(words: str) -> str:
    return _paragraph(words, "font-size:1.25em;font-weight:600;margin-bottom:.2em")


def _picture(chart: Chart) -> str:
    """Write a chart as an image, which needs no script and so shows where a notebook is read."""
    from supergat.present.export.images import chart_bytes  # matplotlib is slow to import

    source = f"data:image/png;base64,{b64encode(chart_bytes(chart, 'png')).decode()}"
    return f'<img src="{source}" alt="{escape(chart.title)}" style="width:900px;max-width:100%">'


def _table(table: pd.DataFrame, title: str) -> str:
    return f'<div class="{_NO_MATH}">{tables.html(table, title)}</div>'


def run_html(run: Run) -> str:
    """Write a run's lesson, verdict, curves and results."""
    view = View.of(run)
    parts = [
        _finding(story.lesson(view)),
        _paragraph(verdict_of(run, view.left, view.right).sentence),
        _paragraph(" ".join(notices(run, run.models)), _NOTICE_STYLE),
    ]
    if having("curves", run.models):
        parts.append(_picture(story.chart(view, "curves")))
    if has_summary(run):
        parts.append(_table(summary_table(run), titles.of_results(run)))
    unit = run.graph.task.unit
    parts.append(_paragraph(left_out("curves", run.models)))
    parts.append(_paragraph(f"Run {run.id}. supergat.view shows it {unit} by {unit}."))
    return "".join(parts)


def experiment_html(plan: Plan, outcome: Outcome, details: bool) -> str:
    """Write an experiment's finding, chart and table."""
    drawn = experiment_chart(plan, outcome)
    if not isinstance(outcome, Report):
        return _finding(outcome.sentence) + _picture(drawn) + _table(outcome.table, drawn.title)
    parts = [
        _finding(outcome.finding.plain),
        _paragraph(outcome.finding.detail),
        _picture(drawn),
        f'<div class="{_NO_MATH}">{paper.html(paper_table(outcome, details))}</div>',
    ]
    return "".join(parts)


@dataclass(frozen=True, repr=False)
class Panels:
    """The explorer, as a notebook shows it. `html` is the same as a page of its own."""

    html: str
    note: str  # what they show, and what they leave out

    def __repr__(self) -> str:
        return f"Panels: {self.note}"

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and module loader away from the panels.
        page = self.html.replace("&", "&amp;").replace("'", "&#39;")
        return (
            f'{_THEMES}<iframe srcdoc=\'{page}\' sandbox="allow-scripts" class="supergat" '
            'title="Attention around a node" '
            f'style="width:100%;height:{HEIGHT}px;border:0"></iframe>{_paragraph(self.note)}'
        )


def notebook_explorer(view: View, megabytes: float) -> Panels:
    """Return the explorer for a notebook, in a page of at most so many megabytes."""
    if not story.story_of(view.run.graph).can_explore(view):
        raise SpecError("None of these models has attention.")
    return Panels(*page_within(view, megabytes))
