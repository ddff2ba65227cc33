"""Class scores, from whatever a user's model returns."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from supergat.core.graph import Graph
from supergat.core.words import counted
from supergat.data.importing.read.arrays import as_array

_EDGE = 1e-7  # keeps a probability of 0 or 1 from giving an infinite logit


class ClassOutput(NamedTuple):
    """Settled on the first pass, so that the controls' passes are read in the same way."""

    place: int  # among the arrays of the output
    convert: Callable[[np.ndarray], np.ndarray]

    def logits(self, output: list[np.ndarray]) -> np.ndarray:
        """[node, class]"""
        return self.convert(output[self.place])


def arrays_in(output: Any) -> list[np.ndarray]:
    """Copies of the tensors in a tensor, tuple, list or dictionary."""
    if isinstance(output, Mapping):
        output = output["logits"] if "logits" in output else list(output.values())
    parts = output if isinstance(output, tuple | list) else [output]
    return [as_array(x).copy() for x in parts if hasattr(x, "detach")]


def is_sound(values: np.ndarray) -> bool:
    """Minus infinity may rule a class out, but not all of a node's."""
    return not values.size or bool(np.isfinite(np.atleast_1d(values).max(axis=-1)).all())


def _from_one_logit(values: np.ndarray) -> np.ndarray:
    return np.stack([np.zeros_like(values.ravel()), values.ravel()], axis=1)


def _from_one_probability(values: np.ndarray) -> np.ndarray:
    return _from_one_logit(logit(values.clip(_EDGE, 1 - _EDGE)))


def _from_probabilities(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, np.finfo(values.dtype).tiny))


def _reading(place: int, values: np.ndarray, graph: Graph) -> ClassOutput | str:
    nodes, classes = graph.num_nodes, graph.num_classes
    if classes == 2 and values.shape in ((nodes,), (nodes, 1)):  # of class 1
        if values.max() < 0:
            return "the output is one negative column, of logits or of log-probabilities"
        is_probability = 0 <= values.min() <= values.max() <= 1
        return ClassOutput(place, _from_one_probability if is_probability else _from_one_logit)
    if values.shape != (nodes, classes):
        wider = values.ndim == 2 and len(values) == nodes and values.shape[1] > classes
        hint = " (if each column is a class, give data.class_names)" if wider else ""
        expected = f"{counted(nodes, 'node')} in {classes} classes"
        return f"the output has shape {values.shape}, for {expected}{hint}"
    after_softmax = values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=0.01)
    return ClassOutput(place, _from_probabilities if after_softmax else np.asarray)


def reading_of(output: list[np.ndarray], graph: Graph) -> ClassOutput | str:
    """Or why the output cannot be read as class scores."""
    if not graph.num_classes:
        return "the graph has no classes"
    tried = [_reading(n, x, graph) for n, x in enumerate(output) if x.dtype.kind == "f"]
    if not (found := [x for x in tried if isinstance(x, ClassOutput)]):
        return tried[0] if tried else "the output holds no class scores"
    first, *others = (x.logits(output).argmax(axis=1) for x in found)
    if any((first != x).any() for x in others):
        return f"{len(found)} outputs could be the class scores (pick one with forward=)"
    return found[0]
