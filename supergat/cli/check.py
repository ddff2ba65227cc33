"""supergat check"""

import platform
from importlib.metadata import version
from typing import Any

from supergat.cli import console
from supergat.core.errors import TrainingError, cause_of

LIBRARIES = ("torch", "numpy", "numba", "scipy", "streamlit", "torch-geometric")


def _machine() -> dict[str, str]:
    import psutil
    import torch

    from supergat.runs.run import VERSION
    from supergat.training.engine.devices import cuda_fault

    if not torch.cuda.is_available():
        gpu = cuda_fault() or "none found"
    else:
        try:
            card = torch.cuda.get_device_properties(None)
            gpu = f"{card.name}, {card.total_memory / 2**30:.0f} GB, sm_{card.major}{card.minor}"
        except RuntimeError as error:
            gpu = cause_of(error)
    memory = psutil.virtual_memory().total / 2**30
    return {
        "supergat": VERSION,
        "python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
        "cuda": torch.version.cuda or "none",
        "system": platform.platform(),
        "cpu": f"{platform.machine()}, {torch.get_num_threads()} threads, {memory:.0f} GB",
        "gpu": gpu,
    }


def check(as_json: console.AsJson = False) -> None:
    """Try each way to train on this machine. Paste the output into a bug report."""
    from supergat.training.engine import devices, routes, selfcheck, torch_builds

    def show(name: str, words: str) -> None:
        if not as_json:
            print(f"{name:<17} {words}", flush=True)

    machine = _machine()
    for name, words in machine.items():
        show(name, words)
    has_gpu = devices.choose_device("auto").type == "cuda"
    paths: dict[str, Any] = {}
    for route in devices.Route:
        fault, seconds = selfcheck.CheckResult(devices.cuda_fault() or "no GPU")
        if has_gpu or route is devices.Route.CPU:
            fault, seconds = selfcheck.check(route, timed=True)
            routes.record(route, fault)
        paths[route.name.lower()] = {"works": not fault, "fault": fault, "epoch_seconds": seconds}
        timing = f"{1000 * (seconds or 0):.1f} ms an epoch of GAT and SuperGAT on Cora"
        show(route.value, f"does not work: {fault}" if fault else f"works, {timing}")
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
