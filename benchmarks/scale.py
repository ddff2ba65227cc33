"""How time and memory grow with a graph, or with a collection: python -m benchmarks.scale"""

import pandas as pd
import typer

from benchmarks.footprint import SHORT, measure

FIGURES = ["epoch ms", "peak MB"]
# A small dataset of each kind, to fill the kernel cache before anything is timed.
WARM_UPS = {"nodes": "karate", "molecules": "500 molecules"}


def main(
    nodes: str = "20000,50000,100000,200000",
    molecules: str = "2500,5000,10000,20000",
    device: str = "auto",
) -> None:
    """Train the pair for ten epochs at each size. An empty list of sizes skips that table."""
    for unit, sizes in (("nodes", nodes), ("molecules", molecules)):
        if not sizes:
            continue
        measure(WARM_UPS[unit], device, SHORT)
        names = [f"{size} {unit}" for size in sizes.split(",")]
        table = pd.DataFrame({name: measure(name, device, SHORT) for name in names})
        print(table.loc[FIGURES].round(0), flush=True)


if __name__ == "__main__":
    typer.run(main)
