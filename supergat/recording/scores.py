"""e and φ of a recorded layer, for any pair of nodes: a Score from the layer's own projections."""

from typing import Any

import numpy as np

from supergat.analysis.snapshot import NUMPY, Layer
from supergat.core.graph import Edges, Graph
from supergat.data.importing.read.arrays import as_array
from supergat.models.scores.base import LEAKY_SLOPE, Score
from supergat.recording.layers import LayerType
from supergat.runs.run import RecordedLayer

MOST_VALUES = 20_000_000  # of one layer's projections, which are saved with the run
TOLERANCE = 1e-4


def _heads_last(values: Any) -> np.ndarray:
    """PyG has [row, head, channel], or [row, channel] with one head."""
    values = as_array(values)
    values = values.reshape(len(values), -1, values.shape[-1])
    return np.array(values.transpose(0, 2, 1), np.float32, order="C")


def score_of(kind: LayerType, module: Any, given: dict[str, Any]) -> Score | str:
    """Or why it has none. `given` holds the arguments of the layer's `propagate`."""
    if type(module).forward is not kind.layer.forward:
        return "has a `forward` of its own"
    if getattr(module, "lin_edge", None) is not None:
        return "uses edge features, which a non-edge lacks"
    if getattr(module, "negative_slope", LEAKY_SLOPE) != LEAKY_SLOPE:
        return f"has another negative_slope than {LEAKY_SLOPE}"
    score, z, vectors, f_e = kind.score(module, given)
    if any(x is None for x in z) or getattr(module, "lin_src", None) is not None:
        return "projects sources and targets apart"
    if z[0].element_size() < 4:
        return "computes in half precision, too coarse for e to give its α"
    if sum(x.numel() for x in z) > MOST_VALUES:
        return "has projections that are too large to keep"
    a = np.concatenate([_heads_last(x) for x in vectors]) if vectors else None
    own_f_e = None if f_e is None else as_array(f_e).astype(np.float32)
    return score([_heads_last(x) for x in z], a, own_f_e, NUMPY)


def _links(edges: Edges) -> np.ndarray:
    """Each node's first self-loop is left out."""
    ends = np.stack([edges.source, edges.target])
    repeated = np.append(False, (ends[:, 1:] == ends[:, :-1]).all(axis=0))
    return ends[:, (ends[0] != ends[1]) | repeated]


def obstacle(layer: RecordedLayer, graph: Graph) -> str:
    """Why its score must not be shown; empty if it may."""
    if not np.array_equal(_links(layer.edges), _links(graph.incoming)):
        return f"{layer.name} has directed or repeated edges, or other edges than the graph's"
    e = Layer(graph, layer.edges, layer.alpha, layer.score).e(
        layer.edges.source, layer.edges.target
    )
    if e.shape != layer.alpha.shape or abs(layer.edges.softmax(e) - layer.alpha).max() > TOLERANCE:
        return f"{layer.name} has α that its usual equation does not give"
    return ""
