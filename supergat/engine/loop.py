"""The training loop: replicas advance together in short rounds, a chunk at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from itertools import repeat
from threading import Event
from typing import Any

import numpy as np
import torch

from supergat.engine import devices
from supergat.engine.batch import Batch, Member, shape_of
from supergat.engine.problem import Problem
from supergat.errors import TrainingError
from supergat.graph import Graph
from supergat.ops.interface import Ops
from supergat.progress import COMPILING, TRAINING, Progress, Watcher, ignore
from supergat.run import Divergence, Replica
from supergat.spec import Arm, RunSpec

ROUND_SECONDS = 0.25


@contextmanager
def _on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """numba fires this event only for kernels that are not in its disk cache."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            notify()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


class Trainer:
    """Trains every arm × seed of a spec. `ops` overrides the device's own operations."""

    def __init__(
        self, graph: Graph, spec: RunSpec, device: torch.device, ops: Ops | None = None
    ) -> None:
        self.graph, self.spec, self.device = graph, spec, device
        self.capacity = devices.capacity(graph, spec, device)
        self.ops = ops or devices.ops_for(device)
        self.seconds = 0.0  # without loading or compiling kernels
        self.stopped = False
        self.diverged: list[Divergence] = []
        self.capture = device.type == "cuda"
        self._problems: dict[object, Problem] = {}
        self._replicas: list[Replica] = []
        self._timed_epochs = 0

    def chunks(self) -> Iterator[list[Member]]:
        """Seed by seed, so that an early Stop leaves complete pairs."""
        arms = self.spec.arms
        members = [(arm, seed) for seed in self.spec.seeds for arm in arms]
        size = self.capacity if self.device.type == "cuda" else max(devices.CPU_CHUNK, len(arms))
        size -= size % len(arms) if size > len(arms) else 0
        for start in range(0, len(members), size):
            yield members[start : start + size]

    def batches(self, members: list[Member]) -> list[Batch]:
        """A GPU takes each shape in one pass. A core takes one replica, which stays in its cache
        and costs nothing once it has stopped."""
        by_shape: dict[object, list[Member]] = defaultdict(list)
        for member in members:
            by_shape[shape_of(member[0])].append(member)
        batches = []
        for shape, group in by_shape.items():
            if shape not in self._problems:
                self._problems[shape] = Problem.of(self.graph, group[0][0], self.device)
            for part in [group] if self.device.type == "cuda" else [[member] for member in group]:
                batches.append(
                    Batch(part, self._problems[shape], self.spec, self.ops, self.capture)
                )
        return batches

    def train(self, watch: Watcher = ignore, stop: Event | None = None) -> list[Replica]:
        on_gpu = self.device.type == "cuda"
        try:
            with devices.workers(1 if on_gpu else self.capacity) as pool:
                for members in self.chunks():
                    self._train_chunk(self.batches(members), pool, watch, stop or Event())
                    if self.stopped:
                        break
        except (MemoryError, RuntimeError) as error:
            if not isinstance(error, MemoryError) and "memory" not in str(error).lower():
                raise
            raise TrainingError(
                "The device ran out of memory. Lower the seeds, heads or hidden units."
            ) from None
        finally:
            self._problems.clear()
            if on_gpu:
                torch.cuda.empty_cache()
        return sorted(self._replicas, key=lambda replica: self.spec.arms.index(replica.arm))

    def _train_chunk(
        self, batches: list[Batch], pool: Executor, watch: Watcher, stop: Event
    ) -> None:
        with _on_compile(lambda: watch(Progress(COMPILING, device=devices.describe(self.device)))):
            list(pool.map(Batch.advance, batches, repeat(1)))
        epochs = 1
        while running := [batch for batch in batches if not batch.finished]:
            if stop.is_set():
                self.stopped = True
                break
            started, before = time.perf_counter(), sum(b.done * len(b.members) for b in running)
            list(pool.map(Batch.advance, running, repeat(epochs)))
            histories = self._histories(batches)  # also waits for a GPU to finish
            elapsed = time.perf_counter() - started
            self.seconds += elapsed
            self._timed_epochs += sum(b.done * len(b.members) for b in running) - before
            epochs = max(1, min(4 * epochs, round(epochs * ROUND_SECONDS / elapsed)))
            watch(self._progress(batches, histories))
        # After a Stop, half-trained seeds would distort a mean over the finished ones.
        if not (self.stopped and self._replicas):
            self._replicas += [replica for batch in batches for replica in batch.replicas()]
            self.diverged += [lost for batch in batches for lost in batch.diverged.values()]

    def _histories(self, batches: list[Batch]) -> dict[Arm, list[np.ndarray]]:
        histories: dict[Arm, list[np.ndarray]] = {arm: [] for arm in self.spec.arms}
        for replica in self._replicas:
            histories[replica.arm].append(replica.history)
        for batch in batches:
            for place, history in batch.histories().items():
                histories[batch.members[place][0]].append(history)
        return histories

    def _progress(self, batches: list[Batch], histories: dict[Arm, list[np.ndarray]]) -> Progress:
        spec = self.spec
        whole = len(spec.seeds) * sum(map(spec.epochs_for, spec.arms))
        passed = sum(spec.epochs_for(replica.arm) for replica in self._replicas)
        passed += sum(spec.epochs_for(lost.arm) for lost in self.diverged)
        passed += sum(len(b.members) * (b.epochs if b.finished else b.done) for b in batches)
        seconds_left = (whole - passed) * self.seconds / self._timed_epochs
        device = devices.describe(self.device)
        return Progress(TRAINING, passed / whole, seconds_left, device, histories)
