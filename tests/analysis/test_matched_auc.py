"""The AUC against degree-matched non-edges."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import supergat
from supergat.analysis.attention import pairs
from supergat.analysis.views import View
from supergat.present.findings.edges import tells_edges
from tests import oracles


def test_the_summary_matches_the_dense_equations_and_older_runs_gain_it(run):
    graph, aucs = run.graph, []
    groups = [pairs.both_directions(x) for x in (graph.edges, pairs.sampled_non_edges(graph, True))]
    for replica in run.replicas_of(run.model("supergat-v2")):
        _, layers = oracles.dense_network(graph, replica.arm, oracles.doubles(replica.weights))
        logits = [layers[0][2].detach().numpy()[target, source] for source, target in groups]
        aucs.append(roc_auc_score(np.repeat([1, 0], len(logits[0])), np.concatenate(logits)))

    def older(replica):
        kept = ({k: x for k, x in own.items() if k != "auc_matched"} for own in replica.measures)
        return replace(replica, measures=tuple(kept))

    for each in (run, replace(run, replicas=tuple(map(older, run.replicas)))):
        summary = supergat.summary(each).set_index("model")["edge_auc_matched"]
        assert summary["supergat-v2"] == pytest.approx(np.mean(aucs), abs=1e-3)
        assert np.isnan(summary["gcn"])


def test_degree_no_longer_tells_edges_from_matched_non_edges():
    graph = supergat.load_dataset("cora-linqs")
    random, matched = (pairs.training_baselines(graph, x)["degree_auc"] for x in (False, True))
    assert random > 0.75 and matched == pytest.approx(0.5, abs=0.03)


def test_the_page_says_when_a_model_only_learned_who_is_popular():
    answer = tells_edges(View.of(supergat.open_run("example-foldoc")))
    assert answer.plain.startswith("Mostly by which nodes are popular: SuperGAT")


def test_held_out_links_have_it_too():
    table = supergat.experiment("links", "karate", seeds=1, epochs=3).table
    assert table["auc_matched"].between(0, 1).all()
