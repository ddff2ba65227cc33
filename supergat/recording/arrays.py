"""A layer's (edge_index, alpha) or its matrix, checked and put in the order of targets.

Throughout, `where` names a layer and its model, to begin a sentence.
"""

from typing import Any

import numpy as np

from supergat.analysis.layer import SUM_TOLERANCE, sums_to_one
from supergat.core.edges import Edges
from supergat.core.errors import RecordingError, cause_of
from supergat.data.importing.read.arrays import as_array
from supergat.runs.replica import RecordedLayer


def by_target(source: np.ndarray, target: np.ndarray, nodes: int) -> tuple[Edges, np.ndarray]:
    """Sort edges by target and then source. Return them, and the place that each one had."""
    order = np.argsort(target.astype(np.int64) * nodes + source, kind="stable")
    starts = np.append(0, np.bincount(target, minlength=nodes).cumsum())
    return Edges(source[order].astype(np.int32), starts.astype(np.int32)), order


def as_matrix(alpha: Any, nodes: int) -> Any:
    """Return a [target, source, head] view of α, or None if it is no matrix of so many nodes.

    α is a tensor or an array, with any heads first or last.
    """
    while alpha.ndim > 2 and len(alpha) == 1:  # a batch of one graph
        alpha = alpha[0]
    if alpha.ndim == 2:
        alpha = alpha[None]
    if tuple(alpha.shape[1:]) == (nodes, nodes):
        return alpha.swapaxes(0, 1).swapaxes(1, 2)
    if tuple(alpha.shape[:-1]) == (nodes, nodes):
        return alpha
    return None


def matrix_ends(matrix: np.ndarray) -> np.ndarray:
    """Return [2, edge] of (source, target): where a [target, source, head] matrix is not zero."""
    target, source = (matrix != 0).any(axis=2).nonzero()
    return np.stack([source, target])


def require_finite(alpha: np.ndarray, where: str) -> None:
    """Refuse [edge, head] α that holds NaN or infinity."""
    bad_edges = int((~np.isfinite(alpha)).any(axis=1).sum())
    if bad_edges:
        raise RecordingError(
            f"{where} has NaN or infinite α on {bad_edges:,} of its {len(alpha):,} edges. Check "
            "its input and its weights."
        )


def _index_and_alpha(given: Any, nodes: int, where: str) -> tuple[np.ndarray, np.ndarray]:
    """Read a pair of arrays or a matrix as an edge_index and α, whose shapes are not checked."""
    try:
        if hasattr(given, "shape"):
            matrix = as_matrix(as_array(given), nodes)
            if matrix is None:
                raise ValueError(f"its shape is {tuple(given.shape)}")
            index = matrix_ends(matrix)
            alpha = matrix[index[1], index[0]]
        else:
            index, alpha = map(as_array, given)
        precision = np.float64 if alpha.dtype == np.float64 else np.float32
        return index, alpha.astype(precision)
    except (TypeError, ValueError) as error:
        raise RecordingError(
            f"{where} is not a pair of arrays, (edge_index, alpha), nor a {nodes} × {nodes} "
            f"matrix ({cause_of(error)})."
        ) from error


def _require_edge_index(index: np.ndarray, nodes: int, where: str) -> None:
    if index.ndim != 2 or len(index) != 2 or not index.size:
        raise RecordingError(f"{where} has an edge_index of shape {index.shape}, not (2, edges).")
    if index.dtype.kind not in "iu":
        raise RecordingError(f"{where} has an edge_index of {index.dtype}, not of whole numbers.")
    if not 0 <= index.min() <= index.max() < nodes:
        raise RecordingError(f"{where} has an edge at a node outside 0 to {nodes - 1}.")


def _require_row_for_each_edge(alpha: np.ndarray, edges: int, nodes: int, where: str) -> None:
    """Refuse α that is not [edge] or [edge, head], apart from axes of length 1."""
    shape = alpha.shape
    heads = max(shape[1:], default=1)
    if shape[:1] == (edges,) and 0 < alpha.size <= edges * heads:
        return
    message = f"{where} has α of shape {shape} for {edges:,} edges, not ({edges}, heads)."
    if shape and edges < shape[0] <= edges + nodes:
        message += " Use the edge_index that the layer returns, with its self-loops."
    raise RecordingError(message)


def _layer(given: Any, nodes: int, where: str) -> RecordedLayer:
    """Check one layer's arrays, and put them in the order of targets."""
    index, alpha = _index_and_alpha(given, nodes, where)
    _require_edge_index(index, nodes, where)
    _require_row_for_each_edge(alpha, index.shape[1], nodes, where)
    alpha = alpha.reshape(index.shape[1], -1)
    require_finite(alpha, where)
    if alpha.min() < 0:
        raise RecordingError(f"{where} has negative α. Give the weights after the softmax.")
    source, target = index.astype(np.int64)
    edges, order = by_target(source, target, nodes)
    return RecordedLayer("from arrays", edges, alpha[order])


def _is_edge_index(first: Any, nodes: int) -> bool:
    """Say whether the first of two things is an edge_index, and not a whole layer."""
    if hasattr(first, "shape"):
        values = as_array(first)
        return values.dtype.kind in "iu" or as_matrix(values, nodes) is None
    try:
        return np.ndim(first[0][0]) == 0
    except (TypeError, LookupError, ValueError):
        return False


def layers_from_arrays(name: str, given: Any, nodes: int) -> list[RecordedLayer]:
    """Read a model's list of layers. A lone layer may stand outside a list, as PyG returns it."""
    if hasattr(given, "shape"):
        given = [given]
    elif not isinstance(given, list | tuple) or not given:
        kind = type(given).__name__
        what = f"an empty {kind}" if isinstance(given, list | tuple) else kind
        raise RecordingError(
            f"{name!r} must be a torch module, or a list with (edge_index, alpha) for each layer, "
            f"not {what}."
        )
    elif len(given) == 2 and _is_edge_index(given[0], nodes):
        given = [given]
    return [
        _layer(arrays, nodes, f"Layer {number} of {name!r}")
        for number, arrays in enumerate(given, start=1)
    ]


def sum_note(layer: RecordedLayer, where: str) -> str:
    """Return a note if α is not a softmax over each target's edges, or else an empty string."""
    if sums_to_one(layer.edges, layer.alpha):
        return ""
    if layer.alpha.min() < 0:
        return f"{where} has negative α, so it is set against uniform attention by its size."
    note = (
        f"{where} has α that does not sum to 1 at each target, so “uniform” is a target's mean α."
    )
    source = layer.edges.source
    source_totals = np.bincount(source, layer.alpha[:, 0])[source]
    if (abs(source_totals - 1) <= SUM_TOLERANCE).all():
        note += " It does at each source: are the rows of edge_index the wrong way round?"
    return note
