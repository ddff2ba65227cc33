"""The public layer in training code as people write it, against PyG's GATConv."""

import copy

import numpy as np
import pytest
import torch
from scipy import stats
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATConv
from torch_geometric.utils import k_hop_subgraph

from supergat.nn import SupervisedGATConv
from tests import oracles
from tests.graphs import random_graph


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("add_self_loops", [True, False])
@pytest.mark.parametrize("edge_dim", [None, 1, 4])
@pytest.mark.parametrize("inputs", ["one", "pair", "two sizes"])
def test_it_computes_what_gatconv_does(add_self_loops, edge_dim, inputs):
    options = {"negative_slope": 0.05, "add_self_loops": add_self_loops, "edge_dim": edge_dim}
    channels = (5, 3) if inputs == "two sizes" else 5
    ours, theirs = (x(channels, 2, 3, **options).double() for x in (SupervisedGATConv, GATConv))
    theirs.load_state_dict({name: x for name, x in ours.state_dict().items() if name != "f_e"})
    x = torch.randn(9, 5).double()
    x = {"one": x, "pair": (x, x[:6]), "two sizes": (x, torch.randn(6, 3).double())}[inputs]
    edges = torch.stack([torch.randint(9, (30,)), torch.randint(6, (30,))])  # repeats and loops too
    features = torch.randn(30, edge_dim).double().squeeze(1) if edge_dim else None
    results = [
        layer(x, edges, edge_attr=features, return_attention_weights=True)
        for layer in (ours, theirs)
    ]
    torch.testing.assert_close(*results)
    for out, _ in results:
        out.square().sum().backward()
    for name, parameter in theirs.named_parameters():
        torch.testing.assert_close(ours.get_parameter(name).grad, parameter.grad)
    assert ours.edge_loss().isfinite() and (ours.non_edges()[1] < len(results[0][0])).all()


def test_non_edges_are_uniform_within_each_graph_of_a_batch():
    graphs = [random_graph(n, seed=n) for n in (9, 14)] + [random_graph(2, edges=[(0, 1)])]
    batch = Batch.from_data_list(
        [Data(torch.randn(g.num_nodes, 3), oracles.edge_index(g)) for g in graphs]
    )
    order = torch.randperm(batch.num_nodes)  # a graph's nodes need not lie together
    edges, graph_of = order.argsort()[batch.edge_index], batch.batch[order]
    layer = SupervisedGATConv(3, 2)
    layer(batch.x[order], edges, batch=graph_of)
    drawn = order[torch.cat([layer.non_edges() for _ in range(200)], dim=1)]
    assert torch.equal(*batch.batch[drawn]) and drawn.max() < batch.ptr[2]
    for number, graph in enumerate(graphs[:2]):
        source, target = (drawn[:, batch.batch[drawn[0]] == number] - batch.ptr[number]).numpy()
        counts = np.zeros(graph.looped.shape)
        np.add.at(counts, (target, source), 1)
        linked = graph.looped.toarray() > 0
        assert counts.sum() == 200 * 2 * graph.num_edges and not counts[linked].any()
        assert stats.chisquare(counts[~linked]).pvalue > 0.001
    layer(batch.x, batch.edge_index, batch=torch.arange(batch.num_nodes))
    with pytest.raises(ValueError, match="joins two graphs"):
        layer.edge_loss()


def test_it_trains_on_sampled_subgraphs_and_can_be_copied_after_a_step():
    graph = random_graph(60)
    x, edges = torch.tensor(graph.features.toarray()), oracles.edge_index(graph)
    layer = SupervisedGATConv(11, 3, heads=2, concat=False)
    optimiser, before = torch.optim.Adam(layer.parameters()), layer.f_e.detach().clone()
    for seed_node in (3, 20, 59):  # the last is isolated
        nodes, sampled, centre, _ = k_hop_subgraph(seed_node, 1, edges, True, 60)
        torch.testing.assert_close(
            layer(x, edges)[seed_node], (out := layer(x[nodes], sampled))[centre[0]]
        )
        optimiser.zero_grad()
        (out[centre].square().sum() + layer.edge_loss()).backward()
        optimiser.step()
    twin = copy.deepcopy(layer)
    assert not torch.equal(twin.f_e, before) and torch.equal(twin(x, edges), layer(x, edges))
