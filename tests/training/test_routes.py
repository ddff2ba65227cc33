"""Stepping down from the GPU. There is none here, so stand-ins on the CPU fail in its place."""

import sys
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import supergat
from supergat.core.errors import SpecError, TooLargeError, TrainingError
from supergat.runs.presets import make_spec
from supergat.training.engine import capture, routes, selfcheck
from supergat.training.engine.batch import Batch
from supergat.training.engine.devices import Route
from supergat.training.engine.loop import Trainer
from supergat.training.engine.selfcheck import CheckResult
from tests.graphs import random_graph

CPU = torch.device("cpu")
ILLEGAL = "CUDA error: an illegal memory access was encountered"


@pytest.fixture
def gpu(monkeypatch):
    """`faults` fail a route's self-check, and `errors` its real run."""
    gpu = SimpleNamespace(name="Stand-in", faults={}, errors={}, checked=[], ran=[])

    def check(route, timed=False):
        gpu.checked.append(route)
        return CheckResult(gpu.faults[route]) if route in gpu.faults else CheckResult("", 0.002)

    def trainer(graph, spec, device, capture):
        route = Route.CPU if device == CPU else Route.CAPTURED if capture else Route.EAGER
        if route in gpu.errors:
            raise gpu.errors[route]
        gpu.ran.append(route)
        return Trainer(graph, spec, CPU)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda *_: gpu.name)
    monkeypatch.setattr(selfcheck, "check", check)
    monkeypatch.setattr(routes, "Trainer", trainer)
    monkeypatch.setattr(routes, "_faults", {})
    routes._warn_once.cache_clear()
    return gpu


def device_of_a_run(device="auto"):
    run = supergat.compare("karate", seeds=1, epochs=2, device=device)
    return supergat.open_run(run.id).device


@pytest.mark.parametrize(
    ("faults", "route", "name"),
    [
        ({}, Route.CAPTURED, "cuda (Stand-in)"),
        (
            {Route.CAPTURED: "A"},
            Route.EAGER,
            "cuda (Stand-in) without CUDA graphs, which failed the self-check: A",
        ),
        (
            {Route.CAPTURED: "A", Route.EAGER: "B"},
            Route.CPU,
            "cpu because the GPU failed the self-check: B",
        ),
    ],
)
def test_auto_steps_down_says_why_and_checks_once(gpu, caplog, faults, route, name):
    gpu.faults = faults
    assert device_of_a_run() == routes.device_name() == name and gpu.ran == [route]
    assert gpu.checked == [Route.CAPTURED, Route.EAGER][: len(faults) + 1]
    assert caplog.messages == ([f"Training on {name}."] if faults else [])


@pytest.mark.parametrize(
    "error",
    [RuntimeError(ILLEGAL), AssertionError("Invalid device id"), TooLargeError("It needs 9 GB.")],
)
def test_a_failure_after_a_passed_check_steps_down_too(gpu, error):
    gpu.errors = {Route.CAPTURED: error}
    assert "without CUDA graphs, which failed on this run" in device_of_a_run("cuda")
    gpu.errors[Route.EAGER] = error
    name = device_of_a_run()
    assert name.startswith("cpu because the GPU failed on this run") and str(error)[:-1] in name


def test_a_bad_setting_is_not_blamed_on_the_gpu(gpu):
    gpu.errors = {Route.CAPTURED: SpecError("Use uniform negatives.")}
    with pytest.raises(SpecError, match="uniform negatives"):
        device_of_a_run()


@pytest.mark.parametrize("where", ["faults", "errors"])
def test_asking_for_cuda_never_gives_the_cpu(gpu, where):
    failure = ILLEGAL if where == "faults" else RuntimeError(ILLEGAL)
    setattr(gpu, where, dict.fromkeys([Route.CAPTURED, Route.EAGER], failure))
    with pytest.raises(TrainingError, match=f"{ILLEGAL}. Choose the device cpu or auto"):
        device_of_a_run("cuda")
    assert not gpu.ran and device_of_a_run("cpu") == "cpu"


def test_a_pass_outlives_the_process_but_not_the_card_and_a_fault_is_tried_again(gpu):
    def checks_in_a_new_process():
        routes._faults.clear()
        gpu.checked.clear()
        routes.device_name()
        return len(gpu.checked)

    assert [checks_in_a_new_process() for _ in range(2)] == [1, 0]
    gpu.name, gpu.faults = "Another", {Route.CAPTURED: "A"}
    assert [checks_in_a_new_process() for _ in range(2)] == [2, 2]


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("import os; os._exit(139)", "it crashed with status 139"),
        ("import no_driver", "status 1 ModuleNotFoundError: No module named 'no_driver'"),
        ("import time; time.sleep(60)", "no answer in 0.5 s"),
    ],
)
def test_a_crash_or_a_hang_is_a_finding(monkeypatch, script, fault):
    monkeypatch.setattr(selfcheck, "COMMAND", [sys.executable, "-c", script])
    monkeypatch.setattr(selfcheck, "PATIENCE_SECONDS", 0.5 if "sleep" in script else 60)
    assert selfcheck.check(Route.CAPTURED).fault.endswith(fault)


@pytest.mark.parametrize(
    ("replay", "fault"),
    [
        ("faithful", ""),
        ("empty", "did not train to its end"),
        ("stale dropout", "away from the reference"),
        ("refused", "RuntimeError: not permitted when stream is capturing"),
    ],
)
def test_the_self_check_tells_a_faithful_replay_from_a_faulty_one(monkeypatch, replay, fault):
    run_epoch, recording = Batch.run_epoch, []

    class Graph:
        def replay(self):
            if replay == "stale dropout":
                self.batch.keys[:] = self.batch.keys[capture.EAGER_EPOCHS].clone()
            if replay != "empty":
                run_epoch(self.batch)

    @contextmanager
    def record(graph, **_):
        if replay == "refused":
            raise RuntimeError("not permitted when stream is capturing\nCompile with more flags")
        recording.append(graph)
        yield

    def run_or_record(batch):
        if recording:
            recording.pop().batch = batch
        else:
            run_epoch(batch)

    def trainer(*arguments, capture=False):
        made = Trainer(*arguments[:3], selfcheck.plain, capture)
        made.one_pass = capture
        return made

    stream = SimpleNamespace(wait_stream=lambda _: None)
    stand_ins = {"CUDAGraph": Graph, "graph": record, "stream": nullcontext, "device": nullcontext}
    stand_ins |= {"current_stream": lambda: stream, "current_device": lambda: 0}
    monkeypatch.setattr(capture, "torch", SimpleNamespace(cuda=SimpleNamespace(**stand_ins)))
    monkeypatch.setattr(capture, "_side_stream", lambda _: stream)
    monkeypatch.setattr(Batch, "run_epoch", run_or_record)
    monkeypatch.setattr(selfcheck, "Trainer", trainer)
    monkeypatch.setattr(selfcheck, "MODELS", ["gat", "supergat"])
    found = selfcheck.trial(SimpleNamespace(device=CPU, capture=True)).fault
    assert found.endswith(fault) and bool(found) == bool(fault)


def accelerator_error(code, text):
    error = torch.AcceleratorError(text)
    error.error_code = code
    return error


@pytest.mark.parametrize("one_pass", [False, True])
@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("full"), MemoryError(), accelerator_error(2, "full")]
)
def test_lack_of_memory_retries_with_fewer_and_keeps_the_finished(monkeypatch, error, one_pass):
    graph, spec = random_graph(), make_spec("test", seeds=6, epochs=3)
    expected, trainer = Trainer(graph, spec, CPU).train(), Trainer(graph, spec, CPU)
    trainer.one_pass, trainer.chunk_size, sizes, batches = one_pass, 4, [], trainer.batches

    def scarce_after_the_first(members):
        sizes.append(len(members))
        if len(sizes) > 1 and len(members) > 2:
            raise error
        return batches(members)

    monkeypatch.setattr(trainer, "batches", scarce_after_the_first)
    for found, replica in zip(trainer.train(), expected, strict=True):
        assert (found.arm, found.seed) == (replica.arm, replica.seed)
        np.testing.assert_allclose(found.history.values, replica.history.values, atol=1e-5)
    assert sizes == [4, 4, 2, 2, 2, 2]


@pytest.mark.parametrize("error", [RuntimeError(ILLEGAL), accelerator_error(700, ILLEGAL)])
def test_an_illegal_memory_access_is_not_a_lack_of_memory(monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(Batch, "advance", fail)
    with pytest.raises(RuntimeError, match="illegal memory access"):
        Trainer(random_graph(), make_spec("test"), CPU).train()


def test_check_reports_each_path(gpu, command, monkeypatch):
    card = SimpleNamespace(name="Stand-in", total_memory=2**33, major=9, minor=0)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: card)
    routes.device_name()
    gpu.faults = {Route.CAPTURED: "A"}  # since the pass that is remembered
    result = command("check")
    assert not result.status and "does not work: A" in result.out and "works, 2.0 ms" in result.out
    assert "Stand-in, 8 GB" in result.out and "without CUDA graphs" in result.out
    gpu.faults = dict.fromkeys(Route, "B")
    assert command("check").status == 1


def test_check_on_this_machine(command):
    result = command("check", "--json").json
    assert result["paths"]["cpu"]["works"] and result["paths"]["cpu"]["epoch_seconds"] > 0
    assert result["paths"]["captured"]["works"] == torch.cuda.is_available()
    assert result["machine"]["torch"].partition("+")[0] in torch.__version__
