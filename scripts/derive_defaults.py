"""GAT under each recipe for a user's dataset: python scripts/derive_defaults.py NAME NAME …

The names are those of imported datasets. It prints validation figures, which chose the defaults.
With --test it prints what the two recipes then reach on the test examples, beside any forest.
"""

from statistics import fmean
from typing import Any, get_args

import pandas as pd
import typer

import supergat
from supergat.analysis.baselines import floors
from supergat.core.baselines import FOREST
from supergat.core.graph import Graph
from supergat.runs.described import Described, Recipe, described
from supergat.runs.presets import make_spec
from supergat.runs.run import Run
from supergat.training.train import train

FIRST_SEED = 1000  # for choosing, apart from the seeds from 0 that results are reported on
FIRST_DRAWN_SPLIT = 100  # likewise
# Each is a recipe, with any settings that are changed in it.
Variants = dict[str, tuple[Recipe, dict[str, Any]]]
ON_NODES: Variants = {
    "few labels": ("few labels", {}),
    "many labels": ("many labels", {}),
    "with two layers": ("many labels", {"layers": 2}),
}
ON_COLLECTIONS: Variants = {
    "few labels": ("few labels", {}),
    "many labels": ("many labels", {}),
    "with attention": ("many labels", {"readout": "attention"}),
    "with the mean": ("many labels", {"readout": "mean"}),
}


def split_settings(graph: Graph, turn: int, first_drawn: int) -> dict[str, Any]:
    """Choose a turn's split: by scaffold for molecules, or the next stored one, or a random one."""
    if graph.collection and graph.collection.smiles:
        return {"split": "scaffold", "split_number": first_drawn + turn}
    if len(graph.splits) > 1:
        return {"split_number": turn % len(graph.splits)}
    return {"split": "random", "split_number": first_drawn + turn}


def trained(graph: Graph, dataset: Described, seed: int, settings: dict[str, Any]) -> Run:
    spec = make_spec(dataset, ["gat"], [seed], checkpoints=(), **settings)
    return train(graph, spec, measure=False)


def on_validation(graph: Graph, turns: int) -> dict[str, float]:
    """Return each variant's mean validation metric."""
    means = {}
    for name, (recipe, settings) in (ON_COLLECTIONS if graph.collection else ON_NODES).items():
        dataset = described(graph)._replace(recipe=recipe)
        results = []
        for turn in range(turns):
            split = split_settings(graph, turn, FIRST_DRAWN_SPLIT)
            run = trained(graph, dataset, FIRST_SEED + turn, settings | split)
            results.append(run.replicas[0].kept(run.metric.validation_column))
        means[name] = fmean(results)
    return means


def on_test(graph: Graph, turns: int) -> dict[str, float]:
    """Return the mean test metric of each recipe, and of the forest if there is one."""
    means = {}
    for recipe in get_args(Recipe):
        dataset = described(graph)._replace(recipe=recipe)
        runs = [
            trained(graph, dataset, turn, split_settings(graph, turn, 0)) for turn in range(turns)
        ]
        means[recipe] = fmean(run.replicas[0].kept(run.metric.test_column) for run in runs)
    means["forest"] = fmean(floors(run.graph).get(FOREST, float("nan")) for run in runs)
    return means


def main(names: list[str], turns: int = 3, test: bool = False) -> None:
    """Train so many turns for each cell. Each turn has its own seed and, if it can, split."""
    for name in names:
        graph = supergat.load_dataset(name)
        figures = on_test(graph, turns) if test else on_validation(graph, turns)
        _, _, recipe, metric = described(graph)
        print(f"{name} has {recipe}. Its {metric}:")
        print(pd.Series(figures).dropna().round(4).to_string(), flush=True)


if __name__ == "__main__":
    typer.run(main)
