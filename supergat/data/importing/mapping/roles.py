"""Which columns are the class, the split and the name: the only candidate, or a question.

A column's profile makes it a candidate. A heading can only choose among candidates, and only one
that says the role outright, as `class` does. `group`, `type` and `target` say too little.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from supergat.core.words import clipped
from supergat.data.importing.choices import COMMUNITIES, Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping.given_split import mask_columns
from supergat.data.importing.mapping.profile import (
    WIDE,
    Content,
    drawing_columns,
    is_continuous,
    profile_columns,
)
from supergat.data.importing.table import Table, declared_column, find_name, key

MOST_OFFERS = 18
_SHORTEST_VECTOR = 4  # columns with numbered headings, such as f1 to f4
# These never choose a class. They only turn a lone candidate into a question.
_BOOKKEEPING = re.compile(
    r"(data)?(source|src|origin|provenance|dataset|database|file(name)?|batch|version)s?|split|fold"
    r"|(collected|created|added|coded|entered|labell?ed)(by|from)|annotator|coder|source.*"
)
Profiles = dict[str, Content]


class Roles(NamedTuple):
    """The columns that are no features. "" stands for none."""

    id: str  # of a node, or the structure of a molecule
    label: str  # none means that the classes are communities
    split: str
    name: str


def _having(profiles: Profiles, *contents: Content) -> list[str]:
    return [name for name, content in profiles.items() if content in contents]


def _shortened(value: str) -> str:
    """Cut a long value short, and round a number such as 457.4320000000001."""
    if re.fullmatch(r"-?\d+\.\d{5,}", value):
        return f"{float(value):.6g}"
    return clipped(value, 24)


def _preview(table: Table, name: str, content: Content | None) -> str:
    """Return a few of a column's values."""
    values = table.cells(name).present
    shown = [_shortened(value) for value in values[:3].to_pylist()]
    if len(values) > len(shown):
        shown.append("…")
    words = ", ".join(shown)
    if content is Content.MEASUREMENT and is_continuous(table.cells(name)):
        return f"a measurement: {words}"
    return words


def offering(
    question: OpenQuestion, table: Table, candidates: Sequence[str], profiles: Profiles
) -> OpenQuestion:
    """Add the candidates to a question as its answers, each with a few of its values."""
    for name in candidates[:MOST_OFFERS]:
        question.offers[name] = _preview(table, name, profiles.get(name))
    listed = [f"{name!r} ({preview})" for name, preview in question.offers.items()]
    if len(candidates) > MOST_OFFERS:
        listed.append(f"and {len(candidates) - MOST_OFFERS:,} more")
    if listed:
        question.evidence = f"Candidates: {'; '.join(listed)}."
    return question


def _choose_split(table: Table, profiles: Profiles) -> str:
    """Return the one column of split words, if there is any."""
    candidates = _having(profiles, Content.SPLIT_WORDS)
    headed = [name for name in table.headed_as("split") if name in candidates]
    candidates = headed or candidates
    if len(candidates) > 1:
        cause = f"Several columns of {table.file} could be the split ({examples(candidates, 4)})."
        raise offering(OpenQuestion(cause, "Name one", "split"), table, candidates, profiles)
    return candidates[0] if candidates else ""


def _vector_columns(table: Table, names: list[str]) -> set[str]:
    """Return the columns that are one vector of features together, as a bag of words is."""
    stems = {name: re.sub(r"\d+", "", name) for name in table.columns}
    sizes = Counter(stems.values())
    vector = set()
    for name in names:
        numbers = table.cells(name).numbers
        in_series = len(table.columns) > WIDE or sizes[stems[name]] >= _SHORTEST_VECTOR
        if numbers is None or not in_series:
            continue
        is_indicator = np.nanmin(numbers) == 0 and np.nanmax(numbers) == 1
        if is_indicator or np.mean(numbers == 0) > 0.7:
            vector.add(name)
    return vector


def _node_candidates(nodes: Table, profiles: Profiles) -> list[str]:
    """Return the columns that could be a node's class. A measurement is a feature here."""
    repeating = _having(profiles, Content.FEW_VALUES)
    features = _vector_columns(nodes, repeating) | drawing_columns(nodes)
    candidates = [name for name in repeating if name not in features]
    last = nodes.columns[-1]
    if not candidates and not nodes.has_header and last in repeating:
        return [last]  # LINQS's layout: an id, the words, and then the class
    return candidates


def _headed_as_class(table: Table, profiles: Profiles, candidates: list[str]) -> list[str]:
    """Return the columns whose heading says that they are the class."""
    headed = [name for name in table.headed_as("label") if name in profiles]
    # Gephi's Label is a name, and split words are never a class.
    headed = [name for name in headed if name in candidates or key(name) != "label"]
    headed = [name for name in headed if profiles[name] is not Content.SPLIT_WORDS]
    if headed and all(table.origin(name).unit == "node" for name in headed):
        # The graph file has a class, but a table may have been added to give another.
        headed += [name for name in candidates if table.origin(name).unit != "node"]
    return headed


def _no_class(table: Table, molecules: bool) -> OpenQuestion:
    """Return the question for a table without a candidate."""
    if molecules:
        cause = f"{table.file} has no column of a few repeating classes."
        return OpenQuestion(cause, "Add one, or name it", "label")
    if len(table.columns) == 1:
        cause = f"{table.file} has no classes: it needs a node table with an id and a class column."
        return OpenQuestion(cause, "Add one", "nodes")
    cause = f"{table.file} has no class: none of {examples(table.columns, 6)} looks like one."
    return OpenQuestion(cause, "Add a node table that has one, or name the class", "label")


def _is_in_levels(table: Table, name: str, profiles: Profiles) -> bool:
    """Return whether a column is a measurement with so few values that they may be classes."""
    return profiles[name] is Content.MEASUREMENT and not is_continuous(table.cells(name))


def _choose_class(table: Table, profiles: Profiles, molecules: bool) -> str:
    """Return the one candidate for what is predicted, or ask."""
    if molecules:
        candidates = _having(profiles, Content.FEW_VALUES, Content.MEASUREMENT)
    else:
        candidates = _node_candidates(table, profiles)
    headed = _headed_as_class(table, profiles, candidates)
    candidates = headed or candidates
    if not candidates:
        raise _no_class(table, molecules)
    first = candidates[0]
    if len(candidates) > 1:
        cause = f"Several columns of {table.file} could be the class ({examples(candidates, 4)})."
    elif _BOOKKEEPING.fullmatch(key(first)):
        cause = f"In {table.file} only {first!r} looks like a class, and it may be bookkeeping."
    elif not headed and _is_in_levels(table, first, profiles):
        cause = f"In {table.file} only {first!r} could be the class, and it may be a measurement."
    else:
        return first
    question = OpenQuestion(cause, "Name the class column", "label")
    raise offering(question, table, candidates, profiles)


def _refuse_measurement(table: Table, label: str, profiles: Profiles) -> None:
    """Raise if the column to predict is a measurement, and offer the columns of classes."""
    if profiles.get(label) is not Content.MEASUREMENT or not is_continuous(table.cells(label)):
        return
    values = ", ".join(map(_shortened, table.cells(label).present[:3].to_pylist()))
    cause = f"{label} in {table.file} is continuous, with values such as {values}."
    cause += " A measurement cannot be predicted, only a class."
    question = OpenQuestion(cause, "Divide it into classes first, or name another column", "label")
    raise offering(question, table, _having(profiles, Content.FEW_VALUES), profiles)


def _headed_as_name(table: Table, profiles: Profiles) -> list[str]:
    """Return the columns headed as names, the likeliest first, unless their values say no."""

    def preference(name: str) -> tuple[bool, bool]:
        return key(name) != "fullname", key(name).startswith(("first", "last", "file"))

    usual = []
    for name in table.headed_as("name"):
        content = profiles.get(name, Content.CONSTANT)
        is_category = content is Content.FEW_VALUES and key(name) != "name"  # a title such as Dr
        if content is not Content.CONSTANT and not is_category:
            usual.append(name)
    similar = [name for name in profiles if key(name).endswith("name")]
    similar = [name for name in similar if table.cells(name).variety > 0.8]
    return usual + sorted(similar, key=preference)


def _choose_node_name(nodes: Table, profiles: Profiles, node_id: str) -> str:
    """Return the first column of names that says more than the ids do."""
    candidates = _headed_as_name(nodes, profiles)
    ids = nodes.text(node_id)
    for name in candidates:
        names = nodes.text(name)
        if ((names != ids) & (names != "")).any():
            return name
    return candidates[0] if candidates else ""


def _choose_molecule_name(table: Table, profiles: Profiles) -> str:
    """Return the first column of names, or else of ids, which say more than a SMILES does."""
    ids = []
    for name in _having(profiles, Content.IDS):
        cells = table.cells(name)
        if not cells.counts_rows and not cells.match("InChI=.*")[0]:
            ids.append(name)
    words = [name for name in ids if table.cells(name).numbers is None]
    numbers = [name for name in ids if key(name).endswith("id")]
    candidates = _headed_as_name(table, profiles) + words + numbers
    # In ChEMBL's tables few molecules have a name, and all have an id.
    candidates.sort(key=lambda name: table.cells(name).filled.mean() <= 0.5)
    return candidates[0] if candidates else ""


def _without(profiles: Profiles, *taken: str | None) -> Profiles:
    return {name: content for name, content in profiles.items() if name not in taken}


def choose_roles(
    table: Table, id_column: str, chosen: Columns, log: Log, molecules: bool = False
) -> Roles:
    """Give each role to the column that the user named, or else to its only candidate.

    Args:
        table: A row for each node or molecule.
        id_column: The column of the nodes' ids, or of the molecules' structures.
        chosen: What the user declared.
        log: Receives each decision as it is made.
        molecules: Whether the rows are molecules.

    Raises:
        OpenQuestion: A role has several candidates, or the class has none.
    """
    others = [name for name in table.columns if name != id_column]
    label_options = others if molecules else [*others, COMMUNITIES]
    options = ["", *others]
    log.decide("label", label_options, None)
    log.decide("display_name", options, None)
    log.decide("split", options, None)

    label = chosen.label or None
    if label and not molecules and key(label) == COMMUNITIES and not find_name(label, others):
        label = ""
    label = declared_column(table, "label", label)
    if label is not None:
        log.decide("label", label_options, label or COMMUNITIES)
    name = declared_column(table, "display_name", chosen.name)
    log.decide("display_name", options, name)
    split = declared_column(table, "split", chosen.split)

    profiles = _without(profile_columns(table, others), *mask_columns(table).values())
    if split is None:
        split = _choose_split(table, _without(profiles, label, name))
    log.decide("split", options, split)
    if label is None:
        label = _choose_class(table, _without(profiles, split, name), molecules)
        log.decide("label", label_options, label)
    if molecules:
        _refuse_measurement(table, label, profiles)
    if name is None:
        free = _without(profiles, label, split)
        if molecules:
            name = _choose_molecule_name(table, free)
        else:
            name = _choose_node_name(table, free, id_column)
        log.decide("display_name", options, name)

    what = "molecules" if molecules else "ids"
    classes = label or COMMUNITIES
    log.note(f"The {what} are the column {id_column!r}, and the classes are {classes!r}.")
    if split and chosen.split is None:
        log.note(f"The split is the column {split!r}.")
    return Roles(id_column, label, split, name)
