"""What differs between recording a model of nodes and a model of whole graphs.

`level_of` decides which it is, and the rest of this folder asks the result.
"""

import numpy as np

from supergat.core.examples import Graphs
from supergat.core.graph import Graph
from supergat.runs.model import Ability


class Level:
    """The level at which a model predicts. This one is that of nodes, which nothing pools."""

    has_pooling = False
    whole = "graph"  # the word for all the examples together

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.num_examples = len(graph.task.labels)

    def is_readout(self, ends: np.ndarray, nodes: np.ndarray) -> bool:
        """Say whether [2, edge] `ends` lead from each row to its graph. `nodes` number the rows."""
        return False

    def missing(self, why_no_pooling: str) -> dict[Ability, str]:
        """Return what a model at this level cannot show, each with its cause if it has one."""
        return {}


class GraphLevel(Level):
    """The level of whole graphs, where a model pools each one's nodes."""

    has_pooling = True
    whole = "data"

    def is_readout(self, ends: np.ndarray, nodes: np.ndarray) -> bool:
        rows = np.arange(len(nodes))
        return np.array_equal(ends, [rows, self.graph.graphs.graph_of[nodes]])

    def missing(self, why_no_pooling: str) -> dict[Ability, str]:
        return {"effects": "it classifies whole graphs", "pooling": why_no_pooling}


def level_of(graph: Graph) -> Level:
    if isinstance(graph.examples, Graphs):
        return GraphLevel(graph)
    return Level(graph)
