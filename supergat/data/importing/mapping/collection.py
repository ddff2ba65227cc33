"""A collection from a set of graphs: PyG's, or those of a TU folder."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from supergat.core.collection import Collection
from supergat.core.edges import undirected_edges
from supergat.core.encoder import Encoder
from supergat.core.errors import DataError
from supergat.core.graph import Graph, build_graph
from supergat.data.importing.choices import Columns, Log
from supergat.data.importing.mapping import arrays, structural
from supergat.data.importing.mapping.by_graph import assemble_graphs, distinct_names, marks_note
from supergat.data.importing.mapping.features import Features, array_features
from supergat.data.importing.mapping.given_split import read_split
from supergat.data.importing.mapping.labels import Classes, Labels
from supergat.data.importing.read.graph_sets import GraphSet, read_pyg_graphs

NO_MOLECULES = (
    "Marks need molecules: a table with a column of SMILES, an SDF file, or PyG graphs that each "
    "have a smiles."
)


def _molecules(given: GraphSet, smarts: str | None, log: Log) -> list[Any]:
    """Return the graphs as molecules if each has a SMILES with its atoms and bonds, or else []."""
    if "smiles" not in given.about.columns:
        return []
    from supergat.data.molecules import read_molecules

    molecules = read_molecules(given.about.text("smiles").tolist(), smarts, log.report)
    edges = undirected_edges(given.whole.pairs)
    edges_by_graph = np.split(edges, np.searchsorted(edges[:, 0], given.starts[1:-1]))
    for number, molecule in enumerate(molecules):
        start, end = given.starts[number : number + 2]
        fits = (
            molecule is not None
            and len(molecule.names) == end - start
            and np.array_equal(molecule.bonds[:, :2] + start, edges_by_graph[number])
        )
        if not fits:
            cause = f"The SMILES of graph {number} does not match its nodes and edges"
            if smarts:
                raise DataError(f"{cause}, so a SMARTS pattern cannot mark them.")
            log.note(f"{cause}, so all are drawn as plain graphs.")
            return []
    return molecules


def structure_of(given: GraphSet, smarts: str | None, log: Log) -> tuple[dict[str, Any], list[Any]]:
    """Return the arguments of `build_graph` that need no classes or features, and any molecules."""
    about = given.about
    whole = given.whole
    names = [""] * len(about)
    if "name" in about.columns:
        names = about.text("name").tolist()
    molecules = _molecules(given, smarts, log)
    if molecules:
        from supergat.data.molecules import collected

        names = distinct_names(names, [molecule.smiles for molecule in molecules], log)
        parts = collected(molecules, names, marks_note(smarts))
    elif smarts:
        raise DataError(NO_MOLECULES)
    else:
        names = distinct_names(names, [f"Graph {number}" for number in about.frame.index], log)
        graphs = Collection(given.starts, tuple(names))
        nodes = arrays.names_for(whole.node_names, whole.nodes) or list(map(str, graphs.places))
        parts = {"edges": whole.pairs, "node_names": nodes, "collection": graphs}
    if given.marks is not None and not smarts:
        note = f"the {parts['collection'].node_word}s that came marked"
        parts["collection"] = replace(parts["collection"], marks=given.marks, marks_note=note)
    log.notes += arrays.direction_notes(whole.pairs)
    return parts, molecules


def _split(given: GraphSet) -> np.ndarray | None:
    column = "split" if "split" in given.about.columns else ""
    return read_split(given.about, column)


def _features(given: GraphSet, molecules: list[Any], log: Log) -> Features:
    """Return the given features, or else those of atoms, or else the degrees."""
    whole = given.whole
    if whole.features is not None:
        return array_features(whole, log)
    if molecules:
        from supergat.data.molecules import atom_features

        return Features(atom_features(molecules), encoder=None)
    log.note("There are no features, so each node gets its degree, one-hot.")
    degrees = structural.degree_features(undirected_edges(whole.pairs), whole.nodes)
    return Features(degrees, Encoder(source="degrees"))


def collection_from_set(name: str, given: GraphSet, chosen: Columns, log: Log) -> Graph:
    """Make a collection that can be trained on."""
    if given.no_labels:
        raise DataError(given.no_labels)
    whole = given.whole
    split = _split(given)
    by_graph = replace(whole, nodes=len(given.about))
    labels = arrays.array_labels(by_graph, chosen, log, "graph")
    parts, molecules = structure_of(given, chosen.marks, log)
    features = _features(given, molecules, log)
    if not molecules:
        numbers = structural.duplicate_numbers(
            undirected_edges(whole.pairs), features.matrix, given.starts
        )
        parts["collection"] = replace(parts["collection"], duplicates=numbers)
    return assemble_graphs(name, whole.source, parts, features, labels, split, log)


def _recorded_labels(given: GraphSet) -> Labels:
    if given.no_labels:
        raise DataError(given.no_labels)
    return arrays.recorded_labels(replace(given.whole, nodes=len(given.about)))


def _as_recorded(name: str, given: GraphSet, log: Log) -> Graph:
    """Make a collection without features, and leave out labels or a split that are unfit."""
    labels: Labels = Classes(np.full(len(given.about), -1))
    split = None
    try:
        labels = _recorded_labels(given)
        split = _split(given)
    except DataError as error:
        what = "split is" if labels.strata.max() >= 0 else "labels are"
        first_sentence = str(error).partition(". ")[0].rstrip(".")
        log.note(f"The {what} left out. {first_sentence}.")
    parts, _ = structure_of(given, None, log)
    split_note = "The split that came with the graphs"
    if split is None:
        split = np.zeros(len(given.about), int)
        split_note = "No split"
    spread = parts["collection"].spread
    return build_graph(
        name,
        sparse.csr_array((given.whole.nodes, 0)),
        splits=spread(split),
        split_note=split_note,
        notes=tuple(log.notes),
        **labels.by_node(spread),
        **parts,
    )


def collection_from_pyg(
    name: str, graphs: list[Any], *, recorded: bool = False, log: Log | None = None
) -> Graph:
    """Make a collection of PyG's graphs, which stay in order, as their nodes do.

    Args:
        name: What the collection is called.
        graphs: A `Data` for each.
        recorded: Whether it is for a recording. That keeps no features and needs no labels. Its
            labels keep their values, and its split is as given, or else all unused.
        log: Receives the notes.
    """
    log = log or Log()
    given = read_pyg_graphs(graphs, log, features=not recorded)
    if recorded:
        return _as_recorded(name, given, log)
    return collection_from_set(name, given, Columns(), log)
