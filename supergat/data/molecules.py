"""Molecules as graphs of atoms. Importing this loads RDKit, so others do that only at need."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, cpu_count, delayed
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor
from scipy import sparse

from supergat.core import limits
from supergat.core.collection import Collection
from supergat.core.errors import DataError
from supergat.data.splits import group_numbers

# Fixed, so that all sets of molecules have the same columns. One more column is for the others.
ELEMENTS = ("C", "N", "O", "S", "F", "Cl", "Br", "I", "P", "B", "Si", "Se", "Na", "K")
MOST_NEIGHBOURS, MOST_HYDROGENS = 5, 4  # an atom with more counts as having so many
BATCH, BATCHES_A_WORKER, MOST_WORKERS = 250, 8, 8  # a worker takes a second to start
_ELEMENT_COLUMNS = {symbol: column for column, symbol in enumerate(ELEMENTS)}


class Molecule(NamedTuple):
    smiles: str
    structure: str  # the SMILES without stereochemistry, which a model does not see
    scaffold: str
    names: list[str]  # [atom]
    atoms: np.ndarray  # [atom, 6]: element, degree, hydrogens, aromatic, in a ring, charge
    bonds: np.ndarray  # [bond, 3]: the lower atom, the higher and the order, sorted
    points: np.ndarray
    marks: np.ndarray | None


def read_pattern(smarts: str) -> Any:
    with rdBase.BlockLogs():
        pattern = Chem.MolFromSmarts(smarts, mergeHs=True) if smarts.isascii() else None
    if pattern is None or not pattern.GetNumAtoms() or len(smarts.split()) > 1:
        raise DataError(f"{smarts!r} is not a SMARTS pattern. An amide's is '[CX3](=O)[NX3]'.")
    return pattern


def _parse(text: str) -> Any:
    """With hydrogens as counts, except isotopes and those that stand alone."""
    if "\n" in text:
        mol: Any = Chem.MolFromMolBlock(text, strictParsing=False)
    else:  # RDKit would read up to a space or a foreign letter, so that "No data" is a molecule
        whole = text.isascii() and len(text.partition(" |")[0].split()) == 1
        mol = Chem.MolFromSmiles(text) if whole else None
    if mol is not None and mol.GetNumAtoms() > mol.GetNumHeavyAtoms():
        which: Any = Chem.RemoveHsParameters()
        which.removeDefiningBondStereo = True
        mol = Chem.RemoveHs(mol, which)
    return mol


def _written(symbol: str, hydrogens: int, charge: int) -> str:
    count = "" if not hydrogens else "H" if hydrogens == 1 else f"H{hydrogens}"
    sign = "" if not charge else "+" if charge > 0 else "-"
    return symbol + count + (f"({abs(charge)}{sign})" if abs(charge) > 1 else sign)


def _describe(mol: Any, pattern: Any) -> Molecule:
    names, atoms, marks = [], [], None
    for atom in map(mol.GetAtomWithIdx, range(mol.GetNumAtoms())):  # GetAtoms is slower
        atom.SetAtomMapNum(0)
        symbol, hydrogens, charge = atom.GetSymbol(), atom.GetTotalNumHs(), atom.GetFormalCharge()
        names.append(sys.intern(_written(symbol, hydrogens, charge)))
        counts = _ELEMENT_COLUMNS.get(symbol, len(ELEMENTS)), atom.GetDegree(), hydrogens
        atoms.append((*counts, atom.GetIsAromatic(), atom.IsInRing(), charge))
    if pattern is not None:
        marks = np.zeros(len(names), bool)
        marks[
            [x for match in mol.GetSubstructMatches(pattern, maxMatches=10**5) for x in match]
        ] = 1
    smiles, structure = Chem.MolToSmiles(mol), Chem.MolToSmiles(mol, isomericSmiles=False)
    # Molecules without rings have no scaffold in common, so each stands for itself.
    core = Chem.MurckoDecompose(mol)
    core.UpdatePropertyCache(strict=False)
    scaffold = Chem.MolToSmiles(core, isomericSmiles=False) or structure
    rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
    points = mol.GetConformer().GetPositions()[:, :2].round(2).astype(np.float32)
    Chem.Kekulize(mol)
    bonds = sorted(
        (*sorted((x.GetBeginAtomIdx(), x.GetEndAtomIdx())), min(x.GetBondTypeAsDouble(), 3) or 1)
        for x in map(mol.GetBondWithIdx, range(mol.GetNumBonds()))
    )
    arrays = np.array(atoms, np.int16), np.array(bonds, np.int32).reshape(-1, 3)
    return Molecule(smiles, structure, scaffold, names, *arrays, points, marks)


def read_molecule(text: str, pattern: Any = None) -> Molecule | None:
    """From a SMILES or a mol block, with the atoms in its order. None if it is no molecule."""
    with rdBase.BlockLogs():
        try:
            mol = _parse(text)
            fits = mol is not None and 0 < mol.GetNumAtoms() <= limits.ATOMS
            return _describe(mol, pattern) if fits else None
        except (ValueError, RuntimeError):  # RDKit's, for what is chemically impossible
            return None


def _read_batch(texts: Sequence[str], smarts: str | None) -> list[Molecule | None]:
    pattern = read_pattern(smarts) if smarts else None
    found = ((read_molecule(text, pattern), text) for text in texts)
    # The user's own SMILES has the atoms in the order of the nodes.
    return [x._replace(smiles=text) if x and "\n" not in text else x for x, text in found]


def read_molecules(
    texts: Sequence[str], smarts: str | None, report: Callable[[str, float], None]
) -> list[Molecule | None]:
    """Many are read in several processes, since RDKit holds Python's lock."""
    found, starts = _read_batch([], smarts), range(0, len(texts), BATCH)  # checks the pattern
    workers = min(cpu_count(), MOST_WORKERS, len(starts) // BATCHES_A_WORKER) or 1
    jobs = (delayed(_read_batch)(texts[start : start + BATCH], smarts) for start in starts)
    for batch in Parallel(workers, return_as="generator", batch_size=1)(jobs):
        found += batch
        report("Reading the molecules", len(found) / len(texts))
    return found


def atom_features(molecules: Sequence[Molecule]) -> sparse.csr_array:
    element, degree, hydrogens, aromatic, ring, charge = np.vstack([x.atoms for x in molecules]).T
    columns = [element == x for x in range(len(ELEMENTS) + 1)]
    columns += [degree.clip(max=MOST_NEIGHBOURS) == x for x in range(MOST_NEIGHBOURS + 1)]
    columns += [hydrogens.clip(max=MOST_HYDROGENS) == x for x in range(MOST_HYDROGENS + 1)]
    columns += [aromatic > 0, ring > 0, charge > 0, charge < 0]
    return sparse.csr_array(np.stack(columns, axis=1), dtype=np.float32)


def collected(
    molecules: Sequence[Molecule], names: Sequence[str], marks_note: str = ""
) -> dict[str, Any]:
    """The arguments of `build_graph` that the structures settle, apart from the features."""
    starts = np.cumsum([0, *(len(x.names) for x in molecules)])
    bonds = np.vstack([x.bonds for x in molecules])
    marks = [x.marks for x in molecules if x.marks is not None]
    duplicates = group_numbers(x.structure for x in molecules)
    firsts = np.unique(duplicates, return_index=True)[1]
    collection = Collection(
        starts=starts,
        names=tuple(names),
        marks=np.concatenate(marks) if marks else None,
        marks_note=marks_note,
        duplicates=duplicates,
        scaffolds=group_numbers(molecules[first].scaffold for first in firsts)[duplicates],
        smiles=tuple(x.smiles for x in molecules),
        points=np.vstack([x.points for x in molecules]),
        bonds=bonds[:, 2].astype(np.int8),
    )
    edges = bonds[:, :2] + starts[:-1].repeat([len(x.bonds) for x in molecules])[:, None]
    atoms = [name for molecule in molecules for name in molecule.names]
    return {"edges": edges, "node_names": atoms, "collection": collection}
