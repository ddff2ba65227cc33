"""The values that each field of a view can take, given the fields before it."""

from collections.abc import Callable, Sequence
from typing import Any

from supergat.analysis import finder
from supergat.analysis.inspect import replay_epochs
from supergat.analysis.views.selection import Selection
from supergat.runs.model import Ability, Model, having

COLOURINGS = {"alpha": "α", "phi": "φ", "both": "Both", "difference": "Difference"}
PAINTS = {
    "class": "Class",
    "predicted": "Prediction",
    "correct": "Right or wrong",
    "disagree": "Disagreement",
    "received": "Attention received",
}
ARRANGEMENTS = {"links": "Links", "pca": "PCA", "tsne": "t-SNE"}
SHOWN = {"all": "All", "right": "Right", "wrong": "Wrong", "differing": "Disagreeing"}
EXPLORER_TABS = ("neighbours", "heads", "prediction", "edge", "what-if", "find", "map")
MOST_EDITS = 50
FIXED_OPTIONS: dict[str, Sequence[Any]] = {
    "magnify": (False, True),
    "quantity": ("e", "alpha", "phi"),
    "accuracy": ("val_accuracy", "test_accuracy", "train_accuracy"),
    "hops": (1, 2),
    "colour": tuple(COLOURINGS),
    "neighbours": range(5, 201),
    "likely": range(6),
    "ranking": tuple(finder.RANKINGS),
    "paint": tuple(PAINTS),
    "arrangement": tuple(ARRANGEMENTS),
    "strongest": (0, 30, 100, 300, 1000),
    "show": tuple(SHOWN),
}


def _from_one_to(count: int) -> range:
    return range(1, max(count, 1) + 1)


def _right_models(chosen: Selection) -> list[Model]:
    return [model for model in chosen.run.models if chosen.run.shared_seeds(chosen.left, model)]


def _pooling_steps(chosen: Selection) -> range:
    return _from_one_to(max(len(model.poolings) for model in chosen.pair))


def _layers(chosen: Selection) -> range:
    models = having("attention", chosen.pair) or [chosen.right]
    return _from_one_to(max(model.layers for model in models))


def _heads(chosen: Selection) -> range:
    deep_enough = [each for each in having("attention", chosen.pair) if chosen.layer <= each.layers]
    return _from_one_to(max((model.heads_in(chosen.layer) for model in deep_enough), default=1))


def _epochs(chosen: Selection) -> list[int]:
    drawn = [model for model in chosen.pair if model.has("attention") or model.has("pooling")]
    return replay_epochs(chosen.run, drawn, chosen.seed)


def _quantities(chosen: Selection) -> Sequence[str]:
    has_only_alpha = chosen.models and not chosen.scored_models
    return ("alpha",) if has_only_alpha else FIXED_OPTIONS["quantity"]


def _colourings(chosen: Selection) -> Sequence[str]:
    if chosen.models != chosen.scored_models:
        return ("alpha", "difference")
    return FIXED_OPTIONS["colour"]


def _unless_lacking(
    chosen: Selection, name: str, ability: Ability, needing: tuple[str, ...]
) -> Sequence[str]:
    """Return a field's fixed options, without those that need what one of the models lacks."""
    if chosen.has(ability):
        return FIXED_OPTIONS[name]
    return [option for option in FIXED_OPTIONS[name] if option not in needing]


def _paints(chosen: Selection) -> Sequence[str]:
    if not chosen.run.graph.num_classes:
        return ("received",)
    return _unless_lacking(chosen, "paint", "predictions", ("predicted", "correct", "disagree"))


def _arrangements(chosen: Selection) -> Sequence[str]:
    return _unless_lacking(chosen, "arrangement", "embeddings", ("pca", "tsne"))


def _galleries(chosen: Selection) -> Sequence[str]:
    return _unless_lacking(chosen, "show", "predictions", ("right", "wrong", "differing"))


def _rankings(chosen: Selection) -> Sequence[str]:
    """Return the rankings of nodes. A recording may lack what some of them compare."""
    if chosen.has("weights"):
        return FIXED_OPTIONS["ranking"]
    impossible = set()
    if len(having("predictions", chosen.pair)) < 2:
        impossible |= {"fixes", "breaks"}
    if len(having("attention", chosen.pair)) < 2:
        impossible.add("attention")
    if chosen.run.graph.num_classes < 2:
        impossible.add("boundaries")
    return [ranking for ranking in finder.RANKINGS if ranking not in impossible]


_DEPENDENT_OPTIONS: dict[str, Callable[[Selection], Sequence[Any]]] = {
    "left": lambda chosen: chosen.run.models,
    "right": _right_models,
    "seed": lambda chosen: chosen.run.shared_seeds(chosen.left, chosen.right),
    "pool": _pooling_steps,
    "layer": _layers,
    "head": _heads,
    "epoch": _epochs,
    "quantity": _quantities,
    "colour": _colourings,
    "ranking": _rankings,
    "paint": _paints,
    "arrangement": _arrangements,
    "show": _galleries,
}


def options_of(chosen: Selection, name: str) -> Sequence[Any]:
    """Return the values that a field can have, given the fields before it."""
    if name in _DEPENDENT_OPTIONS:
        return _DEPENDENT_OPTIONS[name](chosen)
    return FIXED_OPTIONS[name]
