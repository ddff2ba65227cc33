"""A collection from a set of graphs: PyG's, or those of a TU folder."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from supergat.core import limits
from supergat.core.collection import Collection
from supergat.core.errors import DataError
from supergat.core.graph import Graph, build_graph, undirected_edges
from supergat.data.importing.choices import Columns, Log
from supergat.data.importing.mapping import arrays, given_split, structural
from supergat.data.importing.mapping.by_graph import assemble_graphs, distinct_names, marks_note
from supergat.data.importing.read.graph_sets import GraphSet, read_pyg_graphs

NO_MOLECULES = (
    "Marks need molecules: a table with a column called smiles, an SDF file, or PyG graphs that "
    "each have a smiles."
)


def _molecules(given: GraphSet, smarts: str | None, log: Log) -> list[Any]:
    """If each graph has a SMILES with its atoms and bonds, in its order."""
    if "smiles" not in given.about.columns:
        return []
    from supergat.data.molecules import read_molecules

    found = read_molecules(given.about.text("smiles").tolist(), smarts, log.report)
    edges = undirected_edges(given.whole.pairs)
    own = np.split(edges, np.searchsorted(edges[:, 0], given.starts[1:-1]))
    for number, molecule in enumerate(found):
        start, end = given.starts[number : number + 2]
        fits = molecule and np.array_equal(molecule.bonds[:, :2] + start, own[number])
        if not molecule or not fits or len(molecule.names) != end - start:
            cause = f"The SMILES of graph {number} does not match its nodes and edges"
            if smarts:
                raise DataError(f"{cause}, so a SMARTS pattern cannot mark them.")
            log.note(f"{cause}, so all are drawn as plain graphs.")
            return []
    return found


def _structure(given: GraphSet, smarts: str | None, log: Log) -> tuple[dict[str, Any], list[Any]]:
    """The arguments of `build_graph` that need neither classes nor features, and any molecules."""
    about, whole = given.about, given.whole
    names = about.text("name").tolist() if "name" in about.columns else [""] * len(about)
    if molecules := _molecules(given, smarts, log):
        from supergat.data.molecules import collected

        names = distinct_names(names, [x.smiles for x in molecules], log)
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
    return given_split.read_split(given.about, "split" if "split" in given.about.columns else "")


def collection_from_set(name: str, given: GraphSet, chosen: Columns, log: Log) -> Graph:
    if given.no_classes:
        raise DataError(given.no_classes)
    whole, split = given.whole, _split(given)
    classes = arrays.array_classes(replace(whole, nodes=len(given.about)), chosen, log, "graph")
    parts, molecules = _structure(given, chosen.marks, log)
    edges = undirected_edges(whole.pairs)
    if whole.features is not None:
        features = sparse.csr_array(arrays.array_features(whole.features, log)[0])
    elif molecules:
        from supergat.data.molecules import atom_features

        features = atom_features(molecules)
    else:
        features = structural.degree_features(edges, whole.nodes)
        log.note("There are no features, so each node gets its degree, one-hot.")
    if not molecules:
        numbers = structural.duplicate_numbers(edges, features, given.starts)
        parts["collection"] = replace(parts["collection"], duplicates=numbers)
    return assemble_graphs(name, whole.source, parts, features, *classes, split, log)


def _as_recorded(name: str, given: GraphSet, log: Log) -> Graph:
    labels, split = np.full(len(given.about), -1), None
    try:
        if given.no_classes:
            raise DataError(given.no_classes)
        found, classes = arrays.class_labels(replace(given.whole, nodes=len(labels)))
        if classes.dtype.kind in "iu" and classes.min(initial=0) >= 0:
            found = np.append(classes, -1).astype(int)[found]  # they are the output's columns
        if found.max() >= limits.CLASSES:
            raise DataError(f"They run past {limits.CLASSES} classes.")
        labels, split = found, _split(given)
    except DataError as error:
        what = "split is" if labels.max() >= 0 else "labels are"
        log.note(f"The {what} left out. {str(error).partition('. ')[0].rstrip('.')}.")
    parts = _structure(given, None, log)[0]
    spread = parts["collection"].spread
    return build_graph(
        name,
        sparse.csr_array((given.whole.nodes, 0)),
        labels=spread(labels),
        splits=spread(np.zeros_like(labels) if split is None else split),
        class_names=arrays.names_for(given.whole.class_names, labels.max() + 1),
        split_note="No split" if split is None else "The split that came with the graphs",
        notes=tuple(log.notes),
        **parts,
    )


def collection_from_pyg(
    name: str, graphs: list[Any], *, recorded: bool = False, log: Log | None = None
) -> Graph:
    """The graphs and their nodes stay in order. A `recorded` collection keeps no features and
    needs no labels. Its labels keep their values, and its split is as given, or else all unused."""
    log = log or Log()
    given = read_pyg_graphs(graphs, log, features=not recorded)
    if recorded:
        return _as_recorded(name, given, log)
    return collection_from_set(name, given, Columns(), log)
