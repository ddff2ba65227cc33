"""Time the default five-seed run: python -m benchmarks.seeds"""

import pandas as pd
import typer

from benchmarks.footprint import measure


def main(
    datasets: str = "cora-linqs,pubmed", device: str = "cpu", epochs: int | None = None
) -> None:
    measure("karate", device, {"epochs": 2})  # fills the kernel cache
    results = {name: measure(name, device, {"epochs": epochs}) for name in datasets.split(",")}
    print(pd.DataFrame(results).round(3))


if __name__ == "__main__":
    typer.run(main)
