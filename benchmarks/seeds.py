"""Time the default five-seed run, beside another checkout if given: python -m benchmarks.seeds"""

from pathlib import Path
from typing import Any

import pandas as pd
import typer

from benchmarks.footprint import HERE, measure
from supergat.models.table import CHALLENGER
from supergat.runs.presets import default_arm

FIRST_MODELS = ("gat", "supergat", "supergat-mx", "supergat-sd", "gcn", "mlp")  # in any checkout
ALONE = {"one pair": ["gat", "supergat"]} | {model: [model] for model in FIRST_MODELS}
ALONE_EPOCHS, ALONE_ROUNDS = 30, 3
FIGURES = ("training s", "whole run s", "peak MB", "epochs", "test accuracy %")


def five_seeds(checkout: Path, dataset: str, device: str, epochs: int | None) -> dict[str, float]:
    lambda_e = default_arm(dataset, CHALLENGER).lambda_e  # another checkout's may differ
    settings = {"seeds": 5, "epochs": epochs, "lambda_e": lambda_e}
    (result,) = measure(dataset, device, settings, checkout=checkout)
    return {key: result[key] for key in FIGURES}


def one_seed(checkout: Path, dataset: str, device: str) -> Any:
    """Milliseconds an epoch of one pair, and of each model alone."""
    runs = [{"models": models, "seeds": 1, "epochs": ALONE_EPOCHS} for models in ALONE.values()]
    results = measure(dataset, device, *runs * ALONE_ROUNDS, checkout=checkout)
    times = pd.Series([x["epoch ms"] for x in results], [f"{x} ms" for x in ALONE] * ALONE_ROUNDS)
    return times.groupby(level=0, sort=False).median()


def main(
    datasets: str = "cora-linqs,pubmed",
    against: Path | None = None,
    device: str = "cpu",
    rounds: int = 1,
    epochs: int | None = None,
    alone: bool = False,
) -> None:
    """--alone times one seed instead: one pair, and each model by itself."""
    if against and not (against / "supergat" / "training.py").is_file():
        raise typer.BadParameter(f"{against} is not a checkout of this project.")
    checkouts = {"this": HERE} | ({"other": against} if against else {})
    for checkout in checkouts.values():  # fills its kernel cache
        measure("karate", device, {"models": FIRST_MODELS, "epochs": 2}, checkout=checkout)
    for dataset in datasets.split(","):
        samples = {
            (name, turn): one_seed(checkout, dataset, device)
            if alone
            else five_seeds(checkout, dataset, device, epochs)
            for turn in range(rounds)
            for name, checkout in checkouts.items()
        }
        table = pd.DataFrame(samples).T.groupby(level=0, sort=False).median().T
        if against:
            table["other / this"] = table["other"] / table["this"]
        print(f"\n{dataset}\n{table.round(2)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
