"""Default settings by dataset and model, and the one way to turn choices into a RunSpec."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supergat.errors import SpecError
from supergat.files import dataset_file
from supergat.models import CHALLENGER, PAIR, model_named
from supergat.spec import SETTINGS, Arm, Repeats, RunSpec

# By dataset: "run" for the protocol, "attention" for every model that has it, then by model.
# "example" is for the example run alone. docs/results.md says where the values come from.
PRESETS_FILE = Path(__file__).with_name("presets.json")
PRESETS: dict[str, dict[str, dict[str, Any]]] = json.loads(PRESETS_FILE.read_text("utf-8"))
UNTUNED_LAMBDA_E = 1.0


def _presets(dataset: str) -> dict[str, dict[str, Any]]:
    """A user's graph does not take the values of a built-in one whose name it has."""
    return PRESETS[dataset] if dataset in PRESETS and not dataset_file(dataset).exists() else {}


def default_arm(dataset: str, model: str) -> Arm:
    """An unsupervised model takes its supervised twin's values, so that only λ_E differs."""
    row, presets = model_named(model), _presets(dataset)
    values: dict[str, Any] = row.defaults
    if row.score:
        values = {"lambda_e": UNTUNED_LAMBDA_E} | presets.get("attention", {}) | values
        values |= presets.get(row.preset, {}) | ({} if row.supervised else {"lambda_e": 0.0})
    return Arm(model=model, **values)


def tuned_arm(dataset: str, model: str) -> Arm:
    """The model with the values that tuning found for it alone, where there are any."""
    return default_arm(dataset, model).changed(**_presets(dataset).get(model, {}))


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
    protocol = _presets(dataset).get("run", {})
    return RunSpec(**{"arms": arms, "seeds": tuple(chosen), **protocol, **for_run})
