"""A neighbourhood or a molecule while it is being learned, from the weights as they stand."""

import numpy as np

from supergat.analysis.finder import READABLE_DEGREES, graphs_by_interest
from supergat.analysis.views import View, known_graph, known_node
from supergat.core.graph import Graph
from supergat.models.arm import Arm
from supergat.models.network import Network
from supergat.runs.model import Model
from supergat.runs.run import Replica, Run

MOST_NEIGHBOURS = 16


def node_to_watch(graph: Graph) -> int:
    """Nothing is trained yet, so: one of readable degree, next to the largest hubs."""
    if (known := known_node(graph)) is not None:
        return known
    low, high = READABLE_DEGREES
    keys = (graph.adjacency @ graph.degrees, (low <= graph.degrees) & (graph.degrees <= high))
    return int(np.lexsort(keys)[-1])


def live_view(graph: Graph, vectors: dict[Arm, np.ndarray]) -> View | None:
    """`vectors` are `Progress.weights`."""
    sizes = (graph.num_features, graph.num_classes)
    replicas = tuple(
        Replica(Model.of(arm), 0, weights=Network(arm, *sizes).layout.to_pyg(flat))
        for arm, flat in vectors.items()
        if arm.has_attention and np.isfinite(flat).all()
    )
    if not replicas:
        return None
    if graphs := graph.collection:  # the others would only cost time
        number = graphs_by_interest(graph)[0] if (known := known_graph(graph)) is None else known
        alone = graph.subgraph(graphs.nodes_in(np.array([number])))
        return View.of(Run(name=graph.title, graph=alone, replicas=replicas)).changed(graph=0)
    run = Run(name=graph.title, graph=graph, replicas=replicas)
    return View.of(run).changed(node=node_to_watch(graph), neighbours=MOST_NEIGHBOURS)
