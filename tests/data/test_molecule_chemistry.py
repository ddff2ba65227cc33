"""Salts, the order of atoms, SMARTS patterns and the limit on atoms."""

import random

import numpy as np
import pytest
from rdkit import Chem

from supergat.core import limits
from supergat.core.errors import DataError, SpecError
from supergat.data import molecules
from supergat.data.smarts import read_pattern
from supergat.data.splits import apply_split
from supergat.runs.presets import make_spec
from tests.data.test_import_molecules import TABLE, TEXT
from tests.data.test_import_roles import ACTIVE, FOLDER, NAMES, SMILES
from tests.imports import lines, read


@pytest.mark.parametrize("kind", ["stored", "random", "scaffold"])
def test_a_salt_stays_in_the_part_of_its_parent(kind):
    graph = read(FOLDER / "salts.csv")
    split = apply_split(graph, make_spec(graph, split=kind)).task.split
    part_of = dict(zip(graph.graphs.smiles, split, strict=True))
    salts = [smiles for smiles in part_of if smiles.endswith(".Cl")]
    assert len(salts) == 20
    assert all(part_of[salt] == part_of[salt.removesuffix(".Cl")] for salt in salts)


@pytest.mark.parametrize(
    ("form", "parent"),
    [
        ("CC[NH3+].[Cl-]", "CCN"),
        ("Cc1ccc(cc1)S(=O)(=O)O.NCC", "CCN"),
        ("O.CCN.CCN.OS(=O)(=O)O", "CCN"),
        ("[Na+].[O-]C(=O)c1ccccc1", "OC(=O)c1ccccc1"),
        ("c1cc[nH+]cc1", "c1ccncc1"),
    ],
)
def test_salts_and_ions_have_their_parents_structure_and_scaffold(form, parent):
    salt, plain = molecules.read_molecule(form), molecules.read_molecule(parent)
    assert (salt.parent, salt.scaffold) == (plain.parent, plain.scaffold)
    assert len(salt.names) == Chem.MolFromSmiles(form).GetNumAtoms()


@pytest.mark.parametrize("seed", range(3))
def test_a_mol_blocks_atoms_are_numbered_as_in_its_stored_smiles(seed):
    for smiles in [*TABLE.smiles, "C[C@H](N)C(=O)O.Cl"]:
        mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
        order = random.Random(seed).sample(range(mol.GetNumAtoms()), mol.GetNumAtoms())
        molecule = molecules.read_molecule(Chem.MolToMolBlock(Chem.RenumberAtoms(mol, order)))
        stored = Chem.MolFromSmiles(molecule.smiles)
        assert Chem.MolToSmiles(stored) == Chem.CanonSmiles(smiles)
        elements = [molecules.ELEMENTS[row[0]] for row in molecule.atoms]
        assert elements == [atom.GetSymbol() for atom in stored.GetAtoms()]
        bonds = np.argwhere(np.triu(Chem.GetAdjacencyMatrix(stored)))
        assert molecule.bonds[:, :2].tolist() == bonds.tolist()


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize("ending", [" |&1:1|", " |o1:1,$;;R;$|"])
def test_a_cxsmiles_ending_belongs_to_its_molecule(separator, ending):
    smiles = [f"C[C@H](F){rest}{ending if n % 3 else ''}" for n, rest in enumerate(SMILES)]
    names = [name.replace(" ", "-") for name in NAMES]
    graph = read(("m.smi", lines(*zip(smiles, names, ACTIVE, strict=True), separator=separator)))
    assert graph.graphs.smiles == tuple(smiles) and graph.graphs.names == tuple(names)
    assert graph.task.labels.tolist() == ACTIVE


@pytest.mark.parametrize(
    ("smarts", "cause"),
    [
        *((x, "hydrogen") for x in ["[#1,#6]C=O", "[C,H]O", "[$(C([#6,#1])=O)]", "[$([H]O),N]"]),
        *((x, "stereochemistry") for x in ["C[C@H](N)C=O", "C/C=C\\C", "[$([C@@H](C)(N)C=O)]"]),
    ],
)
def test_a_pattern_that_would_mark_the_wrong_atoms_is_refused(smarts, cause):
    with pytest.raises(DataError, match=cause):
        read(TEXT, marks=smarts)


@pytest.mark.parametrize(
    ("smarts", "marked"),
    [
        ("[H]O", [0]),
        ("[N;H,H2]", [4]),
        ("[$(C@C)]", [5, 6, 7]),
        ("[!#1]=O", [2, 3]),
        ("[CX3;H1,$(C[#6])]=O", [2, 3]),
    ],
)
def test_counted_hydrogens_and_ring_bonds_are_matched(smarts, marked):
    molecule = molecules.read_molecule("OCC(=O)NC1CC1", read_pattern(smarts))
    assert np.flatnonzero(molecule.marks).tolist() == marked


def test_too_many_atoms_are_refused_before_any_molecule_is_read(monkeypatch):
    monkeypatch.setattr(limits, "NODES_IN_GRAPHS", 77)
    assert read(TEXT).num_nodes == 77
    monkeypatch.setattr(molecules, "read_molecules", None)
    with pytest.raises(SpecError, match="81 atoms is past the limit of 77"):
        read(TEXT + "more,[H]C([2H])(Cl)[Hg],other,1\n")
