"""Default settings by dataset and model, and the one way to turn choices into a RunSpec."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from supergat.core.errors import SpecError
from supergat.core.examples import Kind
from supergat.core.files import dataset_file
from supergat.models.arm import SUPERVISION, Arm
from supergat.models.readouts.registry import READOUTS
from supergat.models.table import CHALLENGER, PAIR, model_named
from supergat.runs.described import Dataset, built_in_kind, described
from supergat.runs.spec import SETTINGS, Repeats, RunSpec

# Values by section: "run" for the protocol, "attention" for every model that has it, and then one
# for each model. "app" is where the app starts if elsewhere, "example" is for the example run, and
# "show" names the node or graph and the layer to open on.
Presets = dict[str, dict[str, Any]]
# By dataset. docs/results.md says where the values come from.
PRESETS_FILE = Path(__file__).with_name("presets.json")
PRESETS: dict[str, Presets] = json.loads(PRESETS_FILE.read_text("utf-8"))
UNTUNED_LAMBDA_E = 1.0
UNTUNED_LAMBDA_P = 3.0


class KindDefaults(NamedTuple):
    """What holds for every dataset of one kind, under the dataset's own presets."""

    readout: str
    lambda_p: float
    presets: Presets
    idle_settings: tuple[str, ...]  # those that mean nothing there


_OF_COLLECTIONS: Presets = {
    "run": {"epochs": 300, "stopping": "loss"},
    "attention": {"heads": 8, "hidden": 4, "dropout": 0.0, "learning_rate": 0.01},
}
_BY_KIND: dict[Kind, KindDefaults] = {
    "nodes": KindDefaults("", 0.0, {}, ("readout", "lambda_p", "keep_ratio", "batch_size")),
    "graphs": KindDefaults(
        "attention", 0.0, _OF_COLLECTIONS, ("inductive", "output_heads", "lambda_p")
    ),
    "marks": KindDefaults("sag", UNTUNED_LAMBDA_P, _OF_COLLECTIONS, ("inductive", "output_heads")),
}
# On top of those, for a user's dataset with many labels. Like them, "plain" is for GCN and the MLP.
_FOR_NODES: Presets = {
    "run": {"epochs": 500, "stopping": "accuracy"},
    "attention": {
        "layers": 4,
        "residual": True,
        "scale_features": False,
        "hidden": 4,
        "dropout": 0.2,
        "learning_rate": 0.01,
        "lambda_2": 0.0,
    },
}
_WITH_MARKS: Presets = {
    "run": {"epochs": 200, "patience": 50, "stopping": "accuracy"},
    "attention": {"layers": 3, "batch_size": 128, "learning_rate": 0.005, "lambda_2": 0.0},
    "plain": {"batch_size": 128},
}
# Marks need a readout that scores nodes. Without them, the plain sum learns best.
_FOR_GRAPHS: Presets = {
    "run": _WITH_MARKS["run"],
    "attention": _WITH_MARKS["attention"] | {"readout": "sum"},
    "plain": _WITH_MARKS["plain"] | {"readout": "sum"},
}
_WITH_MANY_LABELS: dict[Kind, Presets] = {
    "nodes": _FOR_NODES,
    "graphs": _FOR_GRAPHS,
    "marks": _WITH_MARKS,
}


def is_built_in(dataset: Dataset) -> bool:
    """Tell whether a dataset ships with the package, and is not a user's that has such a name."""
    name, kind, *_ = described(dataset)
    return name in PRESETS and kind == built_in_kind(name) and not dataset_file(name).exists()


def presets_of(dataset: Dataset) -> Presets:
    """Return the values for a dataset: those of its kind, under its own or those of the rule."""
    dataset = described(dataset)
    layers = [_BY_KIND[dataset.kind].presets]
    if is_built_in(dataset):
        layers.append(PRESETS[dataset.name])
    else:
        layers.append({"run": {"metric": dataset.metric}})
        if dataset.recipe == "many labels":
            layers.append(_WITH_MANY_LABELS[dataset.kind])
    merged: Presets = {}
    for presets in layers:
        for section, values in presets.items():
            merged[section] = merged.get(section, {}) | values
    return merged


def default_metric(dataset: Dataset) -> str:
    """Name the metric that judges models on a dataset unless another is asked for."""
    return str(presets_of(dataset).get("run", {}).get("metric", SETTINGS["metric"].default))


def default_arm(dataset: Dataset, model: str) -> Arm:
    """Return a model with the settings that it has on a dataset unless others are asked for."""
    dataset = described(dataset)
    model_type = model_named(model)
    of_kind = _BY_KIND[dataset.kind]
    values: dict[str, Any] = {"readout": of_kind.readout}
    presets = presets_of(dataset)
    if not model_type.score:  # GCN and the MLP keep their published recipe
        return Arm(model=model, **values | model_type.defaults | presets.get("plain", {}))
    values |= {"lambda_e": UNTUNED_LAMBDA_E, "lambda_p": of_kind.lambda_p}
    values |= presets.get("attention", {})
    values |= model_type.defaults
    values |= presets.get(model_type.preset, {})
    if model_type.supervised:
        values |= presets.get(model, {})
    else:  # it keeps its supervised twin's values, so that only λ_E and λ_P differ
        values |= dict.fromkeys(SUPERVISION, 0.0)
    return Arm(model=model, **values)


def changed_arm(arm: Arm, values: dict[str, Any]) -> Arm:
    """Return an arm with other values. A readout without scores also sets λ_P to 0."""
    readout = READOUTS.get(values.get("readout", ""))
    if readout and not readout.scorer:
        values = {"lambda_p": 0.0} | values
    return arm.changed(**values)


def _require_marks(dataset: Dataset, lambda_p: float) -> None:
    """Raise if pooling is to be supervised on a collection that has no marks."""
    name, kind, *_ = described(dataset)
    if kind == "graphs" and lambda_p:
        raise SpecError(f"{name} has no marks for lambda_p to weigh, so it must be 0.")


def require_fit(dataset: Dataset, arms: Iterable[Arm]) -> None:
    """Raise unless every arm can be trained on this kind of dataset."""
    name, kind, *_ = described(dataset)
    for arm in arms:
        if kind == "nodes" and (arm.readout or arm.lambda_p):
            raise SpecError(
                f"readout and lambda_p are for collections of graphs, and {name} is one graph."
            )
        if kind == "nodes" and arm.batch_size:
            raise SpecError(f"batch_size is for collections of graphs, and {name} is one graph.")
        if kind != "nodes" and not arm.readout:
            raise SpecError(f"{name} is a collection of graphs, so {arm.name} needs a readout.")
        _require_marks(dataset, arm.lambda_p)


def tuned_arm(dataset: Dataset, model: str) -> Arm:
    """Return a model with the values that tuning found for it alone, where there are any."""
    return default_arm(dataset, model).changed(**presets_of(dataset).get(model, {}))


def settings_for(dataset: Dataset) -> list[str]:
    """Return those of `SETTINGS` that mean something on this kind of dataset."""
    idle = _BY_KIND[described(dataset).kind].idle_settings
    return [name for name in SETTINGS if name not in idle]


def settings_of(model: str) -> list[str]:
    """Return the arm settings that reach a model."""
    model_type = model_named(model)
    if not model_type.score:  # a fixed baseline
        return ["inductive", "readout", "keep_ratio", "batch_size"]
    return [name for name in Arm.settings() if model_type.supervised or name not in SUPERVISION]


def _arm_with(dataset: Dataset, model: str, values: dict[str, Any]) -> Arm:
    """Return a model's default arm, with those of the values that reach it."""
    arm = default_arm(dataset, model)
    reaching = set(settings_of(model))
    if arm.has_attention:  # it also takes the fields that have no flag
        reaching |= set(values) - set(SETTINGS)
    return changed_arm(arm, {name: values[name] for name in values if name in reaching})


def make_spec(
    dataset: Dataset,
    models: Sequence[str] = PAIR,
    seeds: int | Sequence[int] = SETTINGS["seeds"].default,
    **settings: Any,
) -> RunSpec:
    """Return the dataset's defaults with `settings` on top.

    The settings are fields of Arm or RunSpec, and None leaves one at its default.
    """
    dataset = described(dataset)
    given = {name: value for name, value in settings.items() if value is not None}
    for_run = {name: given[name] for name in given if name in RunSpec.model_fields}
    for_arms = {name: given[name] for name in given if name not in for_run}
    Arm(**{"model": CHALLENGER, **for_arms})  # a bad value is an error even if no arm would use it
    _require_marks(dataset, for_arms.get("lambda_p", 0))
    arms = [_arm_with(dataset, model, for_arms) for model in models]
    if not arms:
        raise SpecError("Choose at least one model.")
    require_fit(dataset, arms)
    if isinstance(seeds, int):
        seeds = range(Repeats(seeds=seeds).seeds)
    protocol = presets_of(dataset).get("run", {})
    return RunSpec(**{"arms": arms, "seeds": tuple(seeds), **protocol, **for_run})


def starting_spec(dataset: Dataset) -> RunSpec:
    """Return the spec at which the app's form starts."""
    # Tuning may all but switch supervision off, which would leave nothing to see.
    return make_spec(dataset, **presets_of(dataset).get("app", {}))


def _lead_arm(dataset: Dataset, spec: RunSpec) -> Arm:
    """Return the arm whose settings a form shows. One without a λ_E borrows the dataset's."""
    for arm in spec.arms:
        if arm.model_type.supervised:
            return arm
    usual = starting_spec(dataset).arm(CHALLENGER)
    for arm in spec.arms:
        if arm.has_attention:
            lambda_p = usual.lambda_p if arm.scores_nodes else 0.0
            return arm.changed(model=usual.model, lambda_e=usual.lambda_e, lambda_p=lambda_p)
    return usual


def shown_settings(dataset: Dataset, spec: RunSpec) -> dict[str, Any]:
    """Return the value that a form shows for each setting."""
    values = {**dict(spec), **dict(_lead_arm(dataset, spec)), "seeds": len(spec.seeds)}
    return {name: values[name] for name in settings_for(dataset)}


def revised(
    dataset: Dataset, start: RunSpec, models: Sequence[str], shown: dict[str, Any], alike: bool
) -> RunSpec:
    """Return the spec that a form now asks for, if it began at `start` and now has `shown`.

    For each setting that was left alone, a model keeps its own value, from `start` or else from its
    preset, unless all are to be `alike`.
    """
    if not models:
        raise SpecError("Choose at least one model.")
    lead = _lead_arm(dataset, start)
    started_with = {arm.model: arm for arm in start.arms}
    arms = []
    for model in models:
        arm = started_with.get(model) or default_arm(dataset, model)
        before = lead if model in started_with else default_arm(dataset, lead.model)
        values = {}
        for name in settings_of(model):
            if name not in shown:
                continue
            is_edited = shown[name] != getattr(before, name)
            is_shared = alike and name != "negatives"  # which are what tells some models apart
            if is_edited or is_shared:
                values[name] = shown[name]
        arms.append(changed_arm(arm, values))
    seeds = start.seeds if shown["seeds"] == len(start.seeds) else tuple(range(shown["seeds"]))
    protocol = {name: shown[name] for name in RunSpec.settings()}
    return RunSpec(arms=tuple(arms), seeds=seeds, **protocol)
