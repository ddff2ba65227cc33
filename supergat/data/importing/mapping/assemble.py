"""The last step of importing one graph: defaults for what is missing, and notes with counts."""

from typing import Any

import numpy as np

from supergat.core import limits
from supergat.core.edges import undirected_edges
from supergat.core.encoder import Encoder
from supergat.core.errors import DataError
from supergat.core.graph import Graph, build_graph
from supergat.core.split import VALIDATION
from supergat.data.importing.choices import Log
from supergat.data.importing.mapping.features import Features
from supergat.data.importing.mapping.labels import TINY_CLASS, Labels
from supergat.data.importing.mapping.structural import structural_features
from supergat.data.splits import random_split, require_trainable, with_validation


def directed_edges(pairs: np.ndarray) -> int:
    """Count the different edges, with the two directions apart."""
    upward = pairs[:, 0] < pairs[:, 1]
    return len(undirected_edges(pairs[upward])) + len(undirected_edges(pairs[~upward]))


def _counted_notes(pairs: np.ndarray, edges: np.ndarray, labels: Labels) -> list[str]:
    """Say how many edges were dropped or merged, and how many nodes lack something."""
    loops = (pairs[:, 0] == pairs[:, 1]).sum()
    directed = directed_edges(pairs)
    tiny = f"class(es) have fewer than {TINY_CLASS} nodes, too few to judge"
    counts = {
        "self-loop(s) were dropped": loops,
        "duplicate edge(s) were merged": len(pairs) - loops - directed,
        "reversed edge(s) were merged": directed - len(edges),
        "node(s) have no edges": len(labels.values) - np.count_nonzero(np.bincount(edges.ravel())),
        f"node(s) have no {labels.word}; they pass messages, unscored": (labels.strata < 0).sum(),
        tiny: labels.tiny_classes(),
    }
    return [f"{count:,} {what}." for what, count in counts.items() if count]


def _final_splits(
    given: np.ndarray | None, labels: Labels, notes: list[str]
) -> tuple[np.ndarray, str]:
    """Return the given splits with validation nodes, or else a new one, and their description."""
    description = "The split that came with the graph"
    if given is None:
        given, description = random_split(labels.strata, seed=0)
    splits = np.atleast_2d(given)
    if len(splits) > 1:
        description = f"The first of {len(splits)} splits that came with the graph"
    if not (splits == VALIDATION).any():
        splits = np.stack([with_validation(split, labels.strata) for split in splits])
        notes.append(
            f"The split has no validation nodes, so {(splits[0] == VALIDATION).sum():,} were drawn "
            "from outside its test nodes, which are kept."
        )
    return splits, description


def assemble(
    name: str,
    source: str,
    pairs: np.ndarray,
    labels: Labels,
    features: Features | None,
    splits: np.ndarray | None,
    log: Log,
    **details: Any,
) -> Graph:
    """Check a graph's labels, fill in what is missing, and make the Graph.

    Args:
        name: What the dataset is called.
        source: The files that it came from.
        pairs: [edge, 2] node numbers, as the user gave them.
        labels: Each node's class or measurement.
        features: Each node's, or None to make them from the edges.
        splits: [node] or [split, node], or None to draw one.
        log: Holds the notes so far.
        **details: Further arguments of `build_graph`.
    """
    nodes = len(labels.values)
    if pairs.size and not 0 <= pairs.min() <= pairs.max() < nodes:
        raise DataError(f"An edge names a node outside 0 to {nodes - 1}.")
    labels.require_learnable()
    edges = undirected_edges(pairs)
    limits.require_graph_size(nodes, len(edges))
    notes = [*log.notes, "Edges count as undirected and unweighted."]
    notes += _counted_notes(pairs, edges, labels)
    if features is None:
        matrix, note = structural_features(edges, nodes, details.get("node_ids", ()))
        features = Features(matrix, Encoder(source="adjacency"))
        notes.append(note)
    splits, split_note = _final_splits(splits, labels, notes)
    graph = build_graph(
        name,
        features.matrix,
        edges,
        splits=splits,
        split_note=split_note,
        source=f"Imported from {source}.",
        notes=tuple(notes),
        bag_of_words=features.are_word_counts,
        encoder=features.encoder,
        **labels.by_node(),
        **details,
    )
    require_trainable(graph)
    return graph.named(name)
