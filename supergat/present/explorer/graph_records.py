"""The explorer's records of a collection. `held` are the graphs that a record has, ascending."""

import numpy as np

from supergat.analysis.pooling.contributions import contributions_of
from supergat.analysis.snapshot import Snapshot
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.present.explorer.node_records import verdicts
from supergat.present.explorer.packing import Record
from supergat.store.layouts import points_of


def _as_bytes(values: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    """Return some rows of small numbers that a collection may lack."""
    if values is None:
        return None
    return values[rows].astype(np.int8)


def graphs_record(graph: Graph, held: np.ndarray) -> Record:
    """Return what it takes to draw the held graphs: their nodes, places, edges and marks."""
    graphs = graph.graphs
    nodes = graphs.nodes_in(held)
    graph_of_edge = graphs.graph_of[graph.edges[:, 0]]
    is_held_edge = np.isin(graph_of_edge, held)
    edge_starts = np.searchsorted(graph_of_edge[is_held_edge], held)
    words, names = np.unique([graph.node_names[node] for node in nodes], return_inverse=True)
    return {
        "nodes": held,
        "firsts": graphs.starts[held],
        "starts": np.append(0, graphs.sizes[held].cumsum()),
        "words": words.tolist(),
        "names": names,
        "points": np.rint(100 * points_of(graph, held)).astype(np.int32),
        "marks": _as_bytes(graphs.marks, nodes),
        "edgeStarts": np.append(edge_starts, is_held_edge.sum()),
        "ends": graphs.places[graph.edges[is_held_edge]],  # from 0 within each graph
        "bonds": _as_bytes(graphs.bonds, is_held_edge),
    }


_remembered_contributions = remembered(contributions_of)


def _contributions(snapshot: Snapshot, held: np.ndarray) -> Record | None:
    """Return each node's part of the held graphs' outputs. A user's own model has none."""
    if not snapshot.model.has("weights"):
        return None
    graphs = snapshot.graph.graphs
    # A large collection is asked for a few graphs at a time.
    split = _remembered_contributions if len(held) < len(graphs) else contributions_of
    by_node, base = split(snapshot)
    return {"byNode": by_node[graphs.nodes_in(held)], "base": base[held]}


def pooling_record(snapshot: Snapshot, held: np.ndarray) -> Record:
    """Return each pooling step's numbers in the held graphs, the contributions and the verdicts."""
    nodes = snapshot.graph.graphs.nodes_in(held)
    steps = [
        {
            "score": pooling.score[nodes],
            "weight": pooling.weight[nodes],
            "gated": bool(pooling.gated),
            "kept": pooling.kept[nodes].astype(np.int8),
        }
        for pooling in snapshot.poolings
    ]
    return {
        "nodes": held,
        "steps": steps,
        "contributions": _contributions(snapshot, held),
        **verdicts(snapshot, held),
    }
