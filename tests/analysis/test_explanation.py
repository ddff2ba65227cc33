"""Stability and agreement against scipy and plain passes, and their headlines."""

import re
from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from torch_geometric.nn import APPNP

import supergat
from supergat.analysis.attention import agreement, stability
from supergat.analysis.layer import Layer
from supergat.analysis.views import View
from supergat.core.errors import RecordingError
from supergat.present import story
from tests.graphs import random_graph
from tests.present.test_headlines import ratios, views
from tests.recorded import Stack, as_pyg, record, two_layers


def cited(view, chart):
    words = story.headline(view, chart).plain
    return [float(x.replace("−", "-")) for x in re.findall(r"\((\S+)\)", words)]


def drawn(view, chart):
    marks = story.chart(view, chart).panels[0].elements
    return list(next(x.y for x in marks if x.name == view.right.title))


def test_the_headlines_describe_their_pictures_and_stability_is_spearmans(run):
    for view in views(run, left="gat", right="supergat"):
        for chart in ("stability", "agreement"):
            assert cited(view, chart) == pytest.approx(drawn(view, chart), abs=0.0051)
        if view.head is None and not view.seed:
            tables = (ratios(view, view.right, seed).reset_index() for seed in range(3))
            own = [x.query("source != target")["alpha"].round(6) for x in tables]
            expected = np.mean([spearmanr(*pair)[0] for pair in combinations(own, 2)])
            assert drawn(view, "stability")[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("shared", ["degree", "pairs"])
def test_accounting_for_degree_removes_degree_and_nothing_else(shared):
    graph, random = random_graph(600), np.random.default_rng(0)
    edges = graph.incoming
    common = 3 * np.log(graph.degrees.clip(1))[edges.source, None]
    common = common if shared == "degree" else random.normal(size=common.shape)
    scores = common + 0.2 * random.normal(size=(2, *common.shape))
    layers = [Layer(graph, edges, edges.softmax(e), None) for e in scores]
    assert spearmanr(*(x.ratio(None) for x in layers))[0] > 0.9
    rest = spearmanr(*map(stability.without_degree, layers))[0]
    assert abs(rest) < 0.1 if shared == "degree" else rest > 0.9


def test_effects_are_those_of_deleting_one_edge_and_the_truth_is_scored():
    torch.manual_seed(0)
    data, model = as_pyg(random_graph(60)), two_layers(11).eval()
    truth = data.y[data.edge_index[0]] == 1
    run = supergat.open_run(record({"mine": model}, data, truth=truth).id)
    effects = agreement.effects_of(run, run.models[0], 0)
    before = model(data.x, data.edge_index).softmax(1)
    for source, target, effect in zip(*effects, strict=True):
        kept = (torch.tensor([source, target]) != data.edge_index.T).any(1)
        moved = model(data.x, data.edge_index[:, kept]).softmax(1) - before
        assert effect == pytest.approx(moved[target].abs().sum().item() / 2, abs=1e-6)
    ratio = ratios(View.of(run), run.models[0], 0)
    alpha = np.array([ratio[str(j), str(i)] for j, i in zip(*effects[:2], strict=True)])
    nodes = [effects.target == node for node in set(effects.target)]
    (row,) = agreement.by_seed(run, run.models[0], (0,), 1, None).itertuples()
    expected = [spearmanr(alpha[x], effects.effect[x])[0] for x in nodes]
    assert (row.nodes, row.correlation) == (len(nodes), pytest.approx(np.mean(expected)))
    on_edges = [ratio[str(j), str(i)] for j, i in data.edge_index.T.tolist()]
    assert row.auc == pytest.approx(roc_auc_score(truth, on_edges), abs=1e-3)
    with pytest.raises(RecordingError, match="`truth` must be true or false for each"):
        record({"mine": model}, data, truth=truth[1:])


def test_a_trained_models_effects_are_those_of_its_recorded_copy(run):
    from tests import oracles

    arm = run.spec.arm("gat")
    copy = oracles.pyg_network(run.graph, arm, run.replica(arm, 0).weights)
    both = record({"copy": copy}, run.to_pyg("gat"), forward=lambda x, _: x(run.graph), beside=run)
    trained, recorded = (agreement.effects_of(both, both.model(x), 0) for x in ("gat", "copy"))
    np.testing.assert_allclose(trained, recorded, atol=1e-5)


def test_effects_are_withheld_where_targets_would_disturb_one_another():
    model = Stack(two_layers(11).convs[0], two_layers().convs[1], APPNP(10, 0.1))
    ring = random_graph(60, edges=[(n, (n + 1) % 60) for n in range(60)])
    run = record({"mine": model}, as_pyg(ring), save=False)
    assert "from further away" in run.models[0].why_no("effects")


def test_experts_has_a_truth_by_construction():
    run = supergat.open_run("example-experts")
    names = np.array(run.graph.node_ids)[agreement.truth_of(run)]
    marked = names[names[:, 0] != names[:, 1]]
    assert len(marked) == 1350 and all(a[:6] + b[:6] == "ExpertNovice" for a, b in marked)
