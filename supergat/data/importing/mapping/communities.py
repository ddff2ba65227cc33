"""Classes that are computed from the edges, for a graph that has none."""

from typing import Any

import numpy as np

from supergat.core import limits
from supergat.core.edges import undirected_edges
from supergat.core.errors import DataError
from supergat.core.notes import Note, NoteKind
from supergat.data.importing.choices import COMMUNITIES, Log, OpenQuestion
from supergat.data.importing.mapping.labels import Classes

_TRIED_EDGES = 20_000  # past this a trial takes seconds, so only a complete graph is ruled out


def _louvain(pairs: np.ndarray, ids: Any) -> list[np.ndarray]:
    """Return each community's nodes, the largest community first."""
    import networkx as nx

    # Nodes are numbered by their ids, so that the order of a file's rows changes nothing.
    order = np.array(sorted(range(len(ids)), key=list(ids).__getitem__))
    graph = nx.Graph(undirected_edges(np.argsort(order)[pairs]).tolist())
    groups = nx.community.louvain_communities(graph, seed=0)
    groups.sort(key=lambda members: (-len(members), min(members)))
    return [order[list(members)] for members in groups[: limits.CLASSES]]


def community_classes(pairs: np.ndarray, ids: Any, log: Log) -> Classes:
    """Return each node's Louvain community, or -1, and the communities' names."""
    log.report("Finding communities", 0)
    groups = _louvain(pairs, ids)
    if len(groups) < 2:
        raise DataError("The edges form a single community, and training needs two classes.")
    labels = np.full(len(ids), -1)
    for label, members in enumerate(groups):
        labels[members] = label
    words = (
        f"The classes were computed from the edges: they are {len(groups):,} Louvain communities. "
        "Accuracy shows how well a model finds those again, and nothing about the nodes themselves."
    )
    log.note(Note(NoteKind.COMPUTED_CLASSES, words))
    return Classes(labels, [f"Community {label + 1}" for label in range(len(groups))])


def offering_communities(question: OpenQuestion, pairs: np.ndarray, ids: Any) -> OpenQuestion:
    """Add communities to the answers of a question about the class, if the graph has several."""
    if len(pairs) > _TRIED_EDGES:
        has_several = 2 * len(undirected_edges(pairs)) < len(ids) * (len(ids) - 1)
    else:
        has_several = len(_louvain(pairs, ids)) > 1
    if not has_several:
        return question
    request = f"{question.request}, or compute classes from the edges by choosing {COMMUNITIES!r}"
    extended = OpenQuestion(question.cause, request, "label")
    extended.evidence = question.evidence
    extended.offers = dict(question.offers)
    extended.measurements = question.measurements
    extended.offers.setdefault(COMMUNITIES, "")
    return extended
