"""New nodes, and new graphs that come with features, encoded as a trained dataset's were."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from supergat.core.edges import undirected_edges
from supergat.core.encoder import Encoder
from supergat.core.errors import DataError
from supergat.core.graph import Graph, build_graph
from supergat.data.importing.choices import Columns, Log, examples
from supergat.data.importing.mapping import encoding, structural
from supergat.data.importing.mapping.arrays import names_for
from supergat.data.importing.mapping.collection import structure_of
from supergat.data.importing.mapping.one_graph import join_and_check
from supergat.data.importing.mapping.roles import name_column
from supergat.data.importing.read.arrays import GraphArrays, feature_matrix
from supergat.data.importing.read.graph_sets import GraphSet
from supergat.data.importing.read.tu import is_label_feature
from supergat.data.importing.table import GraphTables, Table, find_name


class NewGraph(NamedTuple):
    """New examples that are ready for a model."""

    graph: Graph  # unlabelled
    names: Sequence[str]  # [row of the input]
    errors: Sequence[str]  # [row]: why it has no prediction, or ""
    rows: np.ndarray  # [example of the graph]: its row


def unlabelled(trained_on: Graph, features: Any, **parts: Any) -> Graph:
    """Return a graph without labels on which a model of `trained_on` can run.

    `parts` are the edges, and any further arguments of `build_graph`.
    """
    nodes = features.shape[0]
    is_measured = trained_on.measurements is not None
    graph = build_graph(
        "new",
        features,
        labels=np.full(nodes, -1),
        splits=np.zeros(nodes, np.int8),
        title="New examples",
        class_names=trained_on.class_names,
        measurements=np.full(nodes, np.nan) if is_measured else None,
        measurement_name=trained_on.measurement_name,
        bag_of_words=trained_on.bag_of_words,
        metric_name=trained_on.metric_name,
        encoder=trained_on.encoder,
        **parts,
    )
    return replace(graph, scale=trained_on.scale)


def _whole(graph: Graph, names: Sequence[str]) -> NewGraph:
    return NewGraph(graph, names, [""] * len(names), np.arange(len(names)))


def stored_encoder(trained_on: Graph) -> Encoder:
    """Return how new examples are encoded, or raise an error that says why they cannot be."""
    encoder = trained_on.encoder
    title = trained_on.title
    if encoder is None and trained_on.credit:  # an included dataset's features are as they came
        return Encoder(source="array")
    if encoder is None:
        raise DataError(
            f"{title} has no stored encoder, which says how its features were made, as it was "
            "imported by an earlier release or generated. Import its files again, and train anew."
        )
    if encoder.source == "adjacency":
        raise DataError(
            f"{title} has no features, so its models know each node only by who its neighbours "
            "are, and cannot describe a new node. Import the graph with the new nodes unlabelled "
            "and train on that, or give the nodes features."
        )
    return encoder


def _with_trained_names(table: Table, encoder: Encoder) -> Table:
    """Return the encoder's columns under its own names, or raise an error that names the absent."""
    present = {column.name: find_name(column.name, table.columns) for column in encoder.columns}
    missing = [name for name in present if present[name] is None]
    if missing:
        raise DataError(
            f"{table.file} lacks {len(missing):,} column(s) that the models were trained on: "
            f"{examples(missing, 12)}. Give a node table that has them."
        )
    new_names = {own: name for name, own in present.items() if own != name}
    parts = [replace(part, frame=part.frame.rename(columns=new_names)) for part in table.parts]
    return replace(table, frame=table.frame.rename(columns=new_names), parts=tuple(parts))


def nodes_from_tables(trained_on: Graph, tables: GraphTables, log: Log) -> NewGraph:
    """Join a graph's tables as the import does, and encode the rows without fitting anything."""
    encoder = stored_encoder(trained_on)
    if encoder.source != "table":
        raise DataError(
            f"The features of {trained_on.title} are an array, and no table's columns. Give a PyG "
            f"Data or an .npz file with {trained_on.num_features:,} features for each node."
        )
    if tables.doubt:
        raise DataError(f"{tables.doubt} Give it as a list of edges, with one in each row.")
    chosen = Columns(**encoder.named.model_dump())
    links, joined = join_and_check(tables, chosen, Log())
    ids = joined.ids.tolist()
    strays = ids[len(joined.table) :]
    if strays:
        log.note(f"{len(strays):,} node(s) appear only in the edges ({examples(strays)}).")
    errors = [""] * len(ids)

    def reject(name: str, row: int, cause: str) -> None:
        errors[row] = errors[row] or f"{cause}."

    table = _with_trained_names(joined.table, encoder)
    values = encoding.numeric_values(table, encoder.columns, reject)
    listed = encoding.encoded_table(table, values, encoder, log)
    features = sparse.vstack([listed, sparse.csr_array((len(strays), listed.shape[1]))])
    column = name_column(joined.table, joined.id, chosen.name) or joined.id
    shown = joined.table.text(column).tolist() + strays
    names = [name or node for name, node in zip(shown, ids, strict=True)]
    pairs = joined.numbers[links.pairs[links.linked]]
    graph = unlabelled(trained_on, features, edges=pairs, node_ids=ids, node_names=names)
    return NewGraph(graph, names, errors, np.arange(len(ids)))


def _by_feature_names(
    matrix: sparse.csr_array, given: GraphArrays, trained: tuple[str, ...], log: Log
) -> sparse.csr_array:
    """Put a TU dataset's columns where the trained one has them. Each has its own node labels."""
    own = given.feature_names
    own_kinds = {name.partition(" = ")[0] for name in own}
    missing = sorted({name.partition(" = ")[0] for name in trained} - own_kinds)
    if missing:
        raise DataError(f"{given.source} lacks what the models read: {examples(missing)}.")
    unseen = [place for place, name in enumerate(own) if name not in trained]
    unseen = [place for place in unseen if is_label_feature(own[place])]
    if unseen:
        shown = examples([own[place] for place in unseen])
        count = f"{matrix[:, unseen].nnz:,} node label(s)"
        log.note(f"{count} are unseen in the training graphs ({shown}), and belong to no category.")
    places = np.array([trained.index(name) if name in trained else -1 for name in own])
    return sparse.csr_array(matrix @ encoding.one_hot(places, len(trained)))


def _are_trained_features(matrix: sparse.csr_array, trained_on: Graph) -> bool:
    """Return whether these are the features after encoding, as `Run.to_pyg` gives them."""
    if matrix.shape != trained_on.features.shape:
        return False
    return any((matrix != trained_on.model_input(scale)).nnz == 0 for scale in (False, True))


def _array_features(trained_on: Graph, given: GraphArrays, log: Log) -> sparse.csr_array:
    """Encode the features of a Data, an .npz file or a TU dataset."""
    width = trained_on.num_features
    matrix = sparse.csr_array((given.nodes, 0))
    if given.features is not None:
        matrix = feature_matrix(given.features)
    if not given.feature_names and _are_trained_features(matrix, trained_on):
        return trained_on.features
    encoder = stored_encoder(trained_on)
    if encoder.source == "table":
        columns = examples([column.name for column in encoder.columns], 6)
        raise DataError(f"The models read the columns {columns}. Give edges and a node table.")
    if encoder.source == "degrees":
        degrees = structural.degree_features(undirected_edges(given.pairs), given.nodes)
        unseen = degrees[:, width:].nnz
        if unseen:
            log.note(f"{unseen:,} node(s) have a degree above any in the training graphs.")
        degrees.resize(given.nodes, width)
        return degrees
    if encoder.feature_names and given.feature_names:
        matrix = _by_feature_names(matrix, given, encoder.feature_names, log)
    if matrix.shape[1] != width:
        raise DataError(
            f"The models read {width:,} features for each node, and the data from {given.source} "
            f"has {matrix.shape[1]:,}."
        )
    return sparse.csr_array(encoding.encoded_array(matrix, encoder, log))


def nodes_from_arrays(trained_on: Graph, given: GraphArrays, log: Log) -> NewGraph:
    """Encode the nodes of a Data or an .npz file."""
    features = _array_features(trained_on, given, log)
    names = names_for(given.node_names, given.nodes)[: given.nodes]
    graph = unlabelled(trained_on, features, edges=given.pairs, node_names=names)
    return _whole(graph, graph.node_names)


def graphs_from_set(trained_on: Graph, given: GraphSet, log: Log) -> NewGraph:
    """Encode PyG's graphs, or those of a TU dataset."""
    features = _array_features(trained_on, given.whole, log)
    parts, _ = structure_of(replace(given, marks=None), None, Log(log.report))
    graph = unlabelled(trained_on, features, **parts)
    return _whole(graph, graph.graphs.names)


def from_dataset(trained_on: Graph, given: Graph) -> NewGraph:
    """Take a Graph's examples as they are, if its features were made as the trained ones were."""
    if given.examples.selector != trained_on.examples.selector:
        units = f"{trained_on.task.unit}s, and {given.title} has {given.task.unit}s"
        raise DataError(f"The models predict for {units}.")
    is_the_same = _are_trained_features(given.features, trained_on)
    if not is_the_same:
        encoder = stored_encoder(trained_on)
        if given.encoder != encoder or given.num_features != trained_on.num_features:
            raise DataError(
                f"The features of {given.title} were not made as those of {trained_on.title} "
                "were. Give the files or the data that it was imported from."
            )
    parts = {name: getattr(given, name) for name in ("edges", "node_ids", "node_names")}
    graph = unlabelled(trained_on, given.features, collection=given.collection, **parts)
    return _whole(graph, graph.graphs.names if graph.collection else graph.node_names)
