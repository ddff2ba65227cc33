"""A graph's degrees and classes."""

from supergat.analysis import structure
from supergat.core.graph import Graph
from supergat.core.words import counted
from supergat.present import titles
from supergat.present.charts.marks import Axis, Bars, Chart, Panel, Points, categories, largest
from supergat.present.palette import NEUTRAL, class_colours

MOST_NAMES = 20  # on an axis


def structure_chart(graph: Graph) -> Chart:
    degrees, classes = structure.degree_counts(graph), structure.class_counts(graph)
    linked, facts = degrees[degrees["degree"] > 0], structure.facts(graph)
    dots = Points("", NEUTRAL, linked["degree"], linked["nodes"], size=8)
    x_title, kept = largest("Class", classes["nodes"], MOST_NAMES)
    classes = classes.iloc[kept]
    colours = class_colours(graph.labels)
    bars = Bars("", [colours.get(k, NEUTRAL) for k in kept], range(len(kept)), classes["nodes"])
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
