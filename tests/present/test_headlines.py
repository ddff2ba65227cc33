"""Every headline against the picture under it, for every choice that its page offers."""

import re
from itertools import product

import numpy as np
import pytest
from scipy.stats import spearmanr

import supergat
from supergat.analysis.views import View
from supergat.present import story
from supergat.present.charts.elements import Box
from supergat.present.explorer.figures import explore
from supergat.present.findings.attention import follows, heads_differ
from supergat.present.findings.controls import attention_matters
from supergat.present.findings.edges import tells_edges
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


def check_edges(view):
    answer, legend = tells_edges(view.changed(chart="roc")), story.chart(view, "roc")
    drawn = map(float, re.findall(r"\d\.\d+", legend.panels[0].elements[1].name))
    cited = [int(x) / 100 for x in re.findall(r"(\d+)%", answer.plain)]
    assert cited == pytest.approx(list(drawn), abs=0.0055)
    assert (f"head {view.head}" in answer.plain) == bool(view.head)
    assert "head" not in tells_edges(view.changed(quantity="phi")).plain


def check_matters(view):
    learned, uniform, _ = story.chart(view, "controls").panels[0].elements[1].y
    cited = re.search(r"scores (\S+)% with its attention and (\S+)%", attention_matters(view).plain)
    assert list(map(float, cited.groups())) == pytest.approx(
        [100 * learned, 100 * uniform], abs=0.051
    )


def check_follows(view):
    answer, correlations = follows(view), []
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
    cited = re.search(r"Head (\d) varies most, from (\S+)× to (\S+)×", heads_differ(view).detail)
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


def test_every_headline_describes_its_picture(run):
    for view in views(run, left="gat", right="supergat"):
        for check in (check_edges, check_matters, check_follows, check_heads, check_hub):
            check(view)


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
