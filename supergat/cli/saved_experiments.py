"""supergat experiments: listing, showing, resuming, exporting and deleting experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supergat.cli import console, exports
from supergat.cli.own_models import Own, own_models
from supergat.core.errors import SpecError

if TYPE_CHECKING:
    from supergat.experiments.catalogue import Experiment
    from supergat.experiments.plan import Outcome

Storage = Annotated[
    str | None, typer.Option(metavar="URL", help="A database through which workers share tuning.")
]
Details = Annotated[
    bool | None,
    typer.Option("--details", help="Add a benchmark's control with uniform α, and its edge AUCs."),
]


def _as_text(outcome: "Outcome", details: bool) -> str:
    """Write an experiment's tables and its sentence for a terminal."""
    from supergat.experiments.benchmark.report import Report
    from supergat.present import headings
    from supergat.present.benchmark_tables import long_columns, paper_table
    from supergat.present.export import paper

    if not isinstance(outcome, Report):
        return f"{headings.as_lines(outcome.table)}\n\n{outcome.sentence}"
    parts = [
        headings.aligned(long_columns(outcome, details)),
        paper.as_lines(paper_table(outcome, details)),
        " ".join(outcome.finding).strip(),
    ]
    return "\n\n".join(parts)


def _as_json(experiment: "Experiment", outcome: "Outcome | None", details: bool) -> dict[str, Any]:
    """Return what `--json` prints of an experiment."""
    from supergat.experiments.benchmark.report import Report

    plan = experiment.plan
    metrics = {plan.metric_on(name).name for name in plan.dataset_names}
    table = outcome.table if outcome else None
    if isinstance(outcome, Report):
        table = outcome.long_table(details)
    return {
        "experiment": experiment.id,
        "status": experiment.status,
        "metric": metrics.pop() if len(metrics) == 1 else None,  # or else each row names its own
        "sentence": outcome.sentence if outcome else None,
        "table": [] if table is None else console.records(table),
        "problem": experiment.problem,
    }


def show(experiment: "Experiment", as_json: bool, details: bool) -> None:
    """Print an experiment's table, its sentence and its status."""
    outcome = experiment.outcome()
    if as_json:
        console.print_json(_as_json(experiment, outcome, details))
        return
    if outcome:
        print(_as_text(outcome, details))
    problem = experiment.problem
    if problem:
        print(problem)
    status = experiment.status
    print(f"Experiment {experiment.id} is {status}.")
    if status == "unfinished":
        from supergat.experiments.execution import own_flags

        flags = own_flags(own.name for own in experiment.plan.own)
        print(f"Go on with: supergat experiments {experiment.id} --resume {flags}".rstrip())


def execute(experiment: "Experiment", device: str, storage: str | None, own: Any) -> None:
    """Start or resume an experiment, with a progress bar."""
    with console.watching() as (watch, stop):
        experiment.execute(device=device, watch=watch, stop=stop, storage=storage, own=own or {})


def _list(as_json: bool) -> None:
    """Print a line for each saved experiment."""
    from supergat.experiments.catalogue import list_experiments

    listed = list_experiments()
    if as_json:
        console.print_json([line._asdict() for line in listed])
    else:
        print(*(f"{line.id:<22} {line.status:<11} {line.title}" for line in listed), sep="\n")


def _open_cell(experiment: "Experiment", cell: str, split: int, device: str, as_json: bool) -> None:
    """Save the cell that `--open` names as a run, and print that run's id."""
    from supergat.experiments.cell_runs import cell_run

    dataset, colon, model = cell.partition(":")
    if not colon:
        raise SpecError(f"--open must read like cora:supergat, not {cell!r}.")
    with console.watching() as (watch, stop):
        run = cell_run(experiment, dataset, model, split, device, watch, stop)
    if as_json:
        console.print_json({"run": run.id})
    else:
        print(f"Saved as the run {run.id}.")


_Table = Annotated[Path | None, typer.Option(help="Write the table (.csv, .tex).")]
_Chart = Annotated[Path | None, typer.Option(help="Write the picture (.svg, .png, .pdf).")]
_Runs = Annotated[Path | None, typer.Option(help="Write a benchmark's single runs (.csv).")]
_Boxes = Annotated[
    Path | None, typer.Option(help="Write a benchmark's box plots of e (.svg, .png, .pdf).")
]
_Cell = Annotated[
    str | None,
    typer.Option("--open", metavar="DATASET:MODEL", help="Save a benchmark's cell as a run."),
]


def manage(
    experiment: Annotated[str | None, typer.Argument(help="Without an id, list them.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Run what is not finished.")] = False,
    own: Own = None,
    delete: Annotated[bool, typer.Option("--delete")] = False,
    table: _Table = None,
    chart: _Chart = None,
    runs: _Runs = None,
    boxes: _Boxes = None,
    cell: _Cell = None,
    split_number: Annotated[int, typer.Option(help="The split of the cell to open.")] = 0,
    details: Details = False,
    magnify: exports.Magnify = None,
    title: exports.Title = True,
    width: exports.Width = None,
    storage: Storage = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
) -> None:
    """List, show, resume, export or delete saved experiments."""
    from supergat.experiments.catalogue import Experiment, ExperimentFolder
    from supergat.present.export.experiments import FileOptions, write_export

    wanted = {"table": table, "chart": chart, "runs": runs, "boxes": boxes}
    paths = {what: path for what, path in wanted.items() if path}
    if experiment is None and (resume or delete or paths or cell):
        raise SpecError("Name the experiment. `supergat experiments` lists them.")
    if experiment and delete:
        ExperimentFolder(experiment).delete()
    if experiment is None or delete:
        _list(as_json)
        return
    opened = Experiment.open(experiment)
    if resume:
        makers = own_models(own)
        opened = opened.with_own(makers)
        execute(opened, device, storage, makers)
    options = FileOptions(bool(title), width, bool(magnify), bool(details))
    for what, path in paths.items():
        write_export(opened, what, path, options)
    if cell:
        _open_cell(opened, cell, split_number, device, as_json)
    else:
        show(opened, as_json, bool(details))
