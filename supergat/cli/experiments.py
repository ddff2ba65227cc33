"""The commands that start, resume and show experiments."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supergat.cli import console, exports
from supergat.core.errors import SpecError, StoreError
from supergat.core.metrics import METRICS
from supergat.runs.spec import SETTINGS

if TYPE_CHECKING:
    from supergat.experiments.catalogue import Experiment

Size = Annotated[str, typer.Option(help="quick (the default) or full (tune also has paper).")]
Storage = Annotated[
    str | None, typer.Option(metavar="URL", help="A database through which workers share a study.")
]
SweptValues = Annotated[str | None, typer.Option(help="Separated by commas.")]
MetricName = Annotated[
    str | None, typer.Option(help=f"One of {', '.join(METRICS)}. By default, the dataset's own.")
]
_LISTS = ("datasets", "models", "values", "p_e_values")  # the flags that take several values


def _show(experiment: "Experiment", as_json: bool) -> None:
    """Print an experiment's table, its sentence and its status."""
    from supergat.present.headings import as_lines

    outcome = experiment.outcome()
    status = experiment.status
    problem = experiment.problem
    if as_json:
        console.print_json(
            {
                "experiment": experiment.id,
                "status": status,
                "metric": experiment.plan.metric_name,
                "sentence": outcome.sentence if outcome else None,
                "table": console.records(outcome.table) if outcome else [],
                "problem": problem,
            }
        )
        return
    if outcome:
        print(as_lines(outcome.table))
        print(f"\n{outcome.sentence}")
    if problem:
        print(problem)
    print(f"Experiment {experiment.id} is {status}.")
    if status == "unfinished":
        print(f"Go on with: supergat experiments {experiment.id} --resume")


def _execute(experiment: "Experiment", device: str, storage: str | None) -> None:
    with console.watching() as (watch, stop):
        experiment.execute(device=device, watch=watch, stop=stop, storage=storage)


def _starter(kind: str, description: str, **options: Any) -> Callable[..., None]:
    """Make the command that starts a kind of experiment, with `options` beside the usual ones."""
    options |= console.setting_options({name: SETTINGS[name] for name in ("seeds", "epochs")})
    options |= {"size": Size, "device": console.Device, "as_json": console.AsJson}

    @console.with_options(options)
    def command(**settings: Any) -> None:
        from supergat.experiments.catalogue import Experiment, make_plan

        as_json = settings.pop("as_json")
        device = settings.pop("device") or "auto"
        size = settings.pop("size") or "quick"
        storage = settings.pop("storage", None)
        if storage:
            settings["shared"] = True
        for name in _LISTS:
            if name in settings:
                settings[name] = console.names(settings[name])
        experiment = Experiment.create(make_plan(kind, size, **settings))
        _execute(experiment, device, storage)
        _show(experiment, as_json)

    command.__doc__ = description
    return command


def _option(kind: Any, description: str) -> Any:
    return Annotated[kind | None, typer.Option(help=description)]


reproduce = _starter(
    "table",
    "The paper's Table 2, ours beside the published figures.",
    datasets=SweptValues,
    models=console.Models,
    other_seeds=_option(int, "Fewer seeds for the models beside GAT and SuperGAT."),
    metric=MetricName,
)
tune = _starter(
    "tuning",
    "Bayesian optimisation of λ_2, λ_E and any λ_P on the validation metric.",
    dataset=console.DatasetName,
    models=console.Models,
    trials=_option(int, "For each model, over all workers."),
    random_trials=_option(int, "How many come first at random."),
    batch=_option(int, "Trials trained together."),
    least_lambda_e=_option(float, "Lower end of the search."),
    tune_p_e=_option(bool, "Search p_e too."),
    tune_features=_option(bool, "Try raw features too."),
    storage=Storage,
    metric=MetricName,
)
sweep = _starter(
    "sweep",
    "The metric and edge AUC along one setting, or over λ_E × p_e.",
    dataset=console.DatasetName,
    parameter=_option(
        str,
        "lambda-e, lambda-p, p-e, heads, layers, residual, negatives, readout, inductive, "
        "lambda-e,p-e.",
    ),
    values=SweptValues,
    p_e_values=SweptValues,
    model=_option(str, "A model with supervised attention."),
    metric=MetricName,
)
links = _starter(
    "links",
    "φ's AUC on edges hidden from training.",
    dataset=console.DatasetName,
    models=console.Models,
    metric=MetricName,
)
false_edges = _starter(
    "noise",
    "The metric and attention as false edges are added.",
    dataset=console.DatasetName,
    metric=MetricName,
)
splits = _starter(
    "splits",
    "The same pair over random splits, with an interval across the splits.",
    dataset=console.DatasetName,
    models=console.Models,
    splits=_option(int, "How many; 10 unless given."),
    metric=MetricName,
)
homophily_map = _starter(
    "map", "The gain on synthetic graphs, with the dataset marked.", dataset=console.DatasetName
)


def _list(as_json: bool) -> None:
    """Print a line for each saved experiment."""
    from supergat.experiments.catalogue import list_experiments

    listed = list_experiments()
    if as_json:
        console.print_json([line._asdict() for line in listed])
    else:
        print(*(f"{line.id:<21} {line.status:<11} {line.title}" for line in listed), sep="\n")


def _format_of(path: Path) -> str:
    return path.suffix.removeprefix(".").lower()


def manage(
    experiment: Annotated[str | None, typer.Argument(help="Without an id, list them.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Run what is not finished.")] = False,
    delete: Annotated[bool, typer.Option("--delete")] = False,
    table: Annotated[Path | None, typer.Option(help="Write the table (.csv, .tex).")] = None,
    chart: Annotated[
        Path | None, typer.Option(help="Write the picture (.svg, .png, .pdf).")
    ] = None,
    magnify: exports.Magnify = None,
    title: exports.Title = True,
    width: exports.Width = None,
    storage: Storage = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
) -> None:
    """List, show, resume, export or delete saved experiments."""
    from supergat.core.files import write_bytes
    from supergat.experiments.catalogue import Experiment, ExperimentFolder
    from supergat.present.charts.of_experiments import experiment_chart
    from supergat.present.export.images import chart_bytes
    from supergat.present.export.tables import table_bytes

    if experiment is None and (resume or delete or table or chart):
        raise SpecError("Name the experiment. `supergat experiments` lists them.")
    if experiment and delete:
        ExperimentFolder(experiment).delete()
    if experiment is None or delete:
        _list(as_json)
        return
    opened = Experiment.open(experiment)
    if resume:
        _execute(opened, device, storage)
    if table or chart:
        outcome = opened.outcome()
        if outcome is None:
            raise StoreError(f"Experiment {experiment} has no results yet.")
        drawn = experiment_chart(opened.plan, outcome.table).magnified(bool(magnify))
        if table:
            heading = drawn.title if title else ""
            write_bytes(table, table_bytes(outcome.table, _format_of(table), heading))
        if chart:
            write_bytes(chart, chart_bytes(drawn, _format_of(chart), bool(title), width))
    _show(opened, as_json)
