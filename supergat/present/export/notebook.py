"""What a notebook shows: a run, an experiment's result, and the explorer."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape

import pandas as pd
import plotly.graph_objects as go

from supergat.analysis.results.notices import notices
from supergat.analysis.results.tables import has_summary, summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present import notation, questions, titles
from supergat.present.charts import of_run
from supergat.present.charts.marks import Chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.explorer.page import page_within
from supergat.present.export import tables
from supergat.runs.model import having, left_out
from supergat.runs.run import Run

HEIGHT = 680
_NOTICE_STYLE = "border-left:4px solid #d9a400;padding-left:.6em"
# A frame takes its colour scheme from its element. These are the themes of JupyterLab, VS Code and
# Colab; elsewhere the browser's own holds.
_THEMES = (
    "<style>:is([data-jp-theme-light=true],.vscode-light,[theme=light]) .supergat"
    "{color-scheme:light}:is([data-jp-theme-light=false],.vscode-dark,[theme=dark]) .supergat"
    "{color-scheme:dark}</style>"
)


def _paragraph(words: str, style: str = "opacity:.75") -> str:
    """The classes keep MathJax, old and new, from reading dollar signs in a name."""
    ignored = "tex2jax_ignore mathjax_ignore"
    return f'<p class="{ignored}" style="{style}">{notation.html(words)}</p>' if words else ""


def _finding(words: str) -> str:
    return _paragraph(words, "font-size:1.25em;font-weight:600;margin-bottom:.2em")


def _picture(chart: Chart) -> str:
    """An image needs no script, so it also shows where a notebook is only read."""
    from supergat.present.export.images import chart_bytes  # matplotlib is slow to import

    source = f"data:image/png;base64,{b64encode(chart_bytes(chart, 'png')).decode()}"
    return f'<img src="{source}" alt="{escape(chart.title)}" style="width:900px;max-width:100%">'


def _table(table: pd.DataFrame, title: str) -> str:
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables.html(table, title)}</div>'


def run_html(run: Run) -> str:
    view = View.of(run)
    parts = [
        _finding(questions.lesson(view)),
        _paragraph(verdict_of(run, view.left, view.right).sentence),
        _paragraph(" ".join(notices(run, run.models)), _NOTICE_STYLE),
        _picture(of_run.curves(view)) if having("curves", run.models) else "",
        _table(summary_table(run), titles.of_results(run)) if has_summary(run) else "",
        _paragraph(left_out("curves", run.models)),
        _paragraph(
            f"Run {run.id}. supergat.view shows it {run.graph.task.unit} by {run.graph.task.unit}."
        ),
    ]
    return "".join(parts)


@dataclass(frozen=True, repr=False, eq=False)
class ExperimentResult:
    """A finished experiment. `supergat experiments` and the app know it by its id."""

    id: str
    sentence: str
    table: pd.DataFrame
    _drawn: Chart

    @property
    def chart(self) -> go.Figure:
        return go.Figure(plotly_json(self._drawn, True))

    def __repr__(self) -> str:
        return f"Experiment {self.id}: {self.sentence}"

    def _repr_html_(self) -> str:
        drawn = self._drawn
        return _finding(self.sentence) + _picture(drawn) + _table(self.table, drawn.title)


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
    if not (having("attention", view.pair) or view.run.graph.collection):
        raise SpecError("None of these models has attention.")
    return Panels(*page_within(view, megabytes))
