"""Choosing the reader for whatever the user brings."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from supergat.data.importers import from_networkx
from supergat.data.importers.columns import Columns, edge_ends, resolve
from supergat.data.importers.from_arrays import graph_from_npz, graph_from_pyg
from supergat.data.importers.from_tables import graph_from_tables
from supergat.data.importers.rows import Rows, text_rows, workbook_rows
from supergat.data.importers.table import Table, likely_ids, make_table
from supergat.data.importers.upload import Upload
from supergat.errors import DataError
from supergat.graph import Graph


@dataclass(frozen=True)
class Reading:
    """Settles what the files leave unclear; None lets the reader decide."""

    encoding: str | None = None
    edge_header: bool | None = None
    node_header: bool | None = None


def _rows(upload: Upload, sheet: str, reading: Reading) -> Rows:
    if upload.suffix == ".npz" or upload.suffix in from_networkx.SUFFIXES:
        raise DataError(f"{upload.name} is a whole graph, not a table of {sheet}.")
    if upload.suffix not in (".xlsx", ".xlsm"):
        return text_rows(upload, reading.encoding)
    sheets = workbook_rows(upload)
    if sheet not in sheets and len(sheets) != 1:
        raise DataError(
            f"{upload.name} has {len(sheets)} filled sheets. Name the one to read {sheet!r}."
        )
    return sheets.get(sheet) or next(iter(sheets.values()))


def _node_table(rows: Rows, edges: Table, reading: Reading) -> Table:
    ids = set(edges.cells[list(edge_ends(edges, Columns()))].to_numpy().ravel())
    return make_table(rows, ids, of_edges=False, header=reading.node_header)


def _with_attributes(nodes: Table, own: Table, edges: Table) -> Table:
    """A node table joined with the attributes in a graph file, which add what it lacks."""
    node_id = resolve(edges, nodes, Columns(features={})).id
    listed = {name.casefold() for name in nodes.columns} | {"id"}
    known = own.cells.set_index("id")
    extra = known[[name for name in known.columns if name.casefold() not in listed]]
    cells = nodes.cells.join(extra, on=node_id)
    only_in_graph = extra[~extra.index.isin(cells[node_id])].rename_axis(node_id).reset_index()
    cells = pd.concat([cells, only_in_graph.set_axis(only_in_graph.index + cells.index[-1] + 1)])
    return replace(nodes, cells=cells.astype(object).where(cells.notna(), ""))


def read_tables(source: Any, nodes: Upload | None, reading: Reading) -> tuple[Table, Table]:
    """(edges, nodes) from an Upload or a networkx graph."""
    if isinstance(source, nx.Graph):
        edges, own = from_networkx.network_tables(source, "the networkx graph")
    elif source.suffix in from_networkx.SUFFIXES:
        network = from_networkx.read_network(source, reading.encoding)
        edges, own = from_networkx.network_tables(network, source.name)
    else:
        if nodes is None and (source.suffix != ".xlsx" or "nodes" not in workbook_rows(source)):
            raise DataError(
                f"{source.name} has no classes: an edge list needs a node table with an id and a "
                "class for each node."
            )
        node_rows = _rows(nodes or source, "nodes", reading)
        ids = likely_ids(node_rows)
        edges = make_table(_rows(source, "edges", reading), ids, True, reading.edge_header)
        return edges, _node_table(node_rows, edges, reading)
    if nodes is None:
        return edges, own
    listed = _node_table(_rows(nodes, "nodes", reading), edges, reading)
    return edges, _with_attributes(listed, own, edges)


def read_any(name: str, source: Any, nodes: Any, columns: Columns, reading: Reading) -> Graph:
    """From a path, an Upload, a networkx graph, a PyG Data or a Graph. Nothing is saved."""
    if isinstance(source, Graph):
        return replace(source, name=name, title=name)
    source, nodes = (Upload.of(x) if isinstance(x, str | Path) else x for x in (source, nodes))
    is_npz = isinstance(source, Upload) and source.suffix == ".npz"
    if not is_npz and isinstance(source, Upload | nx.Graph):
        return graph_from_tables(name, *read_tables(source, nodes, reading), columns)
    if not is_npz and not hasattr(source, "edge_index"):
        raise DataError(
            f"A {type(source).__name__} is not a graph. Pass a file, networkx graph or PyG Data."
        )
    if nodes is not None or columns != Columns():
        raise DataError("This graph has its own labels, so node tables and columns do not apply.")
    return graph_from_npz(name, source) if is_npz else graph_from_pyg(name, source)
