"""e and φ of recorded layers, on edges and non-edges, and when there are none."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from sklearn.metrics import roc_auc_score
from torch_geometric import nn

import supergat
from supergat.analysis.attention.pairs import sampled_non_edges
from supergat.analysis.views import View
from supergat.core.edges import both_directions
from supergat.core.errors import SpecError
from supergat.nn import SupervisedGATConv
from supergat.present.findings.edges import tells_edges
from tests.graphs import random_graph
from tests.recorded import as_pyg, every_kind_of_layer, record

GRAPH = random_graph(dense=True)
DATA = as_pyg(GRAPH)
PAIRS = torch.cartesian_prod(torch.arange(24), torch.arange(24)).T


def recorded_layer(conv):
    run = record({"mine": conv}, DATA, save=False)
    return run, View.of(run).snapshot(run.models[0]).layer(1)


def by_head(lin, nodes):
    return lin(DATA.x)[nodes].view(-1, 3, 4)


def gat_e(conv, j, i):
    terms = by_head(conv.lin, j) * conv.att_src + by_head(conv.lin, i) * conv.att_dst
    return F.leaky_relu(terms.sum(-1), 0.2)


def gatv2_e(conv, j, i):
    return (F.leaky_relu(by_head(conv.lin_l, j) + by_head(conv.lin_r, i), 0.2) * conv.att).sum(-1)


def transformer_e(conv, j, i):
    return (by_head(conv.lin_key, j) * by_head(conv.lin_query, i)).sum(-1) / 2


def agnn_e(conv, j, i):
    return conv.beta * F.cosine_similarity(DATA.x[j], DATA.x[i])[:, None]


@pytest.mark.parametrize(
    ("kind", "e"),
    [
        (nn.GATConv, gat_e),
        (nn.GATv2Conv, gatv2_e),
        (nn.TransformerConv, transformer_e),
        (nn.AGNNConv, agnn_e),
    ],
)
def test_e_of_any_pair_with_a_probe_for_phi(kind, e):
    torch.manual_seed(0)
    conv = kind() if kind is nn.AGNNConv else kind(11, 4, heads=3)
    for weight in conv.parameters():
        weight.data *= 1.5
    run, layer = recorded_layer(conv)
    np.testing.assert_allclose(layer.e(*PAIRS.numpy()), e(conv, *PAIRS).detach(), atol=1e-4)
    assert supergat.summary(run)["phi_is_probe"].tolist() == [True]


@pytest.mark.parametrize("kind", ["supervised", "MX", "SD"])
def test_a_layer_that_predicts_edges_keeps_its_own_phi(kind):
    torch.manual_seed(0)
    if kind == "supervised":
        conv = SupervisedGATConv(11, 4, heads=3)
        conv.f_e.data = torch.tensor([2.0, -0.5, 1.5, 0.3])
    else:
        conv = nn.SuperGATConv(11, 4, heads=3, attention_type=kind)

    def logits(pairs):
        j, i = pairs = torch.as_tensor(np.array(pairs)).long()
        if kind == "supervised":
            conv(DATA.x, DATA.edge_index)
            return conv.edge_logits(pairs).detach()
        z_i, z_j = by_head(conv.lin, i), by_head(conv.lin, j)
        return conv.get_attention(i, z_i, z_j, 24, return_logits=True).mean(1).detach()

    run, layer = recorded_layer(conv)
    np.testing.assert_allclose(layer.phi(*PAIRS.numpy()), logits(PAIRS).sigmoid(), atol=1e-5)
    linked, unlinked = (logits(both_directions(x)) for x in (GRAPH.edges, sampled_non_edges(GRAPH)))
    auc = roc_auc_score([1] * len(linked) + [0] * len(unlinked), torch.cat([linked, unlinked]))
    (row,) = supergat.summary(run).itertuples()
    assert "cosine_auc" not in row._fields  # the features are not kept
    assert (row.edge_auc, row.phi_is_probe) == (pytest.approx(auc, abs=1e-3), False)


def test_only_the_layers_without_a_phi_of_their_own_are_called_probes():
    run = every_kind_of_layer(save=False)
    said = [tells_edges(View.of(run, layer=n, left="mine")).detail for n in (1, 2, 3, 4)]
    assert ["mine (fitted probe)" in x for x in said] == [False, False, True, True]
    assert supergat.summary(run)["phi_is_probe"].tolist() == [False, True]


class Sharper(nn.GATConv):
    def edge_update(self, alpha_j, alpha_i, edge_attr, index, ptr, dim_size):
        return super().edge_update(9 * alpha_j, 9 * alpha_i, edge_attr, index, ptr, dim_size)


@pytest.mark.parametrize(
    ("conv", "edges", "cause"),
    [
        (nn.GATConv(11, 3, edge_dim=1), DATA.edge_index, "uses edge features"),
        (nn.GATv2Conv(11, 3, negative_slope=0.1), DATA.edge_index, "another negative_slope"),
        (nn.GATConv((11, 11), 3), DATA.edge_index, "projects sources and targets apart"),
        (Sharper(11, 3), DATA.edge_index, "usual equation does not give"),
        (nn.GATConv(11, 3), DATA.edge_index[:, 1:], "directed or repeated edges"),
        (nn.GATConv(11, 3), DATA.edge_index.repeat(1, 2), "directed or repeated edges"),
    ],
)
def test_a_score_that_would_not_be_the_layers_own_is_left_out(conv, edges, cause):
    run = record({"mine": conv}, DATA.clone().update({"edge_index": edges}), save=False)
    table = supergat.attention(run)
    assert table[["e", "phi"]].isna().all(axis=None) and table["alpha"].notna().all()
    with pytest.raises(SpecError, match=f"No score e or edge probability φ for mine: .*{cause}"):
        supergat.plot(run, "roc")


def test_half_precision_is_named_as_the_reason_for_no_score():
    data = DATA.clone().update({"x": DATA.x.bfloat16()})
    run = record({"mine": nn.GATConv(11, 3).bfloat16()}, data, save=False)
    assert "half precision" in run.models[0].why_no("scores")
