"""Controls, floors and shares against PyG, scipy and scikit-learn."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.metrics.pairwise import cosine_similarity
from torch_geometric.nn.models import LabelPropagation

import supergat
from supergat.analysis import baselines
from supergat.analysis.attention import pairs, profiles
from supergat.analysis.controls.reruns import controlled_logits, removal_order
from supergat.analysis.controls.tables import deletion_table
from supergat.analysis.controls.tampering import ORDERS, tampered_alpha
from supergat.analysis.inspect import inspect
from supergat.analysis.node import details
from supergat.analysis.views import View
from supergat.core.baselines import MAJORITY, PROPAGATION
from supergat.core.errors import SpecError
from supergat.core.graph import build_graph
from supergat.core.split import TEST, TRAIN
from supergat.present.findings.controls import attention_matters
from supergat.present.findings.edges import tells_edges
from tests import oracles
from tests.graphs import random_graph


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs.detach(), rtol=1e-3, atol=1e-5)


def accuracy(run, logits):
    test = run.graph.nodes_in(TEST)
    return (logits.argmax(1).numpy()[test] == run.graph.labels[test]).mean()


@pytest.mark.parametrize("model", ["gat", "supergat", "supergat-mx", "gatv2"])
@pytest.mark.parametrize("layer", [None, 1, 2])
def test_uniform_attention_is_pyg_with_zeroed_attention_weights(run, model, layer):
    arm, test = run.model(model), run.graph.nodes_in(TEST)
    zeroed = {
        name: x * (not (".att" in name and name.startswith(f"conv{layer or ''}")))
        for name, x in run.replica(arm, 1).weights.items()
    }
    logits = oracles.pyg_network(run.graph, arm.arm, zeroed)(run.graph)
    close(controlled_logits(inspect(run, arm, 1), test, "uniform", 1, layer), logits[test])
    table = supergat.controls(run, layer=layer)
    assert list(table) == ["model", "seed", "control", "test_accuracy"]
    ours = table.set_index(["model", "seed", "control"])["test_accuracy"]
    assert ours[model, 1, "uniform"] == pytest.approx(accuracy(run, logits))
    assert ours[model, 1, "learned"] == pytest.approx(run.replica(arm, 1).kept("test_accuracy"))
    assert len(ours) == len(oracles.ATTENTIVE) * 3 * 3


def test_a_shuffle_deals_each_nodes_own_attention_out_again(run):
    arm, test = run.model("supergat"), run.graph.nodes_in(TEST)
    snapshot = inspect(run, arm, 0)
    edges = snapshot.layer(1).edges
    places = tampered_alpha("shuffled", 0, 1, edges, np.arange(len(edges.source)))
    assert np.array_equal(edges.target[places], edges.target)
    assert np.array_equal(np.sort(places), np.arange(len(places)))
    assert (places != np.arange(len(places))).mean() > 0.7

    def shuffle(layer, place, alpha):
        if (layer, place) != (1, "alpha"):
            return alpha
        moved = torch.zeros_like(alpha)
        moved[edges.target, edges.source] = alpha[edges.target, edges.source[places]]
        return moved

    logits, _ = oracles.dense_network(
        run.graph, arm.arm, oracles.doubles(snapshot.weights), shuffle
    )
    close(controlled_logits(snapshot, test, "shuffled", 0, 1), logits[test])


@pytest.mark.parametrize("order", ORDERS)
def test_deletion_is_pyg_on_the_remaining_edges(run, order):
    arm, test = run.model("supergat"), run.graph.nodes_in(TEST)
    snapshot = inspect(run, arm, 0)
    layer, places = snapshot.layer(1), removal_order(snapshot, order, 0, 1, None)
    assert len(set(places)) == 2 * run.graph.num_edges
    steps = np.diff(layer.ratio(None)[places])
    assert ((steps < 1e-6).all(), (steps > -1e-6).all()) == tuple(order == x for x in ORDERS[:2])
    network, x = (
        oracles.pyg_network(run.graph, arm.arm, snapshot.weights),
        oracles.features(run.graph, arm.arm),
    )
    table = deletion_table(run, [(arm, 0)], 1, None)
    for row in table[table["order"] == order].itertuples():
        left = places[round(row.share * len(places)) :]
        edges = torch.tensor(np.stack([layer.edges.source[left], layer.edges.target[left]]))
        logits = network.conv2(F.elu(network.conv1(x, edges)), edges)
        changed = (logits.argmax(1).numpy() != snapshot.predictions)[test].mean()
        assert (row.test_accuracy, row.changed) == pytest.approx((accuracy(run, logits), changed))


@pytest.mark.parametrize("model", oracles.ATTENTIVE)
def test_shares_and_bias_sum_to_the_logit(run, model):
    arm = run.model(model)
    snapshot = inspect(run, arm, 0)
    weights = oracles.doubles(snapshot.weights)
    logits, _ = oracles.dense_network(run.graph, arm.arm, weights)

    def silence(layer, place, alpha):
        return alpha * (torch.arange(60) != 3)[:, None] if (layer, place) == (2, "alpha") else alpha

    without, _ = oracles.dense_network(run.graph, arm.arm, weights, silence)
    for node in (0, 7, 59):
        shares, bias = details.logit_shares(snapshot, run.graph.incoming.into(node))
        close(shares.sum() + bias[logits[node].argmax()], logits[node].max())
    lost = (logits - without)[0, logits[0].argmax()]
    close(details.logit_shares(snapshot, run.graph.incoming.into(0))[0][3], lost)


def test_the_degree_correlation_is_spearmans(run):
    layer = inspect(run, run.model("supergat"), 0).layer(1)
    table = supergat.attention(run, "supergat", 0).query("layer == 1 and source != target")
    alpha = table.groupby(["source", "target"])["alpha"].mean().reset_index()
    source, target = (run.graph.degrees[alpha[end].astype(int)] for end in ("source", "target"))
    ratio = alpha["alpha"] * (target + 1)
    ours = profiles.overview(layer, None)["correlation"][0]
    assert ours == pytest.approx(stats.spearmanr(ratio, source).statistic, abs=1e-3)
    bands = profiles.by_source_degree(layer, None).set_index("x")["value"]
    assert bands["3–4"] == pytest.approx(ratio[(source == 3) | (source == 4)].mean(), rel=1e-5)


def test_baseline_aucs_are_scikit_learns_on_the_same_pairs(run):
    graph = run.graph
    ends = np.concatenate([graph.edges, pairs.sampled_non_edges(graph)]).T
    linked = np.arange(ends.shape[1]) < graph.num_edges
    rated = {
        "degree_auc": graph.degrees[ends[0]] * graph.degrees[ends[1]],
        "cosine_auc": cosine_similarity(graph.features.astype(float))[tuple(ends)],
    }
    summary = supergat.summary(run).iloc[0]
    for name, values in rated.items():
        assert summary[name] == pytest.approx(roc_auc_score(linked, values), abs=1e-3)
        assert f"{summary[name]:.2f}" in tells_edges(View.of(run)).detail
    false, true, _ = roc_curve(linked, rated["degree_auc"])
    ours = pairs.baseline_rocs(graph)["degree_auc"]
    np.testing.assert_allclose(ours["value"], np.interp(ours["x"], false, true), atol=1e-9)


def test_label_propagation_is_pygs_and_no_floor_reads_a_test_label():
    graph = supergat.load_dataset("cora-linqs")
    labels, known = torch.tensor(graph.labels).long(), torch.tensor(graph.split == TRAIN)
    belief = LabelPropagation(50, 0.9)(labels, oracles.edge_index(graph), known).numpy()
    test = graph.split == TEST
    ours = graph.task.baseline_outputs()[PROPAGATION].argmax(axis=1)
    reached = belief[test].max(axis=1) > 0
    assert np.array_equal(ours[reached], belief[test].argmax(axis=1)[reached])
    commonest = np.bincount(graph.labels).argmax()
    assert (ours[~reached] == commonest).all() and not reached.all()
    assert baselines.floors(graph) == {
        MAJORITY: (commonest == graph.labels[test]).mean(),
        PROPAGATION: (ours == graph.labels[test]).mean(),
    }
    other = build_graph(
        "x", graph.features, graph.edges, np.where(test, 0, graph.labels), graph.split
    )
    assert np.array_equal(other.task.baseline_outputs()[PROPAGATION].argmax(axis=1), ours)


def one_class():
    graph = random_graph()
    return build_graph("x", graph.features, graph.edges, np.zeros(24, int), graph.split)


@pytest.mark.parametrize(
    ("graph", "models", "reason"),
    [
        (random_graph(edges=[]), ["gat"], "no edges"),
        (one_class(), ["gat"], "one class"),
        (random_graph(), ["gcn"], "has attention"),
    ],
)
def test_a_control_that_cannot_be_computed_says_why(graph, models, reason):
    run = supergat.compare(graph, models=models, seeds=2, epochs=2, save=False)
    assert reason in attention_matters(View.of(run)).plain
    with pytest.raises(SpecError, match=reason):
        supergat.controls(run)


def test_one_seed_gives_the_accuracies_but_no_answer():
    run = supergat.compare("karate", seeds=1, epochs=2, save=False)
    answer = attention_matters(View.of(run))
    assert answer.plain.startswith("One seed cannot tell") and "no interval" in answer.detail


@pytest.mark.parametrize(
    ("example", "opening"), [("example", "Hardly"), ("example-experts", "Yes")]
)
def test_whether_attention_matters_follows_from_the_controls(example, opening):
    run = supergat.open_run(example)
    means = supergat.controls(run).groupby(["model", "control"])["test_accuracy"].mean()["supergat"]
    sentence = attention_matters(View.of(run)).plain
    assert sentence.startswith(opening)
    assert (
        f"{means['learned']:.1%} with its attention and {means['uniform']:.1%} without" in sentence
    )
