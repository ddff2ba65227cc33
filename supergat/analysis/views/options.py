"""The values that each field of a view can take, given the fields before it."""

from collections.abc import Callable, Sequence
from typing import Any

from supergat.analysis.inspect import replay_epochs
from supergat.analysis.views.selection import Selection
from supergat.core.graph import Graph
from supergat.core.task import Classification, Regression
from supergat.runs.model import Ability, Model, having

COLOURINGS = {"alpha": "α", "phi": "φ", "both": "Both", "difference": "Difference"}
PAINTS = {
    "class": "Class",
    "value": "Measurement",
    "predicted": "Prediction",
    "correct": "Right or wrong",
    "error": "Error",
    "disagree": "Disagreement",
    "received": "Attention received",
}
ARRANGEMENTS = {"links": "Links", "pca": "PCA", "tsne": "t-SNE"}
SHOWN = {
    "all": "All",
    "right": "Right",
    "wrong": "Wrong",
    "error": "Error",
    "differing": "Disagreeing",
}
SHADES = {"weight": "Pooling", "contribution": "Contribution"}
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
    "arrangement": tuple(ARRANGEMENTS),
    "strongest": (0, 30, 100, 300, 1000),
    "shade": tuple(SHADES),
}
# The options that depend on what is predicted.
_TASK_OPTIONS: dict[type, dict[str, Sequence[str]]] = {
    Classification: {
        "ranking": ("fixes", "breaks", "attention", "hubs", "boundaries"),
        "paint": ("class", "predicted", "correct", "disagree", "received"),
        "show": ("all", "right", "wrong", "differing"),
    },
    Regression: {
        "ranking": ("error", "differing", "fixes", "breaks", "attention", "hubs"),
        "paint": ("value", "predicted", "error", "disagree", "received"),
        "show": ("all", "error", "differing"),
    },
}


def every_option(graph: Graph) -> dict[str, Sequence[Any]]:
    """Return the fields' options on a dataset, before any model rules some out."""
    return {**FIXED_OPTIONS, **_TASK_OPTIONS[type(graph.task)]}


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
    options = every_option(chosen.run.graph)[name]
    if chosen.has(ability):
        return options
    return [option for option in options if option not in needing]


def _paints(chosen: Selection) -> Sequence[str]:
    if not chosen.run.graph.task.num_outputs:  # a recording without labels
        return ("received",)
    needing = ("predicted", "correct", "error", "disagree")
    return _unless_lacking(chosen, "paint", "predictions", needing)


def _arrangements(chosen: Selection) -> Sequence[str]:
    return _unless_lacking(chosen, "arrangement", "embeddings", ("pca", "tsne"))


def _galleries(chosen: Selection) -> Sequence[str]:
    return _unless_lacking(chosen, "show", "predictions", ("right", "wrong", "error", "differing"))


def _shades(chosen: Selection) -> Sequence[str]:
    """Return what can shade a graph's nodes. A sum or a mean has no weights worth drawing."""
    if not having("weights", chosen.pair):
        return ("weight",)
    if any(model.scores_nodes() for model in chosen.pair):
        return FIXED_OPTIONS["shade"]
    return ("contribution",)


def _rankings(chosen: Selection) -> Sequence[str]:
    """Return the rankings of nodes. A recording may lack what some of them compare."""
    rankings = every_option(chosen.run.graph)["ranking"]
    if chosen.has("weights"):
        return rankings
    impossible = set()
    if not chosen.right.has("predictions"):
        impossible.add("error")
    if len(having("predictions", chosen.pair)) < 2:
        impossible |= {"fixes", "breaks", "differing"}
    if len(having("attention", chosen.pair)) < 2:
        impossible.add("attention")
    if chosen.run.graph.num_classes < 2:
        impossible.add("boundaries")
    return [ranking for ranking in rankings if ranking not in impossible]


_DEPENDENT_OPTIONS: dict[str, Callable[[Selection], Sequence[Any]]] = {
    "left": lambda chosen: chosen.run.models,
    "right": _right_models,
    "seed": lambda chosen: chosen.run.shared_seeds(chosen.left, chosen.right),
    "pool": _pooling_steps,
    "shade": _shades,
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
