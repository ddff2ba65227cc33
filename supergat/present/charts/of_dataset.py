"""A graph's degrees and classes, or a collection's sizes and classes."""

import numpy as np

from supergat.analysis import structure
from supergat.core.graph import Graph
from supergat.core.split import UNUSED
from supergat.core.words import counted, sentences
from supergat.present import titles
from supergat.present.charts.axes import categories, largest
from supergat.present.charts.elements import Axis, Bars, Chart, Panel, Points
from supergat.present.palette import NEUTRAL, class_colours

MOST_NAMES = 20  # on an axis


def _count_title(graph: Graph) -> str:
    return f"{graph.task.unit.capitalize()}s"


def _class_balance(graph: Graph) -> Panel:
    """Draw the size of each class, or of the largest ones."""
    classes = structure.class_counts(graph)
    x_title, kept = largest("Class", classes["nodes"], MOST_NAMES)
    classes = classes.iloc[kept]
    colours = class_colours(graph.labels)
    fills = [colours.get(label, NEUTRAL) for label in kept]
    bars = Bars("", fills, range(len(kept)), classes["nodes"])
    x = categories(x_title, classes["class"])
    return Panel(x, Axis(_count_title(graph)), [bars], "Class balance")


def _beside_classes(graph: Graph, shape: Panel, subject: str, omissions: str) -> Chart:
    """Put a panel on a dataset's shape beside its classes, over its source and its split."""
    size = counted(len(graph.task.labels), graph.task.unit)
    return Chart(
        [shape, _class_balance(graph)],
        sentences(graph.source, f"{graph.split_note}.", omissions, graph.credit),
        titles.title(graph.title, f"{subject} and classes", size),
    )


def degrees_and_classes(graph: Graph) -> Chart:
    """Draw one graph's degree distribution and its classes."""
    counts = structure.degree_counts(graph)
    counts = counts[counts["degree"] > 0]  # a log axis has no zero
    dots = Points("", NEUTRAL, counts["degree"], counts["nodes"], size=8)
    x = Axis("Degree", log=True, least=(1, 10))
    y = Axis("Nodes", log=True, least=(1, 10))
    facts = structure.facts(graph)
    omissions = f"Isolated nodes: {facts['isolated']:,}; unlabelled: {facts['unlabelled']:,}."
    return _beside_classes(graph, Panel(x, y, [dots], "Degree distribution"), "degrees", omissions)


def sizes_and_classes(graph: Graph) -> Chart:
    """Draw the sizes of a collection's graphs and their classes."""
    graphs = graph.graphs
    sizes, counts = np.unique(graphs.sizes, return_counts=True)
    dots = Points("", NEUTRAL, sizes, counts, size=8)
    x = Axis(f"{graphs.node_word.capitalize()}s in a {graphs.unit}")
    y = Axis(_count_title(graph), least=(0, 5))
    unused = len(graph.task.examples_in(UNUSED))
    omissions = f"In no part of it: {counted(unused, graphs.unit)}." if unused else ""
    return _beside_classes(graph, Panel(x, y, [dots], "Sizes"), "sizes", omissions)
