"""Small graphs for tests."""

import numpy as np

from supergat.core.collection import Collection
from supergat.core.graph import build_graph
from supergat.data.splits import grouped_split


def random_graph(nodes=24, seed=0, dense=False, edges=None, **details):
    """Node 0 is a hub, the last node is isolated, and node 4 is unlabelled."""
    generator = np.random.default_rng(seed)
    labels = np.arange(nodes) % 3
    features = generator.normal(size=(nodes, 11))
    if not dense:
        features = abs(features) * (generator.random(features.shape) < 0.35)
    features[np.arange(nodes), labels] += 1
    features[-1] *= dense
    if edges is None:
        spokes = [(0, other) for other in range(1, nodes * 3 // 4)]
        edges = np.concatenate([generator.integers(nodes - 1, size=(2 * nodes, 2)), spokes])
    split = np.arange(nodes) // (3 if nodes >= 9 else 1) % 3 + 1
    labels[4:5] = -1
    return build_graph("test", features, edges, labels, split, bag_of_words=not dense, **details)


def hostile_graph():
    """Names that would be markup or formulas if anything interpreted them."""
    names = [
        "<img src=x onerror=alert(1)>",
        "=SUM(A1:A2)",
        "![a](http://127.0.0.1:9/a.png) **b**",
        r"$\frac{1}{$ 50% & _x_",
        "</script><script>alert(2)</script>",
        '<a href="x">link</a>',
    ]
    return random_graph(
        node_ids=[f"{name}{number or ''}" for number in range(4) for name in names],
        class_names=["<b>bold</b>", "=1+1", r"$\alpha^$"],
    )


def random_collection(graphs=40, features=6, classes=2, marks=True, seed=0, name="test"):
    """Trees with a few more edges, and one lone node. Class 1 has marked nodes, which feature 0
    gives away."""
    generator = np.random.default_rng(seed)
    sizes = np.append(1, generator.integers(2, 12, graphs - 1))
    starts, labels = np.append(0, sizes.cumsum()), np.arange(graphs) % classes
    edges = [
        (first + node, first + generator.integers(node))
        for first, size in zip(starts, sizes, strict=False)
        for node in [*range(1, size), *range(4, size, 3)]
    ]
    marked = np.zeros(starts[-1], bool)
    marked[starts[1:][labels == 1] - 1] = True
    x = generator.normal(size=(starts[-1], features))
    x[:, 0] += 2 * marked
    names = tuple(f"g{number}" for number in range(graphs))
    own = Collection(starts, names, marked if marks else None, "the planted nodes" * marks)
    wanted = np.outer([0, 0.5, 0.25, 0.25], np.bincount(labels))
    split = grouped_split(labels, None, seed, wanted)
    return build_graph(name, x, edges, own.spread(labels), own.spread(split), collection=own)


def measured(graph, offset=100, factor=7):
    """The same graph with a number to predict, which its first feature nearly gives away."""
    first = graph.features[:, [0]].toarray()[:, 0].astype(float)
    if graph.collection:
        first = graph.graphs.spread(graph.graphs.sum(first))
    values = np.where(graph.labels >= 0, offset + factor * first, np.nan)
    return build_graph(
        graph.name,
        graph.features,
        graph.edges,
        np.full(graph.num_nodes, -1),
        graph.splits,
        collection=graph.collection,
        measurements=values,
        measurement_name="yield",
    )
