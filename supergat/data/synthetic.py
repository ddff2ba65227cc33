"""Random-partition graphs with a chosen size, homophily and degree."""

import numpy as np

from supergat.core import limits
from supergat.core.edges import undirected_edges
from supergat.core.errors import SpecError
from supergat.core.graph import Graph, build_graph
from supergat.data.splits import random_split

SIGNAL = 1.5  # length of a class's mean feature vector, against unit noise in each feature


def _distinct_edges(
    count: int, nodes: int, classes: int, same_class: bool, generator: np.random.Generator
) -> np.ndarray:
    """Draw so many different edges, all within a class or all between classes."""
    edges = np.empty((0, 2), np.int32)
    while len(edges) < count:
        first, second = generator.integers(nodes, size=(2, 2 * count))
        if same_class:  # node n is of class n mod `classes`
            second += (first - second) % classes
        wanted = (second < nodes) & ((first % classes == second % classes) == same_class)
        edges = undirected_edges(np.concatenate([edges, np.stack([first, second], 1)[wanted]]))
    return generator.permutation(edges)[:count]


def synthetic_graph(
    name: str = "synthetic",
    nodes: int = 2000,
    homophily: float = 0.8,
    degree: float = 4.0,
    classes: int = 5,
    features: int = 32,
    seed: int = 0,
) -> Graph:
    """Generate a graph whose features are Gaussian around a random mean for each class.

    Args:
        name: What the graph is called.
        nodes: How many there are. They are dealt evenly to the classes.
        homophily: The share of edges within a class, which is met exactly up to rounding.
        degree: The mean degree, likewise.
        classes: How many there are.
        features: How many each node has.
        seed: Decides the edges, the features and the split.

    Raises:
        SpecError: No such graph exists, or it is past a limit.
    """
    if not (0 <= homophily <= 1 and degree >= 0 and features >= 1 and 2 <= classes <= nodes / 3):
        raise SpecError(
            "A synthetic graph needs a homophily from 0 to 1, a degree of 0 or more, a feature, "
            "two or more classes, and three or more nodes a class."
        )
    count = round(nodes * degree / 2)
    limits.require_graph_size(nodes, count, features, nodes * features)
    labels = np.arange(nodes) % classes
    sizes = np.bincount(labels)
    within = round(homophily * count)
    between = count - within
    room_within = int((sizes * (sizes - 1)).sum()) // 2
    room_between = nodes * (nodes - 1) // 2 - room_within
    if within > room_within or between > room_between:
        raise SpecError(
            f"{nodes:,} nodes have no room for a mean degree of {degree:g} at homophily "
            f"{homophily:g}. Lower the degree or add nodes."
        )
    generator = np.random.default_rng(seed)
    edges = [
        _distinct_edges(within, nodes, classes, True, generator),
        _distinct_edges(between, nodes, classes, False, generator),
    ]
    means = generator.normal(size=(classes, features))
    means *= SIGNAL / np.linalg.norm(means, axis=1, keepdims=True)
    split, note = random_split(labels, seed)
    return build_graph(
        name,
        means[labels] + generator.normal(size=(nodes, features)),
        np.concatenate(edges),
        labels,
        split,
        split_note=note,
        source=f"Synthetic: homophily {homophily:g}, mean degree {degree:g}, seed {seed}.",
    )
