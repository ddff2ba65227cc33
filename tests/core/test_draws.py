import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from supergat.core import draws
from supergat.models.samplers.registry import SAMPLERS
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import tuned
from supergat.training.kernels.interface import PairPool
from tests.graphs import random_graph

CPU = torch.device("cpu")
edge_lists = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=40)
SHAPES = {
    "star": nx.star_graph(6).edges,
    "complete": nx.complete_graph(7).edges,
    "with isolated nodes": [(1, 2), (2, 3), (2, 5), (3, 5), (5, 4)],
    "one edge": [(2, 4)],
    "hub and chain": [(0, 1), (0, 2), (0, 3), (0, 4), (4, 5), (5, 6), (1, 2)],
}


def weights(edges, kind):
    """Each sampler's definition, enumerated: [target, source] in proportion to its chance."""
    graph = nx.Graph([edge for edge in edges if edge[0] != edge[1]])
    graph.add_nodes_from(range(7))
    table = np.zeros((7, 7), int)
    for i, j in nx.non_edges(graph):
        table[i, j] = table[j, i] = {
            "uniform": 1,
            "degree": graph.degree[i] * graph.degree[j],
            "two-hop": bool(set(graph[i]) & set(graph[j])),
        }[kind]
    return table


@given(edge_lists, st.sampled_from(list(SAMPLERS)))
def test_each_pair_has_as_many_numbers_as_its_weight(edges, kind):
    table = weights(edges, kind)
    expected = [(j, i) for i in range(7) for j in range(7) for _ in range(table[i, j])]
    non_edges = SAMPLERS[kind].non_edges(random_graph(7, edges=edges))
    assert list(map(tuple, non_edges.pairs(np.arange(non_edges.count)))) == expected


@pytest.mark.parametrize("ops", [plain, tuned], ids=["plain", "kernels"])
@pytest.mark.parametrize("kind", SAMPLERS)
@pytest.mark.parametrize("shape", SHAPES)
def test_drawn_negatives_follow_the_enumeration(shape, kind, ops):
    edges, steps = list(SHAPES[shape]), 1000
    pool, table = PairPool.of(random_graph(7, edges=edges), kind, 1, CPU), weights(edges, kind)
    keys = torch.tensor(draws.epoch_keys([0], steps)[1:, :, 0].T)  # epochs in place of replicas
    thresholds = torch.full((steps,), round(0.9 * draws.UNIT))
    pairs = ops.sample_pairs(pool, ops.view(keys), ops.view(thresholds))
    source, target = (np.asarray(end)[:, pairs.positives :] for end in pairs[:2])
    assert source.shape == (steps, 2 * len(edges) if table.any() else 0)
    assert stats.binomtest(int(pairs.kept.sum()), np.asarray(pairs.kept).size, 0.9).pvalue > 0.001
    if table.any():
        counts = np.bincount((7 * target + source).ravel(), minlength=49).reshape(7, 7)
        assert np.array_equal(counts > 0, table > 0)
        expected = table[table > 0] / table.sum() * source.size
        assert stats.chisquare(counts[table > 0], expected).pvalue > 0.001


def test_degree_matching_holds_past_32_bits_and_in_memory_linear_in_the_edges():
    leaves = 50_000
    star = random_graph(leaves + 1, edges=[(0, leaf + 1) for leaf in range(leaves)])
    non_edges = SAMPLERS["degree"].non_edges(star)
    assert non_edges.count == leaves * (leaves - 1) > 2**31
    ends = non_edges.pairs(np.array([0, non_edges.count - 1]))
    assert ends.tolist() == [[2, 1], [leaves - 1, leaves]]
    assert sum(np.size(x) for x in vars(non_edges).values()) < 12 * leaves


def test_dropout_masks_have_the_right_rate_and_are_unrelated():
    keys = torch.tensor(draws.epoch_keys([0, 1], 2).flatten())
    masks = plain.dropout(torch.ones(len(keys), 40_000), draws.Dropout(keys, 0.6)).numpy()
    assert abs(masks.mean(axis=1) - 1).max() < 0.03
    correlations = np.corrcoef(np.concatenate([masks, np.roll(masks, 1, axis=1)]))
    assert abs(correlations - np.eye(len(correlations))).max() < 0.03


def test_torch_and_numpy_hash_alike():
    keys = draws.epoch_keys([0, 2**31 - 1], 0)[0, 0]
    expected = draws.draw(keys.view(np.uint32)[:, None], np.arange(99, dtype=np.uint32))
    assert np.array_equal(plain.draw(torch.tensor(keys), 99).numpy().view(np.uint32), expected)


def test_a_streams_key_does_not_depend_on_the_size_of_the_table():
    table = draws.epoch_keys([7], 0, purposes=100)[0, :, 0].view(np.uint32)
    assert [draws.stream_key(7, stream).item() for stream in range(100)] == table.tolist()
