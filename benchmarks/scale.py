"""Time and memory on graphs of up to ten times PubMed: python -m benchmarks.scale"""

from dataclasses import replace

import numpy as np
import pandas as pd
import typer
from scipy import sparse

from benchmarks.footprint import SHORT, measure
from supergat.core.collection import Collection
from supergat.core.graph import Graph, build_graph
from supergat.data.synthetic import synthetic_graph

FEATURES, WORDS_A_NODE = 500, 50


def like_pubmed(nodes: int) -> Graph:
    """PubMed's degree, classes, feature density and, through its name, network."""
    graph = synthetic_graph("pubmed", nodes, degree=4.5, classes=3, features=1)
    band = FEATURES // WORDS_A_NODE  # one word from each band keeps a row's words distinct
    words = np.random.default_rng(0).integers(band, size=(nodes, WORDS_A_NODE), dtype=np.int32)
    words += band * np.arange(WORDS_A_NODE, dtype=np.int32)
    layout = (np.ones(words.size, np.float32), words.ravel(), WORDS_A_NODE * np.arange(nodes + 1))
    return replace(graph, features=sparse.csr_array(layout, (nodes, FEATURES)), bag_of_words=True)


def copies_of(graph: Graph, copies: int) -> Graph:
    """A collection, so many times over."""
    graphs, nodes = graph.graphs, graph.num_nodes
    starts = np.append(0, np.tile(graphs.sizes, copies).cumsum())
    marks = None if graphs.marks is None else np.tile(graphs.marks, copies)
    return build_graph(
        graph.name,
        sparse.vstack([graph.features] * copies),
        np.vstack([graph.edges + copy * nodes for copy in range(copies)]),
        np.tile(graph.labels, copies),
        np.tile(graph.split, copies),
        collection=Collection(starts, tuple(map(str, range(len(starts) - 1))), marks),
    )


def main(device: str = "auto") -> None:
    sizes = (20_000, 50_000, 100_000, 200_000)
    measure("karate", device, SHORT)  # fills the kernel cache
    table = pd.DataFrame({nodes: measure(str(nodes), device, SHORT)[0] for nodes in sizes})
    print(table.loc[["epoch ms", "peak MB"]].round(0))


if __name__ == "__main__":
    typer.run(main)
