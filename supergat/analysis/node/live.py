"""A neighbourhood or a molecule while it is being learned, from the weights as they stand."""

from collections.abc import Callable

import numpy as np

from supergat.analysis.finder import READABLE_DEGREES, graphs_by_interest, known_graph, known_node
from supergat.analysis.views import View
from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import Graph
from supergat.models.arm import Arm
from supergat.models.network import Network
from supergat.runs.model import Model
from supergat.runs.replica import Replica
from supergat.runs.run import Run

MOST_NEIGHBOURS = 16
Replicas = tuple[Replica, ...]


def node_to_watch(graph: Graph) -> int:
    """Choose a node before anything is trained: one of readable degree, beside the largest hubs."""
    known = known_node(graph)
    if known is not None:
        return known
    low, high = READABLE_DEGREES
    is_readable = (low <= graph.degrees) & (graph.degrees <= high)
    neighbours_degrees = graph.adjacency @ graph.degrees
    return int(np.lexsort((neighbours_degrees, is_readable))[-1])


def _around_a_node(graph: Graph, replicas: Replicas) -> View:
    run = Run(name=graph.title, graph=graph, replicas=replicas)
    return View.of(run).changed(node=node_to_watch(graph), neighbours=MOST_NEIGHBOURS)


def _of_one_graph(graph: Graph, replicas: Replicas) -> View:
    """Return a view of one graph alone, since the others would only cost time."""
    number = known_graph(graph)
    if number is None:
        number = graphs_by_interest(graph)[0]
    alone = graph.subgraph(graph.graphs.nodes_in(np.array([number])))
    return View.of(Run(name=graph.title, graph=alone, replicas=replicas)).changed(graph=0)


_VIEWS: dict[type, Callable[[Graph, Replicas], View]] = {
    Nodes: _around_a_node,
    Graphs: _of_one_graph,
}


def live_view(graph: Graph, vectors: dict[Arm, np.ndarray]) -> View | None:
    """Return a view of `Progress.weights`, or None if they hold no attention to show."""
    replicas = []
    for arm, flat in vectors.items():
        if arm.has_attention and np.isfinite(flat).all():
            network = Network(arm, graph.num_features, graph.task.num_outputs)
            replicas.append(Replica(Model.of(arm), 0, weights=network.layout.to_pyg(flat)))
    if not replicas:
        return None
    return _VIEWS[type(graph.examples)](graph, tuple(replicas))
