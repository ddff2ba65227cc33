"""Choose a model's λ_E for a dataset from a grid: python scripts/choose_lambda_e.py pubmed

A grid with many seeds can tell apart values that a short search cannot. Only validation results are
read, on seeds apart from the table's. The winner goes into supergat/runs/presets.json.
"""

import json

import numpy as np
import typer

from supergat.analysis.statistics import estimate
from supergat.core.graph import Graph
from supergat.data.catalogue import load_dataset
from supergat.experiments.tuning import FIRST_SEED
from supergat.models.table import CHALLENGER
from supergat.runs.presets import PRESETS, PRESETS_FILE, default_metric, make_spec
from supergat.training.train import train


def validation_results(graph: Graph, model: str, seeds: int, lambda_e: float) -> np.ndarray:
    """Train a model with this λ_E, and return each seed's metric on validation."""
    chosen = range(FIRST_SEED, FIRST_SEED + seeds)
    spec = make_spec(graph, [model], chosen, lambda_e=lambda_e, checkpoints=())
    run = train(graph, spec, measure=False)
    return np.array([replica.kept(run.metric.validation_column) for replica in run.replicas])


def main(
    dataset: str, model: str = CHALLENGER, grid: str = "0.03,0.3,1,3.2", seeds: int = 16
) -> None:
    """Print each value's result beside that without supervision, and store the best."""
    graph = load_dataset(dataset)
    metric = graph.judged_by(default_metric(graph)).task.metric
    unsupervised = validation_results(graph, model, seeds, 0.0)
    print(f"λ_E 0: {metric.format(unsupervised.mean())}", flush=True)
    means = {}
    for value in map(float, grid.split(",")):
        results = validation_results(graph, model, seeds, value)
        means[value] = results.mean()
        difference = estimate(results - unsupervised).in_words(metric)
        print(f"λ_E {value:g}: {metric.format(means[value])}, against 0 {difference}", flush=True)
    best = max(means, key=lambda value: metric.direction * means[value])
    PRESETS[dataset].setdefault(model, {})["lambda_e"] = best
    PRESETS_FILE.write_text(json.dumps(PRESETS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
