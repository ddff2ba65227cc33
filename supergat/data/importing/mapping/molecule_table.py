"""A collection from a table of molecules: its labels, names and split, and the rows that fail."""

from dataclasses import replace
from typing import Any

import numpy as np

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.core.notes import Note, NoteKind
from supergat.data.importing.choices import Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping.by_graph import assemble_graphs, distinct_names, marks_note
from supergat.data.importing.mapping.classes import column_classes
from supergat.data.importing.mapping.features import Features
from supergat.data.importing.mapping.given_split import read_split
from supergat.data.importing.mapping.measurements import column_measurements
from supergat.data.importing.mapping.roles import choose_roles, offering
from supergat.data.importing.read.molecule_files import MoleculeTable
from supergat.data.importing.structures import SMILES_SHAPE
from supergat.data.importing.table import Table, find_name

MOST_NAMED = 50  # rows that are left out
_HEAVY_ATOM = r"\[(?:[^H\]]|H[a-z])[^\]]*\]|Cl|Br|[BCNOPSFIbcnops*]"


def _structure_column(given: MoleculeTable, chosen: Columns, log: Log) -> str:
    """Return the column of structures that the user named, or else the only candidate."""
    candidates = given.candidates
    file = given.table.file
    wanted = chosen.id[-1] if isinstance(chosen.id, tuple) else chosen.id
    column = find_name(wanted, candidates) if wanted else given.column
    if len(candidates) > 1:
        log.decide("id", candidates, column)
    if column:
        return column
    if wanted:
        cause = f"A molecule's id is its structure, and {file} has none in {wanted!r}."
    else:
        cause = f"Several columns of {file} hold structures ({examples(candidates, 6)})."
    question = OpenQuestion(cause, "Name the column of the molecules", "id")
    raise offering(question, given.table, candidates)


def _require_few_atoms(table: Table, column: str) -> None:
    """Count the atoms as they are written, since RDKit takes minutes to read too many."""
    texts = table.text(column)
    if texts.str.len().sum() <= limits.NODES_IN_GRAPHS:
        return
    smiles = texts[texts.str.fullmatch(SMILES_SHAPE.pattern)].str.replace(r" .*", "", regex=True)
    atoms = smiles.str.count(_HEAVY_ATOM)
    total = int(atoms[atoms <= limits.ATOMS].sum())  # larger molecules are left out
    limits.require_at_most(total, limits.NODES_IN_GRAPHS, "atoms", "Use fewer molecules.")


def _read_molecules(given: MoleculeTable, column: str, smarts: str | None, log: Log) -> list[Any]:
    """Return each row's molecule or None. The latest reading is kept, since a form asks again."""
    from supergat.data import molecules

    if (column, smarts) not in given.parsed:
        given.parsed.clear()
        texts = given.table.text(column).tolist()
        given.parsed[column, smarts] = molecules.read_molecules(texts, smarts, log.report)
    return given.parsed[column, smarts]


def _note_failures(table: Table, column: str, failed: np.ndarray, log: Log) -> None:
    """Name the rows that hold no molecule, and raise if they are over half of the table."""
    texts = table.text(column)[failed]
    rows = []
    for number, text in texts[:MOST_NAMED].items():
        is_mol_block = "\n" in text
        quoted = "" if is_mol_block else f" ({text[:30]!r})"
        rows.append(f"{table.unit} {number}{quoted}")
    if len(texts) > MOST_NAMED:
        rows.append("…")
    count = f"{len(texts):,} of the {len(table):,} {table.unit}s of {table.file}"
    cause = f"cannot be read as a molecule of up to {limits.ATOMS:,} atoms"
    if 2 * len(texts) > len(table):
        raise DataError(f"{count} {cause}, such as {rows[0]}.")
    words = f"Left out: {count}, which {cause}: {', '.join(rows)}."
    log.notes.insert(0, Note(NoteKind.LEFT_OUT, words))


def collection_from_table(name: str, given: MoleculeTable, chosen: Columns, log: Log) -> Graph:
    """Make a collection with a graph for each row that holds a molecule."""
    from supergat.data import molecules

    table = given.table
    if chosen.source or chosen.target or chosen.join_on or chosen.features is not None:
        raise DataError(f"{table.file} holds molecules, so edges and features do not apply.")
    limits.require_at_most(len(table), limits.GRAPHS, "molecules", "Use fewer.")
    column = _structure_column(given, chosen, log)
    _require_few_atoms(table, column)
    roles = choose_roles(table, column, chosen, log, molecules=True)
    split = read_split(table, roles.split)

    by_row = _read_molecules(given, column, chosen.marks, log)
    readable = np.array([molecule is not None for molecule in by_row])
    kept = list(filter(None, by_row))
    if not readable.all():
        _note_failures(table, column, ~readable, log)
        table = replace(table, frame=table.frame[readable])
        if split is not None:
            split = split[readable]

    read_labels = column_measurements if roles.is_measurement else column_classes
    labels = read_labels(table, roles.label, chosen.unlabelled, log, "molecule")
    unused = [heading for heading in table.columns if heading not in roles]
    if unused:
        log.note(f"The models read only the structures, and no other column: {examples(unused)}.")
    names = [""] * len(table)
    if roles.name:
        names = table.text(roles.name).tolist()
    names = distinct_names(names, [molecule.smiles for molecule in kept], log)
    parts = molecules.collected(kept, names, marks_note(chosen.marks))
    features = Features(molecules.atom_features(kept), encoder=None)
    return assemble_graphs(name, table.file, parts, features, labels, split, log)
