"""A user's own score and sampler, and non-edges by degree."""

from itertools import combinations

import numpy as np
import pytest
import torch
from scipy import stats
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATConv
from torch_geometric.utils import to_torch_csr_tensor, to_undirected

from supergat.nn import SupervisedGATConv
from tests.recorded import Cosine, directed_data, expected_rows

GRAPHS = {
    "star": (6, [(0, n) for n in range(1, 6)]),
    "complete": (4, list(combinations(range(4), 2))),
    "isolated": (9, [(1, 2), (2, 3), (2, 4), (4, 5), (3, 4), (5, 7)]),
    "one edge": (4, [(1, 2)]),
}


def graphs():
    return Batch.from_data_list(
        [Data(torch.ones(n, 1), to_undirected(torch.tensor(x).T)) for n, x in GRAPHS.values()]
    )


@pytest.mark.parametrize("directed", [False, True])
def test_non_edges_by_degree_against_an_enumeration(directed):
    torch.manual_seed(0)
    batch, layer = graphs(), SupervisedGATConv(1, 1, negatives="degree")
    order = torch.randperm(batch.num_nodes)  # a graph's nodes need not lie together
    edges, graph_of = order.argsort()[batch.edge_index], batch.batch[order].numpy()
    edges = edges[:, 2:] if directed else edges
    layer(batch.x, edges, batch=torch.tensor(graph_of))
    drawn = torch.stack([layer.non_edges() for _ in range(200)], dim=1)  # all of one shape
    linked, counts = np.zeros((2, len(order), len(order)))
    np.add.at(linked, tuple(edges.numpy()), 1)
    np.add.at(counts, tuple(drawn.flatten(1).numpy()), 1)
    weights = np.outer(linked.sum(1), linked.sum(0)) * (1 - linked - np.eye(len(order)))
    weights *= graph_of[:, None] == graph_of
    assert not counts[weights == 0].any()
    for number, name in enumerate(GRAPHS):
        own = (weights > 0) & (graph_of == number)
        assert own.any() == (name in ("star", "isolated"))
        if own.any():
            total = 200 * linked[graph_of == number].sum()
            expected = total * weights[own] / weights[own].sum()
            assert stats.chisquare(counts[own], expected).pvalue > 0.001


def test_a_function_draws_for_one_graph_at_a_time():
    batch = graphs()
    layer = SupervisedGATConv(1, 1, negatives=lambda _, nodes: torch.tensor([[0], [nodes - 1]]))
    layer(batch.x, batch.edge_index, batch=batch.batch)
    assert torch.equal(layer.non_edges(), torch.stack([batch.ptr[:-1], batch.ptr[1:] - 1]))
    layer.negatives = lambda _, nodes: torch.tensor([[0], [nodes]])
    with pytest.raises(ValueError, match="outside its graph"):
        layer.edge_loss()
    with pytest.raises(ValueError, match="'uniform', 'degree' or a function"):
        SupervisedGATConv(1, 1, negatives="popular")


def test_an_own_score_gives_alpha_and_learns_from_the_edge_loss():
    data, layer = directed_data(), Cosine(5, 4, heads=2)
    _, (edges, alpha) = layer(data.x, data.edge_index, return_attention_weights=True)
    weight = (2 * torch.cosine_similarity(*layer.lin(data.x).view(30, 2, 4)[edges], dim=-1)).exp()
    torch.testing.assert_close(alpha, weight / ((edges[1][:, None] == edges[1]).float() @ weight))
    layer.edge_loss().backward()
    assert layer.temperature.grad.all()


def test_a_sparse_adjacency_and_missing_targets_as_in_gatconv():
    data, ours, theirs = directed_data().coalesce(), SupervisedGATConv(5, 2, 3), GATConv(5, 2, 3)
    theirs.load_state_dict(ours.state_dict(), strict=False)
    adjacency = to_torch_csr_tensor(data.edge_index.flip(0), size=30)
    for x in (data.x, (data.x, None)):
        expected, attention = theirs(x, data.edge_index, return_attention_weights=True)
        for edges in (data.edge_index, adjacency):
            out, own = ours(x, edges, return_attention_weights=True)
            torch.testing.assert_close(out, expected)
            np.testing.assert_allclose(expected_rows(*own), expected_rows(*attention), atol=1e-6)
            assert ours.edge_loss().isfinite()
