"""What lies behind a node's prediction, and how a sentence names a node."""

import numpy as np
from scipy.special import softmax

from supergat.analysis.attention.controls import UNIFORM, controlled_logits
from supergat.analysis.snapshot import Snapshot
from supergat.core.graph import Graph
from supergat.core.words import clipped


def uniform_probabilities(snapshot: Snapshot, nodes: np.ndarray) -> np.ndarray:
    """[node, class] if all attention were uniform."""
    return softmax(controlled_logits(snapshot, nodes, UNIFORM, 0), axis=1)


def logit_shares(snapshot: Snapshot, rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
    """What these edges of the last layer add to the logit of the class that their target is given,
    and each class's bias. A node's shares and that bias sum to the logit."""
    layer = snapshot.layers[-1]
    labels = snapshot.predictions[layer.edges.target[rows]]
    shares = (layer.alpha[rows] * layer.messages[layer.edges.source[rows], labels]).mean(axis=1)
    return shares, snapshot.weights[f"conv{len(snapshot.layers)}.bias"]


def name_of(graph: Graph, node: int) -> str:
    """For a sentence, where a bare number would not read as a node."""
    name = clipped(graph.node_names[node])
    return f"“{name}”" if any(map(str.isalpha, name)) else f"node {name}"
