"""One seed's Recording, from arrays or from passes of a module, and a model's Replicas."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from supergat.core.errors import RecordingError
from supergat.core.graph import Graph
from supergat.core.split import TEST, VALIDATION
from supergat.core.task import Task
from supergat.recording.arrays import layers_from_arrays, require_finite, sum_note
from supergat.recording.outputs import NO_EVIDENCE, OTHER_SCALE, Reading, is_same, is_sound
from supergat.recording.reruns import ModuleReruns
from supergat.runs.listed import Listed
from supergat.runs.model import OF_ATTENTION, Ability, Model
from supergat.runs.replica import Control, RecordedLayer, Recording, Replica

if TYPE_CHECKING:  # arrays need no torch
    from supergat.recording.calls import Pass
    from supergat.recording.passes import Subject

NOT_REPEATING = (
    "its output differs from pass to pass in evaluation mode (does F.dropout have "
    "training=self.training?)"
)
STILL_REORDERED = (
    "its output is still in the order that the model gave the nodes (put the rows back, as in "
    "out[order.argsort()])"
)
_NOT_IN_ARRAYS: tuple[Ability, ...] = (
    "scores",
    "predictions",
    "accuracy",
    "embeddings",
    "controls",
    "effects",
    "pooling",
)
Missing = dict[Ability, str]  # what a model cannot show, and why


class Recorded(NamedTuple):
    """One seed's recording, with what must be said of it."""

    recording: Recording
    missing: Missing
    notes: list[str]
    poolings: tuple[str, ...] = ()  # the names of its steps


def _sum_notes(name: str, layers: list[RecordedLayer]) -> list[str]:
    """Return a note on the first layer whose α is no softmax, if there is one."""
    for number, layer in enumerate(layers, start=1):
        note = sum_note(layer, f"Layer {number} of {name!r}")
        if note:
            return [note]
    return []


def _attention_alone(layers: list[RecordedLayer], graph: Graph) -> Recording:
    no_logits = np.empty((len(graph.task.labels), 0), np.float32)
    no_embeddings = np.empty((graph.num_nodes, 0), np.float32)
    return Recording(tuple(layers), no_logits, no_embeddings, {})


def from_arrays(name: str, given: Any, graph: Graph) -> Recorded:
    """Record a model that is given as each layer's (edge_index, alpha) or matrix."""
    layers = layers_from_arrays(name, given, graph.num_nodes)
    missing = dict.fromkeys(_NOT_IN_ARRAYS, "arrays give only α")
    return Recorded(_attention_alone(layers, graph), missing, _sum_notes(name, layers))


def _require_sound(name: str, seen: "Pass", place: int) -> None:
    """Refuse NaN or infinity in α, in the pooling, or in the output's array at this place."""
    for number, layer in enumerate(seen.layers, start=1):
        require_finite(layer.alpha, f"Layer {number} of {name!r}, {layer.name},")
    for title, step in seen.poolings.items():
        if not np.isfinite(step.weight[step.kept]).all():
            raise RecordingError(f"{title} of {name!r} has NaN or infinite weights.")
    if seen.output.arrays and not is_sound(seen.output.arrays[place]):
        advice = "Check the weights"
        if seen.layers:
            advice += f" from {seen.layers[-1].name} on, since α is sound"
        raise RecordingError(f"The output of {name!r} holds NaN or infinity. {advice}.")


def _why_unusable(seen: "Pass", place: int) -> str:
    """Say why an array with the shape of class scores gives no predictions, or return ""."""
    if place in seen.reordered_outputs:
        return STILL_REORDERED
    if not is_same(seen.output.arrays[place], seen.again.arrays[place]):
        return NOT_REPEATING
    return ""


def _why_no_scores(seen: "Pass", graph: Graph) -> str:
    """Say why e and φ cannot be kept in every layer, and so are kept in none; or return ""."""
    from supergat.recording import scores  # arrays need no torch

    obstacles = (scores.obstacle(layer, graph) for layer in seen.layers)
    return seen.why_random or seen.why_unscored or next(filter(None, obstacles), "")


def _missing(subject: "Subject", seen: "Pass", why_no_predictions: str) -> Missing:
    """Return what a module's recording cannot show, as far as its first passes tell."""
    task = subject.graph.task
    why_no_accuracy = why_no_predictions
    if not why_no_accuracy and not len(task.examples_in(TEST)):
        why_no_accuracy = f"the {subject.level.whole} has no test {task.unit}s"
    why_not_replaceable = seen.why_fixed or seen.why_partial
    why_no_pooling = ""
    if not seen.poolings:
        why_no_pooling = seen.why_unpooled or "none was recognised"
    causes: Missing = {
        "predictions": why_no_predictions,
        "accuracy": why_no_accuracy,
        "controls": why_no_accuracy or why_not_replaceable,
        "effects": why_no_predictions or why_not_replaceable,
        "embeddings": "the pass showed none" if seen.hidden is None else seen.why_random,
        "scores": _why_no_scores(seen, subject.graph),
        "stability": seen.why_random,
    }
    causes |= subject.level.missing(why_no_pooling)
    if any(isinstance(layer.score, Listed) for layer in seen.layers):
        causes["any pair"] = "its score is kept only for edges and for samples of non-edges"
    if not seen.layers:
        causes |= dict.fromkeys(OF_ATTENTION, seen.why_partial or "there is no attention")
    return {ability: cause for ability, cause in causes.items() if cause}


def _results(logits: np.ndarray, graph: Graph) -> dict[str, float]:
    """Return the test and validation metrics, where the split has such examples."""
    task = graph.task
    results: dict[str, float] = {}
    for part in (TEST, VALIDATION):
        examples = task.examples_in(part)
        if len(examples):
            results |= task.scores(logits[examples], part)
    return results


def _controls(reruns: ModuleReruns, seed: int) -> tuple[Control, ...]:
    """Measure the controls of attention and of pooling."""
    measured: list[Control] = []
    if reruns.seen.layers and not reruns.seen.why_fixed:
        measured += reruns.attention_controls(seed)
    measured += reruns.pooling_controls(seed)
    # Both kinds begin with "learned", which is kept once.
    return tuple({(each.layer, each.control): each for each in measured}.values())


def from_module(subject: "Subject", seen: "Pass", reading: Reading | str, seed: int) -> Recorded:
    """Record a module that has been watched, and measure its controls and effects.

    `reading` says how its output gives predictions, or why it does not.
    """
    name = subject.name
    notes = seen.notes + _sum_notes(name, seen.layers)
    place = reading.place if isinstance(reading, Reading) else 0
    _require_sound(name, seen, place)
    if isinstance(reading, Reading) or reading == NO_EVIDENCE:
        cause = _why_unusable(seen, place)
        if cause:
            reading = cause
            notes.append(f"{name} has no predictions, accuracy or controls: {cause}.")
    if reading == OTHER_SCALE:
        notes.append(f"{name} has no predictions or controls: {reading}.")
    missing = _missing(subject, seen, reading if isinstance(reading, str) else "")

    parts: dict[str, Any] = {"poolings": tuple(seen.poolings.values())}
    if seen.hidden is not None:
        parts["embeddings"] = seen.hidden.astype(np.float32)
    if isinstance(reading, Reading):
        reruns = ModuleReruns(subject, seen, reading)
        parts["logits"] = reruns.logits
        parts["results"] = _results(reruns.logits, subject.graph)
        if "accuracy" not in missing:
            parts["controls"] = _controls(reruns, seed)
        effects = missing.get("effects") or reruns.effects()
        if isinstance(effects, str):
            missing["effects"] = effects
        else:
            parts["effects"] = effects
    recording = replace(_attention_alone(seen.layers, subject.graph), **parts)
    return Recorded(recording, missing, notes, tuple(seen.poolings))


def _limited_to(model: Model, recording: Recording) -> Recording:
    """Return a seed's recording without what its model lacks because another seed does."""
    if not model.has("scores"):
        layers = tuple(layer._replace(score=None) for layer in recording.layers)
        recording = replace(recording, layers=layers)
    if not model.has("predictions"):
        recording = replace(recording, logits=recording.logits[:, :0], results={}, controls=())
    if not model.has("effects"):
        recording = replace(recording, effects=None)
    return recording


def _heads(recording: Recording) -> tuple[int, ...]:
    return tuple(layer.alpha.shape[1] for layer in recording.layers)


def _have_same_edges(first: Recording, second: Recording) -> bool:
    return all(
        np.array_equal(one.edges.source, other.edges.source)
        and np.array_equal(one.edges.starts, other.edges.starts)
        for one, other in zip(first.layers, second.layers, strict=True)
    )


def replicas_of(task: Task, model: Model, by_seed: Mapping[int, Recorded]) -> list[Replica]:
    """Return a replica for each seed, with a model that describes them all.

    `model` has a name and a colour, and is missing what its origin rules out.
    """
    first = next(iter(by_seed.values()))
    recordings = [recorded.recording for recorded in by_seed.values()]
    if len({(_heads(recording), len(recording.poolings)) for recording in recordings}) > 1:
        raise RecordingError(
            f"The seeds of {model.name!r} differ in their layers or heads. A list holds one "
            "model's seeds; give different models names of their own."
        )
    missing = dict(model.missing)
    if not all(_have_same_edges(first.recording, recording) for recording in recordings):
        missing["stability"] = "its edges differ from seed to seed"
    for recorded in by_seed.values():
        missing = recorded.missing | missing  # the first cause stands
    missing["weights"] = "a recording is kept without weights"

    layers = first.recording.layers
    probed = [n for n, x in enumerate(layers, start=1) if x.score and not x.score.has_phi]
    model = replace(
        model,
        heads=_heads(first.recording) or (1,),
        missing=tuple(missing.items()),
        probed=() if "scores" in missing else tuple(probed),
        layer_names=tuple(layer.name for layer in layers),
        poolings=first.poolings,
    )
    return [
        Replica.recorded(task, model, seed, _limited_to(model, recorded.recording))
        for seed, recorded in by_seed.items()
    ]
