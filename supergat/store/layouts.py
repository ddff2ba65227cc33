"""Graphs' layouts: shipped, kept in the store, or else computed."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from supergat.analysis.map.layout import ASPECT, MOST_NODES, Layout, lay_out
from supergat.core.cache import remembered
from supergat.core.errors import StoreError
from supergat.core.files import app_folder, home, write_bytes
from supergat.core.graph import Graph
from supergat.store.documents import reading

SHIPPED = app_folder() / "assets" / "layouts"


def layout_file(folder: Path, graph: Graph) -> Path:
    return folder / f"{graph.fingerprint}.safetensors"


def write_layout(folder: Path, graph: Graph, layout: Layout) -> None:
    arrays = {name: np.ascontiguousarray(x) for name, x in layout._asdict().items()}
    write_bytes(layout_file(folder, graph), save(arrays))


def read_layout(folder: Path, graph: Graph) -> Layout:
    with reading("The layout"):
        nodes, points = layout = Layout(**load(layout_file(folder, graph).read_bytes()))
        count = min(graph.num_nodes, MOST_NODES)
        if (nodes.dtype, nodes.shape, points.shape) != (np.int32, (count,), (count, 2)):
            raise ValueError("it has the wrong shape")
        ascending = (np.diff(nodes, prepend=-1, append=graph.num_nodes) > 0).all()
        if not (ascending and (abs(points) <= ASPECT).all()):
            raise ValueError("its values are out of range")
        return layout


@remembered
def layout_of(graph: Graph) -> Layout:
    """A layout can always be made again, so a damaged or unwritable file only costs time."""
    for folder in (SHIPPED, home() / "layouts"):
        with suppress(StoreError):
            return read_layout(folder, graph)
    layout = lay_out(graph)
    with suppress(StoreError):
        write_layout(home() / "layouts", graph, layout)
    return layout
