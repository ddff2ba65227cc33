"""Graph classification against PyG's own pooling layers, and what may reach the weights."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load

from supergat.analysis.snapshot import take_snapshot
from supergat.core.errors import SpecError
from supergat.core.split import TRAIN
from supergat.models.arm import Arm
from supergat.models.readouts.registry import READOUTS
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.table import MODELS
from supergat.present.export.weights import weights_bytes
from supergat.runs.model import Model
from supergat.runs.presets import make_spec
from supergat.runs.replica import Replica
from supergat.runs.spec import RunSpec
from supergat.training.engine.batch import Batch
from supergat.training.engine.loop import Trainer
from supergat.training.engine.problem import Problem
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import pooling_kernels, tuned
from supergat.training.train import train
from tests.graphs import random_collection, random_graph
from tests.oracles import PyGPooled

CPU = torch.device("cpu")
GRAPH = random_collection()
both_ops = pytest.mark.parametrize("ops", [plain, tuned], ids=["plain", "tuned"])


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs.detach().numpy(), rtol=3e-4, atol=5e-6)


def disturbed(arm, ops):
    """A batch away from its start, where zero biases would hide mistakes, and PyG's twin of it."""
    batch = Batch([(arm, 0)], Problem.of(GRAPH, arm, CPU), RunSpec(arms=[arm], epochs=2), ops)
    generator = torch.Generator().manual_seed(0)
    batch.weights += 0.1 * torch.randn(batch.weights.shape, generator=generator)
    weights, theirs = batch.named(batch.weights[0]), PyGPooled(GRAPH, arm)
    run = type("Run", (), {"graph": GRAPH})
    theirs.load_state_dict(load(weights_bytes(run, Replica(Model.of(arm), 0, weights=weights))))
    return batch, weights, theirs


@both_ops
@pytest.mark.parametrize("readout", READOUTS)
@pytest.mark.parametrize(("model", "layers"), [("supergat", 2), ("supergat-v2", 1), ("gcn", 3)])
def test_losses_and_gradients_match_pyg(model, layers, readout, ops):
    lambda_p = 2.0 * (readout in ("attention", "sag") and model != "gcn")
    sizes = {"heads": 3, "hidden": 5, "layers": layers, "dropout": 0, "keep_ratio": 0.4}
    arm = Arm(model=model, readout=readout, lambda_p=lambda_p, **sizes)
    batch, _, theirs = disturbed(arm, ops)
    seen = GRAPH.subgraph(GRAPH.nodes_in(TRAIN))
    logits, s, _ = theirs(seen)
    loss_v = F.cross_entropy(logits, torch.tensor(seen.task.labels, dtype=torch.long))
    loss_p = torch.zeros(())
    if s is not None:
        loss_p = F.binary_cross_entropy_with_logits(s, torch.tensor(seen.marks).double())
    (loss_v + lambda_p * loss_p).backward()
    losses, gradient = batch.gradient(batch.problem.steps[0], batch.keys[1])
    close(losses["loss_v"][0], loss_v), close(losses["loss_p"][0], loss_p)
    gradients, parameters = (
        batch.named(torch.as_tensor(gradient[0])),
        dict(theirs.named_parameters()),
    )
    gradients["classifier.weight"] /= arm.pooling.factor  # as the export multiplies that weight
    for name in (name for name in gradients if "f_e" not in name):
        close(gradients[name], parameters[name].grad)


@both_ops
@pytest.mark.parametrize("readout", READOUTS)
def test_evaluation_and_inspection_match_pyg(readout, ops):
    arm = Arm(model="gat", readout=readout, heads=2, hidden=4)
    batch, weights, theirs = disturbed(arm, ops)
    logits, _, weight = theirs(GRAPH)
    snapshot, (pooling,) = (x := take_snapshot(GRAPH, Model.of(arm), weights)), x.poolings
    close(snapshot.logits, logits)
    assert np.array_equal(pooling.kept, ~weight.isnan().numpy())
    close(pooling.weight[pooling.kept], weight[pooling.kept])
    right, values = logits.argmax(1).numpy() == GRAPH.task.labels, batch._evaluate()
    for part, name in enumerate(("train", "val", "test"), start=1):
        expected = right[GRAPH.task.split == part].mean()
        assert float(values[f"{name}_accuracy"][0]) == pytest.approx(expected)


@given(st.lists(st.lists(st.integers(-3, 3), min_size=1, max_size=30), min_size=1), st.data())
def test_the_kernel_keeps_the_highest_and_of_equal_ones_the_first(scores, data):
    starts = np.cumsum([0, *map(len, scores)])
    keep = [data.draw(st.integers(1, len(own))) for own in scores]
    out = np.empty(starts[-1], np.float32)
    spans = np.stack([starts[:-1], starts[1:], keep], axis=1)
    pooling_kernels.top(spans, np.concatenate(scores, dtype=np.float32), out)
    for own, (first, end, count) in zip(scores, spans, strict=True):
        highest = sorted(np.argsort(-np.array(own), kind="stable")[:count])
        assert np.flatnonzero(out[first:end]).tolist() == highest


@pytest.mark.parametrize("readout", READOUTS)
def test_every_model_trains_alike_on_the_kernels_and_on_the_gpu_path(readout):
    """The GPU's way, of all replicas of a shape in one pass of plain torch, on the CPU."""
    spec = make_spec(GRAPH, MODELS, 2, readout=readout, epochs=4, dropout=0.2, heads=2)
    in_one_pass = Trainer(GRAPH, spec, CPU, plain, capture=False)
    in_one_pass.one_pass = True
    for ours, theirs in zip(Trainer(GRAPH, spec, CPU).train(), in_one_pass.train(), strict=True):
        # A softmax ignores its scores' bias, so without λ_P only rounding moves that, and L_P.
        losses = [0, 1, 5, 6] if ours.arm.lambda_p else [0, 1, 5]
        np.testing.assert_allclose(
            ours.history.values[:, losses], theirs.history.values[:, losses], atol=2e-3
        )


@pytest.mark.parametrize("readout", ["attention", "sag"])
def test_only_the_marks_of_training_graphs_reach_the_weights(readout):
    def trained(flipped):
        marks = replace(GRAPH.collection, marks=GRAPH.marks ^ flipped)
        graph = replace(GRAPH, collection=marks)
        spec = make_spec(graph, ["supergat"], 1, readout=readout, epochs=20)
        replica = train(graph, spec, "cpu", measure=False).replicas[0]
        return np.concatenate(
            [replica.history.values.ravel(), *map(np.ravel, replica.weights.values())]
        )

    usual = trained(False)
    assert np.array_equal(usual, trained(GRAPH.split != TRAIN))
    assert not np.array_equal(usual, trained(GRAPH.split == TRAIN))


def test_without_supervision_the_pair_is_one_model():
    run = train(GRAPH, make_spec(GRAPH, seeds=1, lambda_e=0, lambda_p=0, epochs=10), "cpu")
    assert np.array_equal(run.replicas[0].history.values, run.replicas[1].history.values)
    gat, supergat = make_spec(GRAPH).arms
    assert supergat.lambda_p > 0
    assert supergat.changed(model="gat", lambda_e=0, lambda_p=0) == gat


@given(st.integers(0, 1000), st.sampled_from(list(SAMPLERS)))
def test_non_edges_lie_within_a_graph_and_each_has_its_share(seed, name):
    graph = random_collection(graphs=6, seed=seed)
    graph = graph.with_edges(graph.edges[seed % 3 :: 2] if seed % 2 else graph.edges)
    linked, own = graph.looped.toarray() > 0, graph.collection.graph_of
    weight = {
        "uniform": 1,
        "degree": np.outer(graph.degrees, graph.degrees),
        "two-hop": (graph.adjacency @ graph.adjacency).toarray() > 0,
    }[name] * (~linked & (own[:, None] == own))
    pool = SAMPLERS[name].non_edges(graph)
    found = Counter(map(tuple, pool.pairs(np.arange(pool.count)).tolist()))
    assert found == {tuple(x): weight[tuple(x)] for x in np.argwhere(weight).tolist()}


@pytest.mark.parametrize(
    ("graph", "settings", "cause"),
    [
        (random_graph(), {"readout": "sag"}, "is one graph"),
        (random_graph(), {"lambda_p": 1}, "is one graph"),
        (random_graph(), {"split": "scaffold"}, "needs molecules"),
        (GRAPH, {"split": "scaffold"}, "needs molecules"),
        (GRAPH, {"readout": "mean", "lambda_p": 1}, "no scores to supervise"),
        (GRAPH, {"readout": "max"}, "mean, attention, sag"),
        (random_collection(marks=False), {"lambda_p": 1}, "has no marks"),
    ],
)
def test_a_setting_that_could_do_nothing_is_refused(graph, settings, cause):
    with pytest.raises(SpecError, match=cause):
        train(graph, make_spec(graph, **settings), "cpu")
