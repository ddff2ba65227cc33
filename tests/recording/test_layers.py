"""Recorded α is the layer's own, edge for edge and head for head."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric import nn
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import ToSparseTensor
from torch_geometric.utils import add_remaining_self_loops, remove_self_loops, to_torch_csr_tensor

import supergat
from supergat.nn import SupervisedGATConv
from tests.recorded import (
    CLASSES,
    FEATURES,
    Stack,
    as_pyg,
    directed_data,
    expected_rows,
    record,
    rows_of,
    two_layers,
)

RETURNING = [nn.GATConv, nn.GATv2Conv, nn.TransformerConv, SupervisedGATConv]


def recorded(model, data, **options):
    return record({"mine": model}, data, save=False, **options)


def own_rows(conv, *arguments, **options):
    _, (edges, alpha) = conv.eval()(*arguments, return_attention_weights=True, **options)
    return expected_rows(edges, alpha)


@pytest.mark.parametrize("layer", RETURNING)
@pytest.mark.parametrize("options", [{}, {"edge_dim": 2}, {"add_self_loops": False}], ids=str)
def test_layers_that_return_their_attention(layer, options):
    data = directed_data()
    options = {} if layer is nn.TransformerConv and "add_self_loops" in options else options
    conv = layer(FEATURES, 4, heads=3, dropout=0.6, **options).train()
    rows = rows_of(recorded(conv, data), "mine", 1)
    features = {"edge_attr": data.edge_attr} if "edge_dim" in options else {}
    assert rows == own_rows(conv, data.x, data.edge_index, **features)
    assert [row[:2] for row in rows].count((1, 0)) >= 3


def looped(data):
    edges = remove_self_loops(data.edge_index)[0]
    return add_remaining_self_loops(edges, num_nodes=data.num_nodes)[0]


def softmax_by_target(e, edges):
    same_target = (edges[1][:, None] == edges[1]).double()
    return e.double().exp() / (same_target @ e.double().exp())


@pytest.mark.parametrize("kind", ["MX", "SD"])
def test_supergat_conv_against_its_equation(kind):
    data = directed_data()
    conv = nn.SuperGATConv(FEATURES, 4, heads=3, attention_type=kind, dropout=0.6)
    edges = looped(data)
    z_j, z_i = conv.lin(data.x).view(-1, 3, 4)[edges]
    dot = (z_i * z_j).sum(-1)
    e = dot / 2 if kind == "SD" else (z_j * conv.att_l + z_i * conv.att_r).sum(-1) * dot.sigmoid()
    expected = expected_rows(edges, softmax_by_target(F.leaky_relu(e, 0.2), edges))
    np.testing.assert_allclose(rows_of(recorded(conv, data), "mine", 1), expected, atol=1e-6)


@pytest.mark.parametrize("loops", [True, False])
def test_agnn_conv_against_its_equation(loops):
    data, conv = directed_data(), nn.AGNNConv(add_self_loops=loops)
    conv.beta.data.fill_(2.5)
    edges = looped(data) if loops else data.edge_index
    alpha = softmax_by_target(2.5 * F.cosine_similarity(*data.x[edges]), edges)
    rows = rows_of(recorded(conv, data), "mine", 1)
    np.testing.assert_allclose(rows, expected_rows(edges, alpha), atol=1e-6)


@pytest.mark.parametrize("v2", [False, True])
def test_every_layer_inside_pygs_gat_with_edge_features(v2):
    data = directed_data()
    model = nn.GAT(FEATURES, 8, 5, CLASSES, v2=v2, heads=2, edge_dim=2, dropout=0.5)
    run, x = recorded(model, data), data.x
    for number, conv in enumerate(model.eval().convs, start=1):
        assert rows_of(run, "mine", number) == own_rows(conv, x, data.edge_index, data.edge_attr)
        x = conv(x, data.edge_index, data.edge_attr).relu()
    predicted = model(data.x, data.edge_index, edge_attr=data.edge_attr).argmax(1)
    right = (predicted == data.y)[data.test_mask].double().mean().item()
    assert supergat.summary(run)["test_accuracy"].tolist() == [right]


def test_each_layer_has_its_own_edges_and_heads_and_a_shared_layer_counts_each_time():
    class Rewiring(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.shared = nn.GATConv(FEATURES, FEATURES, heads=3, concat=False)
            self.deep = torch.nn.ModuleDict({"last": nn.TransformerConv(FEATURES, CLASSES)})

        def steps(self, edges):
            return [
                (self.shared, edges),
                (self.shared, edges.flip(0)),
                (self.deep.last, edges[:, :9]),
            ]

        def forward(self, data):
            x = data.x
            for conv, edges in self.steps(data.edge_index):
                x = conv(x, edges)
            return x

    data, model = directed_data(), Rewiring()
    run, x = recorded(model, data), data.x
    for number, (conv, edges) in enumerate(model.steps(data.edge_index), start=1):
        assert rows_of(run, "mine", number) == own_rows(conv, x, edges)
        x = conv(x, edges)


def test_a_sparse_adjacency_and_a_reversed_flow_keep_the_messages_direction():
    data = directed_data(edge_attr=None).coalesce()
    conv = nn.GATConv(FEATURES, 4, heads=2, add_self_loops=False)
    expected = own_rows(conv, data.x, data.edge_index)
    adjacency = to_torch_csr_tensor(data.edge_index.flip(0), size=data.num_nodes)
    run = recorded(conv, data, forward=lambda model, data: model(data.x, adjacency))
    np.testing.assert_allclose(rows_of(run, "mine", 1), expected, atol=1e-6)

    other = nn.TransformerConv(FEATURES, 4, flow="target_to_source")
    _, (edges, alpha) = other(data.x, data.edge_index, return_attention_weights=True)
    assert rows_of(recorded(other, data), "mine", 1) == expected_rows(edges.flip(0), alpha)


def test_a_model_that_asks_for_attention_itself_still_gets_it():
    data, conv = directed_data(), nn.GATConv(FEATURES, CLASSES)

    def forward(model, data):
        out, (_, alpha) = model(data.x, data.edge_index, return_attention_weights=True)
        return {"logits": out, "alpha": alpha}

    run = recorded(conv, data, forward=forward)
    assert rows_of(run, "mine", 1) == own_rows(conv, data.x, data.edge_index)
    assert len(supergat.controls(run)) == 3


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16])
def test_other_precisions(dtype):
    data, conv = directed_data(), nn.GATConv(FEATURES, CLASSES, heads=2).to(dtype)
    data.x = data.x.to(dtype)
    assert rows_of(recorded(conv, data), "mine", 1) == own_rows(conv, data.x, data.edge_index)


def test_the_usual_call_gives_a_model_the_inputs_that_it_names():
    class Points(Stack):
        def forward(self, pos, batch=None):
            assert batch.tolist() == [0] * 30 + [1] * 30
            return self.convs[0](pos, data.edge_index)

    class Embedded(Stack):
        def forward(self, edge_index):
            return self.convs[0](data.pos, edge_index)

    class OwnWords(Stack):
        def forward(self, features, links, y=None):
            assert y is None
            return self.convs[0](features, links)

    class Whole(Stack):
        def forward(self, batch, return_attention=False):
            return self.convs[0](batch.x, batch.edge_index)

    graphs = [directed_data(seed=n, pos=torch.randn(30, FEATURES) + n) for n in range(2)]
    data, conv = Batch.from_data_list(graphs), nn.GATConv(FEATURES, CLASSES)
    for model, x in ((Points, data.pos), (Embedded, data.pos), (OwnWords, data.x), (Whole, data.x)):
        assert rows_of(recorded(model(conv), data), "mine", 1) == own_rows(conv, x, data.edge_index)
    normed = nn.GAT(FEATURES, 4, 2, CLASSES, v2=True, norm="graph_norm").eval()
    logits = normed(data.x, data.edge_index, batch=data.batch).detach()
    np.testing.assert_array_equal(recorded(normed, data).replicas[-1].recording.logits, logits)


def test_data_with_a_sparse_adjacency_in_place_of_its_edges(run):
    data, conv = as_pyg(run.graph), nn.TransformerConv(11, CLASSES)
    expected = own_rows(conv, data.x, data.edge_index)
    both = recorded(conv, ToSparseTensor(layout=torch.sparse_csr)(data), beside=run)
    np.testing.assert_allclose(rows_of(both, "mine", 1), expected, atol=1e-6)


def test_a_compiled_model_is_recorded_through_its_module():
    data, model = directed_data(), two_layers()
    run = recorded(torch.compile(model), data)
    assert rows_of(run, "mine", 1) == own_rows(model.convs[0], data.x, data.edge_index)


def test_a_batch_of_graphs_with_a_pooled_layer():
    class Pooling(Stack):
        def forward(self, data):
            x = self.convs[0](data.x, data.edge_index)
            pooled = nn.global_mean_pool(x, data.batch)
            return self.convs[1](pooled, torch.tensor([[0], [1]]))

    no_masks = dict.fromkeys(("train_mask", "val_mask", "test_mask"))
    graphs = [directed_data(seed=n, y=torch.tensor([n]), **no_masks) for n in range(2)]
    data, model = Batch.from_data_list(graphs), Pooling(*two_layers().convs)
    with pytest.warns(UserWarning) as warned:
        run = recorded(model, data)
    assert rows_of(run, "mine", 1) == own_rows(model.convs[0], data.x, data.edge_index)
    assert tuple(str(x.message) for x in warned) == run.cautions
    assert run.graph.task.labels.tolist() == [0, 1] and run.graph.graphs.sizes.tolist() == [30, 30]
    assert "convs.1 (GATConv) of mine is left out: it runs on 2 nodes" in run.cautions[0]


def test_pooling_that_keeps_every_node_still_renumbers_them():
    class Sorting(Stack):
        def forward(self, x, edge_index):
            x, edge_index, *_ = self.convs[1](self.convs[0](x, edge_index), edge_index)
            return self.convs[2](x, edge_index).mean(0)

    first, last = two_layers().convs
    with pytest.warns(UserWarning, match="convs.2 .* left out: a pooling layer .* renumbered"):
        run = recorded(Sorting(first, nn.TopKPooling(8, 0.99), last), directed_data())
    assert run.models[0].layers == 1


@given(
    pairs=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=30),
    layer=st.sampled_from(RETURNING),
    heads=st.integers(1, 4),
)
def test_any_edges_as_a_module_and_as_arrays(pairs, layer, heads):
    torch.manual_seed(0)
    data, conv = Data(x=torch.randn(6, 3), edge_index=torch.tensor(pairs).T), layer(3, 2, heads)
    _, (edges, alpha) = conv.eval()(data.x, data.edge_index, return_attention_weights=True)
    arrays = {"tensors": [(edges, alpha)], "lists": [(edges.tolist(), alpha.tolist())]}
    arrays |= {f"bare {name}": layers[0] for name, layers in arrays.items()}
    run = record({"module": conv, **arrays}, data, save=False)
    for name in ("module", *arrays):
        assert rows_of(run, name, 1) == expected_rows(edges, alpha)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_on_a_gpu_stays_there():
    data, model = directed_data(), two_layers()
    expected = rows_of(recorded(model, data), "mine", 2)
    state = torch.cuda.get_rng_state()
    np.testing.assert_allclose(
        rows_of(recorded(model.cuda(), data), "mine", 2), expected, atol=1e-5
    )
    assert all(x.is_cuda for x in model.parameters()) and not data.x.is_cuda
    assert torch.equal(torch.cuda.get_rng_state(), state)
