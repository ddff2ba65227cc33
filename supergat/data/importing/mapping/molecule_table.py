"""A collection from a table of molecules: its class, names and split, and the rows that fail."""

from dataclasses import replace

import numpy as np

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.core.graph import Graph
from supergat.data.importing.cells import NUMBER
from supergat.data.importing.choices import LEFT_OUT, Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping import classes, columns
from supergat.data.importing.mapping.by_graph import assemble_graphs, distinct_names, marks_note
from supergat.data.importing.read.molecule_files import MoleculeTable
from supergat.data.importing.table import Table

MOST_LEVELS = 10  # of numbers with fractions, such as doses, that may still be classes
MOST_NAMED = 50


def _require_classes(table: Table, name: str) -> None:
    cells = table.cells(name)
    count, fractions = len(cells.present), cells.match(r".*[.,]0*[1-9].*")
    numeric = count > 2 and cells.match(f"[<>=~ ]*{NUMBER.pattern}").mean() > 0.5
    if numeric and fractions.any() and (count > MOST_LEVELS or cells.variety > 0.6):
        example = cells.present[int(fractions.argmax())].as_py()
        cause = f"{name} in {table.file} is continuous, with values such as {example}: not a class."
        raise OpenQuestion(cause, "Divide it into classes first, or name another column", "label")


def _note_failures(given: MoleculeTable, failed: np.ndarray, log: Log) -> None:
    table, texts = given.table, given.table.text(given.column)[failed]
    shown = (
        f"{table.unit} {row}" + ("" if "\n" in text else f" ({text[:30]!r})")
        for row, text in texts[:MOST_NAMED].items()
    )
    rows = ", ".join([*shown, "…"] if len(texts) > MOST_NAMED else shown)
    count = f"{len(texts):,} of the {len(table):,} {table.unit}s of {table.file}"
    cause = f"cannot be read as a molecule of up to {limits.ATOMS:,} atoms"
    if 2 * len(texts) > len(table):
        raise DataError(f"{count} {cause}, such as {rows.partition(f', {table.unit} ')[0]}.")
    log.notes.insert(0, f"{LEFT_OUT} {count}, which {cause}: {rows}.")


def collection_from_table(name: str, given: MoleculeTable, chosen: Columns, log: Log) -> Graph:
    from supergat.data import molecules

    table = given.table
    if replace(chosen, name=None, label=None, split=None, unlabelled=(), marks=None) != Columns():
        raise DataError(f"{table.file} holds molecules, so ids, edges and features do not apply.")
    limits.require_at_most(len(table), limits.GRAPHS, "molecules", "Use fewer.")
    label, split_column, shown = columns.choose_roles(table, given.column, chosen, log, True)
    _require_classes(table, label)
    split = columns.read_split(table, split_column)
    if chosen.marks not in given.parsed:
        given.parsed.clear()
        texts = table.text(given.column).tolist()
        given.parsed[chosen.marks] = molecules.read_molecules(texts, chosen.marks, log.report)
    found = list(filter(None, given.parsed[chosen.marks]))
    if not (kept := np.array([x is not None for x in given.parsed[chosen.marks]])).all():
        _note_failures(given, ~kept, log)
        table = replace(table, frame=table.frame[kept])
        split = None if split is None else split[kept]
    labels, class_names = classes.column_classes(table, label, chosen.unlabelled, log, "molecule")
    if unused := [x for x in table.columns if x not in (given.column, label, split_column, shown)]:
        log.note(f"The models read only the structures, and no other column: {examples(unused)}.")
    names = table.text(shown).tolist() if shown else [""] * len(table)
    names = distinct_names(names, [x.smiles for x in found], log)
    parts = molecules.collected(found, names, marks_note(chosen.marks))
    features = molecules.atom_features(found)
    return assemble_graphs(name, table.file, parts, features, labels, class_names, split, log)
