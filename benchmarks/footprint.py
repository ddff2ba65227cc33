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
    dataset: str,
    device: str,
    *runs: dict[str, Any],
    peer: bool = False,
    **environment: str,
) -> list[dict[str, float]]:
    """Train each run (settings of `make_spec`), one after the other, in one fresh process.
    `dataset` may be a node count, for a synthetic graph with PubMed's density, or "drugs*4"."""
    task = {"peer": peer, "dataset": dataset, "device": device, "runs": runs}
    command = [
        sys.executable,
        "-m",
        "benchmarks.contender",
        json.dumps(task | {"launched": time.time()}),
    ]
    return list(json.loads(subprocess.check_output(command, env=os.environ | environment)))


def main(datasets: str = "cora-linqs,citeseer,pubmed", device: str = "auto") -> None:
    columns, gatv2 = {}, SHORT | {"models": ["gatv2"]}
    for dataset in datasets.split(","):
        with tempfile.TemporaryDirectory() as cache:
            first, warm = (measure(dataset, device, SHORT, NUMBA_CACHE_DIR=cache) for _ in range(2))
            measure(dataset, device, gatv2, NUMBA_CACHE_DIR=cache)  # compiles
            results = {
                "pair, first run": first,
                "pair, warm": warm,
                "pair, peer": measure(dataset, device, SHORT, peer=True),
                "GATv2, warm": measure(dataset, device, gatv2, NUMBA_CACHE_DIR=cache),
                "GATv2, peer": measure(dataset, device, gatv2, peer=True),
            }
        columns[dataset] = {
            (key, name): result[key]
            for key in ("start-up s", "peak MB")
            for name, (result,) in results.items()
        }
    print(pd.DataFrame(columns).round(1))


if __name__ == "__main__":
    typer.run(main)
