"""Charts about nodes: one node's heads and classes, and all nodes' degrees and embeddings."""

import numpy as np
import pandas as pd

from supergat.analysis import structure
from supergat.analysis.neighbourhood import Neighbourhood
from supergat.analysis.node_details import head_table
from supergat.analysis.statistics import counted
from supergat.analysis.views import View
from supergat.figures import titles
from supergat.figures.marks import (
    Axis,
    Bars,
    Chart,
    Heat,
    Mark,
    Panel,
    Points,
    categories,
    largest,
    shortened,
)
from supergat.figures.notation import Verbatim
from supergat.figures.palette import NEUTRAL, arm_colour, class_colour, class_colours
from supergat.figures.scales import RATIO
from supergat.graph import Graph
from supergat.spec import Arm

MOST_NAMES = 20  # on an axis or in a legend


def heads_chart(around: Neighbourhood, magnify: bool = False) -> Chart:
    node, layer = around.focus.node, around.focus.layer
    tables = [head_table(x.layer(layer), node, [node, *around.ring]) for x in around.snapshots]
    uneven = np.max([abs(table - 1).max(axis=1) for table in tables], axis=0)
    y_title, kept = largest("Neighbour", uneven, MOST_NAMES, "most uneven")
    tables = [table.iloc[kept] for table in tables]
    names = ["itself" if j == node else around.graph.node_names[j] for j in tables[0].index]
    y, scale, panels = categories(y_title, names, reversed=True), RATIO.covering(tables), []
    for snapshot, table in zip(around.snapshots, tables, strict=True):
        x = categories("Head", table.columns)
        panels.append(Panel(x, y, [Heat(table, scale)], snapshot.arm.title))
        y = y._replace(title="", numbered=False)
    caption = "Each head's α for the neighbours in the picture. 1× is uniform."
    return Chart(panels, caption, titles.of_node(around, "heads at", "each head")).magnified(
        magnify
    )


def probability_chart(view: View, table: pd.DataFrame, node: int) -> Chart:
    """From `node_details.probability_table`."""
    graph, arms = view.run.graph, list(dict.fromkeys((view.left, view.right)))
    true = np.arange(len(table)) == graph.labels[node]
    x_title = "Class; ✓ is the true one" if true.any() else "Class"
    x_title, kept = largest(x_title, table.max(axis=1) + true, MOST_NAMES // 2, "shown")
    names = [f"✓ {table.index[k]}" if true[k] else table.index[k] for k in kept]
    width = 0.8 / len(arms)
    marks: list[Mark] = []
    for place, arm in enumerate(arms):
        at = np.arange(len(kept)) + width * (place + 0.5) - 0.4
        marks.append(Bars(arm.title, arm_colour(arm), at, table[arm.name].iloc[kept], 0.9 * width))
    y = Axis("Probability", percent=True, least=(0, 1))
    return Chart(
        [Panel(categories(x_title, names, 14), y, marks)],
        "Each model's class probabilities for this node.",
        titles.of_pair(
            view, f"prediction for node {shortened(graph.node_names[node])}", [view.seed]
        ),
    ).magnified(view.magnify)


def embedding_chart(view: View, arm: Arm, table: pd.DataFrame, method: str, node: int) -> Chart:
    """A click on a point reports its node."""
    graph, colours = view.run.graph, class_colours(table["label"])
    others = f"Smaller classes ({table['label'].nunique() - len(colours)})"
    groups = table["label"].where(table["label"].isin(list(colours)), graph.num_classes)
    marks: list[Mark] = [
        Points(
            shortened(graph.class_name(label)) if label in colours else others,
            colours.get(label, NEUTRAL),
            members["x"].astype(float).round(4),
            members["y"].astype(float).round(4),
            size=6 if len(table) > 300 else 12,
            tips=[Verbatim(graph.node_names[member]) for member in members.index],
            picks=members.index.tolist(),
        )
        for label, members in table.groupby(groups)
    ]
    if node in table.index:
        here = table.loc[[node]]
        marks.append(Points("This node", "#e0282e", here["x"], here["y"], size=20, symbol="star"))
    x, y = (Axis(f"{method} {number}", numbered=False) for number in (1, 2))
    return Chart(
        [Panel(x, y, marks)],
        f"The last hidden layer of {len(table):,} of {graph.num_nodes:,} nodes.",
        titles.title(graph.title, "map of the nodes", arm.title, titles.seeds([view.seed])),
    )


def structure_chart(graph: Graph) -> Chart:
    degrees, classes = structure.degree_counts(graph), structure.class_counts(graph)
    linked, facts = degrees[degrees["degree"] > 0], structure.facts(graph)
    dots = Points("", NEUTRAL, linked["degree"], linked["nodes"], size=8)
    x_title, kept = largest("Class", classes["nodes"], MOST_NAMES)
    classes = classes.iloc[kept]
    bars = Bars("", [class_colour(k) for k in kept], range(len(kept)), classes["nodes"])
    degree, nodes = (Axis(title, log=True, least=(1, 10)) for title in ("Degree", "Nodes"))
    left_out = f"Isolated nodes: {facts['isolated']:,}; unlabelled: {facts['unlabelled']:,}."
    return Chart(
        [
            Panel(degree, nodes, [dots], "Degree distribution"),
            Panel(categories(x_title, classes["class"]), Axis("Nodes"), [bars], "Class balance"),
        ],
        f"{graph.source} {graph.split_note}. {left_out} {graph.credit}",
        titles.title(graph.title, "degrees and classes", counted(graph.num_nodes, "node")),
    )
