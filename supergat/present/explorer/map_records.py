"""The explorer's records of the map. A node's place is its row in the layout."""

from typing import Any

import numpy as np
from scipy import sparse

from supergat.analysis.map import graph_map
from supergat.analysis.map.layout import ASPECT, radii
from supergat.analysis.snapshot import Layer, Snapshot
from supergat.analysis.views import FIXED_OPTIONS
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.store.layouts import layout_of

HEIGHT = 10_000  # of the map, in the whole numbers that are sent
MOST_LINKS = 15_000  # in the faint background
FEWEST_FOR_REGIONS = 100  # with fewer nodes, a region's name would hide most of it


def _places(graph: Graph) -> np.ndarray:
    nodes, places = layout_of(graph).nodes, np.full(graph.num_nodes, -1, np.int32)
    places[nodes] = np.arange(len(nodes))
    return places


def _links(edges: np.ndarray, places: np.ndarray) -> np.ndarray:
    return places[edges][(places[edges] >= 0).all(axis=1)]


def _thousandths(ratios: np.ndarray) -> np.ndarray:
    """The map shows three decimals and no more. -1 stands for none."""
    return np.rint(np.nan_to_num(1000 * ratios.astype(float), nan=-1)).astype(np.int32)


def _points(points: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    found = graph_map.regions(points, labels) if len(labels) >= FEWEST_FOR_REGIONS else {}
    x, y = np.rint(HEIGHT * points).astype(np.int32).T
    return {"x": x, "y": y, "regions": [[k, *(HEIGHT * at).tolist()] for k, at in found.items()]}


@remembered
def layout_record(graph: Graph) -> dict[str, Any]:
    (nodes, points), links = layout_of(graph), _links(graph.edges, _places(graph))
    sizes = radii(graph.degrees[nodes])
    matrix = sparse.csr_array((np.ones(len(links)), links.T), shape=(len(nodes),) * 2)
    faint = np.sort(np.random.default_rng(0).permutation(len(links))[:MOST_LINKS])
    return _points(points, graph.labels[nodes]) | {
        "nodes": nodes,
        "radii": np.rint(HEIGHT * sizes).astype(np.int32),
        "extent": (HEIGHT * (np.array([ASPECT, 1]) + 2 * sizes.max())).tolist(),
        "links": links[faint],
        "linkCount": len(links),
        "connected": bool(sparse.csgraph.connected_components(matrix, directed=False)[0] == 1),
    }


def points_record(snapshot: Snapshot, graph: Graph, arrangement: str) -> dict[str, Any]:
    nodes = layout_of(graph).nodes
    return _points(graph_map.embedded(snapshot, nodes.tobytes(), arrangement), graph.labels[nodes])


def _head(layer: Layer, head: int | None, places: np.ndarray) -> dict[str, Any]:
    links = graph_map.strongest_links(layer, head, places, FIXED_OPTIONS["strongest"][-1])
    received = graph_map.attention_received(layer, head)[places >= 0]
    return links._asdict() | {
        "ratio": _thousandths(links.ratio),
        "received": _thousandths(received),
    }


@remembered
def map_record(snapshot: Snapshot, graph: Graph) -> dict[str, Any]:
    """`graph` is the unchanged one, whose layout it is. A sample's figures still come from the pass
    over the whole graph."""
    places = _places(graph)
    labels = graph.labels[places >= 0]
    return {
        "predicted": snapshot.predictions[places >= 0],
        "homophily": graph_map.within_class(labels[_links(snapshot.graph.edges, places)]),
        "layers": [  # the mean, then each head
            [_head(x, head, places) for head in (None, *range(1, x.heads + 1))[: 2 * x.heads - 1]]
            for x in snapshot.layers
        ],
    }
