"""Choosing the reader for each file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.data.importing.choices import Log, ReadOptions
from supergat.data.importing.read import formats, header, json_graphs, text_graphs, xml_graphs
from supergat.data.importing.read.arrays import GraphArrays, read_npz, read_pyg
from supergat.data.importing.read.builder import read_networkx
from supergat.data.importing.read.delimited import read_delimited
from supergat.data.importing.read.graph_sets import (
    GraphSet,
    is_data,
    listed_graphs,
    read_pyg_graphs,
)
from supergat.data.importing.read.layouts import edge_table
from supergat.data.importing.read.molecule_files import (
    MoleculeTable,
    molecule_sheet,
    molecule_table,
    read_sdf,
)
from supergat.data.importing.read.parquet import read_parquet
from supergat.data.importing.read.tu import read_tu
from supergat.data.importing.read.upload import Upload, parsing
from supergat.data.importing.read.workbook import Workbook
from supergat.data.importing.table import GraphTables, Table

_GRAPH_READERS: dict[str, Any] = {
    formats.GRAPHML: xml_graphs.read_xml,
    formats.GEXF: xml_graphs.read_xml,
    formats.GML: text_graphs.read_gml,
    formats.PAJEK: text_graphs.read_pajek,
    formats.PARTITION: text_graphs.read_pajek,
    formats.MATRIX_MARKET: text_graphs.read_matrix_market,
    formats.JSON: json_graphs.read_node_link,
    formats.SDF: read_sdf,
    formats.TU: read_tu,
}
Read = GraphTables | GraphArrays | GraphSet | MoleculeTable
OWN_LABELS = "This graph has its own labels, so node tables and columns do not apply."


def _without_blank_rows(grid: Table, of_edges: bool, log: Log) -> Table:
    filled = grid.extents > 0
    if not filled.any():
        raise DataError(f"{grid.file} is empty.")
    grid = grid if filled.all() else replace(grid, frame=grid.frame[filled])
    limits.require_rows(grid.file, len(grid), of_edges)
    log.first_rows[grid.file] = grid.top[:3]
    return grid


def _node_file(upload: Upload, options: ReadOptions, log: Log) -> Table:
    upload = upload.unpacked()
    with parsing(upload.name, kind := formats.format_of(upload)):
        match kind:
            case formats.TEXT:
                grid = read_delimited(upload, False, options.encoding)
            case formats.WORKBOOK:
                grid = Workbook(upload).sheet(False, options.node_sheet, log)
            case formats.PARQUET:
                return read_parquet(upload, of_edges=False)
            case formats.JSON:
                return json_graphs.read_json_table(upload, options.encoding)
            case formats.PARTITION:
                return text_graphs.read_partition(upload, options.encoding)
            case _:
                raise DataError(f"{upload.name} is a whole graph ({kind}), not a table of nodes.")
        return _without_blank_rows(grid, False, log)


def _likely_ids(tables: Sequence[Table]) -> pd.Series:
    """Cells that may be node ids, before any mapping is settled."""
    found = [pd.Series(dtype="str")]
    for table in tables:
        start = header.first_data_row(table, set(), of_edges=False)[0] if table.is_grid else 0
        headed = [] if table.is_grid else table.known("source") + table.known("target")
        found += [table.text(name).iloc[start:] for name in {*table.columns[:2], *headed}]
    return pd.concat(found, ignore_index=True)


def _graph_file(upload: Upload, nodes: list[Table], options: ReadOptions, log: Log) -> Read:
    """A workbook adds its own sheet of nodes to `nodes`, if there are none."""
    upload = upload.unpacked()
    with parsing(upload.name, kind := formats.format_of(upload)):
        if kind in _GRAPH_READERS:
            return _GRAPH_READERS[kind](upload, options.encoding, log)
        if kind == formats.NPZ:
            return read_npz(upload, log)
        if kind == formats.PARQUET:
            grid = read_parquet(upload, of_edges=True)
        elif kind != formats.WORKBOOK:
            grid = read_delimited(upload, True, options.encoding)
        elif sheet := molecule_sheet(book := Workbook(upload), options, log):
            grid = sheet
        else:
            grid = book.sheet(True, options.edge_sheet, log)
            if not nodes and len(book.xml) > 1:
                sheet = book.sheet(False, options.node_sheet, log)
                nodes.append(_without_blank_rows(sheet, False, log))
        grid = _without_blank_rows(grid, True, log) if grid.is_grid else grid
        rows = grid.top if grid.is_grid else [grid.columns]
        of_edges = nodes and any(header.names_columns(row, of_edges=True) for row in rows)
        if not of_edges and (molecules := molecule_table(grid, upload.suffix, options, log)):
            return molecules
        if not grid.is_grid:
            return GraphTables(grid)
        return edge_table(grid, _likely_ids(nodes), upload.suffix, options, log)


def read_files(source: Any, uploads: Sequence[Upload], options: ReadOptions, log: Log) -> Read:
    """From an Upload, a networkx graph or PyG's data. No choice of columns changes the result."""
    log.report("Reading", 0)
    nodes = [_node_file(upload, options, log) for upload in uploads]
    if isinstance(source, Upload):
        graph = _graph_file(source, nodes, options, log)
    elif hasattr(source, "is_multigraph"):
        graph = read_networkx(source, log)
    elif graphs := listed_graphs(source):
        graph = read_pyg_graphs(graphs, log) if graphs[1:] else read_pyg(graphs[0], log)
    elif is_data(source):
        graph = read_pyg(source, log)
    else:
        kind = type(source).__name__
        raise DataError(f"A {kind} is not a graph. Pass a file, networkx graph or PyG Data.")
    if not isinstance(graph, GraphTables):
        if nodes and isinstance(graph, MoleculeTable):
            raise DataError(f"{source.name} holds molecules, so their classes belong in it too.")
        if nodes:
            raise DataError(OWN_LABELS)
        return graph
    ids = _likely_ids([graph.nodes or graph.edges] if nodes else [])
    named = partial(header.node_table, ids=ids, header=options.node_header, log=log)
    return replace(graph, added=[named(x) if x.is_grid else x for x in nodes])
