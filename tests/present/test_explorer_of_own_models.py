"""What only users' models bring to the explorer."""

import torch
from torch_geometric.data import Data
from torch_geometric.nn import FAConv, GATConv

import supergat
from supergat.analysis.views import View
from supergat.present.explorer.figures import explore

STAR = torch.tensor([[1, 2, 3], [0, 0, 0]])


def around_the_hub(layer, forward, **data):
    run = supergat.record({"mine": layer}, Data(torch.randn(4, 3), STAR, **data), forward=forward)
    return run, explore(View.of(run, node=0, edge="2-0"))


def test_an_edges_weight_stands_beside_its_alpha():
    weights = torch.tensor([[0.5], [2.5], [7.0]])
    layer = GATConv(3, 2, edge_dim=1)
    _, around = around_the_hub(
        layer, lambda m, d: m(d.x, d.edge_index, d.edge_attr), edge_attr=weights
    )
    labels = {x["of"]: x["text"] for x in around.scene["panels"][0]["labels"]}
    assert around.finding.detail.endswith(" 2.5.") and labels[3].endswith(" 7")


def test_signed_attention_is_drawn_by_its_size():
    torch.manual_seed(1)
    run, around = around_the_hub(FAConv(3), lambda m, d: m(d.x, d.x, d.edge_index))
    alpha = supergat.attention(run).query("target == '0'").set_index("source")["alpha"]
    links = around.links[0].set_index(around.links[0]["source"].astype(str))
    assert (alpha < 0).any() and all(x["width"] > 0 for x in around.scene["panels"][0]["links"])
    torch.testing.assert_close(
        links["ratio"][alpha.index].to_numpy(),
        (abs(alpha) / abs(alpha).mean()).to_numpy(float),
        atol=1e-5,
        rtol=0,
    )
