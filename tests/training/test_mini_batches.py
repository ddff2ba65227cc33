"""A collection's training in parts, against a hand-written PyG loop."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load
from torch_geometric.data import Batch as PyGBatch

import supergat
from supergat.core.errors import SpecError
from supergat.core.split import TRAIN
from supergat.models.arm import Arm
from supergat.present.export.weights import weights_bytes
from supergat.runs.model import Model
from supergat.runs.presets import make_spec
from supergat.runs.replica import Replica
from supergat.runs.run import Run
from supergat.runs.spec import RunSpec
from supergat.training.engine.batch import Batch
from supergat.training.engine.problem import Problem
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import tuned
from supergat.training.mini_batches import draw_parts
from supergat.training.train import train
from tests.graphs import measured, random_collection, random_graph
from tests.oracles import PyGPooled
from tests.training.test_own_models import supervised

GRAPH = random_collection()


@given(st.integers(1, 300), st.integers(0, 80))
def test_the_parts_hold_each_graph_once_and_are_nearly_equal(count, batch_size):
    parts = draw_parts(count, batch_size)
    sizes = [len(part) for part in parts]
    assert sorted(np.concatenate(parts)) == list(range(count))
    assert max(sizes) <= (batch_size or count) and max(sizes) - min(sizes) <= 1
    assert (len(parts) - 1) * batch_size < count


@given(st.sets(st.integers(0, 39), min_size=1))
def test_taking_whole_graphs_is_taking_their_nodes(numbers):
    graph, numbers = measured(GRAPH), np.array(sorted(numbers))
    expected = graph.subgraph(graph.graphs.nodes_in(numbers))
    assert graph.of_graphs(numbers).fingerprint == expected.fingerprint


def exported(graph, arm, weights):
    network = PyGPooled(graph, arm)
    replica = Replica(Model.of(arm), 0, weights=weights)
    run = Run(name="test", graph=graph, replicas=(replica,))
    network.load_state_dict(load(weights_bytes(run, replica)))
    return network


@pytest.mark.parametrize("ops", [plain, tuned], ids=["plain", "tuned"])
@pytest.mark.parametrize("graph", [GRAPH, measured(GRAPH)], ids=["classes", "measurement"])
def test_an_epoch_is_adam_on_each_part_in_turn(graph, ops):
    sizes = {"heads": 2, "hidden": 3, "layers": 3, "dropout": 0, "lambda_2": 0}
    arm = Arm(model="gat", readout="mean", batch_size=7, learning_rate=0.01, **sizes)
    problem = Problem.of(graph, arm, torch.device("cpu"))
    batch = Batch([(arm, 0)], problem, RunSpec(arms=[arm], epochs=2), ops)
    theirs = exported(graph, arm, batch.named(batch.weights[0]))
    optimiser = torch.optim.Adam(theirs.parameters(), 0.01)
    training = graph.task.examples_in(TRAIN)
    values = torch.tensor(graph.task.labels)
    losses = []
    for numbers in [training[part] for part in draw_parts(len(training), 7)] * 2:
        optimiser.zero_grad()
        outputs = theirs(graph.subgraph(graph.graphs.nodes_in(numbers)))[0]
        if graph.num_classes:
            loss = F.cross_entropy(outputs, values[numbers].long())
        else:
            wanted = (values[numbers] - values[training].mean()) / values[training].std(False)
            loss = F.mse_loss(outputs[:, 0], wanted)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    batch.advance(2)
    assert len(losses) == 6
    by_epoch = np.reshape(losses, (2, 3)).mean(axis=1)
    np.testing.assert_allclose(batch.histories()[0]["loss_v"], by_epoch, rtol=1e-3)
    ours = exported(graph, arm, batch.named(batch.weights[0]))
    np.testing.assert_allclose(ours(graph)[0].detach(), theirs(graph)[0].detach(), atol=2e-3)


def test_seeds_stay_paired_and_repeat_and_each_step_has_its_own_noise():
    settings = {"seeds": 2, "epochs": 3, "dropout": 0.3, "lambda_e": 0, "lambda_p": 0}
    first, again = (train(GRAPH, make_spec(GRAPH, batch_size=6, **settings)) for _ in range(2))
    gat, other_seed, twin, _ = (replica.history for replica in first.replicas)
    assert gat == twin == again.replicas[0].history and gat != other_seed
    whole, large = (train(GRAPH, make_spec(GRAPH, batch_size=n, **settings)) for n in (0, 999))
    assert whole.replicas[0].history == large.replicas[0].history != gat
    arm = first.spec.arms[0]
    batch = Batch([(arm, 0)], Problem.of(GRAPH, arm, torch.device("cpu")), first.spec, tuned)
    assert batch.salts[0] == 0 and len(set(batch.salts)) == 4


def test_a_users_module_takes_the_same_parts():
    settings = {"lambda_e": 0, "lambda_p": 3, "learning_rate": 0.05, "lambda_2": 0, "epochs": 2}
    run = supergat.compare(GRAPH, own={"mine": supervised}, seeds=[4], batch_size=7, **settings)
    training = [data for data in run.to_pyg() if data.train_mask]
    parts = [PyGBatch.from_data_list([training[n] for n in part]) for part in draw_parts(20, 7)]
    torch.manual_seed(4)
    model = supervised(6, 2)
    optimiser = torch.optim.Adam(model.parameters(), 0.05)
    losses = []
    for data in parts * 2:
        optimiser.zero_grad()
        loss = F.cross_entropy(model(data.x, data.edge_index, data.batch), data.y)
        model.conv.edge_loss()
        (loss + 3 * model.pool.pooling_loss(data.marks)).backward()
        optimiser.step()
        losses.append(loss.item())
    history = run.replica(run.model("mine"), 4).history
    np.testing.assert_allclose(history["loss_v"], np.reshape(losses, (2, 3)).mean(1), rtol=1e-4)


def test_one_graph_has_no_mini_batches():
    with pytest.raises(SpecError, match="batch_size is for collections"):
        make_spec(random_graph(), batch_size=8)
