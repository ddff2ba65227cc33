"""A two-dimensional map of the hidden layer."""

import numpy as np
import pandas as pd

from supergat.analysis.snapshot import Snapshot
from supergat.memory import remembered

MOST_POINTS = {"PCA": 3500, "t-SNE": 1000}


@remembered
def embedding_map(snapshot: Snapshot, method: str = "PCA") -> pd.DataFrame:
    """x, y and label, indexed by node. Large graphs give a fixed random sample."""
    graph = snapshot.graph
    nodes = np.sort(np.random.default_rng(0).permutation(graph.num_nodes)[: MOST_POINTS[method]])
    centred = snapshot.embeddings[nodes] - snapshot.embeddings[nodes].mean(axis=0)
    centred = np.pad(centred, ((0, 0), (0, 1)))  # a single hidden unit still needs two axes
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    if method == "t-SNE" and points[:, 0].std() > 0:
        from sklearn.manifold import TSNE

        start = 1e-4 * points / points[:, 0].std()
        perplexity = min(30, (len(nodes) - 1) / 3)
        points = TSNE(perplexity=perplexity, init=start, max_iter=400).fit_transform(centred)
    columns = {"x": points[:, 0], "y": points[:, 1], "label": graph.labels[nodes]}
    return pd.DataFrame(columns, index=nodes)
