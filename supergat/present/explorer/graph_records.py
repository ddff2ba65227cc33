"""The explorer's records of a collection. `held` are the graphs that a record has, ascending."""

from typing import Any

import numpy as np

from supergat.analysis.snapshot import Snapshot
from supergat.core.graph import Graph
from supergat.store.layouts import points_of


def graphs_record(graph: Graph, held: np.ndarray) -> dict[str, Any]:
    """An edge's ends count from 0 within its graph."""
    graphs = graph.graphs
    nodes, edge_graph = graphs.nodes_in(held), graphs.graph_of[graph.edges[:, 0]]
    edges = np.isin(edge_graph, held)
    words, names = np.unique([graph.node_names[node] for node in nodes], return_inverse=True)
    return {
        "nodes": held,
        "firsts": graphs.starts[held],
        "starts": np.append(0, graphs.sizes[held].cumsum()),
        "words": words.tolist(),
        "names": names,
        "points": np.rint(100 * points_of(graph, held)).astype(np.int32),
        "marks": None if graphs.marks is None else graphs.marks[nodes].astype(np.int8),
        "edgeStarts": np.append(np.searchsorted(edge_graph[edges], held), edges.sum()),
        "ends": graphs.places[graph.edges[edges]],
        "bonds": None if graphs.bonds is None else graphs.bonds[edges].astype(np.int8),
    }


def pooling_record(snapshot: Snapshot, held: np.ndarray) -> dict[str, Any]:
    nodes, predicts = snapshot.graph.graphs.nodes_in(held), snapshot.model.has("predictions")
    sure = np.rint(100 * snapshot.probabilities[held].max(axis=1)) if predicts else None
    return {
        "nodes": held,
        "steps": [
            {"score": x.score[nodes], "weight": x.weight[nodes], "gated": bool(x.gated)}
            | {"kept": x.kept[nodes].astype(np.int8)}
            for x in snapshot.poolings
        ],
        "predicted": snapshot.predictions[held] if predicts else None,
        "sure": None if sure is None else sure.astype(np.int8),
    }
