"""Which column plays which part: the guess, and the user's corrections to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from supergat.data.importers.features import NO_CLASS, Kind, present
from supergat.data.importers.table import NUMBER, Table, key
from supergat.errors import DataError

MOST_CATEGORIES = 50
MOST_UNNAMED_DETAILS = 3  # columns besides the ends, in an edge list without usual headings
SPLIT_WORDS = {
    **dict.fromkeys(("", "unused", "none"), 0),
    **dict.fromkeys(("train", "training"), 1),
    **dict.fromkeys(("val", "valid", "validation", "dev"), 2),
    **dict.fromkeys(("test", "testing"), 3),
}
_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|index|idx|name|key|label|title|url)$)|[a-z](Id|ID|Name)$"
)
_EDGE_DETAILS = {"weight", "type", "label", "timeset"}
_DRAWING = {"x", "y", "z", "r", "g", "b", "size", "color", "timeset", "viz", "pid"}


@dataclass(frozen=True)
class Columns:
    """None means "guess"; for name and split, an empty text means "there is none"."""

    source: str | None = None
    target: str | None = None
    id: str | None = None
    name: str | None = None
    label: str | None = None
    split: str | None = None
    features: Mapping[str, Kind | None] | None = field(default=None, hash=False)


def _is_row_counter(cells: pd.Series) -> bool:
    values = cells.tolist()
    return any(values == list(map(str, range(first, first + len(values)))) for first in (0, 1))


def edge_ends(edges: Table, chosen: Columns) -> tuple[str, str]:
    columns = edges.columns
    if len(columns) > 2 and edges.has_header:
        unnamed = columns[0] == "column 1"  # an index, as pandas and R write one
        if unnamed or key(columns[0]) in ("edgeid", "edge", "index", "row"):
            columns = columns[1:]
    columns = [name for name in columns if name not in edges.known("id")[:1] or len(columns) < 3]
    source = edges.find(chosen.source) if chosen.source else next(iter(edges.known("source")), None)
    target = edges.find(chosen.target) if chosen.target else next(iter(edges.known("target")), None)
    others = (x for x in columns if x not in (source, target) and key(x) not in _EDGE_DETAILS)
    source, target = source or next(others, None), target or next(others, None)
    if not source or not target or source == target:
        raise DataError(
            f"{edges.file}, row {edges.cells.index[0]}: an edge list needs a source and a target "
            "column, separated by commas, semicolons, tabs or spaces."
        )
    return source, target


def _could_be_class(cells: pd.Series) -> bool:
    values = present(cells)
    fractional = any(
        NUMBER.fullmatch(value) and re.search(r"[.,]\d*[1-9]", value) for value in values
    )
    filled = int(cells.isin(values).sum())
    return 2 <= len(values) <= min(MOST_CATEGORIES, max(2, 0.6 * filled)) and not fractional


def guess_kind(cells: pd.Series) -> Kind | None:
    """None for a column that is constant, or as varied as names are."""
    values = present(cells)
    if len(values) < 2:
        return None
    # Figures with separators count too, so that they are reported and not quietly dropped.
    numeric = sum(
        bool(NUMBER.fullmatch(x) or re.fullmatch(r"[-+(]?\W?\d[\d.,' \xa0\u202f]*[%)€]?", x))
        for x in values
    )
    if numeric > len(values) / 2:
        return "number"
    if len(values) <= min(MOST_CATEGORIES, 0.6 * len(cells)):
        return "category"
    return "text" if sum(len(value.split()) for value in values) >= 5 * len(values) else None


def _follows_from(cells: pd.Series, classes: pd.Series) -> bool:
    """Whether the class alone decides the column, as it does for a code or a one-hot of it."""
    folded = classes.map(str.casefold)
    known = ~folded.isin(NO_CLASS)
    return bool(cells[known].groupby(folded[known]).nunique().max() == 1)


def mask_columns(nodes: Table) -> list[str]:
    """train_mask, val_mask and test_mask, if the table has all three."""
    found = {
        SPLIT_WORDS.get(key(name)[:-4]): name
        for name in nodes.columns
        if key(name).endswith("mask")
    }
    return [found[part] for part in (1, 2, 3)] if {1, 2, 3} <= set(found) else []


def require_clear_ends(edges: Table, ends: list[str], ids: pd.Index) -> None:
    """Ends that were taken by position must fit the node ids better than any other column."""

    def listed(column: str) -> float:
        return float(edges.cells[column][edges.cells[column] != ""].isin(ids).mean())

    others, worst = [name for name in edges.columns if name not in ends], min(map(listed, ends))
    rivals = [
        name
        for name in others[:MOST_UNNAMED_DETAILS]
        if listed(name) >= max(worst, 0.5)
        and (values := present(edges.cells[name]))
        and (not NUMBER.fullmatch(values[0]) or (worst < 0.5 and len(values) > 2))
    ]
    if rivals or len(others) > MOST_UNNAMED_DETAILS:
        raise DataError(
            f"It is unclear which columns of {edges.file} are an edge's two ends. Head them source "
            "and target, or name them (--source, --target). An adjacency matrix or list must "
            "first become one row per edge."
        )


def class_candidates(nodes: Table, taken: set[str | None]) -> list[str]:
    """A column named like a class, or else all that look like one, words before numbers."""
    free = [name for name in nodes.columns if name not in taken]
    for name in nodes.known("label"):
        vague = key(name) in ("label", "y")  # Gephi's display name; a coordinate
        if name in free and (not vague or _could_be_class(nodes.cells[name])):
            return [name]
    if (
        (not nodes.has_header or len(free) > 100)
        and free
        and _could_be_class(nodes.cells[free[-1]])
    ):
        return free[-1:]  # LINQS's layout
    possible = [name for name in free if _could_be_class(nodes.cells[name])]
    return [name for name in possible if guess_kind(nodes.cells[name]) == "category"] or possible


def _guess_features(
    nodes: Table, taken: set[str | None], node_id: str, label: str | None
) -> dict[str, Kind]:
    gephi = {"id", "label"} <= {key(name) for name in nodes.columns} and key(label or "") != "label"
    guessed: dict[str, Kind] = {}
    for name in nodes.columns:
        cells = nodes.cells[name]
        if name in taken or _IDENTIFIER.search(name) or (gephi and key(name) in _DRAWING):
            continue
        kind, distinct = guess_kind(cells), cells.nunique()
        if kind is None and len(nodes.columns) > 100 and all(map(NUMBER.fullmatch, present(cells))):
            kind = "number"  # an unused word keeps its place in a bag of words
        if distinct == len(cells) and (
            _is_row_counter(cells) or cells.equals(nodes.cells[node_id])
        ):
            continue
        if kind and not (label and distinct > 1 and _follows_from(cells, nodes.cells[label])):
            guessed[name] = kind
    return guessed


def resolve(edges: Table, nodes: Table, chosen: Columns) -> Columns:
    """`chosen` with exact column names, and guesses where it is silent. The class may stay None."""
    source, target = edge_ends(edges, chosen)

    def given(name: str | None) -> str | None:
        return nodes.find(name) if name else name

    node_id, label, name, split = map(given, (chosen.id, chosen.label, chosen.name, chosen.split))
    if not node_id:
        linked = set(edges.cells[source]) | set(edges.cells[target])
        first = [c for c in nodes.columns[:20] if c != "column 1" or not nodes.has_header]
        options = nodes.known("id")[:1] or [*first, *nodes.columns[:1]]
        node_id = max(options, key=lambda c: len(linked.intersection(nodes.cells[c])))
    if split is None:
        worded = (
            c for c in nodes.known("split") if "train" in " ".join(nodes.cells[c].unique()).lower()
        )
        split = next(worded, "")
    taken = {node_id, split, name, *mask_columns(nodes)}
    if not label and len(candidates := class_candidates(nodes, taken)) == 1:
        label = candidates[0]
    if name is None:
        name = next((c for c in nodes.known("name") if c not in (node_id, label)), "")

    features: dict[str, Kind] = {}
    if chosen.features is None:
        features = _guess_features(nodes, taken | {label}, node_id, label)
    for wanted, kind in (chosen.features or {}).items():
        column = nodes.find(wanted)
        if column in (label, node_id, split):
            raise DataError(
                f"{column} is the class, the id or the split, so it cannot be a feature."
            )
        features[column] = kind or guess_kind(nodes.cells[column]) or "category"
    return Columns(source, target, node_id, name, label, split, features)
