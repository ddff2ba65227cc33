"""A model comes back as it was, and a failure names its cause and saves nothing."""

import random

import numpy as np
import pytest
import torch
from torch_geometric import nn
from torch_geometric.data import HeteroData

import supergat
from supergat.core.errors import RecordingError
from supergat.nn import SupervisedGATConv
from tests.recorded import CLASSES, FEATURES, Stack, directed_data, record, two_layers


class Meddling(Stack):
    """Does in a pass what real models do, all at once."""

    def __init__(self, fails):
        super().__init__(nn.SuperGATConv(FEATURES, 4, heads=2), SupervisedGATConv(8, CLASSES))
        self.norm, self.fails = torch.nn.BatchNorm1d(FEATURES), fails
        self.embedding = torch.nn.Embedding(30, FEATURES, max_norm=0.1)  # rescales its weights
        self.register_buffer("calls", torch.zeros(()))

    def forward(self, x, edge_index):
        self.calls += 1
        if not self.training:
            x += self.embedding(torch.arange(30))
        noise = random.random() + np.random.rand() + torch.rand(())
        self.kept = super().forward(self.norm(x) + 0 * noise, edge_index)
        if self.fails and not self.training:
            raise KeyError("late")
        return self.kept


def state_of(model):
    hooks = [
        (path, name, list(value))
        for path, module in model.named_modules()
        for name, value in vars(module).items()
        if name.endswith("hooks")
    ]
    return {
        "modes": [x.training for x in model.modules()],
        "values": {name: x.tolist() for name, x in model.state_dict().items()},
        "gradients": [x.grad is not None and x.grad.tolist() for x in model.parameters()],
        "trainable": [x.requires_grad for x in model.parameters()],
        "attributes": [{name: id(x) for name, x in vars(own).items()} for own in model.modules()],
        "hooks": hooks,
        "random": (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]),
        "torch": (torch.get_rng_state().tolist(), torch.is_grad_enabled()),
    }


@pytest.mark.parametrize("fails", [False, True])
def test_recording_in_the_middle_of_a_training_step_changes_nothing(fails):
    data, model = directed_data(), Meddling(fails)
    model.norm.eval().weight.requires_grad_(False)
    model.convs[0].register_forward_hook(lambda *_: None)
    model(data.x, data.edge_index).sum().backward()
    out = model(data.x, data.edge_index)
    supervision = model.convs[0].get_attention_loss().item()
    before, features = state_of(model), data.x.clone()
    if fails:
        with pytest.raises(RecordingError, match="KeyError"):
            record({"mine": model}, data)
    else:
        assert len(supergat.controls(record({"mine": model}, data))) == 3
    assert state_of(model) == before and torch.equal(data.x, features)
    assert model.convs[0].get_attention_loss().item() == supervision
    (out.sum() + model.convs[1].edge_loss()).backward()


def spoiled(name, value=torch.nan):
    model = two_layers()
    model.get_parameter(name).data.fill_(value)
    return model


class Idle(Stack):
    def forward(self, x, edge_index):
        return x


class Needy(Stack):
    def forward(self, x, edge_index, depth):
        return x


EDGES, HALVES = np.array([[0, 1], [2, 2]]), np.full((2, 1), 0.5)
FAILURES = {
    "No attention layer was found in 'bad', which has GCNConv": lambda: nn.GCN(FEATURES, 4, 2),
    r"never called convs.0 \(GATConv\)": lambda: Idle(nn.GATConv(1, 1)),
    r"'bad' failed in convs.1 \(GATConv\): .*mat1": lambda: Stack(
        nn.GATConv(FEATURES, 4), nn.GATConv(9, CLASSES)
    ),
    "missing 1 required.*'depth'.*pass forward=": lambda: Needy(nn.GATConv(1, 1)),
    r"Layer 2 of 'bad', convs.1 \(GATConv\), has NaN": lambda: spoiled("convs.1.att_src"),
    r"output of 'bad' holds NaN.*from convs.1 \(GATConv\)": lambda: spoiled("convs.1.bias"),
    "output of 'bad' holds NaN or infinity": lambda: spoiled("convs.1.bias", torch.inf),
    "output of 'bad' holds NaN or inf": lambda: spoiled("convs.1.bias", -torch.inf),
    r"convs.0 \(GATConv\) of 'bad' .*data.edge_attr did not reach it.*forward=": lambda: Stack(
        nn.GATConv(FEATURES, CLASSES, edge_dim=2)
    ),
    "has no weights yet": lambda: nn.GATConv(-1, CLASSES),
    "must be a torch module, or a list.*not OrderedDict": lambda: two_layers().state_dict(),
    "not an empty list": list,
    "'bad' is the class Stack. Give an instance": lambda: Stack,
    r"Layer 2 of 'bad' has α of shape \(3, 1\) for 2 edges.*self-loops": lambda: [
        (EDGES, HALVES),
        (EDGES, np.ones((3, 1))),
    ],
    r"Layer 1 of 'bad' has α of shape \(8, 2\)": lambda: [(EDGES, np.ones((8, 2)))],
    r"Layer 1 of 'bad' has an edge_index of shape \(3, 2\)": lambda: [(np.ones((3, 2), int), [1])],
    "Layer 1 of 'bad' has an edge_index of float64": lambda: [(EDGES / 1, HALVES)],
    "Layer 1 of 'bad' has an edge at a node outside 0 to 29": lambda: [(EDGES + 28, HALVES)],
    "Layer 1 of 'bad' has NaN or infinite α on 1 of its 2": lambda: [(EDGES, [0.5, np.nan])],
    "Layer 1 of 'bad' has negative α": lambda: [(EDGES, -HALVES)],
    "Layer 1 of 'bad' is not a pair of arrays": lambda: [(EDGES, ["a", "b"])],
}


@pytest.mark.parametrize("message", FAILURES)
def test_a_failure_is_one_error_that_names_the_layer_and_saves_nothing(message, home):
    with pytest.raises(RecordingError, match=message) as caught:
        record({"good": two_layers(), "bad": FAILURES[message]()}, directed_data())
    assert "\n" not in str(caught.value) and not list(home.rglob("*"))


@pytest.mark.parametrize(
    ("models", "data", "message"),
    [
        (two_layers(), directed_data(), 'as in {"mine": model}'),
        ({"": two_layers()}, directed_data(), "name must be 1 to 40 characters"),
        ({"a": two_layers(), "A": two_layers()}, directed_data(), "already has a model called 'A'"),
        ({"mine": two_layers()}, [1, 2], "must be a PyG Data.*not list"),
        ({"mine": two_layers()}, directed_data(x=None), "`data` has no x.*forward="),
        ({"mine": two_layers()}, HeteroData(), "several types of node"),
    ],
)
def test_wrong_arguments(models, data, message):
    with pytest.raises(supergat.SuperGATError, match=message):
        record(models, data)


def test_a_forward_of_the_wrong_form_is_told_the_right_one():
    with pytest.raises(RecordingError, match=r"`forward` must take \(model, data\)"):
        record({"mine": two_layers()}, directed_data(), forward=lambda data: data)
