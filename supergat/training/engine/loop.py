"""The training loop: replicas advance together in short rounds, a chunk at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from threading import Event
from typing import Any

import torch

from supergat.core.errors import OutOfMemoryError, is_out_of_memory
from supergat.core.graph import Graph
from supergat.models.arm import Arm
from supergat.runs.divergence import Divergence
from supergat.runs.progress import COMPILING, TRAINING, Progress, Watcher, ignore
from supergat.runs.replica import History, Replica
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices
from supergat.training.engine.batch import Batch, Member, shape_of
from supergat.training.engine.problem import Problem
from supergat.training.kernels.interface import Ops

ROUND_SECONDS = 0.25


@contextmanager
def _on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` whenever numba starts to compile a kernel that is not in its disk cache."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            notify()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _advance(batches: list[Batch], epochs: int, pool: Executor, stop: Event) -> None:
    """Train the batches for one round of so many epochs."""
    # On a large graph a round is long, so a Stop skips the seeds that have not begun it. The arms
    # of a seed always get the same epochs, and the first seed always goes.
    goes_by_seed = {batches[0].first_seed: True}

    def advance(batch: Batch) -> None:
        if goes_by_seed.setdefault(batch.first_seed, not stop.is_set()):
            batch.advance(epochs)

    list(pool.map(advance, batches))


def _unfinished(batches: list[Batch]) -> list[Batch]:
    return [batch for batch in batches if not batch.finished]


def _epochs_done(batches: list[Batch]) -> int:
    return sum(batch.done * len(batch.members) for batch in batches)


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
        self.graph = graph
        self.spec = spec
        self.device = device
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
        """Yield the replicas from this place on, in groups that train at the same time."""
        arms = self.spec.arms
        # Seed by seed, and in whole seeds, so that an early Stop leaves complete pairs.
        members = [Member(arm, seed) for seed in self.spec.seeds for arm in arms]
        size = self.chunk_size
        if size > len(arms):
            size -= size % len(arms)
        for first in range(start, len(members), size):
            yield members[first : first + size]

    def batches(self, members: list[Member]) -> list[Batch]:
        """Divide a chunk into the batches that each advance in one pass."""
        # A GPU takes all replicas of one shape. A core takes one replica, which stays in its cache
        # and costs nothing once it has stopped.
        groups: dict[object, list[Member]] = defaultdict(list)
        for member in members:
            key = shape_of(member.arm) if self.one_pass else member
            groups[key].append(member)
        batches = []
        for group in groups.values():
            arm = group[0].arm
            shape = shape_of(arm)
            if shape not in self._problems:
                self._problems[shape] = Problem.of(self.graph, arm, self.device)
            batches.append(Batch(group, self._problems[shape], self.spec, self.ops, self.capture))
        return batches

    def train(self, watch: Watcher = ignore, stop: Event | None = None) -> list[Replica]:
        """Train every chunk. One that runs out of memory starts again at half the size."""
        stop = stop or Event()
        done = 0
        try:
            while not self.stopped and done < len(self.spec.arms) * len(self.spec.seeds):
                members = next(self.chunks(done))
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
        """Train a chunk, and return False if memory ran out."""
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
        """Advance a chunk's batches in rounds until all have finished, and keep their results."""
        compiling = Progress(COMPILING, device=devices.describe(self.device))
        with nullcontext() if self.one_pass else _on_compile(lambda: watch(compiling)):
            _advance(batches, 1, pool, stop)  # not timed, since it loads or compiles the kernels
        epochs = 1
        while _unfinished(batches) and not stop.is_set():
            running = _unfinished(batches)
            started = time.perf_counter()
            epochs_before = _epochs_done(running)
            _advance(running, epochs, pool, stop)
            histories = self._histories(batches)  # also waits for a GPU to finish
            elapsed = time.perf_counter() - started
            self.seconds += elapsed
            self._timed_epochs += _epochs_done(running) - epochs_before
            epochs_in_a_round = round(epochs * ROUND_SECONDS / elapsed)
            epochs = max(1, min(4 * epochs, epochs_in_a_round))
            watch(self._progress(batches, histories))
        self.stopped = bool(_unfinished(batches))
        if self.stopped and self._replicas:
            return  # half-trained seeds would distort a mean over the finished ones
        for batch in batches:
            self._replicas += batch.replicas()
            self.diverged += batch.diverged.values()

    def _histories(self, batches: list[Batch]) -> dict[Arm, list[History]]:
        """Return each arm's histories so far, of finished seeds and of those in training."""
        histories: dict[Arm, list[History]] = {arm: [] for arm in self.spec.arms}
        for replica in self._replicas:
            histories[replica.arm].append(replica.history)
        for batch in batches:
            for place, history in batch.histories().items():
                histories[batch.members[place].arm].append(history)
        return histories

    def _progress(self, batches: list[Batch], histories: dict[Arm, list[History]]) -> Progress:
        """Report the share of all epochs that is done or will not be needed."""
        spec = self.spec
        whole = len(spec.seeds) * sum(map(spec.epochs_for, spec.arms))
        passed = sum(spec.epochs_for(replica.arm) for replica in self._replicas)
        passed += sum(spec.epochs_for(divergence.arm) for divergence in self.diverged)
        weights = {}
        for batch in batches:
            passed += len(batch.members) * (batch.epochs if batch.finished else batch.done)
            for place, (arm, seed) in enumerate(batch.members):
                if seed == batches[0].first_seed:
                    weights[arm] = batch.weights[place].cpu().numpy().copy()
        seconds_left = (whole - passed) * self.seconds / self._timed_epochs
        device = devices.describe(self.device)
        return Progress(TRAINING, passed / whole, seconds_left, device, histories, weights)
