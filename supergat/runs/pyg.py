"""A Graph as PyTorch Geometric's Data. torch loads only when one is asked for."""

from importlib import import_module
from itertools import zip_longest
from typing import Any

import numpy as np

from supergat.core.errors import DataError, cause_of
from supergat.core.graph import Graph, both_directions
from supergat.core.task import TEST, TRAIN, VALIDATION

TARGETS = ("y", "train_mask", "val_mask", "test_mask", "marks")


def scaling_matters(graph: Graph) -> bool:
    return not np.array_equal(graph.model_input(True).data, graph.features.data)


def _data(**parts: Any) -> Any:
    tensor = import_module("torch").from_numpy
    parts |= {name: tensor(x) for name, x in parts.items() if isinstance(x, np.ndarray)}
    return import_module("torch_geometric.data").Data(**parts)


def as_data(graph: Graph, scale_features: bool) -> Any:
    """Of a collection, a list. A graph's edges come as `graph.edges` lists them, then reversed."""
    x, task = graph.model_input(scale_features).toarray(), graph.task
    masks = (task.split == part for part in (TRAIN, VALIDATION, TEST))
    targets = dict(zip(TARGETS, (task.labels.astype(np.int64), *masks), strict=False))

    def part(nodes: slice, examples: slice, edges: np.ndarray, **others: Any) -> Any:
        return _data(
            x=x[nodes],
            edge_index=np.stack(both_directions(edges), dtype=np.int64) - nodes.start,
            node_names=list(graph.node_names[nodes]),
            class_names=list(graph.class_names),
            marks=None if graph.marks is None else graph.marks[nodes].copy(),
            **{name: values[examples] for name, values in targets.items()},
            **others,
        )

    if not (graphs := graph.collection):
        return part(whole := slice(0, None), whole, graph.edges)
    own = np.split(graph.edges, np.searchsorted(graph.edges[:, 0], graphs.starts[1:-1]))
    about = zip_longest(own, graphs.names, graphs.smiles)
    return [
        part(graphs.nodes_of(n), slice(n, n + 1), edges, name=name, smiles=smiles)
        for n, (edges, name, smiles) in enumerate(about)
    ]


def as_one(data: Any) -> Any:
    """A list as the Batch that a module takes."""
    if not isinstance(data, list):
        return data
    try:
        return import_module("torch_geometric.data").Batch.from_data_list(data)
    except (KeyError, RuntimeError, TypeError) as error:
        cause = "Each needs the same attributes, of the same widths"
        raise DataError(
            f"The graphs do not make one Batch ({cause_of(error)}). {cause}."
        ) from error
