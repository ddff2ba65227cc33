"""A graph's degrees or a collection's sizes, beside its classes or its measured values."""

import numpy as np

from supergat.analysis import structure
from supergat.core.graph import Graph
from supergat.core.split import UNUSED
from supergat.core.task import Regression
from supergat.core.words import counted, sentences
from supergat.present import titles
from supergat.present.charts.axes import categories, with_cut
from supergat.present.charts.elements import Axis, Bars, Chart, Panel, Points
from supergat.present.findings.profiles import drawn_classes
from supergat.present.notation import Verbatim
from supergat.present.palette import NEUTRAL, class_colours

HISTOGRAM_BARS = 24


def _count_title(graph: Graph) -> str:
    return f"{graph.task.unit.capitalize()}s"


def _class_balance(graph: Graph) -> Panel:
    """Draw the size of each class, or of the largest ones."""
    classes = structure.class_counts(graph)
    kept = drawn_classes(graph)
    x_title = with_cut("Class", len(kept), len(classes))
    classes = classes.iloc[kept]
    colours = class_colours(graph.labels)
    fills = [colours.get(label, NEUTRAL) for label in kept]
    bars = Bars("", fills, range(len(kept)), classes["nodes"])
    x = categories(x_title, classes["class"])
    return Panel(x, Axis(_count_title(graph)), [bars], "Class balance")


def _histogram(graph: Graph, task: Regression) -> Panel:
    """Draw how the measured values are spread."""
    counts, edges = np.histogram(task.labels[task.labelled], HISTOGRAM_BARS)
    middles = (edges[:-1] + edges[1:]) / 2
    bars = Bars("", NEUTRAL, middles, counts, width=0.9 * (edges[1] - edges[0]))
    return Panel(Axis(Verbatim(task.name)), Axis(_count_title(graph)), [bars], "Measured values")


def _beside_labels(graph: Graph, shape: Panel, subject: str, omissions: str) -> Chart:
    """Put a panel on a dataset's shape beside its labels, over its source and its split."""
    task = graph.task
    if isinstance(task, Regression):
        labels = _histogram(graph, task)
        subject += " and measured values"
    else:
        labels = _class_balance(graph)
        subject += " and classes"
    split = f"{graph.split_note}." if graph.split_note else ""
    return Chart(
        [shape, labels],
        sentences(graph.source, split, omissions, graph.credit),
        titles.title(graph.title, subject, counted(len(task.labels), task.unit)),
    )


def degrees_and_classes(graph: Graph) -> Chart:
    """Draw one graph's degree distribution and its labels."""
    counts = structure.degree_counts(graph)
    counts = counts[counts["degree"] > 0]  # a log axis has no zero
    dots = Points("", NEUTRAL, counts["degree"], counts["nodes"], size=8)
    x = Axis("Degree", log=True, least=(1, 10))
    y = Axis("Nodes", log=True, least=(1, 10))
    facts = structure.facts(graph)
    omissions = f"Isolated nodes: {facts['isolated']:,}; unlabelled: {facts['unlabelled']:,}."
    return _beside_labels(graph, Panel(x, y, [dots], "Degree distribution"), "degrees", omissions)


def sizes_and_classes(graph: Graph) -> Chart:
    """Draw the sizes of a collection's graphs and their labels."""
    graphs = graph.graphs
    sizes, counts = np.unique(graphs.sizes, return_counts=True)
    dots = Points("", NEUTRAL, sizes, counts, size=8)
    x = Axis(f"{graphs.node_word.capitalize()}s in a {graphs.unit}")
    y = Axis(_count_title(graph), least=(0, 5))
    unused = len(graph.task.examples_in(UNUSED))
    omissions = f"In no part of it: {counted(unused, graphs.unit)}." if unused else ""
    return _beside_labels(graph, Panel(x, y, [dots], "Sizes"), "sizes", omissions)
