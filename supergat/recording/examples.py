"""What a recording's examples are: the nodes of one graph, or the graphs of a collection.

`examples_of` decides that once, and the rest of this folder asks the result.
"""

import numpy as np

from supergat.core.graph import Graph
from supergat.runs.model import Ability


class Examples:
    """Nodes as examples. Nothing pools them."""

    are_pooled = False
    whole = "graph"  # the word for all of them together

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def __len__(self) -> int:
        return len(self.graph.task.labels)

    @property
    def first_nodes(self) -> np.ndarray:
        """[example]: the node that carries each example's label and split."""
        return np.arange(self.graph.num_nodes)

    def count(self, mask: np.ndarray) -> int:
        """Count the examples in a mask by node."""
        return int(mask[self.first_nodes].sum())

    def is_readout(self, ends: np.ndarray, nodes: np.ndarray) -> bool:
        """Say whether [2, edge] `ends` lead from each row to its graph. `nodes` number the rows."""
        return False

    def missing(self, why_no_pooling: str) -> dict[Ability, str]:
        """Return what a model of such examples cannot show, each with its cause if it has one."""
        return {}


class Graphs(Examples):
    """Whole graphs as examples. A model pools each one's nodes."""

    are_pooled = True
    whole = "data"

    @property
    def first_nodes(self) -> np.ndarray:
        return self.graph.graphs.starts[:-1]

    def is_readout(self, ends: np.ndarray, nodes: np.ndarray) -> bool:
        rows = np.arange(len(nodes))
        return np.array_equal(ends, [rows, self.graph.graphs.graph_of[nodes]])

    def missing(self, why_no_pooling: str) -> dict[Ability, str]:
        return {"effects": "it classifies whole graphs", "pooling": why_no_pooling}


def examples_of(graph: Graph) -> Examples:
    return Graphs(graph) if graph.collection else Examples(graph)
