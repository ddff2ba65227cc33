"""Replicas that have no result, because their loss stopped being a number."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from supergat.core.errors import TrainingError
from supergat.models.arm import Arm


class Divergence(NamedTuple):
    """A replica whose loss stopped being a number at this epoch."""

    arm: Arm
    seed: int
    epoch: int


def divergence_words(diverged: Iterable[Divergence]) -> str:
    """Say what diverged, as in "SuperGAT diverged at epoch 12 of seed 3"."""
    by_arm: dict[Arm, list[Divergence]] = defaultdict(list)
    for divergence in diverged:
        by_arm[divergence.arm].append(divergence)
    phrases = []
    for arm, divergences in by_arm.items():
        first = min(divergences, key=lambda each: (each.epoch, each.seed))
        count = f" in {len(divergences)} seeds, first" if len(divergences) > 1 else ""
        phrases.append(f"{arm.title} diverged{count} at epoch {first.epoch} of seed {first.seed}")
    return "; ".join(phrases)


class DivergedError(TrainingError):
    """Every replica of a run diverged."""

    def __init__(self, diverged: Iterable[Divergence]) -> None:
        self.diverged = tuple(diverged)
        super().__init__(self.diverged)

    def __str__(self) -> str:
        return (
            f"{divergence_words(self.diverged)}. No model is left whose loss is a number. Lower "
            "the learning rate or λ_E, or scale the features."
        )
