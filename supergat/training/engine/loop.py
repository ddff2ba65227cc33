"""The training loop: replicas advance together in short rounds, a chunk at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from threading import Event
from typing import Any

import numpy as np
import torch

from supergat.core.errors import OutOfMemoryError, is_out_of_memory
from supergat.core.graph import Graph
from supergat.models.arm import Arm
from supergat.runs.progress import COMPILING, TRAINING, Progress, Watcher, ignore
from supergat.runs.run import Divergence, Replica
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices
from supergat.training.engine.batch import Batch, Member, shape_of
from supergat.training.engine.problem import Problem
from supergat.training.kernels.interface import Ops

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


def _advance(batches: list[Batch], epochs: int, pool: Executor, stop: Event) -> None:
    """One round. On a large graph that is long, so a Stop skips the seeds that have not begun it.
    The arms of a seed always get the same epochs, and the first seed always goes."""
    going = {batches[0].members[0][1]: True}

    def advance(batch: Batch) -> None:
        if going.setdefault(batch.members[0][1], not stop.is_set()):
            batch.advance(epochs)

    list(pool.map(advance, batches))


class Trainer:
    """Trains every arm × seed of a spec. `ops` overrides the device's own operations, and
    `capture` says whether a GPU replays its epochs as CUDA graphs."""

    def __init__(
        self,
        graph: Graph,
        spec: RunSpec,
        device: torch.device,
        ops: Ops | None = None,
        capture: bool | None = None,
    ) -> None:
        self.graph, self.spec, self.device = graph, spec, device
        self.capacity = devices.capacity(graph, spec, device)
        self.ops = ops or devices.ops_for(device)
        self.one_pass = device.type == "cuda"
        self.capture = self.one_pass if capture is None else capture
        self.chunk_size = self.capacity if self.one_pass else max(devices.CPU_CHUNK, len(spec.arms))
        self.seconds = 0.0  # without loading or compiling kernels
        self.stopped = False
        self.diverged: list[Divergence] = []
        self._problems: dict[object, Problem] = {}
        self._replicas: list[Replica] = []
        self._timed_epochs = 0

    @property
    def threads(self) -> int:
        return 1 if self.one_pass else min(self.capacity, self.chunk_size)

    def chunks(self, start: int = 0) -> Iterator[list[Member]]:
        """Seed by seed, so that an early Stop leaves complete pairs."""
        arms, size = self.spec.arms, self.chunk_size
        members = [(arm, seed) for seed in self.spec.seeds for arm in arms]
        size -= size % len(arms) if size > len(arms) else 0
        for first in range(start, len(members), size):
            yield members[first : first + size]

    def batches(self, members: list[Member]) -> list[Batch]:
        """A GPU takes each shape in one pass. A core takes one replica, which stays in its cache
        and costs nothing once it has stopped."""
        groups: dict[object, list[Member]] = defaultdict(list)
        for member in members:
            groups[shape_of(member[0]) if self.one_pass else member].append(member)
        batches = []
        for group in groups.values():
            arm = group[0][0]
            if (shape := shape_of(arm)) not in self._problems:
                self._problems[shape] = Problem.of(self.graph, arm, self.device)
            batches.append(Batch(group, self._problems[shape], self.spec, self.ops, self.capture))
        return batches

    def train(self, watch: Watcher = ignore, stop: Event | None = None) -> list[Replica]:
        """A chunk that runs out of memory starts again at half the size."""
        stop, done = stop or Event(), 0
        try:
            while not self.stopped and (members := next(self.chunks(done), None)):
                if stop.is_set() and self._replicas:
                    self.stopped = True
                elif self._fits(members, watch, stop):
                    done += len(members)
                elif len(members) > 1:
                    self.chunk_size = len(members) // 2
                    self._problems.clear()
                    devices.release(self.device)
                else:
                    raise OutOfMemoryError(
                        f"The {self.device.type} device ran out of memory, even with one replica "
                        "at a time. Lower the heads or hidden units, or use a smaller graph."
                    )
        finally:
            self._problems.clear()
            devices.empty_cache(self.device)
        return sorted(self._replicas, key=lambda replica: self.spec.arms.index(replica.arm))

    def _fits(self, members: list[Member], watch: Watcher, stop: Event) -> bool:
        """Train a chunk, unless memory runs out."""
        try:
            with devices.workers(self.threads) as pool:
                self._train_chunk(self.batches(members), pool, watch, stop)
        except (MemoryError, RuntimeError) as error:
            if is_out_of_memory(error):
                return False
            raise
        return True

    def _train_chunk(
        self, batches: list[Batch], pool: Executor, watch: Watcher, stop: Event
    ) -> None:
        compiling = Progress(COMPILING, device=devices.describe(self.device))
        with nullcontext() if self.one_pass else _on_compile(lambda: watch(compiling)):
            _advance(batches, 1, pool, stop)
        epochs, cut_short = 1, False
        while running := [batch for batch in batches if not batch.finished]:
            if cut_short := stop.is_set():
                break
            started, before = time.perf_counter(), sum(b.done * len(b.members) for b in running)
            _advance(running, epochs, pool, stop)
            histories = self._histories(batches)  # also waits for a GPU to finish
            elapsed = time.perf_counter() - started
            self.seconds += elapsed
            self._timed_epochs += sum(b.done * len(b.members) for b in running) - before
            epochs = max(1, min(4 * epochs, round(epochs * ROUND_SECONDS / elapsed)))
            watch(self._progress(batches, histories))
        # After a Stop, half-trained seeds would distort a mean over the finished ones.
        if not (cut_short and self._replicas):
            self._replicas += [replica for batch in batches for replica in batch.replicas()]
            self.diverged += [lost for batch in batches for lost in batch.diverged.values()]
        self.stopped = cut_short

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
        weights = {
            arm: batch.weights[r].cpu().numpy().copy()
            for batch in batches
            for r, (arm, seed) in enumerate(batch.members)
            if seed == batches[0].members[0][1]
        }
        return Progress(TRAINING, passed / whole, seconds_left, device, histories, weights)
