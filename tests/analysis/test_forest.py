"""The forest beside a run on molecules."""

from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from safetensors.numpy import load_file
from sklearn.ensemble import RandomForestClassifier

import supergat
from supergat.analysis import forest
from supergat.analysis.baselines import floors
from supergat.analysis.results.notices import below_floors
from supergat.core.baselines import FOREST
from supergat.core.split import TEST, TRAIN
from supergat.store import runs
from tests.graphs import measured, random_collection


@pytest.fixture(scope="module")
def molecules():
    return supergat.load_dataset("solubility").of_graphs(np.arange(0, 1000, 8)).named("some")


def test_it_is_scikit_learns_forest_on_morgan_counts_and_is_fitted_once(molecules, monkeypatch):
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    parsed = map(Chem.MolFromSmiles, molecules.graphs.smiles)
    x = np.stack([generator.GetCountFingerprintAsNumPy(molecule) for molecule in parsed])
    labels, split = molecules.task.labels, molecules.task.split
    theirs = RandomForestClassifier(200, random_state=0).fit(
        x[split == TRAIN], labels[split == TRAIN]
    )
    assert floors(molecules)[FOREST] == theirs.score(x[split == TEST], labels[split == TEST])

    forest._fitted.clear()
    monkeypatch.setattr(forest, "fit", None)
    run = supergat.compare(molecules, seeds=1, epochs=2)
    score = floors(molecules)[FOREST]
    assert floors(run.graph)[FOREST] == score
    runs.delete_run(run.id)
    forest._fitted.clear()
    assert forest.kept_outputs(molecules) is None


def test_a_notice_says_when_it_wins():
    run = supergat.open_run("example-drugs")
    score = floors(run.graph)[FOREST]
    notice = below_floors(run, {run.models[0]: score - 0.01, run.models[1]: score})
    assert notice == f"GAT is below a random forest on Morgan fingerprints ({score:.1%})."


def test_no_test_label_reaches_it_and_another_split_gets_its_own(molecules):
    graph = measured(molecules)
    moved = graph.measurements + 9 * (graph.split != TRAIN)
    assert np.array_equal(forest.fit(graph), forest.fit(replace(graph, measurements=moved)))
    swapped = graph.with_split(np.choose(graph.split, [0, 1, 3, 2]), "")
    assert floors(graph)[FOREST] != floors(swapped)[FOREST] < next(iter(floors(swapped).values()))


def test_a_page_does_not_wait_for_it_and_other_graphs_have_none(molecules):
    assert FOREST not in floors(random_collection())
    with forest.without_waiting():
        assert FOREST not in floors(molecules)
        forest.fitted_outputs(molecules)
        assert FOREST in floors(molecules)


@pytest.mark.parametrize("example", runs.EXAMPLES)
def test_the_examples_forests_ship_and_are_current(example):
    graph = supergat.open_run(example).graph
    assert forest.has_forest(graph) == (forest.SHIPPED / forest.file_name(graph)).exists()
    if forest.has_forest(graph):
        shipped = load_file(forest.SHIPPED / forest.file_name(graph))["outputs"]
        assert graph.task.score(shipped) == pytest.approx(graph.task.score(forest.fit(graph)), 0.03)
