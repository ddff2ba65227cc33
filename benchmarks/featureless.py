"""GAT's validation accuracy with each candidate for made-up features.

python -m benchmarks.featureless [DATASET ...]
"""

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
from supergat.core.metrics import ACCURACY
from supergat.data.importing.mapping.encoding import one_hot
from supergat.data.importing.mapping.structural import COLUMNS, structural_features
from supergat.runs.described import Described
from supergat.runs.presets import make_spec
from supergat.training.train import train


def degree_and_row(graph: Graph) -> sparse.csr_array:
    """Return one-hot columns for a node's band of degrees, and for its row number."""
    _, bands = np.unique(np.floor(2 * np.log2(graph.degrees + 1)), return_inverse=True)
    return sparse.hstack([one_hot(bands), one_hot(np.arange(graph.num_nodes) % 1024)])


def spectral(graph: Graph) -> np.ndarray:
    """Return the leading eigenvectors of the regularised adjacency, with rows of unit length."""
    scale = sparse.diags_array((graph.degrees + graph.degrees.mean()) ** -0.5)
    matrix = scale @ graph.adjacency @ scale
    _, vectors = eigsh(matrix, 32, which="LA", tol=1e-3, v0=np.ones(graph.num_nodes))
    return np.asarray(normalize(vectors))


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


def validation_result(graph: Graph, features: Any) -> float:
    """Return GAT's mean over random splits, each with its own seed. A small graph gets more."""
    matrix = sparse.csr_array(features, dtype=np.float32)
    matrix.sort_indices()
    graph = replace(graph, name="featureless", features=matrix, bag_of_words=False)
    # One recipe and one metric for every graph and candidate, so that they fit in one table.
    dataset = Described(graph.name, graph.kind, "few labels", ACCURACY.name)
    results = []
    for number in range(10 if graph.num_nodes < 1000 else 3):
        spec = make_spec(dataset, ["gat"], [number], split="random", split_number=number)
        run = train(graph, spec, measure=False)
        results.append(run.replicas[0].kept(ACCURACY.validation_column))
    return float(np.mean(results))


def main(datasets: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    for name in datasets or ["cora-linqs", "citeseer", "pubmed"]:
        graph = supergat.load_dataset(name)
        for title, make in CANDIDATES.items():
            result = validation_result(graph, make(graph))
            print(f"{name}, {title}: {ACCURACY.format(result)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
