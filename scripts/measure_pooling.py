"""Print the figures of docs/results.md on molecules: python scripts/measure_pooling.py"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from supergat.analysis.further import measure_further
from supergat.analysis.snapshot import take_snapshot
from supergat.analysis.statistics import estimate
from supergat.core.graph import Graph
from supergat.core.task import TEST, TRAIN, UNUSED
from supergat.data.catalogue import load_dataset
from supergat.models.arm import Arm
from supergat.runs.presets import default_arm, make_spec
from supergat.training.train import train

SEEDS = range(100, 110)  # none of which was used to choose a default


def arms_for(dataset: str, *readouts: str) -> list[Arm]:
    """GAT with each readout, and SuperGAT with each that its supervision can serve."""
    gat, supergat = (default_arm(dataset, model) for model in ("gat", "supergat"))
    return [
        arm.changed(readout=readout, variant=f"({readout})")
        for readout in readouts
        for arm in (gat, supergat)
        if not (arm.lambda_p and readout == "mean")
    ]


def report(title: str, graph: Graph, arms: Sequence[Arm], **protocol: str) -> None:
    spec = make_spec(graph, seeds=SEEDS, checkpoints=(), **protocol).changed(arms=arms)
    rows = pd.DataFrame(
        {"model": x.model.title, "accuracy": 100 * x.kept("test_accuracy")}
        | measure_further(take_snapshot(graph, x.model, x.weights))
        for x in train(graph, spec, measure=False).replicas
    )
    by_model = rows.groupby("model", sort=False)
    print(title, by_model.agg(["mean", "std", "min", "max"]).round(2).to_string(), sep="\n")
    accuracies = {name: own.to_numpy() / 100 for name, own in by_model["accuracy"]}
    for name in (str(x) for x in accuracies if str(x).startswith("Super")):
        gain = estimate(accuracies[name] - accuracies[name.removeprefix("Super")])
        print(f"{name} minus GAT: {gain.in_points()}", flush=True)


def with_more_training(graph: Graph, each: int) -> Graph:
    """So many of each class train. The last 200 test graphs of each class stay for testing."""
    labels, split = graph.task.labels, graph.task.split.copy()
    for label in range(graph.num_classes):
        tested = np.random.RandomState(0).permutation(
            np.flatnonzero((split == TEST) & (labels == label))
        )
        split[tested[:-200]] = UNUSED
        split[tested[: each - graph.classes.class_counts(TRAIN)[label]]] = TRAIN
    return graph.with_split(graph.graphs.spread(split), f"{each} of each class")


def main() -> None:
    drugs, readouts = load_dataset("drugs"), ("mean", "attention", "sag")
    report("Drugs", drugs, arms_for("drugs", *readouts))
    report("Drugs, kept by accuracy", drugs, arms_for("drugs", "sag"), stopping="accuracy")
    for each in (15, 50, 200):
        more = with_more_training(drugs, each)
        report(f"Drugs, {2 * each} for training", more, arms_for("drugs", "sag"))
    report("Solubility", load_dataset("solubility"), arms_for("solubility", *readouts))


if __name__ == "__main__":
    main()
