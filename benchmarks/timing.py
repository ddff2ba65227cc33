"""How an epoch is timed, ours and a peer's alike."""

import time
import warnings
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import pandas as pd
import torch

from supergat.core.graph import Graph
from supergat.runs.presets import make_spec
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices
from supergat.training.engine.batch import Batch
from supergat.training.engine.loop import Trainer

Clock = Callable[[], float]
Timer = Callable[[Clock], float]  # one measurement, in seconds per epoch of one seed
OUR_EPOCHS = 20
PEER_EPOCHS = 2
WARM_UP_EPOCHS = 2


def prepare(device: str, one_core: bool) -> tuple[torch.device, Clock]:
    """Choose the device and the clock, and print what is measured on.

    With `one_core`, every contender gets one thread and is timed by its CPU time, which other
    programs disturb far less than the time on the wall clock.
    """
    warnings.simplefilter("ignore")
    clock = time.perf_counter
    if one_core:
        torch.set_num_threads(1)
        device = "cpu"
        clock = time.process_time
    chosen = devices.choose_device(device)
    threads = torch.get_num_threads()
    print(f"{devices.describe(chosen)}, {threads} threads, torch {torch.__version__}")
    return chosen, clock


def _seconds(work: Callable[[], object], device: torch.device, clock: Clock) -> float:
    started = clock()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return clock() - started


def endless(graph: Graph, models: Sequence[str], seeds: int = 1, **settings: Any) -> RunSpec:
    """Return a spec that will not stop while it is being timed."""
    protocol = {"epochs": 10_000, "patience": 10_000, "checkpoints": ()}
    return make_spec(graph, models, seeds, **protocol, **settings)


def engine_timer(
    graph: Graph, spec: RunSpec, device: torch.device, epochs: int = OUR_EPOCHS
) -> Timer:
    """Return a timer of the engine, which trains so many epochs for each measurement."""
    trainer = Trainer(graph.judged_by(spec.metric), spec, device)
    batches = [batch for chunk in trainer.chunks() for batch in trainer.batches(chunk)]

    def measure(clock: Clock) -> float:
        """Warm new threads up, and then time them."""
        with devices.workers(trainer.threads) as pool:

            def advance(epochs: int) -> None:
                list(pool.map(Batch.advance, batches, repeat(epochs)))

            _seconds(lambda: advance(WARM_UP_EPOCHS), device, clock)
            return _seconds(lambda: advance(epochs), device, clock) / epochs / len(spec.seeds)

    return measure


def peer_timer(epoch: Callable[[], None], device: torch.device) -> Timer:
    """Warm a peer's epoch up, and return a timer of it."""
    for _ in range(WARM_UP_EPOCHS):
        epoch()

    def measure(clock: Clock) -> float:
        return sum(_seconds(epoch, device, clock) for _ in range(PEER_EPOCHS)) / PEER_EPOCHS

    return measure


def in_turns(timers: dict[str, Timer], rounds: int, clock: Clock) -> pd.DataFrame:
    """Return milliseconds by round and contender. They take turns, so that load slows all alike."""
    samples = [{name: timer(clock) for name, timer in timers.items()} for _ in range(rounds)]
    return 1000 * pd.DataFrame(samples)


def against_peer(ours: Timer, peer: Timer, rounds: int, clock: Clock) -> dict[str, float]:
    """Return the median milliseconds of an epoch on each side, and their ratio."""
    medians = in_turns({"ours": ours, "peer": peer}, rounds, clock).median()
    return {**medians, "times faster": medians["peer"] / medians["ours"]}
