"""Default settings by dataset and model, and the one way to turn choices into a RunSpec."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supergat.core.errors import SpecError
from supergat.core.files import dataset_file
from supergat.models.arm import Arm
from supergat.models.table import CHALLENGER, PAIR, model_named
from supergat.runs.spec import SETTINGS, Repeats, RunSpec

# By dataset: "run" for the protocol, "attention" for every model that has it, then by model. "app"
# is where the app starts if elsewhere, "example" is for the example run, and "show" names the node
# and layer to open on. docs/results.md says where the values come from.
PRESETS_FILE = Path(__file__).with_name("presets.json")
PRESETS: dict[str, dict[str, dict[str, Any]]] = json.loads(PRESETS_FILE.read_text("utf-8"))
UNTUNED_LAMBDA_E = 1.0


def presets_of(dataset: str) -> dict[str, dict[str, Any]]:
    """A user's graph does not take the values of a built-in one whose name it has."""
    return PRESETS[dataset] if dataset in PRESETS and not dataset_file(dataset).exists() else {}


def default_arm(dataset: str, model: str) -> Arm:
    """An unsupervised model takes its supervised twin's values, so that only λ_E differs."""
    row, presets = model_named(model), presets_of(dataset)
    values: dict[str, Any] = row.defaults
    if row.score:
        values = {"lambda_e": UNTUNED_LAMBDA_E} | presets.get("attention", {}) | values
        values |= presets.get(row.preset, {})
        values |= presets.get(model, {}) if row.supervised else {"lambda_e": 0.0}
    return Arm(model=model, **values)


def tuned_arm(dataset: str, model: str) -> Arm:
    """The model with the values that tuning found for it alone, where there are any."""
    return default_arm(dataset, model).changed(**presets_of(dataset).get(model, {}))


def settings_of(model: str) -> list[str]:
    """The arm settings that reach a model. Those without attention are fixed baselines."""
    row = model_named(model)
    names = list(Arm.settings()) if row.score else ["inductive"]
    return [name for name in names if row.supervised or name != "lambda_e"]


def make_spec(
    dataset: str,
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
        arms.append(arm.changed(**{name: x for name, x in given.items() if name not in ignored}))
    if not arms:
        raise SpecError("Choose at least one model.")
    chosen = range(Repeats(seeds=seeds).seeds) if isinstance(seeds, int) else seeds
    protocol = presets_of(dataset).get("run", {})
    return RunSpec(**{"arms": arms, "seeds": tuple(chosen), **protocol, **for_run})


def starting_spec(dataset: str) -> RunSpec:
    """Where the app starts. Tuning may all but switch supervision off, leaving nothing to see."""
    return make_spec(dataset, **presets_of(dataset).get("app", {}))


def _lead(dataset: str, spec: RunSpec) -> Arm:
    """The arm whose settings a form shows. One that has no λ_E borrows the dataset's."""
    usual = starting_spec(dataset).arm(CHALLENGER)
    supervised = [arm for arm in spec.arms if arm.model_type.supervised]
    borrowing = {"model": usual.model, "lambda_e": usual.lambda_e}
    others = [arm.changed(**borrowing) for arm in spec.arms if arm.has_attention]
    return [*supervised, *others, usual][0]


def shown_settings(dataset: str, spec: RunSpec) -> dict[str, Any]:
    values = dict(spec) | dict(_lead(dataset, spec)) | {"seeds": len(spec.seeds)}
    return {name: values[name] for name in SETTINGS}


def revised(
    dataset: str, start: RunSpec, models: Sequence[str], shown: dict[str, Any], alike: bool
) -> RunSpec:
    """What a form that began at `start` now asks for. A model keeps its own values, from `start` or
    else from its preset, for each setting that was left alone, unless all are to be `alike`.
    Even then it keeps its non-edges, which are what tells some models apart."""
    lead, own, arms = _lead(dataset, start), {arm.model: arm for arm in start.arms}, []
    for model in models:
        arm = own.get(model) or default_arm(dataset, model)
        before = lead if model in own else default_arm(dataset, lead.model)
        changed = {x for x in Arm.settings() if shown[x] != getattr(before, x)}
        names = [x for x in settings_of(model) if x in changed or (alike and x != "negatives")]
        arms.append(arm.changed(**{name: shown[name] for name in names}))
    if not arms:
        raise SpecError("Choose at least one model.")
    seeds = start.seeds if shown["seeds"] == len(start.seeds) else tuple(range(shown["seeds"]))
    return RunSpec(arms=tuple(arms), seeds=seeds, **{x: shown[x] for x in RunSpec.settings()})
