"""The explorer's records of the map. A node's place is its row among the nodes that are mapped.

Those are the layout's nodes, which in a large graph are a sample. A file that holds a part of the
graph maps only the `held` ones among them.
"""

import numpy as np
from scipy import sparse

from supergat.analysis.layer import Layer
from supergat.analysis.map import graph_map
from supergat.analysis.map.layout import ASPECT, radii
from supergat.analysis.snapshot import Snapshot
from supergat.analysis.views import FIXED_OPTIONS
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.present.explorer.packing import Record
from supergat.present.explorer.tasks import labelling_of
from supergat.store.layouts import layout_of

HEIGHT = 10_000  # of the map, in the whole numbers that are sent
MOST_LINKS = 15_000  # in the faint background
FEWEST_FOR_REGIONS = 100  # with fewer nodes, a region's name would hide most of it


def _is_mapped(graph: Graph, held: np.ndarray | None) -> np.ndarray:
    """Return a mask of the layout's nodes that are held."""
    nodes = layout_of(graph).nodes
    if held is None:
        return np.ones(len(nodes), bool)
    return np.isin(nodes, held)


def _places(graph: Graph, mask_bytes: bytes) -> np.ndarray:
    """Return each node's place, or -1. The mask comes as bytes, which can be a key of the cache."""
    nodes = layout_of(graph).nodes[np.frombuffer(mask_bytes, bool)]
    places = np.full(graph.num_nodes, -1, np.int32)
    places[nodes] = np.arange(len(nodes))
    return places


def _links(edges: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the edges with both ends on the map, as pairs of places."""
    ends = places[edges]
    return ends[(ends >= 0).all(axis=1)]


def _thousandths(ratios: np.ndarray) -> np.ndarray:
    """Round to the three decimals that the map shows, as whole numbers. NaN becomes -1."""
    return np.rint(np.nan_to_num(1000 * ratios.astype(float), nan=-1)).astype(np.int32)


def _points(points: np.ndarray, labels: np.ndarray) -> Record:
    """Return the dots' coordinates, and where to write the names of the classes' regions."""
    regions = graph_map.regions(points, labels) if len(labels) >= FEWEST_FOR_REGIONS else {}
    x, y = np.rint(HEIGHT * points).astype(np.int32).T
    hearts = [[label, *(HEIGHT * heart).tolist()] for label, heart in regions.items()]
    return {"x": x, "y": y, "regions": hearts}


def _is_connected(links: np.ndarray, count: int) -> bool:
    matrix = sparse.csr_array((np.ones(len(links)), links.T), shape=(count, count))
    components, _ = sparse.csgraph.connected_components(matrix, directed=False)
    return bool(components == 1)


def layout_record(graph: Graph, held: np.ndarray | None) -> Record:
    """Return the mapped nodes, placed by their links, and the links between them."""
    return _layout_record(graph, _is_mapped(graph, held).tobytes())


@remembered
def _layout_record(graph: Graph, mask_bytes: bytes) -> Record:
    """Make the record of `layout_record`, once for each set of nodes."""
    layout = layout_of(graph)
    is_mapped = np.frombuffer(mask_bytes, bool)
    nodes = layout.nodes[is_mapped]
    links = _links(graph.edges, _places(graph, mask_bytes))
    drawn_links = np.sort(np.random.default_rng(0).permutation(len(links))[:MOST_LINKS])
    sizes = radii(graph.degrees[layout.nodes])
    return {
        **_points(layout.points[is_mapped], graph.labels[nodes]),
        "nodes": nodes,
        "radii": np.rint(HEIGHT * sizes[is_mapped]).astype(np.int32),
        "extent": (HEIGHT * (np.array([ASPECT, 1]) + 2 * sizes.max())).tolist(),
        "links": links[drawn_links],
        "linkCount": len(links),
        "connected": _is_connected(links, len(nodes)),
        "isPart": not is_mapped.all(),
    }


def points_record(
    snapshot: Snapshot, graph: Graph, held: np.ndarray | None, arrangement: str
) -> Record:
    """Return the mapped nodes, placed by PCA or t-SNE of a model's last hidden layer."""
    nodes = layout_of(graph).nodes
    is_mapped = _is_mapped(graph, held)
    points = graph_map.embedded(snapshot, nodes.tobytes(), arrangement)
    return _points(points[is_mapped], graph.labels[nodes[is_mapped]])


def _head_record(layer: Layer, head: int | None, places: np.ndarray) -> Record:
    """Return one head's strongest links, and the attention that each node receives."""
    links = graph_map.strongest_links(layer, head, places, FIXED_OPTIONS["strongest"][-1])
    received = graph_map.attention_received(layer, head)[places >= 0]
    return {
        "source": links.source,
        "target": links.target,
        "ratio": _thousandths(links.ratio),
        "received": _thousandths(received),
    }


def _layer_record(layer: Layer, places: np.ndarray) -> list[Record]:
    """Return the mean over heads, and then each head if there are several."""
    heads = range(1, layer.heads + 1) if layer.heads > 1 else ()
    return [_head_record(layer, head, places) for head in (None, *heads)]


def map_record(snapshot: Snapshot, graph: Graph, held: np.ndarray | None) -> Record:
    """Return a model's numbers for the mapped nodes, from its pass over the whole graph.

    `graph` is the one without changed edges, whose layout it is.
    """
    return _map_record(snapshot, graph, _is_mapped(graph, held).tobytes())


@remembered
def _map_record(snapshot: Snapshot, graph: Graph, mask_bytes: bytes) -> Record:
    """Make the record of `map_record`, once for each set of nodes."""
    places = _places(graph, mask_bytes)
    labels = graph.task.labels[places >= 0]
    return {
        "predicted": snapshot.predictions[places >= 0],
        "homophily": labelling_of(graph).likeness(labels[_links(snapshot.graph.edges, places)]),
        "layers": [_layer_record(layer, places) for layer in snapshot.layers],
    }
