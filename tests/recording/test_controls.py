"""Controls measured through hooks, against PyG with flat scores and against the app's own."""

import copy

import pandas as pd
import pytest
import torch
from torch_geometric import nn

import supergat
from supergat.analysis.controls.tampering import CONTROLS
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.nn import SupervisedGATConv
from supergat.present import story
from supergat.present.findings.controls import attention_matters
from tests import oracles
from tests.recorded import CLASSES, FEATURES, Stack, as_pyg, directed_data, record, two_layers

# Each layer type, and the weights without which all its scores are equal.
FLATTENING = {
    "GATConv": (lambda n, m: nn.GATConv(n, m, 2, False, edge_dim=2), "att"),
    "GATv2Conv": (lambda n, m: nn.GATv2Conv(n, m, 2, False, edge_dim=2), "att"),
    "TransformerConv": (lambda n, m: nn.TransformerConv(n, m, 2, False, edge_dim=2), "lin_query"),
    "SuperGATConv": (lambda n, m: nn.SuperGATConv(n, m, 2, False), "att"),
    "AGNNConv": (lambda n, m: nn.AGNNConv(), "beta"),
    "SupervisedGATConv": (lambda n, m: SupervisedGATConv(n, m, 2, False, edge_dim=2), "att"),
}


def forward(model, data):
    x = data.x
    for conv in model.convs:
        features = {"edge_attr": data.edge_attr} if hasattr(conv, "lin_edge") else {}
        x = conv(x, data.edge_index, **features)
    return x[:, :CLASSES]


@pytest.mark.parametrize("kind", FLATTENING)
def test_uniform_is_the_same_model_with_flat_scores(kind):
    data, (make, scoring) = directed_data(nodes=600), FLATTENING[kind]
    model = Stack(make(FEATURES, 6), make(6, CLASSES)).eval()
    for name, weight in model.named_parameters():
        weight.data *= 5 if scoring in name else 1
    data.y = forward(model, data).argmax(1)
    run = record({"mine": model}, data, forward=forward, save=False)
    for layer in (None, 1, 2):
        flat = copy.deepcopy(model)
        for name, weight in (flat if layer is None else flat.convs[layer - 1]).named_parameters():
            weight.data *= scoring not in name
        right = (forward(flat, data).argmax(1) == data.y)[data.test_mask].double().mean().item()
        measured = supergat.controls(run, layer=layer).set_index("control")["test_accuracy"]
        assert measured["learned"] == 1 > measured["uniform"] == right
        assert measured["shuffled"] < 1


@pytest.mark.parametrize("model", ["gat", "gatv2", "supergat-mx", "supergat-sd"])
def test_a_recorded_copy_of_a_trained_model_has_its_attention_scores_and_controls(run, model):
    arm = run.spec.arm(model)
    network = oracles.pyg_network(run.graph, arm, run.replica(arm, 0).weights)
    both = record(
        {"copy": network}, as_pyg(run.graph), forward=lambda x, _: x(run.graph), beside=run
    )
    columns = ["layer", "head", "source", "target", "e", "alpha", "phi"]
    trained, recorded = (supergat.attention(both, name, 0)[columns] for name in (model, "copy"))
    slack = 0.02 if run.model(model).probed else 1e-5  # a probe is fitted anew, to a flat minimum
    assert recorded.pop("phi").tolist() == pytest.approx(trained.pop("phi").tolist(), abs=slack)
    pd.testing.assert_frame_equal(trained, recorded, check_dtype=False, atol=1e-5)
    aucs = supergat.summary(both)["edge_auc"].iloc[-1], run.replica(arm, 0).measure("auc")
    assert aucs[0] == pytest.approx(aucs[1], abs=1e-3)
    for layer in (None, 1, 2):
        table = supergat.controls(both, layer=layer).query("seed == 0").set_index("model")
        assert table.loc["copy"].to_dict("list") == table.loc[model].to_dict("list")


def test_a_layer_with_a_message_of_its_own_is_recorded_but_not_tampered_with():
    class Doubling(nn.GATConv):
        def message(self, x_j, alpha):
            return 2 * alpha.unsqueeze(-1) * x_j

    run = record({"mine": Doubling(FEATURES, CLASSES)}, directed_data(), save=False)
    totals = supergat.attention(run).groupby("target")["alpha"].sum()
    assert totals.tolist() == pytest.approx([1] * 30)
    with pytest.raises(SpecError, match="No controls for mine: Doubling has a `message` of its"):
        supergat.controls(run)


def test_a_large_recording_leaves_out_single_layers_and_says_so(monkeypatch):
    monkeypatch.setattr("supergat.recording.reruns.MOST_EXTRA_VALUES", 100)
    run = record({"mine": two_layers()}, directed_data(), save=False)
    assert supergat.controls(run)["control"].tolist() == ["learned", "uniform", "shuffled"]
    assert "Single layers were not tried" in story.chart(View.of(run), "controls").caption
    with pytest.raises(SpecError, match="layer 2 alone: the recording is too large"):
        supergat.controls(run, layer=2)


def test_controls_name_the_layers_that_they_changed(run):
    both = record({"mine": two_layers(11)}, as_pyg(run.graph), beside=run, save=False)
    view = View.of(both, left="gat", right="mine")
    finding, chart = attention_matters(view), story.chart(view, "controls")
    for words in (finding.detail, chart.caption):
        assert "convs.0 (GATConv) and convs.1 (GATConv) of mine, and in every layer of GAT" in words
    assert "with α uniform in its recorded layers" in finding.plain
    assert "in every layer and head" in attention_matters(View.of(run)).detail


def test_a_model_of_any_depth_has_controls_in_each_layer():
    convs = [nn.GATConv(FEATURES, FEATURES, residual=True) for _ in range(15)]
    model = Stack(*convs, nn.GATConv(FEATURES, CLASSES))
    run = record({"mine": model}, directed_data(), save=False)
    assert supergat.controls(run, layer=16)["control"].tolist() == list(CONTROLS)
    expected = "the 16 recorded layers of mine, from convs.0 (GATConv) to convs.15 (GATConv)"
    assert expected in attention_matters(View.of(run)).detail


def test_a_layer_that_only_arrays_have_is_not_called_too_large():
    arrays = [([[1], [0]], [1.0])] * 3
    run = record({"mine": two_layers(), "raw": arrays}, directed_data(), save=False)
    with pytest.raises(SpecError, match="No controls for raw: arrays give only α"):
        supergat.controls(run, layer=3)


def test_uniform_keeps_the_total_of_alpha_that_is_no_softmax():
    class Summing(nn.GATConv):
        def edge_update(self, alpha_j, alpha_i, edge_attr, index, ptr, dim_size):
            return torch.full_like(alpha_j, 2.0)

    data, conv = directed_data(nodes=300), Summing(FEATURES, CLASSES)
    conv.bias.data = torch.tensor([1.0, 0, -1])
    with pytest.warns(UserWarning, match="Layer 1 of 'mine' has α that does not sum to 1"):
        run = record({"mine": conv}, data, save=False)
    controls = run.replicas[-1].recording.controls
    assert [control.scores["changed"] for control in controls] == [0] * 6
