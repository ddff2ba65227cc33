"""Which of a pass's calls are the model's layers, and what must be said of the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from supergat.core.notes import Note, NoteKind
from supergat.core.words import joined
from supergat.models.readouts.base import Pooling
from supergat.nn import AttentionTap
from supergat.recording import softmaxes
from supergat.recording.arrays import as_matrix
from supergat.recording.flow import NO_ORIGINS, Origins
from supergat.recording.hooks import Call
from supergat.recording.layers import has_no_attention, is_pygs
from supergat.recording.outputs import Output, is_same
from supergat.recording.tamperer import Target
from supergat.recording.watcher import AttentionWatcher
from supergat.runs.replica import RecordedLayer


class Watched(NamedTuple):
    """One pass, as its hooks left it."""

    watcher: AttentionWatcher
    output: Output
    used: Origins  # of all that the model returned
    origins: list[Origins]  # of each of the output's arrays


@dataclass
class Pass:
    """What two passes showed of a model. Each `why` is a clause, or empty if all is well."""

    output: Output
    again: Output  # of a second pass, from another random state
    reordered_outputs: list[int]  # the places of the arrays whose rows are not in the graph's order
    layers: list[RecordedLayer]
    layer_targets: list[Target]
    hidden: np.ndarray | None  # the last layer's input, or a lone layer's output
    depth: int  # how many times messages were passed
    poolings: dict[str, Pooling]  # by title
    pooling_targets: list[Target]  # none unless all pooling can be replaced
    notes: list[str]
    why_unscored: str  # why there is no e
    why_fixed: str  # why α cannot be replaced
    why_partial: str  # why some attention may not be among the layers
    why_random: str  # why α does not repeat
    why_unpooled: str  # why some pooling is not among the poolings


def _repeats(call: Call, again: Sequence[Call]) -> bool:
    """Say whether a call had the same α, or the same weights, in the second pass."""
    if call.number >= len(again):
        return False
    twin = again[call.number]
    if call.pooling and twin.pooling:
        return is_same(call.pooling.weight, twin.pooling.weight)
    if not (call.layer and twin.layer):
        return False
    same_edges = np.array_equal(call.layer.edges.source, twin.layer.edges.source)
    return same_edges and is_same(call.layer.alpha, twin.layer.alpha)


def _choose(watcher: AttentionWatcher, repeating: set[int]) -> list[Call]:
    """Return the calls that are recorded, and give each of the others its obstacle.

    A module's further call is a further layer only if one call feeds the other. Of calls side by
    side, the one on the real input is taken to be the first that repeats.
    """
    kept: list[Call] = []
    for call in sorted(watcher.calls, key=lambda call: call.number not in repeating):
        if call.obstacle:
            continue
        has_one_column = not call.pools and call.output is not None and call.output.shape[1] == 1
        same_module = (other for other in kept if other.module is call.module)
        if has_one_column and call in watcher.ranked:
            call.obstacle = "it scores the nodes for pooling"
        elif not all(call in other.upstream or other in call.upstream for other in same_module):
            call.title = f"Another call of {call.title}"
            call.obstacle = "it runs beside the recorded one, on other input, and not after it"
        else:
            kept.append(call)
    return sorted(kept, key=lambda call: call.number)


def _titled(calls: list[Call]) -> Iterator[tuple[str, Call]]:
    """Yield each call with a title of its own. A module's repeated calls are numbered."""
    totals = Counter(call.title for call in calls)
    so_far = Counter[str]()
    for call in calls:
        so_far[call.title] += 1
        if totals[call.title] > 1:
            yield f"{call.title}, call {so_far[call.title]}", call
        else:
            yield call.title, call


def _targets(calls: list[Call]) -> list[Target]:
    return [Target(call.number, number, call.order) for number, call in enumerate(calls, start=1)]


def _hidden_state(layers: list[Call]) -> np.ndarray | None:
    if len(layers) > 1:
        return layers[-1].input
    if layers:
        return layers[0].output
    return None


def _with_untapped_softmax(watched: Watched) -> list[str]:
    """Name the modules in which a softmax over edges reached the scores without a tap."""
    watcher = watched.watcher
    origins = NO_ORIGINS
    for array, of_array in zip(watched.output.arrays, watched.origins, strict=True):
        # A model may also return its α from before the tap, for the user to look at.
        is_by_example = array.shape[:1] == (watcher.level.num_examples,)
        if is_by_example and as_matrix(array, watcher.num_nodes) is None:
            origins |= of_array
    with_softmax = softmaxes.finished_in(origins)
    return [
        frame.title
        for frame in watcher.finished
        if frame in with_softmax
        and frame not in watcher.untapped  # those are named already
        and not is_pygs(frame.module)
        and not any(call.why_fixed for call in frame.calls)
    ]


def _unrecorded_attention(name: str, watched: Watched) -> tuple[str, list[str]]:
    """Return why some attention may not be among the layers, and the notes that say so."""
    watcher = watched.watcher
    causes = []
    unknown = [frame.title for frame in watcher.untapped if not has_no_attention(frame.module)]
    if unknown:
        causes.append(f"{joined(unknown)} may have attention that was not recorded")
    with_softmax = _with_untapped_softmax(watched)
    if with_softmax:
        causes.append(f"a softmax over edges in {joined(with_softmax)} was not recorded")
    notes = [f"In {name}, {x}. Pass any α through supergat.nn.AttentionTap." for x in causes]
    if any(call.obstacle and not call.pools for call in watcher.calls):
        causes.append("not every attention layer was recorded")
    return next(iter(causes), ""), notes


def _unrecorded_pooling(name: str, watcher: AttentionWatcher) -> tuple[str, list[str]]:
    """Return why some pooling is not among the steps, and the note that says so."""
    if watcher.unfollowed:
        cause = f"{joined(watcher.unfollowed)} may pool in a way that cannot be followed"
        return cause, [f"In {name}, {cause}, so no weights are shown for that."]
    if any(call.obstacle and call.pools for call in watcher.calls):
        return "not every pooling step was recorded", []
    return "", []


def _reordered_outputs(watched: Watched) -> list[int]:
    """Return the places of the output's arrays that are still in a layer's own order of nodes."""
    watcher = watched.watcher
    if all(call.order is None for call in watcher.calls):
        return []
    numbering = watcher.numbering
    return [
        place
        for place, array in enumerate(watched.output.arrays)
        if array.shape[:1] == (watcher.num_nodes,)
        and numbering.order_of(watched.origins[place]) is not numbering.original
    ]


def pass_of(name: str, first: Watched, second: Watched) -> Pass:
    """Sum up two passes of the model that has this name."""
    watcher = first.watcher
    repeating = {call.number for call in watcher.calls if _repeats(call, second.watcher.calls)}
    kept = _choose(watcher, repeating)
    layers = [call for call in kept if not call.pools]
    steps = [call for call in kept if call.pools]
    for call in kept:
        if isinstance(call.module, AttentionTap) and call not in first.used:
            call.why_fixed = "returns an α that the output does not use"

    why_unpooled, pooling_notes = _unrecorded_pooling(name, watcher)
    why_partial, attention_notes = _unrecorded_attention(name, first)
    notes = [f"{x.title} of {name} is left out: {x.obstacle}." for x in watcher.calls if x.obstacle]
    notes += pooling_notes + attention_notes
    plain = [frame.title for frame in watcher.untapped if has_no_attention(frame.module)]
    if layers and plain:
        words = f"Layers without attention also ran in {name}: {joined(plain)}."
        notes.append(Note(NoteKind.WITHOUT_ATTENTION, words))
    why_random = ""
    drawn = [call.title for call in kept if call.number not in repeating]
    if drawn:
        why_random = f"α in {joined(drawn)} differs from pass to pass"
        notes.append(f"In {name}, {why_random}, so what is shown is one random draw.")

    can_repool = not why_unpooled and not any(call.why_fixed for call in steps)
    return Pass(
        output=first.output,
        again=second.output,
        reordered_outputs=_reordered_outputs(first),
        layers=[call.layer._replace(name=title) for title, call in _titled(layers) if call.layer],
        layer_targets=_targets(layers),
        hidden=_hidden_state(layers),
        depth=len(layers) + len(watcher.untapped),
        poolings={title: call.pooling for title, call in _titled(steps) if call.pooling},
        pooling_targets=_targets(steps) if can_repool else [],
        notes=list(dict.fromkeys(notes)),
        why_unscored=next((f"{x.title} {x.why_unscored}" for x in layers if x.why_unscored), ""),
        why_fixed=next((f"{x.title} {x.why_fixed}" for x in layers if x.why_fixed), ""),
        why_partial=why_partial,
        why_random=why_random,
        why_unpooled=why_unpooled,
    )
