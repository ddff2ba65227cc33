"""What a recorded run knows of its graph, and how it is kept."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.nn import GATConv

import supergat
from supergat.analysis.baselines import floors
from supergat.analysis.map.graph_map import strongest_links
from supergat.analysis.results.notices import below_floors
from supergat.analysis.views import View
from supergat.core.errors import RecordingError, SpecError, StoreError
from supergat.core.split import TEST
from supergat.store import bundle, runs
from tests.graphs import random_graph
from tests.recorded import (
    FEATURES,
    as_pyg,
    beside_trained,
    directed_data,
    every_kind_of_layer,
    record,
    three_layers,
    two_layers,
    uneven_pair,
)

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-2-recorded"


def accuracy(run):
    return supergat.summary(run).set_index("model")["test_accuracy"]["mine"]


def test_labels_masks_and_names_are_used():
    names = [f"paper {n}" for n in range(30)]
    data = directed_data(test_mask=torch.tensor([3, 5, 28]), node_names=names, val_mask=None)
    data.train_mask[[3, 5, 28]] = False
    model = two_layers().eval()
    run = record({"mine": model}, data)
    right = (model(data.x, data.edge_index).argmax(1) == data.y)[[3, 5, 28]]
    assert accuracy(run) == right.double().mean().item()
    assert list(run.graph.node_names) == names
    assert supergat.verdict(run) == f"Accuracy on 3 test nodes: mine {accuracy(run):.1%}."


@pytest.mark.parametrize(
    "finish",
    [
        lambda x: x[:, 1] - x[:, 0],
        lambda x: x.softmax(1)[:, 1:],
        lambda x: x.log_softmax(1),
        lambda x: (x.repeat(1, 4), x),
        lambda x: {"hidden": -x, "logits": x},
        lambda x: (x, x.softmax(1)),
    ],
    ids=[
        "one logit",
        "one probability",
        "log probabilities",
        "after embeddings",
        "by name",
        "twice",
    ],
)
def test_outputs_as_people_write_them(finish):
    data, conv = directed_data(nodes=90, y=torch.arange(90) % 2), GATConv(FEATURES, 2)
    run = record(
        {"mine": conv}, data, forward=lambda model, data: finish(model(data.x, data.edge_index))
    )
    logits = conv(data.x, data.edge_index).detach()
    assert accuracy(run) == (logits.argmax(1) == data.y)[data.test_mask].double().mean().item()


@pytest.mark.parametrize(
    ("changes", "model", "cause"),
    [
        ({"y": None}, two_layers(), "the graph has no classes"),
        ({"train_mask": None, "test_mask": None}, two_layers(), "the graph has no test nodes"),
        (
            {},
            GATConv(FEATURES, 16),
            "the output has shape (30, 16), for 30 nodes in 3 classes "
            "(if each column is a class, give data.class_names)",
        ),
    ],
)
def test_without_an_accuracy_there_is_still_attention(changes, model, cause):
    run = record({"mine": model}, directed_data(**changes))
    assert supergat.verdict(run) == f"No test accuracy for mine: {cause}."
    assert np.isnan(accuracy(run))
    assert supergat.attention(run).query("layer == 1 and head == 1")[
        "alpha"
    ].sum() == pytest.approx(30)


@pytest.mark.parametrize(
    ("finish", "said", "cause"),
    [
        (lambda x: (-x, x), True, "2 outputs could be the class scores"),
        (lambda x: x.log_softmax(1)[:, 1], None, "of logits or of log-probabilities"),
    ],
)
def test_an_ambiguous_output_gives_no_accuracy(finish, said, cause):
    data, conv = directed_data(y=torch.arange(30) % 2), GATConv(FEATURES, 2)
    run = record(
        {"mine": conv}, data, forward=lambda f, x: finish(f(x.x, x.edge_index)), class_scores=said
    )
    assert np.isnan(accuracy(run)) and cause in supergat.verdict(run)


@pytest.mark.parametrize("by_name", [False, True])
def test_one_negative_column_is_logits_if_the_user_says_so(by_name):
    data, conv = directed_data(90, y=(torch.arange(90) % 5 == 0).long()), GATConv(FEATURES, 1)
    conv.bias.data.fill_(-10)

    def forward(model, data):
        logits = model(data.x, data.edge_index)
        return {"logits": logits} if by_name else logits

    run = record({"mine": conv}, data, forward=forward, class_scores=None if by_name else True)
    assert accuracy(run) == (data.y[data.test_mask] == 0).double().mean().item()
    logits = conv(data.x, data.edge_index).detach()
    np.testing.assert_array_equal(np.diff(run.replicas[0].recording.logits), logits)


def test_of_several_splits_the_user_chooses_one():
    data = directed_data()
    tested = data.test_mask.roll(3).nonzero().ravel().tolist()
    for mask in ("train_mask", "val_mask", "test_mask"):
        data[mask] = torch.stack([data[mask], data[mask].roll(3)], dim=1)
    for number, message in ((None, "2 splits.*split_number="), (2, "no split 2")):
        with pytest.raises(RecordingError, match=message):
            record({"mine": two_layers()}, data, split_number=number)
    run = record({"mine": two_layers()}, data, split_number=1)
    assert run.graph.nodes_in(TEST).tolist() == tested


def test_arrays_that_are_no_softmax_are_kept_as_given_with_a_warning():
    edges = np.array([[2, 2], [0, 1]])
    with pytest.warns(UserWarning, match="does not sum to 1.*wrong way round"):
        run = record({"mine": [(edges, [0.25, 0.75])]}, directed_data())
    assert supergat.attention(run)["alpha"].tolist() == [0.25, 0.75]


def test_beside_keeps_the_trained_models_and_leaves_their_run_alone(run):
    runs.save_run(run)
    both = record({"mine": two_layers(11)}, as_pyg(run.graph), beside=run)
    for opened in (both, supergat.open_run(both.id)):
        table = supergat.summary(opened)
        pd.testing.assert_frame_equal(table[:-1], supergat.summary(run), check_dtype=False)
        assert "does not rank" in supergat.verdict(opened)
        assert supergat.verdict(opened, "gat", "supergat") == supergat.verdict(run)
    assert not any(x.recording for x in supergat.open_run(run.id).replicas)
    with pytest.raises(RecordingError, match="already has a model called 'GAT'"):
        record({"GAT": two_layers(11)}, run.graph, beside=run)


def test_beside_refuses_another_graph_and_notes_a_leak(run, home):
    data, models = as_pyg(run.graph), {"mine": two_layers(11)}
    renumbered = data.clone().update({"edge_index": (data.edge_index + 1) % 60})
    relabelled = data.clone().update({"y": data.y.roll(1)})
    for other, cause in (
        (as_pyg(random_graph()), "it has 60 nodes"),
        (renumbered, "its edges join other nodes"),
        (relabelled, "of its nodes have another class"),
    ):
        with pytest.raises(RecordingError, match=f"`beside` is a run on another graph.*{cause}"):
            record(models, other, beside=run)
    assert not list(home.rglob("*"))
    data.train_mask, data.test_mask = data.test_mask, data.train_mask
    with pytest.warns(UserWarning, match="18 of the 18 test nodes are in the recorded data's"):
        assert np.isnan(accuracy(record(models, data, beside=run)))


@pytest.mark.parametrize(("mask", "part"), [("train_mask", "training"), ("val_mask", "validation")])
def test_test_nodes_that_were_trained_on_are_left_out_and_counted(run, mask, part):
    data, model = as_pyg(run.graph), two_layers(11).eval()
    data[mask] = torch.arange(60) < 20
    tested = data.test_mask & ~data.train_mask
    right = (model(data.x, data.edge_index).argmax(1) == data.y)[tested]
    for beside in (None, run):
        with pytest.warns(UserWarning, match=f"^6 of .* test nodes .* {part} mask"):
            recorded = record({"mine": model}, data, beside=beside)
        assert accuracy(recorded) == right.double().mean().item()
    assert ("different nodes" in supergat.verdict(recorded)) == (part == "training")


def test_without_training_nodes_there_are_no_floors():
    run = record({"mine": two_layers()}, directed_data(train_mask=None))
    assert floors(run.graph) == {}
    assert below_floors(run, {run.models[0]: 0}) == ""


def test_point_clouds_whose_models_make_their_own_edges_stand_side_by_side():
    data = directed_data(edge_index=None, edge_attr=None)
    first = record({"near": [([[1], [0]], [1.0])]}, data)
    both = record({"far": [([[9], [0]], [1.0])]}, data, beside=first)
    assert supergat.attention(both)["source"].tolist() == ["9", "1"]


def test_labels_that_the_run_beside_cannot_use_are_not_dropped_silently():
    first = record({"old": two_layers()}, directed_data(y=None))
    with pytest.warns(UserWarning, match="labels and masks are not used"):
        record({"mine": two_layers()}, directed_data(), beside=first)


def test_a_view_opens_on_a_node_that_the_recording_reaches_and_takes_a_tensor():
    run = record({"star": ([[1, 2], [4, 4]], [0.7, 0.3])}, "karate", name=3)
    assert (run.name, View.of(run).centre) == ("3", 4)
    assert View.of(run, node=torch.tensor(7)).centre == 7


def test_the_map_draws_repeated_edges_as_one_link():
    edges, alpha = [[1, 1, 2, 3], [0, 0, 0, 0]], [0.5, 0.1, 0.35, 0.05]
    run = record({"mine": [(edges, alpha)]}, directed_data())
    layer = View.of(run).snapshot(run.models[0]).layer(1)
    links = strongest_links(layer, None, np.arange(30), 10)
    assert links.source.tolist() == [2, 1]
    assert links.ratio.tolist() == pytest.approx([0.35 * 4, 0.6 * 2])


@pytest.mark.parametrize("make", [uneven_pair, beside_trained, every_kind_of_layer])
def test_a_recording_travels_in_a_run_file_and_opens_without_torch(make, tmp_path, monkeypatch):
    run = make()
    supergat.export_run(run, "bundle", tmp_path / "run.supergat")
    monkeypatch.setenv("SUPERGAT_HOME", str(tmp_path / "laptop"))
    added = bundle.add_bundle((tmp_path / "run.supergat").read_bytes(), "run.supergat")
    script = f"""
import sys
from supergat.analysis.results.verdict import verdict_of
from supergat.store.runs import open_run
run = open_run({added.id!r})
print(verdict_of(run, *run.default_pair()).sentence, "torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == f"{supergat.verdict(run)} False\n"
    for table in (supergat.attention, supergat.controls, supergat.summary):
        pd.testing.assert_frame_equal(table(supergat.open_run(added.id)), table(run))


def test_a_run_file_with_edges_outside_its_graph_is_refused():
    run = uneven_pair(save=False)
    layer = run.replicas[-1].recording.layers[0]
    layer.edges.source[0] = 10**6
    with pytest.raises(StoreError, match="damaged"):
        bundle.add_bundle(bundle.bundle_bytes(run), "run.supergat")


def test_recordings_of_format_2_still_open():
    """Never regenerate these files."""
    expected = json.loads((FIXTURE / "expected.json").read_text())
    run = supergat.open_run(FIXTURE / "run.supergat")
    assert supergat.summary(run)["test_accuracy"].dropna().tolist() == expected["accuracy"]
    controls = supergat.controls(run).query("model == 'mine'")
    assert controls["test_accuracy"].tolist() == expected["controls"]
    e = supergat.attention(run, "mine").groupby("layer")["e"].max()
    assert e.tolist() == pytest.approx(expected["e"], abs=1e-5)
    for model in ("mine", "arrays"):
        assert supergat.attention(run, model)["alpha"][-20:].tolist() == expected[model]


def test_the_commands_know_a_recorded_run(command, tmp_path):
    run = record({"mine": three_layers(34)}, "karate", name="My own")
    assert "My own" in command("runs").out
    assert command("export", run.id, "--attention", tmp_path / "a.csv").status == 0
    assert len(pd.read_csv(tmp_path / "a.csv")) == 156 * (4 + 2 + 1)
    refused = command("export", run.id, "--weights", tmp_path / "w.safetensors")
    assert refused.status and "no weights for mine" in refused.err
    with pytest.raises(SpecError, match=r"no model 'gat'\. There is only mine"):
        supergat.verdict(run, "gat")
