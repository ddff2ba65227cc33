"""Attention over the whole graph."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from supergat.figures.canvas import PERCENT, Canvas, named_ticks, plain, reach_of
from supergat.figures.palette import arm_colour, translucent
from supergat.figures.training import dashes
from supergat.spec import Arm

QUANTITIES = {"e": "Score e", "alpha": "α over uniform", "phi": "Edge probability φ"}
Tables = dict[Arm, pd.DataFrame]


def phi_title(arm: Arm) -> str:
    return arm.title + " (fitted probe)" * arm.has_probe


def box_figure(table: pd.DataFrame, quantity: str = "e", layer: int = 1) -> go.Figure:
    """The paper's Figure 2, from `analysis.pairs.box_table`."""
    canvas = Canvas()
    ticks = named_ticks(table["group"])
    canvas.panel("Node pairs", f"{QUANTITIES[quantity]}, layer {layer}", x=ticks)
    for place, box in enumerate(table.itertuples()):
        colour = arm_colour(box.arm)
        name = phi_title(box.arm) if quantity == "phi" else box.arm.title
        ends = {"lowerfence": [box.low], "upperfence": [box.high], "mean": [box.mean]}
        canvas.add(
            "box",
            name,
            x=[place],
            q1=[box.q1],
            median=[box.median],
            q3=[box.q3],
            width=0.55,
            line={"color": colour, "width": 2.5},
            fillcolor=translucent(colour, 0.45 if box.group == "Edges" else 0.1),
            **ends,
        )
        at = [place] * len(box.outliers)
        canvas.points(name, translucent(colour, 0.45), at, box.outliers, size=5, hoverinfo="y+name")
    return canvas.figure()


def roc_figure(tables: Tables) -> go.Figure:
    canvas = Canvas()
    canvas.panel("Non-edges taken for edges", "Edges found", x=PERCENT, y=PERCENT)
    for arm, table in tables.items():
        name = f"{phi_title(arm)}, AUC {table['auc'].mean():.3f}"
        dash = dashes(list(tables))[arm]
        canvas.line(name, arm_colour(arm), table["x"], table["mean"], table["sd"], dash)
    canvas.reference("Chance", [0, 1], [0, 1])
    return canvas.figure()


def by_degree_figure(tables: Tables, y_title: str) -> go.Figure:
    """A profile whose zero is uniform attention."""
    canvas, bands = Canvas(), next(iter(tables.values()))["x"]
    canvas.panel("Degree", y_title, x=named_ticks(bands), y={"tickformat": ".3~%"})
    for arm, table in tables.items():
        dash = dashes(list(tables))[arm]
        canvas.line(arm.title, arm_colour(arm), table.index, table["mean"], table["sd"], dash)
    canvas.reference("Uniform attention", [0, len(bands) - 1], [0, 0])
    return canvas.figure()


def class_figure(tables: Tables, classes: Sequence[str]) -> go.Figure:
    canvas, count = Canvas(len(tables), gap=0.03), len(classes)
    reach = reach_of((table["mean"] for table in tables.values()), 1)
    for place, (arm, table) in enumerate(tables.items()):
        rows = named_ticks(classes) | {"autorange": "reversed", "showticklabels": place == 0}
        y_title = "" if place else "Class of the target i"
        canvas.panel("Class of the source j", y_title, plain(arm.title), named_ticks(classes), rows)
        cells = table.set_index("x").reindex(range(count**2))
        mean, sd = (cells[column].to_numpy().reshape(count, count) for column in ("mean", "sd"))
        legend = "α over uniform" if place == len(tables) - 1 else ""
        hover = "%{z:.4f} ± %{customdata:.4f}<extra></extra>"
        canvas.heat(mean, 1, reach, legend, customdata=sd.tolist(), hovertemplate=hover)
    return canvas.figure()


def gain_figure(tables: dict[str, pd.DataFrame], left: Arm, right: Arm) -> go.Figure:
    """`tables` maps an axis title to a result of `accuracy_gain`."""
    canvas = Canvas(len(tables))
    for title, table in tables.items():
        canvas.panel(title, "Test accuracy gain (points)", x=named_ticks(table["x"]))
        canvas.points(
            f"{right.title} minus {left.title}, with 95% interval",
            arm_colour(right),
            np.arange(len(table)),
            100 * table["mean"],
            100 * (table["high"] - table["mean"]),
            text=[f"{nodes} test nodes" for nodes in table["nodes"]],
            hoverinfo="y+text",
        )
        canvas.reference("No difference", [-0.5, len(table) - 0.5], [0, 0])
    return canvas.figure()
