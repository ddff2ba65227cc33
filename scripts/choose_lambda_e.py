"""Choose a model's λ_E for a dataset from a grid: python scripts/choose_lambda_e.py pubmed

A grid with many seeds can tell apart values that a short search cannot. Only validation accuracy is
read, on seeds apart from the table's. The winner goes into supergat/runs/presets.json.
"""

import json

import numpy as np
import typer

from supergat.analysis.statistics import estimate
from supergat.data.catalogue import load_dataset
from supergat.experiments.tuning import FIRST_SEED
from supergat.models.table import CHALLENGER
from supergat.runs.presets import PRESETS, PRESETS_FILE, make_spec
from supergat.training.train import train


def main(
    dataset: str, model: str = CHALLENGER, grid: str = "0.03,0.3,1,3.2", seeds: int = 16
) -> None:
    graph, chosen, accuracy = load_dataset(dataset), range(FIRST_SEED, FIRST_SEED + seeds), {}
    for value in (0.0, *map(float, grid.split(","))):
        spec = make_spec(dataset, [model], chosen, lambda_e=value, checkpoints=())
        run = train(graph, spec, measure=False)
        accuracy[value] = np.array([replica.kept("val_accuracy") for replica in run.replicas])
        gain = estimate(accuracy[value] - accuracy[0]).in_points()
        print(f"λ_E {value:g}: {accuracy[value].mean():.2%}, against 0 {gain}", flush=True)
    del accuracy[0]  # that is the model without supervision
    best = max(accuracy, key=lambda value: accuracy[value].mean())
    PRESETS[dataset].setdefault(model, {})["lambda_e"] = best
    PRESETS_FILE.write_text(json.dumps(PRESETS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
