"""Which column is predicted, and which are the split and the name: one candidate, or a question.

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
    MOST_CATEGORIES,
    REPEATING,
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
    label: str  # what is predicted. None means that the classes are communities.
    split: str
    name: str
    is_measurement: bool = False


def _having(profiles: Profiles, *contents: Content) -> list[str]:
    return [name for name, content in profiles.items() if content in contents]


def _shortened(value: str) -> str:
    """Cut a long value short, and round a number such as 457.4320000000001."""
    if re.fullmatch(r"-?\d+\.\d{5,}", value):
        return f"{float(value):.6g}"
    return clipped(value, 24)


def _preview(table: Table, name: str) -> str:
    """Return a few of a column's values."""
    values = table.cells(name).present
    shown = [_shortened(value) for value in values[:3].to_pylist()]
    if len(values) > len(shown):
        shown.append("…")
    return ", ".join(shown)


def _listed(previews: dict[str, str], count: int) -> str:
    """List some of `count` columns, each with a few of its values."""
    listed = [f"{name!r} ({preview})" for name, preview in previews.items()]
    if count > len(previews):
        listed.append(f"and {count - len(previews):,} more")
    return "; ".join(listed)


def offering(
    question: OpenQuestion, table: Table, candidates: Sequence[str], numbers: Sequence[str] = ()
) -> OpenQuestion:
    """Add the candidates to a question as its answers, and any `numbers` to predict instead."""
    question.offers = {name: _preview(table, name) for name in candidates[:MOST_OFFERS]}
    question.measurements = {name: _preview(table, name) for name in numbers[:MOST_OFFERS]}
    evidence = []
    if candidates:
        evidence.append(f"Candidates: {_listed(question.offers, len(candidates))}.")
    if numbers:
        evidence.append(f"Measurements: {_listed(question.measurements, len(numbers))}.")
    question.evidence = " ".join(evidence)
    return question


def _choose_split(table: Table, profiles: Profiles) -> str:
    """Return the one column of split words, if there is any."""
    candidates = _having(profiles, Content.SPLIT_WORDS)
    headed = [name for name in table.headed_as("split") if name in candidates]
    candidates = headed or candidates
    if len(candidates) > 1:
        cause = f"Several columns of {table.file} could be the split ({examples(candidates, 4)})."
        raise offering(OpenQuestion(cause, "Name one", "split"), table, candidates)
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


def _repeating(table: Table, profiles: Profiles) -> list[str]:
    """Return the columns whose values repeat as classes do. Many namesakes are still names."""
    repeating = _having(profiles, Content.FEW_VALUES, Content.MANY_VALUES)
    names = [name for name in table.headed_as("name") if key(name) != "label"]
    return [name for name in repeating if profiles[name] is Content.FEW_VALUES or name not in names]


def _measurements(table: Table, profiles: Profiles) -> list[str]:
    """Return the columns that could be a number to predict."""
    numbers = []
    for name, content in profiles.items():
        is_count = content is Content.MANY_VALUES and table.cells(name).numbers is not None
        if content is Content.MEASUREMENT or is_count:
            numbers.append(name)
    features = _vector_columns(table, numbers) | drawing_columns(table)
    return [name for name in numbers if name not in features]


def _node_candidates(nodes: Table, profiles: Profiles) -> list[str]:
    """Return the columns that could be a node's class. A measurement is a feature here."""
    repeating = _repeating(nodes, profiles)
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


def _is_no_class(table: Table, name: str, profiles: Profiles, molecules: bool) -> bool:
    """Return whether a column is a measurement with too many levels to serve as classes."""
    if profiles.get(name) is not Content.MEASUREMENT:
        return False
    cells = table.cells(name)
    if molecules:
        return is_continuous(cells)
    # A node's class may be a code such as 3.10 or 4711, so only what no class does counts.
    count = len(cells.present)
    hardly_repeats = cells.variety > REPEATING and count > 2
    return hardly_repeats or (cells.has_fractions and count > MOST_CATEGORIES)


def _doubt(table: Table, name: str, profiles: Profiles) -> str:
    """Return why a lone candidate may not be the class, or "" if nothing speaks against it."""
    if _BOOKKEEPING.fullmatch(key(name)):
        return "looks like a class, and it may be bookkeeping"
    if profiles[name] is Content.MEASUREMENT:
        return "could be the class, and it may be a measurement"
    if profiles[name] is Content.MANY_VALUES:
        return f"could be the class, and it has {len(table.cells(name).present):,} values"
    return ""


def _choose_class(table: Table, profiles: Profiles, molecules: bool) -> str:
    """Return the one candidate for what is predicted, or ask."""
    numbers = _measurements(table, profiles)
    if molecules:
        either = {*_repeating(table, profiles), *_having(profiles, Content.MEASUREMENT)}
        candidates = [name for name in profiles if name in either]
    else:
        candidates = _node_candidates(table, profiles)
    headed = _headed_as_class(table, profiles, candidates)
    candidates = headed or candidates
    if not candidates:
        raise offering(_no_class(table, molecules), table, (), numbers)
    classes = [name for name in candidates if not _is_no_class(table, name, profiles, molecules)]
    first = candidates[0]
    if len(candidates) > 1:
        what = "the class" if classes == candidates else "predicted"
        cause = f"Several columns of {table.file} could be {what} ({examples(candidates, 4)})."
    elif headed or not classes or not _doubt(table, first, profiles):
        return first
    else:
        cause = f"In {table.file} only {first!r} {_doubt(table, first, profiles)}."
    raise offering(OpenQuestion(cause, "Name the class column", "label"), table, classes, numbers)


def _measurement_question(table: Table, label: str, profiles: Profiles) -> OpenQuestion:
    """Return the question for a class column that is a measurement."""
    values = ", ".join(map(_shortened, table.cells(label).present[:3].to_pylist()))
    cause = f"{label} in {table.file} is continuous, with values such as {values}."
    question = OpenQuestion(cause, "Name a column of classes", "label")
    classes = _repeating(table, profiles)
    features = _vector_columns(table, classes)
    return offering(question, table, [name for name in classes if name not in features], [label])


def _offer_measurements(table: Table, profiles: Profiles, chosen: str, log: Log) -> None:
    """Record the columns that a form may offer as the measurement, if there are any."""
    numbers = [
        name
        for name, content in profiles.items()
        if content is Content.MEASUREMENT
        or (content not in (Content.CONSTANT, Content.LISTS) and _is_numeric(table, name))
    ]
    if numbers or chosen:
        log.decide("measurement", ["", *numbers], chosen)


def _is_numeric(table: Table, name: str) -> bool:
    """Return whether a column holds more than two different numbers, and nothing else."""
    cells = table.cells(name)
    return cells.numbers is not None and len(cells.present) > 2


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


def name_column(
    table: Table, id_column: str, wanted: str | None = None, molecules: bool = False
) -> str:
    """Return the column that names new examples, which may be too few to judge by their values."""
    if wanted is not None:
        return find_name(wanted, table.columns) or ""
    others = [name for name in table.columns if name != id_column]
    headed = [name for name in others if key(name) == "name"]
    if headed:
        return headed[0]
    if not molecules:
        named = [name for name in others if name in table.headed_as("name") or "name" in key(name)]
        return _choose_node_name(table, profile_columns(table, named), id_column)
    profiles = profile_columns(table, others)
    words = [name for name in others if table.cells(name).numbers is None]
    unique = [name for name in words if table.cells(name).variety == 1]
    return _choose_molecule_name(table, profiles) or next(iter(unique), "")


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
    measurement = declared_column(table, "measurement", chosen.measurement) or ""
    if label is not None:
        log.decide("label", label_options, label or COMMUNITIES)
    name = declared_column(table, "display_name", chosen.name)
    log.decide("display_name", options, name)
    split = declared_column(table, "split", chosen.split)

    profiles = _without(profile_columns(table, others), *mask_columns(table).values())
    _offer_measurements(table, profiles, measurement, log)
    label = measurement or label
    if split is None:
        split = _choose_split(table, _without(profiles, label, name))
    log.decide("split", options, split)
    if label is None:
        label = _choose_class(table, _without(profiles, split, name), molecules)
        log.decide("label", label_options, label)
    if not measurement and _is_no_class(table, label, profiles, molecules):
        raise _measurement_question(table, label, _without(profiles, split, name))
    if name is None:
        free = _without(profiles, label, split)
        if molecules:
            name = _choose_molecule_name(table, free)
        else:
            name = _choose_node_name(table, free, id_column)
        log.decide("display_name", options, name)

    what = "molecules" if molecules else "ids"
    predicted = "the measurement is" if measurement else "the classes are"
    log.note(f"The {what} are the column {id_column!r}, and {predicted} {label or COMMUNITIES!r}.")
    if split and chosen.split is None:
        log.note(f"The split is the column {split!r}.")
    return Roles(id_column, label, split, name, bool(measurement))
