"""SupervisedPooling, against PyG's layers."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch_geometric import nn

from supergat.nn import SupervisedPooling
from supergat.runs.pyg import as_data, as_one
from tests.graphs import random_collection


@pytest.fixture
def data():
    torch.manual_seed(0)
    return as_one(as_data(random_collection(), False))


def test_attention_is_attentional_aggregation(data):
    ours = SupervisedPooling(6, "attention")
    theirs = nn.aggr.AttentionalAggregation(torch.nn.Linear(6, 1))
    theirs.load_state_dict(ours.state_dict())
    out = ours(data.x, data.edge_index, data.batch)
    torch.testing.assert_close(out, theirs(data.x, data.batch))
    expected = F.binary_cross_entropy(theirs.gate_nn(data.x).sigmoid()[:, 0], data.marks.float())
    torch.testing.assert_close(ours.pooling_loss(data.marks), expected)
    torch.testing.assert_close(ours(data[3].x, data[3].edge_index), out[3:4])


@pytest.mark.parametrize("sign", [1, -1])
def test_sag_is_sag_pooling_with_its_loss_on_the_scores_that_select(data, sign):
    ours, theirs = SupervisedPooling(6, ratio=0.3), nn.SAGPooling(6, 0.3)
    theirs.select.weight.data.fill_(0.4 * sign)
    ours.load_state_dict(theirs.state_dict())
    x, _, _, batch, *_ = theirs(data.x, data.edge_index, batch=data.batch)
    expected = torch.cat([nn.global_mean_pool(x, batch), nn.global_max_pool(x, batch)], 1)
    torch.testing.assert_close(ours(data.x, data.edge_index, data.batch), expected)
    s = sign * theirs.gnn(data.x, data.edge_index)[:, 0]
    loss = F.binary_cross_entropy_with_logits(s, data.marks.float())
    torch.testing.assert_close(ours.pooling_loss(data.marks), loss)
    assert ours.out_channels == expected.shape[1] and not ours.select.weight.requires_grad


@pytest.mark.parametrize(("ratio", "kept"), [(0.5, [2, 3]), (1.0, [2, 3, 1, 0]), (3, [2, 3, 1])])
def test_sag_ranks_by_scores_whose_tanh_is_the_same(ratio, kept):
    layer, x = SupervisedPooling(1, ratio=ratio), torch.tensor([[20.0], [30], [50], [40]])
    layer.gnn.lin_root.weight.data.fill_(1)
    layer.gnn.lin_rel.bias.data.zero_()
    pooled = layer(x, torch.empty(2, 0, dtype=torch.long))
    torch.testing.assert_close(pooled, torch.tensor([[x[kept].mean(), 50]]))


@pytest.mark.parametrize("ratio", [0, -0.5, 1.5, None])
def test_a_ratio_that_means_nothing_is_refused(ratio):
    with pytest.raises(ValueError, match="ratio must be a share"):
        SupervisedPooling(4, ratio=ratio)


def test_only_the_marks_of_the_chosen_graphs_count(data):
    layer, training = SupervisedPooling(6), as_one(data[data.train_mask])
    with pytest.raises(RuntimeError, match="Call the layer"):
        layer.pooling_loss(data.marks)
    layer(training.x, training.edge_index, training.batch)
    alone = layer.pooling_loss(training.marks)
    with pytest.raises(ValueError, match=r"marks for .* pooled nodes"):
        layer.pooling_loss(data.marks)
    layer(data.x, data.edge_index, data.batch)
    hidden = data.marks.float().where(data.train_mask[data.batch], torch.nan)
    torch.testing.assert_close(layer.pooling_loss(hidden, data.train_mask), alone)
    with pytest.raises(ValueError, match="one value for each graph"):
        layer.pooling_loss(data.marks, data.train_mask[data.batch])
    assert copy.deepcopy(layer).state_dict().keys() == layer.state_dict().keys()
