"""The splits of collections, and the shipped molecules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from supergat.analysis import structure
from supergat.core.errors import DataError
from supergat.core.split import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.catalogue import load_dataset
from supergat.data.splits import apply_split, grouped_split
from supergat.present.charts.of_dataset import sizes_and_classes
from supergat.runs.presets import make_spec
from tests.imports import node_table, read

PARTS = {TRAIN, VALIDATION, TEST}
CORES = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "C1CC1", "c1ccoc1", "C1CCNC1"]
SIDE_CHAINS = {"C": "C", "[CH3]": "C", "O": "O", "C[C@H](N)": "CC(N)", "C[C@@H](N)": "CC(N)"}


def together(keys, split):
    used = [(key, part) for key, part in zip(keys, split, strict=True) if part != UNUSED]
    return len(set(used)) == len(dict(used))


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(0, 25)), min_size=1), st.integers(0, 99))
def test_a_grouped_split_uses_each_labelled_graph_and_parts_no_group(rows, seed):
    labels, groups = np.array(rows).T
    split = grouped_split(labels, groups, seed)
    assert together(groups, split) and np.array_equal(split == UNUSED, labels < 0)
    assert np.array_equal(split, grouped_split(labels, groups, seed))


def test_a_grouped_split_is_stratified():
    labels = np.repeat([0, 1], [900, 100])
    split = grouped_split(labels, np.arange(1000) % 950, seed=3)
    counts = [np.bincount(labels[split == part]) for part in (TRAIN, VALIDATION, TEST)]
    np.testing.assert_allclose(counts, [[720, 80], [90, 10], [90, 10]], atol=2)


@given(
    st.lists(st.tuples(st.sampled_from([*SIDE_CHAINS]), st.sampled_from(CORES)), min_size=8),
    st.sampled_from(["stored", "random", "scaffold"]),
    st.booleans(),
    st.randoms(use_true_random=False),
)
def test_no_split_parts_duplicates_or_leaves_a_part_empty(rows, kind, own, random):
    columns = {"smiles": map("".join, rows), "class": ("ab" * len(rows))[: len(rows)]}
    if own:
        columns["split"] = ["train", *random.choices(["train", "val", "test"], k=len(rows) - 1)]
    try:
        graph = read(node_table(**columns))
        number = 0 if kind == "stored" else random.randrange(9)
        split = apply_split(graph, make_spec(graph, split=kind, split_number=number)).task.split
    except DataError as error:
        assert "has no labelled" in str(error) or "none to test on" in str(error)
        return
    assert set(split) == PARTS
    assert together([(SIDE_CHAINS[chain], core) for chain, core in rows], split)
    assert kind != "scaffold" or together([core for _, core in rows], split)


@pytest.mark.parametrize(
    ("name", "classes", "parts"),
    [("drugs", [985, 502], [30, 100, 874]), ("solubility", [519, 517, 246], [1024, 129, 129])],
)
def test_the_shipped_molecules_are_their_smiles(name, classes, parts):
    graph = load_dataset(name)
    graphs, task, facts = graph.graphs, graph.task, structure.facts(graph)
    assert structure.class_counts(graph)["nodes"].tolist() == classes
    assert [facts[x] for x in ("train", "validation", "test")] == parts
    mols = list(map(Chem.MolFromSmiles, graphs.smiles))
    assert graphs.sizes.tolist() == [x.GetNumAtoms() for x in mols]
    assert graph.num_edges == sum(x.GetNumBonds() for x in mols)
    assert together([Chem.MolToSmiles(x, isomericSmiles=False) for x in mols], task.split)
    split = apply_split(graph, make_spec(graph, split="scaffold")).task.split
    scaffolds = [MurckoScaffoldSmiles(mol=x) or number for number, x in enumerate(mols)]
    assert together(scaffolds, split) and set(split) >= PARTS
    chart = sizes_and_classes(graph)
    assert graph.credit in chart.caption and "node" not in chart.caption + chart.title


@pytest.mark.parametrize("name", ["solubility", "log-solubility"])
def test_large_scaffolds_train_and_the_seed_shuffles_the_rest(name):
    graph = load_dataset(name)
    scaffolds = graph.graphs.scaffolds
    sizes = np.bincount(scaffolds)[scaffolds]
    assert sizes.max() > 129
    tested = []
    for seed in range(3):
        drawn = apply_split(graph, make_spec(graph, split="scaffold", split_number=seed))
        split = drawn.task.split
        assert np.bincount(split).tolist() == [0, 1024, 129, 129]
        assert together(scaffolds, split)
        assert (split[sizes > 12] == TRAIN).all()
        assert "without rings" in drawn.split_note
        tested.append(split == TEST)
    assert (tested[0] & tested[1]).sum() < 129 / 2
    assert not np.all(tested, axis=0)[sizes > 5].any()


def test_log_solubility_holds_the_values_behind_the_classes_of_solubility():
    classed = load_dataset("solubility")
    measured = load_dataset("log-solubility")
    assert measured.graphs.smiles == classed.graphs.smiles
    assert np.array_equal(measured.split, classed.split)
    classes = np.digitize(measured.task.labels, [-3, -1], right=True)
    assert np.array_equal(classes, classed.task.labels)
    assert measured.task.labels[measured.graphs.names.index("n-pentane")] == -3.18
    assert make_spec("log-solubility").metric == "rmse"


def test_the_marks_and_classes_of_drugs_are_the_amides():
    graph, amide = load_dataset("drugs"), Chem.MolFromSmarts("[CX3](=O)[NX3]")
    for number, smiles in enumerate(graph.graphs.smiles):
        atoms = {
            x for match in Chem.MolFromSmiles(smiles).GetSubstructMatches(amide) for x in match
        }
        assert set(np.flatnonzero(graph.marks[graph.graphs.nodes_of(number)])) == atoms
        assert graph.class_name(graph.task.labels[number]) == ("amide" if atoms else "no amide")
    assert {"aspirin", "paracetamol"} <= {*np.array(graph.graphs.names)[graph.task.split == TEST]}
