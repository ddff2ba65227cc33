"""Time an epoch of each model, and of the pair and GATv2 against PyG: python -m benchmarks.epoch"""

from collections.abc import Sequence

import pandas as pd
import torch
import typer

from benchmarks.peer import VARIANTS, Peer
from benchmarks.timing import Clock, Timer, endless, engine_timer, in_turns, peer_timer, prepare
from supergat.core.graph import Graph
from supergat.data.catalogue import load_dataset
from supergat.models.table import PAIR

# Many short turns, because the models differ by only a few percent.
MODEL_EPOCHS = 5
MODEL_ROUNDS = 30


def by_model(graph: Graph, device: torch.device, clock: Clock) -> pd.DataFrame:
    """Time one replica of each model. Its ratio to SuperGAT is taken within each round."""
    specs = {name: endless(graph, [name]) for name in ("supergat", "supergat-v2", "supergat-dc")}
    specs["supergat, degree-matched"] = endless(graph, ["supergat"], negatives="degree")
    timers = {name: engine_timer(graph, spec, device, MODEL_EPOCHS) for name, spec in specs.items()}
    times = in_turns(timers, MODEL_ROUNDS, clock)
    ratios = times.div(times["supergat"], axis=0)
    return pd.DataFrame({"ms": times.median(), "times supergat": ratios.median()})


def contenders(graph: Graph, device: torch.device, variants: list[str]) -> dict[str, Timer]:
    """Return the timers of the engine and of these variants of the peer, by their row names."""

    def of_peer(models: Sequence[str], variant: str) -> Timer:
        return peer_timer(Peer(graph, endless(graph, models), device.type, variant).epoch, device)

    specs = {
        "ours, one pair": endless(graph, PAIR),
        "ours, each of 5 pairs": endless(graph, PAIR, 5),
        "ours, GAT with MX": endless(graph, ["gat", "supergat-mx"]),
        "ours, GAT with SD": endless(graph, ["gat", "supergat-sd"]),
        "GATv2": endless(graph, ["gatv2"]),
    }
    if device.type == "cuda":
        specs["ours, each of 50 pairs"] = endless(graph, PAIR, 50)
    timers = {name: engine_timer(graph, spec, device) for name, spec in specs.items()}
    for variant in variants:
        timers[f"peer {variant}"] = of_peer(PAIR, variant)
    for variant in ("plain", "sparse"):
        timers[f"GATv2Conv {variant}"] = of_peer(["gatv2"], variant)
    return timers


def against_peers(times: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the tables to print by their titles, from milliseconds by contender and dataset."""
    ours = times.filter(like="ours", axis=0)
    tuned_peers = times.filter(regex="peer (?!plain)", axis=0)
    return {
        "Milliseconds an epoch": times,
        "Times faster than the peer": times.loc["peer plain"] / ours,
        "Times faster than the best tuned peer": tuned_peers.min() / ours,
        "GATv2, times faster than": times.filter(like="GATv2Conv", axis=0) / times.loc["GATv2"],
    }


def main(
    datasets: str = "cora-linqs,citeseer,pubmed",
    device: str = "auto",
    rounds: int = 5,
    peers: bool = True,
    compiled: bool = True,
    one_core: bool = False,
) -> None:
    """Time epochs. With --one-core, each contender gets one thread and CPU time is counted."""
    chosen, clock = prepare(device, one_core)
    graphs = {name: load_dataset(name) for name in datasets.split(",")}
    models = {name: by_model(graph, chosen, clock) for name, graph in graphs.items()}
    print(f"\nAn epoch by model\n{pd.concat(models, axis=1).round(2).to_string()}", flush=True)
    if not peers:
        return
    variants = [variant for variant in VARIANTS if compiled or "compiled" not in variant]
    times = {
        name: in_turns(contenders(graph, chosen, variants), rounds, clock).median()
        for name, graph in graphs.items()
    }
    for title, table in against_peers(pd.DataFrame(times)).items():
        print(f"\n{title}\n{table.round(1)}")


if __name__ == "__main__":
    typer.run(main)
