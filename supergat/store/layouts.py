"""Graphs' layouts: shipped, kept in the store, or else computed."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from supergat.analysis.map.layout import ASPECT, MOST_NODES, Layout, lay_out
from supergat.analysis.pooling.layout import lay_out_graphs
from supergat.core.cache import remembered
from supergat.core.errors import StoreError
from supergat.core.files import app_folder, home, write_bytes
from supergat.core.graph import Graph
from supergat.store.documents import reading

SHIPPED = app_folder() / "assets" / "layouts"
MOST_STORED = 40_000  # nodes of a collection; a larger one is laid out as it is shown


def layout_file(folder: Path, graph: Graph) -> Path:
    return folder / f"{graph.fingerprint}.safetensors"


def write_layout(folder: Path, graph: Graph, layout: Layout) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in layout._asdict().items()}
    write_bytes(layout_file(folder, graph), save(arrays))


def read_layout(folder: Path, graph: Graph) -> Layout:
    """Read a graph's layout, and refuse one that does not fit it."""
    with reading("The layout"):
        layout = Layout(**load(layout_file(folder, graph).read_bytes()))
        nodes, points = layout
        count = min(graph.num_nodes, MOST_NODES)
        if nodes.dtype != np.int32 or nodes.shape != (count,) or points.shape != (count, 2):
            raise ValueError("it has the wrong shape")
        ascending = (np.diff(nodes, prepend=-1, append=graph.num_nodes) > 0).all()
        in_frame = (abs(points) <= ASPECT).all()
        if not (ascending and in_frame):
            raise ValueError("its values are out of range")
        return layout


@remembered
def layout_of(graph: Graph) -> Layout:
    """Return a graph's shipped or stored layout, or else compute and store one."""
    # A layout can always be made again, so a damaged or unwritable file only costs time.
    for folder in (SHIPPED, home() / "layouts"):
        with suppress(StoreError):
            return read_layout(folder, graph)
    layout = lay_out(graph)
    with suppress(StoreError):
        write_layout(home() / "layouts", graph, layout)
    return layout


@remembered
def _stored_points(graph: Graph) -> np.ndarray:
    """Return [node, 2] for a whole collection, which is computed once and stored."""
    file = layout_file(home() / "layouts", graph)
    with suppress(StoreError), reading("The layout"):
        points = load(file.read_bytes())["points"]
        if points.shape == (graph.num_nodes, 2) and np.isfinite(points).all():
            return points
    points = lay_out_graphs(graph, np.arange(len(graph.graphs)))
    with suppress(StoreError):
        write_bytes(file, save({"points": points}))
    return points


def points_of(graph: Graph, numbers: np.ndarray) -> np.ndarray:
    """Return [node, 2] for these graphs of a collection, whose numbers are in ascending order."""
    points = graph.graphs.points
    if points is None:
        if graph.num_nodes > MOST_STORED or len(numbers) == 1:
            return lay_out_graphs(graph, numbers)
        points = _stored_points(graph)
    return points[graph.graphs.nodes_in(numbers)]
