"""Which columns of the node table are the class, the split, the name and the features."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from supergat.core.errors import DataError
from supergat.data.importing import choices
from supergat.data.importing.cells import NUMBER, Cells, loosely
from supergat.data.importing.choices import COMMUNITIES, Columns, Log, OpenQuestion, examples
from supergat.data.importing.mapping.features import category_codes, holds_lists
from supergat.data.importing.table import UNNAMED_INDEX, Table, key, named, pick
from supergat.data.splits import split_from_masks

MOST_CATEGORIES = 50
WIDE = 100  # columns, past which a table is a bag of words
_PARTS = ("unused none", "train training", "val valid validation dev", "test testing")
_SPLIT_WORDS = {"": 0} | {word: part for part, x in enumerate(_PARTS) for word in x.split()}
_TRUTH = {"": 0, "0": 0, "false": 0, "1": 1, "true": 1}
_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|suid|idx|name|key|label|title|url)$)|[a-z](Id|ID|Name)$|^id attribute$|:ID\("
)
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


def _is_numbering(cells: Cells) -> bool:
    """Whether the values are whole numbers that run from -1, 0 or 1 without a gap."""
    if cells.numbers is None or cells.has_fractions or not len(cells.present):
        return False
    low, high = np.nanmin(cells.numbers), np.nanmax(cells.numbers)
    return bool(low in (-1, 0, 1) and high - low < len(cells.present))


def is_identifier(table: Table, name: str) -> bool:
    """An index may be a measurement, as the h-index is; then it does not number the rows."""
    unnamed = name == UNNAMED_INDEX or re.fullmatch(r"Unnamed: 0(\.\d)?|level_0", name)
    if not unnamed and not re.search(r"(?i)(^|[\W_])index$", name):
        return bool(_IDENTIFIER.search(name))
    if not (cells := table.cells(name)).match(r"\d+").all():
        return not unnamed and cells.numbers is None
    counter = cells.variety == 1 and (unnamed or len(table) > WIDE or _is_numbering(cells))
    return bool(counter) or key(name) in ("index", "nodeindex", "rowindex", "vertexindex")


def _could_be_class(nodes: Table, name: str) -> bool:
    if holds_lists(nodes, name) or (cells := nodes.cells(name)).has_fractions:
        return False
    count = len(cells.present)
    return count == 2 or (2 < count <= MOST_CATEGORIES and cells.variety <= 0.6)


def _guess_kind(nodes: Table, name: str) -> choices.FeatureKind | None:
    """None for a column that is constant, or as varied as names are."""
    if name in nodes.list_columns:
        return "list"
    cells, most = nodes.cells(name), min(MOST_CATEGORIES, 0.6 * len(nodes))
    if len(cells.present) < 2:  # an unused word keeps its place in a bag of words
        return "number" if len(nodes.columns) > WIDE and cells.numbers is not None else None
    if holds_lists(nodes, name):
        return "list"
    is_number = cells.numbers is not None or cells.match(_FIGURE).mean() > 0.5
    if is_number and cells.dtype != "category":
        return "number"
    values = cells.present[:5000].to_pylist()
    if len(set(map(loosely, values))) <= most:
        return "category"
    return "text" if sum(len(value.split()) for value in values) >= 5 * len(values) else None


def _class_candidates(nodes: Table, free: list[str]) -> list[str]:
    """A column headed like a class, or else all that look like one."""
    for name in nodes.known("label"):
        vague = key(name) in ("label", "y")  # Gephi's display name; a coordinate
        if name in free and (not vague or _could_be_class(nodes, name)):
            return [name]
    possible = [name for name in free if _could_be_class(nodes, name)]
    words = [name for name in possible if _guess_kind(nodes, name) == "category"]
    last_fits = free[-1:] == possible[-1:] and (not words or words[-1] == free[-1])
    if last_fits and (not nodes.has_header or len(free) > WIDE):
        return free[-1:]  # LINQS's layout
    codes = [name for name in possible if _is_numbering(nodes.cells(name))]
    rivals = {*words, *codes} if len(codes) <= 3 else words  # many columns of codes are features
    return [name for name in possible if name in rivals or not words]


def _guess_class(nodes: Table, free: list[str], molecules: bool) -> str:
    found, file = _class_candidates(nodes, free), nodes.file
    if molecules and not found:
        cause = f"{file} has no column of a few repeating classes. A continuous one is not a class."
        raise OpenQuestion(cause, "Add one, or name it", "label")
    if len(found) == 1 and nodes.origin(found[0]).unit == "node":
        # The graph file has a class, but a table may have been added to give another.
        for added in (part.columns for part in nodes.parts if part.unit != "node"):
            meant = (x for x in added if len(added) == 1 or _CLASS_LIKE.search(key(x)))
            found += [name for name in meant if name in free and _could_be_class(nodes, name)]
    if len(nodes.columns) == 1:
        cause = f"{file} has no classes: it needs a node table with an id and a class column."
        raise OpenQuestion(cause, "Add one", "nodes")
    if not found:
        cause = f"{file} has no class: none of {examples(nodes.columns, 6)} looks like one."
        raise OpenQuestion(cause, "Add a node table that has one, or name the class", "label")
    if len(found) > 1:
        cause = f"Several columns of {file} could be the class ({examples(found, 6)})."
        raise OpenQuestion(cause, "Name the class column", "label")
    if _PROVENANCE.fullmatch(key(found[0])):
        cause = f"In {file} only {found[0]!r} looks like a class, and it may be the data's origin."
        raise OpenQuestion(cause, "Name the class column", "label")
    return found[0]


def _guess_name(nodes: Table, free: list[str], node_id: str) -> str:
    """A usual heading, or one such as full_name or username, that says more than the ids."""
    others = [x for x in free if key(x).endswith("name") and nodes.cells(x).variety > 0.8]
    others.sort(key=lambda x: (key(x) != "fullname", key(x).startswith(("first", "last", "file"))))
    names, ids = [x for x in nodes.known("name") if x in free] + others, nodes.text(node_id)
    telling = (x for x in names if ((text := nodes.text(x)) != ids)[text != ""].any())
    return next(telling, "".join(names[:1]))


def _mask_columns(nodes: Table) -> dict[int, str]:
    """train_mask, test_mask and perhaps val_mask, by their part of the split."""
    masks = {_SPLIT_WORDS.get(key(x)[:-4], 0): x for x in nodes.columns if key(x).endswith("mask")}
    return {part: masks[part] for part in masks if part} if {1, 3} <= set(masks) else {}


def _molecule_name(table: Table, free: list[str]) -> str:
    """Without a name, an id says more than a SMILES."""
    named = [x for x in free if key(x) in ("compound", "molecule", "drug")]
    ids = [x for x in free if is_identifier(table, x) and not table.cells(x).counts_rows]
    return next(iter(named + ids), "")


def choose_roles(
    nodes: Table, node_id: str, chosen: Columns, log: Log, molecules: bool = False
) -> tuple[str, str, str]:
    """The columns of the class, the split and the name. No class column means communities."""
    others = [name for name in nodes.columns if name != node_id]
    computed = "" if molecules else COMMUNITIES

    def settle(setting: str, wanted: str | None, blank: str = "") -> str:
        options = [*others, *filter(None, [blank])] if setting == "label" else ["", *others]
        log.decide(setting, options, None)
        is_blank = blank and wanted and named(wanted, [blank]) and not named(wanted, others)
        name = pick(setting, wanted, nodes.file, nodes.columns) if wanted and not is_blank else ""
        log.decide(setting, options, None if wanted is None else name or blank)
        return name

    label = settle("label", chosen.label or None, computed)
    name, split = settle("display_name", chosen.name), settle("split", chosen.split)
    if chosen.split is None:
        worded = (x for x in nodes.known("split") if nodes.cells(x).match("(?i:.*train.*)").any())
        split = settle("split", next((x for x in worded if x != label), ""))
    taken = (split, name, *_mask_columns(nodes).values())
    free = [x for x in others if x not in taken]
    if not chosen.label:
        label = settle("label", _guess_class(nodes, free, molecules), computed)
    if chosen.name is None:
        name = _guess_name(nodes, free := [x for x in free if x != label], node_id)
        name = settle("display_name", name or (_molecule_name(nodes, free) if molecules else ""))
    what = "molecules" if molecules else "ids"
    log.note(f"The {what} are the column {node_id!r}, and the classes are {label or computed!r}.")
    return label, split, name


def read_split(nodes: Table, column: str) -> np.ndarray | None:
    def worded(name: str, meanings: dict[str, int], expected: str) -> np.ndarray:
        found = (text := nodes.text(name)).str.lower().map(meanings)
        for value in text[found.isna()]:
            raise nodes.fail_at(name, value, f"{value!r} in {name} is not {expected}.")
        return np.asarray(found, int)

    if column:
        return worded(column, _SPLIT_WORDS, "train, validation or test")
    masks = {part: worded(x, _TRUTH, "true or false") for part, x in _mask_columns(nodes).items()}
    return split_from_masks(masks[1], masks.get(2, 0 * masks[1]), masks[3]) if masks else None


def _gives_away(cells: Cells, labels: np.ndarray) -> bool:
    """Whether a column is coarser or finer than the class, with or without its empty cells."""
    if 5 * len(cells.present) > 3 * len(labels):  # values that hardly repeat prove nothing
        return False
    codes = category_codes(cells) + 1 if cells.numbers is None else cells.codes
    known = labels >= 0
    for rows in (known,) if cells.filled.all() else (known, known & cells.filled):
        values, classes = codes[rows], labels[rows]
        if 2 * len(values) < max(known.sum(), 1) or values.min() == values.max():
            continue
        sizes = np.bincount(classes)
        combinations = len(pd.unique(values.astype(int) * len(sizes) + classes))
        if combinations == np.count_nonzero(sizes):
            return True
        if combinations == len(pd.unique(values)):  # unless a value's repeats could agree by luck
            return bool((sizes[classes] / len(classes))[pd.Index(values).duplicated()].prod() < 0.1)
    return False


def choose_features(
    nodes: Table, taken: Sequence[str], labels: np.ndarray, chosen: Columns, log: Log
) -> dict[str, choices.FeatureKind]:
    """`taken` are the columns of the id, the class, the split and the name."""
    node_id, label, split, shown = taken
    kinds, leaks = dict.fromkeys(x for x in nodes.columns if x not in (node_id, label, split)), []
    for wanted, kind in (chosen.features or {}).items():
        if (name := pick("features", wanted, nodes.file, nodes.columns)) not in kinds:
            raise DataError(f"{name} is the class, the id or the split, so it cannot be a feature.")
        kinds[name] = kind or _guess_kind(nodes, name) or "category"
    gephi = {"id", "label"} <= set(map(key, nodes.columns)) and key(label) != "label"
    in_use, ids = (shown, *_mask_columns(nodes).values()), nodes.cells(node_id).distinct
    for name in kinds if chosen.features is None else ():
        if name in in_use or is_identifier(nodes, name) or (gephi and key(name) in _DRAWING):
            continue
        cells = None if name in nodes.list_columns else nodes.cells(name)
        if cells and name not in chosen.feature_changes and _gives_away(cells, labels):
            leaks.append(name)
        elif not cells or not (cells.counts_rows or cells.distinct == ids):
            kinds[name] = _guess_kind(nodes, name)
    log.features = kinds = {x: chosen.feature_changes.get(x, kind) for x, kind in kinds.items()}
    if leaks:
        log.note(f"Not features, because they give away the class: {examples(leaks, 8)}.")
    if unused := [name for name in kinds if not kinds[name] and name not in (*in_use, *leaks)]:
        log.note(f"{len(unused):,} node column(s) are not used: {examples(unused, 8)}.")
    return {name: kind for name, kind in kinds.items() if kind}
