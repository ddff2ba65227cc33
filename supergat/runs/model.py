"""A model as a run knows it. Whether it was trained here or recorded, it says what it can show."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from supergat.core.words import joined
from supergat.models.arm import Arm

Ability = Literal[
    "attention",
    "scores",
    "any pair",  # e and φ beyond its edges and the sampled non-edges
    "predictions",
    "accuracy",
    "comparison",  # it was tested on the same nodes as the run's other models
    "embeddings",
    "controls",  # in all layers at once
    "effects",  # of single neighbours on a prediction
    "weights",  # what it takes to run it again
    "curves",
    "seeds",  # without them it is one forward pass, which answers for every seed of its run
    "stability",  # its seeds' α can be compared edge by edge
    "pooling",  # weights by which the nodes of a graph become one vector
]
OF_ATTENTION: tuple[Ability, ...] = ("attention", "scores", "controls", "effects", "stability")
_WORDS: dict[Ability, str] = {
    "scores": "score e or edge probability φ",
    "accuracy": "test accuracy",
    "embeddings": "hidden layer",
    "curves": "learning curves",
    "effects": "measured effects",
    "pooling": "pooling weights",
}


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    colour: str
    heads: tuple[int, ...]  # by layer
    missing: tuple[tuple[Ability, str], ...] = ()  # what it cannot show, and why
    probed: tuple[int, ...] = ()  # the layers whose φ is a probe that was fitted afterwards
    layer_names: tuple[str, ...] = ()  # in a user's module
    arm: Arm | None = None  # its settings, if it is one of the table's
    scale_features: bool | None = None  # None if its input was not the graph's features
    poolings: tuple[str, ...] = ()  # the names of its pooling steps

    @staticmethod
    @lru_cache(1024)
    def of(arm: Arm) -> "Model":
        score, layers = arm.model_type.score, range(1, arm.layers + 1)
        missing: dict[Ability, str] = (
            {"effects": "it classifies whole graphs"} if arm.readout else {}
        )
        missing |= dict.fromkeys(() if score else OF_ATTENTION, "there is no attention")
        f_e_never_trains = score and score.has_f_e and not (arm.lambda_e and arm.p_e)
        return Model(
            name=arm.name,
            title=arm.title,
            colour=arm.model_type.colour,
            heads=tuple(map(arm.heads_in, layers)),
            missing=tuple(missing.items()),
            poolings=(arm.pooling.label,) if arm.pooling else (),
            probed=tuple(layers) if f_e_never_trains else (),
            arm=arm,
            scale_features=arm.scale_features,
        )

    def __str__(self) -> str:
        return self.name

    def why_no(self, ability: Ability) -> str:
        """As a clause; empty if it has the ability."""
        if ability == "pooling" and not self.poolings:
            return dict(self.missing).get(ability, "it has no pooling layer")
        return dict(self.missing).get(ability, "")

    def has(self, ability: Ability) -> bool:
        return not self.why_no(ability)

    @property
    def layers(self) -> int:
        return len(self.heads)

    def heads_in(self, layer: int) -> int:
        """Layers count from 1."""
        return self.heads[layer - 1]

    def phi_title_in(self, layer: int) -> str:
        return f"{self.title} (fitted probe)" if layer in self.probed else self.title

    @property
    def lambda_e(self) -> float:
        return self.arm.lambda_e if self.arm else 0

    @property
    def lambda_p(self) -> float:
        return self.arm.lambda_p if self.arm else 0


def having(ability: Ability, models: Iterable[Model]) -> list[Model]:
    return [model for model in dict.fromkeys(models) if model.has(ability)]


def left_out(ability: Ability, models: Iterable[Model], what: str = "") -> str:
    """A sentence for each cause, or nothing if all have it. `what` names what needs it."""
    by_cause: dict[str, list[str]] = {}
    for model in models:
        if cause := model.why_no(ability):
            by_cause.setdefault(cause, []).append(model.title)
    return " ".join(
        f"No {what or _WORDS.get(ability, ability)} for {joined(titles)}: {cause}."
        for cause, titles in by_cause.items()
    )


def arms_of(models: Iterable[Model]) -> list[Arm]:
    return [model.arm for model in models if model.arm]
