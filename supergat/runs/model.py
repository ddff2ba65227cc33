"""A model as a run knows it. Whether it was trained here or recorded, it says what it can show."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from supergat.core.words import joined
from supergat.models.arm import Arm, variant_words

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
    """What pages need to know of a model, whether it is built in or a user's own."""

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
    # The rest is known only of a built-in model. The defaults are what is assumed of a user's.
    variant: str = ""  # the end of its title, which tells it from other arms of its model
    lambda_e: float = 0
    lambda_p: float = 0
    pools_by_scores: bool = True  # whether its pooling, if it has any, ranks the nodes

    @staticmethod
    @lru_cache(1024)
    def of(arm: Arm) -> "Model":
        """Describe a built-in model."""
        score = arm.model_type.score
        layers = range(1, arm.layers + 1)
        missing: dict[Ability, str] = {}
        if arm.readout:
            missing["effects"] = "it classifies whole graphs"
        if not score:
            missing |= dict.fromkeys(OF_ATTENTION, "there is no attention")
        trains_f_e = arm.lambda_e > 0 and arm.p_e > 0
        needs_probe = score is not None and score.has_f_e and not trains_f_e
        return Model(
            name=arm.name,
            title=arm.title,
            colour=arm.model_type.colour,
            heads=tuple(map(arm.heads_in, layers)),
            missing=tuple(missing.items()),
            poolings=(arm.pooling.label,) if arm.pooling else (),
            probed=tuple(layers) if needs_probe else (),
            arm=arm,
            scale_features=arm.scale_features,
            variant=variant_words(arm.variant),
            lambda_e=arm.lambda_e,
            lambda_p=arm.lambda_p,
            pools_by_scores=arm.scores_nodes,
        )

    def __str__(self) -> str:
        return self.name

    def why_no(self, ability: Ability) -> str:
        """Return a clause on why it lacks an ability, or "" if it has it."""
        if ability == "pooling" and not self.poolings:
            return dict(self.missing).get(ability, "it has no pooling layer")
        return dict(self.missing).get(ability, "")

    def has(self, ability: Ability) -> bool:
        return not self.why_no(ability)

    @property
    def layers(self) -> int:
        return len(self.heads)

    def heads_in(self, layer: int) -> int:
        """Return the number of heads in a layer, which counts from 1."""
        return self.heads[layer - 1]

    def phi_title_in(self, layer: int) -> str:
        """Return its title for a picture of φ, which owns up to a probe."""
        return f"{self.title} (fitted probe)" if layer in self.probed else self.title

    @property
    def short_title(self) -> str:
        """Its title without the variant, as in "SuperGAT" for "SuperGAT (λ_E 4)"."""
        return self.title.removesuffix(self.variant).rstrip()

    def scores_nodes(self, step: int = 1) -> bool:
        """Tell whether it has this pooling step, and ranks a graph's nodes there."""
        return step <= len(self.poolings) and self.pools_by_scores


def having(ability: Ability, models: Iterable[Model]) -> list[Model]:
    """Return the distinct models that have an ability."""
    return [model for model in dict.fromkeys(models) if model.has(ability)]


def left_out(ability: Ability, models: Iterable[Model], what: str = "") -> str:
    """Say which models lack an ability, in a sentence for each cause. `what` is what needs it."""
    by_cause: dict[str, list[str]] = {}
    for model in models:
        cause = model.why_no(ability)
        if cause:
            by_cause.setdefault(cause, []).append(model.title)
    what = what or _WORDS.get(ability, ability)
    return " ".join(
        f"No {what} for {joined(titles)}: {cause}." for cause, titles in by_cause.items()
    )


def arms_of(models: Iterable[Model]) -> list[Arm]:
    """Return the settings of those of the models that are built in."""
    return [model.arm for model in models if model.arm]
