"""Choosing the reader for whatever the user brings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import networkx as nx

from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.data.importers import formats, json_graphs, text_graphs, xml_graphs
from supergat.data.importers.choices import Columns, Log, Question, Reading
from supergat.data.importers.ends import usual_ends
from supergat.data.importers.from_arrays import graph_from_npz, graph_from_pyg
from supergat.data.importers.from_tables import graph_from_tables
from supergat.data.importers.header import likely_ids, node_table
from supergat.data.importers.layouts import edge_layout
from supergat.data.importers.network import FROM_ZERO, Network, from_networkx
from supergat.data.importers.parquet import parquet_table
from supergat.data.importers.rows import Rows, text_rows
from supergat.data.importers.table import Column, Table
from supergat.data.importers.upload import Upload, parsing
from supergat.data.importers.workbook import Workbook

_OWN_LABELS = "This graph has its own labels, so node tables and columns do not apply."


@dataclass(frozen=True)
class Tables:
    network: Network
    nodes: list[Table]


def _node_file(upload: Upload, reading: Reading, log: Log) -> Rows | Table:
    upload = upload.unpacked()
    kind = formats.format_of(upload)
    with parsing(upload.name, kind):
        match kind:
            case formats.TEXT:
                return text_rows(upload, False, reading.encoding, log)
            case formats.WORKBOOK:
                book = Workbook(upload)
                wanted = reading.node_sheet
                return book.rows(book.choose(False, wanted, log), False, log)
            case formats.PARQUET:
                return parquet_table(upload, of_edges=False)
            case formats.JSON:
                return json_graphs.json_table(upload, reading.encoding, log)
            case formats.PARTITION:
                return text_graphs.read_partition(upload, reading.encoding, log)
    raise DataError(f"{upload.name} is a whole graph ({kind}), not a table of nodes.")


def _likely_ids(nodes: Rows | Table) -> list[Column]:
    return likely_ids(nodes) if isinstance(nodes, Rows) else list(nodes.cells.values())[:2]


def _needs_nodes(file: str) -> Question:
    return Question(
        f"{file} has no classes: an edge list needs a node table with an id and a class for each "
        "node.",
        "Add one",
        "nodes",
    )


def _graph_file(
    upload: Upload, kind: str, nodes: list[Rows | Table], reading: Reading, log: Log
) -> Network:
    """A workbook adds its own sheet of nodes to `nodes`, if there are none."""
    match kind:
        case formats.GRAPHML:
            return xml_graphs.read_graphml(upload, log)
        case formats.GEXF:
            return xml_graphs.read_gexf(upload, log)
        case formats.GML:
            return text_graphs.read_gml(upload, reading.encoding, log)
        case formats.PAJEK | formats.PARTITION:
            return text_graphs.read_pajek(upload, reading.encoding, log)
        case formats.MATRIX_MARKET:
            return text_graphs.read_matrix_market(upload, log)
        case formats.JSON:
            return json_graphs.read_node_link(upload, reading.encoding, log)
        case formats.PARQUET:
            return Network(parquet_table(upload, of_edges=True))
        case formats.WORKBOOK:
            book = Workbook(upload)
            if not book.heads:
                raise DataError(f"{upload.name} is empty.")
            sheet = book.choose(True, reading.edge_sheet, log)
            if not nodes and len(book.heads) > 1:
                nodes.append(
                    book.rows(book.choose(False, reading.node_sheet, log, sheet), False, log)
                )
            rows = book.rows(sheet, True, log)
        case _:
            rows = text_rows(upload, True, reading.encoding, log)
    if not nodes:
        raise _needs_nodes(upload.name)
    ids = [column for table in nodes for column in _likely_ids(table)]
    return edge_layout(rows, ids, upload.suffix, reading, log)


def read_files(
    source: Upload | nx.Graph, uploads: Sequence[Upload], reading: Reading, log: Log
) -> Tables | Graph:
    """The slow half of an import, which no choice of columns changes."""
    if isinstance(source, nx.Graph):
        nodes = [_node_file(upload, reading, log) for upload in uploads]
        network = from_networkx(source, log)
    else:
        source = source.unpacked()
        kind = formats.format_of(source)
        if kind == formats.NPZ:
            graph = graph_from_npz("graph", source)
            if uploads:
                raise DataError(_OWN_LABELS)
            return graph
        nodes = [_node_file(upload, reading, log) for upload in uploads]
        with parsing(source.name, kind):
            network = _graph_file(source, kind, nodes, reading, log)
    own = network.nodes
    if not nodes and (own is None or FROM_ZERO in own.cells):
        raise _needs_nodes(network.edges.file)
    ids = (
        list(own.cells.values())[:2]
        if own
        else [network.edges[x] for x in usual_ends(network.edges)]
    )
    tables = [
        node_table(x, ids, reading.node_header, log) if isinstance(x, Rows) else x for x in nodes
    ]
    return Tables(network, tables)


def build(name: str, read: Tables | Graph, columns: Columns, log: Log) -> Graph:
    if isinstance(read, Tables):
        return graph_from_tables(name, read.network, read.nodes, columns, log)
    if replace(columns, skip_unfit_features=False) != Columns():
        raise DataError(_OWN_LABELS)
    return replace(read, name=name, title=name)


def read_any(
    name: str, source: Any, nodes: Any, columns: Columns, reading: Reading, log: Log | None = None
) -> Graph:
    """From a path, an Upload, a networkx graph, a PyG Data or a Graph. `nodes` is None, a node
    table or a list of them. Nothing is saved."""
    log = log or Log()
    if isinstance(source, Graph):
        return replace(source, name=name, title=name)
    listed = nodes if isinstance(nodes, list | tuple) else [nodes] if nodes is not None else []
    source, *uploads = (Upload.of(x) if isinstance(x, str | Path) else x for x in (source, *listed))
    if not all(isinstance(upload, Upload) for upload in uploads):
        raise DataError("A node table is given as the path of a file.")
    if isinstance(source, Upload | nx.Graph):
        read = read_files(source, uploads, reading, log)
        del source, uploads  # the files' bytes are no longer needed
        return build(name, read, columns, log)
    if not hasattr(source, "edge_index") and not hasattr(source, "edge_types"):
        raise DataError(
            f"A {type(source).__name__} is not a graph. Pass a file, networkx graph or PyG Data."
        )
    if uploads:
        raise DataError(_OWN_LABELS)
    return build(name, graph_from_pyg(name, source), columns, log)
