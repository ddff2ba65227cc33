"""What does attention follow? A headline for each chart of where α goes across the whole graph."""

import numpy as np
import pandas as pd

from supergat.analysis.attention import profiles
from supergat.analysis.statistics import Finding
from supergat.analysis.structure import class_counts
from supergat.analysis.views import View
from supergat.core.graph import Graph
from supergat.core.words import clipped, percent, signed
from supergat.present.findings.attention import (
    SAME_CLASS,
    attention_or_head,
    is_flat,
    leaning_of,
    model_or_head,
)
from supergat.present.findings.tables import (
    profile_tables,
    require_attention,
    require_classes,
    sample_words,
)

MOST_CLASSES = 20  # on an axis
LEVEL = 1.1  # means are level if the highest is less than this times the lowest
TURN = 0.25  # a curve turns where it goes back by this share of its whole range
EVEN_ENTROPY = 0.02  # attention is nearly even if its entropy is less than this below uniform


def _whose(view: View) -> str:
    return f"In layer {view.layer}, {attention_or_head(view.models[-1], view.head)}"


def _climb(heights: np.ndarray) -> float:
    """Return the most by which a curve rises above any earlier point."""
    return float((heights - np.minimum.accumulate(heights)).max())


def curve_shape(ratios: np.ndarray) -> tuple[str, list[int]]:
    """Name the shape of a curve of α by degree, and return the places that show that shape."""
    heights = np.log(np.maximum(ratios, 1e-9))  # as its axis has them
    lowest = int(heights.argmin())
    highest = int(heights.argmax())
    extremes = sorted({lowest, highest})
    if ratios[highest] < LEVEL * ratios[lowest]:
        return "hardly changes", extremes
    turn = TURN * np.ptp(heights)
    if _climb(-heights) < turn:
        return "rises", extremes
    if _climb(heights) < turn:
        return "falls", extremes
    last = len(heights) - 1
    if _climb(heights[: lowest + 1]) < turn and _climb(-heights[lowest:]) < turn:
        return "falls and then rises", [0, lowest, last]
    if _climb(-heights[: highest + 1]) < turn and _climb(heights[highest:]) < turn:
        return "rises and then falls", [0, highest, last]
    return "goes up and down", extremes


def by_degree(view: View) -> Finding:
    """Say how the right model's attention goes with a neighbour's degree, band by band."""
    table = profile_tables(view, profiles.by_source_degree)[view.models[-1]]
    shape, places = curve_shape(table["mean"].to_numpy())
    first, *others = table.iloc[places].itertuples()
    points = [f"{first.mean:.2f}× an even share at degree {first.x}"]
    points += [f"{row.mean:.2f}× at {row.x}" for row in others]
    figures = []
    for model in reversed(view.models):
        leaning = leaning_of(view, model)
        spread = f"{leaning.low:.2f}× to {leaning.high:.2f}×"
        figures.append(f"{model.title} {spread}, {signed(leaning.correlation)}")
    return Finding(
        f"{_whose(view)} {shape} with a neighbour's degree: {', '.join(points)}.",
        "α over uniform from the 5th to the 95th percentile, and its rank correlation with the "
        f"source's degree, over {sample_words(view)}: {'; '.join(figures)}.",
    )


def on_own_class(view: View) -> Finding:
    """Say whether neighbours of a node's own class get more than an even share."""
    require_classes(view)
    tables = profile_tables(view, profiles.same_class_share)
    table = tables[view.models[-1]]
    lead = profiles.overall(table)
    if abs(lead) < SAME_CLASS:
        manner = "hardly leans to or from"
    else:
        manner = "leans to" if lead > 0 else "leans away from"
    shares = "; ".join(
        f"{model.title} {percent(profiles.overall(rows, 'share'))}"
        for model, rows in reversed(tables.items())
    )
    return Finding(
        f"{_whose(view)} {manner} neighbours of a node's own class: they get "
        f"{percent(profiles.overall(table, 'share'))} of it, and even shares would give them "
        f"{percent(profiles.overall(table, 'uniform'))}.",
        f"Their share among labelled neighbours, over {sample_words(view)}: {shares}.",
    )


def drawn_classes(graph: Graph) -> np.ndarray:
    """Return the labels of the largest classes, in order."""
    sizes = class_counts(graph)["nodes"].to_numpy()
    return np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])


def _cell_words(graph: Graph, cell: int) -> str:
    target, source = (graph.class_names[label] for label in divmod(cell, graph.num_classes))
    return f"“{clipped(target, 24)}” attends to “{clipped(source, 24)}”"


def between_classes(view: View) -> Finding:
    """Say between which classes the right model's attention is strongest and weakest."""
    require_classes(view)
    graph = view.run.graph
    labels = drawn_classes(graph)
    cells = np.add.outer(labels * graph.num_classes, labels).ravel()
    means = {
        model: table[table["x"].isin(cells)].set_index("x")["mean"]
        for model, table in profile_tables(view, profiles.class_to_class).items()
    }
    shown = means[view.models[-1]]
    if shown.empty:
        return Finding("No edge joins two of the largest classes.")
    if is_flat(shown.min(), shown.max()):
        plain = f"hardly depends on class: {shown.min():.2f}× to {shown.max():.2f}× an even share"
    else:
        plain = (
            f"is strongest where {_cell_words(graph, shown.idxmax())} ({shown.max():.2f}× an even "
            f"share), and weakest where {_cell_words(graph, shown.idxmin())} ({shown.min():.2f}×)"
        )
    ranges = "; ".join(
        f"{model.title} {by_cell.min():.2f}× to {by_cell.max():.2f}×"
        for model, by_cell in reversed(means.items())
    )
    detail = f"The weakest and the strongest cell, over {sample_words(view)}: {ranges}."
    return Finding(f"{_whose(view)} {plain}.", detail)


def _deficit_words(table: pd.DataFrame) -> str:
    deficit = profiles.overall(table)
    return "under 0.1%" if deficit < 0.001 else percent(deficit)


def concentration(view: View) -> Finding:
    """Say how far the entropy of a node's attention lies below that of even shares."""
    tables = profile_tables(view, profiles.entropy_deficit)
    subject = view.models[-1]
    table = tables[subject]
    peak = table.loc[table["mean"].idxmax()]
    manner = "almost evenly" if peak["mean"] < EVEN_ENTROPY else "unevenly"
    plain = (
        f"In layer {view.layer}, {model_or_head(subject, view.head)} spreads a node's attention "
        f"{manner}: its entropy is {_deficit_words(table)} below that of even shares"
    )
    if len(table) > 1 and peak["mean"] >= 0.001:
        plain += f", and at most {percent(peak['mean'])}, at degree {peak['x']}"
    means = "; ".join(
        f"{model.title} {_deficit_words(rows)}" for model, rows in reversed(tables.items())
    )
    detail = f"Mean over nodes and {sample_words(view)}: {means}."
    return Finding(f"{plain}.", detail)


def _how_many_are_flat(flat: int, heads: int, title: str) -> str:
    """Count the flat heads, to open a sentence."""
    if heads == 1:
        return f"{title}'s one head is nearly flat" if flat else f"{title} has one head"
    if flat == heads:
        return f"All {heads} of {title}'s heads are nearly flat"
    verb = "are" if flat > 1 else "is"
    return f"{flat or 'None'} of {title}'s {heads} heads {verb} nearly flat"


def by_head(view: View) -> Finding:
    """Say how many of the right model's heads are flat, and how far the liveliest one varies."""
    require_attention(view)
    model = view.models[-1]
    layer = view.snapshot(model).layer(view.layer)
    spreads = [profiles.spread(layer, head) for head in range(1, layer.heads + 1)]
    flat = sum(is_flat(low, high) for low, high in spreads)
    widest = int(np.ptp(spreads, axis=1).argmax())
    low, high = spreads[widest]
    varies = f"Head {widest + 1} varies most," if layer.heads > 1 else "Its α runs"
    plain = (
        f"{_how_many_are_flat(flat, layer.heads, model.title)}. {varies} from {low:.2f}× to "
        f"{high:.2f}× an even share."
    )
    detail = f"Layer {view.layer}, {view.passes([view.seed])}, from the 5th to the 95th percentile."
    agreement = profiles.head_agreement(layer)
    if not np.isnan(agreement):
        manner = "mostly agree" if agreement > 0.5 else "favour different neighbours"
        detail += f" The heads {manner}: two heads' α correlate by {signed(agreement)} on average."
    return Finding(plain, detail)
