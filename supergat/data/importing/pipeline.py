"""An import from end to end: read the files, propose a mapping, check it, and make the graph."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.data.importing import check, choices
from supergat.data.importing.choices import Columns, Log, OpenQuestion, ReadOptions, examples
from supergat.data.importing.mapping import arrays, classes, columns, ends, features, join
from supergat.data.importing.mapping.assemble import assemble
from supergat.data.importing.mapping.collection import NO_MOLECULES, collection_from_set
from supergat.data.importing.mapping.molecule_table import collection_from_table
from supergat.data.importing.read.files import OWN_LABELS, Read, read_files
from supergat.data.importing.read.graph_sets import GraphSet
from supergat.data.importing.read.molecule_files import MoleculeTable
from supergat.data.importing.read.tu import packed
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.table import GraphTables


def _checked(tables: GraphTables, chosen: Columns, log: Log) -> tuple[ends.Links, join.Joined]:
    links = ends.find_links(tables, chosen, log)
    check.check_declarations(tables, links)
    joined = join.join(links.nodes, tables.added, chosen, log)
    check.check_nodes(tables, links, joined)
    check.check_weights(tables.edges.file, links, log)
    return links, joined


def _layout_question(tables: GraphTables, chosen: Columns) -> DataError:
    """An adjacency list is recommended only if that reading passes the check."""
    try:
        with suppress(OpenQuestion):  # it has an answer of its own, and is asked next
            _checked(tables, chosen, Log())
    except DataError as error:
        return DataError(f"{tables.doubt} As an adjacency list it fails too: {error}")
    cause = f"{tables.doubt} It may be an adjacency list: a node, then its neighbours."
    return OpenQuestion(cause, f"If so, choose {choices.ADJACENCY_LIST}", "layout")


def _graph_from_tables(name: str, tables: GraphTables, chosen: Columns, log: Log) -> Graph:
    if tables.doubt:
        raise _layout_question(tables, chosen)
    links, joined = _checked(tables, chosen, log)
    nodes, ids, pairs = joined.table, joined.ids.tolist(), joined.numbers[links.pairs[links.linked]]
    if strays := ids[joined.listed :] if links.ends or not tables.added else []:
        log.note(f"{len(strays):,} node(s) appear only in the edges ({examples(strays)}).")
    try:
        label, split_column, shown = roles = columns.choose_roles(nodes, joined.id, chosen, log)
    except OpenQuestion as question:
        no_class = not chosen.label and question.settings[0] in ("label", "nodes")
        raise classes.offering_communities(question, pairs, ids) if no_class else question from None
    unlisted = len(ids) - len(nodes)
    if label:
        labels, class_names = classes.column_classes(nodes, label, chosen.unlabelled, log)
        labels = np.pad(labels, (0, unlisted), constant_values=-1)
    else:
        labels, class_names = classes.communities(pairs, ids, log)
    log.report("Making the features", 0)
    kinds = columns.choose_features(nodes, (joined.id, *roles), labels[: len(nodes)], chosen, log)
    matrix, word_counts = features.table_features(nodes, kinds, log) if kinds else (None, False)
    if matrix is not None:
        matrix = sparse.vstack([matrix, sparse.csr_array((unlisted, matrix.shape[1]))])
    if (split := columns.read_split(nodes, split_column)) is not None:
        split = np.pad(split, (0, unlisted))
    names = nodes.text(shown or joined.id).tolist() + [""] * unlisted
    details = {"node_ids": ids, "class_names": class_names, "bag_of_words": word_counts}
    details["node_names"] = [text or node for text, node in zip(names, ids, strict=True)]
    files = " and ".join(dict.fromkeys(table.file for table in (tables.edges, *tables.added)))
    return assemble(name, files, pairs, labels, matrix, split, log, **details)


def build(name: str, read: Read, chosen: Columns, log: Log) -> Graph:
    """The stages after reading, which a form repeats as its choices change."""
    if isinstance(read, MoleculeTable):
        return collection_from_table(name, read, chosen, log)
    if isinstance(read, GraphSet):
        if replace(chosen, unlabelled=(), marks=None) != Columns():
            raise DataError(OWN_LABELS)
        return collection_from_set(name, read, chosen, log)
    if chosen.marks:
        raise DataError(NO_MOLECULES)
    if isinstance(read, GraphTables):
        return _graph_from_tables(name, read, chosen, log)
    if replace(chosen, unlabelled=()) not in (Columns(), Columns(label=choices.COMMUNITIES)):
        raise DataError(OWN_LABELS)
    return arrays.graph_from_arrays(name, read, chosen, log)


def _first_rows(error: DataError, log: Log) -> str:
    """Of the files that the error names. A wrong split is the cause behind many symptoms."""
    found = []
    for file in filter(str(error).__contains__, log.first_rows):
        rows = ([x[:20] for x in row[:6]] + ["…"] * (len(row) > 6) for row in log.first_rows[file])
        found.append(f"{file} starts, as it was split: {', '.join(map(str, rows))}.")
    return " ".join(found)


def _as_upload(given: Any) -> Any:
    if isinstance(given, pd.DataFrame):  # an index with a name holds ids
        return Upload("DataFrame", given.to_csv(index=bool(given.index.name)).encode())
    return Upload.of(given) if isinstance(given, str | Path) else given


def read_any(
    name: str, source: Any, nodes: Any, chosen: Columns, how: ReadOptions, log: Log | None = None
) -> Graph:
    """From a path, an Upload, a DataFrame, a networkx graph, PyG's data or a Graph. `nodes` is
    None, a node table or a list of them. Nothing is saved."""
    log = log or Log()
    if isinstance(source, Graph):
        if chosen.marks:
            raise DataError("A Graph keeps its own marks. To mark it anew, import its molecules.")
        return source.named(name)
    listed = nodes if isinstance(nodes, list | tuple) else [nodes] if nodes is not None else []
    if isinstance(source, str | Path) and Path(source).is_dir():
        source = packed(Path(source))
    source, *uploads = map(_as_upload, (source, *listed))
    if not all(isinstance(upload, Upload) for upload in uploads):
        raise DataError("A node table is given as a DataFrame, or as the path of a file.")
    try:
        return build(name, read_files(source, uploads, how, log), chosen, log)
    except OpenQuestion as question:
        question.evidence = question.evidence or _first_rows(question, log)
        raise
    except DataError as error:
        raise DataError(f"{error} {_first_rows(error, log)}".strip()) from error
