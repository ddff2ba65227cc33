"""The paper's Figure 2 from several runs, and its third observation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import boxplot_stats
from scipy.stats import ttest_ind

import supergat
from supergat.analysis.attention.pairs import MOST_OUTLIERS_DRAWN, pair_values, sampled_non_edges
from supergat.analysis.results.lineup import line_up
from supergat.analysis.results.outliers import welch_difference
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present import glance, story
from supergat.present.charts.elements import Box, Points
from supergat.present.charts.of_lineup import boxes_by_dataset
from supergat.present.findings.third_observation import judged
from supergat.runs.run import new_id
from tests.present.export.files import Svg, dense_attention
from tests.recorded import as_pyg, record, two_layers

TITLES = {"cora": "Cora", "citeseer": "CiteSeer", "pubmed": "PubMed"}
LOW = (0.01, 0.012, 0.014)
HIGH = (0.05, 0.06, 0.055)
WIDE = (0.0, 0.05, 0.1)


def third_observation(runs):
    return judged(line_up(runs))


def on(run, dataset, *models):
    """The same results as if on another dataset, for some models or all."""
    graph = replace(run.graph, name=dataset, title=TITLES.get(dataset, dataset))
    replicas = [each for each in run.replicas if not models or each.model.name in models]
    return replace(run, id=new_id(), graph=graph, replicas=tuple(replicas))


def with_shares(run, dataset, **shares):
    """A run whose models have these shares of outliers in layer 1, by seed."""
    replicas = [
        replace(run.replica(run.model(name), seed), measures=({"outliers": share, "spread": 1},))
        for name, by_seed in shares.items()
        for seed, share in enumerate(by_seed)
    ]
    return replace(on(run, dataset), replicas=tuple(replicas))


def drawn(panel, kind):
    return [element for element in panel.elements if isinstance(element, kind)]


def test_boxes_have_the_values_of_the_dense_equations(run):
    runs = [supergat.open_run("example-karate"), run]
    chart = boxes_by_dataset(runs, seed=1, layer=2, head=1)
    assert [panel.title for panel in chart.panels] == ["Karate Club", "test"]
    for each, panel in zip(runs, chart.panels, strict=True):
        values = []
        for model in ("gat", "supergat"):
            e = dense_attention(each, model, 1, 2)[0][:, :, 0]
            groups = (each.graph.edges, sampled_non_edges(each.graph))
            values += [(e + e.T)[tuple(pairs.T)] / 2 for pairs in groups]
        boxes = drawn(panel, Box)
        assert [box.name for box in boxes] == ["GAT", "GAT", "SuperGAT", "SuperGAT"]
        assert [round(box.x) for box in boxes] == [0, 1, 0, 1]
        for box, dots, own in zip(boxes, drawn(panel, Points), boxplot_stats(values), strict=True):
            expected = [own[name] for name in ("whislo", "q1", "med", "q3", "whishi", "mean")]
            assert [*box.summary, box.mean] == pytest.approx(expected, rel=1e-3, abs=1e-4)
            assert dots.y == pytest.approx(np.sort(own["fliers"]), rel=1e-3, abs=1e-4)


def test_the_shares_are_those_beyond_the_whiskers_in_all_seeds(run):
    figures = []
    for model in ("gat", "supergat"):
        shares = []
        for seed in run.seeds:
            e = dense_attention(run, model, seed, 1)[0].mean(axis=2)
            values = (e + e.T)[tuple(sampled_non_edges(run.graph).T)] / 2
            shares.append(len(boxplot_stats(values)[0]["fliers"]) / len(values))
        figures.append(f"{np.mean(shares):.1%}")
    detail = third_observation([on(run, "pubmed"), on(run, "cora")]).detail
    assert "PubMed, GAT {} and SuperGAT {} (3 seeds)".format(*figures) in detail


@given(st.integers(0, 1000), st.integers(3, 9), st.integers(3, 9))
def test_the_interval_is_welchs(seed, count, other_count):
    random = np.random.default_rng(seed)
    first = random.random(count)
    second = 3 * random.random(other_count)
    interval = ttest_ind(first, second, equal_var=False).confidence_interval()
    assert welch_difference(first, second)[1:3] == pytest.approx(tuple(interval))


@pytest.mark.parametrize(
    ("pubmed", "citeseer", "words"),
    [
        ((HIGH, HIGH), (LOW, LOW), "holds: PubMed has a higher share"),
        ((HIGH, LOW), (LOW, HIGH), "does not hold: PubMed has a lower share"),
        ((HIGH, HIGH), (LOW, WIDE), "cannot be judged from these seeds"),
        ((HIGH[:2], HIGH[:2]), (LOW, LOW), "cannot be judged: that takes 3 seeds"),
    ],
)
def test_the_observation_needs_every_model_and_both_rivals(run, pubmed, citeseer, words):
    shares = {"cora": (LOW, LOW), "citeseer": citeseer, "pubmed": pubmed}
    runs = [with_shares(run, name, gat=a, supergat=b) for name, (a, b) in shares.items()]
    plain, detail = third_observation(runs)
    assert words in plain
    assert plain.endswith("than CiteSeer in SuperGAT.") == ("does not hold" in words)
    low, high = ttest_ind(HIGH, LOW, equal_var=False).confidence_interval()
    figures = f"Cora in GAT, +4.30 ({100 * low:+.2f} to {100 * high:+.2f})"
    assert (figures in detail) == (len(pubmed[0]) == 3)


def test_without_the_papers_datasets_it_says_what_is_missing(run):
    pubmed = with_shares(run, "pubmed", gat=HIGH, supergat=HIGH)
    cora = with_shares(run, "cora", gat=LOW)
    plain = third_observation([pubmed, cora]).plain
    assert "as far as it can be judged without CiteSeer" in plain and plain.endswith("in GAT.")
    plain = third_observation([cora, with_shares(run, "mine", gat=HIGH)]).plain
    assert "cannot be judged without PubMed" in plain and "mine has the highest" in plain
    assert "none has" in third_observation([cora, with_shares(run, "mine", gat=WIDE)]).plain
    apart = [cora, with_shares(run, "pubmed", supergat=HIGH)]
    assert "no model in common" in third_observation(apart).plain


def test_runs_on_one_dataset_share_its_panel(run):
    cells = [on(run, name, model) for name in ("cora", "pubmed") for model in ("gat", "supergat")]
    chart = boxes_by_dataset([*cells, on(run, "cora", "gat")])
    assert chart.panels == boxes_by_dataset([on(run, "cora"), on(run, "pubmed")]).panels
    assert "Cora: GAT is in several runs, and only the first is used." in chart.caption
    assert "PubMed, SuperGAT: seed 0 · λ_E 2" in chart.title


def test_what_has_no_scores_is_left_out_with_the_reason(run):
    data = as_pyg(run.graph)
    arrays = [(data.edge_index, np.ones(data.num_edges))]
    with pytest.warns(UserWarning, match="does not sum to 1"):
        recorded = record({"gates": arrays, "module": two_layers(data.num_features)}, data)
    runs = [on(run, "cora"), on(run, "pubmed", "gcn"), recorded]
    chart = boxes_by_dataset(runs)
    names = [{box.name for box in drawn(panel, Box)} for panel in chart.panels]
    assert names == [{"GAT", "SuperGAT"}, {"module"}]
    assert "PubMed: GCN has no attention" in chart.caption
    assert "No score e or edge probability φ for gates" in chart.caption
    assert "one recorded pass" in chart.title and "PubMed" not in chart.title
    with pytest.warns(UserWarning, match="GCN has no attention"):
        supergat.plot(runs, "boxes")


def test_no_two_models_have_one_colour(run):
    foldoc = supergat.open_run("example-foldoc")
    variant = next(model for model in foldoc.series_of(foldoc.model("supergat")) if model.variant)
    chart = boxes_by_dataset([foldoc, run], left=variant.name, right="supergat")
    colours = {box.name: box.colour for panel in chart.panels for box in drawn(panel, Box)}
    assert colours["SuperGAT"] == variant.colour != colours[variant.title]
    assert f"test: There is no model {variant.name!r}." in chart.caption


@pytest.mark.parametrize(("name", "is_thinned"), [("example", True), ("example-karate", False)])
def test_a_picture_says_that_outliers_are_thinned_only_if_they_are(name, is_thinned):
    view = View.of(supergat.open_run(name))
    layers = [view.snapshot(model).layer(1) for model in view.models]
    values = [group for layer in layers for group in pair_values(layer, "e").values()]
    most = max(len(box["fliers"]) for box in boxplot_stats(values))
    assert (most > MOST_OUTLIERS_DRAWN) == is_thinned
    for chart in (story.chart(view, "boxes"), boxes_by_dataset([view.run])):
        assert ("thinned" in chart.panels[0].x.title) == is_thinned
        assert ("shows only that many" in chart.caption) == is_thinned
    assert glance.scores(view).subtitle.endswith("outliers hidden")


def test_the_command_sets_two_datasets_side_by_side_in_one_column(command, tmp_path):
    flags = ("--boxes", tmp_path / "a.svg", "--width", 3.3, "--no-title")
    assert not command("export", "example", "example-karate", *flags).status
    picture = Svg((tmp_path / "a.svg").read_bytes())
    assert {"Cora (original", "Karate Club", "GAT", "SuperGAT"} <= set(picture.texts)
    assert picture.texts.count("Outliers thinned") == 1
    labels = [text for text in picture.root.iterfind(".//{*}text") if text.text == "Edges"]
    assert len(labels) == 2 and labels[0].get("y") == labels[1].get("y")
    assert all(label.get("transform").startswith("rotate(-0 ") for label in labels)


@pytest.mark.parametrize(
    ("what", "choices", "words"),
    [
        ("roc", {}, "Only the box plots"),
        ("summary", {}, "Only the box plots"),
        ("boxes", {"node": 3}, "no choice 'node'"),
        ("boxes", {"model": "gta"}, "has a model 'gta'. Choose from"),
        ("boxes", {"seed": 9}, "has seed 9"),
        ("boxes", {"layer": 0}, "count from 1"),
        ("boxes", {"layer": 3}, "Cora: GAT has no layer 3"),
    ],
)
def test_what_several_runs_cannot_give_is_refused(run, tmp_path, what, choices, words):
    with pytest.raises(SpecError, match=words):
        supergat.export_run([on(run, "cora"), run], what, tmp_path / "a.svg", **choices)
    assert not (tmp_path / "a.svg").exists()


def test_a_list_of_one_run_is_that_run_and_an_empty_one_is_refused(run):
    assert supergat.plot([run], "roc") == supergat.plot(run, "roc")
    with pytest.raises(SpecError, match="empty"):
        supergat.plot([], "boxes")
    with pytest.raises(SpecError, match="Each run must be a Run"):
        supergat.plot([run, 3], "boxes")
