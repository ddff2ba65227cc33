"""A benchmark's two tables: the one that papers print, and the long one with every interval."""

from collections.abc import Callable
from math import isnan, nan
from typing import Any, NamedTuple

from supergat.analysis.statistics import Estimate
from supergat.core.metrics import Metric
from supergat.core.words import hundredths
from supergat.data.catalogue import dataset_title
from supergat.experiments.benchmark.cells import Cell
from supergat.experiments.benchmark.protocol import bold_words
from supergat.experiments.benchmark.published import SOURCE
from supergat.experiments.benchmark.report import Report, phi_is_probe, published
from supergat.experiments.benchmark.results import Result
from supergat.experiments.benchmark.setup import SAME_DECAY
from supergat.experiments.execution import WITH_UNIFORM_ALPHA
from supergat.experiments.search import values_words
from supergat.present.charts.axes import BASELINE_LINES
from supergat.present.headings import Shown
from supergat.present.notation import Verbatim

FEWER_RUNS = "*"
PROBE = "†"
Write = Callable[[Result], str]  # one column of the long table


class Figures(NamedTuple):
    """One cell of a paper's table. One without a mean is blank."""

    mean: str = ""
    sd: str = ""
    bold: bool = False
    mark: str = ""  # points to a note


class Section(NamedTuple):
    """Some rows of a paper's table: a model's title, and its entry on each dataset."""

    heading: str
    rows: list[tuple[str, list[Figures]]]


class PaperTable(NamedTuple):
    """Models down and datasets across, with the protocol under them."""

    title: str
    columns: list[tuple[str, str]]  # each dataset's title, and its metric
    sections: list[Section]
    protocol: list[str]
    notes: list[str]  # without which its figures would mislead


def _figure(metric: Metric, value: float) -> str:
    """Write a mean or a deviation without its unit."""
    if isnan(value):
        return ""
    return f"{hundredths(value):.1f}" if metric.is_percentage else metric.format(value)


def _metric_words(metric: Metric) -> str:
    words = f"{metric.heading} (%)" if metric.is_percentage else metric.heading
    return words if metric.direction > 0 else f"{words} ↓"


def _entry(result: Result, column: str = "") -> Figures:
    """Return a cell's mean and deviation of a column, which by default is its test metric."""
    scores = result.scores
    metric = result.cell.metric
    mark = FEWER_RUNS if 0 < len(scores.rows) < result.cell.runs else ""
    return Figures(
        _figure(metric, scores.mean(column)), _figure(metric, scores.sd(column)), mark=mark
    )


def _edge_auc(result: Result) -> Figures:
    auc = result.scores.mean("auc_1")
    if isnan(auc):
        return Figures()
    return Figures(f"{auc:.2f}", mark=PROBE if phi_is_probe(result) else "")


def _section(report: Report, heading: str, entry_of: Callable[[Result], Figures]) -> Section:
    """Lay out one figure of every cell. A section with a heading has no empty rows."""
    by_place = {(result.cell.dataset, result.cell.name): result for result in report.results}
    rows = []
    for name, title in report.titles.items():
        entries = []
        for dataset in report.plan.dataset_names:
            # Where a model's own λ_2 is its twin's too, it is one cell that stands in both rows.
            plain_name = name.removesuffix(f" {SAME_DECAY}")
            result = by_place.get((dataset, name)) or by_place.get((dataset, plain_name))
            entries.append(entry_of(result) if result else Figures())
        if not heading or any(entry.mean for entry in entries):
            rows.append((title, entries))
    return Section(heading, rows)


def _edge_section(report: Report) -> Section:
    """Lay out each model's edge AUC, and under it those that need no model."""
    section = _section(report, "AUC of layer 1 on the training edges", _edge_auc)
    for column, (title, _) in BASELINE_LINES.items():
        by_dataset = {
            result.cell.dataset: Figures(f"{result.scores.mean(column):.2f}")
            for result in report.results
            if result.scores.values(column)
        }
        if by_dataset:
            entries = [by_dataset.get(name, Figures()) for name in report.plan.dataset_names]
            section.rows.append((title, entries))
    return section


def paper_table(report: Report, details: bool = False) -> PaperTable:
    """Lay out a benchmark as papers do. `details` adds the uniform control and the edge AUC."""
    plan = report.plan

    def as_published(result: Result) -> Figures:
        mean, sd = published(plan, result.cell) or (nan, nan)
        return Figures(_figure(result.cell.metric, mean), _figure(result.cell.metric, sd))

    sections = [_section(report, "", lambda result: _entry(result)._replace(bold=result.is_best))]
    as_in_paper = _section(report, f"As published ({SOURCE})", as_published)
    rows = [(title, entries) for title, entries in as_in_paper.rows if SAME_DECAY not in title]
    sections.append(as_in_paper._replace(rows=rows))
    if details:
        heading = "With α made uniform after training"
        sections.append(_section(report, heading, lambda each: _entry(each, WITH_UNIFORM_ALPHA)))
        sections.append(_edge_section(report))
    sections = [section for section in sections if section.rows]

    marks = {entry.mark for section in sections for _, row in section.rows for entry in row}
    notes = [*report.missing, *report.cautions]
    if FEWER_RUNS in marks:
        notes.append(f"{FEWER_RUNS} Over fewer runs than planned.")
    if PROBE in marks:
        notes.append(f"{PROBE} Of a probe that was fitted afterwards, as there was no edge loss.")
    columns: list[tuple[str, str]] = [
        (Verbatim(dataset_title(name)), _metric_words(plan.metric_on(name)))
        for name in plan.dataset_names
    ]
    protocol = [*report.protocol, bold_words(plan.designs)]
    return PaperTable(plan.title, columns, sections, protocol, notes)


def plain(entry: Figures) -> str:
    """Write an entry as text."""
    figures = f"{entry.mean} ± {entry.sd}" if entry.sd else entry.mean
    return figures + entry.mark


def _difference(metric: Metric, difference: Estimate | None) -> str:
    """Write a difference with any interval, as in "+0.60 (+0.46 to +0.74)"."""
    if difference is None:
        return ""
    mean = metric.format_difference(difference.mean)
    if not difference.has_interval_in(metric):
        return mean
    widest = metric.widest_difference
    low = metric.format_difference(max(difference.low, -widest))
    high = metric.format_difference(min(difference.high, widest))
    return f"{mean} ({low} to {high})"


def long_columns(report: Report, details: bool = False) -> list[Shown]:
    """Return the columns of the long table as text, since each dataset has its own metric."""
    words: dict[str, Write] = {
        "Dataset": lambda each: Verbatim(dataset_title(each.cell.dataset)),
        "Model": lambda each: each.cell.entrant.title,
    }
    figures: dict[str, Write] = {
        "Test": lambda each: plain(_entry(each)._replace(mark="")),
        "Runs": lambda each: str(len(each.scores.rows)),
        "Minus its twin": lambda each: _difference(each.cell.metric, each.minus_twin),
        f"Minus {report.baseline_title}": lambda each: _difference(
            each.cell.metric, each.minus_baseline
        ),
    }
    if details:
        figures["Minus its twin, with uniform α"] = lambda each: _difference(
            each.cell.metric, each.minus_twin_with_uniform_alpha
        )
    tuned: dict[str, Write] = {"Tuned values": lambda each: values_words(each.scores.tuned)}
    columns = [
        Shown(heading, [write(result) for result in report.results], numeric=heading in figures)
        for heading, write in (words | figures | tuned).items()
    ]
    return [column for column in columns if any(column.values)]


def run_columns(report: Report) -> list[Shown]:
    """Return the columns of the table that has a row for each single run."""
    runs = [(result.cell, row) for result in report.results for row in result.scores.rows]

    def tuned(cell: Cell, row: dict[str, Any]) -> str:
        return values_words({name: row.get(name) for name in cell.ranges})

    columns = [
        Shown(
            "Dataset", [Verbatim(dataset_title(cell.dataset)) for cell, _ in runs], numeric=False
        ),
        Shown("Model", [cell.entrant.title for cell, _ in runs], numeric=False),
        Shown("Split", [row["split"] for _, row in runs], "%d"),
        Shown("Seed", [row["seed"] for _, row in runs], "%d"),
        Shown(
            "Test", [cell.metric.result_words(row[cell.metric.test_column]) for cell, row in runs]
        ),
        Shown("Kept epoch", [row["kept_epoch"] for _, row in runs], "%d"),
    ]
    if report.plan.tune:
        columns.append(Shown("Tuned values", [tuned(*run) for run in runs], numeric=False))
    return columns
