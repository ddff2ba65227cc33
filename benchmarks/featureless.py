"""GAT's validation accuracy with each candidate for made-up features:
python -m benchmarks.featureless [DATASET ...]"""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import typer
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.preprocessing import normalize

import supergat
from supergat.core.graph import Graph
from supergat.data.importing.mapping.features import one_hot
from supergat.data.importing.mapping.structural import COLUMNS, structural_features


def degree_and_row(graph: Graph) -> sparse.csr_array:
    bands = np.unique(np.floor(2 * np.log2(graph.degrees + 1)), return_inverse=True)[1]
    return sparse.hstack([one_hot(bands), one_hot(np.arange(graph.num_nodes) % 1024)])


def spectral(graph: Graph) -> np.ndarray:
    scale = sparse.diags_array((graph.degrees + graph.degrees.mean()) ** -0.5)
    matrix, start = scale @ graph.adjacency @ scale, np.ones(graph.num_nodes)
    return np.asarray(normalize(eigsh(matrix, 32, which="LA", tol=1e-3, v0=start)[1]))


def default(graph: Graph, columns: int = COLUMNS) -> sparse.csr_array:
    return structural_features(graph.edges, graph.num_nodes, graph.node_ids, columns)[0]


CANDIDATES: dict[str, Callable[[Graph], Any]] = {
    "Degree band and row number": degree_and_row,
    "Adjacency rows": lambda graph: graph.adjacency,
    "The default": default,
    "The default at unit length": lambda graph: normalize(default(graph)),
    "The default, in a quarter of the columns": lambda graph: default(graph, graph.num_nodes // 4),
    "32 eigenvectors": spectral,
}


def accuracy(graph: Graph, features: Any) -> float:
    """The mean over random splits, each with its own seed; a small graph gets more of them."""
    matrix = sparse.csr_array(features, dtype=np.float32)
    matrix.sort_indices()
    graph = replace(graph, name="featureless", features=matrix, bag_of_words=False)
    runs = (
        supergat.compare(
            graph, models=["gat"], seeds=[k], split="random", split_number=k, save=False
        )
        for k in range(10 if graph.num_nodes < 1000 else 3)
    )
    return float(np.mean([supergat.summary(run)["val_accuracy"].iloc[0] for run in runs]))


def main(datasets: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    for name in datasets or ["cora-linqs", "citeseer", "pubmed"]:
        graph = supergat.load_dataset(name)
        for title, make in CANDIDATES.items():
            print(f"{name}, {title}: {accuracy(graph, make(graph)):.1%}", flush=True)


if __name__ == "__main__":
    typer.run(main)
