"""What the user's data says about each edge: its weight, its features, and whether it matters."""

from dataclasses import replace
from typing import Any

import numpy as np

from supergat.core.errors import RecordingError
from supergat.core.graph import Graph, both_directions
from supergat.data.importing.choices import Log
from supergat.data.importing.read.arrays import as_array, read_pyg
from supergat.runs.listed import pair_keys
from supergat.runs.run import RecordedLayer, Replica

MOST_COLUMNS = 16


def _pairs(data: Any) -> np.ndarray:
    """[edge, 2], in the order that the data has them."""
    if isinstance(data, Graph):
        return np.stack(both_directions(data.edges), axis=1)
    return read_pyg(data, Log()).pairs if data.edge_index is None else as_array(data.edge_index).T


def marked_edges(truth: Any, data: Any) -> np.ndarray:
    """[edge, 2] of (source, target), from a mask over the edges of a Data or a Graph."""
    pairs, mask = _pairs(data).astype(np.int64), as_array(truth)
    if isinstance(data, Graph) and mask.shape == (data.num_edges,):
        mask = np.tile(mask, 2)
    if mask.shape != (len(pairs),) or set(mask.tolist()) != {0, 1}:
        raise RecordingError(
            f"`truth` must be true or false for each of the {len(pairs):,} columns of edge_index, "
            f"with some of each. It has shape {mask.shape} and {len(np.unique(mask))} value(s)."
        )
    return pairs[mask.astype(bool)]


def edge_columns(data: Any) -> dict[str, np.ndarray]:
    """A Data's values by edge, a column at a time."""
    columns: dict[str, np.ndarray] = {}
    for name in ("edge_weight", "edge_type", "edge_attr"):
        values = getattr(data, name, None)
        if values is not None and data.edge_index is not None and len(values) == data.num_edges > 0:
            own = as_array(values).reshape(len(values), -1)[:, :MOST_COLUMNS].T.astype(np.float32)
            columns |= {f"{name}_{n}" if own[1:].size else name: x for n, x in enumerate(own, 1)}
    return columns


def with_edge_values(replicas: list[Replica], data: Any) -> list[Replica]:
    """Each layer's edges get the values of the data's. Repeated edges are matched in order."""
    if not (columns := edge_columns(data)):
        return replicas
    order = np.argsort(keys := pair_keys(*_pairs(data).T), kind="stable")
    keys = np.append(keys[order], -1)

    def filled(layer: RecordedLayer) -> RecordedLayer:
        own = pair_keys(layer.edges.source, layer.edges.target)
        repeat = np.arange(len(own)) - np.searchsorted(own, own)
        places = (np.searchsorted(keys[:-1], own) + repeat).clip(max=len(order))
        rows, found = order.take(places, mode="clip"), keys[places] == own
        values = ((name, np.where(found, x[rows], np.nan)) for name, x in columns.items())
        return layer._replace(edge_values=tuple(values))

    return [
        replace(x, recording=replace(x.recording, layers=tuple(map(filled, x.recording.layers))))
        for x in replicas
        if x.recording
    ]
