"""Each CPU kernel against plain torch, with dropout on and sizes that reach every lane count."""

import ast
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

from supergat.core import draws
from supergat.core.draws import Dropout
from supergat.models.network import Attention, _apply_each
from supergat.models.samplers.registry import SAMPLERS
from supergat.models.scores.additive import Additive
from supergat.models.table import MODELS
from supergat.runs.presets import make_spec
from supergat.training.engine.loop import Trainer
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import buffers, dropout_kernels, jit, tuned
from supergat.training.kernels.interface import Neighbourhoods, PairPool, SparseRows
from tests.graphs import random_collection, random_graph

CPU = torch.device("cpu")
KEYS = torch.tensor(draws.epoch_keys([3, 4], 1)[1])
THRESHOLDS = torch.tensor([draws.UNIT // 2, draws.UNIT], dtype=torch.int32)
DROPS = [None, Dropout(KEYS[0], 0.6)]


class Doubled(Additive):
    """A score without kernels, whose parent has some."""

    def e(self, source, target):
        return 2 * super().e(source, target)


def sampled(ops, pool):
    return ops.sample_pairs(pool, ops.view(KEYS), ops.view(THRESHOLDS))


def assert_same(operation, *shapes, scale=1.0):
    """`operation(ops, *arrays)` gives the same outputs and gradients tuned as plain in float64."""
    generator = torch.Generator().manual_seed(0)
    inputs = [scale * torch.randn(2, *shape, generator=generator) for shape in shapes]

    def outputs(ops, *arrays):
        result = operation(ops, *arrays)
        return result if isinstance(result, tuple) else (result,)

    factors = [torch.randn(x.shape, generator=generator) for x in outputs(plain, *inputs)]
    results = []
    for ops, dtype in ((tuned, torch.float32), (plain, torch.float64)):
        arrays = ([ops.view(x.to(dtype)) for x in group] for group in (inputs, factors))
        values, gradients = ops.differentiate(partial(outputs, ops), *arrays)
        results.append([torch.as_tensor(x).double() for x in (*values, *gradients)])
    for ours, theirs in zip(*results, strict=True):
        size = theirs.abs().max().item()
        torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4 * size + 1e-7)


@pytest.mark.parametrize("width", [1, 7, 64, 65, 150])
@pytest.mark.parametrize("drop", DROPS)
@pytest.mark.parametrize("dense", [False, True])
def test_project(width, drop, dense):
    rows = SparseRows(random_graph(dense=dense).features, CPU)
    assert_same(lambda ops, weight: ops.project(rows, weight, drop), (11, width))


@pytest.mark.parametrize(("rows", "inputs", "outputs"), [(1, 1, 1), (13, 64, 7), (6, 70, 17)])
def test_linear(rows, inputs, outputs):
    assert_same(lambda ops, x, weight: ops.linear(x, weight), (rows, inputs), (inputs, outputs))


@pytest.mark.parametrize("width", [7, 64, 70])
@pytest.mark.parametrize("unused", [None, 0, 1])  # its gradient is zero, and the other's is not
def test_two_projections_in_one_pass(width, unused):
    rows = SparseRows(random_graph().features, CPU)

    def both(name, more, ops, x, *weights):
        results = _apply_each(ops, name, rows if more else x, list(weights), *more)
        return tuple(z for n, z in enumerate(results) if n != unused)

    assert_same(partial(both, "project", [DROPS[1]]), (1,), *[(11, width)] * 2)
    assert_same(partial(both, "linear", []), (13, 70), *[(70, width)] * 2)


@pytest.mark.parametrize("width", [1, 15, 64, 130])
@pytest.mark.parametrize("elu_alpha", [0.0, 1.0])
@pytest.mark.parametrize("drop", DROPS)
def test_activate(width, elu_alpha, drop):
    assert_same(lambda ops, x, bias: ops.activate(x, bias, elu_alpha, drop), (9, width), (width,))


@pytest.mark.parametrize(
    ("heads", "channels"),
    [(1, 7), (1, 9), (3, 5), (8, 3), (8, 4), (8, 8), (8, 19), (9, 4), (13, 10)],
)
@pytest.mark.parametrize("score", [*tuned.KERNELS, Doubled])
@pytest.mark.parametrize("scale", [0.7, 5])  # at 5, exp overflows unless the peak is subtracted
def test_attend(heads, channels, score, scale):
    graph = random_graph(nodes=90)
    pool = PairPool.of(graph, "uniform", 1, CPU)
    nodes = np.arange(90) if heads != 3 else np.array([89, 0, 5])
    drops = (Dropout(KEYS[1], 0.6), Dropout(KEYS[2], 0.3))
    edges = Neighbourhoods(graph, nodes, np.arange(90), CPU)

    def attend(ops, a, f_e, *z):
        a, f_e = a if score.vectors else None, f_e if score.has_f_e else None
        return ops.attend(list(z), a, f_e, Attention(score, edges, *drops, sampled(ops, pool)))

    z = [(90, channels, heads)] * len(score.projections)
    assert_same(attend, (len(score.vectors) or 1, channels, heads), (4,), *z, scale=scale)


@pytest.mark.parametrize("classes", [1, 3, 8, 21])
@pytest.mark.parametrize("scale", [1, 100])
def test_cross_entropy(classes, scale):
    labels = torch.arange(30) % classes
    assert_same(lambda ops, x: ops.cross_entropy(x, ops.view(labels)), (30, classes), scale=scale)


def test_the_tape_adds_the_gradients_of_an_array_that_is_used_twice():
    def operation(ops, x, bias, unused):
        return x.reshape(2, 3, 2, 2).mean(-1) + bias[..., None, :], x[:, 1:]

    assert_same(operation, (3, 4), (2,), (5,))


def test_the_tape_gathers_repeated_indices():
    assert_same(lambda ops, x: x[:, [2, 0, 2, 2]], (3, 4))


@pytest.mark.parametrize("wrong", [np.ones(8), np.ones(16, np.float32)[::2]])
def test_a_kernel_refuses_an_array_that_it_would_misread(wrong):
    with pytest.raises(TypeError, match="contiguous float32"):
        dropout_kernels.apply_dropout(wrong, dropout_kernels.dropout_of(None, 0), buffers.empty(8))


@pytest.mark.parametrize("kind", SAMPLERS)
@pytest.mark.parametrize("graph", [random_graph(9), random_graph(500), random_collection()])
def test_sample_pairs(kind, graph):
    pool = PairPool.of(graph, kind, 0.5, CPU)
    ours, theirs = (sampled(ops, pool) for ops in (tuned, plain))
    assert all(map(np.array_equal, ours[:3], theirs[:3]))


@pytest.mark.parametrize("dense", [False, True])
def test_a_short_training_run(dense):
    spec = make_spec("test", MODELS, seeds=1, epochs=15, heads=5, output_heads=3)
    ours, theirs = (
        Trainer(random_graph(dense=dense), spec, CPU, ops).train() for ops in (tuned, plain)
    )
    for first, second in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(first.history.values, second.history.values, atol=1e-4)


def test_a_buffer_is_reused_only_once_nothing_refers_to_it(monkeypatch):
    monkeypatch.setattr(buffers, "_stock", buffers._Stock())
    first = buffers.empty(3, 41)
    address, view = first.ctypes.data, first[1:].T
    del first
    assert address % 64 == 0 and buffers.empty(123).ctypes.data != address
    del view
    assert buffers.empty(123).ctypes.data == address


RUN_A_KERNEL = """
import numpy as np
from supergat.training.kernels.cpu.pair_kernels import draw_kept
draw_kept(5, 2**23, kept := np.zeros(64, np.float32))
print(sum(draw_kept.stats.cache_hits.values()), *kept.astype(int))
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the source, in which no kernel has been compiled."""
    unwanted = shutil.ignore_patterns("__pycache__", "bundled")
    return shutil.copytree(Path(draws.__file__).parents[1], tmp_path / "supergat", ignore=unwanted)


def run_a_kernel(package, before=""):
    """Whether it came from the cache, and what it computed."""
    home = str(package.parent / "home")
    environment = {name: x for name, x in os.environ.items() if not name.startswith("NUMBA")}
    environment |= {"PYTHONPATH": str(package.parent), "HOME": home, "XDG_CACHE_HOME": home}
    command = [sys.executable, "-c", before + RUN_A_KERNEL]
    output = subprocess.check_output(command, cwd=package.parent, env=environment)
    hits, *kept = map(int, output.split())
    return bool(hits), np.array(kept)


HALF = draws.draw(np.uint32(5), np.arange(64, dtype=np.uint32)) < 2**31


def test_editing_what_a_kernel_inlines_compiles_it_again(package):
    assert [run_a_kernel(package)[0] for _ in range(2)] == [False, True]
    lanes = package / "training/kernels/cpu/lanes.py"
    source = lanes.read_text("utf-8").replace('icmp_unsigned("<"', 'icmp_unsigned(">="')
    lanes.write_text(source, "utf-8")
    cached, kept = run_a_kernel(package)
    assert not cached and np.array_equal(kept, ~HALF)


def test_the_cache_watches_every_file_that_kernels_take_from():
    root = Path(draws.__file__).parents[2]
    compiled = [path for path in jit.SOURCES if "cpu.jit import" in path.read_text("utf-8")]
    imported = {
        root / f"{node.module.replace('.', '/')}.py"
        for path in compiled
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("supergat")
    }
    assert root / "supergat/core/draws.py" in imported and imported <= set(jit.SOURCES)


def test_kernels_run_where_no_cache_folder_can_be_made(package):
    """Files stand in the folders' way, because permissions would not stop the superuser."""
    (package / "training/kernels/cpu/__pycache__").touch()
    (package.parent / "home").touch()
    assert np.array_equal(run_a_kernel(package)[1], HALF)
    assert not list(package.parent.rglob("*.nbi"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_kernels_run_where_the_cache_has_no_room(package):
    limit = "import resource, sys; sys.dont_write_bytecode = True\n"
    limit += "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert np.array_equal(run_a_kernel(package, limit)[1], HALF)
    assert not list(package.parent.rglob("*.nbc"))
