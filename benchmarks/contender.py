"""One contender's training in a process of its own; `footprint.measure` starts it."""

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import torch

from benchmarks.scale import copies_of, like_pubmed
from supergat.core.graph import Graph
from supergat.data.catalogue import load_dataset
from supergat.runs.presets import make_spec
from supergat.runs.progress import TRAINING, Progress
from supergat.runs.spec import RunSpec
from supergat.training.engine.devices import choose_device
from supergat.training.train import train


def _ours(graph: Graph, spec: RunSpec, device: str, ticks: list[float]) -> dict[str, float]:
    def watch(progress: Progress) -> None:
        if progress.phase == TRAINING:
            ticks.append(time.time())

    run = train(graph, spec, device, watch)
    lengths = [len(replica.history) for replica in run.replicas]
    accuracies = [replica.kept("test_accuracy") for replica in run.replicas]
    return {
        "training s": run.train_seconds,
        "epoch ms": 1000 * run.train_seconds * len(spec.arms) / (sum(lengths) - len(lengths)),
        "epochs": sum(lengths),
        "test accuracy %": 100 * sum(accuracies) / len(accuracies),
    }


def _peer(graph: Graph, spec: RunSpec, device: str, ticks: list[float]) -> dict[str, float]:
    from benchmarks.peer import Peer

    models = Peer(graph, spec.arms, device, "plain")
    for _ in range(spec.epochs):
        models.epoch()
        ticks.append(time.time())
    return {}


def _peak_bytes(device: str) -> int:
    """Unlike getrusage's, this peak does not inherit the parent's."""
    if device == "cuda":
        return torch.cuda.max_memory_allocated()
    return 1024 * int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def main(peer: bool, dataset: str, device: str, launched: float, runs: list[Any]) -> None:
    name, _, copies = dataset.partition("*")
    graph = like_pubmed(int(name)) if name.isdigit() else load_dataset(name)
    graph = copies_of(graph, int(copies)) if copies else graph
    device, results = choose_device(device).type, []
    for settings in runs:
        ticks: list[float] = []
        spec, started = make_spec(graph, **settings), time.time()
        result = (_peer if peer else _ours)(graph, spec, device, ticks)
        result |= {"whole run s": time.time() - started, "start-up s": ticks[0] - launched}
        results.append(result | {"peak MB": _peak_bytes(device) / 2**20})
    print(json.dumps(results))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
