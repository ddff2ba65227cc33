"""Training by the best route that works: captured on the GPU, eager on it, or on the CPU."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from threading import Event, Lock
from typing import NamedTuple

import torch

from supergat.core.errors import NoRoomError, StoreError, SuperGATError, TrainingError, cause_of
from supergat.core.files import home, write_bytes
from supergat.core.graph import Graph
from supergat.runs.progress import CHECKING, Progress, Watcher
from supergat.runs.run import VERSION, Replica
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices, selfcheck
from supergat.training.engine.devices import Route
from supergat.training.engine.loop import Trainer

_faults: dict[Route, str] = {}  # what this process's self-checks found; empty if it works
_checking = Lock()


class Trained(NamedTuple):
    trainer: Trainer
    replicas: list[Replica]
    device: str  # what ran, with the reason for any step down


def _setup() -> bytes:
    """What a passed check holds for."""
    with suppress(Exception):  # the check itself will say what is wrong
        gpu = torch.cuda.get_device_name()
        return f"{gpu}, CUDA {torch.version.cuda}, torch {torch.__version__}, {VERSION}\n".encode()
    return b""


def record(route: Route, fault: str) -> None:
    """A pass of the best route goes on disk, to spare later commands the check. A fault does not,
    as it may be gone the next time."""
    _faults[route] = fault
    if route is Route.CAPTURED:
        with suppress(StoreError):
            write_bytes(home() / "checked-gpu.txt", b"" if fault else _setup())


def _passed_before() -> bool:
    with suppress(OSError):
        return (home() / "checked-gpu.txt").read_bytes() == _setup() != b""
    return False


def _self_check(route: Route, notify: Callable[[], None] = lambda: None) -> str:
    """Why a route cannot be used, or nothing."""
    if route is Route.CPU:
        return ""
    if route not in _faults:
        notify()
    with _checking:
        if route not in _faults:
            record(route, "" if _passed_before() else selfcheck.check(route).fault)
    return _faults[route] and f"failed the self-check: {_faults[route]}"


def _named(route: Route, why: str) -> str:
    """`why` is what happened to the route before this one."""
    name = devices.describe(route.device)
    if route is Route.EAGER:
        return f"{name} without CUDA graphs, which {why}"
    return f"{name} because the GPU {why}" if why else name


@cache
def _warn_once(name: str) -> None:
    """For notebooks and experiments, which show no device's name."""
    logging.getLogger(__name__).warning("Training on %s.", name)


def _candidates(device: str) -> list[Route]:
    if devices.choose_device(device).type == "cpu":
        return [Route.CPU]
    return [Route.CAPTURED, Route.EAGER] if device == "cuda" else list(Route)


def _why_no_gpu(device: str) -> str:
    fault = devices.cuda_fault() if device == "auto" else ""
    return fault and f"cannot be used: {fault}"


def device_name() -> str:
    """What `auto` trains on, with the reason for any step down. The first call on a machine with a
    GPU takes some seconds."""
    why = _why_no_gpu("auto")
    for route in _candidates("auto"):
        if not (fault := _self_check(route)):
            break
        why = fault
    return _named(route, why)


def train(graph: Graph, spec: RunSpec, device: str, watch: Watcher, stop: Event | None) -> Trained:
    """A route that passed its check can still fail on a real graph. The next one then starts
    afresh, so that one run never mixes devices."""
    why = _why_no_gpu(device)
    for route in _candidates(device):
        if fault := _self_check(route, lambda: watch(Progress(CHECKING))):
            why = fault
            continue
        try:
            if why:
                _warn_once(_named(route, why))
            trainer = Trainer(graph, spec, route.device, capture=route.capture)
            return Trained(trainer, trainer.train(watch, stop), _named(route, why))
        except Exception as error:  # CUDA's failures come in many types
            about_the_run = isinstance(error, SuperGATError) and not isinstance(error, NoRoomError)
            if about_the_run or route is Route.CPU:
                raise
            logging.getLogger(__name__).debug("%s failed", route.value, exc_info=True)
            why = f"failed on this run: {cause_of(error)}"
        devices.release(route.device)
    raise TrainingError(
        f"The GPU {why}. Choose the device cpu or auto; `supergat check` tells more."
    )
