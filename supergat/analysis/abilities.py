"""What some models cannot show, and the one line that says why."""

from collections.abc import Iterable

from supergat.core.words import joined
from supergat.models.arm import Ability, Arm

_WORDS: dict[Ability, str] = {
    "scores": "score e or edge probability φ",
    "predictions": "predictions",
    "accuracy": "test accuracy",
    "embeddings": "hidden layer",
    "controls": "controls",
    "weights": "weights",
}


def having(ability: Ability, arms: Iterable[Arm]) -> list[Arm]:
    return [arm for arm in dict.fromkeys(arms) if not arm.lacks(ability)]


def left_out(ability: Ability, arms: Iterable[Arm], what: str = "") -> str:
    """A sentence for each cause, or nothing if all have it. `what` names what needs it."""
    by_cause: dict[str, list[str]] = {}
    for arm in arms:
        if cause := arm.lacks(ability):
            by_cause.setdefault(cause, []).append(arm.title)
    return " ".join(
        f"No {what or _WORDS[ability]} for {joined(titles)}: {cause}."
        for cause, titles in by_cause.items()
    )
