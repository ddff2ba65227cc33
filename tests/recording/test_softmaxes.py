"""A softmax over edges that passes no tap costs the controls in all layers at once."""

import pytest
import torch
from torch_geometric.utils import scatter, softmax, to_dense_adj

import supergat
from supergat.core.errors import SpecError
from supergat.nn import AttentionTap
from tests.recorded import CLASSES, FEATURES, directed_data, record

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def scores(z, edges):
    return z[edges].prod(0).sum(1)


def send(alpha, z, edges):
    return scatter(alpha[:, None] * z[edges[0]], edges[1], dim_size=len(z))


def pygs(z, edges):
    return send(softmax(scores(z, edges), edges[1], num_nodes=len(z)), z, edges)


def divided_last(z, edges):
    weight = scores(z, edges).exp()
    totals = torch.ones(len(z)).index_add(0, edges[1], weight)
    return send(weight, z, edges) / totals[:, None]


def matrix(z, edges):
    return (z @ z.T * to_dense_adj(edges, max_num_nodes=len(z))[0]).softmax(1) @ z


def radial_mean(z, edges):
    """An exponential by edge, and a division by node, that make no softmax."""
    messages = (-scores(z, edges).abs()).exp()[:, None] * z[edges[0]]
    return scatter(messages, edges[1], dim_size=len(z), reduce="mean")


class Twice(torch.nn.Module):
    def __init__(self, other, tapped_first):
        super().__init__()
        self.lin, self.tap = torch.nn.Linear(FEATURES, CLASSES), AttentionTap()
        self.other, self.tapped_first = other, tapped_first

    def forward(self, x, edges):
        z = self.lin(x) if self.tapped_first else self.other(self.lin(x), edges)
        alpha = softmax(scores(z, edges), edges[1], num_nodes=len(z))
        z = send(self.tap(alpha, edges), z, edges)
        return (self.other(z, edges) if self.tapped_first else z), alpha


@pytest.mark.parametrize("tapped_first", [True, False])
@pytest.mark.parametrize("other", [pygs, divided_last, matrix])
def test_a_second_softmax_in_a_tapped_module_is_found(other, tapped_first):
    run = record({"mine": Twice(other, tapped_first)}, directed_data(), save=False)
    with pytest.raises(SpecError, match="a softmax over edges in Twice was not recorded"):
        supergat.controls(run)
    assert "AttentionTap" in run.cautions[0] and not run.models[0].has("effects")
    assert len(supergat.controls(run, layer=1)) == 3


@pytest.mark.parametrize("tapped_first", [True, False])
@pytest.mark.parametrize("other", [radial_mean, lambda z, _: z.softmax(1)])
def test_what_is_no_softmax_over_edges_costs_nothing(other, tapped_first):
    run = record({"mine": Twice(other, tapped_first)}, directed_data(), save=False)
    assert run.models[0].has("controls") and not run.cautions
