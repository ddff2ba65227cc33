"""What lies behind a node's prediction, and how a sentence names a node."""

import numpy as np

from supergat.analysis.controls.reruns import controlled_logits
from supergat.analysis.controls.tampering import UNIFORM
from supergat.analysis.snapshot import Snapshot
from supergat.core.graph import Graph
from supergat.core.words import clipped


def uniform_outputs(snapshot: Snapshot, nodes: np.ndarray) -> np.ndarray:
    """Return the outputs, [node, output], if all attention were uniform."""
    return controlled_logits(snapshot, nodes, UNIFORM, 0)


def top_outputs(snapshot: Snapshot, nodes: np.ndarray) -> np.ndarray:
    """Return the output that is split for each node: its predicted class, or its only one."""
    return snapshot.logits[nodes].argmax(axis=1)


def logit_shares(snapshot: Snapshot, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
    """Return what these last-layer edges add to their targets' top outputs, and each output's bias.

    A node's shares, its skip's share and the bias sum to that output: the predicted class's logit,
    or a measurement in its own units.
    """
    graph = snapshot.graph
    layer = snapshot.layers[-1]
    outputs = top_outputs(snapshot, layer.edges.target[rows])
    shares = (layer.alpha[rows] * layer.messages[layer.edges.source[rows], outputs]).mean(axis=1)
    bias = snapshot.weights[f"conv{len(snapshot.layers)}.bias"]
    return shares * graph.scale.sd, graph.task.in_units(bias)


def skip_shares(snapshot: Snapshot, nodes: np.ndarray) -> np.ndarray | None:
    """Return what the last layer's skip adds to these nodes' top outputs, if there is a skip."""
    if snapshot.skip_outputs is None:
        return None
    return snapshot.skip_outputs[nodes, top_outputs(snapshot, nodes)]


def name_of(graph: Graph, node: int) -> str:
    """Name a node for a sentence, in which a bare number would not read as one."""
    name = clipped(graph.node_names[node])
    return f"“{name}”" if any(map(str.isalpha, name)) else f"node {name}"
