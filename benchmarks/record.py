"""What recording and a notebook's view cost: python -m benchmarks.record"""

import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable
from typing import Any

import pandas as pd
import torch
import typer
from torch_geometric.data import Data
from torch_geometric.nn import GAT

import supergat
from supergat.runs.pyg import as_data


def million_edges() -> Data:
    """Return a random graph. It is undirected, since scores are then kept too, at the most cost."""
    nodes = 100_000
    pairs = torch.randint(nodes, (2, 510_000)).sort(dim=0).values.unique(dim=1)
    pairs = pairs[:, pairs[0] != pairs[1]][:, :500_000]
    train = torch.arange(nodes) % 10 == 0
    return Data(
        x=torch.randn(nodes, 64),
        edge_index=torch.cat([pairs, pairs.flip(0)], dim=1),
        y=torch.randint(8, (nodes,)),
        train_mask=train,
        test_mask=~train,
    )


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """Return what some work gives, and the seconds that it took."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def measure(dataset: str) -> dict[str, float]:
    """Record and view a two-layer GAT on a dataset, and return the figures by name."""
    torch.manual_seed(0)
    if dataset == "million":
        data = million_edges()
    else:
        data = as_data(supergat.load_dataset(dataset), False)
    model = GAT(data.num_features, 64, 2, int(data.y.max()) + 1, heads=8).eval()
    with torch.no_grad():
        passes = [timed(lambda: model(data.x, data.edge_index))[1] for _ in range(3)]
    alone = peak_megabytes()
    run, first = timed(lambda: supergat.record({"mine": model}, data, class_scores=True))
    recording = peak_megabytes()
    _, again = timed(lambda: supergat.record({"mine": model}, data, class_scores=True))
    output, viewing = timed(lambda: supergat.view(run)._repr_html_())
    return {
        "forward pass s": min(passes),
        "record, first call s": first,
        "record, again s": again,
        "peak MB, forward pass": alone,
        "peak MB, record": recording,
        "view s": viewing,
        "view MB": len(output.encode()) / 1e6,
    }


def main(datasets: str = "cora-linqs,pubmed,million") -> None:
    """Measure each dataset in a fresh process, so that each has a peak of its own."""
    names = datasets.split(",")
    with tempfile.TemporaryDirectory() as home:
        os.environ["SUPERGAT_HOME"] = home
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
            columns = fresh.map(measure, names, chunksize=1)
    print(pd.DataFrame(columns, names).T.round(2))


if __name__ == "__main__":
    typer.run(main)
