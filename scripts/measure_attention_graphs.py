"""Print the figures of docs/results.md on FOLDOC, Experts and Spam:

python scripts/measure_attention_graphs.py
"""

import numpy as np
import pandas as pd

from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.analysis.statistics import estimate
from supergat.core.graph import Graph
from supergat.core.task import TEST
from supergat.data.catalogue import load_dataset
from supergat.runs.presets import make_spec
from supergat.runs.run import Replica, Run
from supergat.training.train import train

# None of these seeds was used to choose a preset.
SEEDS = {"foldoc": range(5), "experts": range(1000, 1010), "spam": range(1000, 1010)}


def _hubs(graph: Graph) -> np.ndarray:
    """The experts or spammers; in FOLDOC, the tenth of entries with the most links."""
    if graph.name == "foldoc":
        return graph.degrees > np.quantile(graph.degrees, 0.9)
    return np.char.startswith(graph.node_ids, "Expert" if graph.name == "experts" else "Spammer")


def _accuracy(snapshot: Snapshot, uniform_in: tuple[int, ...] = ()) -> float:
    """Zeroing a layer's attention vectors makes its α uniform."""
    flat = tuple(f"conv{layer}.att" for layer in uniform_in)
    weights = {name: 0 * x if name.startswith(flat) else x for name, x in snapshot.weights.items()}
    graph, test = snapshot.graph, snapshot.graph.nodes_in(TEST)
    predictions = take_snapshot(graph, snapshot.model, weights).predictions
    return 100 * float(np.mean(predictions[test] == graph.labels[test]))


def measures(run: Run, replica: Replica) -> dict[str, float]:
    """α is a multiple of uniform attention, averaged over heads."""
    snapshot, edges = take_snapshot(run.graph, replica.model, replica.weights), run.graph.incoming
    hub = _hubs(run.graph)
    from_hubs = hub[edges.source] & ~hub[edges.target]
    low, high = np.percentile(snapshot.layer(1).ratio(None), [5, 95])
    return {
        "test accuracy": _accuracy(snapshot),
        "layer 1 uniform": _accuracy(snapshot, (1,)),
        "layer 2 uniform": _accuracy(snapshot, (2,)),
        "both uniform": _accuracy(snapshot, (1, 2)),
        "α on hubs, layer 1": snapshot.layer(1).ratio(None)[from_hubs].mean(),
        "α on hubs, layer 2": snapshot.layer(2).ratio(None)[from_hubs].mean(),
        "95th / 5th percentile of α": high / low,
        "kept epoch": replica.kept_epoch,
    }


def main() -> None:
    for name, seeds in SEEDS.items():
        spec = make_spec(name, ["gat", "supergat", "supergat-dc"], seeds, checkpoints=())
        matched = spec.arm("supergat").changed(negatives="degree", variant="(degree-matched)")
        run = train(load_dataset(name), spec.changed(arms=[*spec.arms, matched]), measure=False)
        rows = pd.DataFrame({"model": x.arm.title} | measures(run, x) for x in run.replicas)
        by_model = rows.groupby("model", sort=False)
        table = by_model.agg(["mean", "min", "max"]).T.unstack()
        print(run.graph.title, table.round(2).to_string(), sep="\n")
        (_, gat), *others = by_model["test accuracy"]
        for title, own in others:
            gain = estimate((own.to_numpy() - gat.to_numpy()) / 100)
            print(f"{title} minus GAT: {gain.in_points()}", flush=True)


if __name__ == "__main__":
    main()
