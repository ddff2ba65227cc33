"""Lists, datasets, batches and loaders of PyG's Data, with a class for each graph."""

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data, InMemoryDataset
from torch_geometric.loader import DataLoader
from torch_geometric.utils import from_smiles, to_undirected

import supergat
from supergat.core.errors import DataError
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data.importing.mapping.collection import collection_from_pyg
from tests.imports import notes, read

SMILES = ["OCC", "NC(C)=O", "c1ccccc1O", "CNC(C)=O", "C", "CCNC=O", "CCO", "O=C1CCCN1"]


def path(size, **parts):
    edges = to_undirected(torch.stack([torch.arange(size - 1), torch.arange(1, size)]))
    given = {"x": torch.eye(4)[torch.arange(size) % 4], "y": torch.tensor([size % 2])}
    return Data(**given | {"edge_index": edges, "num_nodes": size} | parts)


def paths(**parts):
    return [path(size, **{k: make(size) for k, make in parts.items()}) for size in range(1, 13)]


def molecules():
    return [from_smiles(x).update({"y": torch.tensor([[float("N" in x)]])}) for x in SMILES]


def dataset(graphs):
    made = InMemoryDataset()
    made.data, made.slices = made.collate(graphs)
    return made


@pytest.mark.parametrize(
    "form", [list, tuple, dataset, Batch.from_data_list, lambda x: DataLoader(x, 5, shuffle=True)]
)
def test_graphs_and_nodes_keep_their_order(form):
    graphs = paths(name=lambda size: f"path {size}", marks=lambda size: torch.arange(size) == 1)
    graph, batch = supergat.import_graph("paths", form(graphs)), Batch.from_data_list(graphs)
    assert graph.graphs.names == tuple(batch.name)
    assert graph.graphs.starts.tolist() == batch.ptr.tolist()
    assert graph.task.labels.tolist() == batch.y.tolist()
    assert graph.marks.tolist() == batch.marks.tolist()
    assert graph.edges.tolist() == [[a, b] for a, b in batch.edge_index.T.tolist() if a < b]
    assert np.array_equal(graph.features.toarray(), batch.x)
    assert supergat.load_dataset("paths").fingerprint == graph.fingerprint


@pytest.mark.parametrize(
    "form", [int, bool, torch.tensor, lambda y: torch.tensor([[float(y)]]), lambda y: "ab"[y]]
)
def test_a_class_in_any_shape(form):
    assert read(paths(y=lambda size: form(size % 2))).task.labels.tolist() == [1, 0] * 6


def test_a_batch_with_a_label_for_each_node_is_one_graph():
    assert not read(Batch.from_data_list(paths(y=lambda size: torch.arange(size) % 2))).collection


def test_a_given_split_is_kept():
    words = ["train"] * 8 + ["val"] * 2 + ["test"] * 2
    batch = Batch.from_data_list(paths())
    for part in ("train", "val", "test"):
        batch[f"{part}_mask"] = torch.tensor([x == part for x in words])
    for source in (batch, paths(split=lambda size: words[size - 1])):
        assert read(source).task.split.tolist() == [TRAIN] * 8 + [VALIDATION] * 2 + [TEST] * 2


def test_a_renumbered_graph_is_a_duplicate_and_other_features_are_not():
    order, graph = torch.tensor([3, 0, 4, 1, 2]), path(5)
    same = path(5, edge_index=order.argsort()[graph.edge_index], x=graph.x[order], y=0)
    found = read([*paths(), same, path(5, x=graph.x[order])])
    groups = found.graphs.duplicates.tolist()
    assert groups[4] == groups[12] and len(set(groups)) == 13
    assert "2 duplicates differ in their class: 'Graph 4', 'Graph 12'" in notes(found)


def test_graphs_without_features_get_their_degrees():
    features = read(paths(x=lambda size: None)).features.toarray()
    assert features[:6].argmax(axis=1).tolist() == [0, 1, 1, 1, 2, 1]


def test_data_from_smiles_are_molecules_if_they_match():
    graph = read(molecules(), marks="[NX3]C=O")
    assert graph.graphs.smiles == graph.graphs.names == tuple(SMILES)
    assert graph.node_names[:7] == ("OH", "CH2", "CH3", "NH2", "C", "CH3", "O")
    assert graph.marks[:7].tolist() == [0, 0, 0, 1, 1, 0, 1] and graph.num_features == 9
    others = molecules()
    others[3].smiles = "CC(=O)NC"
    assert not (plain := read(others)).graphs.smiles and "graph 3 does not match" in notes(plain)


def test_a_recording_needs_no_labels_and_keeps_their_values():
    def recorded(**parts):
        return collection_from_pyg("g", paths(**parts), recorded=True)

    graph = recorded(y=lambda size: torch.tensor([[np.nan, 3.0, 1.0][size % 3]]))
    assert graph.task.labels.tolist() == [3, 1, -1] * 4
    assert graph.num_features == 0 and not graph.split.any()
    for make in (lambda size: None, lambda size: size / 7, lambda size: torch.zeros(1, 3)):
        assert (recorded(y=make, x=lambda size: None).labels == -1).all()


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        (paths(y=lambda size: None), "have no y"),
        (paths(y=lambda size: size), "12 graphs have 12 different labels"),
        (paths(y=lambda size: torch.zeros(1, 12)), r"graph 0 has shape \(1, 12\)"),
        ([*paths(), path(3, x=None)], "Graph 12 has no x"),
        ([*paths(), path(3, x=torch.eye(3))], r"Graph 12 has shape \(3, 3\) for x"),
        ([*paths(), path(3, edge_index=torch.tensor([[0], [3]]))], "Graph 12 has an edge outside"),
        ([*paths(), "CCO"], "Item 12 is a str"),
        ([*molecules(), from_smiles("no")], "Graph 8 has no nodes"),
        (paths(marks=torch.arange), "true or false for each node"),
        (paths(split=lambda size: "holdout"), "graph 0: 'holdout' in split"),
    ],
)
def test_unfit_graphs_name_the_cause(graphs, message):
    with pytest.raises(DataError, match=message):
        read(graphs)
