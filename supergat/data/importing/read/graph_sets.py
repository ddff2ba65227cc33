"""Many small graphs as one set of arrays, and how PyG's are brought to that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log
from supergat.data.importing.read.arrays import GraphArrays, as_array, read_pyg
from supergat.data.importing.table import Table


@dataclass(frozen=True)
class GraphSet:
    whole: GraphArrays  # of the disjoint graph, but with a label for each graph
    starts: np.ndarray  # [graph + 1]
    about: Table  # a row for each graph, perhaps with its name, SMILES, split or masks
    marks: np.ndarray | None = None
    no_classes: str = ""  # why there are no labels


def is_data(value: Any) -> bool:
    return hasattr(value, "to_dict") and hasattr(value, "num_nodes")


def _unbatched(batch: Any) -> list[Any]:
    graphs = batch.to_data_list()
    for key in {*batch.keys()} - {"batch", "ptr", *graphs[0].keys()}:  # set after batching
        values = batch[key]
        size = len(values) if hasattr(values, "__len__") and key != "class_names" else None
        for number, data in enumerate(graphs):
            nodes = slice(*batch.ptr[number : number + 2])
            place = {batch.num_nodes: nodes, len(graphs): number}.get(size)
            data[key] = values if place is None else values[place]
    return graphs


def listed_graphs(source: Any) -> list[Any] | None:
    """Each Data of a list, a Dataset, a loader's dataset, or a Batch with a label for each graph.
    None for anything else."""
    if hasattr(source, "to_data_list") and is_data(source):
        count, labels = getattr(source, "num_graphs", 1), getattr(source, "y", None)
        by_graph = labels is not None and len(labels) == count > 1 and "ptr" in source
        return _unbatched(source) if by_graph else None
    if hasattr(source, "batch_sampler"):  # a loader, whose order may change with each pass
        chosen = getattr(source.sampler, "indices", None)
        source = source.dataset if chosen is None else [source.dataset[x] for x in sorted(chosen)]
    if not isinstance(source, list | tuple) and "Dataset" not in str(type(source).__mro__):
        return None
    if hasattr(source, "__len__"):
        limits.require_at_most(len(source), limits.GRAPHS, "graphs", "Use fewer.")
    graphs = list(source)
    return graphs if graphs and is_data(graphs[0]) else None


def _labels(parts: list[GraphArrays]) -> tuple[np.ndarray | None, str]:
    """Or else why there are none."""
    for number, part in enumerate(parts):
        if part.labels is not None and part.labels.size != 1:
            shape = f"The y of graph {number} has shape {part.labels.shape}, not one class"
            return None, f"{shape}. Keep one task, or one class for the whole graph."
    given = [x.labels.item() for x in parts if x.labels is not None]
    if not given:
        return None, "The graphs have no y. Give each its class."
    if fraction := next((x for x in given if isinstance(x, float) and x % 1 > 0), None):
        cause = f"y is a measurement, such as {fraction:.4g}, and not a class"
        return None, f"{cause}. Divide it into classes first."
    none = "" if isinstance(given[0], str) else np.nan
    labels = np.array([none if x.labels is None else x.labels.item() for x in parts])
    return labels.astype(int) if labels.dtype == bool else labels, ""


def _by_node(what: str, values: list[Any], parts: list[GraphArrays]) -> np.ndarray | None:
    """[node, column]. All graphs have them, or none does."""
    if all(x is None for x in values):
        return None
    arrays = [np.atleast_1d([] if x is None else as_array(x)) for x in values]
    for number, (array, part) in enumerate(zip(arrays, parts, strict=True)):
        if len(array) != part.nodes or array[0].size != arrays[0][0].size:
            has = "no" if values[number] is None else f"shape {array.shape} for"
            raise DataError(
                f"Graph {number} has {has} {what}. Each graph needs a row for each of its nodes "
                f"(here {part.nodes:,}), as wide as the other graphs'."
            )
    return np.concatenate([x.reshape(len(x), -1) for x in arrays])


def _by_graph(values: Any) -> Any:
    """One value, which may be repeated for each node. Otherwise text that says what is wrong."""
    found = set(as_array(values).ravel().tolist())
    return found.pop() if len(found) == 1 else "several values"


def read_pyg_graphs(graphs: list[Any], log: Log, features: bool = True) -> GraphSet:
    source, parts = "PyTorch Geometric", list[GraphArrays]()
    for number, data in enumerate(graphs):
        if not is_data(data):
            raise DataError(f"Item {number} is a {type(data).__name__}, not a PyG Data.")
        parts.append(part := read_pyg(data, log))
        if not part.nodes:
            raise DataError(f"Graph {number} has no nodes. Leave it out.")
        if not 0 <= part.pairs.min(initial=0) <= part.pairs.max(initial=0) < part.nodes:
            raise DataError(f"Graph {number} has an edge outside nodes 0 to {part.nodes - 1}.")
    starts, stores = np.cumsum([0, *(x.nodes for x in parts)]), [x.to_dict() for x in graphs]
    limits.require_graph_size(starts[-1], collection=True)
    pairs = np.vstack([x.pairs.astype(int) + at for x, at in zip(parts, starts, strict=False)])
    x = _by_node("x", [x.features for x in parts], parts) if features else None
    marks = _by_node("marks", [x.get("marks") for x in stores], parts)
    if marks is not None and (marks.shape[1] > 1 or not np.isin(marks, (0, 1)).all()):
        raise DataError("The marks must be one true or false for each node.")
    keys = ("name", "smiles", "split", "train_mask", "val_mask", "test_mask")
    rows = [{key: _by_graph(x[key]) for key in keys if key in x} for x in stores]
    about = Table(source, pd.DataFrame(rows, range(len(rows)), dtype=object), "graph")
    named = all(np.shape(x.node_names) == (x.nodes,) for x in parts)
    names = np.concatenate([x.node_names for x in parts]) if named else None
    labels, no_classes = _labels(parts)
    whole = GraphArrays(source, starts[-1], pairs, labels, x, {}, names, parts[0].class_names)
    return GraphSet(whole, starts, about, None if marks is None else marks[:, 0] > 0, no_classes)
