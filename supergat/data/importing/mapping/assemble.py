"""The last step of every import: defaults for what is missing, and notes with counts."""

from typing import Any

import numpy as np

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.core.graph import Graph, build_graph, undirected_edges
from supergat.core.task import VALIDATION
from supergat.data.importing.choices import Log
from supergat.data.importing.mapping.structural import structural_features
from supergat.data.splits import random_split, require_trainable, with_validation

TINY_CLASS = 5


def directed_edges(pairs: np.ndarray) -> int:
    """How many different edges there are, if the two directions count apart."""
    upward = pairs[:, 0] < pairs[:, 1]
    return len(undirected_edges(pairs[upward])) + len(undirected_edges(pairs[~upward]))


def _counted_notes(pairs: np.ndarray, edges: np.ndarray, labels: np.ndarray) -> list[str]:
    loops, directed = (pairs[:, 0] == pairs[:, 1]).sum(), directed_edges(pairs)
    sizes = np.unique(labels[labels >= 0], return_counts=True)[1]
    counts = {
        "self-loop(s) were dropped": loops,
        "duplicate edge(s) were merged": len(pairs) - loops - directed,
        "reversed edge(s) were merged": directed - len(edges),
        "node(s) have no edges": len(labels) - np.count_nonzero(np.bincount(edges.ravel())),
        "node(s) have no class; they pass messages, unscored": (labels < 0).sum(),
        f"class(es) have fewer than {TINY_CLASS} nodes, too few to judge": sum(sizes < TINY_CLASS),
    }
    return [f"{count:,} {what}." for what, count in counts.items() if count]


def assemble(
    name: str,
    source: str,
    pairs: np.ndarray,
    labels: np.ndarray,
    features: Any,
    splits: np.ndarray | None,
    log: Log,
    **details: Any,
) -> Graph:
    """`pairs` are [edge, 2] node numbers as the user gave them. Features and splits may be None."""
    limits.require_at_most(labels.max() + 1, limits.CLASSES, "classes", "Choose another column.")
    if pairs.size and not 0 <= pairs.min() <= pairs.max() < len(labels):
        raise DataError(f"An edge names a node outside 0 to {len(labels) - 1}.")
    if len(np.unique(labels[labels >= 0])) < 2:
        raise DataError("Training needs at least two classes, and the labels hold fewer.")
    edges = undirected_edges(pairs)
    limits.require_graph_size(len(labels), len(edges))
    notes = [*log.notes, "Edges count as undirected and unweighted."]
    notes += _counted_notes(pairs, edges, labels)
    if features is None:
        features, note = structural_features(edges, len(labels), details.get("node_ids", ()))
        notes.append(note)
    split_note = "The split that came with the graph"
    if splits is None:
        splits, split_note = random_split(labels, seed=0)
    elif splits.ndim == 2 and len(splits) > 1:
        split_note = f"The first of {len(splits)} splits that came with the graph"
    splits = np.atleast_2d(splits)
    if not (splits == VALIDATION).any():
        splits = np.stack([with_validation(split, labels) for split in splits])
        notes.append(
            f"The split has no validation nodes, so {(splits[0] == VALIDATION).sum():,} were drawn "
            "from outside its test nodes, which are kept."
        )
    details |= {"split_note": split_note, "source": f"Imported from {source}."}
    graph = build_graph(name, features, edges, labels, splits, notes=tuple(notes), **details)
    require_trainable(graph)
    return graph.named(name)
