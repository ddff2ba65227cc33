"""What must be measured while a user's module is at hand: the controls, and the effects."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from supergat.analysis.attention import agreement
from supergat.analysis.controls import tampering
from supergat.analysis.layer import sums_to_one
from supergat.analysis.numpy_operations import Reweigh
from supergat.core.edges import Edges
from supergat.core.errors import RecordingError
from supergat.core.split import TEST
from supergat.recording.outputs import Reading, is_same
from supergat.runs.replica import Control, Effects

if TYPE_CHECKING:
    from supergat.recording.calls import Pass
    from supergat.recording.passes import Subject

MOST_EXTRA_VALUES = 10_000_000  # of α, in the two further passes that each layer alone costs


def _tampered(control: str, seed: int, layer: int, edges: Edges, alpha: np.ndarray) -> np.ndarray:
    """Return α made uniform or shuffled."""
    changed = tampering.tampered_alpha(control, seed, layer, edges, alpha)
    if control == tampering.UNIFORM and not sums_to_one(edges, alpha):
        # α that is no softmax keeps each target's total, so that only its sharing out changes.
        return changed * edges.sum(alpha)[edges.target]
    return changed


def _repooled(control: str, seed: int, step: int, edges: Edges, table: np.ndarray) -> np.ndarray:
    """Return a pooling's table made uniform or shuffled. Its edges lead from nodes to graphs.

    Uniform pooling keeps every node, with the mean of the weights that its graph kept.
    """
    is_readouts_alpha = table.shape[1] == 1
    if control == tampering.SHUFFLED or is_readouts_alpha:
        return _tampered(control, seed, step, edges, table)
    score, weight, place = table.T
    even = tampering.uniform_weights(edges, weight.astype(np.float64), kept=place >= 0)
    return np.column_stack([score, even, np.arange(len(table))])


class ModuleReruns:
    """Further passes of a module that makes predictions."""

    def __init__(self, subject: "Subject", seen: "Pass", reading: Reading) -> None:
        self.subject = subject
        self.seen = seen
        self.reading = reading
        self.logits = reading.logits(seen.output)
        values = sum(layer.alpha.size for layer in seen.layers)
        self.is_small = 2 * len(seen.layers) * values <= MOST_EXTRA_VALUES

    def _logits_with(self, reweigh: Reweigh, layer: int | None = None) -> np.ndarray:
        """Return the logits with another α in one layer, or in all that were recorded."""
        targets = [target for target in self.seen.layer_targets if layer in (None, target.number)]
        return self.reading.logits(self.subject.output_with(reweigh, targets))

    def _control(self, layer: int | None, name: str, logits: np.ndarray) -> Control:
        graph = self.subject.graph
        before = graph.task.predict(self.logits)
        scores = tampering.scores_on_test(graph, before, logits[graph.task.examples_in(TEST)])
        return Control(layer, name, scores)

    def _controls_in(self, layer: int | None, seed: int) -> list[Control]:
        measured = [self._control(layer, tampering.LEARNED, self.logits)]
        for name in (tampering.UNIFORM, tampering.SHUFFLED):
            logits = self._logits_with(partial(_tampered, name, seed), layer)
            measured.append(self._control(layer, name, logits))
        return measured

    def attention_controls(self, seed: int) -> Iterator[Control]:
        """Yield the controls in all layers at once, and then in each layer alone."""
        count = len(self.seen.layers)
        together = [] if self.seen.why_partial else self._controls_in(None, seed)
        yield from together
        if not self.is_small:
            return
        if count == 1 and together:  # the same passes again
            yield from (control._replace(layer=1) for control in together)
            return
        for layer in range(1, count + 1):
            yield from self._controls_in(layer, seed)

    def pooling_controls(self, seed: int) -> Iterator[Control]:
        """Yield the controls in all pooling steps at once, if they can be replaced."""
        targets = self.seen.pooling_targets
        if not targets:
            return
        yield self._control(None, tampering.LEARNED, self.logits)
        for name in (tampering.UNIFORM, tampering.SHUFFLED):
            try:
                output = self.subject.output_with(partial(_repooled, name, seed), targets)
            except RecordingError:  # a model may need just so many nodes to be kept
                continue
            yield self._control(None, f"{name} pooling", self.reading.logits(output))

    def effects(self) -> Effects | str:
        """Measure single neighbours' effects on predictions, or return why that cannot be done."""
        if not self.is_small:
            return "the recording is too large"
        edges = [layer.edges for layer in self.seen.layers]
        cuts = agreement.edges_to_cut(edges, self.seen.depth - 1)  # source, target and pass

        # Many targets share a pass, so cutting half of them must leave the others as they were.
        first_pass = cuts[cuts[:, 2] == 0]
        spared_targets = first_pass[1::2, 1]
        logits = self._logits_with(partial(agreement.without, first_pass[::2]))
        if not is_same(self.logits[spared_targets], logits[spared_targets], 1e-5):
            return "its nodes affect one another from further away than its layers reach"
        return agreement.measure_effects(
            self.subject.graph.task,
            cuts,
            self.logits,
            lambda reweigh, nodes: self._logits_with(reweigh)[nodes],
        )
