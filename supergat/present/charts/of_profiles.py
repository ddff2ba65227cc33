"""The charts of where attention goes across the whole graph, and of where a model gains."""

import numpy as np
import pandas as pd

from supergat.analysis.attention import pairs, profiles
from supergat.analysis.statistics import FEWEST_SEEDS
from supergat.analysis.views import View, passes
from supergat.core.metrics import ACCURACY
from supergat.core.words import counted, signed
from supergat.present import scales, titles
from supergat.present.charts.axes import (
    across,
    aside,
    categories,
    difference_axis,
    ratio_axis,
    with_cut,
)
from supergat.present.charts.curves import mean_lines
from supergat.present.charts.elements import (
    Axis,
    Box,
    Chart,
    Element,
    Heat,
    Panel,
    Points,
    reference,
    sharing_y,
)
from supergat.present.findings.gain import gain_seeds, gain_tables
from supergat.present.findings.profiles import drawn_classes
from supergat.present.findings.tables import (
    Tables,
    profile_tables,
    require_attention,
    require_classes,
)

_GAIN_BY = {"degree": "Degree", "homophily": "Neighbours in the node's class"}


def one_pass_words(view: View) -> str:
    """Name the one seed or recorded pass that a chart shows, to open its caption."""
    return passes(view.models, [view.seed]).capitalize()


def spread_words(view: View) -> str:
    """Say over what a profile's mean and band are taken."""
    if not view.has("seeds"):
        return f"{one_pass_words(view)}."
    return f"Mean ± standard deviation over the first {counted(len(view.sample_seeds), 'seed')}."


def _profile_chart(view: View, panels: list[Panel], caption: str, subject: str) -> Chart:
    title = titles.of_attention(view, subject, view.sample_seeds)
    return Chart(panels, f"{caption} {spread_words(view)}", title)


def _by_degree(tables: Tables, y: Axis, x_title: str = "Degree", even: float = 0) -> Panel:
    """Draw a profile over its bands of degree. `even` is its value under uniform attention."""
    bands = pd.concat(table["x"] for table in tables.values()).drop_duplicates().sort_values()
    places_of = pd.Index(bands).get_indexer
    placed = {model: table.assign(x=places_of(table["x"])) for model, table in tables.items()}
    uniform = reference("Uniform attention", [0, len(bands) - 1], [even, even])
    return Panel(categories(x_title, bands), y, [*mean_lines(placed), uniform])


def degree(view: View) -> Chart:
    """Draw attention against the degree of the neighbour that gets it."""
    tables = profile_tables(view, profiles.by_source_degree)
    panel = _by_degree(tables, ratio_axis("α over uniform"), "Degree of the neighbour", even=1)
    correlations = " and ".join(
        f"{signed(overview['correlation'][0])} in {model.title}"
        for model, overview in profile_tables(view, profiles.overview).items()
    )
    caption = f"Mean α on edges, by the source's degree. Their rank correlation is {correlations}."
    return _profile_chart(view, [panel], caption, "attention by the neighbour's degree")


def same_class(view: View) -> Chart:
    """Draw how much more than an even share goes to neighbours of a node's own class."""
    require_classes(view)
    tables = profile_tables(view, profiles.same_class_share)
    y = Axis("Same-class share above uniform", percent=True, least=(-0.1, 0.1))
    caption = (
        "The share of a node's attention that goes to labelled neighbours of its own class, minus "
        "the share that uniform attention would give them, by the node's degree."
    )
    subject = "attention on neighbours of the same class"
    return _profile_chart(view, [_by_degree(tables, y)], caption, subject)


def classes(view: View) -> Chart:
    """Draw a heat map of the attention from each class to each other."""
    require_classes(view)
    tables = profile_tables(view, profiles.class_to_class)
    graph = view.run.graph
    kept = drawn_classes(graph)
    x_title = with_cut("Class of the source j", len(kept), graph.num_classes)
    names = [graph.class_names[label] for label in kept]
    cells = np.add.outer(kept * graph.num_classes, kept)  # [target, source], as the tables' x
    by_cell = {
        model: table.set_index("x").reindex(cells.ravel()) for model, table in tables.items()
    }
    scale = scales.RATIO.covering(table["mean"] for table in by_cell.values())
    x = categories(x_title, names)
    y = categories("Class of the target i", names, reversed=True)
    panels = []
    for model, table in by_cell.items():
        mean = table["mean"].to_numpy().reshape(cells.shape)
        sd = table["sd"].to_numpy().reshape(cells.shape)
        panels.append(Panel(x, y, [Heat(mean, scale, sd)], model.title))
        y = y._replace(title="", numbered=False)  # the first panel's names serve both
    caption = "Mean α over uniform on edges from one class to another; blank means none."
    return _profile_chart(view, panels, caption, "attention from class to class")


def head_spread(view: View) -> Chart:
    """Draw a box plot of each head's α."""
    require_attention(view)
    layers = {model: view.snapshot(model).layer(view.layer) for model in view.models}
    elements: list[Element] = []
    for place, (model, layer) in enumerate(layers.items()):
        for head in range(1, layer.heads + 1):
            box = pairs.box_statistics(layer.ratio(head))
            low, high = profiles.spread(layer, head)
            summary = [low, box["q1"], box["median"], box["q3"], high]
            at = head - 1 + aside(place, len(layers), 0.36)
            elements.append(
                Box(model.title, model.colour, at, summary, box["mean"], opacity=0.45, width=0.3)
            )
    most_heads = max(layer.heads for layer in layers.values())
    x = categories("Head", range(1, most_heads + 1))
    return Chart(
        [Panel(x, ratio_axis("α over uniform"), elements)],
        f"{one_pass_words(view)}, all edges and self-loops. Whiskers reach the 5th and 95th "
        "percentiles.",
        titles.of_attention(view, "attention by head", [view.seed], "each head"),
    )


def entropy(view: View) -> Chart:
    """Draw how far the entropy of a node's attention lies below that of uniform attention."""
    tables = profile_tables(view, profiles.entropy_deficit)
    panel = _by_degree(tables, Axis("Entropy below uniform", percent=True, least=(0, 0.1)))
    caption = "At 0%, a head shares a node's attention evenly. At 100%, one neighbour has it all."
    return _profile_chart(view, [panel], caption, "entropy of attention")


def gain(view: View) -> Chart:
    """Draw the right model's lead over the left, by the nodes' degree and homophily."""
    metric = ACCURACY  # as the tables have it
    tables = gain_tables(view)
    seeds = gain_seeds(view)
    if view.has("seeds"):
        caption = (
            "Test nodes, paired over all seeds. With this many bands, one interval may miss zero "
            "by chance."
        )
    else:
        caption = f"Test nodes, in {view.passes(seeds)}, which gives no interval."
    name = f"{view.right.title} minus {view.left.title}"
    if len(seeds) >= FEWEST_SEEDS:
        name += ", with 95% interval"
    y = difference_axis(metric, f"Test {metric.title} gain")
    panels = []
    for by, table in tables.items():
        means = metric.difference_factor * table["mean"]
        margins = metric.difference_factor * (table["high"] - table["mean"])
        tips = [
            f"{mean:+.2f} on {nodes} test nodes"
            for mean, nodes in zip(means, table["nodes"], strict=True)
        ]
        points = Points(name, view.right.colour, table.index, means, margins, tips=tips)
        zero = reference("No difference", across(len(table)), [0, 0])
        panels.append(Panel(categories(_GAIN_BY[by], table["x"]), y, [points, zero]))
    return Chart(sharing_y(panels), caption, titles.of_pair(view, f"{metric.title} gain", seeds))
