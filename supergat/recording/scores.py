"""e and φ of a recorded layer, for any pair of nodes: a Score from the layer's own projections."""

from typing import Any

import numpy as np
import torch

from supergat.analysis.attention.pairs import sampled_non_edges
from supergat.analysis.layer import Layer
from supergat.analysis.numpy_operations import NUMPY
from supergat.core.edges import Edges, both_directions
from supergat.core.graph import Graph
from supergat.data.importing.read.arrays import as_array
from supergat.models.scores.base import LEAKY_SLOPE, Score
from supergat.recording.layers import LayerType
from supergat.runs.listed import Listed, pair_keys
from supergat.runs.replica import RecordedLayer

MOST_VALUES = 20_000_000  # of one layer's projections, which are saved with the run
TOLERANCE = 1e-4
_PAIRS_AT_ONCE = 100_000


def _heads_last(values: Any) -> np.ndarray:
    """Return [row, channel, head] from [row, head, channel], or [row, channel] of one head."""
    values = as_array(values)
    values = values.reshape(len(values), -1, values.shape[-1])
    return np.array(values.transpose(0, 2, 1), np.float32, order="C")


def _listed(module: Any, edges: Edges, graph: Graph) -> Listed:
    """Run the layer's own `score` on every pair that the analysis of a whole graph asks for."""
    samples = [sampled_non_edges(graph, matched) for matched in (False, True)]
    ends = [(edges.source, edges.target), *map(both_directions, samples)]
    keys = np.unique(np.concatenate([pair_keys(source, target) for source, target in ends]))
    sources = keys & 0xFFFFFFFF
    targets = keys >> 32
    pairs = torch.from_numpy(np.stack([sources, targets])).to(module.f_e.device)
    e = torch.cat([module.scores(part) for part in pairs.split(_PAIRS_AT_ONCE, dim=1)])
    f_e = as_array(module.f_e).astype(np.float32)
    return Listed((), None, f_e, NUMPY, keys, as_array(e).astype(np.float32), *samples)


def score_of(
    kind: LayerType, module: Any, given: dict[str, Any], edges: Edges, graph: Graph
) -> Score | str:
    """Return a layer's score, or why it has none. `given` are the arguments of its `propagate`."""
    if getattr(module, "lin_edge", None) is not None:
        return "uses edge features, which a non-edge lacks"
    if getattr(module, "has_own_score", False):
        return _listed(module, edges, graph)
    if type(module).forward is not kind.layer.forward:
        return "has a `forward` of its own"
    if kind.score is None:
        return "shows α alone"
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
    f_e_values = None if f_e is None else as_array(f_e).astype(np.float32)
    return score([_heads_last(x) for x in z], a, f_e_values, NUMPY)


def _links(edges: Edges) -> np.ndarray:
    """Return [2, edge] without each node's first self-loop."""
    ends = np.stack([edges.source, edges.target])
    repeated = np.append(False, (ends[:, 1:] == ends[:, :-1]).all(axis=0))
    return ends[:, (ends[0] != ends[1]) | repeated]


def obstacle(layer: RecordedLayer, graph: Graph) -> str:
    """Say why a layer's score must not be shown, or return an empty string."""
    if not np.array_equal(_links(layer.edges), _links(graph.incoming)):
        return f"{layer.name} has directed or repeated edges, or other edges than the graph's"
    edges = layer.edges
    e = Layer(graph, edges, layer.alpha, layer.score).e(edges.source, edges.target)
    if e.shape != layer.alpha.shape or abs(edges.softmax(e) - layer.alpha).max() > TOLERANCE:
        return f"{layer.name} has α that its usual equation does not give"
    return ""
