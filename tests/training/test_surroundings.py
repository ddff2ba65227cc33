"""Training beside a user's global settings, memory limits and broken CUDA."""

import shutil
from contextlib import contextmanager
from functools import cache, partial

import numpy as np
import psutil
import pytest
import torch

import supergat
from supergat.core.errors import SpecError, TooLargeError
from supergat.runs.presets import make_spec
from supergat.store import runs
from supergat.training.engine import devices, routes
from supergat.training.engine.loop import Trainer
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import tuned
from tests.graphs import random_graph

CPU = torch.device("cpu")
linux = pytest.mark.skipif(not psutil.LINUX, reason="needs Linux")


@contextmanager
def setting(read, write, value):
    before = read()
    write(value)
    try:
        yield
        assert read() == value
    finally:
        write(before)


default_dtype = partial(setting, torch.get_default_dtype, torch.set_default_dtype)
SETTINGS = {
    "float64": partial(default_dtype, torch.float64),
    "bfloat16": partial(default_dtype, torch.bfloat16),
    "device": partial(torch.device, "meta"),
    "no grad": torch.no_grad,
    "inference": torch.inference_mode,
    "autocast": partial(torch.autocast, "cpu"),
    "anomaly": partial(torch.autograd.set_detect_anomaly, True),
    "deterministic": partial(
        setting, torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode, 2
    ),
    "matmul": partial(
        setting, torch.get_float32_matmul_precision, torch.set_float32_matmul_precision, "medium"
    ),
    "threads": partial(setting, torch.get_num_threads, torch.set_num_threads, 3),
    "seterr": partial(np.errstate, all="raise"),
}


def trained(ops):
    spec = make_spec("test", ["supergat", "gcn"], seeds=1, epochs=10)
    return [vars(replica) for replica in Trainer(random_graph(), spec, CPU, ops).train()]


usual = cache(trained)


@pytest.mark.parametrize("ops", [tuned, plain], ids=["kernels", "plain"])
@pytest.mark.parametrize("name", SETTINGS)
def test_no_global_setting_changes_what_is_trained(name, ops):
    expected = usual(ops)
    with SETTINGS[name]():
        found = trained(ops)
    np.testing.assert_equal(found, expected)


def capacity_on_pubmed():
    spec = make_spec("pubmed", heads=16, hidden=64)
    return devices.capacity(supergat.load_dataset("pubmed"), spec, CPU)


@linux
@pytest.mark.parametrize(("kind", "used"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_the_memory_guard_respects_ulimit(kind, used):
    process = psutil.Process()
    limit, held = partial(process.rlimit, getattr(psutil, kind)), process.memory_info()
    tight = (getattr(held, used) + 2**29, limit()[1])
    with setting(limit, limit, tight), pytest.raises(TooLargeError, match=r"has 0\.\d GB free"):
        capacity_on_pubmed()


@linux
@pytest.mark.parametrize(
    ("controller", "limit", "use", "cached"),
    [
        ("", "memory.max", "memory.current", "inactive_file"),
        ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    ],
)
def test_the_memory_guard_respects_a_container(
    tmp_path, monkeypatch, controller, limit, use, cached
):
    (tmp_path / "own").write_text(f"3:cpu:/\n0:{controller}:/pod/job\n")
    for group, most in (("pod", 2**30), ("pod/job", "max")):
        (folder := tmp_path / controller / group).mkdir(parents=True)
        for name, text in {limit: most, use: 2**30, "memory.stat": f"{cached} {2**29}"}.items():
            (folder / name).write_text(f"{text}\n")
    monkeypatch.setattr(devices, "CGROUPS", tmp_path)
    monkeypatch.setattr(devices, "OWN_CGROUPS", tmp_path / "own")
    with pytest.raises(TooLargeError, match=r"has 0\.5 GB free"):
        capacity_on_pubmed()


@pytest.mark.parametrize("library", [np, torch])
def test_any_command_that_runs_out_of_memory_says_so_in_one_line(command, monkeypatch, library):
    monkeypatch.setattr(runs, "list_runs", lambda: library.empty(2**60, dtype=library.uint8))
    result = command("runs")
    assert result.status == 1 and result.err.count("\n") == 1
    assert result.err.startswith("Error: This command ran out of memory")


@pytest.mark.parametrize(
    ("build", "tool", "error", "reason"),
    [
        (
            "13.0",
            None,
            "The NVIDIA driver is too old",
            "RuntimeError: The NVIDIA driver is too old",
        ),
        (None, "nvidia-smi", "", "this torch is built without CUDA"),
        ("13.0", None, "Found no NVIDIA driver on your system", ""),
        (None, None, "", ""),
    ],
)
def test_an_unusable_gpu_is_explained_and_an_absent_one_is_not(
    monkeypatch, build, tool, error, reason
):
    def fail():
        raise RuntimeError(error)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", fail)
    monkeypatch.setattr(torch.version, "cuda", build)
    monkeypatch.setattr(shutil, "which", lambda _: tool)
    train = partial(supergat.compare, "karate", seeds=1, epochs=1, save=False)
    name = f"cpu because the GPU cannot be used: {reason}" if reason else "cpu"
    assert train().device == routes.device_name() == name
    assert train(device="cpu").device == "cpu"
    with pytest.raises(SpecError, match=reason or "no NVIDIA driver"):
        train(device="cuda")
