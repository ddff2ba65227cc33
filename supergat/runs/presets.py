"""Default settings by dataset and model, and the one way to turn choices into a RunSpec."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from supergat.core.errors import SpecError
from supergat.core.files import dataset_file
from supergat.core.graph import Graph, Kind
from supergat.models.arm import SUPERVISION, Arm
from supergat.models.readouts.registry import READOUTS
from supergat.models.table import CHALLENGER, PAIR, model_named
from supergat.runs.spec import SETTINGS, Repeats, RunSpec

# By dataset: "run" for the protocol, "attention" for every model that has it, then by model. "app"
# is where the app starts if elsewhere, "example" is for the example run, and "show" names the node
# or graph and the layer to open on. docs/results.md says where the values come from.
PRESETS_FILE = Path(__file__).with_name("presets.json")
PRESETS: dict[str, dict[str, dict[str, Any]]] = json.loads(PRESETS_FILE.read_text("utf-8"))
UNTUNED_LAMBDA_E = 1.0
UNTUNED_LAMBDA_P = 3.0
# A collection's defaults, under its own.
_OF_COLLECTIONS: dict[str, dict[str, Any]] = {
    "run": {"epochs": 300, "stopping": "loss"},
    "attention": {"heads": 8, "hidden": 4, "dropout": 0.0, "learning_rate": 0.01},
}
_READOUTS = {"nodes": "", "graphs": "attention", "marks": "sag"}
_BUILT_IN_KINDS: dict[str, Kind] = {"drugs": "marks", "solubility": "graphs"}


class Described(NamedTuple):
    """All that defaults depend on."""

    name: str
    kind: Kind


Dataset = str | Graph | Described


def described(dataset: Dataset) -> Described:
    """A name stands for the stored dataset, which is not loaded to find out."""
    if not isinstance(dataset, str):
        return Described(dataset.name, dataset.kind)
    with suppress(OSError, ValueError, BadZipFile), ZipFile(dataset_file(dataset)) as stored:
        graphs, marks = (f"collection_{x}.npy" in stored.namelist() for x in ("starts", "marks"))
        return Described(dataset, "marks" if marks else "graphs" if graphs else "nodes")
    return Described(dataset, _BUILT_IN_KINDS.get(dataset, "nodes"))


def presets_of(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """A user's graph does not take the values of a built-in one whose name it has."""
    name, kind = described(dataset)
    is_built_in = name in PRESETS and kind == _BUILT_IN_KINDS.get(name, "nodes")
    own = PRESETS[name] if is_built_in and not dataset_file(name).exists() else {}
    shared = {} if kind == "nodes" else _OF_COLLECTIONS
    return {part: shared.get(part, {}) | own.get(part, {}) for part in shared | own}


def default_arm(dataset: Dataset, model: str) -> Arm:
    """An unsupervised model takes its supervised twin's values, so that only λ_E and λ_P differ."""
    row, presets = model_named(model), presets_of(dataset := described(dataset))
    values: dict[str, Any] = row.defaults
    if row.score:
        lambda_p = UNTUNED_LAMBDA_P * (dataset.kind == "marks")
        untuned = {"lambda_e": UNTUNED_LAMBDA_E, "lambda_p": lambda_p}
        values = untuned | presets.get("attention", {}) | values | presets.get(row.preset, {})
        values |= presets.get(model, {}) if row.supervised else dict.fromkeys(SUPERVISION, 0.0)
    return Arm(model=model, **{"readout": _READOUTS[dataset.kind]} | values)


def changed_arm(arm: Arm, values: dict[str, Any]) -> Arm:
    """A readout without scores takes λ_P with it, unless that is asked for too."""
    readout = READOUTS.get(values.get("readout", ""))
    return arm.changed(**({"lambda_p": 0.0} if readout and not readout.scorer else {}) | values)


def require_fit(dataset: Dataset, arms: Iterable[Arm]) -> None:
    name, kind = described(dataset)
    for arm in arms:
        if kind == "nodes" and (arm.readout or arm.lambda_p):
            raise SpecError(
                f"readout and lambda_p are for collections of graphs, and {name} is one graph."
            )
        if kind != "nodes" and not arm.readout:
            raise SpecError(f"{name} is a collection of graphs, so {arm.name} needs a readout.")
        if kind == "graphs" and arm.lambda_p:
            raise SpecError(f"{name} has no marks for lambda_p to weigh, so it must be 0.")


def tuned_arm(dataset: Dataset, model: str) -> Arm:
    """The model with the values that tuning found for it alone, where there are any."""
    return default_arm(dataset, model).changed(**presets_of(dataset).get(model, {}))


def settings_for(dataset: Dataset) -> list[str]:
    """Those of `SETTINGS` that mean something on this kind of dataset."""
    idle = {
        "nodes": ("readout", "lambda_p", "keep_ratio"),
        "graphs": ("inductive", "output_heads", "lambda_p"),
        "marks": ("inductive", "output_heads"),
    }[described(dataset).kind]
    return [name for name in SETTINGS if name not in idle]


def settings_of(model: str) -> list[str]:
    """The arm settings that reach a model. Those without attention are fixed baselines."""
    row = model_named(model)
    names = list(Arm.settings()) if row.score else ["inductive", "readout", "keep_ratio"]
    return [name for name in names if row.supervised or name not in SUPERVISION]


def make_spec(
    dataset: Dataset,
    models: Sequence[str] = PAIR,
    seeds: int | Sequence[int] = SETTINGS["seeds"].default,
    **settings: Any,
) -> RunSpec:
    """The dataset's defaults with `settings` (Arm or RunSpec fields; None is unset) on top."""
    given = {name: value for name, value in settings.items() if value is not None}
    for_run = {name: given.pop(name) for name in list(given) if name in RunSpec.model_fields}
    Arm(**{"model": CHALLENGER, **given})  # a bad value is an error even if no arm would use it
    arms = []
    for model in models:
        arm = default_arm(dataset, model)
        ignored = set(SETTINGS if arm.has_attention else given) - set(settings_of(model))
        arms.append(changed_arm(arm, {name: x for name, x in given.items() if name not in ignored}))
    if not arms:
        raise SpecError("Choose at least one model.")
    require_fit(dataset, arms)
    chosen = range(Repeats(seeds=seeds).seeds) if isinstance(seeds, int) else seeds
    protocol = presets_of(dataset).get("run", {})
    return RunSpec(**{"arms": arms, "seeds": tuple(chosen), **protocol, **for_run})


def starting_spec(dataset: Dataset) -> RunSpec:
    """Where the app starts. Tuning may all but switch supervision off, leaving nothing to see."""
    return make_spec(dataset, **presets_of(dataset).get("app", {}))


def _lead(dataset: Dataset, spec: RunSpec) -> Arm:
    """The arm whose settings a form shows. One that has no λ_E borrows the dataset's."""
    usual = starting_spec(dataset).arm(CHALLENGER)
    supervised = [arm for arm in spec.arms if arm.model_type.supervised]
    others = [
        arm.changed(
            model=usual.model, lambda_e=usual.lambda_e, lambda_p=usual.lambda_p * arm.scores_nodes
        )
        for arm in spec.arms
        if arm.has_attention
    ]
    return [*supervised, *others, usual][0]


def shown_settings(dataset: Dataset, spec: RunSpec) -> dict[str, Any]:
    values = dict(spec) | dict(_lead(dataset, spec)) | {"seeds": len(spec.seeds)}
    return {name: values[name] for name in settings_for(dataset)}


def revised(
    dataset: Dataset, start: RunSpec, models: Sequence[str], shown: dict[str, Any], alike: bool
) -> RunSpec:
    """What a form that began at `start` now asks for. A model keeps its own values, from `start` or
    else from its preset, for each setting that was left alone, unless all are to be `alike`.
    Even then it keeps its non-edges, which are what tells some models apart."""
    lead, own, arms = _lead(dataset, start), {arm.model: arm for arm in start.arms}, []
    for model in models:
        arm = own.get(model) or default_arm(dataset, model)
        before = lead if model in own else default_arm(dataset, lead.model)
        changed = {x for x in Arm.settings() if x in shown and shown[x] != getattr(before, x)}
        names = [x for x in settings_of(model) if x in changed or (alike and x != "negatives")]
        arms.append(changed_arm(arm, {name: shown[name] for name in names if name in shown}))
    if not arms:
        raise SpecError("Choose at least one model.")
    seeds = start.seeds if shown["seeds"] == len(start.seeds) else tuple(range(shown["seeds"]))
    return RunSpec(arms=tuple(arms), seeds=seeds, **{x: shown[x] for x in RunSpec.settings()})
