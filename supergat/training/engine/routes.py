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
from supergat.runs.replica import Replica
from supergat.runs.run import VERSION
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices, selfcheck
from supergat.training.engine.devices import Route
from supergat.training.engine.loop import Trainer

_faults: dict[Route, str] = {}  # what this process's self-checks found; empty if it works
_checking = Lock()


class Trained(NamedTuple):
    """The result of training a spec by one route."""

    trainer: Trainer
    replicas: list[Replica]
    device: str  # what ran, with the reason for any step down


def _setup() -> bytes:
    """Describe the GPU and the versions for which a passed check holds."""
    with suppress(Exception):  # the check itself will say what is wrong
        gpu = torch.cuda.get_device_name()
        return f"{gpu}, CUDA {torch.version.cuda}, torch {torch.__version__}, {VERSION}\n".encode()
    return b""


def record(route: Route, fault: str) -> None:
    """Remember what a route's self-check found."""
    _faults[route] = fault
    # A pass of the best route goes on disk, to spare later commands the check. A fault does not,
    # as it may be gone the next time.
    if route is Route.CAPTURED:
        with suppress(StoreError):
            write_bytes(home() / "checked-gpu.txt", b"" if fault else _setup())


def _passed_before() -> bool:
    with suppress(OSError):
        checked = (home() / "checked-gpu.txt").read_bytes()
        return bool(checked) and checked == _setup()
    return False


def _self_check(route: Route, notify: Callable[[], None] = lambda: None) -> str:
    """Return why a route cannot be used, or "" if it can."""
    if route is Route.CPU:
        return ""
    if route not in _faults:
        notify()
    with _checking:
        if route not in _faults:
            record(route, "" if _passed_before() else selfcheck.check(route).fault)
    fault = _faults[route]
    return f"failed the self-check: {fault}" if fault else ""


def _named(route: Route, why: str) -> str:
    """Name a route's device. `why` is what happened to the route before this one."""
    name = devices.describe(route.device)
    if route is Route.EAGER:
        return f"{name} without CUDA graphs, which {why}"
    return f"{name} because the GPU {why}" if why else name


@cache
def _warn_once(name: str) -> None:
    """Log a step down, since notebooks and experiments show no device's name."""
    logging.getLogger(__name__).warning("Training on %s.", name)


def _candidates(device: str) -> list[Route]:
    if devices.choose_device(device).type == "cpu":
        return [Route.CPU]
    return [Route.CAPTURED, Route.EAGER] if device == "cuda" else list(Route)


def _why_no_gpu(device: str) -> str:
    fault = devices.cuda_fault() if device == "auto" else ""
    return f"cannot be used: {fault}" if fault else ""


def device_name() -> str:
    """Name what `auto` trains on, with the reason for any step down.

    The first call on a machine with a GPU takes some seconds.
    """
    why = _why_no_gpu("auto")
    for route in _candidates("auto"):
        fault = _self_check(route)
        if not fault:
            break
        why = fault
    return _named(route, why)


def train(graph: Graph, spec: RunSpec, device: str, watch: Watcher, stop: Event | None) -> Trained:
    """Train a spec by the first route that works.

    A route that passed its check can still fail on a real graph. The next one then starts afresh,
    so that one run never mixes devices.
    """
    why = _why_no_gpu(device)
    for route in _candidates(device):
        fault = _self_check(route, lambda: watch(Progress(CHECKING)))
        if fault:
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
