"""A run's settings in words: its name, and the line that stands under its results."""

from collections.abc import Iterable, Sequence
from typing import Any

from supergat.core.graph import Graph
from supergat.core.words import counted, joined
from supergat.models.arm import SUPERVISION, Arm
from supergat.models.table import PAIR
from supergat.runs.presets import Dataset, default_arm, make_spec, settings_for
from supergat.runs.spec import SETTINGS, RunSpec

LONGEST_NAME = 120
_ALWAYS_SHOWN = ("readout", "lambda_p", "lambda_e", "p_e", "heads", "layers")
_OF_THE_EDGE_LOSS = ("lambda_e", "p_e", "negatives", "negative_ratio")
_SYMBOLS = {"lambda_e": "λ_E", "lambda_p": "λ_P", "p_e": "p_e", "lambda_2": "λ_2"}
_NOUNS = {
    "heads": "head",
    "layers": "layer",
    "hidden": "hidden unit",
    "output_heads": "output head",
    "epochs": "epoch",
}
_FIELDS = [x for x in dict.fromkeys([*_ALWAYS_SHOWN, *Arm.model_fields]) if x != "variant"]


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def setting_words(name: str, value: Any) -> str:
    if name == "readout":
        return f"{value} readout"
    if name in _NOUNS:
        return counted(value, _NOUNS[name])
    return f"{_SYMBOLS.get(name, name.replace('_', ' '))} {_value(value)}"


def arms_using(name: str, arms: Iterable[Arm]) -> list[Arm]:
    if name in ("readout", "keep_ratio"):
        return [arm for arm in arms if arm.pooling and (arm.pooling.gated or name == "readout")]
    if name == "lambda_p":
        return [arm for arm in arms if arm.model_type.supervised and arm.scores_nodes]
    if name in _OF_THE_EDGE_LOSS:
        return [arm for arm in arms if arm.model_type.supervised]
    return [arm for arm in arms if arm.has_attention or name in ("layers", "inductive")]


def _setting(name: str, arms: list[Arm]) -> str:
    """As in "8 heads", or "λ_2 0.001 in GAT, λ_2 0.0005 in SuperGAT"."""
    owners: dict[Any, list[str]] = {}
    for arm in arms:
        owners.setdefault(getattr(arm, name), []).append(arm.model_type.title)
    if len(owners) == 1:
        return setting_words(name, *owners)
    titles = [title for own in owners.values() for title in set(own)]
    if len(set(titles)) < len(titles):  # a sweep, whose arms have the value in their titles
        return f"{setting_words(name, min(owners))} to {_value(max(owners))}"
    return ", ".join(
        f"{setting_words(name, value)} in {joined(own)}" for value, own in owners.items()
    )


def _settings(dataset: Dataset, arms: Sequence[Arm], always: Iterable[str]) -> list[str]:
    """The settings in `always`, and those that are not the dataset's defaults."""
    phrases, defaults = [], {arm.model: default_arm(dataset, arm.model) for arm in arms}
    for name in (x for x in _FIELDS if x not in SETTINGS or x in settings_for(dataset)):
        users = arms_using(name, arms)
        usual = all(getattr(x, name) == getattr(defaults[x.model], name) for x in users)
        if users and (name in always or not usual):
            phrases.append(_setting(name, users))
    return phrases


def _protocol(dataset: Dataset, spec: RunSpec) -> list[str]:
    usual = make_spec(dataset)
    changed = (x for x in RunSpec.settings() if getattr(spec, x) != getattr(usual, x))
    return [setting_words(name, getattr(spec, name)) for name in changed]


def settings_line(dataset: Dataset, spec: RunSpec | None, arms: Sequence[Arm]) -> str:
    """The main settings of these arms, and any other that is unusual or differs between them."""
    if not (spec and arms):
        return ""
    unequal = [x for x in Arm.settings() if len({getattr(y, x) for y in arms_using(x, arms)}) > 1]
    shown = _settings(dataset, arms, [*_ALWAYS_SHOWN, *unequal])
    return " · ".join([*shown, *_protocol(dataset, spec)])


def default_name(graph: Graph, spec: RunSpec) -> str:
    """The graph's title, λ_E and λ_P, and whatever else was changed from its defaults."""
    parts = [graph.title, *_settings(graph, spec.arms, SUPERVISION)]
    if (models := tuple(dict.fromkeys(arm.model for arm in spec.arms))) != PAIR:
        parts.append(joined(Arm(model=model).title for model in models))
    parts += _protocol(graph, spec)
    if len(spec.seeds) != SETTINGS["seeds"].default:
        parts.append(counted(len(spec.seeds), "seed"))
    name = ", ".join(parts)
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
