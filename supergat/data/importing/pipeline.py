"""An import from end to end: read the files, propose a mapping, check it, and make the graph."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.data.importing.choices import COMMUNITIES, Columns, Log, OpenQuestion, ReadOptions
from supergat.data.importing.mapping.arrays import graph_from_arrays
from supergat.data.importing.mapping.collection import NO_MOLECULES, collection_from_set
from supergat.data.importing.mapping.molecule_table import collection_from_table
from supergat.data.importing.mapping.one_graph import graph_from_tables
from supergat.data.importing.read.files import OWN_LABELS, Read, read_files
from supergat.data.importing.read.graph_sets import GraphSet
from supergat.data.importing.read.molecule_files import MoleculeTable
from supergat.data.importing.read.tu import packed
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables

_SHOWN_CELLS = 6


def build(name: str, read: Read, chosen: Columns, log: Log) -> Graph:
    """Make a graph of what was read. A form repeats this as its choices change."""
    if isinstance(read, MoleculeTable):
        return collection_from_table(name, read, chosen, log)
    if isinstance(read, GraphSet):
        if replace(chosen, measurement=None, unlabelled=(), marks=None) != Columns():
            raise DataError(OWN_LABELS)
        return collection_from_set(name, read, chosen, log)
    if chosen.marks:
        raise DataError(NO_MOLECULES)
    if isinstance(read, GraphTables):
        return graph_from_tables(name, read, chosen, log)
    about_columns = replace(chosen, measurement=None, unlabelled=())
    if about_columns not in (Columns(), Columns(label=COMMUNITIES)):
        raise DataError(OWN_LABELS)
    return graph_from_arrays(name, read, chosen, log)


def _shortened(row: list[str]) -> str:
    cells = [cell[:20] for cell in row[:_SHOWN_CELLS]]
    if len(row) > _SHOWN_CELLS:
        cells.append("…")
    return str(cells)


def _first_rows(error: DataError, log: Log) -> str:
    """Quote the start of each file that an error names, since a wrong split causes many."""
    sentences = []
    for file, rows in log.first_rows.items():
        if file in str(error):
            sentences.append(f"{file} starts, as it was split: {', '.join(map(_shortened, rows))}.")
    return " ".join(sentences)


def _as_upload(given: Any) -> Any:
    """Return a path or a DataFrame as an Upload, and anything else as it is."""
    if isinstance(given, pd.DataFrame):
        index_holds_ids = bool(given.index.name)
        return Upload("DataFrame", given.to_csv(index=index_holds_ids).encode())
    if isinstance(given, str | Path):
        return Upload.of(given)
    return given


def _node_uploads(nodes: Any) -> list[Upload]:
    """Return none, one or several node tables as a list."""
    if nodes is None:
        return []
    tables = nodes if isinstance(nodes, list | tuple) else [nodes]
    uploads = list(map(_as_upload, tables))
    if not all(isinstance(upload, Upload) for upload in uploads):
        raise DataError("A node table is given as a DataFrame, or as the path of a file.")
    return uploads


def read_source(source: Any, nodes: Any, how: ReadOptions, log: Log) -> Read:
    """Read whatever an import takes, apart from a Graph, with any node tables."""
    if isinstance(source, str | Path) and Path(source).is_dir():
        source = packed(Path(source))
    return read_files(_as_upload(source), _node_uploads(nodes), how, log)


def read_any(
    name: str, source: Any, nodes: Any, chosen: Columns, how: ReadOptions, log: Log | None = None
) -> Graph:
    """Import a graph or a collection, without saving it.

    Args:
        name: What the graph is called.
        source: A path, an Upload, a DataFrame, a networkx graph, PyG's data or a Graph.
        nodes: None, a node table or a list of them.
        chosen: The columns that the user named.
        how: How the files are read.
        log: Receives the progress, the notes and the decisions.

    Returns:
        The graph, whose notes say what was joined, merged, dropped or filled in.

    Raises:
        OpenQuestion: The files leave something open that a setting can answer.
        DataError: They cannot be read or used.
        SpecError: They are past a limit.
    """
    log = log or Log()
    if isinstance(source, Graph):
        if chosen.marks:
            raise DataError("A Graph keeps its own marks. To mark it anew, import its molecules.")
        if chosen.measurement:
            raise DataError("A Graph keeps its own labels. To predict others, import its files.")
        return source.named(name)
    try:
        return build(name, read_source(source, nodes, how, log), chosen, log)
    except OpenQuestion as question:
        question.evidence = question.evidence or _first_rows(question, log)
        raise
    except DataError as error:
        raise DataError(f"{error} {_first_rows(error, log)}".strip()) from error
