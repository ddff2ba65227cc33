"""Time an epoch of mini-batches on BBBP, against PyG: python -m benchmarks.mini_batches"""

import pandas as pd
import typer

from benchmarks.pooling_peer import PoolingPeer
from benchmarks.reference import reference_graph
from benchmarks.timing import against_peer, endless, engine_timer, peer_timer, prepare
from supergat.models.table import BASELINE, PAIR


def main(
    batch_size: int | None = None, device: str = "auto", rounds: int = 3, one_core: bool = False
) -> None:
    """Time an epoch. With --one-core, each contender gets one thread and CPU time is counted."""
    chosen, clock = prepare(device, one_core)
    graph = reference_graph("molecules/BBBP.csv", label="p_np")
    times = {}
    # GAT alone shows how much of the pair's lead comes from SuperGATConv's sampling.
    for title, models in (("The pair", PAIR), ("GAT alone", [BASELINE])):
        spec = endless(graph, models, batch_size=batch_size)
        ours = engine_timer(graph, spec, chosen)
        peer = peer_timer(PoolingPeer(graph, spec, chosen).epoch, chosen)
        times[title] = against_peer(ours, peer, rounds, clock)
    arm = spec.arms[0]
    print(f"Milliseconds an epoch with {arm.layers} layers, in batches of up to {arm.batch_size}")
    print(pd.DataFrame(times).round(1))


if __name__ == "__main__":
    typer.run(main)
