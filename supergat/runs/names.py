"""A run's settings in words: its name, and the line that stands under its results."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from supergat.core.graph import Graph
from supergat.core.metrics import METRICS
from supergat.core.words import clipped, counted, joined
from supergat.models.arm import SUPERVISION, Arm
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.table import PAIR
from supergat.runs.described import Dataset
from supergat.runs.presets import default_arm, make_spec, settings_for
from supergat.runs.spec import SETTINGS, RunSpec

LONGEST_NAME = 120
SEPARATOR = " · "  # between the parts of a name, which may hold commas themselves
_ALWAYS_SHOWN = ("readout", "lambda_p", "lambda_e", "p_e", "heads", "layers")
_OF_THE_EDGE_LOSS = ("lambda_e", "p_e", "negatives", "negative_ratio")
_LABELS = {
    "lambda_e": "λ_E",
    "lambda_p": "λ_P",
    "p_e": "p_e",
    "lambda_2": "λ_2",
    "negative_ratio": "non-edges per edge",
}
_NOUNS = {
    "heads": "head",
    "layers": "layer",
    "hidden": "hidden unit",
    "output_heads": "output head",
    "epochs": "epoch",
}
_SWITCHES = {  # when off, and when on
    "residual": ("no skip connections", "skip connections"),
    "scale_features": ("unscaled features", "scaled features"),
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
    if name == "negatives":
        return f"{SAMPLERS[value].label.lower()} non-edges"
    if name in _SWITCHES:
        off, on = _SWITCHES[name]
        return on if value else off
    if name == "batch_size":
        return f"batches of {value:,}" if value else "one batch"
    if name == "metric":
        return f"judged by {METRICS[value].title}"
    if name == "stopping":
        return f"stopping on {SETTINGS[name].options[value].lower()}"
    if name in _NOUNS:
        return counted(value, _NOUNS[name])
    label = _LABELS.get(name, name.replace("_", " "))
    return f"{label} {_value_words(value)}"


def _uses(arm: Arm, name: str) -> bool:
    """Tell whether a setting has any effect on an arm."""
    if name in ("readout", "batch_size"):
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


def _values_phrase(name: str, arms: list[Arm]) -> str:
    """Write the values that a setting has among some arms, as in "λ_E 1 to 4"."""
    values = list(dict.fromkeys(getattr(arm, name) for arm in arms))
    if len(values) == 1 or isinstance(values[0], str | bool) or name == "batch_size":
        return joined(setting_words(name, value) for value in values)
    if name in _NOUNS:
        return f"{min(values)} to {setting_words(name, max(values))}"
    return f"{setting_words(name, min(values))} to {_value_words(max(values))}"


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
        return _values_phrase(name, arms)
    return ", ".join(
        f"{setting_words(name, value)} in {joined(titles_by_value[value])}" for value in values
    )


def _worth_naming(
    dataset: Dataset, arms: Sequence[Arm], always: Iterable[str]
) -> dict[str, list[Arm]]:
    """Return the settings in `always` and those off their defaults, with the arms that use each."""
    defaults = {arm.model: default_arm(dataset, arm.model) for arm in arms}
    named = {}
    for name in _FIELDS:
        if name in SETTINGS and name not in settings_for(dataset):
            continue
        users = arms_using(name, arms)
        is_usual = all(getattr(arm, name) == getattr(defaults[arm.model], name) for arm in users)
        if users and (name in always or not is_usual):
            named[name] = users
    return named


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
    named = _worth_naming(dataset, arms, [*_ALWAYS_SHOWN, *unequal])
    phrases = [_setting_phrase(name, users) for name, users in named.items()]
    return SEPARATOR.join([*phrases, *_protocol_phrases(dataset, spec)])


def default_name(graph: Graph, spec: RunSpec, own: Iterable[str] = ()) -> str:
    """Name a run by its graph, its models, λ_E and λ_P, and whatever is off its default.

    `own` are the names of a user's models. The usual pair alone goes unnamed.
    """
    parts = [graph.title]
    titles = list(own)
    models = tuple(dict.fromkeys(arm.model for arm in spec.arms))
    if titles or models != PAIR:
        titles += [Arm(model=model).title for model in models]
        parts.append(joined(titles))
    for name, users in _worth_naming(graph, spec.arms, SUPERVISION).items():
        # A fixed baseline has its own depth, which is not a choice of this run.
        parts.append(_values_phrase(name, [arm for arm in users if arm.has_attention] or users))
    parts += _protocol_phrases(graph, spec)
    if len(spec.seeds) != SETTINGS["seeds"].default:
        parts.append(counted(len(spec.seeds), "seed"))
    return clipped(SEPARATOR.join(parts), LONGEST_NAME)


def _tells_apart(parts: list[str], place: int, others: list[list[str]]) -> bool:
    """Tell whether some other name agrees with this one up to a part, but not in it."""
    alike_so_far = (other for other in others if other[:place] == parts[:place])
    return any(other[place : place + 1] != [parts[place]] for other in alike_so_far)


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Shorten the names that read alike in their first `most` letters, so that they differ sooner.

    The parts that tell a name from no other give way to an ellipsis, from the first on.
    """
    split = [re.split(r" · |, ", name) for name in names]  # earlier runs have commas
    starts = Counter(name[:most] for name in names)
    labels = []
    for name, parts in zip(names, split, strict=True):
        label = name
        kept = dict(enumerate(parts[1:], start=1))
        for place in list(kept):
            if len(label) <= most or starts[name[:most]] == 1:
                break
            if not _tells_apart(parts, place, split):
                del kept[place]
                label = SEPARATOR.join([f"{parts[0]} …", *kept.values()])
        labels.append(label)
    return labels
