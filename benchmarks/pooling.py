"""Time the pair on the shipped collections, against PyG: python -m benchmarks.pooling"""

import pandas as pd
import typer

from benchmarks.footprint import measure
from benchmarks.pooling_peer import PoolingPeer
from benchmarks.timing import against_peer, endless, engine_timer, peer_timer, prepare
from supergat.data.catalogue import load_dataset
from supergat.models.table import PAIR


def main(
    datasets: str = "drugs,solubility",
    device: str = "auto",
    rounds: int = 5,
    one_core: bool = False,
    whole_run: bool = True,
) -> None:
    """Time an epoch beside PyG's, and then the whole default run."""
    chosen, clock = prepare(device, one_core)
    names = datasets.split(",")
    times = {}
    for name in names:
        graph = load_dataset(name)
        spec = endless(graph, PAIR)
        ours = engine_timer(graph, spec, chosen)
        peer = peer_timer(PoolingPeer(graph, spec, chosen).epoch, chosen)
        times[name] = against_peer(ours, peer, rounds, clock)
    print(f"Milliseconds an epoch of the pair\n{pd.DataFrame(times).round(1)}", flush=True)
    if whole_run:
        results = {name: measure(name, chosen.type, {}) for name in names}
        print(f"\nThe default run\n{pd.DataFrame(results).round(2)}")


if __name__ == "__main__":
    typer.run(main)
