"""The charts of whether attention is an explanation. `of_run.py` registers them."""

import numpy as np

from supergat.analysis.attention.agreement import MOST_NEIGHBOURS, MOST_NODES
from supergat.analysis.views import View
from supergat.present import audit, titles
from supergat.present.charts.marks import Axis, Chart, Mark, Panel, Points, categories, reference

CORRELATION = Axis("Rank correlation", least=(0, 1), within=(-1, 1))


def panel(tables: audit.Tables, columns: dict[str, str], x: str, y: Axis, chance: float) -> Panel:
    """For each model and column, a small point for each row and a large one for their mean."""
    marks: list[Mark] = []
    for place, (model, table) in enumerate(tables.items()):
        own = table[list(columns)]
        at = np.arange(len(columns)) + 0.3 * (place - (len(tables) - 1) / 2)
        if len(rows := own.dropna()):
            each = np.tile(at + 0.06, len(rows)), rows.to_numpy().ravel()
            marks.append(Points(model.title, model.colour, at, own.mean(), size=14))
            marks.append(Points("", model.colour, *each, size=6, opacity=0.45))
    marks.append(reference("Chance", [-0.5, len(columns) - 0.5], [chance, chance]))
    return Panel(categories(x, columns.values()), y, marks)


def _seeds(view: View, tables: audit.Tables) -> list[int]:
    return [seed for model in tables for seed in audit.seeds_of(view, model)]


def stability_chart(view: View) -> Chart:
    tables, why_not = audit.stability_tables(view)
    columns = {"raw": "As learned", "without_degree": "Degree accounted for"}
    return Chart(
        [panel(tables, columns, "α over uniform, between two seeds", CORRELATION, 0)],
        "A small point is a pair of seeds, on all edges and the mean of heads; a large one is "
        "their mean. To account for degree, α is divided by the curve in the source's degree that "
        f"fits it best within neighbourhoods. {why_not}".strip(),
        titles.of_attention(view, "agreement between seeds", _seeds(view, tables), "mean of heads"),
    )


def agreement_chart(view: View) -> Chart:
    tables, why_not = audit.agreement_tables(view)
    panels, caption = [], ["A small point is a seed, and a large one the mean."]
    if any(table["nodes"].any() for table in tables.values()):
        panels.append(panel(tables, {"correlation": "α against effect"}, "", CORRELATION, 0))
        caption.append(
            "A neighbour's effect is how far a node's class probabilities move when its α is set "
            f"to 0 in every layer, for up to {MOST_NEIGHBOURS} neighbours of up to {MOST_NODES} "
            "random nodes. A larger α moves more by itself, so expect some agreement."
        )
    if any(table["auc"].notna().any() for table in tables.values()):
        y = Axis("AUC", least=(0.5, 1), within=(0, 1))
        panels.append(panel(tables, {"auc": "α against marked edges"}, "", y, 0.5))
        marked = "those from an expert" if view.run.truth is None else "those of your mask"
        caption.append(f"The marked edges are {marked}.")
    title = titles.of_attention(view, "attention as an explanation", _seeds(view, tables))
    return Chart(panels, " ".join([*caption, why_not]).strip(), title)
