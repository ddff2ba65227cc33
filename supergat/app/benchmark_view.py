"""Showing a benchmark: its finding, its paired differences and its tables."""

import streamlit as st

from supergat.app import blocks, components, downloads, job_view, kept_runs, state, text
from supergat.app.jobs import read_only
from supergat.core.errors import StoreError
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.experiments.benchmark.cells import Cell
from supergat.experiments.benchmark.report import Report
from supergat.experiments.catalogue import Experiment
from supergat.experiments.cell_runs import opening_of
from supergat.present import notation
from supergat.present.benchmark_tables import long_columns, paper_table, run_columns
from supergat.present.charts.elements import Chart
from supergat.present.charts.of_benchmark import differences_chart, in_rows
from supergat.present.export import paper
from supergat.present.export.experiments import FileOptions, outcome_bytes
from supergat.present.export.tables import table_bytes

_TABS = {"table": "Table", "intervals": "Every interval", "runs": "Single runs"}


def _open(experiment: Experiment, cell: Cell, split: int = 0) -> None:
    """Open a cell on the Compare page, and train it again first if its weights were not kept."""
    opening = opening_of(experiment, cell.dataset, cell.name, split)
    if opening.has_weights:
        left = {"left": opening.other.name} if opening.other != cell else {}
        kept_runs.compare(experiment, opening.run, right=cell.name, **left)
        return
    if read_only():
        raise StoreError("This cell's weights were not kept, and a read-only app cannot train.")
    experiment.require_same_graphs()
    job_view.start_training(load_dataset(cell.dataset), opening.spec())
    state.leave_for("compare")


def _chart(experiment: Experiment, report: Report, drawn: Chart, has_weights: bool) -> None:
    """Draw the differences, in as many rows as the datasets need."""
    cells = {result.cell.key: result.cell for result in report.results}
    on_pick = (lambda key: _open(experiment, cells[key])) if has_weights else None
    models = len(drawn.panels[0].y.names or ())
    for number, row in enumerate(in_rows(drawn)):
        components.chart(row, f"chart-benchmark-{number}", max(240, 150 + 30 * models), on_pick)
    hint = "Click a mark to open it as a comparison." if has_weights else ""
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        text.remark(f"{drawn.caption} {hint}")
        downloads.chart_menu(drawn, "benchmark")


def _cell_picker(experiment: Experiment, report: Report, has_weights: bool) -> None:
    """Offer any cell that has results as a run."""
    cells = {result.cell.key: result.cell for result in report.results if result.scores.rows}
    about = [key for key, cell in cells.items() if cell.name in report.subjects]

    def label(key: str) -> str:
        cell = cells[key]
        return f"{notation.unicode(cell.entrant.title)} on {dataset_title(cell.dataset)}"

    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.selectbox(
            "Cell",
            list(cells),
            list(cells).index(about[0]) if about else 0,
            state.distinct_labels(cells, label),
            key=f"cell-{experiment.id}",
            width=360,
        )
        cell = cells[key]
        split = st.selectbox(
            "Split",
            range(cell.design.splits),
            key=f"split-{experiment.id}",
            disabled=cell.design.splits == 1,
            width=110,
        )
        st.button(
            "Open as a run" if has_weights else "Train it as a run",
            help=None if has_weights else "This experiment kept its figures, but no weights.",
            on_click=text.guarded(_open),
            args=(experiment, cell, split),
            disabled=read_only() and not has_weights,
        )


def _single_runs(report: Report) -> None:
    """Draw a row for each run, with its download."""
    blocks.columns_grid(run_columns(report))
    downloads.button("CSV", "benchmark-runs.csv", lambda: table_bytes(report.runs(), "csv"))


def _table_controls(report: Report) -> bool:
    """Draw the switch for the details and the table's downloads. Return whether it is on."""
    explanation = "The same weights with attention switched off, and how well φ finds edges."
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        details = st.toggle("With uniform α and edge AUC", key="details", help=explanation)

        def build(ending: str, title: bool) -> bytes:
            return outcome_bytes(report.plan, report, ending, FileOptions(title, details=details))

        downloads.table_formats_menu("benchmark-table", build)
    return details


def _tables(report: Report) -> None:
    """Draw the table of the open tab."""
    tab, container = state.open_tab("benchmark", _TABS)
    with container:
        if tab == "runs":
            _single_runs(report)
            return
        details = _table_controls(report)
        if tab == "table":
            st.html(paper.html(paper_table(report, details)))
        else:
            blocks.columns_grid(long_columns(report, details))
            text.remark("Differences are paired, with their 95% intervals in brackets.")


def show(experiment: Experiment, report: Report) -> None:
    """Show a benchmark's finding, its chart and its tables, and let a cell be opened."""
    text.opening(report.finding)
    for note in report.missing:
        text.notice(note)
    has_weights = experiment.folder.keeps_runs
    drawn = differences_chart(report)
    if drawn.panels[0].y.names:  # a model alone has no differences
        _chart(experiment, report, drawn, has_weights)
    _tables(report)
    _cell_picker(experiment, report, has_weights)
