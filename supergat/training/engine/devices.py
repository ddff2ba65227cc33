"""Choosing a device, and fitting replicas into its memory."""

import gc
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from enum import Enum
from pathlib import Path

import psutil
import torch

from supergat.core import limits
from supergat.core.errors import SpecError, TooLargeError, cause_of
from supergat.core.graph import Graph
from supergat.models.arm import Arm
from supergat.models.network import Network
from supergat.runs.spec import DEVICES, RunSpec
from supergat.training.kernels import plain
from supergat.training.kernels.interface import Ops

MEMORY_SHARE = 0.7
CPU_CHUNK = 40  # replicas in training at once; more would only delay the first finished ones
CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
# By controller, which version 2 leaves empty: the limit, the use, and the cache within that use.
_CGROUP_NAMES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


class Route(Enum):
    """The ways to train, best first."""

    CAPTURED = "GPU, CUDA graphs"
    EAGER = "GPU, eager"
    CPU = "CPU kernels"

    @property
    def device(self) -> torch.device:
        return torch.device("cpu" if self is Route.CPU else "cuda")

    @property
    def capture(self) -> bool:
        return self is Route.CAPTURED


def cuda_fault() -> str:
    """Say why the GPU cannot be used, or return nothing if it can or there is no sign of one."""
    if torch.cuda.is_available():
        return ""
    if not torch.version.cuda:
        return "this torch is built without CUDA" if shutil.which("nvidia-smi") else ""
    try:
        torch.cuda.init()  # raises the error that `is_available` hides
    except Exception as error:
        return "" if "no NVIDIA driver" in str(error) else cause_of(error)
    return ""


def choose_device(name: str) -> torch.device:
    """Return the device that auto, cpu or cuda stands for here."""
    if name not in DEVICES:
        raise SpecError(f"Unknown device {name!r}. Choose from {', '.join(DEVICES)}.")
    if name == "cuda" and not torch.cuda.is_available():
        why = cuda_fault() or "no NVIDIA driver was found"
        raise SpecError(f"No CUDA device is available to PyTorch here: {why}. Choose cpu or auto.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def describe(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


def release(device: torch.device) -> None:
    """Give back the memory of a failed attempt, whose traceback holds its tensors in a cycle."""
    gc.collect()
    empty_cache(device)


def empty_cache(device: torch.device) -> None:
    if device.type == "cuda":
        with suppress(RuntimeError):  # after a fault every CUDA call raises, and would hide it
            torch.cuda.empty_cache()


def ops_for(device: torch.device) -> Ops:
    """Return the operations that train on a device: the kernels on a CPU, else plain torch."""
    if device.type != "cpu":
        return plain
    # numba takes a while to import, and a GPU never needs it.
    from supergat.training.kernels.cpu import tuned

    return tuned


def _has_kernel(arm: Arm, device: torch.device) -> bool:
    kernels = getattr(ops_for(device), "KERNELS", None)
    return kernels is not None and arm.model_type.score in (None, *kernels)


def _parameter_bytes(graph: Graph, arm: Arm) -> int:
    return 4 * Network(arm, graph.num_features, graph.task.num_outputs).layout.size


def step_bytes(graph: Graph, arm: Arm, device: torch.device) -> int:
    """Estimate generously what one replica holds at the peak of a step."""
    network = Network(arm, graph.num_features, graph.task.num_outputs)
    edges = graph.looped.nnz
    units = sum(layer.channels * layer.heads for layer in network.layers)
    width = len(network.layout.matrices) * units
    heads = sum(layer.heads for layer in network.layers)
    values = 8 * graph.num_nodes * width + edges * (3 * heads + 10) + 2 * graph.features.nnz
    if not _has_kernel(arm, device):  # plain torch builds [pair, channel, head] tensors
        gathers = 14 if network.score and network.score.gathers_channels else 5
        values += edges * (gathers * width + 20 * heads + 30) + 6 * graph.features.nnz
    return 4 * values + 10 * _parameter_bytes(graph, arm)


def _free_in_cgroup(controller: str, group: Path) -> int:
    """Return what is left of a control group's memory, counting its file cache as free."""
    folder = CGROUPS / controller / group
    limit_file, use_file, cache_entry = _CGROUP_NAMES[controller]
    limit = int((folder / limit_file).read_text())
    used = int((folder / use_file).read_text())
    statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
    return limit - used + int(statistics.get(cache_entry, 0))


def _free_bytes() -> Iterator[int]:
    """Yield what is left of the machine's memory, of each `ulimit`, and of each container's."""
    yield psutil.virtual_memory().available
    if not psutil.LINUX:
        return
    process = psutil.Process()
    held = process.memory_info()
    for kind, used in ((psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)):
        limit, _hard_limit = process.rlimit(kind)
        if limit != psutil.RLIM_INFINITY:
            yield limit - used
    if not OWN_CGROUPS.exists():
        return
    for line in OWN_CGROUPS.read_text().splitlines():
        _, controller, path = line.split(":", 2)
        own_group = Path(path.lstrip("/"))
        for group in (own_group, *own_group.parents):
            with suppress(KeyError, OSError, ValueError):  # it sets no limit on memory
                yield _free_in_cgroup(controller, group)


def capacity(graph: Graph, spec: RunSpec, device: torch.device) -> int:
    """Return how many replicas can be mid-step at once, or refuse a run that cannot fit."""
    kept = len(spec.seeds) * sum(_parameter_bytes(graph, arm) for arm in spec.arms)
    remedy = "Lower the seeds, models, heads or hidden units."
    limits.require_at_most(kept >> 20, limits.KEPT_WEIGHT_BYTES >> 20, "MB of weights", remedy)
    if device.type == "cuda":
        torch.cuda.empty_cache()  # what an earlier job left in the cache is free too
        free = torch.cuda.mem_get_info()[0]
    else:
        free = max(min(_free_bytes()), 0)
    needed = max(step_bytes(graph, arm, device) for arm in spec.arms)
    if needed > MEMORY_SHARE * free:
        raise TooLargeError(
            f"One replica needs about {needed / 2**30:.1f} GB and the {device.type} device has "
            f"{free / 2**30:.1f} GB free, of which training may use {MEMORY_SHARE:.0%}. "
            "Lower the heads or hidden units, or use a smaller graph."
        )
    fit_in_memory = int(MEMORY_SHARE * free // needed)
    stacked_rows = max(graph.features.nnz, graph.looped.nnz, graph.num_features)
    fit_in_int32 = (2**31 - 1) // stacked_rows  # the type of the offsets into stacked replicas
    return min(fit_in_memory, fit_in_int32)


def _work_alone() -> None:
    torch.get_num_threads()  # makes torch set this thread up now, not after the next line
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # decayed weights of unused features slow some processors


@contextmanager
def workers(most: int) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool with a thread for each core, up to `most`.

    Each has torch on its core alone, so results ignore the core count. They also ignore the
    caller's settings: a new thread has its own grad mode, autocast and default device, and the rest
    are set aside meanwhile.
    """
    cores = torch.get_num_threads()
    backends = (torch.backends.cuda, torch.backends.mkldnn)
    matmuls = [backend.matmul for backend in backends]
    precisions = [matmul.fp32_precision for matmul in matmuls]
    try:
        for matmul in matmuls:
            matmul.fp32_precision = "ieee"
        with (
            torch.inference_mode(False),  # for the tensors that the calling thread makes
            torch.autograd.set_detect_anomaly(False),
            ThreadPoolExecutor(min(cores, most), "supergat", _work_alone) as pool,
        ):
            yield pool
    finally:
        for matmul, precision in zip(matmuls, precisions, strict=True):
            matmul.fp32_precision = precision
        torch.set_num_threads(cores)  # torch hands the latest setting to every new thread
