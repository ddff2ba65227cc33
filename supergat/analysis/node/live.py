"""A neighbourhood while it is being learned, from the weights as they stand."""

import numpy as np

from supergat.analysis.finder import READABLE_DEGREES
from supergat.analysis.node.neighbourhood import Neighbourhood, by_class, link_table
from supergat.analysis.snapshot import snapshot_of
from supergat.analysis.views import View, known_node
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


def live_neighbourhood(graph: Graph, vectors: dict[Arm, np.ndarray]) -> Neighbourhood | None:
    """`vectors` are `Progress.weights`. The nodes that are shown do not depend on them."""
    sizes = (graph.num_features, graph.num_classes)
    replicas = tuple(
        Replica(Model.of(arm), 0, weights=Network(arm, *sizes).to_pyg(flat))
        for arm, flat in vectors.items()
        if arm.has_attention and np.isfinite(flat).all()
    )
    if not replicas:
        return None
    run = Run(name=graph.title, graph=graph, replicas=replicas)
    view = View.of(run).changed(node=(node := node_to_watch(graph)))
    snapshots = [snapshot_of(graph, run.replica(model, 0)) for model in view.models]
    ring = by_class(graph, graph.neighbours(node)[:MOST_NEIGHBOURS].tolist())
    source = np.array([node, *ring])
    links = [link_table(x.layer(1), source, np.full(len(source), node), None) for x in snapshots]
    hidden = graph.degrees[node] - len(ring)
    return Neighbourhood(view, node, snapshots, ring, {}, links, links, hidden, 0)
