"""Importing a number to predict."""

import io

import networkx as nx
import numpy as np
import pytest
import torch
from rdkit import Chem
from torch_geometric.data import Data

import supergat
from supergat.analysis import preview, structure
from supergat.core.errors import DataError, SpecError
from supergat.core.split import TRAIN
from supergat.data.importing.choices import OpenQuestion
from supergat.data.importing.mapping.collection import collection_from_pyg
from supergat.data.splits import apply_split
from supergat.recording.pyg_graph import graph_from_pyg
from supergat.runs.presets import make_spec
from tests.data.test_import_roles import FOLDER, SMILES
from tests.imports import lines, node_table, notes, read

VALUES = np.random.default_rng(0).normal(50, 9, 24).round(2)
RING = np.array([(node, (node + 1) % 24) for node in range(24)])
EDGES = lines("source,target", *RING)


def ring(y):
    return Data(edge_index=torch.tensor(RING.T), y=torch.tensor(y), num_nodes=24)


def pairs(values):
    edge_index = torch.tensor([[0, 1], [1, 0]])
    return [
        Data(x=torch.tensor([[1.0], [number]]), edge_index=edge_index, y=torch.tensor([value]))
        for number, value in enumerate(values)
    ]


def sdf():
    blocks = (Chem.MolToMolBlock(Chem.MolFromSmiles(smiles)) for smiles in SMILES)
    records = zip(blocks, VALUES, strict=True)
    return "m.sdf", "".join(f"{block}> <logP>\n{value}\n\n$$$$\n" for block, value in records)


def graphml():
    graph = nx.Graph(RING.tolist())
    nx.set_node_attributes(graph, dict(enumerate(VALUES.tolist())), "logP")
    return "g.graphml", "\n".join(nx.generate_graphml(graph))


def npz():
    content = io.BytesIO()
    np.savez(content, edges=RING, node_labels=VALUES)
    return "g.npz", content.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        [node_table(smiles=SMILES, logP=VALUES)],
        [node_table(smiles=SMILES, logP=VALUES).replace(",", ";").replace(".", ",")],
        [sdf()],
        [EDGES, node_table(id=range(24), logP=VALUES)],
        [graphml()],
    ],
)
def test_a_measurement_is_offered_and_then_imported_as_it_is_written(files):
    with pytest.raises(OpenQuestion, match="name its column with measurement=") as asked:
        read(*files)
    assert list(asked.value.measurements) == ["logP"]
    graph = read(*files, measurement="LOGP")
    assert graph.task.labels.tolist() == VALUES.tolist()
    assert graph.measurement_name == "logP"
    assert graph.class_names == ()
    assert graph.scale.mean == pytest.approx(VALUES[graph.task.split == TRAIN].mean())
    assert f"logP, from {VALUES.min():g} to {VALUES.max():g}" in structure.describe(graph)
    assert "class" not in notes(graph) + graph.split_note + preview.check_sentence(graph)


@pytest.mark.parametrize("source", [ring(VALUES.tolist()), pairs(VALUES.tolist()), npz()])
def test_a_y_with_fractions_holds_measurements(source):
    assert read(source).task.labels.tolist() == VALUES.tolist()


def test_whole_numbers_are_classes_unless_the_user_says_otherwise():
    counts = [0.0, 1.0, 2.0] * 8
    for source in (ring(counts), pairs(counts)):
        assert read(source).num_classes == 3
        assert read(source, measurement="y").task.labels.tolist() == counts
    with pytest.raises(DataError, match="Put the numbers in its y"):
        read(ring(counts), measurement="height")


def test_a_recording_has_the_measurements_too():
    values = [np.nan, -0.5, *VALUES[2:].tolist()]
    np.testing.assert_array_equal(graph_from_pyg(ring(values), None, [])[0].task.labels, values)
    recorded = collection_from_pyg("g", pairs(values), recorded=True)
    np.testing.assert_array_equal(recorded.task.labels, values)


def test_several_numbers_for_each_node_are_refused():
    with pytest.raises(DataError, match="Keep one task"):
        read(ring(-np.stack([VALUES, VALUES], axis=1)))


def test_a_limit_is_counted_and_never_read_as_a_number(tmp_path):
    written = [">10000", "<0.1", ">10000", "", "-999", *VALUES[5:]]
    (tmp_path / "m.csv").write_text(node_table(smiles=SMILES, IC50=written))
    with pytest.warns(UserWarning, match=r"3 of the 23 values of IC50 are not plain .*'>10000'"):
        graph = supergat.import_graph("g", tmp_path / "m.csv", measurement="IC50", unlabelled=-999)
    np.testing.assert_array_equal(graph.task.labels, [np.nan] * 5 + VALUES[5:].tolist())
    assert not graph.task.split[:5].any()


def test_a_limit_in_two_cells_is_no_number_either():
    table = node_table(smiles=SMILES, relation=["'>'"] * 4 + ["'='"] * 20, value=VALUES)
    graph = read(table, measurement="value")
    np.testing.assert_array_equal(graph.task.labels, [np.nan] * 4 + VALUES[4:].tolist())
    assert "4 of the 24" in graph.notes[0]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"{value} nM" for value in VALUES], "24 of the 24 values"),
        ([7] * 24, "needs different numbers"),
        ([f'"1,{200 + number}"' for number in range(24)], "thousands separator"),
    ],
)
def test_a_column_that_is_no_measurement_names_the_cause(values, message):
    with pytest.raises(DataError, match=message):
        read(node_table(smiles=SMILES, result=values), measurement="result")


def test_a_class_and_a_measurement_exclude_each_other():
    with pytest.raises(SpecError, match="either a class or a measurement"):
        read(FOLDER / "measurements.csv", label="plate", measurement="logS")


def test_no_column_that_restates_the_measurement_is_a_feature():
    noisy = VALUES + np.random.default_rng(1).normal(0, 5, 24)
    nodes = node_table(
        id=range(24),
        price=VALUES,
        cents=VALUES * 100,
        cheapness=(-np.log(VALUES)).round(2),
        band=np.array(["low", "fair", "high"])[np.digitize(VALUES, [45, 55])],
        dear=(VALUES > 55).astype(int),
        estimate=noisy,
    )
    graph = read(EDGES, nodes, measurement="price")
    assert "give away the measurement: 'cents', 'cheapness', 'band', 'dear'." in notes(graph)
    expected = (noisy - noisy.mean()) / noisy.std()
    np.testing.assert_allclose(graph.features.toarray(), expected[:, None], atol=1e-6)
    with pytest.raises(DataError, match="price is the measurement"):
        read(EDGES, nodes, measurement="price", features={"price": None})


def test_a_large_graph_trains_on_two_fifths_of_its_measurements():
    values = np.sin(np.arange(2000) / 9)
    edges = lines("source,target", *((node, node + 1) for node in range(1999)))
    graph = read(edges, node_table(id=range(2000), height=values), measurement="height")
    drawn = apply_split(graph, make_spec(graph, split="random", split_number=1))
    assert np.bincount(graph.split).tolist() == [0, 800, 400, 800]
    assert np.bincount(drawn.split).tolist() == [0, 800, 400, 800]
    assert (drawn.split != graph.split).any()
    both_ways = np.corrcoef(np.r_[values[1:], values[:-1]], np.r_[values[:-1], values[1:]])
    assert structure.neighbour_correlation(graph) == pytest.approx(both_ways[0, 1])


def test_the_command_offers_the_flag_and_describes_the_result(command, tmp_path):
    file = FOLDER / "measurements.csv"
    assert "its column with --measurement." in command("import", "g", file).err
    result = command("import", "g", file, "--measurement", "logS", "--json").json
    assert (result["measurement"], result["classes"]) == ("logS", 0)
    (tmp_path / "e.csv").write_text(EDGES)
    (tmp_path / "n.csv").write_text(node_table(id=range(24), price=VALUES))
    arguments = tmp_path / "e.csv", "--nodes", tmp_path / "n.csv", "--measurement", "price"
    assert f"0 ({VALUES[0]:g}): 1 ({VALUES[1]:g})" in command("import", "h", *arguments).out
