"""Every headline against the picture under it, for every choice that its page offers."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import spearmanr

import supergat
from supergat.analysis.views import View
from supergat.data.catalogue import BUILT_IN
from supergat.experiments.catalogue import Experiment
from supergat.present import story
from supergat.present.charts.elements import Box
from supergat.present.explorer.figures import explore
from supergat.present.findings.controls import attention_matters
from supergat.present.findings.datasets import about
from supergat.present.findings.profiles import curve_shape
from tests.graphs import random_graph


def views(run, **fixed):
    for layer, seed in product((1, 2), (0, 2)):
        first = View.of(run, layer=layer, seed=seed, **fixed)
        yield from (first.changed(head=head) for head in (None, *first.options("head")))


def ratios(view, arm, seed):
    """α over uniform by (source, target), from the public table."""
    table = supergat.attention(view.run, arm.name, seed).query("layer == @view.layer")
    table = table[table["head"] == view.head] if view.head else table
    alpha = table.groupby(["source", "target"])["alpha"].mean()
    return alpha * alpha.groupby("target").transform("size")


def numbers(words):
    """Those with a decimal point, which leaves out layers, heads and degrees."""
    return [float(x.replace("−", "-")) for x in re.findall(r"−?\d+\.\d+", words)]


def named(panel, name):
    return next(element for element in panel.elements if element.name == name)


def check_edges(view):
    answer, legend = story.headline(view, "roc"), story.chart(view, "roc")
    drawn = numbers(legend.panels[0].elements[1].name)
    cited = [int(x) / 100 for x in re.findall(r"(\d+)%", answer.plain)]
    assert cited == pytest.approx(drawn, abs=0.0055)
    assert (f"head {view.head}" in answer.plain) == bool(view.head)


def check_boxes(view):
    for quantity in ("e", "alpha", "phi"):
        shown = view.changed(quantity=quantity)
        words = story.headline(shown, "boxes").plain
        elements = story.chart(shown, "boxes").panels[0].elements
        medians = [x.summary[2] for x in elements if isinstance(x, Box) and x.name == "SuperGAT"]
        assert numbers(words) == pytest.approx(medians, abs=0.0051)
        assert ("head" in words) == (bool(view.head) and quantity != "phi")


def check_deletion(view):
    panels = story.chart(view, "deletion").panels
    orders = ("At random", "Most attended first")
    lines = [named(panel, order) for panel in (panels[1], panels[0]) for order in orders]
    words = story.headline(view, "deletion").plain
    assert "25% of edges" in words and all(line.x[2] == 0.25 for line in lines)
    assert numbers(words) == pytest.approx([100 * line.y[2] for line in lines], abs=0.051)


def check_degree(view):
    (panel,) = story.chart(view, "degree").panels
    line = named(panel, "SuperGAT")
    drawn = {panel.x.names[place]: y for place, y in zip(line.x, line.y, strict=True)}
    cited = re.findall(r"([\d.]+)×[a-z ]+([\d–+]+)", story.headline(view, "degree").plain)
    assert len(cited) >= 2
    assert all(float(ratio) == pytest.approx(drawn[band], abs=0.0051) for ratio, band in cited)


def check_classes(view):
    cells = story.chart(view, "classes").panels[1].elements[0].z
    words = story.headline(view, "classes").plain
    extremes = [np.nanmin(cells), np.nanmax(cells)]
    assert sorted(numbers(words)) == pytest.approx(extremes, abs=0.0051)
    if "strongest" in words:
        target, source = np.unravel_index(np.nanargmax(cells), cells.shape)
        names = view.run.graph.class_names
        assert f"strongest where “{names[target]}” attends to “{names[source]}”" in words


def check_same_class(view):
    leads = 100 * named(story.chart(view, "same-class").panels[0], "SuperGAT").y
    share, even = numbers(story.headline(view, "same-class").plain)
    assert leads.min() - 0.1 <= share - even <= leads.max() + 0.1


def check_entropy(view):
    (panel,) = story.chart(view, "entropy").panels
    deficits = named(panel, "SuperGAT").y
    words = story.headline(view, "entropy").plain
    if deficits.max() < 0.001:
        assert "almost evenly" in words and "under 0.1%" in words
    else:
        band = panel.x.names[deficits.argmax()]
        assert f"at most {deficits.max():.1%}, at degree {band}." in words


def check_matters(view):
    learned, uniform, _ = story.chart(view, "controls").panels[0].elements[1].y
    cited = re.search(r"scores (\S+)% with its attention and (\S+)%", attention_matters(view).plain)
    assert list(map(float, cited.groups())) == pytest.approx(
        [100 * learned, 100 * uniform], abs=0.051
    )


def check_follows(view):
    answer, correlations = story.headline(view, "degree"), []
    for seed in view.sample_seeds:
        own = ratios(view, view.right, seed).reset_index().query("source != target")
        degrees = view.run.graph.degrees[own["source"].astype(int)]
        correlations.append(spearmanr(own["alpha"].round(6), degrees)[0])
    cited = re.search(r"×, (\S+);", answer.detail)[1]
    assert float(cited.replace("−", "-")) == pytest.approx(np.mean(correlations), abs=0.006)
    assert f"{cited} in SuperGAT" in story.chart(view, "degree").caption
    assert f"layer {view.layer}" in answer.plain
    assert (f"head {view.head}" in answer.plain) == bool(view.head)
    if view.layer > 1 or view.head:
        head = f", head {view.head}," if view.head else ""
        assert f"in layer {view.layer}{head} " in story.lesson(view)


def check_heads(view):
    cited = re.search(
        r"Head (\d) varies most, from (\S+)× to (\S+)×", story.headline(view, "head-spread").plain
    )
    boxes = [x for x in story.chart(view, "head-spread").panels[0].elements if isinstance(x, Box)]
    low, *_, high = [x for x in boxes if x.name == "SuperGAT"][int(cited[1]) - 1].summary
    assert (f"{low:.2f}", f"{high:.2f}") == cited.groups()[1:]


def check_hub(view):
    around = explore(view.changed(node=0, neighbours=5))
    into = [ratios(view, arm, view.seed).xs("0", level="target") for arm in view.models]
    ring = [str(j) for j in around.links[0]["source"][1:]]
    ranked = [x.drop("0").sort_values().index for x in into]
    assert len(ring) == 5 and {j for x in ranked for j in (x[0], x[-1])} <= set(ring)
    assert all(any(j in (*x[:5], *x[-5:]) for x in ranked) for j in ring)
    assert f"the 5 strongest and weakest of {len(into[0]) - 1} neighbours" in around.note
    for panel, own in zip(around.scene["panels"], into, strict=True):
        rest = own.drop(["0", *ring])
        words = f"{len(rest)} others, with {rest.sum() / len(own):.0%} of α"
        assert [x["text"] for x in panel["labels"] if x["of"] == "rest"] == [words]
    plain, detail = around.finding
    assert ("almost evenly" in plain) == (into[1].max() < 1.25 * into[1].min())
    assert f"{into[0].min():.2f}× to {into[0].max():.2f}× in GAT" in detail
    if cited := re.search(r"most to node (\d+) in SuperGAT: (\S+) times", plain):
        assert cited[1] in ring and cited.groups() == (into[1].idxmax(), f"{into[1].max():.1f}")


@pytest.mark.parametrize(
    "check",
    [
        *(check_edges, check_boxes, check_matters, check_deletion, check_degree, check_follows),
        *(check_same_class, check_classes, check_heads, check_entropy, check_hub),
    ],
)
def test_every_headline_describes_its_picture(run, check):
    for view in views(run, left="gat", right="supergat"):
        check(view)


def test_the_headline_on_gain_names_the_best_and_the_worst_point(run):
    view = View.of(run, left="mlp", right="supergat")
    panels = story.chart(view, "gain").panels
    drawn = np.concatenate([panel.elements[0].y for panel in panels])
    cited = numbers(" ".join(story.headline(view, "gain")))
    assert cited == pytest.approx([drawn.max(), drawn.min()], abs=0.0051)


@pytest.mark.parametrize(
    ("ratios", "shape", "places"),
    [
        ([0.8, 0.9, 0.88, 1.6], "rises", [0, 3]),
        ([1.4, 1.0, 0.7], "falls", [0, 2]),
        ([1.3, 0.9, 0.8, 1.0, 1.7], "falls and then rises", [0, 2, 4]),
        ([0.7, 1.4, 0.9], "rises and then falls", [0, 1, 2]),
        ([1.0, 1.5, 0.7, 1.4], "goes up and down", [1, 2]),
        ([0.98, 1.0, 1.03], "hardly changes", [0, 2]),
        ([1.0], "hardly changes", [0]),
    ],
)
def test_a_curve_is_a_trend_only_if_it_does_not_turn(ratios, shape, places):
    assert curve_shape(np.array(ratios)) == (shape, places)


def test_the_introduction_says_what_the_data_is_and_what_is_predicted(run):
    def introduction(shown):
        return story.story_of(shown.graph).introduction(View.of(shown))

    foldoc = introduction(supergat.open_run("example-foldoc"))
    assert "dictionary of computing" in foldoc and "predicts an entry's subject" in foldoc
    assert "whether it has an amide group" in introduction(supergat.open_run("example-drugs"))
    assert introduction(run).startswith(
        "test has 60 nodes in 3 classes. Each model predicts a node"
    )
    assert about(random_graph().named("foldoc")).sentence == "foldoc has 24 nodes in 3 classes."
    for name, title in BUILT_IN.items():
        assert (
            " has 24 nodes" not in about(replace(random_graph(), name=name, title=title)).sentence
        )


def test_a_hub_of_the_default_example_shows_the_neighbour_that_its_headline_names():
    around = explore(View.of(supergat.open_run("example-foldoc"), node="Unix", layer=2))
    named = re.search("most to “(.*)” in", around.finding.plain)[1]
    assert around.graph.node_names.index(named) in around.links[0]["source"].tolist()


def test_long_names_are_cut_in_headlines():
    names = [f"{number} {'very long ' * 60}" for number in range(24)]
    graph = random_graph(node_ids=names, class_names=names[:3])
    run = supergat.compare(graph, seeds=1, epochs=2, save=False)
    for edge in (None, "1-0"):
        finding = explore(View.of(run, node=names[0], edge=edge)).finding
        assert all(len(line) < 170 for line in finding)


@pytest.mark.parametrize(
    ("chart", "pairs"), [("controls", [1]), ("deletion", [0, 2]), ("gain", [0])]
)
@pytest.mark.parametrize("magnify", [False, True])
def test_panels_of_one_quantity_share_their_axis(run, chart, pairs, magnify):
    panels = story.chart(View.of(run, magnify=magnify), chart).panels
    for first in pairs:
        assert panels[first].y_range == panels[first + 1].y_range


def test_a_sweep_of_the_non_edges_calls_them_so_and_keeps_its_stored_names():
    result = supergat.experiment("sweep", "karate", parameter="negatives", seeds=1, epochs=2)
    assert "supergat (negatives degree)" in result.table["model"].tolist()
    shown = result._repr_html_().split("<table>")
    assert "degree-matched non-edges" in shown[1] and "Sweep of non-edges" in shown[1]
    assert "negatives" not in result.sentence + shown[1]
    sweep = Experiment.open(result.id)
    point = sweep.plan.open_point(sweep.folder, "supergat (negatives degree)")
    assert point.models[-1].title == "SuperGAT (degree-matched non-edges)"
