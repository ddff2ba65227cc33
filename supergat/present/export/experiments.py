"""An experiment's files: its table, its chart and, of a benchmark, its runs and box plots."""

from pathlib import Path
from typing import NamedTuple

from supergat.core.errors import SpecError, StoreError
from supergat.core.files import write_bytes
from supergat.experiments.benchmark.report import Report
from supergat.experiments.catalogue import Experiment
from supergat.experiments.cell_runs import opening_of
from supergat.experiments.plan import Outcome, Plan
from supergat.present.benchmark_tables import paper_table
from supergat.present.charts.elements import Chart
from supergat.present.charts.of_experiments import experiment_chart, experiment_title
from supergat.present.charts.of_lineup import boxes_by_dataset
from supergat.present.export import paper
from supergat.present.export.tables import table_bytes

EXPORTS = ("table", "chart", "runs", "boxes")


class FileOptions(NamedTuple):
    """How a file is to look."""

    title: bool = True
    width: float | None = None
    magnify: bool = False
    details: bool = False


def as_report(outcome: Outcome, what: str) -> Report:
    """Return a benchmark's outcome, or raise an error that says that only one has `what`."""
    if not isinstance(outcome, Report):
        raise SpecError(f"Only a benchmark has {what}.")
    return outcome


def outcome_bytes(plan: Plan, outcome: Outcome, ending: str, options: FileOptions) -> bytes:
    """Write an experiment's table. A benchmark's is wide in LaTeX, and long as CSV."""
    if not isinstance(outcome, Report):
        heading = experiment_title(plan, outcome.table) if options.title else ""
        return table_bytes(outcome.table, ending, heading)
    if ending == "tex":
        table = paper_table(outcome, options.details)
        return paper.latex(table, options.title, options.width).encode()
    return table_bytes(outcome.long_table(options.details), ending)


def _picture_bytes(chart: Chart, ending: str, options: FileOptions) -> bytes:
    from supergat.present.export.images import chart_bytes  # matplotlib is slow to import

    return chart_bytes(chart, ending, options.title, options.width)


def benchmark_boxes(experiment: Experiment, report: Report, magnify: bool) -> Chart:
    """Draw the paper's Figure 2, with the baseline and the first model under study."""
    model = report.subjects[0]
    scored = {(each.cell.dataset, each.cell.name) for each in report.results if each.scores.rows}
    with_model = [name for name in report.plan.dataset_names if (name, model) in scored]
    baseline = report.plan.baseline_name
    with_both = [name for name in with_model if (name, baseline) in scored]
    openings = [opening_of(experiment, dataset, model) for dataset in with_both or with_model]
    if not openings or not all(opening.has_weights for opening in openings):
        raise StoreError(
            f"Box plots need the weights of {model}, which this experiment does not have. Open "
            "its cells as runs, and export the box plots of those."
        )
    runs = [opening.run() for opening in openings]
    return boxes_by_dataset(runs, magnify, left=baseline if with_both else model, right=model)


def _content(experiment: Experiment, what: str, ending: str, options: FileOptions) -> bytes:
    """Return the content of one export's file."""
    outcome = experiment.outcome()
    if outcome is None:
        raise StoreError(f"Experiment {experiment.id} has no results yet.")
    if what == "table":
        return outcome_bytes(experiment.plan, outcome, ending, options)
    if what == "chart":
        chart = experiment_chart(experiment.plan, outcome, options.magnify)
        return _picture_bytes(chart, ending, options)
    if what == "runs":
        report = as_report(outcome, "a table of runs")
        if ending != "csv":
            raise SpecError(f"The table of runs is saved as .csv, not .{ending}.")
        return table_bytes(report.runs(), ending)
    if what == "boxes":
        report = as_report(outcome, "box plots of several datasets")
        return _picture_bytes(benchmark_boxes(experiment, report, options.magnify), ending, options)
    raise SpecError(f"Unknown export {what!r}. Choose from {', '.join(EXPORTS)}.")


def write_export(experiment: Experiment, what: str, path: Path, options: FileOptions) -> None:
    """Write one of an experiment's `EXPORTS` to a file, whose ending chooses the format."""
    ending = path.suffix.removeprefix(".").lower()
    write_bytes(path, _content(experiment, what, ending, options))
