"""Each CPU kernel against plain torch, with dropout on and sizes that reach every lane count."""

import numpy as np
import pytest
import torch

from supergat import draws
from supergat.draws import Dropout
from supergat.engine.loop import Trainer
from supergat.models import MODELS
from supergat.network import Attention
from supergat.ops import plain
from supergat.ops.cpu import buffers, tuned
from supergat.ops.interface import Neighbourhoods, PairPool, SparseRows
from supergat.presets import make_spec
from tests.graphs import random_graph

CPU = torch.device("cpu")
KEYS = torch.tensor(draws.epoch_keys([3, 4], 1)[1])
THRESHOLDS = torch.tensor([draws.UNIT // 2, draws.UNIT], dtype=torch.int32)
DROPS = [None, Dropout(KEYS[0], 0.6)]


def assert_same(operation, *shapes, scale=1.0):
    """`operation(ops, *tensors)` gives the same outputs and gradients tuned as plain in float64."""
    results = []
    for ops, dtype in ((tuned, torch.float32), (plain, torch.float64)):
        generator = torch.Generator().manual_seed(0)
        inputs = [
            (scale * torch.randn(2, *s, generator=generator)).to(dtype).requires_grad_()
            for s in shapes
        ]
        outputs = operation(ops, *inputs)
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        total = sum((x * torch.randn(x.shape, generator=generator)).sum() for x in outputs)
        results.append([*outputs, *torch.autograd.grad(total, inputs, materialize_grads=True)])
    for ours, theirs in zip(*results, strict=True):
        size = theirs.abs().max().item()
        torch.testing.assert_close(ours.double(), theirs, rtol=1e-4, atol=1e-4 * size + 1e-7)


@pytest.mark.parametrize("width", [1, 7, 64, 65, 150])
@pytest.mark.parametrize("drop", DROPS)
@pytest.mark.parametrize("dense", [False, True])
def test_project(width, drop, dense):
    rows = SparseRows(random_graph(dense=dense).features, CPU)
    assert_same(lambda ops, weight: ops.project(rows, weight, drop), (11, width))


@pytest.mark.parametrize(("rows", "inputs", "outputs"), [(1, 1, 1), (13, 64, 7), (6, 70, 17)])
def test_linear(rows, inputs, outputs):
    assert_same(lambda ops, x, weight: ops.linear(x, weight), (rows, inputs), (inputs, outputs))


@pytest.mark.parametrize("width", [1, 15, 64, 130])
@pytest.mark.parametrize("elu_alpha", [0.0, 1.0])
@pytest.mark.parametrize("drop", DROPS)
def test_activate(width, elu_alpha, drop):
    assert_same(lambda ops, x, bias: ops.activate(x, bias, elu_alpha, drop), (9, width), (width,))


@pytest.mark.parametrize(
    ("heads", "channels"), [(1, 7), (1, 9), (3, 5), (8, 3), (8, 8), (8, 19), (9, 5), (13, 10)]
)
@pytest.mark.parametrize("score", tuned.KERNELS)
@pytest.mark.parametrize("scale", [0.7, 5])  # at 5, exp overflows unless the peak is subtracted
def test_attend(heads, channels, score, scale):
    graph = random_graph(nodes=90)
    pairs = plain.sample_pairs(PairPool.of(graph, "uniform", 1, CPU), KEYS, THRESHOLDS)
    nodes = np.arange(90) if heads != 3 else np.array([89, 0, 5])
    drops = (Dropout(KEYS[1], 0.6), Dropout(KEYS[2], 0.3))
    attention = Attention(score, Neighbourhoods(graph, nodes, np.arange(90), CPU), *drops, pairs)

    def attend(ops, a, f_e, *z):
        a, f_e = a if score.vectors else None, f_e if score.has_f_e else None
        return ops.attend(list(z), a, f_e, attention)

    z = [(90, channels, heads)] * len(score.projections)
    assert_same(attend, (len(score.vectors) or 1, channels, heads), (4,), *z, scale=scale)


@pytest.mark.parametrize("kind", ["uniform", "two-hop"])
@pytest.mark.parametrize("nodes", [9, 500])
def test_sample_pairs(kind, nodes):
    pool = PairPool.of(random_graph(nodes), kind, 0.5, CPU)
    ours, theirs = (ops.sample_pairs(pool, KEYS, THRESHOLDS) for ops in (tuned, plain))
    assert all(map(torch.equal, ours[:3], theirs[:3]))


@pytest.mark.parametrize("dense", [False, True])
def test_a_short_training_run(dense):
    spec = make_spec("test", MODELS, seeds=1, epochs=15, heads=5, output_heads=3)
    ours, theirs = (
        Trainer(random_graph(dense=dense), spec, CPU, ops).train() for ops in (tuned, plain)
    )
    for first, second in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(first.history, second.history, atol=1e-4)


def test_a_buffer_is_reused_only_once_nothing_refers_to_it():
    first = buffers.empty(3, 41)
    address, tensor = first.ctypes.data, torch.from_numpy(first[1:].T)
    del first
    assert address % 64 == 0 and buffers.empty(123).ctypes.data != address
    del tensor
    assert buffers.empty(123).ctypes.data == address
