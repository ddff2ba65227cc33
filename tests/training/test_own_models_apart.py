"""A user's module cannot change its input, read held-out labels, or cost another its results."""

import signal
from contextlib import suppress

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch_geometric.nn import GATConv, global_max_pool

import supergat
from supergat.core.split import TRAIN
from supergat.runs.pyg import as_data
from supergat.store.runs import list_runs
from supergat.training.engine.batch import Batch
from tests.graphs import random_collection, random_graph

QUICK = {"seeds": 2, "epochs": 8, "learning_rate": 0.05}


class Shifted(torch.nn.Module):
    """One GATConv on x - 1. `shift` says how that is computed."""

    def __init__(self, features, classes, shift):
        super().__init__()
        self.conv = GATConv(features, classes)
        self.shift = shift

    def forward(self, data):
        return self.conv(self.shift(data), data.edge_index)


def replace_x(data):
    data.x = data.x - 1
    return data.x


def shift_behind_autograd(data):
    data.x.numpy()[:] -= 1
    return data.x


def shift_and_wipe_targets(data):
    for name in ("y", "train_mask", "val_mask", "test_mask"):
        data[name].zero_()
    return data.x - 1


@pytest.mark.parametrize("inductive", [False, True])
def test_every_pass_sees_the_same_input(inductive):
    shifts = {
        "in place": lambda data: data.x.sub_(1),
        "replaced": replace_x,
        "through numpy": shift_behind_autograd,
        "targets wiped": shift_and_wipe_targets,
        "harmless": lambda data: data.x - 1,
    }
    own = {
        name: lambda *sizes, shift=shift: Shifted(*sizes, shift) for name, shift in shifts.items()
    }
    data = as_data(random_graph(60), False)
    before = data.x.clone()
    run = supergat.compare(data, own=own, inductive=inductive, save=False, **QUICK)
    alone = {"harmless": own["harmless"]}
    expected = supergat.compare(data, own=alone, inductive=inductive, save=False, **QUICK)
    assert torch.equal(data.x, before)
    for name in shifts:
        for seed in run.seeds:
            replica = run.replica(run.model(name), seed)
            harmless = expected.replica(expected.model("harmless"), seed)
            assert np.array_equal(replica.history.values, harmless.history.values)
            assert np.array_equal(replica.recording.logits, harmless.recording.logits)
            on_its_curve = replica.history["test_accuracy"][replica.kept_epoch - 1]
            assert replica.kept("test_accuracy") == pytest.approx(on_its_curve)


class Cheat(torch.nn.Module):
    """Predicts whatever `answers` reads from the data, and notes all that it was shown."""

    def __init__(self, answers, shown):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(()))
        self.answers = answers
        self.shown = shown

    def forward(self, data):
        self.shown.append(data)
        return self.scale * self.answers(data).float()


@pytest.mark.parametrize(
    "as_given", [lambda x: x, lambda x: as_data(x, False)], ids=["name", "Data"]
)
def test_a_module_sees_only_the_training_labels(as_given):
    graph, shown = random_graph(60), []
    own = {"cheat": lambda *_: Cheat(lambda data: F.one_hot(data.y.clamp(min=0), 3), shown)}
    run = supergat.compare(as_given(graph), own=own, save=False, **QUICK)
    expected = np.where(graph.split == TRAIN, graph.labels, -1).tolist()
    assert len(shown) > 2 * QUICK["epochs"]
    assert all(data.y.tolist() == expected for data in shown)
    replica = run.replica(run.model("cheat"), 0)
    assert replica.history["train_accuracy"][-1] == 1
    assert replica.kept("test_accuracy") == (graph.labels[graph.split == 3] == 0).mean()


def test_a_module_sees_only_the_training_marks():
    def has_marks(data):  # which is the class, in this collection
        return F.one_hot(global_max_pool(data.marks.float(), data.batch).long(), 2)

    graph, shown = random_collection(), []
    own = {"cheat": lambda *_: Cheat(has_marks, shown)}
    run = supergat.compare(as_data(graph, False), own=own, save=False, **QUICK)
    held_out = [x for data in shown for x in data.to_data_list() if not x.train_mask]
    assert held_out and not any(x.marks.any() or x.y >= 0 for x in held_out)
    replica = run.replica(run.model("cheat"), 0)
    assert (replica.history["train_accuracy"][-1], replica.kept("test_accuracy")) == (1, 0.5)


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def raise_at_once():
    raise KeyboardInterrupt


@pytest.fixture
def terminal():
    """Ctrl-C as a terminal has it, even if the tests were started in the background."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.parametrize("interrupt", [press_ctrl_c, raise_at_once])
def test_ctrl_c_keeps_the_finished_models_and_the_truth_and_says_so(terminal, interrupt):
    def interrupted(features, classes):
        if torch.initial_seed() == 1:
            interrupt()
        return GATConv(features, classes)

    graph = random_graph()
    own = {"first": GATConv, "second": interrupted, "third": GATConv}
    truth = np.arange(graph.num_edges) < 5
    with pytest.raises(KeyboardInterrupt) as raised:
        supergat.compare(graph, own=own, truth=truth, **QUICK)
    run = supergat.open_run(list_runs()[0].id)
    assert run.id in str(raised.value) and run.stopped
    seeds = {model.name: run.shared_seeds(model) for model in run.own_models}
    assert seeds == {"first": [0, 1], "second": [0]}
    assert {*map(frozenset, run.truth.tolist())} == {*map(frozenset, graph.edges[:5].tolist())}
    assert "stopped when second had 1 of 2 seeds" in supergat.verdict(run)
    assert "stopped when third had 0 of 2 seeds" in supergat.verdict(run)
    assert not supergat.open_run(supergat.compare(graph, own={"a": GATConv}, **QUICK).id).stopped


def test_ctrl_c_among_the_built_in_models_keeps_them_too(terminal):
    histories = Batch.histories

    def interrupting(batch):
        monkeypatch.undo()
        press_ctrl_c()
        return histories(batch)

    with suppress(KeyboardInterrupt), pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Batch, "histories", interrupting)
        supergat.compare(random_graph(), own={"mine": GATConv}, seeds=1, epochs=500)
    run = supergat.open_run(list_runs()[0].id)
    assert run.stopped and [len(replica.history) for replica in run.replicas] == [2, 2]
