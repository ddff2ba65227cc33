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
    from supergat.runs.run import Replica


def _parsed_spec(text: str) -> RunSpec:
    try:
        return RunSpec(**json.loads(text if '"' in text else text.replace("'", '"')))
    except (json.JSONDecodeError, TypeError) as error:
        raise SpecError(f"--spec is not a JSON object ({error}).") from error


def _measure(replica: "Replica", name: str) -> float | None:
    return None if isnan(value := replica.measure(name)) else value


@console.with_options(console.setting_options(SETTINGS))
def train(
    dataset: console.Dataset,
    models: console.Models = None,
    spec: Annotated[str | None, typer.Option(help="All settings as JSON, from an export.")] = None,
    device: console.Device = "auto",
    as_json: console.AsJson = False,
    **settings: Any,
) -> None:
    """Train models side by side and save the run. Ctrl-C stops and keeps what is trained."""
    from supergat.analysis.attention.pairs import training_baselines
    from supergat.analysis.baselines import floors
    from supergat.analysis.results.notices import notices
    from supergat.analysis.results.tables import summary_table
    from supergat.analysis.results.verdict import verdict_of
    from supergat.data.catalogue import load_dataset
    from supergat.present.headings import as_lines
    from supergat.runs.names import settings_line
    from supergat.runs.presets import make_spec
    from supergat.store.run_files import divergence_entries
    from supergat.training.train import train_and_save

    settings["models"] = console.names(models)
    settings = {name: value for name, value in settings.items() if value is not None}
    if spec and settings:
        raise SpecError("Give either --spec or single settings, not both.")
    graph = load_dataset(dataset)
    checked = _parsed_spec(spec) if spec else make_spec(graph, **settings)
    with console.watching() as (watch, stop):
        run, unsaved = train_and_save(graph, checked, device, watch, stop)
    sentence = verdict_of(run, *run.default_pair()).sentence
    cautions = [x for x in (run.divergence_note(), *notices(run, run.models)) if x]
    if as_json:
        results = {
            arm.name: {
                "seeds": [x.seed for x in run.replicas_of(arm)],
                "test_accuracy": [x.kept("test_accuracy") for x in run.replicas_of(arm)],
                "val_accuracy": [x.kept("val_accuracy") for x in run.replicas_of(arm)],
                "epochs": [len(x.history) for x in run.replicas_of(arm)],
                "edge_auc": [_measure(x, "auc") for x in run.replicas_of(arm)],
                "edge_auc_matched": [_measure(x, "auc_matched") for x in run.replicas_of(arm)],
            }
            | {
                name: [x.aucs.get(name) for x in run.replicas_of(arm)]
                for name in dict.fromkeys(name for x in run.replicas for name in x.aucs)
            }
            for arm in checked.arms
        }
        console.print_json(
            {
                "run": run.id,
                "device": run.device.split()[0],
                "device_details": run.device,
                "train_seconds": run.train_seconds,
            }
            | {"models": results, "stopped": run.stopped, "verdict": sentence, "notices": cautions}
            | {"diverged": divergence_entries(run.diverged)}
            | {"baselines": {baseline.name: x for baseline, x in floors(run.graph).items()}}
            | {name: None if isnan(x) else x for name, x in training_baselines(run.graph).items()}
        )
    else:
        print(settings_line(graph, run.spec, checked.arms), as_lines(summary_table(run)), sep="\n")
        ending = "stopped after" if run.stopped else "took"
        print("", sentence, *(line for line in cautions if line not in sentence), sep="\n")
        print(f"Run {run.id} {ending} {run.train_seconds:.1f} s on {run.device}.")
        if not run.analysed:
            print("Its attention will be measured when it is first opened.")
    if unsaved:
        raise unsaved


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
        results = ", ".join(f"{name} {listing.result_words(name)}" for name in listing.results)
        results += f" ({listing.diverged})" if listing.diverged else ""
        results += f" (recorded: {', '.join(listing.recorded)})" if listing.recorded else ""
        results += f" ({listing.settings})" if listing.settings else ""
        print(f"{listing.id:<23} {listing.status:<12} {listing.name}: {listing.problem or results}")
