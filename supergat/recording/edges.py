"""What the user's data says about each edge: its weight, its features, and whether it matters."""

from dataclasses import replace
from typing import Any

import numpy as np

from supergat.core.edges import both_directions
from supergat.core.errors import RecordingError
from supergat.core.graph import Graph
from supergat.data.importing.choices import Log
from supergat.data.importing.read.arrays import as_array, read_pyg
from supergat.runs.listed import pair_keys
from supergat.runs.replica import RecordedLayer, Replica

MOST_COLUMNS = 16


def _pairs(data: Any) -> np.ndarray:
    """Return [edge, 2] of (source, target), in the order that a Data or a Graph has them."""
    if isinstance(data, Graph):
        return np.stack(both_directions(data.edges), axis=1)
    if data.edge_index is None:
        return read_pyg(data, Log()).pairs
    return as_array(data.edge_index).T


def truth_edges(truth: Any, data: Any) -> np.ndarray:
    """Return the [edge, 2] edges of a Data or a Graph at which the mask `truth` is true."""
    pairs = _pairs(data).astype(np.int64)
    mask = as_array(truth)
    if isinstance(data, Graph) and mask.shape == (data.num_edges,):
        mask = np.tile(mask, 2)  # one value served both directions
    if mask.shape != (len(pairs),) or set(mask.tolist()) != {0, 1}:
        raise RecordingError(
            f"`truth` must be true or false for each of the {len(pairs):,} columns of edge_index, "
            f"with some of each. It has shape {mask.shape} and {len(np.unique(mask))} value(s)."
        )
    return pairs[mask.astype(bool)]


def edge_columns(data: Any) -> dict[str, np.ndarray]:
    """Return a Data's values by edge as named columns, such as edge_weight or edge_attr_2."""
    columns: dict[str, np.ndarray] = {}
    for name in ("edge_weight", "edge_type", "edge_attr"):
        values = getattr(data, name, None)
        if values is None or data.edge_index is None or not len(values) == data.num_edges > 0:
            continue
        table = as_array(values).reshape(len(values), -1)[:, :MOST_COLUMNS].astype(np.float32)
        if table.shape[1] == 1:
            columns[name] = table[:, 0]
        else:
            columns |= {f"{name}_{number}": x for number, x in enumerate(table.T, start=1)}
    return columns


def with_edge_values(replicas: list[Replica], data: Any) -> list[Replica]:
    """Give each layer's edges the values that the data has for them, or NaN where it has none."""
    columns = edge_columns(data)
    if not columns:
        return replicas
    data_keys = pair_keys(*_pairs(data).T)
    order = np.argsort(data_keys, kind="stable")
    sorted_keys = data_keys[order]

    def with_values(layer: RecordedLayer) -> RecordedLayer:
        """Look a layer's edges up. The nth copy of a repeated edge gets the data's nth."""
        keys = pair_keys(layer.edges.source, layer.edges.target)
        copy_number = np.arange(len(keys)) - np.searchsorted(keys, keys)
        places = np.searchsorted(sorted_keys, keys) + copy_number
        in_data = (places < len(order)) & (sorted_keys.take(places, mode="clip") == keys)
        rows = order.take(places, mode="clip")
        values = ((name, np.where(in_data, x[rows], np.nan)) for name, x in columns.items())
        return layer._replace(edge_values=tuple(values))

    filled = []
    for replica in replicas:
        if replica.recording:
            layers = tuple(map(with_values, replica.recording.layers))
            filled.append(replace(replica, recording=replace(replica.recording, layers=layers)))
    return filled
