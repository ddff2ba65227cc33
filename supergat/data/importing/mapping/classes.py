"""Each node's class: from a column, or computed from the edges."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from supergat.core import limits
from supergat.core.errors import DataError
from supergat.core.graph import COMPUTED_CLASSES, undirected_edges
from supergat.data.importing.cells import ERRORS, MISSING, NUMBER, loosely
from supergat.data.importing.choices import COMMUNITIES, Log, OpenQuestion, examples
from supergat.data.importing.mapping.features import has_several
from supergat.data.importing.table import Table

_MAY_MEAN_UNKNOWN = ("-1", "na", "none", "unknown", "unlabeled", "unlabelled", "missing")
_TRIED_EDGES = 20_000  # past this a trial takes seconds, so only a complete graph is ruled out


def named_unlabelled(
    values: Sequence[str], wanted: Sequence[str], log: Log, unit: str = "node"
) -> list[str]:
    """The values that the user says are no class."""
    spellings = {loosely(value): value for value in values}
    log.decide("unlabelled", ["", *sorted(filter(None, values))[:100]], "".join(wanted[:1]))
    if unknown := [value for value in wanted if value and loosely(value) not in spellings]:
        cause = f"No {unit} has the class {unknown[0]!r}. There are: {examples(values, 12)}."
        raise OpenQuestion(cause, "Choose one of them", "unlabelled")
    return [value for value in values if loosely(value) in map(loosely, wanted)]


def column_classes(
    nodes: Table, name: str, unlabelled: Sequence[str], log: Log, unit: str = "node"
) -> tuple[np.ndarray, list[str]]:
    """Labels and class names. Each class takes its most common spelling."""
    codes, values = nodes.text(name).factorize()
    if len({has_several(value) for value in values if value.startswith(("[", "(", "{"))}) > 1:
        cause = f"Some {unit}s have several classes in {name}; only one a {unit} is supported."
        raise OpenQuestion(cause, "Keep one for each, or name another class column", "label")
    counts = dict(zip(values, np.bincount(codes).tolist(), strict=True))
    spellings: dict[str, str] = {}
    for value in sorted(counts, key=lambda value: -counts[value]):
        spellings.setdefault(loosely(value), value)
    marks = set(map(loosely, named_unlabelled([*spellings.values()], unlabelled, log, unit)))
    marks |= ERRORS | MISSING - {"na", "none"} - ({"-"} if "+" in counts else set())
    others = spellings.keys() - marks - {"na", "none"}  # those two are real classes among words
    if all(NUMBER.fullmatch(value) or value in ("true", "false") for value in others):
        marks |= {"na", "none"} if len(others) > 1 else set()
    if "0" in others and all(value.isdecimal() or value == "-1" for value in others):
        marks.add("-1")
    if found := [spellings[value] for value in spellings if value and value in marks]:
        log.note(f"{examples(found)} in the class column was read as unlabelled.")
    spellings = {value: spellings[value] for value in spellings if value not in marks}
    if merged := sum(n for x, n in counts.items() if spellings.get(loosely(x), x) != x):
        log.note(f"{merged:,} class value(s) were merged with another spelling of the class.")
    for kept in filter(None, map(spellings.get, _MAY_MEAN_UNKNOWN)):
        log.note(f"{kept} was kept as a class. If it means unknown, import it as unlabelled.")
    order = sorted(spellings, key=lambda value: (len(value) if value.isdecimal() else 99, value))
    number = {value: label for label, value in enumerate(order)}
    labels = np.array([number.get(loosely(value), -1) for value in values])[codes]
    # One empty cell makes pandas write the class 1 as 1.0.
    return labels, [re.sub(r"^(-?\d+)\.0+$", r"\1", spellings[value]) for value in order]


def _louvain(pairs: np.ndarray, ids: Any) -> list[np.ndarray]:
    """Each community's nodes, the largest first. The order of a file's rows changes nothing."""
    import networkx as nx

    order = np.array(sorted(range(len(ids)), key=list(ids).__getitem__))
    graph = nx.Graph(undirected_edges(np.argsort(order)[pairs]).tolist())
    found = sorted(nx.community.louvain_communities(graph, seed=0), key=lambda x: (-len(x), min(x)))
    return [order[list(members)] for members in found[: limits.CLASSES]]


def communities(pairs: np.ndarray, ids: Any, log: Log) -> tuple[np.ndarray, list[str]]:
    log.report("Finding communities", 0)
    if len(found := _louvain(pairs, ids)) < 2:
        raise DataError("The edges form a single community, and training needs two classes.")
    labels = np.full(len(ids), -1)
    for label, members in enumerate(found):
        labels[members] = label
    log.note(
        f"{COMPUTED_CLASSES}: they are {len(found):,} Louvain communities. Accuracy shows how well "
        "a model finds those again, and nothing about the nodes themselves."
    )
    return labels, [f"Community {label + 1}" for label in range(len(found))]


def offering_communities(question: OpenQuestion, pairs: np.ndarray, ids: Any) -> OpenQuestion:
    """For a graph that may have no classes."""
    if len(pairs) > _TRIED_EDGES:
        works = 2 * len(undirected_edges(pairs)) < len(ids) * (len(ids) - 1)
    else:
        works = len(_louvain(pairs, ids)) > 1
    if not works:
        return question
    request = f"{question.request}, or compute classes from the edges by choosing {COMMUNITIES!r}"
    offer = OpenQuestion(question.cause, request, "label")
    offer.offers[COMMUNITIES] = ""
    return offer
