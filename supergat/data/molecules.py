"""Molecules as graphs of atoms. Importing this loads RDKit, so others do that only at need."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor
from rdkit.Chem.MolStandardize import rdMolStandardize
from rdkit.Chem.SaltRemover import SaltRemover
from scipy import sparse

from supergat.core import limits
from supergat.core.collection import Collection
from supergat.data.smarts import read_pattern
from supergat.data.splits import group_numbers

# Fixed, so that all sets of molecules have the same columns. One more column is for the others.
ELEMENTS = ("C", "N", "O", "S", "F", "Cl", "Br", "I", "P", "B", "Si", "Se", "Na", "K")
# An atom with more counts as having so many.
MOST_NEIGHBOURS = 5
MOST_HYDROGENS = 4
BATCH = 250
BATCHES_A_WORKER = 8  # at least, since a worker takes a second to start
MOST_WORKERS = 8
_ELEMENT_COLUMNS = {symbol: column for column, symbol in enumerate(ELEMENTS)}
T = TypeVar("T")


class Molecule(NamedTuple):
    """What is kept of one molecule."""

    smiles: str  # with the atoms in the order of the arrays
    parent: str  # the canonical SMILES without counter-ions, charges or stereochemistry
    scaffold: str  # of the parent
    names: list[str]  # [atom]
    atoms: np.ndarray  # [atom, 6]: element, degree, hydrogens, aromatic, in a ring, charge
    bonds: np.ndarray  # [bond, 3]: the lower atom, the higher and the order, sorted
    points: np.ndarray  # [atom, 2]
    marks: np.ndarray | None  # [atom]


def _without_hydrogens(mol: Any) -> Any:
    """Turn hydrogens into counts, except isotopes and those that stand alone."""
    if mol is None or mol.GetNumAtoms() == mol.GetNumHeavyAtoms():
        return mol
    which: Any = Chem.RemoveHsParameters()
    which.removeDefiningBondStereo = True
    return Chem.RemoveHs(mol, which)


def _parse_smiles(text: str) -> Any:
    # RDKit would read up to a space or a foreign letter, so that "No data" is a molecule.
    without_extension = text.partition(" |")[0]
    if not text.isascii() or len(without_extension.split()) != 1:
        return None
    return _without_hydrogens(Chem.MolFromSmiles(text))


def is_smiles(text: str) -> bool:
    """Return whether RDKit reads the text as a molecule."""
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(text) is not None


def _block_as_smiles(block: str) -> str:
    """Write a mol block as a SMILES, as near to its order of atoms as a SMILES can be."""
    mol = _without_hydrogens(Chem.MolFromMolBlock(block, strictParsing=False))
    if mol is None or mol.GetNumAtoms() > limits.ATOMS:
        return ""
    return Chem.MolToSmiles(mol, canonical=False)


def _atom_name(symbol: str, hydrogens: int, charge: int) -> str:
    """Write an atom as chemists do: CH3, OH, N+ or Ca(2+)."""
    name = symbol
    if hydrogens:
        name += "H"
    if hydrogens > 1:
        name += str(hydrogens)
    if not charge:
        return name
    sign = "+" if charge > 0 else "-"
    if abs(charge) == 1:
        return name + sign
    return f"{name}({abs(charge)}{sign})"


def _read_atoms(mol: Any) -> tuple[list[str], np.ndarray]:
    """Return the atoms' names and their rows of `Molecule.atoms`, and clear their map numbers."""
    names = []
    rows = []
    for atom in map(mol.GetAtomWithIdx, range(mol.GetNumAtoms())):  # GetAtoms is slower
        atom.SetAtomMapNum(0)
        symbol = atom.GetSymbol()
        hydrogens = atom.GetTotalNumHs()
        charge = atom.GetFormalCharge()
        element = _ELEMENT_COLUMNS.get(symbol, len(ELEMENTS))
        names.append(sys.intern(_atom_name(symbol, hydrogens, charge)))
        rows.append(
            (element, atom.GetDegree(), hydrogens, atom.GetIsAromatic(), atom.IsInRing(), charge)
        )
    return names, np.array(rows, np.int16)


def _read_bonds(mol: Any) -> np.ndarray:
    """Return the rows of `Molecule.bonds`, with aromatic bonds as single and double ones."""
    Chem.Kekulize(mol)
    rows = []
    for bond in map(mol.GetBondWithIdx, range(mol.GetNumBonds())):
        low, high = sorted((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()))
        order = min(bond.GetBondTypeAsDouble(), 3) or 1  # RDKit gives 0 for an unspecified one
        rows.append((low, high, order))
    return np.array(sorted(rows), np.int32).reshape(-1, 3)


def _matching_atoms(mol: Any, pattern: Any) -> np.ndarray:
    marks = np.zeros(mol.GetNumAtoms(), bool)
    for match in mol.GetSubstructMatches(pattern, maxMatches=10**5):
        marks[list(match)] = True
    return marks


@cache
def _salt_remover() -> Any:
    return SaltRemover()


def _parent(mol: Any, in_pieces: bool, charged: bool) -> Any:
    """Return the compound that a salt or an ion is a form of."""
    if in_pieces:
        # The usual counter-ions go first, since a tosylate may be larger than its amine.
        mol = _salt_remover().StripMol(mol, dontRemoveEverything=True)
        mol = rdMolStandardize.LargestFragmentChooser(preferOrganic=True).choose(mol)
        Chem.FastFindRings(mol)
    if charged:
        return rdMolStandardize.Uncharger().uncharge(mol)
    return mol


def _scaffold(mol: Any) -> str:
    core = Chem.MurckoDecompose(mol)
    core.UpdatePropertyCache(strict=False)
    return Chem.MolToSmiles(core, isomericSmiles=False)


def _describe(mol: Any, smiles: str, pattern: Any) -> Molecule:
    """Take from RDKit's molecule all that is kept of it."""
    names, atoms = _read_atoms(mol)
    marks = None if pattern is None else _matching_atoms(mol, pattern)
    parent = _parent(mol, in_pieces="." in smiles, charged=bool(atoms[:, -1].any()))
    parent_smiles = Chem.MolToSmiles(parent, isomericSmiles=False)
    # Molecules without rings have no scaffold in common, so each stands for itself.
    scaffold = _scaffold(parent) or parent_smiles
    rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
    points = mol.GetConformer().GetPositions()[:, :2].round(2).astype(np.float32)
    return Molecule(smiles, parent_smiles, scaffold, names, atoms, _read_bonds(mol), points, marks)


def _describe_barely(mol: Any, smiles: str) -> Molecule:
    """Take from RDKit's molecule only what a model reads."""
    names, atoms = _read_atoms(mol)
    points = np.zeros((len(names), 2), np.float32)
    return Molecule(smiles, "", "", names, atoms, _read_bonds(mol), points, None)


def read_molecule(text: str, pattern: Any = None, bare: bool = False) -> Molecule | None:
    """Read a SMILES or a mol block, and mark the atoms that match a pattern from `read_pattern`.

    A `bare` one has no parent, scaffold or coordinates, which take most of the time.

    Returns:
        The molecule, with its atoms in the order of its SMILES, or None if the text is no molecule.
    """
    with rdBase.BlockLogs():
        try:
            smiles = _block_as_smiles(text) if "\n" in text else text
            mol = _parse_smiles(smiles)
            if mol is None or not 0 < mol.GetNumAtoms() <= limits.ATOMS:
                return None
            return _describe_barely(mol, smiles) if bare else _describe(mol, smiles, pattern)
        except (ValueError, RuntimeError):  # RDKit's, for what is chemically impossible
            return None


def _read_batch(texts: Sequence[str], smarts: str | None) -> list[Molecule | None]:
    pattern = read_pattern(smarts) if smarts else None
    return [read_molecule(text, pattern) for text in texts]


def in_batches(
    work: Callable[..., T], texts: Sequence[str], *arguments: Any
) -> Iterator[tuple[T, float]]:
    """Yield `work(batch, *arguments)` for each batch of texts in order, with the share done."""
    batch_starts = range(0, len(texts), BATCH)
    # Workers are processes, since RDKit holds Python's lock.
    workers = max(min(cpu_count(), MOST_WORKERS, len(batch_starts) // BATCHES_A_WORKER), 1)
    jobs = (delayed(work)(texts[start : start + BATCH], *arguments) for start in batch_starts)
    results = Parallel(workers, return_as="generator", batch_size=1)(jobs)
    for done, result in enumerate(results, 1):
        yield result, done / len(batch_starts)


def read_molecules(
    texts: Sequence[str], smarts: str | None, report: Callable[[str, float], None]
) -> list[Molecule | None]:
    """Read each text as `read_molecule` does, and `report` the progress."""
    if smarts:
        read_pattern(smarts)  # fail here, and not in every worker
    molecules: list[Molecule | None] = []
    for batch, done in in_batches(_read_batch, texts, smarts):
        molecules += batch
        report("Reading the molecules", done)
    return molecules


def atom_features(molecules: Sequence[Molecule]) -> sparse.csr_array:
    """Return the 30 features of each atom of each molecule."""
    atoms = np.vstack([molecule.atoms for molecule in molecules])
    element, degree, hydrogens, aromatic, ring, charge = atoms.T
    degree = degree.clip(max=MOST_NEIGHBOURS)
    hydrogens = hydrogens.clip(max=MOST_HYDROGENS)
    columns = [element == column for column in range(len(ELEMENTS) + 1)]
    columns += [degree == count for count in range(MOST_NEIGHBOURS + 1)]
    columns += [hydrogens == count for count in range(MOST_HYDROGENS + 1)]
    columns += [aromatic > 0, ring > 0, charge > 0, charge < 0]
    return sparse.csr_array(np.stack(columns, axis=1), dtype=np.float32)


def collected(
    molecules: Sequence[Molecule], names: Sequence[str], marks_note: str = ""
) -> dict[str, Any]:
    """Return the arguments of `build_graph` that the structures settle, apart from the features."""
    starts = np.cumsum([0, *(len(molecule.names) for molecule in molecules)])
    bonds = np.vstack([molecule.bonds for molecule in molecules])
    marks = [molecule.marks for molecule in molecules if molecule.marks is not None]
    duplicates = group_numbers(molecule.parent for molecule in molecules)
    _, firsts = np.unique(duplicates, return_index=True)
    collection = Collection(
        starts=starts,
        names=tuple(names),
        marks=np.concatenate(marks) if marks else None,
        marks_note=marks_note,
        duplicates=duplicates,
        scaffolds=group_numbers(molecules[first].scaffold for first in firsts)[duplicates],
        smiles=tuple(molecule.smiles for molecule in molecules),
        points=np.vstack([molecule.points for molecule in molecules]),
        bonds=bonds[:, 2].astype(np.int8),
    )
    first_atoms = starts[:-1].repeat([len(molecule.bonds) for molecule in molecules])
    edges = bonds[:, :2] + first_atoms[:, None]
    atom_names = [name for molecule in molecules for name in molecule.names]
    return {"edges": edges, "node_names": atom_names, "collection": collection}
