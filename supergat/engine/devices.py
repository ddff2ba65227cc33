"""Choosing a device, and fitting replicas into its memory."""

import gc
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from enum import Enum

import psutil
import torch

from supergat import limits
from supergat.errors import SpecError, TooLargeError
from supergat.graph import Graph
from supergat.network import Network
from supergat.ops import plain
from supergat.ops.interface import Ops
from supergat.spec import DEVICES, Arm, RunSpec

MEMORY_SHARE = 0.7
CPU_CHUNK = 40  # replicas in training at once; more would only delay the first finished ones
CUDA_ERROR_MEMORY_ALLOCATION = 2
# torch has no type for these two failures to allocate.
_UNTYPED_SHORTAGES = ("DefaultCPUAllocator", "CUBLAS_STATUS_ALLOC_FAILED")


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


def choose_device(name: str) -> torch.device:
    if name not in DEVICES:
        raise SpecError(f"Unknown device {name!r}. Choose from {', '.join(DEVICES)}.")
    if name == "cuda" and not torch.cuda.is_available():
        raise SpecError("No CUDA device is available to PyTorch here. Choose cpu or auto.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def describe(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


def is_out_of_memory(error: BaseException | None) -> bool:
    """Also behind another error: a capture that runs out of memory may then fail to end."""
    if error is None:
        return False
    return (
        isinstance(error, MemoryError | torch.OutOfMemoryError)
        or getattr(error, "error_code", None) == CUDA_ERROR_MEMORY_ALLOCATION
        or any(mark in str(error) for mark in _UNTYPED_SHORTAGES)
        or is_out_of_memory(error.__context__)
    )


def release(device: torch.device) -> None:
    """Give back the memory of a failed attempt, whose traceback holds its tensors in a cycle."""
    gc.collect()
    empty_cache(device)


def empty_cache(device: torch.device) -> None:
    if device.type == "cuda":
        with suppress(RuntimeError):  # after a fault every CUDA call raises, and would hide it
            torch.cuda.empty_cache()


def ops_for(device: torch.device) -> Ops:
    if device.type != "cpu":
        return plain
    from supergat.ops.cpu import tuned  # numba takes a while to import, and a GPU never needs it

    return tuned


def _has_kernel(arm: Arm, device: torch.device) -> bool:
    kernels = getattr(ops_for(device), "KERNELS", None)
    return kernels is not None and arm.model_info.score in (None, *kernels)


def _parameter_bytes(graph: Graph, arm: Arm) -> int:
    return 4 * sum(Network(arm, graph.num_features, graph.num_classes).sizes)


def step_bytes(graph: Graph, arm: Arm, device: torch.device) -> int:
    """A generous estimate of what one replica holds at the peak of a step."""
    network, edges = Network(arm, graph.num_features, graph.num_classes), graph.looped.nnz
    width = len(network.projections) * sum(x.channels * x.heads for x in network.layers)
    heads = sum(layer.heads for layer in network.layers)
    values = 8 * graph.num_nodes * width + edges * (3 * heads + 10) + 2 * graph.features.nnz
    if not _has_kernel(arm, device):  # plain torch builds [pair, channel, head] tensors
        gathers = 14 if network.score and network.score.gathers_channels else 5
        values += edges * (gathers * width + 20 * heads + 30) + 6 * graph.features.nnz
    return 4 * values + 10 * _parameter_bytes(graph, arm)


def capacity(graph: Graph, spec: RunSpec, device: torch.device) -> int:
    """How many replicas can be mid-step at once. Refuses a run that cannot fit at all."""
    kept = len(spec.seeds) * sum(_parameter_bytes(graph, arm) for arm in spec.arms)
    remedy = "Lower the seeds, models, heads or hidden units."
    limits.require_at_most(kept >> 20, limits.KEPT_WEIGHT_BYTES >> 20, "MB of weights", remedy)
    if device.type == "cuda":
        torch.cuda.empty_cache()  # what an earlier job left in the cache is free too
        free = torch.cuda.mem_get_info()[0]
    else:
        free = psutil.virtual_memory().available
    needed = max(step_bytes(graph, arm, device) for arm in spec.arms)
    if needed > MEMORY_SHARE * free:
        raise TooLargeError(
            f"One replica needs about {needed / 2**30:.1f} GB and the {device.type} device has "
            f"{free / 2**30:.1f} GB free. Lower the heads or hidden units, or use a smaller graph."
        )
    stacked_rows = max(graph.features.nnz, graph.looped.nnz, graph.num_features)
    return min(int(MEMORY_SHARE * free // needed), (2**31 - 1) // stacked_rows)  # int32 offsets


def _work_alone() -> None:
    torch.get_num_threads()  # makes torch set this thread up now, not after the next line
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # decayed weights of unused features slow some processors


@contextmanager
def workers(most: int) -> Iterator[ThreadPoolExecutor]:
    """A thread per core, each with torch on that core alone, so results ignore the core count."""
    cores = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(min(cores, most), "supergat", _work_alone) as pool:
            yield pool
    finally:
        torch.set_num_threads(cores)  # torch hands the latest setting to every new thread
