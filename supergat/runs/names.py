"""A run's settings in words: its name, and the line that stands under its results."""

from collections.abc import Iterable, Sequence
from typing import Any

from supergat.core.graph import Graph
from supergat.core.words import clipped, counted, joined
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
_FIELDS = [name for name in dict.fromkeys([*_ALWAYS_SHOWN, *Arm.model_fields]) if name != "variant"]


def _value_words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def setting_words(name: str, value: Any) -> str:
    """Write a setting with its value, as in "8 heads" or "λ_E 4"."""
    if name == "readout":
        return f"{value} readout"
    if name in _NOUNS:
        return counted(value, _NOUNS[name])
    label = _SYMBOLS.get(name, name.replace("_", " "))
    return f"{label} {_value_words(value)}"


def _uses(arm: Arm, name: str) -> bool:
    """Tell whether a setting has any effect on an arm."""
    if name == "readout":
        return arm.pooling is not None
    if name == "keep_ratio":
        return arm.pooling is not None and arm.pooling.gated
    if name == "lambda_p":
        return arm.model_type.supervised and arm.scores_nodes
    if name in _OF_THE_EDGE_LOSS:
        return arm.model_type.supervised
    return arm.has_attention or name in ("layers", "inductive")


def arms_using(name: str, arms: Iterable[Arm]) -> list[Arm]:
    """Return the arms on which a setting has any effect."""
    return [arm for arm in arms if _uses(arm, name)]


def _setting_phrase(name: str, arms: list[Arm]) -> str:
    """Write a setting of some arms, as in "8 heads" or "λ_2 0.01 in GAT, λ_2 0.05 in SuperGAT"."""
    titles_by_value: dict[Any, list[str]] = {}
    for arm in arms:
        titles_by_value.setdefault(getattr(arm, name), []).append(arm.model_type.title)
    values = list(titles_by_value)
    if len(values) == 1:
        return setting_words(name, values[0])
    titles = [title for with_value in titles_by_value.values() for title in set(with_value)]
    if len(set(titles)) < len(titles):  # a sweep, whose arms have the value in their titles
        return f"{setting_words(name, min(values))} to {_value_words(max(values))}"
    return ", ".join(
        f"{setting_words(name, value)} in {joined(titles_by_value[value])}" for value in values
    )


def _arm_phrases(dataset: Dataset, arms: Sequence[Arm], always: Iterable[str]) -> list[str]:
    """Write the settings in `always`, and those that are not the dataset's defaults."""
    defaults = {arm.model: default_arm(dataset, arm.model) for arm in arms}
    phrases = []
    for name in _FIELDS:
        if name in SETTINGS and name not in settings_for(dataset):
            continue
        users = arms_using(name, arms)
        is_usual = all(getattr(arm, name) == getattr(defaults[arm.model], name) for arm in users)
        if users and (name in always or not is_usual):
            phrases.append(_setting_phrase(name, users))
    return phrases


def _protocol_phrases(dataset: Dataset, spec: RunSpec) -> list[str]:
    """Write the settings of the whole run that are not the dataset's defaults."""
    usual = make_spec(dataset)
    changed = [name for name in RunSpec.settings() if getattr(spec, name) != getattr(usual, name)]
    return [setting_words(name, getattr(spec, name)) for name in changed]


def _differs(name: str, arms: Sequence[Arm]) -> bool:
    return len({getattr(arm, name) for arm in arms_using(name, arms)}) > 1


def settings_line(dataset: Dataset, spec: RunSpec | None, arms: Sequence[Arm]) -> str:
    """Write these arms' main settings, and any other that is unusual or differs between them."""
    if not (spec and arms):
        return ""
    unequal = [name for name in Arm.settings() if _differs(name, arms)]
    phrases = _arm_phrases(dataset, arms, [*_ALWAYS_SHOWN, *unequal])
    return " · ".join([*phrases, *_protocol_phrases(dataset, spec)])


def default_name(graph: Graph, spec: RunSpec) -> str:
    """Name a run by its graph, λ_E and λ_P, and whatever else was changed from the defaults."""
    parts = [graph.title, *_arm_phrases(graph, spec.arms, SUPERVISION)]
    models = tuple(dict.fromkeys(arm.model for arm in spec.arms))
    if models != PAIR:
        parts.append(joined(Arm(model=model).title for model in models))
    parts += _protocol_phrases(graph, spec)
    if len(spec.seeds) != SETTINGS["seeds"].default:
        parts.append(counted(len(spec.seeds), "seed"))
    return clipped(", ".join(parts), LONGEST_NAME)
