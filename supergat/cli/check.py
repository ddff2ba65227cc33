"""The command `supergat check`, which says what trains on this machine."""

import platform
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from supergat.cli import console
from supergat.core.errors import TrainingError, cause_of

if TYPE_CHECKING:
    from supergat.training.engine.devices import Route
    from supergat.training.engine.selfcheck import CheckResult

LIBRARIES = ("torch", "numpy", "numba", "scipy", "streamlit", "torch-geometric")


def _gpu() -> str:
    """Describe the card, or say why torch cannot use one."""
    import torch

    from supergat.training.engine.devices import cuda_fault

    if not torch.cuda.is_available():
        return cuda_fault() or "none found"
    try:
        card = torch.cuda.get_device_properties(None)
    except RuntimeError as error:
        return cause_of(error)
    return f"{card.name}, {card.total_memory / 2**30:.0f} GB, sm_{card.major}{card.minor}"


def _machine() -> dict[str, str]:
    """Return the versions and the hardware that a bug report needs."""
    import psutil
    import torch

    from supergat.runs.run import VERSION

    memory = psutil.virtual_memory().total / 2**30
    return {
        "supergat": VERSION,
        "python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
        "cuda": torch.version.cuda or "none",
        "system": platform.platform(),
        "cpu": f"{platform.machine()}, {torch.get_num_threads()} threads, {memory:.0f} GB",
        "gpu": _gpu(),
    }


def _try_route(route: "Route") -> "CheckResult":
    """Run a route's self-check afresh, and remember the result for later training."""
    from supergat.training.engine import devices, routes, selfcheck

    has_gpu = devices.choose_device("auto").type == "cuda"
    if route is not devices.Route.CPU and not has_gpu:
        return selfcheck.CheckResult(devices.cuda_fault() or "no GPU")
    result = selfcheck.check(route, timed=True)
    routes.record(route, result.fault)
    return result


def _in_words(result: "CheckResult") -> str:
    if result.fault:
        return f"does not work: {result.fault}"
    milliseconds = 1000 * (result.epoch_seconds or 0)
    return f"works, {milliseconds:.1f} ms an epoch of GAT and SuperGAT on Cora"


def check(as_json: console.AsJson = False) -> None:
    """Try each way to train on this machine. Paste the output into a bug report."""
    from supergat.training.engine import devices, routes, torch_builds

    def show(name: str, words: str) -> None:
        if not as_json:
            print(f"{name:<17} {words}", flush=True)

    machine = _machine()
    for name, words in machine.items():
        show(name, words)
    paths: dict[str, Any] = {}
    for route in devices.Route:
        result = _try_route(route)
        paths[route.name.lower()] = {"works": not result.fault, **result._asdict()}
        show(route.value, _in_words(result))
    device = routes.device_name()
    show("auto trains on", device)
    remedy = torch_builds.remedy() if device.startswith("cpu") else None
    if as_json:
        report = {"machine": machine, "paths": paths, "device": device}
        console.print_json({**report, "remedy": remedy._asdict() if remedy else None})
    elif remedy:
        print(f"\n{remedy.advice}\n{remedy.command}".rstrip())
    if not any(path["works"] for path in paths.values()):
        raise TrainingError("No way to train works on this machine.")
