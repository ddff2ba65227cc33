"""Print the figures of docs/results.md on molecules: python scripts/measure_pooling.py"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from supergat.analysis.further import measure_further
from supergat.analysis.snapshot import take_snapshot
from supergat.analysis.statistics import estimate
from supergat.core.graph import Graph
from supergat.core.split import TEST, TRAIN, UNUSED
from supergat.data.catalogue import load_dataset
from supergat.models.arm import Arm
from supergat.runs.presets import default_arm, make_spec
from supergat.training.train import train

SEEDS = range(100, 110)  # none of which was used to choose a default


def arms_for(dataset: str, *readouts: str) -> list[Arm]:
    """Return GAT with each readout, and SuperGAT with each that its supervision can serve."""
    gat, supergat = (default_arm(dataset, model) for model in ("gat", "supergat"))
    return [
        arm.changed(readout=readout, variant=f"({readout})")
        for readout in readouts
        for arm in (gat, supergat)
        if not (arm.lambda_p and readout == "mean")
    ]


def report(title: str, graph: Graph, arms: Sequence[Arm], **protocol: str) -> None:
    """Train the arms, and print their figures and each SuperGAT's difference from its GAT."""
    spec = make_spec(graph, seeds=SEEDS, checkpoints=(), **protocol).changed(arms=arms)
    run = train(graph, spec, measure=False)
    metric = run.metric
    tested = metric.test_column
    rows = pd.DataFrame(
        {
            "model": replica.model.title,
            tested: metric.difference_factor * replica.kept(tested),
            **measure_further(take_snapshot(run.graph, replica.model, replica.weights)),
        }
        for replica in run.replicas
    )
    by_model = rows.groupby("model", sort=False)
    print(title, by_model.agg(["mean", "std", "min", "max"]).round(2).to_string(), sep="\n")
    results = {
        str(name): values.to_numpy() / metric.difference_factor for name, values in by_model[tested]
    }
    for name in results:
        if name.startswith("Super"):
            difference = estimate(results[name] - results[name.removeprefix("Super")])
            print(f"{name} minus GAT: {difference.in_words(metric)}", flush=True)


def with_more_training(graph: Graph, each: int) -> Graph:
    """Return a split in which so many of each class train, and 200 of each stay for testing."""
    task = graph.classes
    split = task.split.copy()
    for label, already_training in enumerate(task.class_counts(TRAIN)):
        tested = np.flatnonzero((split == TEST) & (task.labels == label))
        shuffled = np.random.RandomState(0).permutation(tested)
        split[shuffled[:-200]] = UNUSED
        split[shuffled[: each - already_training]] = TRAIN
    return graph.with_split(graph.graphs.spread(split), f"{each} of each class")


def main() -> None:
    """Report the readouts on both collections, and the drugs with more graphs to train on."""
    drugs = load_dataset("drugs")
    readouts = ("mean", "attention", "sag")
    report("Drugs", drugs, arms_for("drugs", *readouts))
    report("Drugs, kept by accuracy", drugs, arms_for("drugs", "sag"), stopping="accuracy")
    for each in (15, 50, 200):
        more = with_more_training(drugs, each)
        report(f"Drugs, {2 * each} for training", more, arms_for("drugs", "sag"))
    report("Solubility", load_dataset("solubility"), arms_for("solubility", *readouts))


if __name__ == "__main__":
    main()
