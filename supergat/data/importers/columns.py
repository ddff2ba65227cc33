"""Which columns of the node table are the name, the class, the split and the features."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supergat.core.errors import DataError
from supergat.data.importers.choices import Columns, Kind, Log, Question, examples
from supergat.data.importers.features import holds_lists
from supergat.data.importers.table import (
    ERRORS,
    MISSING,
    NUMBER,
    UNNAMED_INDEX,
    Column,
    Table,
    key,
    matches,
    named,
    pick,
)

MOST_CATEGORIES = 50
WIDE = 100  # columns, past which a table is a bag of words
NO_CLASS = ERRORS | MISSING - {"na", "none"}  # those two are real classes in some data
SPLIT_WORDS = {
    **dict.fromkeys(("", "unused", "none"), 0),
    **dict.fromkeys(("train", "training"), 1),
    **dict.fromkeys(("val", "valid", "validation", "dev"), 2),
    **dict.fromkeys(("test", "testing"), 3),
}
_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|idx|name|key|label|title|url)$)|[a-z](Id|ID|Name)$|^id attribute$"
)
_INDEX = re.compile(r"(?i)(^|[\W_])index$")
_PROVENANCE = re.compile(
    r"(data)?(source|src|origin|provenance|dataset|database|file(name)?|batch|version)s?"
    r"|(collected|created|added|coded|entered|labell?ed)(by|from)|annotator|coder|source.*"
)
_CLASS_LIKE = re.compile(
    r"(class|label|category|community|group|cluster|party|team|faction|department|ideology|leaning"
    r"|affiliation|genre|topic|subject|species|role|status|type)$"
)
_DRAWING = {"x", "y", "z", "r", "g", "b", "size", "color", "timeset", "viz", "pid", "gid"}
# Figures with separators count too, so that they are reported and not quietly dropped.
_FIGURE = rf"{NUMBER.pattern}|[-+(]?[^\pL\pN_]?\d[\d.,' \x{{202f}}]*[%)€]?"


@dataclass(frozen=True)
class Roles:
    name: str
    label: str
    split: str
    features: dict[str, Kind]


def _is_numbering(column: Column) -> bool:
    """Whether the values are whole numbers that run from -1, 0 or 1 without a gap."""
    if not len(column.present) or not matches(column.present, r"-?\d{1,9}(\.0+)?").all():
        return False
    low, high = (x.as_py() for x in pc.min_max(column.present.cast(pa.float64())).values())
    return low in (-1, 0, 1) and high - low < len(column.present)


def is_identifier(name: str, column: Column) -> bool:
    """An index may be a measurement, as the h-index is; then it does not number the rows."""
    unnamed = name == UNNAMED_INDEX or re.fullmatch(r"Unnamed: 0(\.\d)?|level_0", name)
    if not unnamed and not _INDEX.search(name):
        return bool(_IDENTIFIER.search(name))
    if not matches(column.present, r"\d+").all():
        return not unnamed and not column.is_numeric
    if key(name) in ("index", "nodeindex", "rowindex", "vertexindex"):
        return True
    never_repeats = len(column.distinct) == len(column)
    return never_repeats and bool(unnamed or len(column) > WIDE or _is_numbering(column))


def _could_be_class(column: Column) -> bool:
    filled = int(column.is_present[column.codes].sum())
    if not 2 <= len(column.present) <= min(MOST_CATEGORIES, max(2, 0.6 * filled)):
        return False
    fractional = any(
        NUMBER.fullmatch(value) and re.search(r"[.,]\d*[1-9]", value)
        for value in column.present.to_pylist()
    )
    return not fractional and not holds_lists(column)


def guess_kind(column: Column) -> Kind | None:
    """None for a column that is constant, or as varied as names are."""
    values = column.present
    if len(values) < 2:
        return None
    if column.is_numeric:
        return "number"
    if holds_lists(column):
        return "list"
    if matches(values, _FIGURE).mean() > 0.5:
        return "number"
    if len(values) <= min(MOST_CATEGORIES, 0.6 * len(column)):
        return "category"
    words = len(pc.utf8_split_whitespace(values).flatten())
    return "text" if words >= 5 * len(values) else None


def mask_columns(nodes: Table) -> dict[int, str]:
    """train_mask, test_mask and perhaps val_mask, by their part of the split."""
    masks = {SPLIT_WORDS.get(key(x)[:-4], 0): x for x in nodes.cells if key(x).endswith("mask")}
    return {part: masks[part] for part in masks if part} if {1, 3} <= set(masks) else {}


def _class_candidates(nodes: Table, free: list[str]) -> list[str]:
    """A column named like a class, or else all that look like one."""
    for name in nodes.known("label"):
        vague = key(name) in ("label", "y")  # Gephi's display name; a coordinate
        if name in free and (not vague or _could_be_class(nodes[name])):
            return [name]
    possible = [name for name in free if _could_be_class(nodes[name])]
    words = [name for name in possible if guess_kind(nodes[name]) == "category"]
    codes = [name for name in possible if _is_numbering(nodes[name])]
    last_fits = free[-1:] == possible[-1:] and (not words or words[-1] == free[-1])
    if last_fits and (not nodes.has_header or len(free) > WIDE):
        return free[-1:]  # LINQS's layout
    # Beside words, numbers are features if there are many, or the words are headed as a class is.
    features = len(codes) > 3 or all(_CLASS_LIKE.search(key(name)) for name in words)
    if words and features and not any(_PROVENANCE.fullmatch(key(name)) for name in words):
        return words
    return list(filter({*words, *codes}.__contains__, possible)) if words else possible


def _choose_class(nodes: Table, free: list[str], log: Log) -> str:
    candidates = _class_candidates(nodes, free)
    if len(candidates) == 1 and nodes.origin(candidates[0]).unit == "node":
        # The graph file has a class, but a table may have been added to give another.
        for table in (part for part in nodes.parts if part.unit != "node"):
            meant = (x for x in table.cells if len(table.cells) == 1 or _CLASS_LIKE.search(key(x)))
            candidates += [name for name in meant if name in free and _could_be_class(nodes[name])]
    if len(candidates) > 1:
        cause = f"Several columns of {nodes.file} could be the class ({examples(candidates, 6)})."
        raise Question(cause, "Name the class column", "label")
    if not candidates:
        raise Question(
            f"{nodes.file} has no class: none of its columns ({examples(nodes.columns, 6)}) "
            "looks like one.",
            "Add a node table that has one, or name the class column",
            "label",
        )
    if _PROVENANCE.fullmatch(key(candidates[0])):
        raise Question(
            f"The only column of {nodes.file} that looks like a class is {candidates[0]!r}, which "
            "may just say where each node's data came from.",
            "Name the class column",
            "label",
        )
    others = [x for x in nodes.known("label") if x in free and _could_be_class(nodes[x])]
    if others := [name for name in others if name != candidates[0]]:
        log.note(f"{examples(others)} could also be the class.")
    return candidates[0]


def _guess_features(
    nodes: Table, free: list[str], node_id: str, label: str, log: Log
) -> dict[str, Kind]:
    gephi = {"id", "label"} <= {key(name) for name in nodes.cells} and key(label) != "label"
    folded = nodes[label].map(str.casefold)
    known = ~np.isin(folded, list(NO_CLASS))
    _, first, classes = np.unique(folded[known], return_index=True, return_inverse=True)
    guessed: dict[str, Kind] = {}
    copies = []
    for number, name in enumerate(free):
        log.report("Looking at the columns", number / len(free))
        column = nodes[name]
        if is_identifier(name, column) or (gephi and key(name) in _DRAWING):
            continue
        if column.is_counter() or column.distinct.equals(nodes[node_id].distinct):
            continue
        kind = guess_kind(column)
        if kind is None and len(nodes.cells) > WIDE and column.is_numeric:
            kind = "number"  # an unused word keeps its place in a bag of words
        codes = column.codes[known]
        if kind and len(column.distinct) > 1 and (codes == codes[first][classes]).all():
            copies.append(name)
        elif kind:
            guessed[name] = kind
    if copies:
        log.note(f"Left out, because the class alone decides them: {examples(copies, 8)}.")
    return guessed


def choose_roles(nodes: Table, node_id: str, chosen: Columns, log: Log) -> Roles:
    """`chosen` with exact column names, and guesses where it is silent."""
    others = [name for name in nodes.cells if name != node_id]

    def settle(setting: str, wanted: str | None, optional: bool = True) -> str | None:
        options = ["", *others] if optional else others
        log.decide(setting, options, None)
        name = pick(setting, wanted, nodes.file, nodes.columns) if wanted else wanted
        log.decide(setting, options, name if name in options else None)
        return name

    label = settle("label", chosen.label or None, optional=False)
    name, split = settle("display_name", chosen.name), settle("split", chosen.split)
    if split is None:
        worded = (
            x for x in nodes.known("split") if matches(nodes[x].distinct, "(?i:.*train.*)").any()
        )
        split = settle("split", next((x for x in worded if x != label), ""))
    masks = mask_columns(nodes).values()
    if label is None:
        free = [x for x in others if x not in (split, name, *masks)]
        label = settle("label", _choose_class(nodes, free, log), optional=False)
    assert label and split is not None
    free = [x for x in others if x not in (label, split)]
    if chosen.features is None:
        features = _guess_features(
            nodes, [x for x in free if x not in (name, *masks)], node_id, label, log
        )
    else:
        features = {}
        for wanted, kind in chosen.features.items():
            if chosen.skip_unfit_features and named(wanted, free) is None:
                continue
            column = pick("features", wanted, nodes.file, nodes.columns)
            if column in (label, node_id, split):
                raise DataError(
                    f"{column} is the class, the id or the split, so it cannot be a feature."
                )
            features[column] = kind or guess_kind(nodes[column]) or "category"
    if name is None:
        name = settle(
            "display_name", next((x for x in nodes.known("name") if x not in (node_id, label)), "")
        )
    log.features = {column: features.get(column) for column in free}
    log.note(f"The ids are the column {node_id!r}, and the classes are {label!r}.")
    used = {name, *features, *masks}
    if unused := [column for column in free if column not in used]:
        log.note(f"{len(unused):,} node column(s) are not used: {examples(unused, 8)}.")
    return Roles(name or "", label, split, features)
