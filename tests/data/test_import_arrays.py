"""PyG's Data as people have it, and features for graphs that have none."""

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.transforms import ToSparseTensor

import supergat
from supergat.core.edges import undirected_edges
from supergat.core.errors import DataError
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data.importing.mapping.structural import structural_features
from tests.imports import lines, node_table, notes, read

NODES = torch.arange(40)
RING = torch.stack([NODES, NODES.roll(1)])


def ring(**parts):
    return Data(**{"x": torch.eye(40), "edge_index": RING, "y": NODES % 2} | parts)


def parts(graph):
    return [graph.nodes_in(part).tolist() for part in (TRAIN, VALIDATION, TEST)]


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x,
        lambda x: x.flip(0).numpy(),
        torch.Tensor.tolist,
        lambda x: x[:, None],
        lambda x: torch.isin(NODES, x).long(),
    ],
)
def test_masks_may_hold_node_indices(form):
    train, val, test = NODES[:2], NODES[2:12], NODES[12:]
    graph = read(ring(train_mask=form(train), val_mask=form(val), test_mask=form(test)))
    assert parts(graph) == [train.tolist(), val.tolist(), test.tolist()]


def test_missing_validation_nodes_come_from_outside_the_test_nodes():
    spare = read(ring(train_mask=NODES < 10, test_mask=NODES >= 25))
    assert parts(spare) == [list(range(10)), list(range(10, 25)), list(range(25, 40))]
    assert "15 were drawn" in notes(spare)
    for full in (
        read(ring(train_mask=NODES < 24, test_mask=NODES >= 24)),
        read(ring(test_mask=NODES[24:])),
        read(
            lines(*RING.T.tolist()),
            node_table(id=range(40), group="ab" * 20, split=["train"] * 24 + ["test"] * 16),
        ),
    ):
        train, val, test = parts(full)
        assert test == list(range(24, 40)) and sorted(train + val) == list(range(24))
        assert np.bincount(full.labels[val]).tolist() == [3, 3]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (ring(y=torch.tensor([1])), "one label for each whole graph"),
        (ring(y=torch.tensor(1), x=None), "one label for each whole graph"),
        (ring(y=torch.tensor([[0.3, 0.1]])), "one label for each whole graph"),
        (Batch.from_data_list([ring(y=torch.tensor([1]))]), r"graph \(1\).*a list of them"),
        (ring(y=NODES[:30] % 2), "30 labels for 40 nodes"),
        (ring(test_mask=NODES + 1), "test mask holds neither.*0 to 39"),
        (ring(test_mask=NODES[:9] > 3), r"test mask has shape \(9,\), for 40 nodes"),
        (HeteroData(), "to_homogeneous"),
    ],
)
def test_unfit_data_names_the_cause(data, message):
    with pytest.raises(DataError, match=message):
        read(data)


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("layout", [torch.sparse_csr, torch.sparse_coo])
def test_adj_t_imports_as_edge_index_does(layout):
    assert read(ToSparseTensor(layout=layout)(ring())).fingerprint == read(ring()).fingerprint


def test_weights_names_and_labels_of_a_data():
    names = [f"n{node}" for node in range(40)]
    data = ring(y=NODES % 3, edge_weight=NODES.float(), node_names=names, class_names=list("abc"))
    graph = read(data, unlabelled=("1",))
    assert (graph.num_edges, graph.class_names, graph.node_names[1]) == (39, ("a", "c"), "n1")
    assert graph.labels[:3].tolist() == [0, -1, 1]
    assert read(ring(y=None), label="communities").has_computed_classes


def test_a_recording_says_what_the_conversion_changed():
    run = supergat.record({"mine": [(RING, torch.ones(40, 1))]}, ring(), save=False)
    assert run.notes == read(ring()).changes and "40 edge(s) ran one way" in run.notes[0]
    both_ways = ring(edge_index=torch.cat([RING, RING.flip(0)], 1), x=torch.rand(40, 3))
    assert read(both_ways).changes == ("Features were scaled to zero mean and unit variance.",)


def test_a_trained_run_says_what_the_conversion_changed():
    data = ring(x=torch.rand(40, 3))
    supergat.import_graph("ring", data)
    for source in (data, "ring"):
        run = supergat.open_run(supergat.compare(source, seeds=1, epochs=1).id)
        assert len(run.notes) == 2 and "undirected" in run.notes[1] and "scaled" in run.notes[0]


def test_a_graph_without_features_gets_its_adjacency_rows():
    network = nx.karate_club_graph()
    columns = read(network).features.toarray().T
    adjacency = nx.to_numpy_array(network, weight=None) + np.eye(34)
    assert sorted((columns > 0).tolist()) == sorted((adjacency > 0).tolist())


def test_only_nodes_that_are_close_share_a_column():
    cliques = nx.disjoint_union_all(nx.complete_graph(size) for size in (6, 8, 10))
    features, note = structural_features(np.array(cliques.edges), 24, columns=6)
    used = [set(features[rows].indices) for rows in (slice(6), slice(6, 14), slice(14, 24))]
    assert sum(map(len, used)) == len(set.union(*used)) == 6 and "share one of 6" in note
    assert set(features.data) == {1} and features.nnz == 6 * 1 + 8 * 2 + 10 * 3


@given(st.integers(0, 10**6), st.sampled_from([8, 100]))
def test_those_features_do_not_depend_on_the_order_of_rows(seed, columns):
    random = np.random.default_rng(seed)
    pairs, order = random.integers(30, size=(40, 2)), random.permutation(30)
    ids = np.array([f"n{node}" for node in range(30)])
    first, _ = structural_features(undirected_edges(pairs), 30, ids.tolist(), columns)
    moved = undirected_edges(np.argsort(order)[pairs])
    second, _ = structural_features(moved, 30, ids[order].tolist(), columns)
    assert first.shape == (30, min(columns, 30)) and first.nnz <= 30 + 2 * len(moved)
    assert np.array_equal(first.toarray()[order], second.toarray())
