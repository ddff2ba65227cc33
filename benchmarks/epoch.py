"""Time an epoch of the GAT and SuperGAT pair against PyG: python -m benchmarks.epoch"""

import time
import warnings
from collections.abc import Callable
from itertools import repeat
from statistics import median

import pandas as pd
import torch
import typer

from benchmarks import footprint
from benchmarks.peer import VARIANTS, Peer
from supergat.data.catalogue import load_dataset
from supergat.engine import devices
from supergat.engine.batch import Batch
from supergat.engine.loop import Trainer
from supergat.graph import Graph
from supergat.presets import make_spec

Timer = Callable[[], float]  # one measurement, in seconds per epoch of one pair
OUR_EPOCHS, PEER_EPOCHS, WARM_UP_EPOCHS = 40, 3, 5


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    started = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - started


def ours(graph: Graph, model: str, pairs: int, device: torch.device) -> Timer:
    spec = make_spec(
        graph.name, ["gat", model], pairs, epochs=10_000, patience=10_000, checkpoints=()
    )
    trainer = Trainer(graph, spec, device)
    batches = [batch for chunk in trainer.chunks() for batch in trainer.batches(chunk)]

    def measure() -> float:
        with devices.workers(trainer.threads) as pool:

            def advance(epochs: int) -> None:
                list(pool.map(Batch.advance, batches, repeat(epochs)))

            _seconds(lambda: advance(WARM_UP_EPOCHS), device)
            return _seconds(lambda: advance(OUR_EPOCHS), device) / OUR_EPOCHS / pairs

    return measure


def peer(graph: Graph, variant: str, device: torch.device) -> Timer:
    models = Peer(graph, make_spec(graph.name).arms, device.type, variant)
    for _ in range(WARM_UP_EPOCHS):
        models.epoch()
    return lambda: sum(_seconds(models.epoch, device) for _ in range(PEER_EPOCHS)) / PEER_EPOCHS


def compare(
    graph: Graph, device: torch.device, rounds: int, variants: list[str]
) -> dict[str, float]:
    """Median milliseconds by contender. They take turns, so a busy machine slows all alike."""
    timers = {
        f"ours {name}": ours(graph, name, 1, device)
        for name in ("supergat", "supergat-mx", "supergat-sd")
    }
    if device.type == "cuda":
        timers["ours, each of 50 pairs"] = ours(graph, "supergat", 50, device)
    timers |= {f"peer {variant}": peer(graph, variant, device) for variant in variants}
    samples = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    return {name: 1000 * median(sample[name] for sample in samples) for name in timers}


def main(
    datasets: str = "cora-linqs,citeseer,pubmed",
    device: str = "auto",
    rounds: int = 7,
    compiled: bool = True,
    start_up: bool = True,
) -> None:
    warnings.simplefilter("ignore")
    chosen = devices.choose_device(device)
    variants = [variant for variant in VARIANTS if compiled or "compiled" not in variant]
    times = pd.DataFrame(
        {
            name: compare(load_dataset(name), chosen, rounds, variants)
            for name in datasets.split(",")
        }
    )
    own = times[times.index.str.startswith("ours")]
    tuned = times.loc[[f"peer {variant}" for variant in variants[1:]]].min()
    print(
        f"{devices.describe(chosen)}, {torch.get_num_threads()} threads, torch {torch.__version__}"
    )
    for title, table in (
        ("Milliseconds an epoch", times),
        ("Times faster than the peer", times.loc["peer plain"] / own),
        ("Times faster than the best tuned peer", tuned / own),
    ):
        print(f"\n{title}\n{table.round(1)}", flush=True)
    if start_up:
        print(
            f"\nStart-up and peak memory\n{footprint.table(datasets.split(','), device).round(1)}"
        )


if __name__ == "__main__":
    typer.run(main)
