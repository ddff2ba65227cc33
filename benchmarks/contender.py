"""One contender's training in a process of its own; `footprint.measure` starts it."""

import json
import re
import sys
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from benchmarks.sized import dataset_named
from supergat.core.graph import Graph
from supergat.runs.presets import make_spec
from supergat.runs.progress import TRAINING, Progress
from supergat.runs.spec import RunSpec
from supergat.training.engine.devices import choose_device
from supergat.training.train import train


def _ours(graph: Graph, spec: RunSpec, device: str, ticks: list[float]) -> dict[str, float]:
    """Train a run and return its figures. `ticks` gets the time of each report of progress."""

    def watch(progress: Progress) -> None:
        if progress.phase == TRAINING:
            ticks.append(time.time())

    run = train(graph, spec, device, watch)
    epochs = sum(len(replica.history) for replica in run.replicas)
    timed_epochs = epochs - len(run.replicas)  # each one's first comes before the clock starts
    tested = run.metric.test_column
    return {
        "training s": run.train_seconds,
        "epoch ms": 1000 * run.train_seconds * len(spec.arms) / timed_epochs,
        "epochs": epochs,
        tested: fmean(replica.kept(tested) for replica in run.replicas),
    }


def _peer(graph: Graph, spec: RunSpec, device: str, ticks: list[float]) -> dict[str, float]:
    """Train the peer, which has no figures of its own. `ticks` gets the end of each epoch."""
    from benchmarks.peer import Peer  # only this contender pays for importing PyG

    peer = Peer(graph, spec, device)
    for _ in range(spec.epochs):
        peer.epoch()
        ticks.append(time.time())
    return {}


def _peak_bytes(device: str) -> int:
    """Return the most memory that this process has used."""
    if device == "cuda":
        return torch.cuda.max_memory_allocated()
    # Unlike getrusage's, this peak does not inherit the parent's.
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(r"VmHWM:\s+(\d+)", status)[0])


def main(peer: bool, dataset: str, device: str, launched: float, settings: dict[str, Any]) -> None:
    """Train, and print the figures as JSON. `launched` is when the parent started this process."""
    graph = dataset_named(dataset)
    device = choose_device(device).type
    spec = make_spec(graph, **settings)
    contender = _peer if peer else _ours
    ticks: list[float] = []
    started = time.time()
    figures = contender(graph, spec, device, ticks)
    figures["whole run s"] = time.time() - started
    figures["start-up s"] = ticks[0] - launched
    figures["peak MB"] = _peak_bytes(device) / 2**20
    print(json.dumps(figures))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
