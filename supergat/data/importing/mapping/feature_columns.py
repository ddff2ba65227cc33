"""Which columns of the node table are features, and of what kind."""

from supergat.core.errors import DataError
from supergat.data.importing.cells import NUMBER, loosely
from supergat.data.importing.choices import Columns, FeatureKind, Log, examples
from supergat.data.importing.mapping.giveaways import gives_away
from supergat.data.importing.mapping.given_split import mask_columns
from supergat.data.importing.mapping.labels import Labels
from supergat.data.importing.mapping.lists import holds_lists
from supergat.data.importing.mapping.profile import (
    MOST_CATEGORIES,
    REPEATING,
    WIDE,
    drawing_columns,
    is_identifier,
)
from supergat.data.importing.mapping.roles import Roles
from supergat.data.importing.table import Table, key, pick

# Figures with separators count too, so that they are reported and not quietly dropped.
_FIGURE = rf"{NUMBER.pattern}|[-+(]?[^\pL\pN_]?\d[\d.,' \x{{202f}}]*[%)€]?"
_WORDS_OF_A_TEXT = 5  # on average, at least


def _feature_kind(nodes: Table, name: str) -> FeatureKind | None:
    """Return how to encode a column, or None if it is constant or as varied as names are."""
    if name in nodes.list_columns:
        return "list"
    cells = nodes.cells(name)
    if len(cells.present) < 2:
        is_unused_word = len(nodes.columns) > WIDE and cells.numbers is not None
        return "number" if is_unused_word else None  # it keeps its place in a bag of words
    if holds_lists(nodes, name):
        return "list"
    is_number = cells.numbers is not None or cells.match(_FIGURE).mean() > 0.5
    if is_number and cells.dtype != "category":
        return "number"
    values = cells.present[:5000].to_pylist()
    if len(set(map(loosely, values))) <= min(MOST_CATEGORIES, REPEATING * len(nodes)):
        return "category"
    words = sum(len(value.split()) for value in values)
    if words >= _WORDS_OF_A_TEXT * len(values):
        return "text"
    return None


def _propose(
    nodes: Table, names: list[str], roles: Roles, labels: Labels, chosen: Columns
) -> tuple[dict[str, FeatureKind | None], list[str]]:
    """Return a kind for each column that makes a feature, and those that give the answer."""
    drawing = set() if key(roles.label) == "label" else drawing_columns(nodes)
    ids = nodes.cells(roles.id).distinct
    kinds: dict[str, FeatureKind | None] = {}
    leaks = []
    for name in names:
        if name in drawing or is_identifier(nodes, name):
            continue
        if name not in nodes.list_columns:
            cells = nodes.cells(name)
            if name not in chosen.feature_changes and gives_away(cells, labels):
                leaks.append(name)
                continue
            if cells.counts_rows or cells.distinct == ids:
                continue
        kinds[name] = _feature_kind(nodes, name)
    return kinds, leaks


def choose_features(
    nodes: Table, roles: Roles, labels: Labels, chosen: Columns, log: Log
) -> dict[str, FeatureKind]:
    """Return the feature columns with their kinds: those that the user listed, or all that fit."""
    never_features = (roles.id, roles.label, roles.split)
    free = [name for name in nodes.columns if name not in never_features]
    in_use = (roles.name, *mask_columns(nodes).values())
    kinds: dict[str, FeatureKind | None] = dict.fromkeys(free)
    leaks: list[str] = []
    if chosen.features is None:
        spare = [name for name in free if name not in in_use]
        proposed, leaks = _propose(nodes, spare, roles, labels, chosen)
        kinds.update(proposed)
    for wanted, kind in (chosen.features or {}).items():
        name = pick("features", wanted, nodes.file, nodes.columns)
        if name not in kinds:
            role = f"the {labels.word}, the id or the split"
            raise DataError(f"{name} is {role}, so it cannot be a feature.")
        kinds[name] = kind or _feature_kind(nodes, name) or "category"
    kinds = {name: chosen.feature_changes.get(name, kind) for name, kind in kinds.items()}
    log.features = kinds
    if leaks:
        log.note(f"Not features, because they give away the {labels.word}: {examples(leaks, 8)}.")
    accounted_for = {*in_use, *leaks}
    unused = [name for name in kinds if not kinds[name] and name not in accounted_for]
    if unused:
        log.note(f"{len(unused):,} node column(s) are not used: {examples(unused, 8)}.")
    return {name: kind for name, kind in kinds.items() if kind}
