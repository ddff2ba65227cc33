"""A layer's (edge_index, alpha) or its matrix, checked and put in the order of targets."""

from typing import Any

import numpy as np

from supergat.analysis.snapshot import SUM_TOLERANCE, sums_to_one
from supergat.core.errors import RecordingError, cause_of
from supergat.core.graph import Edges
from supergat.data.importing.read.arrays import as_array
from supergat.runs.run import RecordedLayer


def by_target(source: np.ndarray, target: np.ndarray, nodes: int) -> tuple[Edges, np.ndarray]:
    """The edges, and for each the place that it had."""
    order = np.argsort(target.astype(np.int64) * nodes + source, kind="stable")
    starts = np.append(0, np.bincount(target, minlength=nodes).cumsum())
    return Edges(source[order].astype(np.int32), starts.astype(np.int32)), order


def as_matrix(alpha: Any, nodes: int) -> Any:
    """A [target, source, head] view of a matrix with any heads first or last, or else None."""
    while alpha.ndim > 2 and len(alpha) == 1:
        alpha = alpha[0]
    alpha = alpha[None] if alpha.ndim == 2 else alpha
    if tuple(alpha.shape[1:]) == (nodes, nodes):
        return alpha.swapaxes(0, 1).swapaxes(1, 2)
    return alpha if tuple(alpha.shape[:-1]) == (nodes, nodes) else None


def matrix_ends(matrix: np.ndarray) -> np.ndarray:
    """Return [2, edge] of (source, target): where a [target, source, head] matrix is not zero."""
    target, source = (matrix != 0).any(axis=2).nonzero()
    return np.stack([source, target])


def require_finite(alpha: np.ndarray, where: str) -> None:
    if bad := int((~np.isfinite(alpha)).any(axis=1).sum()):
        raise RecordingError(
            f"{where} has NaN or infinite α on {bad:,} of its {len(alpha):,} edges. Check its "
            "input and its weights."
        )


def _matrix(given: Any, nodes: int) -> Any:
    return as_matrix(as_array(given), nodes) if hasattr(given, "shape") else None


def _pair(given: Any, nodes: int, where: str) -> tuple[np.ndarray, np.ndarray]:
    try:
        if (matrix := _matrix(given, nodes)) is not None:
            places = (matrix != 0).any(axis=2).nonzero()
            given = places[::-1], matrix[places]
        elif hasattr(given, "shape"):
            raise ValueError(f"its shape is {tuple(given.shape)}")
        index, alpha = map(as_array, given)
        return index, alpha.astype(np.float64 if alpha.dtype == np.float64 else np.float32)
    except (TypeError, ValueError) as error:
        raise RecordingError(
            f"{where} is not a pair of arrays, (edge_index, alpha), nor a {nodes} × {nodes} "
            f"matrix ({cause_of(error)})."
        ) from error


def _layer(given: Any, nodes: int, where: str) -> RecordedLayer:
    """`where` names the layer and its model, to begin a sentence."""
    index, alpha = _pair(given, nodes, where)
    if index.ndim != 2 or len(index) != 2 or not index.size:
        raise RecordingError(f"{where} has an edge_index of shape {index.shape}, not (2, edges).")
    if index.dtype.kind not in "iu":
        raise RecordingError(f"{where} has an edge_index of {index.dtype}, not of whole numbers.")
    if not 0 <= index.min() <= index.max() < nodes:
        raise RecordingError(f"{where} has an edge at a node outside 0 to {nodes - 1}.")
    count, shape = index.shape[1], alpha.shape
    if shape[:1] != (count,) or not alpha.size or alpha.size > count * max(shape[1:], default=1):
        hint = " Use the edge_index that the layer returns, with its self-loops."
        raise RecordingError(
            f"{where} has α of shape {shape} for {count:,} edges, not ({count}, heads)."
            + (hint if shape and count < shape[0] <= count + nodes else "")
        )
    require_finite(alpha := alpha.reshape(count, -1), where)
    if alpha.min() < 0:
        raise RecordingError(f"{where} has negative α. Give the weights after the softmax.")
    source, target = index.astype(np.int64)
    edges, order = by_target(source, target, nodes)
    return RecordedLayer("from arrays", edges, alpha[order])


def _is_one_layer(given: Any, nodes: int) -> bool:
    """(edge_index, alpha) as PyG returns it, outside a list."""
    if hasattr(given[0], "shape"):
        return as_array(given[0]).dtype.kind in "iu" or _matrix(given[0], nodes) is None
    try:
        return np.ndim(given[0][0][0]) == 0
    except (TypeError, LookupError, ValueError):
        return False


def layers_from_arrays(name: str, given: Any, nodes: int) -> list[RecordedLayer]:
    if hasattr(given, "shape"):
        given = [given]
    elif not isinstance(given, list | tuple) or not given:
        raise RecordingError(
            f"{name!r} must be a torch module, or a list with (edge_index, alpha) for each layer, "
            f"not {'an empty ' if isinstance(given, list | tuple) else ''}{type(given).__name__}."
        )
    elif len(given) == 2 and _is_one_layer(given, nodes):
        given = [given]
    return [_layer(x, nodes, f"Layer {n} of {name!r}") for n, x in enumerate(given, start=1)]


def sum_note(layer: RecordedLayer, where: str) -> str:
    """If α is not a softmax over each target's edges."""
    if sums_to_one(layer.edges, layer.alpha):
        return ""
    if layer.alpha.min() < 0:
        return f"{where} has negative α, so it is set against uniform attention by its size."
    note = (
        f"{where} has α that does not sum to 1 at each target, so “uniform” is a target's mean α."
    )
    by_source = np.bincount(layer.edges.source, layer.alpha[:, 0])[layer.edges.source]
    if (abs(by_source - 1) <= SUM_TOLERANCE).all():
        note += " It does at each source: are the rows of edge_index the wrong way round?"
    return note
