"""The engine's outputs and gradients against PyG, the public layer and the dense equations."""

import copy
from itertools import product

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import take_snapshot
from supergat.core.draws import draw, epoch_keys
from supergat.core.graph import build_graph
from supergat.core.split import TEST, TRAIN, UNUSED, VALIDATION
from supergat.models.arm import Arm
from supergat.models.table import MODELS
from supergat.nn import SupervisedGATConv
from supergat.runs.model import Model
from supergat.runs.presets import make_spec
from supergat.runs.spec import RunSpec
from supergat.training.engine.batch import Batch
from supergat.training.engine.problem import Problem
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import tuned
from supergat.training.train import train
from tests import oracles
from tests.graphs import random_graph

GRAPH = random_graph()
TRAINING = GRAPH.nodes_in(TRAIN)
LABELS = torch.tensor(GRAPH.labels[TRAINING], dtype=torch.long)
both_ops = pytest.mark.parametrize("ops", [plain, tuned], ids=["plain", "tuned"])


def make_batch(model, ops, **settings):
    supervised = {"lambda_e": 1.5} if model.startswith("super") else {}
    sizes = {"heads": 3, "hidden": 5, "output_heads": 2, "dropout": 0}
    arm = Arm(model=model, **sizes | supervised | settings)
    problem = Problem.of(GRAPH, arm, torch.device("cpu"))
    batch = Batch([(arm, 0)], problem, RunSpec(arms=[arm], seeds=[0], epochs=8), ops)
    # Away from the start, where zero biases and the symmetric f_e would hide mistakes.
    batch.weights += 0.3 * torch.randn(
        batch.weights.shape, generator=torch.Generator().manual_seed(0)
    )
    return arm, batch, batch.named(batch.weights[0])


def engine_gradients(batch, lambda_e):
    for factor in batch.loss_factors[1:]:
        factor[:] = lambda_e
    losses, gradient = batch.gradient(batch.problem.steps[0], batch.keys[1])
    return (
        losses["loss_v"].item(),
        losses["loss_e"].item(),
        batch.named(torch.as_tensor(gradient[0])),
    )


def step_pairs(batch, epoch=1):
    keys, thresholds = map(torch.as_tensor, (batch.keys[epoch], batch.pair_thresholds))
    pairs = plain.sample_pairs(batch.problem.steps[0].pool, keys, thresholds)
    is_edge = (torch.arange(pairs.source.shape[1]) < pairs.positives).double()
    kept = pairs.kept[0].bool()
    return pairs.source[0, kept].long(), pairs.target[0, kept].long(), is_edge[kept]


def dense_losses(arm, weights, pairs, drop=oracles.no_dropout):
    source, target, is_edge = pairs
    logits, layers = oracles.dense_network(GRAPH, arm, weights, drop)
    loss_e = sum(F.binary_cross_entropy_with_logits(x[2][target, source], is_edge) for x in layers)
    return F.cross_entropy(logits[TRAINING], LABELS), loss_e


def dense_dropout(arm):
    """Dropout as docs/model.md places it, for seed 0's first step. It shares only the hash with
    the engine, and counts elements as that does: stored entries only, and heads last."""
    keys = epoch_keys([0], 1)[1, :, 0].view(np.uint32)
    first_purpose = {1: 0, 2: 3, 3: 9}

    def drop(layer, place, x):
        if place == "z" and not arm.drop_projection:
            return x
        numbers, last = np.zeros(x.shape, np.uint32), layer == arm.layers
        if place == "alpha":
            targets = TRAINING if last else np.arange(GRAPH.num_nodes)
            rows, sources = GRAPH.looped[targets].nonzero()
            numbers[targets[rows], sources] = np.arange(len(rows) * x.shape[2]).reshape(
                len(rows), -1
            )
        elif place == "input" and layer == 1:
            numbers[GRAPH.features.nonzero()] = np.arange(GRAPH.features.nnz)
        else:
            heads = x.shape[1] if place == "z" else arm.heads
            numbers[:] = np.arange(x.numel()).reshape(len(x), -1, heads).mT.reshape(x.shape)
        key = keys[first_purpose[layer] + ["input", "alpha", "z"].index(place)]
        kept = draw(key, numbers) / 2**32 < 1 - arm.dropout
        return x * torch.tensor(kept) / (1 - arm.dropout)

    return drop


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs.detach().numpy(), rtol=2e-4, atol=2e-6)


@both_ops
@pytest.mark.parametrize(
    ("model", "layers", "residual"),
    [*product(MODELS, [1, 2, 4], [False]), *product(["gat", "supergat-v2"], [1, 3], [True])],
)
def test_outputs_and_gradients_match_pyg(model, ops, layers, residual):
    arm, batch, weights = make_batch(model, ops, layers=layers, residual=residual)
    network = oracles.pyg_network(GRAPH, arm, weights)
    logits = network(GRAPH)[TRAINING]
    F.cross_entropy(logits, LABELS).backward()
    inputs = batch.problem.steps[0]
    ours, *_ = batch.network.forward(ops, batch.parameters, inputs.features, inputs.neighbourhoods)
    close(ours[0], logits)
    theirs = dict(network.named_parameters())
    for name, gradient in engine_gradients(batch, 0)[2].items():
        if model == "uniform" and "att" in name:
            assert not gradient.any()
        elif "f_e" not in name:
            close(gradient, theirs[oracles.pyg_name(name, arm)].grad)


@both_ops
@pytest.mark.parametrize("model", ["supergat", "supergat-mx", "supergat-sd", "supergat-v2"])
@pytest.mark.parametrize(("layers", "residual"), [(1, False), (2, False), (3, False), (2, True)])
@pytest.mark.parametrize("rate", [0, 0.4])
def test_losses_and_gradients_match_the_dense_equations(model, ops, layers, residual, rate):
    settings = {"layers": layers, "dropout": rate, "drop_projection": model != "supergat-sd"}
    arm, batch, weights = make_batch(model, ops, p_e=0.7, residual=residual, **settings)
    weights = oracles.doubles(weights)
    loss_v, loss_e = dense_losses(arm, weights, step_pairs(batch), dense_dropout(arm))
    (loss_v + arm.lambda_e * loss_e).backward()
    ours_v, ours_e, gradients = engine_gradients(batch, arm.lambda_e)
    assert (ours_v, ours_e) == pytest.approx((loss_v.item(), loss_e.item()), rel=1e-5)
    for name, gradient in gradients.items():
        close(gradient, weights[name].grad)


@both_ops
def test_training_follows_torchs_adam_and_spares_f_e_from_decay(ops):
    arm, batch, weights = make_batch("supergat", ops, lambda_2=0.05, learning_rate=0.02)
    weights = oracles.doubles(weights)
    groups = [
        {"params": [x], "weight_decay": 0.05 * ("f_e" not in name)} for name, x in weights.items()
    ]
    optimiser = torch.optim.Adam(groups, lr=0.02)
    for epoch in range(1, 9):
        optimiser.zero_grad()
        loss_v, loss_e = dense_losses(arm, weights, step_pairs(batch, epoch))
        (loss_v + arm.lambda_e * loss_e).backward()
        optimiser.step()
    batch.advance(8)
    for name, ours in batch.named(batch.weights[0]).items():
        np.testing.assert_allclose(ours, weights[name].detach(), atol=2e-5)


@both_ops
@pytest.mark.parametrize("model", ["gat", "supergat-mx", "gatv2", "gcn"])
@pytest.mark.parametrize("layers", [1, 3])
def test_evaluating_the_receptive_field_equals_pyg_on_the_whole_graph(model, ops, layers):
    path = random_graph(60, edges=[(n, n + 1) for n in range(59)])
    scored, split = [50, 10, 11, 30], np.full_like(path.split, UNUSED)
    split[scored] = TRAIN, VALIDATION, VALIDATION, TEST
    graph = build_graph("path", path.features, path.edges, path.labels, split)
    arm = Arm(model=model, layers=layers, residual=model == "gatv2")
    problem = Problem.of(graph, arm, torch.device("cpu"))
    batch = Batch([(arm, 0)], problem, RunSpec(arms=[arm], seeds=[0], epochs=1), ops)
    batch.advance(1)
    inputs = problem.evaluation
    assert len(inputs.features.starts) - 1 == len(scored) + 6 * layers
    theirs = oracles.pyg_network(graph, arm, batch.named(batch.weights[0]))(graph)[scored]
    ours, *_ = batch.network.forward(ops, batch.parameters, inputs.features, inputs.neighbourhoods)
    close(ours[0], theirs)
    labels = torch.tensor(graph.labels[scored], dtype=torch.long)
    close(batch.replicas()[0].kept("val_loss"), F.cross_entropy(theirs[1:3], labels[1:3]))


@pytest.mark.parametrize("layers", [1, 12])
def test_a_network_with_skips_is_inspected_as_pyg_runs_it(layers):
    settings = {"layers": layers, "residual": True, "output_heads": 2, "dropout": 0.1}
    run = train(GRAPH, make_spec(GRAPH, ["supergat"], 1, epochs=3, **settings))
    (replica,) = run.replicas
    snapshot = inspect(run, replica.model, 0)
    network = oracles.pyg_network(GRAPH, replica.arm, replica.weights)
    skips = []
    getattr(network, f"conv{layers}").res.register_forward_hook(lambda *args: skips.append(args[2]))
    expected = network(GRAPH).detach()
    np.testing.assert_allclose(snapshot.logits, expected, atol=1e-4)
    np.testing.assert_allclose(snapshot.skip_outputs, skips[0].detach(), atol=1e-4)
    again = snapshot.logits_with(GRAPH.incoming.reaching(TRAINING, layers))
    np.testing.assert_allclose(again[TRAINING], expected[TRAINING], atol=1e-4)


@pytest.mark.parametrize("model", ["gat", "gatv2", "uniform"])
def test_attention_matches_pygs_edge_for_edge(model):
    arm, _, weights = make_batch(model, plain, layers=3)
    snapshot, x = take_snapshot(GRAPH, Model.of(arm), weights), oracles.features(GRAPH, arm)
    convs = oracles.pyg_network(GRAPH, arm, weights).children()
    for layer, conv in zip(snapshot.layers, convs, strict=True):
        out, (edges, alpha) = conv(x, oracles.edge_index(GRAPH), return_attention_weights=True)
        order = np.lexsort(edges.numpy())
        assert np.array_equal([layer.edges.source, layer.edges.target], edges[:, order])
        close(layer.alpha, alpha[order])
        x = F.elu(out)
    close(snapshot.logits, out)


def test_the_public_layer_matches_the_engine():
    arm, batch, weights = make_batch("supergat", tuned, p_e=1)
    source, target, is_edge = step_pairs(batch)
    negatives = torch.stack([source, target])[:, is_edge == 0]
    network = oracles.pyg_network(GRAPH, arm, weights, SupervisedGATConv)
    loss_v = F.cross_entropy(network(GRAPH)[TRAINING], LABELS)
    loss_e = network.conv1.edge_loss(negatives) + network.conv2.edge_loss(negatives)
    (loss_v + arm.lambda_e * loss_e).backward()
    ours_v, ours_e, gradients = engine_gradients(batch, arm.lambda_e)
    assert (ours_v, ours_e) == pytest.approx((loss_v.item(), loss_e.item()), rel=1e-5)
    for name, parameter in network.named_parameters():
        close(gradients[name], parameter.grad)
    assert copy.deepcopy(network).conv1.heads == 3


@pytest.mark.parametrize("model", ["supergat-mx", "supergat-sd"])
def test_dot_product_edge_logits_match_supergatconv(model):
    arm, batch, weights = make_batch(model, tuned, p_e=1)
    source, target, is_edge = step_pairs(batch)
    network = oracles.pyg_network(GRAPH, arm, weights).train()
    network(GRAPH, torch.stack([source, target])[:, is_edge == 0])
    positives, loss = int(is_edge.sum()), 0
    for conv in (network.conv1, network.conv2):
        logits = conv.att_x.mean(1)  # PyG puts self-loops, which we leave out, after the edges
        logits = torch.cat([logits[:positives], logits[positives + GRAPH.num_nodes :]])
        loss += F.binary_cross_entropy_with_logits(logits, is_edge).item()
    assert engine_gradients(batch, 1)[1] == pytest.approx(loss, rel=1e-5)


def test_the_layer_returns_attention_that_sums_to_one_per_target():
    layer, x = SupervisedGATConv(3, 2, heads=2, dropout=0.5), torch.randn(4, 3)
    _, (edges, alpha) = layer(
        x, torch.tensor([[1, 2, 3], [0, 0, 0]]), return_attention_weights=True
    )
    assert torch.allclose(torch.zeros(4, 2).index_add(0, edges[1], alpha), torch.ones(4, 2))
    assert (alpha[edges[1] != 0] == 1).all()


def test_the_layers_negatives_are_non_edges_and_its_loss_survives_having_none():
    edges = oracles.edge_index(GRAPH)
    layer = SupervisedGATConv(3, 2)
    layer(torch.randn(GRAPH.num_nodes, 3), edges)
    source, target = layer.non_edges().numpy()
    assert len(source) == edges.shape[1] and not GRAPH.looped[target, source].any()
    layer = SupervisedGATConv(3, 2, p_e=0)
    layer(torch.randn(2, 3), torch.tensor([[0, 1], [1, 0]]))
    assert layer.edge_loss().item() == 0
