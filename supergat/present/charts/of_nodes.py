"""Charts about nodes: one node's heads and classes, and all nodes' degrees."""

import numpy as np
import pandas as pd

from supergat.analysis import structure
from supergat.analysis.inspect import inspect
from supergat.analysis.node.details import head_table, logit_shares, uniform_probabilities
from supergat.analysis.node.neighbourhood import Neighbourhood
from supergat.analysis.snapshot import Snapshot
from supergat.analysis.views import passes
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.words import counted
from supergat.present import titles
from supergat.present.charts.marks import (
    Axis,
    Bars,
    Chart,
    Heat,
    Mark,
    Panel,
    Points,
    categories,
    largest,
)
from supergat.present.notation import shortened
from supergat.present.palette import NEUTRAL, class_colour, lighter
from supergat.present.scales import RATIO
from supergat.runs.model import having

MOST_NAMES = 20  # on an axis or in a legend


def heads_chart(around: Neighbourhood) -> Chart:
    node, layer = around.centre, around.view.layer
    tables = [head_table(x.layer(layer), node, [node, *around.ring]) for x in around.snapshots]
    rows = [j for j in (node, *around.ring) if any(j in table.index for table in tables)]
    if not rows:
        raise SpecError(f"No edge leads into this node in layer {layer}.")
    tables = [table.reindex(rows) for table in tables]
    uneven = pd.concat([abs(table - 1) for table in tables], axis=1).max(axis=1).to_numpy()
    y_title, kept = largest("Neighbour", uneven, MOST_NAMES, "most uneven")
    tables = [table.iloc[kept] for table in tables]
    names = ["itself" if j == node else around.graph.node_names[j] for j in tables[0].index]
    y, scale, panels = categories(y_title, names, reversed=True), RATIO.covering(tables), []
    for snapshot, table in zip(around.snapshots, tables, strict=True):
        x = categories("Head", table.columns)
        panels.append(Panel(x, y, [Heat(table, scale)], snapshot.model.title))
        y = y._replace(title="", numbered=False)
    caption = "Each head's α for the neighbours in the picture. 1× is uniform."
    return Chart(panels, caption, titles.of_node(around, "heads at", "each head")).magnified(
        around.view.magnify
    )


def influence_chart(around: Neighbourhood, snapshot: Snapshot) -> Chart:
    graph, node = around.graph, around.centre
    table, bias = logit_shares(snapshot, node)
    sizes = abs(table["share"]).mask(table["alpha"] == table["alpha"].max(), np.inf)
    x_title, kept = largest("Neighbour, with its α in the last layer", sizes, 10, "shown")
    shown = table.iloc[kept].sort_values("alpha", ascending=False)
    names = [
        f"{'itself' if j == node else shortened(graph.node_names[j], 10)} {alpha:.3f}"
        for j, alpha in shown["alpha"].items()
    ]
    rest = {"others": table["share"].sum() - shown["share"].sum()} if kept.size < len(table) else {}
    rest["bias"] = bias
    heights = [*shown["share"], *rest.values()]
    colours = [snapshot.model.colour] * len(shown) + [NEUTRAL] * len(rest)
    bars = Bars("", colours, range(len(heights)), heights)
    x, y = categories(x_title, [*names, *rest], 10), Axis("Share of the logit", least=(0, 0.25))
    guess = shortened(graph.class_name(snapshot.predictions[node]))
    return Chart(
        [Panel(x, y, [bars], f"{snapshot.model.title}: {guess}")],
        "The bars stand in the order of α, and sum to the predicted class's logit.",
        titles.of_models(
            around.view.run,
            [snapshot.model],
            f"influence on node {shortened(graph.node_names[node])}",
            f"layer {len(snapshot.layers)}",
            titles.head(None),
            passes([snapshot.model], [around.view.seed]),
        ),
    ).magnified(around.view.magnify)


def probability_chart(around: Neighbourhood) -> Chart:
    view, graph, node, bars = around.view, around.graph, around.centre, {}
    for model in having("predictions", view.pair):
        epoch = view.epoch if model.has("attention") else None
        snapshot = inspect(view.run, model, view.seed, epoch, view.edits)
        bars[model.title, model.colour] = snapshot.probabilities[node]
        if model.has("attention") and model.has("weights"):
            faded = (f"{model.title}, uniform attention", lighter(model.colour))
            bars[faded] = uniform_probabilities(snapshot, node)
    true = np.arange(graph.num_classes) == graph.labels[node]
    x_title = "Class; ✓ is the true one" if true.any() else "Class"
    x_title, kept = largest(
        x_title, np.max([*bars.values()], axis=0) + true, MOST_NAMES // 2, "shown"
    )
    names = [f"✓ {graph.class_names[k]}" if true[k] else graph.class_names[k] for k in kept]
    width = 0.8 / len(bars)
    marks: list[Mark] = []
    for place, (style, probabilities) in enumerate(bars.items()):
        at = np.arange(len(kept)) + width * (place + 0.5) - 0.4
        marks.append(Bars(*style, at, probabilities[kept], 0.9 * width))
    y = Axis("Probability", percent=True, least=(0, 1))
    return Chart(
        [Panel(categories(x_title, names, 14), y, marks)],
        "Each model's class probabilities for this node.",
        titles.of_pair(
            view, f"prediction for node {shortened(graph.node_names[node])}", [view.seed]
        ),
    ).magnified(view.magnify)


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
