"""One layer's (edge_index, alpha), checked and put in the order of targets."""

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


def require_attention(alpha: np.ndarray, where: str) -> None:
    if bad := int((~np.isfinite(alpha)).any(axis=1).sum()):
        raise RecordingError(
            f"{where} has NaN or infinite α on {bad:,} of its {len(alpha):,} edges. Check its "
            "input and its weights."
        )
    if alpha.min() < 0:
        raise RecordingError(f"{where} has negative α. Give the weights after the softmax.")


def _pair(given: Any, where: str) -> tuple[np.ndarray, np.ndarray]:
    try:
        index, alpha = map(as_array, given)
        return index, alpha.astype(np.float64 if alpha.dtype == np.float64 else np.float32)
    except (TypeError, ValueError) as error:
        raise RecordingError(
            f"{where} is not a pair of arrays, (edge_index, alpha) ({cause_of(error)})."
        ) from error


def layer_from_arrays(given: Any, nodes: int, where: str) -> RecordedLayer:
    """`where` names the layer and its model, to begin a sentence."""
    index, alpha = _pair(given, where)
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
    require_attention(alpha := alpha.reshape(count, -1), where)
    source, target = index.astype(np.int64)
    edges, order = by_target(source, target, nodes)
    return RecordedLayer("from arrays", edges, alpha[order])


def sum_note(layer: RecordedLayer, where: str) -> str:
    """If α is not a softmax over each target's edges."""
    if sums_to_one(layer.edges, layer.alpha):
        return ""
    note = (
        f"{where} has α that does not sum to 1 at each target, so “uniform” is a target's mean α."
    )
    by_source = np.bincount(layer.edges.source, layer.alpha[:, 0])[layer.edges.source]
    if (abs(by_source - 1) <= SUM_TOLERANCE).all():
        note += " It does at each source: are the rows of edge_index the wrong way round?"
    return note
