"""Print the figures of docs/results.md on FOLDOC, Experts and Spam:

python scripts/measure_attention_graphs.py
"""

import numpy as np
import pandas as pd

from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.analysis.statistics import estimate
from supergat.core.graph import Graph
from supergat.core.split import TEST
from supergat.data.catalogue import load_dataset
from supergat.runs.presets import make_spec
from supergat.runs.replica import Replica
from supergat.runs.run import Run
from supergat.training.train import train

# None of these seeds was used to choose a preset.
SEEDS = {"foldoc": range(5), "experts": range(1000, 1010), "spam": range(1000, 1010)}


def _hubs(graph: Graph) -> np.ndarray:
    """Return a mask of the experts or spammers or, in FOLDOC, of the best linked tenth."""
    if graph.name == "foldoc":
        return graph.degrees > np.quantile(graph.degrees, 0.9)
    prefix = {"experts": "Expert", "spam": "Spammer"}[graph.name]
    return np.char.startswith(graph.node_ids, prefix)


def _test_result(snapshot: Snapshot, uniform_in: tuple[int, ...] = ()) -> float:
    """Return the test metric, in the unit of its differences, with α uniform in these layers."""
    weights = dict(snapshot.weights)
    for layer in uniform_in:  # zeroing a layer's attention vectors makes its α uniform
        vectors = [name for name in weights if name.startswith(f"conv{layer}.att")]
        weights |= {name: np.zeros_like(weights[name]) for name in vectors}
    task = snapshot.graph.task
    logits = take_snapshot(snapshot.graph, snapshot.model, weights).logits
    return task.metric.difference_factor * task.score(logits[task.examples_in(TEST)])


def measures(run: Run, replica: Replica) -> dict[str, float]:
    """Return one replica's figures. α is a multiple of uniform attention, averaged over heads."""
    snapshot = take_snapshot(run.graph, replica.model, replica.weights)
    edges = run.graph.incoming
    hub = _hubs(run.graph)
    from_hubs = hub[edges.source] & ~hub[edges.target]
    low, high = np.percentile(snapshot.layer(1).ratio(None), [5, 95])
    return {
        run.metric.test_column: _test_result(snapshot),
        "layer 1 uniform": _test_result(snapshot, (1,)),
        "layer 2 uniform": _test_result(snapshot, (2,)),
        "both uniform": _test_result(snapshot, (1, 2)),
        "α on hubs, layer 1": snapshot.layer(1).ratio(None)[from_hubs].mean(),
        "α on hubs, layer 2": snapshot.layer(2).ratio(None)[from_hubs].mean(),
        "95th / 5th percentile of α": high / low,
        "kept epoch": replica.kept_epoch,
    }


def report(run: Run) -> None:
    """Print each model's figures over the seeds, and its difference from the first model."""
    rows = pd.DataFrame(
        {"model": replica.arm.title, **measures(run, replica)} for replica in run.replicas
    )
    by_model = rows.groupby("model", sort=False)
    table = by_model.agg(["mean", "min", "max"]).T.unstack()
    print(run.graph.title, table.round(2).to_string(), sep="\n")
    metric = run.metric
    (_, of_gat), *others = by_model[metric.test_column]
    for title, results in others:
        difference = estimate((results.to_numpy() - of_gat.to_numpy()) / metric.difference_factor)
        print(f"{title} minus GAT: {difference.in_words(metric)}", flush=True)


def main() -> None:
    for name, seeds in SEEDS.items():
        spec = make_spec(name, ["gat", "supergat", "supergat-dc"], seeds, checkpoints=())
        matched = spec.arm("supergat").changed(negatives="degree", variant="(degree-matched)")
        report(train(load_dataset(name), spec.changed(arms=[*spec.arms, matched]), measure=False))


if __name__ == "__main__":
    main()
