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
from supergat.training.kernels.interface import PairPool
from tests.graphs import random_graph

edge_lists = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=40)


@given(edge_lists, st.sampled_from(["uniform", "two-hop"]))
def test_the_numbering_covers_each_allowed_pair_exactly_once(edges, kind):
    graph = random_graph(7, edges=edges)
    distance = dict(nx.all_pairs_shortest_path_length(nx.from_scipy_sparse_array(graph.adjacency)))
    allowed = (2,) if kind == "two-hop" else range(2, 100)
    expected = [(j, i) for i in range(7) for j in range(7) if distance[i].get(j, 99) in allowed]
    pool = SAMPLERS[kind].non_edges(graph)
    assert list(map(tuple, pool.pairs(np.arange(pool.count)))) == expected


def test_drawn_negatives_are_uniform_non_edges_and_pairs_are_kept_with_p_e():
    graph = random_graph()
    pool = PairPool.of(graph, "uniform", 1, torch.device("cpu"))
    keys = torch.tensor(draws.epoch_keys([0], 300)[1:, :, 0].T)  # epochs in place of replicas
    pairs = plain.sample_pairs(pool, keys, torch.full((300,), round(0.9 * draws.UNIT)))
    source, target = (end[:, pairs.positives :].flatten().numpy().copy() for end in pairs[:2])
    assert len(source) == 300 * 2 * graph.num_edges and not graph.looped[target, source].any()
    counts = np.unique(source * 100 + target, return_counts=True)[1]
    assert len(counts) == pool.non_edges.count and stats.chisquare(counts).pvalue > 0.001
    assert pairs.kept.mean() == pytest.approx(0.9, abs=0.005)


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
