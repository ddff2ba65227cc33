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
from supergat.core.split import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.importing.choices import Log, examples
from supergat.data.importing.mapping.features import Features
from supergat.data.importing.mapping.labels import TINY_CLASS, Classes, Labels
from supergat.data.splits import grouped_split, require_trainable, shares_in_words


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


def _note_duplicates(graphs: Collection, labels: Labels, log: Log) -> None:
    """Say how many graphs repeat another, and which of them have another label."""
    alike = "as far as message passing can tell"
    if graphs.smiles:
        alike = "salts and stereochemistry aside"
    groups = np.asarray(graphs.duplicates)
    repeats = len(groups) - len(np.unique(groups))
    if repeats:
        log.note(f"{repeats:,} {graphs.unit}(s) repeat another, {alike}. No split parts them.")
    known = pd.Series(labels.values).where(labels.strata >= 0)
    at_odds = np.flatnonzero(known.groupby(groups).transform("nunique") > 1)
    if len(at_odds):
        side_by_side = at_odds[np.argsort(groups[at_odds], kind="stable")]
        names = [graphs.names[number] for number in side_by_side]
        log.note(f"{len(names):,} duplicates differ in their {labels.word}: {examples(names, 4)}.")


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
        shares = shares_in_words("80 / 10 / 10%", labels)
        note = f"Random split (seed 0): {shares}, with duplicates together"
        return grouped_split(labels, groups, seed=0), note
    split = _with_duplicates_together(graphs, np.where(labels >= 0, given, UNUSED), log)
    training = split == TRAIN
    if training.any() and not (split == VALIDATION).any():
        wanted = np.outer([0, 0.9, 0.1, 0], np.bincount(labels[training]))
        split[training] = grouped_split(labels[training], groups[training], 0, wanted)
        log.note(f"The split has no validation {unit}s, so they are a tenth of its training part.")
    return split, f"The split that came with the {unit}s"


def _require_repeats(classes: Classes, unit: str) -> None:
    """Raise if most graphs have a class of their own."""
    sizes = classes.sizes
    if len(sizes) > max(0.6 * sizes.sum(), 2):
        cause = f"{sizes.sum():,} {unit}s have {len(sizes):,} different labels"
        raise DataError(
            f"{cause}, so those are no classes. If they are numbers to predict, import them as "
            "the measurement."
        )


def assemble_graphs(
    name: str,
    source: str,
    parts: dict[str, Any],
    features: Features,
    labels: Labels,
    split: np.ndarray | None,
    log: Log,
) -> Graph:
    """Check a collection's labels, settle its split, and make the Graph.

    Args:
        name: What the dataset is called.
        source: The file that it came from.
        parts: The edges, the nodes' names and the collection, as arguments of `build_graph`.
        features: Each node's.
        labels: Each graph's class or measurement.
        split: [graph], or None to draw one.
        log: Holds the notes so far, and receives more.
    """
    graphs: Collection = parts["collection"]
    unit = graphs.unit
    if isinstance(labels, Classes):
        _require_repeats(labels, unit)
    labels.require_learnable()
    if graphs.marks is not None and not graphs.marks.any():
        raise DataError(f"The marks are {graphs.marks_note}, and no {unit} has any.")

    _note_duplicates(graphs, labels, log)
    unlabelled = (labels.strata < 0).sum()
    if unlabelled:
        lack = f"{unlabelled:,} {unit}(s) have no {labels.word}"
        log.note(f"{lack}; they are neither trained on nor scored.")
    tiny = labels.tiny_classes()
    if tiny:
        log.note(f"{tiny:,} class(es) have fewer than {TINY_CLASS} {unit}s, too few to judge.")

    split, split_note = _final_split(graphs, labels.strata, split, log)
    graph = build_graph(
        name,
        features.matrix,
        encoder=features.encoder,
        splits=graphs.spread(split),
        split_note=split_note,
        source=f"Imported from {source}.",
        notes=tuple(log.notes),
        **labels.by_node(graphs.spread),
        **parts,
    )
    require_trainable(graph)
    return graph
