"""One seed's Recording, from arrays or from passes of a module, and a model's Replicas."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from supergat.analysis.attention import agreement, controls
from supergat.analysis.snapshot import Reweigh, sums_to_one
from supergat.core.errors import RecordingError
from supergat.core.graph import Edges, Graph
from supergat.core.task import TEST, VALIDATION
from supergat.recording.arrays import layers_from_arrays, require_finite, sum_note
from supergat.recording.outputs import NO_EVIDENCE, ClassOutput, is_same, is_sound
from supergat.runs.listed import Listed
from supergat.runs.model import OF_ATTENTION, Ability, Model
from supergat.runs.run import Control, Effects, RecordedLayer, Recording, Replica

if TYPE_CHECKING:
    from supergat.recording.calls import Pass
    from supergat.recording.passes import Subject

MOST_EXTRA_VALUES = 10_000_000  # of α, in the two further passes that each layer alone costs
NOT_REPEATING = (
    "its output differs from pass to pass in evaluation mode (does F.dropout have "
    "training=self.training?)"
)
STILL_REORDERED = (
    "its output is still in the order that the model gave the nodes (put the rows back, as in "
    "out[order.argsort()])"
)
Missing = dict[Ability, str]


class Recorded(NamedTuple):
    recording: Recording
    missing: Missing
    notes: list[str]
    poolings: tuple[str, ...] = ()  # the names of its steps


def _sum_notes(name: str, layers: list[RecordedLayer]) -> list[str]:
    """One is enough."""
    notes = (sum_note(x, f"Layer {n} of {name!r}") for n, x in enumerate(layers, start=1))
    return list(islice(filter(None, notes), 1))


def _of_attention(layers: list[RecordedLayer], graph: Graph) -> Recording:
    logits, hidden = (np.empty((len(x.labels), 0), np.float32) for x in (graph.task, graph))
    return Recording(tuple(layers), logits, hidden, {})


def from_arrays(name: str, given: Any, graph: Graph) -> Recorded:
    layers = layers_from_arrays(name, given, graph.num_nodes)
    lacking: list[Ability] = [
        "scores",
        "predictions",
        "accuracy",
        "embeddings",
        "controls",
        "effects",
        "pooling",
    ]
    missing = dict.fromkeys(lacking, "arrays give only α")
    return Recorded(_of_attention(layers, graph), missing, _sum_notes(name, layers))


def _tampered(control: str, seed: int, layer: int, edges: Edges, alpha: np.ndarray) -> np.ndarray:
    """α that is no softmax keeps each target's total, so that only its sharing out changes."""
    changed = controls.tampered(control, seed, layer, edges, alpha)
    if control == controls.UNIFORM and not sums_to_one(edges, alpha):
        return changed * edges.sum(alpha)[edges.target]
    return changed


def _repooled(control: str, seed: int, step: int, edges: Edges, table: np.ndarray) -> np.ndarray:
    """Uniform pooling keeps every node, with the mean of the weights that its graph kept."""
    if control == controls.SHUFFLED or table.shape[1] == 1:  # the latter is a readout's α
        return _tampered(control, seed, step, edges, table)
    kept = (table[:, 2] >= 0).astype(np.float64)
    mean = edges.sum(table[:, 1] * kept)[edges.target] / edges.sum(kept)[edges.target]
    return np.column_stack([table[:, 0], mean, np.arange(len(table))])


class _Rerunner:
    """What must be measured while the module is at hand."""

    def __init__(self, subject: "Subject", seen: "Pass", reading: ClassOutput) -> None:
        self.subject, self.seen, self.reading = subject, seen, reading
        self.logits = reading.logits(seen.output)
        values = sum(layer.alpha.size for layer in seen.layers)
        self.is_small = 2 * len(seen.layers) * values <= MOST_EXTRA_VALUES

    def logits_with(self, reweigh: Reweigh, layer: int | None = None) -> np.ndarray:
        numbers = [x for x in self.seen.layer_targets if layer in (None, x.number)]
        return self.reading.logits(self.subject.output_with(reweigh, numbers))

    def _scores(self, logits: np.ndarray) -> dict[str, float]:
        graph = self.subject.graph
        test, before = graph.task.examples_in(TEST), graph.task.predict(self.logits)
        return controls.scores_on_test(graph, before, logits[test])

    def pooling_controls(self, seed: int) -> Iterator[Control]:
        numbers = self.seen.pooling_targets
        if not numbers:
            return
        yield Control(None, controls.LEARNED, **self._scores(self.logits))
        for control in (controls.UNIFORM, controls.SHUFFLED):
            with suppress(RecordingError):  # a model may need just so many nodes to be kept
                output = self.subject.output_with(partial(_repooled, control, seed), numbers)
                yield Control(
                    None, f"{control} pooling", **self._scores(self.reading.logits(output))
                )

    def controls(self, seed: int) -> Iterator[Control]:
        count = len(self.seen.layers)

        @cache
        def scores(control: str, layer: int | None) -> dict[str, float]:
            changed = self.logits
            if control != controls.LEARNED:
                changed = self.logits_with(partial(_tampered, control, seed), layer)
            return self._scores(changed)

        whole = [] if self.seen.why_partial else [None]
        for layer in (*whole, *range(1, count * self.is_small + 1)):
            for control in controls.CONTROLS:
                yield Control(layer, control, **scores(control, layer if count > 1 else None))

    def effects(self) -> Effects | str:
        """Or why there are none."""
        if not self.is_small:
            return "the recording is too large"
        cuts = agreement.edges_to_cut([x.edges for x in self.seen.layers], self.seen.depth - 1)
        # Many targets share a pass, so cutting half of them must leave the others as they were.
        first = cuts[cuts[:, 2] == 0]
        others, cutting = first[1::2, 1], partial(agreement.without, first[::2])
        if not is_same(self.logits[others], self.logits_with(cutting)[others], 1e-5):
            return "its nodes affect one another from further away than its layers reach"
        return agreement.measure_effects(cuts, self.logits, lambda x, at: self.logits_with(x)[at])


def _why_no_scores(seen: "Pass", graph: Graph) -> str:
    """e and φ are kept in every layer, or else in none."""
    from supergat.recording import scores  # arrays need no torch

    obstacles = filter(None, (scores.obstacle(layer, graph) for layer in seen.layers))
    return seen.why_random or seen.why_unscored or next(obstacles, "")


def _require_sound(name: str, seen: "Pass", place: int) -> None:
    for number, layer in enumerate(seen.layers, start=1):
        require_finite(layer.alpha, f"Layer {number} of {name!r}, {layer.name},")
    for title, step in seen.poolings.items():
        if not np.isfinite(step.weight[step.kept]).all():
            raise RecordingError(f"{title} of {name!r} has NaN or infinite weights.")
    if seen.output.arrays and not is_sound(seen.output.arrays[place]):
        last = f" from {seen.layers[-1].name} on, since α is sound" if seen.layers else ""
        raise RecordingError(
            f"The output of {name!r} holds NaN or infinity. Check the weights{last}."
        )


def from_module(
    subject: "Subject", seen: "Pass", reading: ClassOutput | str, seed: int
) -> Recorded:
    """`reading` says how its output gives class scores, or why it does not."""
    name, graph, task = subject.name, subject.graph, subject.graph.task
    recording, notes = _of_attention(seen.layers, graph), seen.notes + _sum_notes(name, seen.layers)
    place = 0 if isinstance(reading, str) else reading.place
    _require_sound(name, seen, place)
    could_score = isinstance(reading, ClassOutput) or reading == NO_EVIDENCE
    if could_score and place in seen.reordered_outputs:
        reading = STILL_REORDERED
        notes.append(f"{name} has no predictions, accuracy or controls: {reading}.")
    elif could_score and not is_same(seen.output.arrays[place], seen.again.arrays[place]):
        reading = NOT_REPEATING
        notes.append(f"{name} has no predictions, accuracy or controls: {reading}.")
    predictions = reading if isinstance(reading, str) else ""
    untested = f"the {'data' if graph.collection else 'graph'} has no test {task.unit}s"
    accuracy = predictions or ("" if len(task.examples_in(TEST)) else untested)
    missing: Missing = {
        "predictions": predictions,
        "accuracy": accuracy,
        "controls": accuracy or seen.why_fixed or seen.why_partial,
        "effects": predictions or seen.why_fixed or seen.why_partial,
        "embeddings": "the pass showed none" if seen.hidden is None else seen.why_random,
        "scores": _why_no_scores(seen, graph),
        "stability": seen.why_random,
    }
    if graph.collection:
        missing["effects"] = "it classifies whole graphs"
        missing["pooling"] = "" if seen.poolings else seen.why_unpooled or "none was recognised"
        recording = replace(recording, poolings=tuple(seen.poolings.values()))
    if any(isinstance(layer.score, Listed) for layer in seen.layers):
        missing["any pair"] = "its score is kept only for edges and for samples of non-edges"
    if not seen.layers:
        missing |= dict.fromkeys(OF_ATTENTION, seen.why_partial or "there is no attention")
    if seen.hidden is not None:
        recording = replace(recording, embeddings=seen.hidden.astype(np.float32))
    if isinstance(reading, ClassOutput):
        again = _Rerunner(subject, seen, reading)
        accuracies = {
            column: task.accuracy(task.predict(again.logits[examples]), part)
            for column, part in {"test_accuracy": TEST, "val_accuracy": VALIDATION}.items()
            if len(examples := task.examples_in(part))
        }
        recording = replace(recording, logits=again.logits, accuracies=accuracies)
        if not accuracy:
            of_alpha = again.controls(seed) if seen.layers and not seen.why_fixed else ()
            measured = dict.fromkeys([*of_alpha, *again.pooling_controls(seed)])
            recording = replace(recording, controls=tuple(measured))
        if isinstance(effects := missing["effects"] or again.effects(), str):
            missing["effects"] = effects
        else:
            recording = replace(recording, effects=effects)
    missing = {ability: x for ability, x in missing.items() if x}
    return Recorded(recording, missing, notes, tuple(seen.poolings))


def _within(recording: Recording, model: Model) -> Recording:
    """What one seed lacks, none shows."""
    if not model.has("scores"):
        recording = replace(
            recording, layers=tuple(x._replace(score=None) for x in recording.layers)
        )
    if not model.has("predictions"):
        recording = replace(recording, logits=recording.logits[:, :0], accuracies={}, controls=())
    return recording if model.has("effects") else replace(recording, effects=None)


def _same_edges(first: RecordedLayer, second: RecordedLayer) -> bool:
    parts = ("source", "starts")
    return all(np.array_equal(getattr(first.edges, x), getattr(second.edges, x)) for x in parts)


def replicas_of(model: Model, by_seed: Mapping[int, Recorded]) -> list[Replica]:
    """`model` has a name and a colour, and is missing what its origin rules out."""
    recordings = [x.recording for x in by_seed.values()]
    layers, missing = recordings[0].layers, dict(model.missing)
    if (
        len({(len(own.poolings), *(x.alpha.shape[1] for x in own.layers)) for own in recordings})
        > 1
    ):
        raise RecordingError(
            f"The seeds of {model.name!r} differ in their layers or heads. A list holds one "
            "model's seeds; give different models names of their own."
        )
    if not all(all(map(_same_edges, layers, x.layers)) for x in recordings):
        missing["stability"] = "its edges differ from seed to seed"
    for own in by_seed.values():
        missing = own.missing | missing
    missing["weights"] = "a recording is kept without weights"
    scores = enumerate((None if "scores" in missing else x.score for x in layers), start=1)
    model = replace(
        model,
        heads=tuple(layer.alpha.shape[1] for layer in layers) or (1,),
        missing=tuple(missing.items()),
        probed=tuple(number for number, score in scores if score and not score.has_phi),
        layer_names=tuple(layer.name for layer in layers),
        poolings=next(iter(by_seed.values())).poolings,
    )
    return [Replica.recorded(model, n, _within(x.recording, model)) for n, x in by_seed.items()]
