"""Which of a pass's calls are the model's layers, and what must be said of the rest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from supergat.core.words import joined
from supergat.models.readouts.base import Pooling
from supergat.nn import AttentionTap
from supergat.recording.hooks import Call, Watcher
from supergat.recording.layers import has_no_attention
from supergat.recording.outputs import Output, is_same
from supergat.runs.run import WITHOUT_ATTENTION, RecordedLayer


@dataclass
class Pass:
    """What was seen. Each clause is empty if there is nothing to say."""

    output: Output
    again: Output  # of a second pass, from another random state
    layers: list[RecordedLayer]
    numbers: list[int]  # of each layer's call
    hidden: np.ndarray | None  # the last layer's input, or a lone layer's output
    depth: int  # how many times messages were passed
    notes: list[str]
    unscored: str  # why there is no e
    fixed: str  # why α cannot be replaced
    partial: str  # why some attention may not be among the layers
    random: str  # why α does not repeat
    poolings: dict[str, Pooling]  # by title
    steps: list[int]  # their calls' numbers; none unless all pooling can be replaced
    unpooled: str  # why some pooling is not among them


def _repeats(call: Call, again: Sequence[Call]) -> bool:
    if call.number >= len(again):
        return False
    if call.pooling and (other := again[call.number].pooling):
        return is_same(call.pooling.weight, other.weight)
    first, second = call.layer, again[call.number].layer
    if not (first and second):
        return False
    same_edges = np.array_equal(first.edges.source, second.edges.source)
    return same_edges and is_same(first.alpha, second.alpha)


def _choose(watcher: Watcher, repeating: set[int]) -> list[Call]:
    """A module's further call is a further layer only if one call feeds the other. Of calls side
    by side, the one on the real input is taken to be the first that repeats."""
    kept: list[Call] = []
    for call in sorted(watcher.calls, key=lambda x: x.number not in repeating):
        twins = (x for x in kept if x.module is call.module)
        one_column = not call.pools and call.output is not None and call.output.shape[1] == 1
        if call.obstacle:
            continue
        if one_column and watcher.flow.ranked & call.mark:
            call.obstacle = "it scores the nodes for pooling"
        elif not all(x.upstream & call.mark or call.upstream & x.mark for x in twins):
            call.title = f"Another call of {call.title}"
            call.obstacle = "it runs beside the recorded one, on other input, and not after it"
        else:
            kept.append(call)
    return sorted(kept, key=lambda call: call.number)


def _titled(calls: list[Call]) -> Iterator[tuple[str, Call]]:
    totals, so_far = Counter(x.title for x in calls), Counter[str]()
    for call in calls:
        so_far[call.title] += 1
        yield call.title + f", call {so_far[call.title]}" * (totals[call.title] > 1), call


def pass_of(name: str, watchers: Sequence[Watcher], outputs: Sequence[Output], used: int) -> Pass:
    """From two passes. `used` are the marks of the calls that the first one's output depends on."""
    watcher, second = watchers
    repeating = {x.number for x in watcher.calls if _repeats(x, second.calls)}
    kept = _choose(watcher, repeating)
    calls, steps = [x for x in kept if not x.pools], [x for x in kept if x.pools]
    notes = [f"{x.title} of {name} is left out: {x.obstacle}." for x in watcher.calls if x.obstacle]
    left = {x.pools for x in watcher.calls if x.obstacle}
    partial = "not every attention layer was recorded" if False in left else ""
    unpooled = "not every pooling step was recorded" if True in left else ""
    if watcher.unfollowed:
        unpooled = f"{joined(watcher.unfollowed)} may pool in a way that cannot be followed"
        notes.append(f"In {name}, {unpooled}, so no weights are shown for that.")
    if unknown := [title for title, module in watcher.others if not has_no_attention(module)]:
        partial = f"{joined(unknown)} may have attention that was not recorded"
        notes.append(f"In {name}, {partial}. Pass any α through supergat.nn.AttentionTap.")
    if calls and (plain := [title for title, _ in watcher.others if title not in unknown]):
        notes.append(f"{WITHOUT_ATTENTION} in {name}: {joined(plain)}.")
    random = ""
    if drawn := [x.title for x in kept if x.number not in repeating]:
        random = f"α in {joined(drawn)} differs from pass to pass"
        notes.append(f"In {name}, {random}, so what is shown is one random draw.")
    for call in kept:
        if isinstance(call.module, AttentionTap) and not used & call.mark:
            call.fixed = "returns an α that the output does not use"
    return Pass(
        output=outputs[0],
        again=outputs[1],
        layers=[x.layer._replace(name=title) for title, x in _titled(calls) if x.layer],
        numbers=[call.number for call in calls],
        hidden=calls[-1].input if calls[1:] else next((x.output for x in calls), None),
        depth=len(calls) + len(watcher.others),
        notes=list(dict.fromkeys(notes)),
        unscored=next((f"{x.title} {x.unscored}" for x in calls if x.unscored), ""),
        fixed=next((f"{x.title} {x.fixed}" for x in calls if x.fixed), ""),
        partial=partial,
        random=random,
        poolings={title: x.pooling for title, x in _titled(steps) if x.pooling},
        steps=[] if unpooled or any(x.fixed for x in steps) else [x.number for x in steps],
        unpooled=unpooled,
    )
