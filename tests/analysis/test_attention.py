"""Every attention number against the dense float64 equations."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.cbook import boxplot_stats
from scipy import stats
from scipy.special import expit

import supergat
from supergat.analysis.attention import pairs, profiles
from supergat.analysis.inspect import inspect
from supergat.analysis.node.neighbourhood import likely_missing_links
from supergat.analysis.numpy_operations import NUMPY
from supergat.analysis.probe import fit_f_e
from supergat.analysis.results.tables import replica_table
from supergat.core.errors import SpecError
from supergat.core.split import TEST
from supergat.models.scores.additive import Additive
from tests import oracles
from tests.graphs import random_graph


def dense(run, model, layer=1, graph=None):
    """e, α [i, j, head] and φ [i, j] of seed 0."""
    arm = run.spec.arm(model)
    weights = oracles.doubles(run.replica(arm, 0).weights)
    e, alpha, logit = oracles.dense_network(graph or run.graph, arm, weights)[1][layer - 1]
    return e.detach().numpy(), alpha.detach().numpy(), expit(logit.detach().numpy())


def layer_of(run, model="supergat", number=1):
    return inspect(run, run.model(model), 0).layer(number)


def close(ours, theirs):
    np.testing.assert_allclose(np.asarray(ours, float), theirs, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("model", oracles.ATTENTIVE)
@pytest.mark.parametrize("layer", [1, 2])
def test_the_attention_table(run, model, layer):
    table = supergat.attention(run, model, 0).query(f"layer == {layer}")
    i, j, head = table["target"].astype(int), table["source"].astype(int), table["head"] - 1
    e, alpha, phi = dense(run, model, layer)
    close(table["e"], e[i, j, head])
    close(table["alpha"], alpha[i, j, head])
    close(table["phi"], phi[i, j])
    close(table.groupby(["head", "target"])["alpha"].sum(), 1)
    assert abs(table["e"] - e[j, i, head]).max() > 1e-3 or model in ("supergat-sd", "uniform")


@pytest.mark.parametrize("layers", [1, 3, 4])
def test_every_measure_follows_the_depth(layers):
    run = supergat.compare(random_graph(), layers=layers, heads=2, seeds=1, epochs=5, save=False)
    table = supergat.attention(run, "supergat", 0)
    assert table.groupby("layer")["head"].max().tolist() == [2] * (layers - 1) + [1]
    last = table[table["layer"] == layers]
    i, j = last["target"].astype(int), last["source"].astype(int)
    close(last["alpha"], dense(run, "supergat", layers)[1][i, j, 0])
    columns = replica_table(run).filter(regex=r"auc_\d").columns.tolist()
    assert columns == [f"auc_{number + 1}" for number in range(layers)]
    with pytest.raises(SpecError, match=f"no layer {layers + 1}. .* {layers}.$"):
        supergat.plot(run, "boxes", layer=layers + 1)


def test_snapshots_give_the_accuracy_that_training_recorded(run):
    test = run.graph.nodes_in(TEST)
    for replica in run.replicas:
        accuracy = (replica.predictions[test] == run.graph.labels[test]).mean()
        assert accuracy == pytest.approx(replica.kept("test_accuracy"))


def test_boxes_and_stored_measures(run):
    e, _, phi = dense(run, "supergat")
    symmetric = (e.mean(2) + e.mean(2).T) / 2
    groups = (run.graph.edges, pairs.sampled_non_edges(run.graph))
    values = [symmetric[tuple(x.T)] for x in (*groups, pairs.sampled_non_edges(run.graph, True))]
    table = pairs.box_table([inspect(run, run.model("supergat"), 0)], 1)
    for box, theirs in zip(table.itertuples(), boxplot_stats(values), strict=True):
        close(
            [box.low, box.q1, box.median, box.q3, box.high],
            [theirs[k] for k in ("whislo", "q1", "med", "q3", "whishi")],
        )
        close(box.outliers, np.sort(theirs["fliers"]))
    linked, unlinked = (np.concatenate([phi[tuple(x.T)], phi.T[tuple(x.T)]]) for x in groups)
    auc = stats.mannwhitneyu(linked, unlinked).statistic / len(linked) / len(unlinked)
    measures = run.replica(run.model("supergat"), 0).measures[0]
    close([measures["auc"], pairs.roc(layer_of(run), None)["auc"][0]], auc)
    close(
        [measures["gap"], measures["spread"]],
        [values[0].mean() - values[1].mean(), np.std(values[:2])],
    )


def test_the_probe_finds_a_signal_of_either_sign(run):
    hub = (np.arange(60) == 0)[:, None] * np.float32(0.01)  # the hub's pairs are mostly edges
    for sign in (1, -1):
        score = Additive([sign * hub[:, None]], np.ones((2, 1, 1)), None, NUMPY)
        layer = replace(layer_of(run), known_score=score)
        fitted = replace(layer, known_score=replace(score, f_e=fit_f_e(layer)))
        with_hub, without = fitted.phi(np.array([0, 5]), np.array([9, 9]))
        assert with_hub > 0.85 and without < 0.5


@pytest.mark.parametrize("head", [None, 2])
def test_profiles(run, head):
    graph, layer = run.graph, layer_of(run)
    alpha = dense(run, "supergat")[1][:, :, slice(None) if head is None else [head - 1]]
    deficits, shares, cell = [], [], []
    for i in np.flatnonzero(graph.degrees):
        deficits.append(1 - stats.entropy(alpha[i]).mean() / np.log(graph.degrees[i] + 1))
        known = [j for j in graph.neighbours(i) if graph.labels[j] >= 0]
        if known and graph.labels[i] >= 0:
            weights = alpha[i, known].mean(1)
            shares.append(np.average(graph.labels[known] == graph.labels[i], weights=weights))
            if graph.labels[i] == 1:
                cell += list(weights[graph.labels[known] == 2] * (graph.degrees[i] + 1))
    close(profiles.overall(profiles.entropy_deficit(layer, head), "value"), np.mean(deficits))
    close(profiles.overall(profiles.same_class_share(layer, head), "share"), np.mean(shares))
    close(profiles.class_to_class(layer, head).set_index("x")["value"][1 * 3 + 2], np.mean(cell))


def test_likely_missing_links(run):
    phi = np.where(run.graph.looped.toarray()[7], -1, dense(run, "supergat-mx")[2][7])
    assert likely_missing_links(layer_of(run, "supergat-mx"), 7, 3) == np.argsort(-phi)[:3].tolist()
