"""The commands that start, resume and show experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supergat.cli import console
from supergat.errors import SpecError, StoreError

if TYPE_CHECKING:
    from supergat.experiments.catalogue import Experiment

Size = Annotated[str, typer.Option(help="quick or full (tune also has paper).")]
Storage = Annotated[
    str | None, typer.Option(metavar="URL", help="A database through which workers share a study.")
]
Values = Annotated[str | None, typer.Option(help="Separated by commas.")]


def _show(experiment: "Experiment", as_json: bool) -> None:
    outcome, status = experiment.outcome(), experiment.status
    if as_json:
        rows = console.records(outcome.table) if outcome else []
        sentence = outcome.sentence if outcome else None
        console.print_json(
            {"experiment": experiment.id, "status": status, "sentence": sentence, "table": rows}
        )
        return
    if outcome:
        console.print_table(outcome.table)
        print(f"\n{outcome.sentence}")
    print(f"Experiment {experiment.id} is {status}.")
    if status == "unfinished":
        print(f"Go on with: supergat experiments {experiment.id} --resume")


def _execute(experiment: "Experiment", device: str, storage: str | None) -> None:
    with console.watching() as (watch, stop):
        experiment.execute(device=device, watch=watch, stop=stop, storage=storage)


def _start(
    kind: str, size: str, device: str, as_json: bool, storage: str | None = None, **settings: Any
) -> None:
    from supergat.experiments.catalogue import Experiment, make_plan

    if "dataset" in settings:
        settings["dataset"] = settings["dataset"].lower()
    experiment = Experiment.create(make_plan(kind, size, **settings))
    _execute(experiment, device, storage)
    _show(experiment, as_json)


def reproduce(
    datasets: Values = None,
    models: console.Models = None,
    size: Size = "quick",
    seeds: console.Seeds = None,
    epochs: console.Epochs = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
) -> None:
    """The paper's Table 2, ours beside the published figures."""
    chosen = {"datasets": console.names(datasets), "models": console.names(models)}
    _start("table", size, device, as_json, None, seeds=seeds, epochs=epochs, **chosen)


def tune(
    dataset: console.Dataset,
    models: console.Models = None,
    size: Size = "quick",
    trials: Annotated[int | None, typer.Option(help="For each model, over all workers.")] = None,
    random_trials: Annotated[
        int | None, typer.Option(help="How many come first at random.")
    ] = None,
    batch: Annotated[int | None, typer.Option(help="Trials trained together.")] = None,
    least_lambda_e: Annotated[float | None, typer.Option(help="Lower end of the search.")] = None,
    tune_p_e: Annotated[bool, typer.Option("--tune-p-e", help="Search p_e too.")] = False,
    tune_features: Annotated[
        bool, typer.Option("--tune-features", help="Try raw ones too.")
    ] = False,
    seeds: console.Seeds = None,
    epochs: console.Epochs = None,
    storage: Storage = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
) -> None:
    """Bayesian optimisation of λ_2 and λ_E on validation accuracy."""
    options: Any = dict(locals(), models=console.names(models), shared=storage is not None)
    _start("tuning", **options)


def sweep(
    dataset: console.Dataset,
    parameter: Annotated[
        str, typer.Option(help="lambda-e, p-e, heads, negatives, inductive, or lambda-e,p-e.")
    ] = "lambda-e",
    values: Values = None,
    p_e_values: Values = None,
    model: Annotated[str | None, typer.Option(help="supergat, supergat-mx or supergat-sd.")] = None,
    size: Size = "quick",
    seeds: console.Seeds = None,
    epochs: console.Epochs = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
) -> None:
    """Accuracy and edge AUC along one setting, or over λ_E × p_e."""
    lists = {"values": console.names(values), "p_e_values": console.listed(p_e_values)}
    swept = parameter.lower().replace("-", "_")
    settings = {"dataset": dataset, "parameter": swept, "model": model, **lists}
    _start("sweep", size, device, as_json, None, seeds=seeds, epochs=epochs, **settings)


def _of_one_dataset(kind: str, description: str) -> Any:
    def command(
        dataset: console.Dataset,
        size: Size = "quick",
        seeds: console.Seeds = None,
        epochs: console.Epochs = None,
        device: console.Device = "auto",
        as_json: console.AsJson = False,
    ) -> None:
        _start(kind, size, device, as_json, dataset=dataset, seeds=seeds, epochs=epochs)

    command.__doc__ = description
    return command


links = _of_one_dataset("links", "φ's AUC on edges hidden from training.")
false_edges = _of_one_dataset("noise", "Accuracy and attention as false edges are added.")
homophily_map = _of_one_dataset("map", "The gain on synthetic graphs, with the dataset marked.")


def _list(as_json: bool) -> None:
    from supergat.experiments.catalogue import list_experiments

    listed = list_experiments()
    if as_json:
        console.print_json([line._asdict() for line in listed])
    else:
        print(*(f"{line.id:<21} {line.status:<11} {line.title}" for line in listed), sep="\n")


def manage(
    experiment: Annotated[str | None, typer.Argument(help="Without an id, list them.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Run what is not finished.")] = False,
    delete: Annotated[bool, typer.Option("--delete")] = False,
    table: Annotated[Path | None, typer.Option(help="Write the table (.csv, .tex).")] = None,
    chart: Annotated[Path | None, typer.Option(help="Write the picture (.svg, .png).")] = None,
    storage: Storage = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
) -> None:
    """List, show, resume, export or delete saved experiments."""
    from supergat.experiments.catalogue import Experiment, ExperimentFolder
    from supergat.export.images import chart_bytes
    from supergat.export.tables import table_bytes
    from supergat.figures.experiments import experiment_chart
    from supergat.files import write_bytes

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
        if (outcome := opened.outcome()) is None:
            raise StoreError(f"Experiment {experiment} has no results yet.")
        if table:
            write_bytes(table, table_bytes(outcome.table, table.suffix[1:].lower()))
        if chart:
            drawn = experiment_chart(opened.plan, outcome.table)
            write_bytes(chart, chart_bytes(drawn, chart.suffix[1:].lower()))
    _show(opened, as_json)
