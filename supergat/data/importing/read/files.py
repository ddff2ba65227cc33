"""Choosing the reader for each file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log, ReadOptions
from supergat.data.importing.read import formats, gml, header, json_graphs, pajek, xml_graphs
from supergat.data.importing.read.arrays import GraphArrays, read_pyg
from supergat.data.importing.read.builder import read_networkx
from supergat.data.importing.read.delimited import read_delimited
from supergat.data.importing.read.graph_sets import (
    GraphSet,
    is_data,
    listed_graphs,
    read_pyg_graphs,
)
from supergat.data.importing.read.layouts import edge_table
from supergat.data.importing.read.matrix_market import read_matrix_market
from supergat.data.importing.read.molecule_files import (
    MoleculeTable,
    molecule_sheet,
    molecule_table,
    read_sdf,
)
from supergat.data.importing.read.npz import read_npz
from supergat.data.importing.read.parquet import read_parquet
from supergat.data.importing.read.tu import read_tu
from supergat.data.importing.read.upload import Upload, parsing
from supergat.data.importing.read.workbook import Workbook
from supergat.data.importing.table import GraphTables, Table

Read = GraphTables | GraphArrays | GraphSet | MoleculeTable
OWN_LABELS = "This graph has its own labels, so node tables and columns do not apply."
_GRAPH_READERS: dict[str, Callable[[Upload, Log], Read]] = {
    formats.GRAPHML: xml_graphs.read_xml,
    formats.GEXF: xml_graphs.read_xml,
    formats.GML: gml.read_gml,
    formats.PAJEK: pajek.read_pajek,
    formats.PARTITION: pajek.read_pajek,
    formats.MATRIX_MARKET: read_matrix_market,
    formats.JSON: json_graphs.read_node_link,
    formats.NPZ: read_npz,
    formats.SDF: read_sdf,
    formats.TU: read_tu,
}


def _without_blank_rows(grid: Table, of_edges: bool, log: Log) -> Table:
    """Drop a grid's blank rows, and keep its first rows in the log for any message."""
    filled = grid.extents > 0
    if not filled.any():
        raise DataError(f"{grid.file} is empty.")
    if not filled.all():
        grid = replace(grid, frame=grid.frame[filled])
    limits.require_rows(grid.file, len(grid), of_edges)
    log.first_rows[grid.file] = grid.top[:3]
    return grid


def _node_file(upload: Upload, options: ReadOptions, log: Log) -> Table:
    """Read a node table. Text and workbooks stay grids, until the edges help to find the header."""
    upload = replace(upload.unpacked(), encoding=options.encoding)
    kind = formats.format_of(upload)
    with parsing(upload.name, kind):
        match kind:
            case formats.TEXT:
                grid = read_delimited(upload, of_edges=False)
            case formats.WORKBOOK:
                grid = Workbook(upload).sheet(False, options.node_sheet, log)
            case formats.PARQUET:
                return read_parquet(upload, of_edges=False)
            case formats.JSON:
                return json_graphs.read_json_table(upload)
            case formats.PARTITION:
                return pajek.read_partition(upload)
            case _:
                raise DataError(f"{upload.name} is a whole graph ({kind}), not a table of nodes.")
        return _without_blank_rows(grid, False, log)


def _likely_ids(tables: Sequence[Table]) -> pd.Series:
    """Return the cells that may be node ids, before any mapping is settled."""
    ids = [pd.Series(dtype="str")]
    for table in tables:
        names = set(table.columns[:2])
        start = 0
        if table.is_grid:
            start = header.first_data_row(table, set(), of_edges=False).place
        else:
            names.update(table.headed_as("source"), table.headed_as("target"))
        ids += [table.text(name).iloc[start:] for name in names]
    return pd.concat(ids, ignore_index=True)


def _main_sheet(upload: Upload, nodes: list[Table], options: ReadOptions, log: Log) -> Table:
    """Return the sheet of molecules or of edges, and add the sheet of nodes to empty `nodes`."""
    book = Workbook(upload)
    molecules = molecule_sheet(book, options, log)
    if molecules:
        return molecules
    edges = book.sheet(True, options.edge_sheet, log)
    if not nodes and len(book.xml) > 1:
        sheet = book.sheet(False, options.node_sheet, log)
        nodes.append(_without_blank_rows(sheet, False, log))
    return edges


def _graph_file(upload: Upload, nodes: list[Table], options: ReadOptions, log: Log) -> Read:
    """Read the first file of an import, which holds edges, whole graphs or molecules."""
    upload = replace(upload.unpacked(), encoding=options.encoding)
    kind = formats.format_of(upload)
    with parsing(upload.name, kind):
        if kind in _GRAPH_READERS:
            return _GRAPH_READERS[kind](upload, log)
        if kind == formats.PARQUET:
            table = read_parquet(upload, of_edges=True)
        elif kind == formats.WORKBOOK:
            table = _main_sheet(upload, nodes, options, log)
        else:
            table = read_delimited(upload, of_edges=True)
        if table.is_grid:
            table = _without_blank_rows(table, True, log)
        molecules = molecule_table(table, upload.suffix, bool(nodes), options, log)
        if molecules:
            return molecules
        if not table.is_grid:
            return GraphTables(table)
        return edge_table(table, _likely_ids(nodes), upload.suffix, options, log)


def _graph_object(source: Any, log: Log) -> Read:
    """Read a networkx graph or PyG's data."""
    if hasattr(source, "is_multigraph"):
        return read_networkx(source, log)
    graphs = listed_graphs(source)
    if graphs:
        if len(graphs) > 1:
            return read_pyg_graphs(graphs, log)
        return read_pyg(graphs[0], log)
    if is_data(source):
        return read_pyg(source, log)
    kind = type(source).__name__
    raise DataError(f"A {kind} is not a graph. Pass a file, networkx graph or PyG Data.")


def read_files(source: Any, uploads: Sequence[Upload], options: ReadOptions, log: Log) -> Read:
    """Read an Upload, a networkx graph or PyG's data, with any node tables.

    No choice of columns changes the result, so a form keeps it while those change.
    """
    log.report("Reading", 0)
    nodes = [_node_file(upload, options, log) for upload in uploads]
    if isinstance(source, Upload):
        graph = _graph_file(source, nodes, options, log)
    else:
        graph = _graph_object(source, log)
    if not nodes:
        return graph
    if isinstance(graph, MoleculeTable):
        raise DataError(f"{source.name} holds molecules, so their classes belong in it too.")
    if not isinstance(graph, GraphTables):
        raise DataError(OWN_LABELS)
    ids = _likely_ids([graph.nodes or graph.edges])
    for place, table in enumerate(nodes):
        if table.is_grid:
            nodes[place] = header.node_table(table, ids, options.node_header, log)
    return replace(graph, added=nodes)
