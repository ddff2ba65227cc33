"""The models, a row each. No code outside this table tests a model's name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, cycle
from typing import Any

from supergat.core.errors import SpecError
from supergat.models.scores.additive import Additive
from supergat.models.scores.base import Score
from supergat.models.scores.mixed import Mixed
from supergat.models.scores.scaled_dot import ScaledDot
from supergat.models.scores.uniform import Uniform
from supergat.models.scores.v2 import V2


@dataclass(frozen=True)
class ModelType:
    """A built-in model, before any settings are chosen."""

    name: str
    title: str
    colour: str
    score: type[Score] | None = None  # None is a baseline without attention
    supervised: bool = False
    preset: str = ""  # whose values in presets.json it starts from
    defaults: dict[str, Any] = field(default_factory=dict)  # of its Arm, on every dataset
    uses_edges: bool = True
    negatives: str = "uniform"  # its sampler of non-edges, unless another is asked for
    twin: str = ""  # the model of this table that it is at λ_E 0, if there is one


_KIPF_WELLING = {"hidden": 16, "heads": 1, "dropout": 0.5, "learning_rate": 0.01, "max_epochs": 200}
_KIM_OH_2021 = {
    "output_heads": 8,
    "scale_features": False,
    "drop_projection": False,
    "negative_ratio": 0.5,
}
_ROWS = (
    ModelType("gat", "GAT", "#2f86d0", Additive, preset="supergat"),
    ModelType(
        "supergat", "SuperGAT", "#e8730c", Additive, supervised=True, preset="supergat", twin="gat"
    ),
    ModelType(
        "supergat-mx",
        "SuperGAT-MX",
        "#cc66a8",
        Mixed,
        supervised=True,
        preset="supergat-mx",
        defaults=_KIM_OH_2021,
    ),
    ModelType(
        "supergat-sd",
        "SuperGAT-SD",
        "#b59a00",
        ScaledDot,
        supervised=True,
        preset="supergat-sd",
        defaults=_KIM_OH_2021,
    ),
    ModelType("uniform", "Uniform", "#a0785a", Uniform, preset="supergat"),
    ModelType("gatv2", "GATv2", "#1aaebd", V2, preset="supergat"),
    ModelType(
        "supergat-v2",
        "SuperGAT-v2",
        "#dc4343",
        V2,
        supervised=True,
        preset="supergat",
        twin="gatv2",
    ),
    ModelType(
        "supergat-dc",
        "SuperGAT-DC",
        "#7a3cfa",
        V2,
        supervised=True,
        preset="supergat",
        negatives="degree",
        twin="gatv2",
    ),
    ModelType("gcn", "GCN", "#009e73", defaults=_KIPF_WELLING),
    ModelType("mlp", "MLP", "#8a8f98", defaults=_KIPF_WELLING, uses_edges=False),
)
MODELS = {model.name: model for model in _ROWS}
# For users' own models, in turn. The first ones stand apart from GAT's and SuperGAT's.
RECORDED_COLOURS = ("#cc66a8", "#1aaebd", "#b59a00", "#dc4343", "#a0785a", "#7d74e0")
BASELINE = "gat"
CHALLENGER = "supergat"
PAIR = (BASELINE, CHALLENGER)  # the paper's comparison, and the default one


def own_colours(taken: Iterable[str]) -> Iterator[str]:
    """Yield colours for users' models without end, first those that are not `taken`."""
    used = set(taken)
    free = [colour for colour in RECORDED_COLOURS if colour not in used]
    return chain(free, cycle(RECORDED_COLOURS))


def model_named(name: str) -> ModelType:
    if name not in MODELS:
        raise SpecError(f"Unknown model {name!r}. Choose from {', '.join(MODELS)}.")
    return MODELS[name]


def with_attention(name: str) -> str:
    """Return the name, or raise if that model has no attention."""
    if not model_named(name).score:
        raise SpecError(f"{MODELS[name].title} has no attention. Choose a model that has.")
    return name


def with_supervision(name: str) -> str:
    """Return the name, or raise if that model has no edge loss."""
    if not model_named(name).supervised:
        others = ", ".join(model.name for model in _ROWS if model.supervised)
        raise SpecError(f"{MODELS[name].title} has no edge loss. Choose from {others}.")
    return name
