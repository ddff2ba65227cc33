"""New examples for a trained model, read as an import reads them but without labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.core.notes import Note, NoteKind
from supergat.core.words import clipped
from supergat.data import new_graphs
from supergat.data.importing.cells import cell_text
from supergat.data.importing.choices import Log, OpenQuestion, ReadOptions, examples
from supergat.data.importing.mapping.by_graph import distinct_names
from supergat.data.importing.mapping.roles import name_column
from supergat.data.importing.pipeline import read_source
from supergat.data.importing.read import graph_sets
from supergat.data.importing.read.arrays import GraphArrays, as_array
from supergat.data.importing.read.molecule_files import MoleculeTable
from supergat.data.importing.read.upload import Upload
from supergat.data.importing.structures import is_structure
from supergat.data.importing.table import GraphTables, smiles_heading
from supergat.data.new_graphs import NewGraph, unlabelled

NO_MOLECULE = f"cannot be read as a molecule of up to {limits.ATOMS:,} atoms"
_CHECKED_MOLECULES = 64
_REMEDIES = {  # for the import's questions, which have no settings to answer them here
    "encoding": "Save it as UTF-8.",
    "node_sheet": "Save the one sheet as a file of its own.",
    "edge_sheet": "Save the one sheet as a file of its own.",
}
_USUAL_REMEDY = "Head the columns as in the training files, or else as source, target and id."


class NewMolecules(NamedTuple):
    """Structures that are still text, since many are best read a batch at a time."""

    names: Sequence[str]  # "" where there is none
    texts: Sequence[str]  # each a SMILES, a mol block or neither


def reads_smiles(trained_on: Graph) -> bool:
    """Tell whether a dataset's features are those that its SMILES give, by a sample of them."""
    graphs = trained_on.collection
    if not graphs or not graphs.smiles or not trained_on.num_features:
        return False
    from supergat.data import molecules  # RDKit loads only for molecules

    numbers = np.unique(np.linspace(0, len(graphs) - 1, _CHECKED_MOLECULES).astype(int))
    sample = [molecules.read_molecule(graphs.smiles[number], bare=True) for number in numbers]
    readable = list(filter(None, sample))
    if len(readable) < len(sample):
        return False
    expected = molecules.atom_features(readable)
    stored = trained_on.features[graphs.nodes_in(numbers)]
    return bool(stored.shape == expected.shape and (stored != expected).nnz == 0)


def _require_smiles(trained_on: Graph) -> None:
    """Raise unless a SMILES is all that the models need of a molecule."""
    if reads_smiles(trained_on):
        return
    if not trained_on.collection:
        raise DataError(f"{trained_on.title} is one graph, so its models do not take molecules.")
    raise DataError(
        f"The features of {trained_on.title} were not made from SMILES here, so a SMILES cannot "
        "give them. Give graphs with the same features, as a list of PyG Data or a TU dataset."
    )


def molecule_graph(trained_on: Graph, read: Sequence[Any], names: Sequence[str]) -> Graph:
    """Return molecules from `read_molecule`, with distinct names, as an unlabelled collection."""
    from supergat.data import molecules

    features = molecules.atom_features(read)
    return unlabelled(trained_on, features, **molecules.collected(read, names))


def _structure_text(value: Any) -> str:
    """Return a SMILES without the space around it. A mol block's empty first line is its title."""
    if isinstance(value, str) and "M  END" in value:
        return value
    return cell_text(value)


def typed_molecule(trained_on: Graph, smiles: str) -> Graph:
    """Return one molecule, laid out and unlabelled, on which a model of `trained_on` can run.

    Raises:
        DataError: The text is no molecule, or the dataset's features do not come from SMILES.
    """
    _require_smiles(trained_on)
    from supergat.data.molecules import read_molecule

    molecule = read_molecule(_structure_text(smiles))
    if molecule is None:
        raise DataError(
            f"{clipped(smiles)!r} {NO_MOLECULE}. Write it as a SMILES, such as CCO for ethanol."
        )
    return molecule_graph(trained_on, [molecule], [molecule.smiles])


def _molecules_of_table(given: MoleculeTable) -> NewMolecules:
    """Return each row's name and structure, if the table has a column of structures."""
    table = given.table
    if given.column is None:
        cause = f"Several columns of {table.file} hold structures ({examples(given.candidates)})."
        raise DataError(f"{cause} Give the heading smiles to the one that you mean.")
    _require_few_rows(len(table))
    sample = table.text(given.column).iloc[:: len(table) // _CHECKED_MOLECULES + 1]
    is_declared = smiles_heading(table.columns) or table.unit == "record"
    if not is_declared and not any(map(is_structure, sample)):
        raise DataError(f"{table.file} has no column of SMILES, which the models need.")
    if len(table.columns) == 1 and table.separator:  # an empty line is an empty cell there
        lines = range(table.frame.index[0], table.frame.index[-1] + 1)
        table = replace(table, frame=table.frame.reindex(lines))
    column = name_column(table, given.column, molecules=True)
    names = table.text(column).tolist() if column else [""] * len(table)
    return NewMolecules(names, table.text(given.column).tolist())


def _require_few_rows(count: int) -> None:
    remedy = "Predict them in several parts."
    limits.require_at_most(count, limits.GRAPHS, "molecules or graphs", remedy)


def _pyg_graphs(data: Any) -> list[Any] | None:
    """Return each Data of a list, dataset, loader or Batch, or a lone one, or else None."""
    if not graph_sets.is_data(data):
        return graph_sets.listed_graphs(data)
    if hasattr(data, "to_data_list"):
        return graph_sets.unbatched(data)
    return [data]


def _fault(number: int, data: Any, width: int | None) -> str:
    """Return why a graph cannot be predicted, or "". `width` is that of its x, if it needs one."""
    try:
        part = graph_sets.read_graph(number, data, Log())
    except DataError as error:
        return str(error)
    if width is None:
        return ""
    features = as_array([] if part.features is None else part.features)
    if len(features) != part.nodes or features.size != part.nodes * width:
        return f"Graph {number} needs an x of shape ({part.nodes}, {width}), not {features.shape}."
    if np.isinf(features).any():
        return f"The x of graph {number} holds infinite values."
    return ""


def _from_pyg(trained_on: Graph, graphs: list[Any], log: Log) -> NewMolecules | NewGraph:
    """Take PyG's graphs by their SMILES if that is all that the models need, or else by their x."""
    names = [cell_text(getattr(data, "name", "")) for data in graphs]
    smiles = [cell_text(getattr(data, "smiles", "")) for data in graphs]
    if any(smiles) and reads_smiles(trained_on):
        return NewMolecules(names, smiles)
    if trained_on.encoder is None and reads_smiles(trained_on):
        raise DataError(f"The models of {trained_on.title} need a smiles for each graph.")
    by_degree = trained_on.encoder is not None and trained_on.encoder.source == "degrees"
    width = None if by_degree else trained_on.num_features
    errors = [_fault(number, data, width) for number, data in enumerate(graphs)]
    rows = np.flatnonzero([not error for error in errors])
    if not len(rows):
        raise DataError(errors[0])
    sound = graph_sets.read_pyg_graphs([graphs[row] for row in rows], log, not by_degree)
    about = replace(sound.about, frame=sound.about.frame.set_axis(rows))
    graph = new_graphs.graphs_from_set(trained_on, replace(sound, about=about), log).graph
    names = [name or smiles[row] or f"Graph {row}" for row, name in enumerate(names)]
    return NewGraph(graph, names, errors, rows)


def _listed_texts(data: Any) -> list[str] | None:
    """Return the texts of a list of SMILES or of a lone one, or None if `data` is neither."""
    if isinstance(data, str):
        return [data] if is_structure(data) else None
    is_other = isinstance(data, PathLike | bytes | pd.DataFrame) or hasattr(data, "is_multigraph")
    if is_other or not isinstance(data, Iterable):
        return None
    values = list(data)
    _require_few_rows(len(values))
    if not values:
        raise DataError("The list is empty, so there is nothing to predict.")
    return list(map(_structure_text, values))


def _new_graphs(trained_on: Graph, data: Any, log: Log) -> NewMolecules | NewGraph:
    """Read what is given to a model of whole graphs."""
    if isinstance(data, Graph):
        if data.collection and data.graphs.smiles and reads_smiles(trained_on):
            return NewMolecules(data.graphs.names, data.graphs.smiles)
        return new_graphs.from_dataset(trained_on, data)
    graphs = _pyg_graphs(data)
    if graphs:
        return _from_pyg(trained_on, graphs, log)
    texts = _listed_texts(data)
    if texts:
        _require_smiles(trained_on)
        return NewMolecules([""] * len(texts), texts)
    if isinstance(data, pd.DataFrame):  # a CSV file would lose a row that is empty
        data = Upload("DataFrame", _as_parquet(data))
    read = read_source(data, None, ReadOptions(molecules=bool(trained_on.graphs.smiles)), log)
    if isinstance(read, MoleculeTable):
        _require_smiles(trained_on)
        return _molecules_of_table(read)
    if isinstance(read, graph_sets.GraphSet) and not reads_smiles(trained_on):
        return new_graphs.graphs_from_set(trained_on, read, log)
    wanted = "a list of PyG Data or a TU dataset"
    if reads_smiles(trained_on):
        wanted = "a list or a table of SMILES, or an SDF file"
    raise DataError(f"The models predict for whole {trained_on.task.unit}s. Give {wanted}.")


def _as_parquet(frame: pd.DataFrame) -> bytes:
    """Write a DataFrame's cells as text, with its index if that has a name."""
    frame = frame.reset_index(drop=not frame.index.name or frame.index.name in frame)
    return bytes(frame.rename(columns=str).astype("str").to_parquet())


def _new_nodes(trained_on: Graph, data: Any, nodes: Any, log: Log) -> NewGraph:
    """Read what is given to a model of nodes."""
    if isinstance(data, Graph):
        return new_graphs.from_dataset(trained_on, data)
    if isinstance(data, str | Path | Upload | pd.DataFrame):
        encoder = trained_on.encoder
        if encoder is None or encoder.source == "adjacency":  # refuse before a long reading
            new_graphs.stored_encoder(trained_on)
    is_texts = isinstance(data, list | tuple) and all(isinstance(item, str) for item in data)
    read = None if is_texts else read_source(data, nodes, ReadOptions(), Log(log.report))
    if isinstance(read, GraphTables):
        return new_graphs.nodes_from_tables(trained_on, read, log)
    if isinstance(read, GraphArrays):
        return new_graphs.nodes_from_arrays(trained_on, read, log)
    raise DataError(
        f"The models predict for the nodes of one graph, as {trained_on.title} is. Give its edges "
        "with a node table, and not molecules or several graphs."
    )


def read_new(trained_on: Graph, data: Any, nodes: Any, log: Log) -> NewMolecules | NewGraph:
    """Read new examples of the kind that a dataset has.

    Args:
        trained_on: The dataset that the models were trained on.
        data: Whatever an import takes, or a list of SMILES.
        nodes: None, a node table or a list of them.
        log: Receives the progress, and notes on what was filled in or passed over.

    Raises:
        DataError: They cannot be read, or cannot be given the features that the models read.
        SpecError: They are past a limit.
    """
    try:
        if not trained_on.collection:
            return _new_nodes(trained_on, data, nodes, log)
        if nodes is not None:
            raise DataError(f"A node table does not apply to whole {trained_on.task.unit}s.")
        return _new_graphs(trained_on, data, log)
    except OpenQuestion as question:
        remedy = _REMEDIES.get(question.settings[0], _USUAL_REMEDY)
        raise DataError(f"{question.cause} {remedy}") from question


def _laid_out(trained_on: Graph, given: NewMolecules, log: Log) -> NewGraph:
    """Read all molecules at once, with their coordinates."""
    from supergat.data.molecules import read_molecules

    by_row = read_molecules(given.texts, None, log.report)
    rows = np.flatnonzero([molecule is not None for molecule in by_row])
    if not len(rows):
        raise DataError(f"{clipped(given.texts[0])!r} {NO_MOLECULE}, and neither can any other.")
    kept = list(filter(None, by_row))
    smiles = [molecule.smiles for molecule in kept]
    names = distinct_names([given.names[row] for row in rows.tolist()], smiles, log)
    errors = ["" if molecule else f"It {NO_MOLECULE}." for molecule in by_row]
    return NewGraph(molecule_graph(trained_on, kept, names), given.names, errors, rows)


def new_collection(trained_on: Graph, data: Any) -> Graph:
    """Return new molecules or graphs, unlabelled, on which a model of `trained_on` can run.

    `data` is anything that `supergat.predict` takes. What cannot be read is left out, and a note
    of the kind LEFT_OUT says so.
    """
    if not trained_on.collection:
        raise DataError(f"{trained_on.title} is one graph, and this needs a collection of graphs.")
    log = Log()
    new = read_new(trained_on, data, None, log)
    if isinstance(new, NewMolecules):
        new = _laid_out(trained_on, new, log)
    failed = [row for row, error in enumerate(new.errors) if error]
    if failed:
        count = f"Left out: {len(failed):,} of the {len(new.errors):,} {trained_on.task.unit}s"
        words = f"{count}, first number {failed[0] + 1:,}. {new.errors[failed[0]]}"
        log.notes.insert(0, Note(NoteKind.LEFT_OUT, words))
    return replace(new.graph, notes=tuple(log.notes))
