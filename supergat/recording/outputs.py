"""Class scores, from whatever a user's model returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc, logit, logsumexp

from supergat.core.graph import Graph
from supergat.core.task import TEST, TRAIN, UNUSED
from supergat.core.words import counted
from supergat.data.importing.read.arrays import as_array

_EDGE = 1e-7  # keeps a probability of 0 or 1 from giving an infinite logit
LEAST_KAPPA = 0.4  # of the way from chance to a perfect fit
NO_EVIDENCE = (
    "the output predicts the known labels too poorly to be told from an embedding (if it is class "
    "scores, pass class_scores=True)"
)
NEGATIVE_COLUMN = (
    "the output is one negative column, of logits or of log-probabilities (if it is logits, pass "
    "class_scores=True)"
)


class Output(NamedTuple):
    arrays: list[np.ndarray]
    named: bool  # whether the model calls it "logits"


class ClassOutput(NamedTuple):
    """Settled on the first pass, so that the controls' passes are read in the same way."""

    place: int  # among the arrays of the output
    convert: Callable[[np.ndarray], np.ndarray]
    columns: np.ndarray  # the class of each
    classes: int

    def logits(self, output: Output) -> np.ndarray:
        """[example, class]. A class that has no column is ruled out."""
        own = self.convert(output.arrays[self.place])
        logits = np.full((len(own), self.classes), -np.inf, own.dtype)
        logits[:, self.columns] = own
        return logits


def arrays_in(parts: Any) -> list[np.ndarray]:
    """Copies of the tensors among them, without a dense layer's batch of one graph."""
    arrays = (as_array(x).copy() for x in parts if hasattr(x, "detach"))
    return [x[0] if x.ndim == 3 and len(x) == 1 else x for x in arrays]


def parts_of(output: Any) -> list[Any]:
    """Of a tensor, tuple, list or dictionary."""
    if isinstance(output, Mapping):
        return [output["logits"]] if "logits" in output else list(output.values())
    return list(output) if isinstance(output, tuple | list) else [output]


def tensor_parts(output: Any) -> list[Any]:
    """Return the tensors of a model's output, in the order of its `Output.arrays`."""
    return [part for part in parts_of(output) if hasattr(part, "detach")]


def output_of(output: Any) -> Output:
    return Output(arrays_in(parts_of(output)), isinstance(output, Mapping) and "logits" in output)


def is_same(first: np.ndarray, second: np.ndarray, tolerance: float = 1e-3) -> bool:
    """Apart from rounding, since a GPU adds in no fixed order."""
    slack = tolerance * abs(first[np.isfinite(first)]).max(initial=0)
    return first.shape == second.shape and np.allclose(first, second, 0, slack, equal_nan=True)


def is_sound(values: np.ndarray) -> bool:
    """Minus infinity may rule a class out, but not all of a node's."""
    return not values.size or bool(np.isfinite(np.atleast_1d(values).max(axis=-1)).all())


def _from_one_logit(values: np.ndarray) -> np.ndarray:
    return np.stack([np.zeros_like(values.ravel()), values.ravel()], axis=1)


def _from_one_probability(values: np.ndarray) -> np.ndarray:
    return _from_one_logit(logit(values.clip(_EDGE, 1 - _EDGE)))


def _from_probabilities(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, np.finfo(values.dtype).tiny))


def _columns(width: int, graph: Graph) -> np.ndarray | None:
    """The classes that so many columns stand for. One that is in no mask needs no column."""
    used = np.unique(graph.task.labels[graph.task.split != UNUSED])
    if width == graph.num_classes or (len(used) > 1 and used[-1] < width < graph.num_classes):
        return np.arange(width)
    return used if width == len(used) > 1 else None


def _reading(place: int, values: np.ndarray, graph: Graph, declared: bool) -> ClassOutput | str:
    rows, classes = len(graph.task.labels), graph.num_classes
    binary = values.shape in ((rows,), (rows, 1)) and classes > 1  # a score of the second class
    by_row = values.ndim == 2 and len(values) == rows
    columns = _columns(2 if binary else values.shape[1], graph) if binary or by_row else None
    if columns is None:
        wider = by_row and values.shape[1] > classes
        hint = " (if each column is a class, give data.class_names)" if wider else ""
        expected = f"{counted(rows, graph.task.unit)} in {classes} classes"
        return f"the output has shape {values.shape}, for {expected}{hint}"
    if binary and values.max() < 0 and not declared:
        return NEGATIVE_COLUMN
    convert: Any = _from_one_logit if binary else np.asarray
    if values.min() >= 0 and binary and values.max() <= 1:
        convert = _from_one_probability
    elif values.min() >= 0 and not binary and np.allclose(values.sum(axis=1), 1, atol=0.01):
        convert = _from_probabilities
    return ClassOutput(place, convert, columns, classes)


def _fits(predicted: np.ndarray, labels: np.ndarray, classes: int) -> bool:
    """Far better than chance, and about as well as in any other order of the columns."""
    from scipy.optimize import linear_sum_assignment

    table = np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, -1)
    right, count = table.trace(), max(len(labels), 1)
    chance = table.sum(axis=0) @ table.sum(axis=1) / count**2
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    enough = max(count * (chance + LEAST_KAPPA * (1 - chance)), 0.9 * best, 1)
    return bool(right >= enough and bdtrc(right - 1, count, chance) < 0.01)


def _has_evidence(reading: ClassOutput, output: Output, graph: Graph) -> bool:
    """That it is class scores, and no embedding of the same width. Test labels are not read."""
    logits = reading.logits(output)
    if output.named or (reading.convert is np.asarray and abs(logsumexp(logits, 1)).max() < 0.01):
        return True
    labels, split = graph.task.labels, graph.task.split
    known = np.isin(labels, reading.columns) & (split != TEST)
    groups = (known & (split == TRAIN), known)
    return any(_fits(logits[x].argmax(axis=1), labels[x], reading.classes) for x in groups)


def _readings(output: Output, graph: Graph, declared: bool) -> tuple[list[ClassOutput], str]:
    """Each array that has the shape of class scores, and why the first has not."""
    tried = [
        _reading(n, x, graph, declared) for n, x in enumerate(output.arrays) if x.dtype.kind == "f"
    ]
    cause = next((x for x in tried if isinstance(x, str)), "the output holds no class scores")
    return [x for x in tried if isinstance(x, ClassOutput)], cause


def readings_of(
    outputs: Sequence[Output], graph: Graph, class_scores: bool | None
) -> list[ClassOutput | str]:
    """For each seed, how to read its output as class scores, or why not. Unless the user says
    whether it is, most seeds must give evidence."""
    if class_scores is False or not graph.num_classes:
        cause = (
            "the output is not class scores" if graph.num_classes else "the graph has no classes"
        )
        return [cause] * len(outputs)
    readings: list[ClassOutput | str] = []
    evidence = 0
    for output in outputs:
        found, cause = _readings(output, graph, bool(class_scores) or output.named)
        evident = [x for x in found if _has_evidence(x, output, graph)]
        found, evidence = evident or found, evidence + bool(evident)
        if len({x.logits(output).argmax(axis=1).tobytes() for x in found}) > 1:
            found, cause = (
                [],
                f"{len(found)} outputs could be the class scores (pick one with forward=)",
            )
        readings.append(found[0] if found else cause)
    if class_scores or 2 * evidence > len(outputs):
        return readings
    return [x if isinstance(x, str) else NO_EVIDENCE for x in readings]
