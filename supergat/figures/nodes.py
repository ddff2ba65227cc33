"""Charts about nodes: one node's heads and classes, and all nodes' degrees and embeddings."""

import numpy as np
import pandas as pd

from supergat.analysis import structure
from supergat.analysis.neighbourhood import Neighbourhood
from supergat.analysis.node_details import head_table
from supergat.figures.marks import (
    Axis,
    Bars,
    Chart,
    Heat,
    Mark,
    Panel,
    Points,
    categories,
    shortened,
)
from supergat.figures.palette import NEUTRAL, arm_colour, class_colour
from supergat.figures.scales import Scale, reach_of
from supergat.graph import Graph
from supergat.spec import Arm


def heads_chart(around: Neighbourhood) -> Chart:
    node, layer = around.focus.node, around.focus.layer
    tables = [head_table(x.layer(layer), node, [node, *around.ring]) for x in around.snapshots]
    scale = Scale("α over uniform", 1, reach_of(tables, 1))
    names = ["itself" if j == node else around.graph.node_names[j] for j in tables[0].index]
    y, panels = categories("Neighbour", names, reversed=True), []
    for snapshot, table in zip(around.snapshots, tables, strict=True):
        x = categories("Head", table.columns)
        panels.append(Panel(x, y, [Heat(table, scale)], snapshot.arm.title))
        y = y._replace(title="", numbered=False)
    return Chart(panels, "Each head's α for the neighbours drawn above. 1 is uniform.")


def probability_chart(table: pd.DataFrame, arms: list[Arm], true_label: int) -> Chart:
    names = [f"✓ {name}" if k == true_label else name for k, name in enumerate(table.index)]
    x = categories("Class (✓ is the true one)" if true_label >= 0 else "Class", names, 14)
    width = 0.8 / len(arms)
    marks: list[Mark] = []
    for place, arm in enumerate(arms):
        at = np.arange(len(table)) + width * (place + 0.5) - 0.4
        marks.append(Bars(arm.title, arm_colour(arm), at, table[arm.name], 0.9 * width))
    panel = Panel(x, Axis("Probability", percent=True), marks)
    return Chart([panel], "Each model's class probabilities for this node.")


def embedding_chart(table: pd.DataFrame, graph: Graph, method: str, node: int) -> Chart:
    """A click on a point reports its node."""
    marks: list[Mark] = [
        Points(
            shortened(graph.class_name(label)),
            class_colour(label),
            members["x"].astype(float).round(4),
            members["y"].astype(float).round(4),
            size=6 if len(table) > 300 else 12,
            tips=[graph.node_names[member] for member in members.index],
            picks=members.index.tolist(),
        )
        for label, members in table.groupby("label")
    ]
    if node in table.index:
        here = table.loc[[node]]
        marks.append(Points("This node", "#e0282e", here["x"], here["y"], size=20, symbol="star"))
    x, y = (Axis(f"{method} {number}", numbered=False) for number in (1, 2))
    caption = f"The hidden layer of {len(table):,} of {graph.num_nodes:,} nodes."
    return Chart([Panel(x, y, marks)], f"{caption} Click one to open it.")


def structure_chart(graph: Graph) -> Chart:
    degrees, classes = structure.degree_counts(graph), structure.class_counts(graph)
    linked, facts = degrees[degrees["degree"] > 0], structure.facts(graph)
    dots = Points("", NEUTRAL, linked["degree"], linked["nodes"], size=8)
    bars = Bars("", [class_colour(k) for k in classes.index], classes.index, classes["nodes"])
    left_out = f"Isolated nodes: {facts['isolated']:,}; unlabelled: {facts['unlabelled']:,}."
    return Chart(
        [
            Panel(Axis("Degree", log=True), Axis("Nodes", log=True), [dots], "Degree distribution"),
            Panel(categories("Class", classes["class"]), Axis("Nodes"), [bars], "Class balance"),
        ],
        f"{graph.source} {graph.split_note}. {left_out} {graph.credit}",
    )
