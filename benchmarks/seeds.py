"""Time the default five-seed run: python -m benchmarks.seeds"""

import pandas as pd
import typer

from benchmarks.footprint import measure

FIGURES = ["training s", "whole run s", "peak MB", "epochs", "test accuracy %"]


def main(
    datasets: str = "cora-linqs,pubmed", device: str = "cpu", epochs: int | None = None
) -> None:
    measure("karate", device, {"epochs": 2})  # fills the kernel cache
    results = {name: measure(name, device, {"epochs": epochs})[0] for name in datasets.split(",")}
    print(pd.DataFrame(results).loc[FIGURES].round(2))


if __name__ == "__main__":
    typer.run(main)
