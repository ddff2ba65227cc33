"""Many small graphs as one set of arrays, and how PyG's are brought to that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log
from supergat.data.importing.read.arrays import PYG, GraphArrays, as_array, read_pyg
from supergat.data.importing.table import Table

_ABOUT_A_GRAPH = ("name", "smiles", "split", "train_mask", "val_mask", "test_mask")


@dataclass(frozen=True)
class GraphSet:
    """Many graphs as they were given."""

    whole: GraphArrays  # of the disjoint graph, but with a label for each graph
    starts: np.ndarray  # [graph + 1]
    about: Table  # a row for each graph, perhaps with its name, SMILES, split or masks
    marks: np.ndarray | None = None
    no_labels: str = ""  # why there are no labels


def is_data(value: Any) -> bool:
    """Return whether this is a PyG Data, without importing PyG."""
    return hasattr(value, "to_dict") and hasattr(value, "num_nodes")


def unbatched(batch: Any) -> list[Any]:
    """Return a Batch's graphs, each with its share of what was set after batching."""
    graphs = batch.to_data_list()
    for key in set(batch.keys()) - {"batch", "ptr", *graphs[0].keys()}:
        values = batch[key]
        size = None
        if hasattr(values, "__len__") and key != "class_names":
            size = len(values)
        for number, data in enumerate(graphs):
            if size == len(graphs):
                data[key] = values[number]
            elif size == batch.num_nodes:
                data[key] = values[batch.ptr[number] : batch.ptr[number + 1]]
            else:
                data[key] = values
    return graphs


def _has_graph_labels(batch: Any) -> bool:
    labels = getattr(batch, "y", None)
    count = getattr(batch, "num_graphs", 1)
    return labels is not None and len(labels) == count > 1 and "ptr" in batch


def _loaded_graphs(loader: Any) -> Any:
    """Return a loader's graphs in the order of its dataset, since its own may change each pass."""
    indices = getattr(loader.sampler, "indices", None)
    if indices is None:
        return loader.dataset
    return [loader.dataset[index] for index in sorted(indices)]


def listed_graphs(source: Any) -> list[Any] | None:
    """Return each Data of a list, a Dataset, a loader, or a Batch with a label for each graph.

    Returns:
        The graphs, or None if `source` is none of those.
    """
    if hasattr(source, "to_data_list") and is_data(source):
        if _has_graph_labels(source):
            return unbatched(source)
        return None
    if hasattr(source, "batch_sampler"):
        source = _loaded_graphs(source)
    if not isinstance(source, list | tuple) and "Dataset" not in str(type(source).__mro__):
        return None
    if hasattr(source, "__len__"):
        limits.require_at_most(len(source), limits.GRAPHS, "graphs", "Use fewer.")
    graphs = list(source)
    if graphs and is_data(graphs[0]):
        return graphs
    return None


def _labels(parts: list[GraphArrays]) -> tuple[np.ndarray | None, str]:
    """Return a label for each graph, or else None and the reason."""
    for number, part in enumerate(parts):
        if part.labels is not None and part.labels.size != 1:
            cause = f"The y of graph {number} has shape {part.labels.shape}, not one value"
            return None, f"{cause}. Keep one task, or one label for the whole graph."
    given = [part.labels.item() for part in parts if part.labels is not None]
    if not given:
        return None, "The graphs have no y. Give each its class or its measurement."
    missing = "" if isinstance(given[0], str) else np.nan
    labels = np.array([missing if part.labels is None else part.labels.item() for part in parts])
    if all(part.labels is None or part.labels.dtype == np.float32 for part in parts):
        labels = labels.astype(np.float32)  # which says how many of its digits were meant
    if labels.dtype == bool:
        labels = labels.astype(int)
    return labels, ""


def _by_node(what: str, values: list[Any], parts: list[GraphArrays]) -> np.ndarray | None:
    """Stack each graph's values as [node, column]. All graphs must have them, or none."""
    if all(value is None for value in values):
        return None
    arrays = [np.atleast_1d([] if value is None else as_array(value)) for value in values]
    for number, (array, part) in enumerate(zip(arrays, parts, strict=True)):
        if len(array) != part.nodes or array[0].size != arrays[0][0].size:
            has = "no" if values[number] is None else f"shape {array.shape} for"
            raise DataError(
                f"Graph {number} has {has} {what}. Each graph needs a row for each of its nodes "
                f"(here {part.nodes:,}), as wide as the other graphs'."
            )
    return np.concatenate([array.reshape(len(array), -1) for array in arrays])


def _marks(stores: list[dict[str, Any]], parts: list[GraphArrays]) -> np.ndarray | None:
    """Return [node], true for the nodes that are known to matter, if the graphs say so."""
    marks = _by_node("marks", [store.get("marks") for store in stores], parts)
    if marks is None:
        return None
    if marks.shape[1] > 1 or not np.isin(marks, (0, 1)).all():
        raise DataError("The marks must be one true or false for each node.")
    return marks[:, 0] > 0


def _one_value(values: Any) -> Any:
    """Return a graph's value, which may be repeated for each node, or text that says otherwise."""
    different = set(as_array(values).ravel().tolist())
    if len(different) == 1:
        return different.pop()
    return "several values"


def read_graph(number: int, data: Any, log: Log) -> GraphArrays:
    """Read and check one graph of a list."""
    if not is_data(data):
        raise DataError(f"Item {number} is a {type(data).__name__}, not a PyG Data.")
    part = read_pyg(data, log)
    if not part.nodes:
        raise DataError(f"Graph {number} has no nodes. Leave it out.")
    if not 0 <= part.pairs.min(initial=0) <= part.pairs.max(initial=0) < part.nodes:
        raise DataError(f"Graph {number} has an edge outside nodes 0 to {part.nodes - 1}.")
    return part


def read_pyg_graphs(graphs: list[Any], log: Log, features: bool = True) -> GraphSet:
    """Join PyG's graphs into one set of arrays, with their `features` or without."""
    parts = [read_graph(number, data, log) for number, data in enumerate(graphs)]
    starts = np.cumsum([0, *(part.nodes for part in parts)])
    limits.require_graph_size(starts[-1], collection=True)
    shifted = [part.pairs.astype(int) + start for part, start in zip(parts, starts, strict=False)]
    node_names = None
    if all(np.shape(part.node_names) == (part.nodes,) for part in parts):
        node_names = np.concatenate([part.node_names for part in parts])
    labels, no_labels = _labels(parts)
    node_features = None
    if features:
        node_features = _by_node("x", [part.features for part in parts], parts)
    whole = GraphArrays(
        source=PYG,
        nodes=starts[-1],
        pairs=np.vstack(shifted),
        labels=labels,
        features=node_features,
        masks={},
        node_names=node_names,
        class_names=parts[0].class_names,
    )
    stores = [data.to_dict() for data in graphs]
    rows = [
        {key: _one_value(store[key]) for key in _ABOUT_A_GRAPH if key in store} for store in stores
    ]
    about = Table(PYG, pd.DataFrame(rows, range(len(rows)), dtype=object), "graph")
    return GraphSet(whole, starts, about, _marks(stores, parts), no_labels)
