"""A Graph as PyTorch Geometric's Data.

Looking at a run must not need torch, so it is imported by name when a Data is asked for.
"""

from importlib import import_module
from typing import Any

import numpy as np

from supergat.core.edges import both_directions
from supergat.core.errors import DataError, cause_of
from supergat.core.graph import Graph
from supergat.core.split import TEST, TRAIN, VALIDATION

MASKS = {"train_mask": TRAIN, "val_mask": VALIDATION, "test_mask": TEST}
TARGETS = ("y", *MASKS, "marks")  # the attributes of a Data that a run's labels and split decide


def scaling_matters(graph: Graph) -> bool:
    """Tell whether scaling each row to sum to 1 would change a graph's features."""
    return not np.array_equal(graph.model_input(True).data, graph.features.data)


def _new_data(attributes: dict[str, Any]) -> Any:
    """Return a Data in which every NumPy array has become a tensor."""
    torch = import_module("torch")
    for name, value in attributes.items():
        if isinstance(value, np.ndarray):
            attributes[name] = torch.from_numpy(value)
    return import_module("torch_geometric.data").Data(**attributes)


def as_data(graph: Graph, scale_features: bool) -> Any:
    """Return a graph as a Data, or a collection as a list of them.

    A Data's edges come as `graph.edges` lists them, and then reversed.
    """
    features = graph.model_input(scale_features).toarray()
    by_example = {"y": graph.task.pyg_labels()}
    for name, part in MASKS.items():
        by_example[name] = graph.task.split == part

    def attributes(nodes: slice, examples: slice, edges: np.ndarray) -> dict[str, Any]:
        """Return one Data's attributes, with its nodes numbered from 0."""
        return {
            "x": features[nodes],
            "edge_index": np.stack(both_directions(edges), dtype=np.int64) - nodes.start,
            "node_names": list(graph.node_names[nodes]),
            "class_names": list(graph.class_names),
            "marks": None if graph.marks is None else graph.marks[nodes].copy(),
            **{name: values[examples] for name, values in by_example.items()},
        }

    graphs = graph.collection
    if graphs is None:
        everything = slice(0, None)
        return _new_data(attributes(everything, everything, graph.edges))
    first_edges = np.searchsorted(graph.edges[:, 0], graphs.starts[1:-1])
    listed = []
    for number, edges in enumerate(np.split(graph.edges, first_edges)):
        of_graph = attributes(graphs.nodes_of(number), slice(number, number + 1), edges)
        of_graph["name"] = graphs.names[number]
        if graphs.smiles:
            of_graph["smiles"] = graphs.smiles[number]
        listed.append(_new_data(of_graph))
    return listed


def as_one(data: Any) -> Any:
    """Join a list of Data into the Batch that a module takes. A single Data stays as it is."""
    if not isinstance(data, list):
        return data
    try:
        return import_module("torch_geometric.data").Batch.from_data_list(data)
    except (KeyError, RuntimeError, TypeError) as error:
        raise DataError(
            f"The graphs do not make one Batch ({cause_of(error)}). Each needs the same "
            "attributes, of the same widths."
        ) from error
