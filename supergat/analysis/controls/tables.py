"""The controls of several replicas as tables, and why a run may have none."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from supergat.analysis.controls.reruns import ControlRows, reruns_of
from supergat.core.cache import remembered
from supergat.core.errors import SpecError
from supergat.core.words import joined
from supergat.runs.model import Model, having, left_out
from supergat.runs.run import Run

MOST_NAMED_LAYERS = 4  # in one sentence, for each model
ModelsAndSeeds = Sequence[tuple[Model, int]]  # each a model and a seed


def layers_alone(run: Run, model: Model) -> int:
    """Count the first layers of a model in each of which a control alone can be had."""
    return reruns_of(run, model).layers_alone


def can_delete(run: Run, models: Sequence[Model]) -> list[Model]:
    """Return the models from which edges, or in a collection nodes, can be removed by rank."""
    return [model for model in models if reruns_of(run, model).can_delete]


def _why_not_in_layer(run: Run, models: Sequence[Model], layer: int) -> str:
    """Say why none of these models has a control in one layer alone, if none has."""
    if any(layers_alone(run, model) >= layer for model in models):
        return ""
    deep_enough = [model for model in having("attention", models) if layer <= model.layers]
    if not deep_enough:
        return f"These models have no layer {layer}."
    if not having("controls", deep_enough):
        return left_out("controls", deep_enough)
    return f"No control was measured in layer {layer} alone: the recording is too large."


def why_not(run: Run, models: Sequence[Model], layer: int | None = None) -> str:
    """Say why controls of α, in all layers or in one, would tell nothing here, if that is so."""
    if not having("attention", models):
        return "None of these models has attention, so there is none to switch off."
    if layer is None and not having("controls", models):
        return left_out("controls", having("attention", models))
    reason = _why_not_in_layer(run, models, layer) if layer else ""
    if reason:
        return reason
    if not run.graph.num_edges:
        return "This graph has no edges, so each node attends only to itself, whatever it learns."
    task = run.graph.task
    if len(np.unique(task.labels[task.labelled])) < 2:
        return (
            f"This graph has one {task.label_word}, so no change in attention can change its "
            f"{task.metric.title}."
        )
    return ""


def layers_changed(models: Sequence[Model]) -> str:
    """Name the layers that a control in all of them at once changes, to follow the word "in".

    A user's module may have attention that no recording sees, so "every layer" is said only of
    a built-in model.
    """
    built_in = [model.title for model in models if not model.layer_names]
    if len(built_in) == len(models):
        return "every layer and head"
    places = [_recorded_layers(model) for model in models if model.layer_names]
    if built_in:
        places.append(f"every layer of {joined(built_in)}")
    return ", and in ".join(places)


def _recorded_layers(model: Model) -> str:
    names = model.layer_names
    if len(names) <= MOST_NAMED_LAYERS:
        return f"{joined(names)} of {model.title}"
    return f"the {len(names)} recorded layers of {model.title}, from {names[0]} to {names[-1]}"


@remembered
def _control_rows(run: Run, model: Model, seed: int, layer: int | None) -> ControlRows:
    rows = reruns_of(run, model, seed).control_rows(layer)
    return [{"model": model.name, "seed": seed, **row} for row in rows]


@remembered
def _deletion_rows(run: Run, model: Model, seed: int, layer: int, head: int | None) -> ControlRows:
    rows = reruns_of(run, model, seed).deletion_rows(layer, head)
    return [{"model": model.name, "seed": seed, **row} for row in rows]


def control_table(run: Run, replicas: ModelsAndSeeds, layer: int | None = None) -> pd.DataFrame:
    """Return the test metric, and the share of predictions `changed`, by model, seed and control.

    With a layer, only α is tampered with, and only there.
    """
    models = [model for model, _ in replicas]
    reason = "" if having("pooling", models) else why_not(run, models, layer)
    if reason:
        raise SpecError(reason)
    rows = []
    for model, seed in replicas:
        if layer is None or layer <= layers_alone(run, model):
            rows += _control_rows(run, model, seed, layer)
    if not rows:
        raise SpecError(left_out("controls", models) or "No control was measured in that layer.")
    return pd.DataFrame(rows)


def deletion_table(
    run: Run, replicas: ModelsAndSeeds, layer: int = 1, head: int | None = None
) -> pd.DataFrame:
    """Return the same by model, seed, `order` of removal and `share` that is removed.

    On one graph, edges go by their α in this layer and head. In a collection, nodes go by their
    pooling scores.
    """
    models = list(dict.fromkeys(model for model, _ in replicas))
    able = can_delete(run, models)
    if having("pooling", models):
        unable = left_out("weights", models, "removing of nodes")
        reason = "" if able else unable or "A sum or a mean has no top nodes to remove."
    elif models and not having("weights", models):
        reason = left_out("weights", models, "removing of edges")
    else:
        reason = why_not(run, able)
    if reason:
        raise SpecError(reason)
    rows = []
    for model, seed in replicas:
        if model in able:
            rows += _deletion_rows(run, model, seed, layer, head)
    return pd.DataFrame(rows)
