"""The charts of whether attention or pooling is an explanation: stable, and true to what counts."""

import numpy as np

from supergat.analysis.attention.agreement import MOST_NEIGHBOURS, MOST_NODES
from supergat.analysis.views import View, passes
from supergat.core.words import sentences
from supergat.present import titles
from supergat.present.charts.axes import across, aside, categories
from supergat.present.charts.elements import Axis, Chart, Element, Panel, Points, reference
from supergat.present.findings import explanation, pooling
from supergat.present.findings.tables import Tables, seeds_of

CORRELATION = Axis("Rank correlation", least=(0, 1), within=(-1, 1))


def _panel(tables: Tables, columns: dict[str, str], x_title: str, y: Axis, chance: float) -> Panel:
    """Draw, for each model and column, a small point for each row and a large one for the mean.

    `columns` gives each column's name on the axis.
    """
    elements: list[Element] = []
    for place, (model, table) in enumerate(tables.items()):
        values = table[list(columns)]
        rows = values.dropna()
        if rows.empty:
            continue
        at = np.arange(len(columns)) + aside(place, len(tables), 0.3)
        beside = np.tile(at + 0.06, len(rows))
        elements.append(Points(model.title, model.colour, at, values.mean(), size=14))
        each_row = rows.to_numpy().ravel()
        elements.append(Points("", model.colour, beside, each_row, size=6, opacity=0.45))
    elements.append(reference("Chance", across(len(columns)), [chance, chance]))
    return Panel(categories(x_title, columns.values()), y, elements)


def _seeds(view: View, tables: Tables) -> list[int]:
    return [seed for model in tables for seed in seeds_of(view, model)]


def attention_stability(view: View) -> Chart:
    """Draw how well two seeds agree on α, before and after accounting for degree."""
    tables, why_not = explanation.stability_tables(view)
    columns = {"raw": "As learned", "without_degree": "Degree accounted for"}
    caption = (
        "A small point is a pair of seeds, on all edges and the mean of heads; a large one is "
        "their mean. To account for degree, α is divided by the curve in the source's degree that "
        "fits it best within neighbourhoods."
    )
    return Chart(
        [_panel(tables, columns, "α over uniform, between two seeds", CORRELATION, chance=0)],
        sentences(caption, why_not),
        titles.of_attention(view, "agreement between seeds", _seeds(view, tables), "mean of heads"),
    )


def attention_agreement(view: View) -> Chart:
    """Draw how well α agrees with each neighbour's effect, and with the edges that should count."""
    tables, why_not = explanation.agreement_tables(view)
    panels = []
    captions = ["A small point is a seed, and a large one the mean."]
    if any(table["nodes"].any() for table in tables.values()):
        columns = {"correlation": "α against effect"}
        panels.append(_panel(tables, columns, "", CORRELATION, chance=0))
        captions.append(
            "A neighbour's effect is how far a node's prediction moves when its α is set "
            f"to 0 in every layer, for up to {MOST_NEIGHBOURS} neighbours of up to {MOST_NODES} "
            "random nodes. A larger α moves more by itself, so expect some agreement."
        )
    if any(table["auc"].notna().any() for table in tables.values()):
        y = Axis("AUC", least=(0.5, 1), within=(0, 1))
        panels.append(_panel(tables, {"auc": "α against marked edges"}, "", y, chance=0.5))
        which = "those from an expert" if view.run.truth is None else "those of your mask"
        captions.append(f"The marked edges are {which}.")
    title = titles.of_attention(view, "attention as an explanation", _seeds(view, tables))
    return Chart(panels, sentences(*captions, why_not), title)


def _pooling_title(view: View, subject: str, tables: Tables, seeds: list[int]) -> str:
    step = titles.pooling_step(view)
    return titles.of_models(view.run, list(tables), subject, step, passes(tables, seeds))


def pooling_stability(view: View) -> Chart:
    """Draw how well two seeds agree on which nodes of a graph count."""
    tables, why_not = pooling.stability_tables(view)
    nodes = f"{view.run.graph.graphs.node_word}s"
    columns = {"raw": f"All {nodes}"}
    if view.run.graph.marks is not None:
        columns["unmarked"] = f"Unmarked {nodes}"
    return Chart(
        [_panel(tables, columns, "Pooling scores, between two seeds", CORRELATION, chance=0)],
        sentences("A small point is a pair of seeds, and a large one their mean.", why_not),
        _pooling_title(view, "agreement of pooling between seeds", tables, _seeds(view, tables)),
    )


def pooling_agreement(view: View) -> Chart:
    """Draw how well the pooling scores find the marks."""
    tables, why_not = pooling.marks_tables(view)
    node = view.run.graph.graphs.node_word
    y = Axis("AUC", least=(0, 1), within=(0, 1))
    seeds = [seed for model in tables for seed in view.run.shared_seeds(model)]
    caption = (
        f"A small point is a seed, and a large one the mean. At 1, every marked {node} of a "
        f"{pooling.judged(view)} scores above every other."
    )
    return Chart(
        [_panel(tables, {"auc": "Pooling scores"}, "", y, chance=0.5)],
        sentences(caption, why_not),
        _pooling_title(view, "pooling against the marks", tables, seeds),
    )
