"""Time an epoch of the pair, and of GATv2, against PyG: python -m benchmarks.epoch"""

import time
import warnings
from collections.abc import Callable, Sequence
from itertools import repeat
from statistics import median

import pandas as pd
import torch
import typer

from benchmarks.peer import VARIANTS, Peer
from supergat.core.graph import Graph
from supergat.data.catalogue import load_dataset
from supergat.models.table import PAIR
from supergat.runs.presets import make_spec
from supergat.training.engine import devices
from supergat.training.engine.batch import Batch
from supergat.training.engine.loop import Trainer

Timer = Callable[[], float]  # one measurement, in seconds per epoch of one seed
OUR_EPOCHS, PEER_EPOCHS, WARM_UP_EPOCHS = 20, 2, 2


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    started = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - started


def ours(graph: Graph, models: Sequence[str], seeds: int, device: torch.device) -> Timer:
    spec = make_spec(graph.name, models, seeds, epochs=10_000, patience=10_000, checkpoints=())
    trainer = Trainer(graph, spec, device)
    batches = [batch for chunk in trainer.chunks() for batch in trainer.batches(chunk)]

    def measure() -> float:
        with devices.workers(trainer.threads) as pool:

            def advance(epochs: int) -> None:
                list(pool.map(Batch.advance, batches, repeat(epochs)))

            _seconds(lambda: advance(WARM_UP_EPOCHS), device)
            return _seconds(lambda: advance(OUR_EPOCHS), device) / OUR_EPOCHS / seeds

    return measure


def peer(graph: Graph, names: Sequence[str], variant: str, device: torch.device) -> Timer:
    models = Peer(graph, make_spec(graph.name, names).arms, device.type, variant)
    for _ in range(WARM_UP_EPOCHS):
        models.epoch()
    return lambda: sum(_seconds(models.epoch, device) for _ in range(PEER_EPOCHS)) / PEER_EPOCHS


def compare(
    graph: Graph, device: torch.device, rounds: int, variants: list[str]
) -> dict[str, float]:
    """Median milliseconds by contender. They take turns, so a busy machine slows all alike."""
    timers = {
        "ours, one pair": ours(graph, PAIR, 1, device),
        "ours, each of 5 pairs": ours(graph, PAIR, 5, device),
        "ours, GAT with MX": ours(graph, ["gat", "supergat-mx"], 1, device),
        "ours, GAT with SD": ours(graph, ["gat", "supergat-sd"], 1, device),
    }
    if device.type == "cuda":
        timers["ours, each of 50 pairs"] = ours(graph, PAIR, 50, device)
    timers |= {f"peer {variant}": peer(graph, PAIR, variant, device) for variant in variants}
    timers["GATv2"] = ours(graph, ["gatv2"], 1, device)
    timers |= {f"GATv2Conv {x}": peer(graph, ["gatv2"], x, device) for x in ("plain", "sparse")}
    samples = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    return {name: 1000 * median(sample[name] for sample in samples) for name in timers}


def main(
    datasets: str = "cora-linqs,citeseer,pubmed",
    device: str = "auto",
    rounds: int = 5,
    compiled: bool = True,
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
        ("GATv2, times faster than", times.filter(like="GATv2Conv", axis=0) / times.loc["GATv2"]),
    ):
        print(f"\n{title}\n{table.round(1)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
