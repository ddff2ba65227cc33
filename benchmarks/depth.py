"""Time a deep network with skips on Minesweeper, against PyG: python -m benchmarks.depth"""

import pandas as pd
import typer

from benchmarks.peer import Peer
from benchmarks.reference import reference_graph
from benchmarks.timing import against_peer, endless, engine_timer, peer_timer, prepare
from supergat.models.table import BASELINE, PAIR


def main(layers: int = 4, device: str = "auto", rounds: int = 3, one_core: bool = False) -> None:
    """Time an epoch. With --one-core, each contender gets one thread and CPU time is counted."""
    chosen, clock = prepare(device, one_core)
    graph = reference_graph("graphs/minesweeper.npz")
    times = {}
    # GAT alone shows how much of the pair's lead comes from SuperGATConv's sampling.
    for title, models in (("The pair", PAIR), ("GAT alone", [BASELINE])):
        spec = endless(graph, models, layers=layers, residual=True)
        ours = engine_timer(graph, spec, chosen)
        peer = peer_timer(Peer(graph, spec, chosen.type).epoch, chosen)
        times[title] = against_peer(ours, peer, rounds, clock)
    print(f"Milliseconds an epoch with {layers} layers and skips\n{pd.DataFrame(times).round(1)}")


if __name__ == "__main__":
    typer.run(main)
