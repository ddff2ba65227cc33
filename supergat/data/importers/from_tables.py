"""A graph from an edge table and node tables."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.graph import Graph
from supergat.core.task import TEST, TRAIN, VALIDATION
from supergat.data.importers.assemble import assemble
from supergat.data.importers.choices import Columns, Log, Question, examples
from supergat.data.importers.columns import NO_CLASS, SPLIT_WORDS, choose_roles, mask_columns
from supergat.data.importers.ends import choose_ends, linked_nodes
from supergat.data.importers.features import list_lengths, table_features
from supergat.data.importers.join import join, loosely
from supergat.data.importers.keys import as_whole_numbers, id_columns
from supergat.data.importers.network import Network
from supergat.data.importers.table import Column, Table
from supergat.data.splits import split_from_masks

_MAY_MEAN_UNKNOWN = ("na", "none", "unknown", "unlabeled", "unlabelled", "missing")


def _classes(column: Column, log: Log) -> tuple[np.ndarray, list[str]]:
    """Labels and class names. Spellings that differ only in letter case are one class."""
    counts = dict(zip(column.distinct.to_pylist(), np.bincount(column.codes).tolist(), strict=True))
    no_class = NO_CLASS - {"-"} if "+" in counts else NO_CLASS
    spellings: dict[str, str] = {}
    for value in sorted(counts, key=lambda value: -counts[value]):
        if value.casefold() not in no_class:
            spellings.setdefault(loosely(value), value)
    if marks := [value for value in counts if value and value.casefold() in no_class]:
        log.note(f"{examples(marks)} in the class column was read as unlabelled.")
    if "-1" in spellings and all(name.isdecimal() or name == "-1" for name in spellings):
        if "0" in spellings:
            del spellings["-1"]
            log.note("-1 was read as unlabelled. Rename it if it is a class.")
        else:
            log.note("-1 was kept as a class. Leave those cells empty if it means unknown.")
    limits.require_at_most(
        len(spellings), limits.CLASSES, "classes", "Choose another class column."
    )
    if merged := sum(n for x, n in counts.items() if spellings.get(loosely(x), x) != x):
        log.note(f"{merged:,} class value(s) were merged with another spelling of the class.")
    for name in filter(None, map(spellings.get, _MAY_MEAN_UNKNOWN)):
        log.note(f"{name} was kept as a class. Leave those cells empty if it means unknown.")
    order = sorted(spellings, key=lambda name: (len(name) if name.isdecimal() else 99, name))
    number = {name: label for label, name in enumerate(order)}
    return column.map(lambda x: number.get(loosely(x), -1)), [spellings[name] for name in order]


def _worded(nodes: Table, name: str, meanings: dict[str, int], expected: str) -> np.ndarray:
    for value in nodes[name].distinct.to_pylist():
        if value.casefold() not in meanings:
            raise nodes.fail_at(name, value, f"{value!r} in {name} is not {expected}.")
    return nodes[name].map(lambda value: meanings[value.casefold()])


def _split(nodes: Table, column: str) -> np.ndarray | None:
    if column:
        return _worded(nodes, column, SPLIT_WORDS, "train, validation or test")
    truth = {"": 0, "0": 0, "false": 0, "1": 1, "true": 1}
    masks = {
        part: _worded(nodes, x, truth, "true or false") for part, x in mask_columns(nodes).items()
    }
    if not masks:
        return None
    return split_from_masks(masks[TRAIN], masks.get(VALIDATION, np.zeros(len(nodes))), masks[TEST])


def graph_from_tables(
    name: str, network: Network, tables: Sequence[Table], chosen: Columns, log: Log
) -> Graph:
    edges, own = network.edges, network.nodes
    if own is None:
        ids = [column for table in tables for column in id_columns(table)]
        linked, pairs = linked_nodes(edges, choose_ends(edges, ids, chosen, log), log)
        linked = as_whole_numbers(linked, ids)
        graph, pairs = Table.of(edges.file, {"id": Column.of(linked.distinct)}), linked.codes[pairs]
    else:  # its ends are places in its own id column
        pairs = np.stack([edges["source"].places, edges["target"].places], axis=1)
        graph = own
    log.report("Joining the tables", 0)
    joined = join(network, graph, tables, chosen, log)
    nodes, unlisted = joined.table, len(joined.ids) - len(joined.table)
    roles = choose_roles(nodes, joined.id, chosen, log)
    if len(list_lengths(nodes[roles.label])) > 1:
        cause = f"Some nodes have several classes in {roles.label}; only one a node is supported."
        raise Question(cause, "Keep one for each, or name another class column", "label")
    labels, class_names = _classes(nodes[roles.label], log)
    split = _split(nodes, roles.split)
    log.report("Making the features", 0)
    features, word_counts = None, False
    if roles.features:
        features, word_counts = table_features(nodes, roles.features, log)
        features = sparse.vstack([features, sparse.csr_array((unlisted, features.shape[1]))])
    log.note("Edges count as undirected and unweighted.")
    shown = nodes[roles.name or joined.id].tolist() + [""] * unlisted
    files = dict.fromkeys(table.file for table in (edges, *tables))
    return assemble(
        name,
        joined.numbers[pairs],
        np.pad(labels, (0, unlisted), constant_values=-1),
        features,
        None if split is None else np.pad(split, (0, unlisted)),
        log.notes,
        node_ids=joined.ids,
        node_names=[text or node for text, node in zip(shown, joined.ids, strict=True)],
        class_names=class_names,
        bag_of_words=word_counts,
        source=f"Imported from {' and '.join(files)}.",
    )
