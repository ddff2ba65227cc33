"""The last step of importing a collection: distinct names, and a split that no duplicate leaks."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from supergat.core.collection import Collection
from supergat.core.errors import DataError
from supergat.core.graph import Graph, build_graph
from supergat.core.task import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.importing.choices import Log, examples
from supergat.data.importing.mapping.assemble import TINY_CLASS
from supergat.data.splits import grouped_split, require_trainable

NUMBERED = "repeated name(s) were numbered"


def marks_note(smarts: str | None) -> str:
    return f"the atoms that match {smarts}" if smarts else ""


def distinct_names(names: Sequence[str], others: Sequence[str], log: Log) -> list[str]:
    """An empty name gives way to the other, and repeats are numbered."""
    wanted = [name or other for name, other in zip(names, others, strict=True)]
    taken, seen, found = set(wanted), Counter[str](), []
    for name in wanted:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    if repeats := [name for name in found if name not in taken]:
        log.note(f"{len(repeats):,} {NUMBERED}: {examples(repeats)}.")
    return found


def _note_duplicates(graphs: Collection, labels: np.ndarray, log: Log) -> None:
    alike = "stereochemistry aside" if graphs.smiles else "as far as message passing can tell"
    groups = np.asarray(graphs.duplicates)
    if repeats := len(groups) - len(np.unique(groups)):
        log.note(f"{repeats:,} {graphs.unit}(s) repeat another, {alike}. No split parts them.")
    classes = pd.Series(labels).where(labels >= 0).groupby(groups).transform("nunique")
    if len(at_odds := np.flatnonzero(classes > 1)):
        names = [graphs.names[x] for x in at_odds[np.argsort(groups[at_odds], kind="stable")]]
        log.note(f"{len(names):,} duplicates differ in their class: {examples(names, 4)}.")


def _split(
    graphs: Collection, labels: np.ndarray, split: np.ndarray | None, log: Log
) -> tuple[np.ndarray, str]:
    groups, unit = np.asarray(graphs.duplicates), graphs.unit
    if split is None or not (split == TEST).any():
        if split is not None:
            log.note(f"The given split has no test {unit}s, so a new one was drawn.")
        note = "Random split (seed 0): 80 / 10 / 10% of each class, with duplicates together"
        return grouped_split(labels, groups, seed=0), note
    split = np.where(labels >= 0, split, UNUSED)
    first = np.full(len(groups), TEST)
    np.minimum.at(first, groups[split != UNUSED], split[split != UNUSED])
    if len(moved := np.flatnonzero(split > first[groups])):
        split[moved] = first[groups[moved]]
        cause = f"{len(moved):,} {unit}(s) of the given split have a duplicate in an earlier part"
        if not (split == TEST).any():
            raise DataError(f"{cause}, which leaves none to test on. Import without that split.")
        log.note(f"{cause}, and were moved there: {examples([graphs.names[x] for x in moved])}.")
    if (training := split == TRAIN).any() and not (split == VALIDATION).any():
        wanted = np.outer([0, 0.9, 0.1, 0], np.bincount(labels[training]))
        split[training] = grouped_split(labels[training], groups[training], 0, wanted)
        log.note(f"The split has no validation {unit}s, so they are a tenth of its training part.")
    return split, f"The split that came with the {unit}s"


def assemble_graphs(
    name: str,
    source: str,
    parts: dict[str, Any],
    features: Any,
    labels: np.ndarray,
    class_names: Sequence[str],
    split: np.ndarray | None,
    log: Log,
) -> Graph:
    """`parts` are the edges, the nodes' names and the collection. Labels and split are by graph."""
    graphs: Collection = parts["collection"]
    unit, sizes = graphs.unit, np.unique(labels[labels >= 0], return_counts=True)[1]
    if len(sizes) < 2:
        raise DataError("Training needs at least two classes, and the labels hold fewer.")
    if len(sizes) > max(0.6 * sizes.sum(), 2):
        cause = f"{sizes.sum():,} {unit}s have {len(sizes):,} different labels"
        raise DataError(f"{cause}, so those are names or measurements, and not classes.")
    if graphs.marks is not None and not graphs.marks.any():
        raise DataError(f"The marks are {graphs.marks_note}, and no {unit} has any.")
    _note_duplicates(graphs, labels, log)
    if unlabelled := (labels < 0).sum():
        log.note(f"{unlabelled:,} {unit}(s) have no class; they are neither trained on nor scored.")
    if tiny := (sizes < TINY_CLASS).sum():
        log.note(f"{tiny:,} class(es) have fewer than {TINY_CLASS} {unit}s, too few to judge.")
    split, split_note = _split(graphs, labels, split, log)
    details: dict[str, Any] = {"labels": graphs.spread(labels), "splits": graphs.spread(split)}
    details |= {"class_names": class_names, "split_note": split_note, "notes": tuple(log.notes)}
    graph = build_graph(name, features, source=f"Imported from {source}.", **parts, **details)
    require_trainable(graph)
    return graph
