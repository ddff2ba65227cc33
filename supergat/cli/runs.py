"""supergat train and supergat runs"""

import json
from dataclasses import asdict
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supergat.cli import console
from supergat.core.errors import SpecError
from supergat.runs.spec import SETTINGS, RunSpec

if TYPE_CHECKING:
    from supergat.core.graph import Graph
    from supergat.models.arm import Arm
    from supergat.runs.run import Run
    from supergat.store.listings import RunListing


def _parsed_spec(text: str) -> RunSpec:
    """Read the JSON of --spec."""
    if '"' not in text:  # some shells swallow double quotes, so single ones may stand for them
        text = text.replace("'", '"')
    try:
        return RunSpec(**json.loads(text))
    except (json.JSONDecodeError, TypeError) as error:
        raise SpecError(f"--spec is not a JSON object ({error}).") from error


def _or_null(value: float) -> float | None:
    """Return None for NaN, which JSON does not have."""
    return None if isnan(value) else value


def _results_by_seed(run: "Run", arm: "Arm") -> dict[str, list[Any]]:
    """Return a model's results, each as a list over its seeds, under the summary's names."""
    replicas = run.replicas_of(arm)
    results: dict[str, list[Any]] = {"seeds": [replica.seed for replica in replicas]}
    for metric in run.graph.task.metrics:
        for column in (metric.test_column, metric.validation_column):
            results[column] = [replica.kept(column) for replica in replicas]
    results["epochs"] = [len(replica.history) for replica in replicas]
    for name in ("auc", "auc_matched"):
        results[f"edge_{name}"] = [_or_null(replica.measure(name)) for replica in replicas]
    further_names = dict.fromkeys(name for replica in run.replicas for name in replica.aucs)
    for name in further_names:
        results[name] = [replica.aucs.get(name) for replica in replicas]
    return results


def _findings(run: "Run") -> tuple[str, list[str]]:
    """Return a run's verdict, and the notices that a reader of it should have."""
    from supergat.analysis.results.notices import notices
    from supergat.analysis.results.verdict import verdict_of

    verdict = verdict_of(run, *run.default_pair()).sentence
    cautions = [run.divergence_note(), *notices(run, run.models)]
    return verdict, [caution for caution in cautions if caution]


def _print_as_json(run: "Run", spec: RunSpec) -> None:
    """Print all results of a run that was trained from this spec, as one JSON object."""
    from supergat.analysis.attention.pairs import training_baselines
    from supergat.analysis.baselines import floors
    from supergat.store.run_files import divergence_entries

    verdict, cautions = _findings(run)
    console.print_json(
        {
            "run": run.id,
            "device": run.device.split()[0],
            "device_details": run.device,
            "train_seconds": run.train_seconds,
            "metric": run.metric.name,
            "models": {arm.name: _results_by_seed(run, arm) for arm in spec.arms},
            "stopped": run.stopped,
            "verdict": verdict,
            "notices": cautions,
            "diverged": divergence_entries(run.diverged),
            "baselines": {baseline.name: score for baseline, score in floors(run.graph).items()},
            **{name: _or_null(auc) for name, auc in training_baselines(run.graph).items()},
        }
    )


def _print_as_text(run: "Run", graph: "Graph", spec: RunSpec) -> None:
    """Print the settings, the summary and the verdict of a run on this graph and spec."""
    from supergat.analysis.results.tables import summary_table
    from supergat.present.headings import as_lines
    from supergat.runs.names import settings_line

    verdict, cautions = _findings(run)
    print(settings_line(graph, run.spec, spec.arms))
    print(as_lines(summary_table(run)))
    print(f"\n{verdict}")
    for caution in cautions:
        if caution not in verdict:
            print(caution)
    ending = "stopped after" if run.stopped else "took"
    print(f"Run {run.id} {ending} {run.train_seconds:.1f} s on {run.device}.")
    if not run.analysed:
        print("Its attention will be measured when it is first opened.")


@console.with_options(console.setting_options(SETTINGS))
def train(
    dataset: console.DatasetName,
    models: console.Models = None,
    spec: Annotated[str | None, typer.Option(help="All settings as JSON, from an export.")] = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
    **settings: Any,
) -> None:
    """Train models side by side and save the run. Ctrl-C stops and keeps what is trained."""
    from supergat.data.catalogue import load_dataset
    from supergat.runs.presets import make_spec
    from supergat.training.train import train_and_save

    settings["models"] = console.names(models)
    given = {name: value for name, value in settings.items() if value is not None}
    if spec and given:
        raise SpecError("Give either --spec or single settings, not both.")
    graph = load_dataset(dataset)
    run_spec = _parsed_spec(spec) if spec else make_spec(graph, **given)
    with console.watching() as (watch, stop):
        run, saving_error = train_and_save(graph, run_spec, device, watch, stop)
    if as_json:
        _print_as_json(run, run_spec)
    else:
        _print_as_text(run, graph, run_spec)
    if saving_error:  # only now, so that the results are not lost with it
        raise saving_error


def _listing_line(listing: "RunListing") -> str:
    """Write a run's line in the list: its results with any remarks, or else its problem."""
    results = ", ".join(f"{name} {listing.result_words(name)}" for name in listing.results)
    if listing.diverged:
        results += f" ({listing.diverged})"
    if listing.recorded:
        results += f" (recorded: {', '.join(listing.recorded)})"
    if listing.settings:
        results += f" ({listing.settings})"
    return f"{listing.id:<23} {listing.status:<12} {listing.name}: {listing.problem or results}"


def manage(
    add: Annotated[Path | None, typer.Option(help="Add a run file from `export --bundle`.")] = None,
    rename: Annotated[tuple[str, str] | None, typer.Option(metavar="RUN NAME")] = None,
    delete: Annotated[str | None, typer.Option(metavar="RUN")] = None,
    as_json: console.AsJson = False,
) -> None:
    """List saved runs, after adding, renaming or deleting one."""
    from supergat.store import bundle, runs

    if add:
        try:
            content = add.read_bytes()
        except OSError as error:
            raise SpecError(f"Cannot read {add}: {error.strerror}.") from error
        bundle.add_bundle(content, add.name)
    if rename:
        runs.rename_run(*rename)
    if delete:
        runs.delete_run(delete)
    listings = runs.list_runs()
    if as_json:
        console.print_json([asdict(listing) for listing in listings])
        return
    for listing in listings:
        print(_listing_line(listing))
