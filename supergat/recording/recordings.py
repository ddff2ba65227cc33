"""One model's Recording, from its arrays or from passes of its module."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from supergat.analysis.attention import controls
from supergat.analysis.snapshot import sums_to_one
from supergat.core.errors import RecordingError
from supergat.core.graph import Edges, Graph
from supergat.core.task import TEST, VALIDATION
from supergat.recording.arrays import layer_from_arrays, sum_note
from supergat.recording.outputs import ClassOutput, is_sound, reading_of
from supergat.runs.model import ONE_PASS, Ability, Model
from supergat.runs.run import Control, RecordedLayer, Recording

if TYPE_CHECKING:
    from supergat.recording.hooks import Pass
    from supergat.recording.passes import Subject

MOST_EXTRA_VALUES = 10_000_000  # of α, in the two further passes that each layer alone costs
Missing = dict[Ability, str]
Recorded = tuple[Model, Recording, list[str]]  # with notes for whoever reads it


def _sum_notes(name: str, layers: list[RecordedLayer]) -> list[str]:
    """One is enough."""
    notes = (sum_note(x, f"Layer {n} of {name!r}") for n, x in enumerate(layers, start=1))
    return list(islice(filter(None, notes), 1))


def _model(name: str, colour: str, layers: list[RecordedLayer], missing: Missing) -> Model:
    always: Missing = {"weights": "a recording is one pass, without weights"}
    scores = enumerate((layer.score for layer in layers), start=1)
    return Model(
        name=name,
        title=name,
        colour=colour,
        heads=tuple(layer.alpha.shape[1] for layer in layers),
        missing=(ONE_PASS, *(always | missing).items()),
        probed=tuple(number for number, score in scores if score and not score.has_phi),
        layer_names=tuple(layer.name for layer in layers),
    )


def _of_attention(layers: list[RecordedLayer], graph: Graph) -> Recording:
    nothing = np.empty((graph.num_nodes, 0), np.float32)
    return Recording(tuple(layers), nothing, nothing, {})


def _is_one_layer(given: Any) -> bool:
    """(edge_index, alpha) as PyG returns it, outside a list."""
    try:
        return hasattr(given[0], "shape") or np.ndim(given[0][0][0]) == 0
    except (TypeError, LookupError, ValueError):
        return False


def from_arrays(name: str, colour: str, given: Any, graph: Graph) -> Recorded:
    if not isinstance(given, list | tuple) or not given:
        raise RecordingError(
            f"{name!r} must be a torch module, or a list with (edge_index, alpha) for each layer, "
            f"not {'an empty ' if isinstance(given, list | tuple) else ''}{type(given).__name__}."
        )
    pairs = [given] if _is_one_layer(given) else given
    layers = [
        layer_from_arrays(pair, graph.num_nodes, f"Layer {number} of {name!r}")
        for number, pair in enumerate(pairs, start=1)
    ]
    abilities: list[Ability] = ["scores", "predictions", "accuracy", "embeddings", "controls"]
    missing = dict.fromkeys(abilities, "arrays give only α")
    return (
        _model(name, colour, layers, missing),
        _of_attention(layers, graph),
        _sum_notes(name, layers),
    )


def _tampered(control: str, layer: int, edges: Edges, alpha: np.ndarray) -> np.ndarray:
    """α that is no softmax keeps each target's total, so that only its sharing out changes."""
    changed = controls.tampered(control, 0, layer, edges, alpha)
    if control == controls.UNIFORM and not sums_to_one(edges, alpha):
        return changed * edges.sum(alpha)[edges.target]
    return changed


def _controls(
    subject: "Subject", graph: Graph, seen: "Pass", reading: ClassOutput
) -> Iterator[Control]:
    logits, layers = reading.logits(seen.output), seen.layers
    test, before = graph.task.examples_in(TEST), graph.task.predict(logits)
    extra = 2 * len(layers) * sum(layer.alpha.size for layer in layers)
    alone = range(1, len(layers) + 1) if extra <= MOST_EXTRA_VALUES else ()

    @cache
    def scores(control: str, layer: int | None) -> dict[str, float]:
        changed = logits
        if control != controls.LEARNED:
            changed = reading.logits(subject.output_with(partial(_tampered, control), layer))
        return controls.scores_on_test(graph, before, changed[test])

    for layer in (None, *alone):
        for control in controls.CONTROLS:
            yield Control(layer, control, **scores(control, layer if layers[1:] else None))


def _missing(seen: "Pass", reading: ClassOutput | str, graph: Graph) -> Missing:
    predictions = reading if isinstance(reading, str) else ""
    accuracy = predictions or (
        "" if len(graph.task.examples_in(TEST)) else "the graph has no test nodes"
    )
    tampering = "not every attention layer was recorded" if seen.left_out else ""
    if seen.unchangeable:
        tampering = f"{seen.unchangeable[0]} has a `message` of its own"
    causes: Missing = {
        "predictions": predictions,
        "accuracy": accuracy,
        "controls": accuracy or tampering,
        "embeddings": "the pass showed none" if seen.hidden is None else "",
        "scores": _why_no_scores(seen, graph),
    }
    return {ability: cause for ability, cause in causes.items() if cause}


def _why_no_scores(seen: "Pass", graph: Graph) -> str:
    """e and φ are kept in every layer, or else in none."""
    from supergat.recording import scores  # arrays need no torch

    obstacles = filter(None, (scores.obstacle(layer, graph) for layer in seen.layers))
    return next(iter(seen.unscored or obstacles), "")


def from_module(subject: "Subject", colour: str, graph: Graph) -> Recorded:
    seen = subject.watch()
    reading = reading_of(seen.output, graph)
    place = 0 if isinstance(reading, str) else reading.place
    if seen.output and not is_sound(seen.output[place]):
        raise RecordingError(
            f"The output of {subject.name!r} holds NaN or infinity, though α is sound up to its "
            f"last attention layer, {seen.layers[-1].name}. Check that layer's weights and what "
            "follows it."
        )
    missing = _missing(seen, reading, graph)
    layers = [x._replace(score=None) if "scores" in missing else x for x in seen.layers]
    recording = _of_attention(layers, graph)
    if seen.hidden is not None:
        recording = replace(recording, embeddings=seen.hidden.astype(np.float32))
    if isinstance(reading, ClassOutput):
        logits = reading.logits(seen.output)
        task, parts = graph.task, {"test_accuracy": TEST, "val_accuracy": VALIDATION}
        accuracies = {
            name: task.accuracy(task.predict(logits[examples]), part)
            for name, part in parts.items()
            if len(examples := task.examples_in(part))
        }
        measured = () if "controls" in missing else _controls(subject, graph, seen, reading)
        recording = replace(recording, logits=logits, accuracies=accuracies, controls=(*measured,))
    notes = [*seen.left_out, *_sum_notes(subject.name, layers)]
    return _model(subject.name, colour, layers, missing), recording, notes
