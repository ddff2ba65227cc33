"""A Graph as PyTorch Geometric's Data. torch loads only when one is asked for."""

from importlib import import_module
from typing import Any

import numpy as np

from supergat.core.graph import Graph, both_directions
from supergat.core.task import TEST, TRAIN, VALIDATION


def scaling_matters(graph: Graph) -> bool:
    return not np.array_equal(graph.model_input(True).data, graph.features.data)


def targets_of(graph: Graph) -> dict[str, Any]:
    """y and the three masks."""
    parts = {"train_mask": TRAIN, "val_mask": VALIDATION, "test_mask": TEST}
    arrays = {name: graph.split == part for name, part in parts.items()}
    arrays["y"] = graph.labels.astype(np.int64)
    return {name: import_module("torch").from_numpy(x) for name, x in arrays.items()}


def as_data(graph: Graph, scale_features: bool) -> Any:
    """The edges come as `graph.edges` lists them, and then reversed."""
    tensor = import_module("torch").from_numpy
    return import_module("torch_geometric.data").Data(
        x=tensor(graph.model_input(scale_features).toarray()),
        edge_index=tensor(np.stack(both_directions(graph.edges), dtype=np.int64)),
        node_names=list(graph.node_names),
        class_names=list(graph.class_names),
        **targets_of(graph),
    )
