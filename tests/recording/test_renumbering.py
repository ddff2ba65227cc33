"""A model that reorders its nodes is recorded in the graph's numbering, or refused."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric import nn
from torch_geometric.data import Batch, Data
from torch_geometric.datasets import KarateClub
from torch_geometric.utils import coalesce, scatter, softmax, subgraph, to_dense_adj

from supergat.core.errors import RecordingError
from supergat.nn import AttentionTap, SupervisedPooling
from supergat.runs.pyg import as_data
from tests.graphs import random_collection
from tests.recorded import Classifier, Dense, Stack, expected_rows, record, rows_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
KARATE = KarateClub()[0]
KARATE.x = torch.randn(34, 5, generator=torch.Generator().manual_seed(0))
ORDER = torch.randperm(34, generator=torch.Generator().manual_seed(1))


@pytest.fixture
def model():
    torch.manual_seed(0)
    return Stack(nn.GATConv(5, 4, heads=2), nn.GATConv(8, 4)).eval()


def recording_of(model, forward=None, data=KARATE):
    return record({"mine": model}, data, forward=forward, save=False).replicas[0].recording


def assert_same(recording, expected):
    for layer, other in zip(recording.layers, expected.layers, strict=True):
        np.testing.assert_array_equal(layer.edges.source, other.edges.source)
        np.testing.assert_array_equal(layer.edges.starts, other.edges.starts)
        np.testing.assert_allclose(layer.alpha, other.alpha, atol=1e-5)
    np.testing.assert_allclose(recording.logits, expected.logits, atol=1e-5)
    np.testing.assert_allclose(recording.embeddings, expected.embeddings, atol=1e-5)


def indexed(model, data, order=ORDER):
    inverse = order.argsort()
    return model(data.x[order], inverse[data.edge_index])[inverse]


def by_degree(model, data):
    order = data.edge_index[0].bincount().argsort(descending=True)
    edges = coalesce(subgraph(order, data.edge_index, relabel_nodes=True)[0])
    permuted = model(data.x.index_select(0, order), edges)
    out = torch.empty_like(permuted)
    out[order] = permuted
    return out


def gathered(model, data):
    order = data.x[:, 0].argsort()
    x = data.x.gather(0, order[:, None].expand(-1, 5))
    return torch.zeros(34, 4).index_copy(0, order, model(x, order.argsort()[data.edge_index]))


def in_each_layer(model, data):
    hidden = torch.nn.functional.elu(indexed(model.convs[0], data))
    return model.convs[1](hidden.flip(0), 33 - data.edge_index).flip(0)


RENUMBERINGS = {
    "indexed": indexed,
    "by degree": by_degree,
    "gathered": gathered,
    "in each layer": in_each_layer,
    "at random": lambda model, data: indexed(model, data, torch.randperm(34)),
    "rolled": lambda model, data: model(data.x.roll(3, 0), (data.edge_index + 3) % 34).roll(-3, 0),
}


@pytest.mark.parametrize("way", RENUMBERINGS)
def test_a_renumbering_model_has_the_recording_of_the_plain_one(model, way):
    recording, plain = recording_of(model, RENUMBERINGS[way]), recording_of(model)
    assert_same(recording, plain)
    assert recording.controls == plain.controls and len(plain.controls) == 9
    np.testing.assert_allclose(recording.effects, plain.effects, atol=1e-5)


@settings(max_examples=10)
@given(st.permutations(range(6)), st.booleans())
def test_any_order_also_where_it_leaves_the_edges_as_they_were(order, complete):
    torch.manual_seed(0)
    edges = torch.ones(6, 6).nonzero().T if complete else torch.tensor([[0, 1, 2, 2], [1, 2, 3, 4]])
    data, conv = Data(x=torch.randn(6, 5), edge_index=edges), nn.GATv2Conv(5, 2)
    run = record(
        {"mine": conv}, data, forward=lambda f, x: indexed(f, x, torch.tensor(order)), save=False
    )
    expected = expected_rows(*conv(data.x, edges, return_attention_weights=True)[1])
    np.testing.assert_allclose(rows_of(run, "mine", 1), expected, atol=1e-6)


def test_a_renumbered_matrix():
    layer = Dense(5, 4)
    recording, plain = recording_of(layer, indexed), recording_of(layer)
    assert_same(recording, plain)
    assert recording.controls == plain.controls


@pytest.mark.parametrize("readout", ["attention", "sag"])
def test_pooling_of_renumbered_nodes(readout):
    torch.manual_seed(0)
    graphs, pool = as_data(random_collection(12), False), SupervisedPooling(8, readout)
    model = Classifier(nn.GATConv(6, 8), pool, pool.out_channels)
    order = torch.randperm(Batch.from_data_list(graphs).num_nodes)

    def forward(model, data):
        return model(data.x[order], order.argsort()[data.edge_index], data.batch[order])

    recording, plain = recording_of(model, forward, graphs), recording_of(model, data=graphs)
    assert_same(recording, plain)
    np.testing.assert_allclose(recording.poolings[0].weight, plain.poolings[0].weight, atol=1e-5)


def nearest(x, _):
    sources = torch.cdist(x, x).topk(4, largest=False).indices
    return torch.stack([sources.ravel(), torch.arange(34).repeat_interleave(4)])


def two_hop(_, edges):
    adjacency = to_dense_adj(edges)[0]
    return (adjacency @ adjacency).nonzero().T


def with_hub(_, edges):
    return torch.cat([edges, torch.stack([torch.full((34,), 5), torch.arange(34)])], dim=1)


def rewired(_, edges):
    """As many edges as the graph's, and the same degrees: 0-8 and 23-25 become 0-23 and 8-25."""
    pairs = {tuple(pair) for pair in edges.T.tolist() if pair[0] < pair[1]}
    pairs = torch.tensor(sorted(pairs - {(0, 8), (23, 25)} | {(0, 23), (8, 25)})).T
    return torch.cat([pairs, pairs.flip(0)], dim=1)


@pytest.mark.parametrize("build", [nearest, two_hop, with_hub, rewired])
def test_a_graph_that_the_model_builds_is_kept_unless_its_nodes_were_renumbered(model, build):
    def forward(conv, data):
        return conv(data.x, build(data.x, data.edge_index))

    def there_and_back(conv, data):
        return forward(conv, data.update({"x": data.x[ORDER][ORDER.argsort()]}))

    conv, edges = model.convs[0], build(KARATE.x, KARATE.edge_index)
    expected = expected_rows(*conv(KARATE.x, edges, return_attention_weights=True)[1])
    for call in (forward, there_and_back):
        run = record({"mine": conv}, KARATE, forward=call, save=False)
        assert rows_of(run, "mine", 1) == expected
    with pytest.raises(RecordingError, match="the model has renumbered the nodes before it"):
        recording_of(conv, lambda f, x: f(x.x[ORDER], ORDER.argsort()[edges]))


def test_a_renumbering_that_cannot_be_followed_is_refused(model):
    def forward(model, data):
        x = torch.from_numpy(data.x.numpy()[ORDER])
        return model(x, coalesce(ORDER.argsort()[data.edge_index]))

    with pytest.raises(RecordingError, match="the graph's own under other node numbers"):
        recording_of(model, forward)


def test_an_output_that_is_left_in_the_models_order_is_not_scored(model):
    def forward(model, data):
        return model(data.x[ORDER], ORDER.argsort()[data.edge_index])

    run = record({"mine": model}, KARATE, forward=forward, save=False)
    assert "still in the order that the model gave" in run.models[0].why_no("accuracy")
    alpha = recording_of(model).layers[1].alpha
    np.testing.assert_allclose(run.replicas[0].recording.layers[1].alpha, alpha, atol=1e-5)


def test_messages_along_a_directed_ring_are_no_renumbering():
    class Gate(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.tap = AttentionTap()

        def forward(self, x, edges):
            self.seen.append(alpha := softmax(x[edges[0]], edges[1]) * x[edges[0]].sigmoid())
            return scatter(self.tap(alpha, edges) * x[edges[0]], edges[1]) + 1

    Gate.seen, edges = [], torch.stack([torch.arange(7).roll(1), torch.arange(7)])
    data = Data(x=torch.randn(7, 1), edge_index=edges)
    run = record({"mine": Stack(Gate(), Gate())}, data, save=False)
    for layer in (1, 2):
        assert rows_of(run, "mine", layer) == expected_rows(edges, Gate.seen[layer - 1])
