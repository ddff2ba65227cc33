"""What lies behind a node's prediction, and how a sentence names a node."""

import numpy as np
from scipy.special import softmax

from supergat.analysis.controls.reruns import controlled_logits
from supergat.analysis.controls.tampering import UNIFORM
from supergat.analysis.snapshot import Snapshot
from supergat.core.graph import Graph
from supergat.core.words import clipped


def uniform_probabilities(snapshot: Snapshot, nodes: np.ndarray) -> np.ndarray:
    """Return the probabilities, [node, class], if all attention were uniform."""
    return softmax(controlled_logits(snapshot, nodes, UNIFORM, 0), axis=1)


def logit_shares(snapshot: Snapshot, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
    """Return what these last-layer edges add to their targets' top logits, and each class's bias.

    A node's shares and its predicted class's bias sum to that logit.
    """
    layer = snapshot.layers[-1]
    labels = snapshot.predictions[layer.edges.target[rows]]
    shares = (layer.alpha[rows] * layer.messages[layer.edges.source[rows], labels]).mean(axis=1)
    return shares, snapshot.weights[f"conv{len(snapshot.layers)}.bias"]


def name_of(graph: Graph, node: int) -> str:
    """Name a node for a sentence, in which a bare number would not read as one."""
    name = clipped(graph.node_names[node])
    return f"“{name}”" if any(map(str.isalpha, name)) else f"node {name}"
