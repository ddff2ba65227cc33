"""Charts about nodes: one node's heads and classes, and all nodes' degrees and embeddings."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from supergat.figures.canvas import PERCENT, Canvas, named_ticks, plain, reach_of, shortened
from supergat.figures.palette import NEUTRAL, arm_colour, class_colour
from supergat.graph import Graph
from supergat.spec import Arm


def heads_figure(tables: dict[Arm, pd.DataFrame], graph: Graph, node: int) -> go.Figure:
    canvas, reach = Canvas(len(tables), gap=0.03), reach_of(tables.values(), 1)
    for place, (arm, table) in enumerate(tables.items()):
        names = ["itself" if j == node else graph.node_names[j] for j in table.index]
        rows = named_ticks(names) | {"autorange": "reversed", "showticklabels": place == 0}
        y_title = "" if place else "Neighbour"
        canvas.panel("Head", y_title, plain(arm.title), named_ticks(table.columns), rows)
        canvas.heat(table, 1, reach, "α over uniform" if place == len(tables) - 1 else "")
    return canvas.figure()


def probability_figure(table: pd.DataFrame, arms: list[Arm], true_label: int) -> go.Figure:
    canvas, width = Canvas(), 0.8 / len(arms)
    names = [f"✓ {name}" if k == true_label else name for k, name in enumerate(table.index)]
    x_title = "Class (✓ is the true one)" if true_label >= 0 else "Class"
    canvas.panel(x_title, "Probability", x=named_ticks(names, 14), y=PERCENT)
    for place, arm in enumerate(arms):
        at = np.arange(len(table)) + width * (place + 0.5) - 0.4
        canvas.bars(arm.title, arm_colour(arm), at, table[arm.name], 0.9 * width)
    return canvas.figure()


def embedding_figure(
    table: pd.DataFrame, graph: Graph, method: str, node: int | None = None
) -> go.Figure:
    """Each point's customdata is its node, for clicks."""
    canvas, hidden = Canvas(), {"showticklabels": False, "showgrid": False}
    canvas.panel(f"{method} 1", f"{method} 2", x=hidden, y=hidden)
    for label, members in table.groupby("label"):
        canvas.points(
            shortened(graph.class_name(label), 24),
            class_colour(label),
            members["x"].astype(float).round(4),
            members["y"].astype(float).round(4),
            size=6 if len(table) > 300 else 12,
            customdata=members.index.tolist(),
            text=[plain(graph.node_names[member]) for member in members.index],
            hoverinfo="text+name",
        )
    if node in table.index:
        here = table.loc[[node]]
        canvas.points("This node", "#e0282e", here["x"], here["y"], size=20, symbol="star")
    canvas.layout["legend"] = {"itemsizing": "constant"}
    return canvas.figure()


def structure_figure(degrees: pd.DataFrame, classes: pd.DataFrame) -> go.Figure:
    canvas, linked = Canvas(2), degrees[degrees["degree"] > 0]
    logarithmic = {"type": "log", "dtick": 1 if len(linked) > 15 else None}
    canvas.panel("Degree", "Nodes", "Degree distribution", logarithmic, logarithmic)
    canvas.points("", NEUTRAL, linked["degree"], linked["nodes"], size=8)
    canvas.panel("Class", "Nodes", "Class balance", named_ticks(classes["class"]))
    canvas.bars("", [class_colour(k) for k in classes.index], classes.index, classes["nodes"])
    return canvas.figure()
