"""Applying a run's models to new examples."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from scipy.special import softmax
from torch_geometric.data import Data

import supergat
from supergat.analysis.snapshot import snapshot_of
from supergat.core import limits
from supergat.core.errors import DataError, SpecError
from supergat.core.split import TRAIN
from supergat.data import molecules
from supergat.data.catalogue import load_dataset
from tests.data.people import people
from tests.imports import lines, read

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures"
EDGES, PEOPLE = people()
SOLUBILITY = load_dataset("log-solubility")
MOLECULES = pd.DataFrame(
    {
        "name": SOLUBILITY.graphs.names,
        "smiles": SOLUBILITY.graphs.smiles,
        "logS": SOLUBILITY.task.labels,
        "class": np.where(SOLUBILITY.task.labels > -3, "soluble", "=insoluble"),
    }
)[::25].reset_index(drop=True)


def trained(graph, **settings):
    return supergat.compare(graph, **{"seeds": 2, "epochs": 8, "save": False, **settings})


@cache
def on_molecules(measurement=None):
    return trained(read(MOLECULES, measurement=measurement))


@cache
def on_people(measurement=None):
    files = EDGES.to_csv(index=False), PEOPLE.to_csv(index=False)
    return trained(read(*files, measurement=measurement))


def own_outputs(run, model):
    replicas = run.replicas_of(run.model(model))
    return np.array([snapshot_of(run.graph, replica).logits for replica in replicas], float)


def assert_gives_its_own_predictions(run, table):
    graph = run.graph
    assert list(table.model.unique()) == [model.name for model in run.models]
    for model, rows in table.groupby("model"):
        assert rows.error.isna().all()
        if graph.measurements is not None:
            stored = np.array([each.predictions for each in run.replicas_of(run.model(model))])
            np.testing.assert_allclose(rows.prediction, stored.mean(0), atol=1e-4)
            np.testing.assert_allclose(rows.spread, stored.std(0, ddof=1), atol=1e-4)
            continue
        by_seed = softmax(own_outputs(run, model), axis=2)
        columns = [f"p_{name}" for name in graph.class_names]
        np.testing.assert_allclose(rows[columns], by_seed.mean(0), atol=1e-5)
        best = by_seed.mean(0).argmax(1)
        assert rows.prediction.tolist() == [graph.class_names[label] for label in best]
        spreads = by_seed.std(0, ddof=1)[np.arange(len(best)), best]
        np.testing.assert_allclose(rows.spread, spreads, atol=1e-5)


@pytest.mark.parametrize("measurement", [None, "logS"])
def test_a_runs_own_molecules_get_its_own_predictions(measurement, monkeypatch):
    monkeypatch.setattr(molecules, "BATCH", 20)
    run = on_molecules(measurement)
    for data in (MOLECULES[["name", "smiles"]], list(MOLECULES.smiles), run.graph, run.to_pyg()):
        assert_gives_its_own_predictions(run, supergat.predict(run, data))
    assert supergat.predict(run, MOLECULES, model="gat").name.tolist() == list(MOLECULES.name)


@pytest.mark.parametrize("measurement", [None, "age"])
def test_a_runs_own_nodes_get_its_own_predictions(measurement):
    run = on_people(measurement)
    table = supergat.predict(run, EDGES, PEOPLE.drop(columns=measurement or "class"))
    assert_gives_its_own_predictions(run, table)
    assert table.node.tolist() == list(PEOPLE.id) * 2
    assert table.name.tolist() == list(PEOPLE.name) * 2
    assert_gives_its_own_predictions(run, supergat.predict(run, run.to_pyg()))


def test_one_seed_gives_its_stored_classes_and_no_spread():
    run = trained("karate", seeds=1, models="gat,gcn")
    for model, rows in supergat.predict(run, run.graph).groupby("model"):
        stored = run.replica(run.model(model), 0).predictions
        assert rows.prediction.tolist() == [run.graph.class_names[label] for label in stored]
        assert rows.spread.isna().all()


def test_an_answer_depends_on_no_order_and_on_no_unconnected_row():
    run = on_people()
    expected = supergat.predict(run, EDGES, PEOPLE, model="gat").set_index("node")
    strangers = PEOPLE[:2].assign(id=["q0", "q1"], age=[900, "old"], town="lima", motto="new words")
    table = pd.concat([PEOPLE, strangers]).sample(frac=1, random_state=0).iloc[:, ::-1]
    table = table.rename(columns={"age": "AGE"})
    with pytest.warns(UserWarning, match=r"2 value\(s\) in town are unseen .*'lima'"):
        answers = supergat.predict(run, EDGES[::-1], table, model="gat").set_index("node")
    assert answers.index.tolist() == list(table.id)
    np.testing.assert_allclose(answers.p_red[expected.index], expected.p_red, atol=1e-6)
    assert answers.error.dropna().to_dict() == {"q1": "'old' in age is not a plain number."}
    assert answers.loc["q1", ["prediction", "spread", "p_red"]].isna().all()
    assert answers.loc["q0", "prediction"] in ("red", "blue")


def test_a_missing_column_is_named():
    with pytest.raises(DataError, match=r"lacks 2 column.*'age', 'motto'"):
        supergat.predict(on_people(), EDGES, PEOPLE.drop(columns=["age", "motto"]))


def test_columns_that_the_import_was_told_of_are_known_again():
    edges = EDGES.assign(boss=np.roll(PEOPLE.id, 7)).set_axis(["a", "b", "c"], axis=1)
    files = edges.to_csv(index=False), PEOPLE.to_csv(index=False)
    run = trained(read(*files, source="a", target="c"))
    assert_gives_its_own_predictions(run, supergat.predict(run, edges, PEOPLE))


def test_every_row_has_a_row_and_a_bad_one_has_its_error():
    run = on_molecules("logS")
    given = ["CCO", "C1CC", None, " CCO\n", "No data", "C" * 1001]
    for data in (given, pd.Series(given), pd.DataFrame({"smiles": given})):
        with pytest.warns(UserWarning, match="no prediction for 4 of the 6 molecules"):
            table = supergat.predict(run, data, model="gat")
        assert table.name.tolist() == [(text or "").strip() for text in given]
        assert table.error.notna().tolist() == [False, True, True, False, True, True]
        assert table.prediction.isna().equals(table.error.notna())
        assert table.prediction[0] == pytest.approx(table.prediction[3])
    assert supergat.predict(run, ["what"]).error.notna().all()


def test_the_nearest_molecule_is_rdkits_among_those_that_trained():
    run = on_molecules()
    graphs = run.graph.graphs
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)

    def bits(smiles):
        return generator.GetFingerprint(Chem.MolFromSmiles(smiles))

    training = {graphs.names[n]: bits(graphs.smiles[n]) for n in run.graph.task.examples_in(TRAIN)}
    table = supergat.predict(run, [*MOLECULES.smiles, "[He]"], model="gat")
    for row in table.itertuples():
        similarities = DataStructs.BulkTanimotoSimilarity(bits(row.smiles), [*training.values()])
        assert row.similarity == pytest.approx(max(similarities))
        assert similarities[[*training].index(row.nearest)] == max(similarities)
    trained_on = table[:-1][run.graph.task.split == TRAIN]
    assert trained_on.nearest_smiles.equals(trained_on.smiles)


def paths():
    random = np.random.default_rng(0)
    graphs = []
    for size in range(3, 27):
        x = torch.tensor(random.normal(9, 4, (size, 3)), dtype=torch.float32)
        ends = torch.stack([torch.arange(size - 1), torch.arange(1, size)])
        parts = {"x": x, "y": x[:, 0].mean(), "smiles": "C" * size}
        graphs.append(Data(edge_index=ends, num_nodes=size, **parts))
    return graphs


def test_graphs_with_their_own_features_are_scaled_as_in_training():
    graphs = paths()
    run = trained(graphs)
    table = supergat.predict(run, graphs)
    assert_gives_its_own_predictions(run, table)
    narrow = Data(x=graphs[0].x[:, :2], edge_index=graphs[0].edge_index)
    few = supergat.predict(run, [narrow, graphs[5]], model="gat")
    assert "needs an x of shape (3, 3)" in few.error[0]
    assert few.prediction[1] == pytest.approx(table.prediction[5], abs=1e-4)
    with pytest.raises(DataError, match="not made from SMILES here"):
        supergat.predict(run, ["CCC"])


def tu_folder(folder, node_labels, classes=None):
    """Graphs of two nodes each."""
    nodes = len(node_labels)
    files = {
        "A": lines(*((node, node + 1) for node in range(1, nodes, 2))),
        "graph_indicator": lines(*(str(node // 2 + 1) for node in range(nodes))),
        "node_labels": lines(*map(str, node_labels)),
    }
    if classes:
        files["graph_labels"] = lines(*classes)
    folder.mkdir()
    for part, text in files.items():
        (folder / f"T_{part}.txt").write_text(text)
    return folder


def test_a_tu_dataset_with_other_node_labels_keeps_the_trained_columns(tmp_path):
    labels = [label for first in range(6) for second in range(first) for label in (first, second)]
    run = trained(read(tu_folder(tmp_path / "old", labels, "011" * 5)))
    expected = softmax(own_outputs(run, "gat"), axis=2).mean(0)[-1]
    with pytest.warns(UserWarning, match=r"1 node label\(s\) are unseen .*= 9"):
        table = supergat.predict(run, tu_folder(tmp_path / "new", [5, 4, 9, 4]), model="gat")
    np.testing.assert_allclose(table.filter(like="p_").iloc[0], expected, atol=1e-6)


def test_what_cannot_work_says_why(monkeypatch):
    run = on_people()
    old = replace(run, graph=replace(run.graph, encoder=None))
    with pytest.raises(DataError, match=r"no stored encoder.* Import its files again"):
        supergat.predict(old, EDGES, PEOPLE)
    bare = trained(read(EDGES.to_csv(index=False), PEOPLE[["id", "class"]].to_csv(index=False)))
    with pytest.raises(DataError, match="cannot describe a new node"):
        supergat.predict(bare, EDGES, PEOPLE)
    with pytest.raises(DataError, match="nodes of one graph"):
        supergat.predict(run, MOLECULES)
    with pytest.raises(DataError, match="nodes of one graph"):
        supergat.predict(run, ["CCO"])
    with pytest.raises(DataError, match="predict for nodes"):
        supergat.predict(run, SOLUBILITY)
    with pytest.raises(DataError, match="no column of SMILES"):
        supergat.predict(on_molecules(), EDGES)
    recorded = supergat.open_run(FIXTURES / "format-2-recorded" / "run.supergat")
    with pytest.raises(SpecError, match="stores no weights of your own models"):
        supergat.predict(recorded, recorded.graph, model=recorded.own_models[0].name)
    monkeypatch.setattr(limits, "GRAPHS", 10)
    for data in (MOLECULES, list(MOLECULES.smiles)):
        with pytest.raises(SpecError, match="past the limit of 10"):
            supergat.predict(on_molecules(), data)


def test_the_command_keeps_names_as_text_and_never_overwrites_its_input(command, tmp_path):
    supergat.export_run(on_molecules(), "bundle", tmp_path / "run.supergat")
    (tmp_path / "new.csv").write_text("name,smiles\n=1+1,CCO\n007,C1CC\n")
    arguments = "predict", tmp_path / "run.supergat", tmp_path / "new.csv", "--out"
    result = command(*arguments, tmp_path / "out.csv")
    assert "no prediction for 1 of the 2 molecules" in result.err
    table = pd.read_csv(tmp_path / "out.csv", dtype={"name": str})
    assert table.name.tolist() == ["'=1+1", "007"] * 2
    expected = supergat.predict(on_molecules(), "CCO").p_soluble
    np.testing.assert_allclose(table.p_soluble[::2], expected)
    assert "also an input" in command(*arguments, tmp_path / "new.csv").err


def test_a_run_file_predicts_in_another_store_without_torch(tmp_path, monkeypatch):
    run = on_people("age")
    supergat.export_run(run, "bundle", tmp_path / "run.supergat")
    EDGES.to_csv(tmp_path / "edges.csv", index=False)
    PEOPLE.to_csv(tmp_path / "nodes.csv", index=False)
    monkeypatch.setenv("SUPERGAT_HOME", str(tmp_path / "elsewhere"))
    code = (
        "import sys; from supergat.cli import app; app(standalone_mode=False); "
        "assert 'torch' not in sys.modules"
    )
    files = {name: tmp_path / f"{name}.csv" for name in ("edges", "nodes", "out")}
    arguments = tmp_path / "run.supergat", files["edges"], "--nodes", files["nodes"]
    command = [sys.executable, "-c", code, "predict", *arguments, "--out", files["out"]]
    subprocess.run(command, check=True)
    assert_gives_its_own_predictions(run, pd.read_csv(files["out"]))
