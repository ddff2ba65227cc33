"""One graph from its tables: join them, check the result, and give the columns their roles."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import sparse

from supergat.core.encoder import NamedColumns
from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.data.importing.choices import ADJACENCY_LIST, Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping import check
from supergat.data.importing.mapping.assemble import assemble
from supergat.data.importing.mapping.classes import column_classes
from supergat.data.importing.mapping.communities import community_classes, offering_communities
from supergat.data.importing.mapping.ends import Links, find_links
from supergat.data.importing.mapping.feature_columns import choose_features
from supergat.data.importing.mapping.features import Features, table_features
from supergat.data.importing.mapping.given_split import read_split
from supergat.data.importing.mapping.join import Joined, join
from supergat.data.importing.mapping.labels import Labels
from supergat.data.importing.mapping.measurements import column_measurements
from supergat.data.importing.mapping.roles import Roles, choose_roles
from supergat.data.importing.table import GraphTables


def join_and_check(tables: GraphTables, chosen: Columns, log: Log) -> tuple[Links, Joined]:
    """Find the edges, join the node tables to them, and raise if the files disagree."""
    links = find_links(tables, chosen, log)
    check.check_declarations(tables, links)
    joined = join(links.nodes, tables.added, chosen, log)
    check.check_nodes(tables, links, joined)
    check.check_weights(tables.edges.file, links, log)
    return links, joined


def _layout_question(tables: GraphTables, chosen: Columns) -> DataError:
    """Recommend reading the edges as an adjacency list, but only if that passes the check."""
    try:
        with suppress(OpenQuestion):  # it has an answer of its own, and is asked next
            join_and_check(tables, chosen, Log())
    except DataError as error:
        return DataError(f"{tables.doubt} As an adjacency list it fails too: {error}")
    cause = f"{tables.doubt} It may be an adjacency list: a node, then its neighbours."
    return OpenQuestion(cause, f"If so, choose {ADJACENCY_LIST}", "layout")


def _roles(joined: Joined, pairs: np.ndarray, chosen: Columns, log: Log) -> Roles:
    """Choose the roles. A question about the class also offers communities."""
    try:
        return choose_roles(joined.table, joined.id, chosen, log)
    except OpenQuestion as question:
        if chosen.label or question.settings[0] not in ("label", "nodes"):
            raise
        raise offering_communities(question, pairs, joined.ids.tolist()) from None


def _completed(features: Features, unlisted: int, chosen: Columns) -> Features:
    """Add zeros for the nodes without a row, and keep the columns that new files will need too."""
    assert features.encoder
    zeros = sparse.csr_array((unlisted, features.matrix.shape[1]))
    named = NamedColumns(**{role: getattr(chosen, role) for role in NamedColumns.model_fields})
    return features._replace(
        matrix=sparse.vstack([features.matrix, zeros]),
        encoder=features.encoder.model_copy(update={"named": named}),
    )


def graph_from_tables(name: str, tables: GraphTables, chosen: Columns, log: Log) -> Graph:
    """Make a graph whose nodes have classes or measurements."""
    if tables.doubt:
        raise _layout_question(tables, chosen)
    links, joined = join_and_check(tables, chosen, log)
    nodes = joined.table
    ids = joined.ids.tolist()
    pairs = joined.numbers[links.pairs[links.linked]]
    strays = ids[joined.listed :]
    if strays and (links.ends or not tables.added):
        log.note(f"{len(strays):,} node(s) appear only in the edges ({examples(strays)}).")
    roles = _roles(joined, pairs, chosen, log)

    # Nodes that only the edges name come last, and have no row in the table.
    unlisted = len(ids) - len(nodes)
    labels: Labels
    if roles.is_measurement:
        labels = column_measurements(nodes, roles.label, chosen.unlabelled, log).padded(unlisted)
    elif roles.label:
        labels = column_classes(nodes, roles.label, chosen.unlabelled, log).padded(unlisted)
    else:
        labels = community_classes(pairs, ids, log)

    log.report("Making the features", 0)
    by_row = replace(labels, values=labels.values[: len(nodes)])
    kinds = choose_features(nodes, roles, by_row, chosen, log)
    features = None
    if kinds:
        features = _completed(table_features(nodes, kinds, log), unlisted, chosen)

    split = read_split(nodes, roles.split)
    if split is not None:
        split = np.pad(split, (0, unlisted))
    names = nodes.text(roles.name or roles.id).tolist() + [""] * unlisted
    files = dict.fromkeys(table.file for table in (tables.edges, *tables.added))
    return assemble(
        name,
        " and ".join(files),
        pairs,
        labels,
        features,
        split,
        log,
        node_ids=ids,
        node_names=[shown or node for shown, node in zip(names, ids, strict=True)],
    )
