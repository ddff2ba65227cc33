"""Start-up time and peak memory against PyG: python -m benchmarks.footprint"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

import pandas as pd
import typer

SHORT = {"seeds": 1, "epochs": 10}


def measure(
    dataset: str, device: str, settings: dict[str, Any], *, peer: bool = False, **environment: str
) -> dict[str, float]:
    """Train a run in a fresh process, and return its figures by name.

    `dataset` is a name for `sized.dataset_named`, and `settings` are those of `make_spec`.
    """
    arguments = {
        "peer": peer,
        "dataset": dataset,
        "device": device,
        "settings": settings,
        "launched": time.time(),
    }
    command = [sys.executable, "-m", "benchmarks.contender", json.dumps(arguments)]
    return dict(json.loads(subprocess.check_output(command, env=os.environ | environment)))


def main(datasets: str = "cora-linqs,citeseer,pubmed", device: str = "auto") -> None:
    """Measure short runs, first with an empty kernel cache and then with a filled one."""
    gatv2 = SHORT | {"models": ["gatv2"]}
    columns = {}
    for dataset in datasets.split(","):
        results = {}
        with tempfile.TemporaryDirectory() as cache:
            results["pair, first run"] = measure(dataset, device, SHORT, NUMBA_CACHE_DIR=cache)
            results["pair, warm"] = measure(dataset, device, SHORT, NUMBA_CACHE_DIR=cache)
            results["pair, peer"] = measure(dataset, device, SHORT, peer=True)
            measure(dataset, device, gatv2, NUMBA_CACHE_DIR=cache)  # compiles
            results["GATv2, warm"] = measure(dataset, device, gatv2, NUMBA_CACHE_DIR=cache)
            results["GATv2, peer"] = measure(dataset, device, gatv2, peer=True)
        columns[dataset] = {
            (figure, contender): figures[figure]
            for figure in ("start-up s", "peak MB")
            for contender, figures in results.items()
        }
    print(pd.DataFrame(columns).round(1))


if __name__ == "__main__":
    typer.run(main)
