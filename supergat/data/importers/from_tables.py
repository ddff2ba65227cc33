"""A graph from an edge table and a node table."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from scipy import sparse

from supergat import limits
from supergat.data.importers.assemble import assemble, examples
from supergat.data.importers.columns import (
    SPLIT_WORDS,
    Columns,
    class_candidates,
    mask_columns,
    require_clear_ends,
    resolve,
)
from supergat.data.importers.features import NO_CLASS, table_features
from supergat.data.importers.table import Table
from supergat.data.splits import split_from_masks
from supergat.errors import DataError
from supergat.graph import Graph


def _require_filled(table: Table, column: str, what: str) -> None:
    if (empty := table.cells[column] == "").any():
        raise table.fail(empty.idxmax(), f"the {what} ({column}) is empty.")


def _distinct_nodes(nodes: Table, column: str, notes: list[str]) -> Table:
    _require_filled(nodes, column, "node id")
    cells = nodes.cells
    if cells[column].is_unique:
        return nodes
    cells = cells.drop_duplicates()
    if (again := cells[column].duplicated()).any():
        node = cells[column][again.idxmax()]
        raise nodes.fail(again.idxmax(), f"the id {node!r} is listed again, with other values.")
    notes.append(f"{len(nodes.cells) - len(cells):,} repeated node row(s) were merged.")
    return Table(nodes.file, cells, nodes.has_header, nodes.separator, nodes.notes)


def _loosely(node: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", node).casefold()


def _unlisted_nodes(edges: Table, ends: pd.DataFrame, nodes: Table, ids: pd.Index) -> list[str]:
    """Ids that only the edges name, unless they look like a mismatch between the files."""
    linked = pd.Index(ends.to_numpy().ravel(), dtype=object).unique()
    unlisted = linked.difference(ids, sort=False).tolist()
    if len(unlisted) == len(linked):
        raise DataError(
            f"No id in {edges.file} ({examples(unlisted)}) is in {nodes.file} "
            f"({examples(ids.tolist())}). Check the id column."
        )
    alike = {_loosely(node): node for node in ids} if unlisted else {}
    for node in unlisted:
        if twin := alike.get(_loosely(node)):
            row = (ends == node).any(axis=1).idxmax()
            raise edges.fail(
                row,
                f"{node!r} is not in {nodes.file}, but {twin!r} is. Ids must match exactly: spell "
                "them alike, or list both as nodes.",
            )
    return unlisted


def _classes(cells: pd.Series, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    """Labels and class names. Spellings that differ only in letter case are one class."""
    spellings: dict[str, str] = {}
    counts = Counter(cells)
    for value, _ in counts.most_common():
        if value.casefold() not in NO_CLASS:
            spellings.setdefault(_loosely(value), value)
    if "-1" in spellings and all(name.isdecimal() or name == "-1" for name in spellings):
        if "0" in spellings:
            del spellings["-1"]
            notes.append("-1 was read as unlabelled. Rename it if it is a class.")
        else:
            notes.append("-1 was kept as a class. Leave those cells empty if it means unknown.")
    limits.require_at_most(
        len(spellings), limits.CLASSES, "classes", "Choose another class column."
    )
    if merged := sum(
        n for value, n in counts.items() if spellings.get(_loosely(value), value) != value
    ):
        notes.append(f"{merged:,} class value(s) were merged with another spelling of the class.")
    if "na" in spellings:
        notes.append("NA was kept as a class. Leave those cells empty if it means unknown.")
    order = sorted(spellings, key=lambda name: (len(name) if name.isdecimal() else 99, name))
    number = {name: label for label, name in enumerate(order)}
    labels = cells.map({value: number.get(_loosely(value), -1) for value in counts})
    return labels.to_numpy(int), [spellings[name] for name in order]


def _worded(nodes: Table, column: str, meanings: dict[str, int], expected: str) -> np.ndarray:
    values = nodes.cells[column].map(str.casefold).map(meanings)
    if values.isna().any():
        row = values.isna().idxmax()
        raise nodes.fail(row, f"{nodes.cells[column][row]!r} in {column} is not {expected}.")
    return values.to_numpy(int)


def _split(nodes: Table, column: str | None) -> np.ndarray | None:
    if column:
        return _worded(nodes, column, SPLIT_WORDS, "train, validation or test")
    truth = {"": 0, "0": 0, "false": 0, "1": 1, "true": 1}
    masks = [_worded(nodes, name, truth, "true or false") for name in mask_columns(nodes)]
    return split_from_masks(*masks) if masks else None


def graph_from_tables(name: str, edges: Table, nodes: Table, chosen: Columns) -> Graph:
    columns = resolve(edges, nodes, chosen)
    assert columns.source and columns.target and columns.id and columns.features is not None
    if not columns.label:
        if several := class_candidates(nodes, {columns.id, columns.split, columns.name}):
            raise DataError(
                f"Several columns of {nodes.file} could be the class ({examples(several)}). "
                "Name the class column (--label on the command line)."
            )
        raise DataError(
            f"{nodes.file} has no class: none of its columns ({examples(nodes.columns)}) looks "
            "like one. Name the class column, or add a node table that has one."
        )
    notes = [
        *edges.notes,
        *nodes.notes,
        f"The id is {columns.id} and the class is {columns.label}.",
    ]
    _require_filled(edges, columns.source, "source")
    _require_filled(edges, columns.target, "target")
    nodes = _distinct_nodes(nodes, columns.id, notes)
    ends, ids = edges.cells[[columns.source, columns.target]], pd.Index(nodes.cells[columns.id])
    if not (chosen.source or edges.known("source")) or not (chosen.target or edges.known("target")):
        require_clear_ends(edges, list(ends), ids)
    unlisted = _unlisted_nodes(edges, ends, nodes, ids)
    if unlisted:
        notes.append(
            f"{len(unlisted):,} node(s) appear only in the edges ({examples(unlisted)}); they "
            "have no class or features."
        )
    if ignored := [column for column in edges.columns if column not in ends]:
        notes.append(f"Ignored on all {len(ends):,} edge rows: {', '.join(ignored[:8])}.")
    notes.append("Edges count as undirected and unweighted.")

    used = {
        columns.id,
        columns.name,
        columns.label,
        columns.split,
        *columns.features,
        *mask_columns(nodes),
    }
    if unused := [column for column in nodes.columns if column not in used]:
        notes.append(f"{len(unused):,} node column(s) are not used: {examples(unused)}.")
    features, word_counts = None, False
    if columns.features:
        features, word_counts, said = table_features(nodes, columns.features)
        features = sparse.vstack([features, sparse.csr_array((len(unlisted), features.shape[1]))])
        notes += said
    labels, class_names = _classes(nodes.cells[columns.label], notes)
    split = _split(nodes, columns.split)
    shown = nodes.cells[columns.name or columns.id].tolist()
    everyone = pd.Index([*ids, *unlisted], dtype=object)
    return assemble(
        name,
        everyone.get_indexer(ends.to_numpy().ravel()).reshape(-1, 2),
        np.pad(labels, (0, len(unlisted)), constant_values=-1),
        features,
        None if split is None else np.pad(split, (0, len(unlisted))),
        notes,
        node_ids=everyone.tolist(),
        node_names=[text or node for text, node in zip(shown, ids, strict=True)] + unlisted,
        class_names=class_names,
        bag_of_words=word_counts,
        source=f"Imported from {' and '.join(dict.fromkeys([edges.file, nodes.file]))}.",
    )
