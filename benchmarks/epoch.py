"""Time an epoch of each model, and of the pair and GATv2 against PyG: python -m benchmarks.epoch"""

import time
import warnings
from collections.abc import Callable, Sequence
from itertools import repeat

import pandas as pd
import torch
import typer

from benchmarks.peer import VARIANTS, Peer
from supergat.core.graph import Graph
from supergat.data.catalogue import load_dataset
from supergat.models.table import PAIR
from supergat.runs.presets import make_spec
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices
from supergat.training.engine.batch import Batch
from supergat.training.engine.loop import Trainer

Clock = Callable[[], float]
Timer = Callable[[Clock], float]  # one measurement, in seconds per epoch of one seed
OUR_EPOCHS, PEER_EPOCHS, WARM_UP_EPOCHS = 20, 2, 2
MODEL_EPOCHS, MODEL_ROUNDS = 5, 30  # short turns, because these contenders differ by a few percent


def _seconds(work: Callable[[], object], device: torch.device, clock: Clock) -> float:
    started = clock()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize()
    return clock() - started


def endless(graph: Graph, models: Sequence[str], seeds: int = 1, **settings: str) -> RunSpec:
    protocol = {"epochs": 10_000, "patience": 10_000, "checkpoints": ()}
    return make_spec(graph, models, seeds, **protocol, **settings)


def ours(graph: Graph, spec: RunSpec, device: torch.device, epochs: int = OUR_EPOCHS) -> Timer:
    trainer = Trainer(graph, spec, device)
    batches = [batch for chunk in trainer.chunks() for batch in trainer.batches(chunk)]

    def measure(clock: Clock) -> float:
        with devices.workers(trainer.threads) as pool:

            def advance(epochs: int) -> None:
                list(pool.map(Batch.advance, batches, repeat(epochs)))

            _seconds(lambda: advance(WARM_UP_EPOCHS), device, clock)
            return _seconds(lambda: advance(epochs), device, clock) / epochs / len(spec.seeds)

    return measure


def timer_of(epoch: Callable[[], None], device: torch.device) -> Timer:
    for _ in range(WARM_UP_EPOCHS):
        epoch()
    return lambda clock: (
        sum(_seconds(epoch, device, clock) for _ in range(PEER_EPOCHS)) / PEER_EPOCHS
    )


def peer(graph: Graph, names: Sequence[str], variant: str, device: torch.device) -> Timer:
    return timer_of(Peer(graph, make_spec(graph, names).arms, device.type, variant).epoch, device)


def in_turns(timers: dict[str, Timer], rounds: int, clock: Clock) -> pd.DataFrame:
    """Milliseconds by round and contender. They take turns, so a busy machine slows all alike."""
    samples = [{name: timer(clock) for name, timer in timers.items()} for _ in range(rounds)]
    return 1000 * pd.DataFrame(samples)


def by_model(graph: Graph, device: torch.device, clock: Clock) -> pd.DataFrame:
    """One replica alone. Its ratio to SuperGAT is taken within each round."""
    specs = {name: endless(graph, [name]) for name in ("supergat", "supergat-v2", "supergat-dc")}
    specs["supergat, degree-matched"] = endless(graph, ["supergat"], negatives="degree")
    timers = {name: ours(graph, spec, device, MODEL_EPOCHS) for name, spec in specs.items()}
    times = in_turns(timers, MODEL_ROUNDS, clock)
    ratios = times.div(times["supergat"], axis=0)
    return pd.DataFrame({"ms": times.median(), "times supergat": ratios.median()})


def contenders(graph: Graph, device: torch.device, variants: list[str]) -> dict[str, Timer]:
    specs = {
        "ours, one pair": endless(graph, PAIR),
        "ours, each of 5 pairs": endless(graph, PAIR, 5),
        "ours, GAT with MX": endless(graph, ["gat", "supergat-mx"]),
        "ours, GAT with SD": endless(graph, ["gat", "supergat-sd"]),
        "GATv2": endless(graph, ["gatv2"]),
    }
    if device.type == "cuda":
        specs["ours, each of 50 pairs"] = endless(graph, PAIR, 50)
    timers = {name: ours(graph, spec, device) for name, spec in specs.items()}
    timers |= {f"peer {variant}": peer(graph, PAIR, variant, device) for variant in variants}
    timers |= {f"GATv2Conv {x}": peer(graph, ["gatv2"], x, device) for x in ("plain", "sparse")}
    return timers


def against_peers(times: pd.DataFrame) -> dict[str, pd.DataFrame]:
    own, tuned = times.filter(like="ours", axis=0), times.filter(regex="peer (?!plain)", axis=0)
    return {
        "Milliseconds an epoch": times,
        "Times faster than the peer": times.loc["peer plain"] / own,
        "Times faster than the best tuned peer": tuned.min() / own,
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
    """With --one-core every contender gets one thread and is timed by its CPU time, which other
    programs disturb far less than the time on the clock."""
    warnings.simplefilter("ignore")
    if one_core:
        torch.set_num_threads(1)
    chosen = devices.choose_device("cpu" if one_core else device)
    clock = time.process_time if one_core else time.perf_counter
    graphs = {name: load_dataset(name) for name in datasets.split(",")}
    print(
        f"{devices.describe(chosen)}, {torch.get_num_threads()} threads, torch {torch.__version__}"
    )
    models = pd.concat({name: by_model(x, chosen, clock) for name, x in graphs.items()}, axis=1)
    print(f"\nAn epoch by model\n{models.round(2).to_string()}", flush=True)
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
