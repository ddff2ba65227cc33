"""The arrays in whatever a user's model returns, and how to read predictions from them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc, logit, logsumexp

from supergat.core.graph import Graph
from supergat.core.split import TEST, TRAIN, UNUSED
from supergat.core.task import Task
from supergat.core.words import counted
from supergat.data.importing.read.arrays import as_array

_MARGIN = 1e-7  # keeps a probability of 0 or 1 from giving an infinite logit
LEAST_KAPPA = 0.4  # of the way from chance to a perfect fit
NO_EVIDENCE = (
    "the output predicts the known labels too poorly to be told from an embedding (if it is class "
    "scores, pass class_scores=True)"
)
NEGATIVE_COLUMN = (
    "the output is one negative column, of logits or of log-probabilities (if it is logits, pass "
    "class_scores=True)"
)
OTHER_SCALE = (
    "the output does not seem to be in the units of the known measurements (if it is standardised, "
    "undo that with forward=; to take it as it is, pass class_scores=True)"
)
ToLogits = Callable[[np.ndarray], np.ndarray]


class Output(NamedTuple):
    """What a model returned in one pass."""

    arrays: list[np.ndarray]
    named: bool  # whether the model calls it "logits"


class Reading(NamedTuple):
    """How to get logits from an output. The first pass settles it for the controls' passes too."""

    place: int  # among the arrays of the output
    convert: ToLogits
    columns: np.ndarray  # the class of each
    classes: int

    def logits(self, output: Output) -> np.ndarray:
        """Return [example, class]. A class that has no column is ruled out."""
        by_column = self.convert(output.arrays[self.place])
        logits = np.full((len(by_column), self.classes), -np.inf, by_column.dtype)
        logits[:, self.columns] = by_column
        return logits


def arrays_in(parts: Any) -> list[np.ndarray]:
    """Copy the tensors among `parts` to arrays, without a dense layer's batch of one graph."""
    arrays = (as_array(part).copy() for part in parts if hasattr(part, "detach"))
    return [x[0] if x.ndim == 3 and len(x) == 1 else x for x in arrays]


def parts_of(output: Any) -> list[Any]:
    """List the parts of a tensor, tuple, list or dictionary. An entry "logits" is the only one."""
    if isinstance(output, Mapping):
        if "logits" in output:
            return [output["logits"]]
        return list(output.values())
    if isinstance(output, tuple | list):
        return list(output)
    return [output]


def tensor_parts(output: Any) -> list[Any]:
    """Return the tensors of a model's output, in the order of its `Output.arrays`."""
    return [part for part in parts_of(output) if hasattr(part, "detach")]


def output_of(output: Any) -> Output:
    named = isinstance(output, Mapping) and "logits" in output
    return Output(arrays_in(parts_of(output)), named)


def is_same(first: np.ndarray, second: np.ndarray, tolerance: float = 1e-3) -> bool:
    """Say whether two arrays are equal, within a share of the first one's largest value."""
    if first.shape != second.shape:
        return False
    slack = tolerance * abs(first[np.isfinite(first)]).max(initial=0)  # a GPU adds in any order
    return np.allclose(first, second, rtol=0, atol=slack, equal_nan=True)


def is_sound(values: np.ndarray) -> bool:
    """Say whether each row's largest value is finite. Minus infinity may rule some classes out."""
    if not values.size:
        return True
    return bool(np.isfinite(np.atleast_1d(values).max(axis=-1)).all())


def _from_one_logit(values: np.ndarray) -> np.ndarray:
    return np.stack([np.zeros_like(values.ravel()), values.ravel()], axis=1)


def _from_one_probability(values: np.ndarray) -> np.ndarray:
    return _from_one_logit(logit(values.clip(_MARGIN, 1 - _MARGIN)))


def _from_probabilities(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, np.finfo(values.dtype).tiny))


def _conversion(values: np.ndarray, is_one_column: bool) -> ToLogits:
    """Choose how to turn scores into logits, by whether they could be probabilities."""
    if is_one_column:
        are_probabilities = values.min() >= 0 and values.max() <= 1
        if are_probabilities:
            return _from_one_probability
        return _from_one_logit
    are_probabilities = values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=0.01)
    if are_probabilities:
        return _from_probabilities
    return np.asarray


def _classes_of_columns(width: int, graph: Graph) -> np.ndarray | None:
    """Return the class of each of so many columns, or None. One in no mask needs no column."""
    used = np.unique(graph.task.labels[graph.task.split != UNUSED])
    if width == graph.num_classes:
        return np.arange(width)
    if len(used) < 2:
        return None
    if used[-1] < width < graph.num_classes:  # only the last classes are unused
        return np.arange(width)
    if width == len(used):
        return used
    return None


def _reading(place: int, values: np.ndarray, graph: Graph, declared: bool) -> Reading | str:
    """Return how to read one array as class scores, or why it cannot be them."""
    examples = len(graph.task.labels)
    classes = graph.num_classes
    is_one_column = values.shape in ((examples,), (examples, 1)) and classes > 1
    is_table = values.ndim == 2 and len(values) == examples
    columns = None
    if is_one_column:  # a score of the second class
        columns = _classes_of_columns(2, graph)
    elif is_table:
        columns = _classes_of_columns(values.shape[1], graph)
    if columns is None:
        expected = f"{counted(examples, graph.task.unit)} in {classes} classes"
        cause = f"the output has shape {values.shape}, for {expected}"
        if is_table and values.shape[1] > classes:
            cause += " (if each column is a class, give data.class_names)"
        return cause
    if is_one_column and values.max() < 0 and not declared:
        return NEGATIVE_COLUMN
    return Reading(place, _conversion(values, is_one_column), columns, classes)


def _fits(predicted: np.ndarray, labels: np.ndarray, classes: int) -> bool:
    """Say whether predictions beat chance by far, and no other order of the columns does better."""
    from scipy.optimize import linear_sum_assignment

    confusion = np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, -1)
    right = confusion.trace()
    count = max(len(labels), 1)
    chance = confusion.sum(axis=0) @ confusion.sum(axis=1) / count**2
    right_at_least_kappa = count * (chance + LEAST_KAPPA * (1 - chance))
    right_in_best_order = confusion[linear_sum_assignment(confusion, maximize=True)].sum()
    if right < max(right_at_least_kappa, 0.9 * right_in_best_order, 1):
        return False
    p_value = bdtrc(right - 1, count, chance)  # of so many right guesses, or more
    return bool(p_value < 0.01)


def _has_evidence(reading: Reading, output: Output, graph: Graph) -> bool:
    """Say whether an array is class scores, and no embedding of the same width."""
    if output.named:
        return True
    logits = reading.logits(output)
    if reading.convert is np.asarray and abs(logsumexp(logits, 1)).max() < 0.01:
        return True  # they are log-probabilities
    task = graph.task
    known = np.isin(task.labels, reading.columns) & (task.split != TEST)
    return any(
        _fits(logits[group].argmax(axis=1), task.labels[group], reading.classes)
        for group in (known & (task.split == TRAIN), known)
    )


def _choose(output: Output, graph: Graph, declared: bool) -> tuple[Reading | str, bool]:
    """Return the reading of an output's class scores or why it has none, and if it has evidence."""
    tried = [
        _reading(place, values, graph, declared)
        for place, values in enumerate(output.arrays)
        if values.dtype.kind == "f"
    ]
    possible = [reading for reading in tried if isinstance(reading, Reading)]
    if not possible:
        return next(iter(tried), "the output holds no class scores"), False
    evident = [reading for reading in possible if _has_evidence(reading, output, graph)]
    candidates = evident or possible
    predictions = {reading.logits(output).argmax(axis=1).tobytes() for reading in candidates}
    if len(predictions) > 1:
        cause = f"{len(candidates)} outputs could be the class scores (pick one with forward=)"
        return cause, bool(evident)
    return candidates[0], bool(evident)


def _as_column(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1, 1)


def _is_in_units(predicted: np.ndarray, task: Task) -> bool:
    """Say whether numbers are on the scale of the measurements outside the test set.

    Models often learn standardised values, whose error would be wrong in the user's units.
    """
    known = task.labelled & (task.split != TEST)
    if known.sum() < 2:
        return False
    measured = task.labels[known]
    predicted = predicted[known].astype(float)
    error = np.mean((predicted - measured) ** 2)
    error_if_standardised = np.mean((task.in_units(predicted) - measured) ** 2)
    # Where the two scales are all but the same, either reading gives the right figure.
    return bool(error < measured.var() and error <= 1.05 * error_if_standardised)


def _number_reading(output: Output, task: Task, declared: bool) -> Reading | str:
    """Return how to read an output as a measurement, or why it is not one."""
    examples = len(task.labels)
    places = [
        place
        for place, values in enumerate(output.arrays)
        if values.dtype.kind == "f" and values.shape in ((examples,), (examples, 1))
    ]
    if not places:
        return f"the output holds no single number for each of {counted(examples, task.unit)}"
    if len({output.arrays[place].tobytes() for place in places}) > 1:
        return f"{len(places)} outputs could be the predictions (pick one with forward=)"
    predicted = output.arrays[places[0]].ravel()
    # One that is not finite is refused later, by the name of its model.
    if not declared and np.isfinite(predicted).all() and not _is_in_units(predicted, task):
        return OTHER_SCALE
    return Reading(places[0], _as_column, np.array([0]), 1)


def readings_of(
    outputs: Sequence[Output], graph: Graph, class_scores: bool | None
) -> list[Reading | str]:
    """Return, for each seed's output, how to read predictions from it or why there are none.

    Unless `class_scores` says whether it holds any, most seeds must give evidence of class scores.
    """
    if graph.measurements is not None:
        if class_scores is False:
            return ["the output is not a prediction"] * len(outputs)
        return [_number_reading(output, graph.task, bool(class_scores)) for output in outputs]
    if not graph.num_classes:
        return ["the graph has no classes"] * len(outputs)
    if class_scores is False:
        return ["the output is not class scores"] * len(outputs)
    chosen = [_choose(output, graph, bool(class_scores) or output.named) for output in outputs]
    readings = [reading for reading, _ in chosen]
    with_evidence = sum(1 for _, has_evidence in chosen if has_evidence)
    if class_scores or with_evidence > len(outputs) / 2:
        return readings
    return [NO_EVIDENCE if isinstance(reading, Reading) else reading for reading in readings]
