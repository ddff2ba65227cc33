"""Datasets of any size, for measuring how time and memory grow."""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from supergat.core.collection import Collection
from supergat.core.graph import Graph, build_graph
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data.catalogue import load_dataset
from supergat.data.synthetic import synthetic_graph

FEATURES = 500
WORDS_A_NODE = 50


def like_pubmed(nodes: int) -> Graph:
    """Return a graph with PubMed's degree, classes and feature density, and so its defaults."""
    graph = synthetic_graph("pubmed", nodes, degree=4.5, classes=3, features=1)
    band = FEATURES // WORDS_A_NODE  # one word from each band keeps a row's words distinct
    words = np.random.default_rng(0).integers(band, size=(nodes, WORDS_A_NODE), dtype=np.int32)
    words += band * np.arange(WORDS_A_NODE, dtype=np.int32)
    ones = np.ones(words.size, np.float32)
    starts = WORDS_A_NODE * np.arange(nodes + 1)
    features = sparse.csr_array((ones, words.ravel(), starts), (nodes, FEATURES))
    return replace(graph, features=features, bag_of_words=True)


def molecules(count: int) -> Graph:
    """Return the drugs over and over as a user's dataset, without marks, of which 80% train."""
    drugs = load_dataset("drugs")
    copies = math.ceil(count / len(drugs.graphs))
    sizes = np.tile(drugs.graphs.sizes, copies)
    names = tuple(map(str, range(len(sizes))))
    collection = Collection(np.append(0, sizes.cumsum()), names)
    random = np.random.default_rng(0)
    split = random.choice([TRAIN, VALIDATION, TEST], len(sizes), p=[0.8, 0.1, 0.1])
    graph = build_graph(
        "molecules",
        sparse.vstack([drugs.features] * copies),
        np.vstack([drugs.edges + copy * drugs.num_nodes for copy in range(copies)]),
        np.tile(drugs.labels, copies),
        collection.spread(split),
        collection=collection,
    )
    return graph.of_graphs(np.arange(count))


MAKERS = {"nodes": like_pubmed, "molecules": molecules}


def dataset_named(name: str) -> Graph:
    """Return a stored dataset, or make one from a name such as "500 molecules" or "900 nodes"."""
    count, _, unit = name.partition(" ")
    return MAKERS[unit](int(count)) if unit else load_dataset(name)
