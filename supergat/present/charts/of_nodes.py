"""A graph's degrees and classes, or a collection's sizes and classes."""

import numpy as np

from supergat.analysis import structure
from supergat.core.graph import Graph
from supergat.core.task import UNUSED
from supergat.core.words import counted
from supergat.present import titles
from supergat.present.charts.marks import Axis, Bars, Chart, Panel, Points, categories, largest
from supergat.present.palette import NEUTRAL, class_colours

MOST_NAMES = 20  # on an axis


def structure_chart(graph: Graph) -> Chart:
    classes, facts, unit = structure.class_counts(graph), structure.facts(graph), graph.task.unit
    x_title, kept = largest("Class", classes["nodes"], MOST_NAMES)
    classes = classes.iloc[kept]
    colours = class_colours(graph.labels)
    bars = Bars("", [colours.get(k, NEUTRAL) for k in kept], range(len(kept)), classes["nodes"])
    count = Axis(f"{unit.capitalize()}s")
    if graphs := graph.collection:
        dots = Points("", NEUTRAL, *np.unique(graphs.sizes, return_counts=True), size=8)
        size = Axis(f"{graphs.node_word.capitalize()}s in a {unit}")
        shape, subject = Panel(size, count._replace(least=(0, 5)), [dots], "Sizes"), "sizes"
        unused = len(graph.task.examples_in(UNUSED))
        left_out = f"In no part of it: {counted(unused, unit)}." if unused else ""
    else:
        linked = structure.degree_counts(graph).loc[lambda counts: counts["degree"] > 0]
        dots = Points("", NEUTRAL, linked["degree"], linked["nodes"], size=8)
        degree, nodes = (Axis(title, log=True, least=(1, 10)) for title in ("Degree", "Nodes"))
        shape, subject = Panel(degree, nodes, [dots], "Degree distribution"), "degrees"
        left_out = f"Isolated nodes: {facts['isolated']:,}; unlabelled: {facts['unlabelled']:,}."
    return Chart(
        [shape, Panel(categories(x_title, classes["class"]), count, [bars], "Class balance")],
        " ".join(filter(None, (graph.source, f"{graph.split_note}.", left_out, graph.credit))),
        titles.title(graph.title, f"{subject} and classes", counted(len(graph.task.labels), unit)),
    )
