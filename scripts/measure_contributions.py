"""Do contributions find parts that are known? python scripts/measure_contributions.py

Crippen's logP is a sum of one published value for each atom, so its true parts are known. GAT
learns it on log-solubility's molecules. The figures are mean correlations within a test molecule.
"""

import os
import tempfile
from itertools import combinations

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

import supergat
from supergat.core.graph import Graph
from supergat.core.split import TEST

READOUTS = ("sum", "mean", "attention", "sag")
SEEDS = 3
FEWEST_ATOMS = 5  # a correlation over fewer says little


def crippen_parts(smiles: str) -> np.ndarray:
    """Return each heavy atom's part of logP, with those of its hydrogens."""
    molecule = Chem.MolFromSmiles(smiles)
    parts = np.zeros(molecule.GetNumAtoms())
    with_hydrogens = Chem.AddHs(molecule)
    values = rdMolDescriptors._CalcCrippenContribs(with_hydrogens)
    for atom, (log_p, _) in zip(with_hydrogens.GetAtoms(), values, strict=True):
        is_added = atom.GetIdx() >= len(parts)
        bearer = atom.GetNeighbors()[0] if is_added else atom
        parts[bearer.GetIdx()] += log_p
    return parts


def crippen_dataset() -> Graph:
    smiles = supergat.load_dataset("log-solubility").graphs.smiles
    table = pd.DataFrame({"smiles": smiles, "logp": [crippen_parts(s).sum() for s in smiles]})
    return supergat.import_graph("crippen", table, measurement="logp")


def mean_correlation(graph: Graph, first: np.ndarray, second: np.ndarray) -> float:
    """Return Pearson's r of two values by atom, averaged over test molecules where both vary."""
    correlations = []
    for number in graph.task.examples_in(TEST):
        atoms = graph.graphs.nodes_of(number)
        pair = np.stack([first[atoms], second[atoms]])
        if pair.shape[1] >= FEWEST_ATOMS and np.ptp(pair, axis=1).min() > 1e-6:
            correlations.append(np.corrcoef(pair)[0, 1])
    return float(np.mean(correlations)) if correlations else np.nan


def by_seed(table: pd.DataFrame, column: str) -> list[np.ndarray]:
    # An atom that SAGPool dropped has no weight, which is a weight of 0.
    return [rows[column].fillna(0).to_numpy() for _, rows in table.groupby("seed")]


def figures(graph: Graph, readout: str) -> dict[str, float]:
    """Train GAT with one readout, and compare its contributions and weights with the truth."""
    run = supergat.compare(graph, models="gat", readout=readout, seeds=SEEDS, save=False)
    truth = np.concatenate([crippen_parts(smiles) for smiles in graph.graphs.smiles])
    results = {"test RMSE": supergat.summary(run)["rmse"].item()}
    estimates = {
        "contributions": by_seed(supergat.contributions(run), "contribution"),
        "weights": by_seed(supergat.pooling(run), "weight"),
    }
    for name, seeds in estimates.items():
        comparisons = {
            "the true parts": [(values, truth) for values in seeds],
            "their sizes": [(abs(values), abs(truth)) for values in seeds],
            "another seed": list(combinations(seeds, 2)),
        }
        for against, pairs in comparisons.items():
            correlations = [mean_correlation(graph, *pair) for pair in pairs]
            results[f"{name} against {against}"] = float(np.mean(correlations))
    return results


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["SUPERGAT_HOME"] = home
        graph = crippen_dataset()
        table = pd.DataFrame({readout: figures(graph, readout) for readout in READOUTS})
    print(f"logP has a standard deviation of {graph.scale.sd:.2f}.")
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
