"""Start-up time and peak memory, each measured in a fresh process."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

EPOCHS = 10


def measure(contender: str, dataset: str, device: str, **environment: str) -> dict[str, float]:
    """`dataset` may be a node count, for a synthetic graph with PubMed's density."""
    command = [
        sys.executable,
        "-m",
        "benchmarks.footprint",
        contender,
        dataset,
        device,
        str(time.time()),
    ]
    output = subprocess.check_output(command, env=os.environ | environment, text=True)
    return dict(json.loads(output))


def table(datasets: list[str], device: str) -> pd.DataFrame:
    columns = {}
    for dataset in datasets:
        with tempfile.TemporaryDirectory() as empty:
            runs = {
                "ours, first run": measure("ours", dataset, device, NUMBA_CACHE_DIR=empty),
                "ours, warm": measure("ours", dataset, device, NUMBA_CACHE_DIR=empty),
                "peer": measure("peer", dataset, device),
            }
        columns[dataset] = {
            f"{name}: {key}": values[key]
            for name, values in runs.items()
            for key in ("start-up s", "peak MB")
        }
    return pd.DataFrame(columns)


def _child(contender: str, dataset: str, device_name: str, launched: str) -> None:
    import torch

    from benchmarks.scale import like_pubmed
    from supergat.data.catalogue import load_dataset
    from supergat.engine.devices import choose_device
    from supergat.presets import make_spec
    from supergat.progress import TRAINING
    from supergat.training import train

    graph = like_pubmed(int(dataset)) if dataset.isdigit() else load_dataset(dataset)
    spec, device = make_spec(graph.name, seeds=1, epochs=EPOCHS), choose_device(device_name)
    ticks: list[float] = []
    if contender == "ours":
        run = train(
            graph,
            spec,
            device.type,
            lambda p: ticks.append(time.time()) if p.phase == TRAINING else None,
        )
        epoch = run.train_seconds / (EPOCHS - 1)
    else:
        from benchmarks.peer import Peer

        models = Peer(graph, spec.arms, device.type, "plain")
        for _ in range(EPOCHS):
            models.epoch()
            ticks.append(time.time())
        epoch = (ticks[-1] - ticks[0]) / (EPOCHS - 1)
    # Unlike getrusage's, this peak does not inherit the parent's.
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 2**10
    if device.type == "cuda":
        peak = torch.cuda.max_memory_allocated() / 2**20
    print(
        json.dumps(
            {"start-up s": ticks[0] - float(launched), "peak MB": peak, "epoch ms": 1000 * epoch}
        )
    )


if __name__ == "__main__":
    _child(*sys.argv[1:])
