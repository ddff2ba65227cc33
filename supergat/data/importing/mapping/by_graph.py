"""The last step of importing a collection: distinct names, and a split that no duplicate leaks."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from supergat.core.collection import Collection
from supergat.core.errors import DataError
from supergat.core.graph import Graph, build_graph
from supergat.core.notes import Note, NoteKind
from supergat.core.task import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.importing.choices import Log, examples
from supergat.data.importing.mapping.assemble import TINY_CLASS
from supergat.data.splits import grouped_split, require_trainable


def marks_note(smarts: str | None) -> str:
    if not smarts:
        return ""
    return f"the atoms that match {smarts}"


def distinct_names(names: Sequence[str], fallbacks: Sequence[str], log: Log) -> list[str]:
    """Replace each empty name by its fallback, and number the repeats."""
    wanted = [name or fallback for name, fallback in zip(names, fallbacks, strict=True)]
    taken = set(wanted)
    seen = Counter[str]()
    distinct = []
    for name in wanted:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    repeats = [name for name in distinct if name not in taken]
    if repeats:
        words = f"{len(repeats):,} repeated name(s) were numbered: {examples(repeats)}."
        log.note(Note(NoteKind.NUMBERED_NAMES, words))
    return distinct


def _note_duplicates(graphs: Collection, labels: np.ndarray, log: Log) -> None:
    """Say how many graphs repeat another, and which of them have another class."""
    alike = "as far as message passing can tell"
    if graphs.smiles:
        alike = "salts and stereochemistry aside"
    groups = np.asarray(graphs.duplicates)
    repeats = len(groups) - len(np.unique(groups))
    if repeats:
        log.note(f"{repeats:,} {graphs.unit}(s) repeat another, {alike}. No split parts them.")
    classes_in_group = pd.Series(labels).where(labels >= 0).groupby(groups).transform("nunique")
    at_odds = np.flatnonzero(classes_in_group > 1)
    if len(at_odds):
        side_by_side = at_odds[np.argsort(groups[at_odds], kind="stable")]
        names = [graphs.names[number] for number in side_by_side]
        log.note(f"{len(names):,} duplicates differ in their class: {examples(names, 4)}.")


def _with_duplicates_together(graphs: Collection, split: np.ndarray, log: Log) -> np.ndarray:
    """Move each graph to the earliest part that holds a duplicate of it."""
    groups = np.asarray(graphs.duplicates)
    used = split != UNUSED
    earliest = np.full(len(groups), TEST)
    np.minimum.at(earliest, groups[used], split[used])
    moved = np.flatnonzero(split > earliest[groups])
    if not len(moved):
        return split
    split = np.minimum(split, earliest[groups])
    cause = (
        f"{len(moved):,} {graphs.unit}(s) of the given split have a duplicate in an earlier part"
    )
    if not (split == TEST).any():
        raise DataError(f"{cause}, which leaves none to test on. Import without that split.")
    names = [graphs.names[number] for number in moved]
    log.note(f"{cause}, and were moved there: {examples(names)}.")
    return split


def _final_split(
    graphs: Collection, labels: np.ndarray, given: np.ndarray | None, log: Log
) -> tuple[np.ndarray, str]:
    """Return the given split, mended where it must be, or else a new one, with its description."""
    groups = np.asarray(graphs.duplicates)
    unit = graphs.unit
    if given is None or not (given == TEST).any():
        if given is not None:
            log.note(f"The given split has no test {unit}s, so a new one was drawn.")
        note = "Random split (seed 0): 80 / 10 / 10% of each class, with duplicates together"
        return grouped_split(labels, groups, seed=0), note
    split = _with_duplicates_together(graphs, np.where(labels >= 0, given, UNUSED), log)
    training = split == TRAIN
    if training.any() and not (split == VALIDATION).any():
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
    """Check a collection's classes, settle its split, and make the Graph.

    Args:
        name: What the dataset is called.
        source: The file that it came from.
        parts: The edges, the nodes' names and the collection, as arguments of `build_graph`.
        features: [node, feature].
        labels: [graph], with -1 for no class.
        class_names: A name for each label.
        split: [graph], or None to draw one.
        log: Holds the notes so far, and receives more.
    """
    graphs: Collection = parts["collection"]
    unit = graphs.unit
    _, class_sizes = np.unique(labels[labels >= 0], return_counts=True)
    if len(class_sizes) < 2:
        raise DataError("Training needs at least two classes, and the labels hold fewer.")
    if len(class_sizes) > max(0.6 * class_sizes.sum(), 2):
        cause = f"{class_sizes.sum():,} {unit}s have {len(class_sizes):,} different labels"
        raise DataError(f"{cause}, so those are names or measurements, and not classes.")
    if graphs.marks is not None and not graphs.marks.any():
        raise DataError(f"The marks are {graphs.marks_note}, and no {unit} has any.")

    _note_duplicates(graphs, labels, log)
    unlabelled = (labels < 0).sum()
    if unlabelled:
        log.note(f"{unlabelled:,} {unit}(s) have no class; they are neither trained on nor scored.")
    tiny = (class_sizes < TINY_CLASS).sum()
    if tiny:
        log.note(f"{tiny:,} class(es) have fewer than {TINY_CLASS} {unit}s, too few to judge.")

    split, split_note = _final_split(graphs, labels, split, log)
    graph = build_graph(
        name,
        features,
        labels=graphs.spread(labels),
        splits=graphs.spread(split),
        class_names=class_names,
        split_note=split_note,
        source=f"Imported from {source}.",
        notes=tuple(log.notes),
        **parts,
    )
    require_trainable(graph)
    return graph
