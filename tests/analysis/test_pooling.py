"""What is said of pooling, against PyG's layers and scipy."""

from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load
from scipy.spatial.distance import pdist
from scipy.stats import mannwhitneyu, spearmanr
from torch_geometric.nn import global_max_pool, global_mean_pool

import supergat
from supergat.analysis.controls.tables import deletion_table
from supergat.analysis.controls.tampering import SHUFFLED_POOLING, tampered_pooling
from supergat.analysis.pooling import layout, ranking
from supergat.core.split import TEST
from supergat.models.readouts.base import Pooling
from supergat.present.export.weights import weights_bytes
from tests.graphs import random_collection
from tests.oracles import PyGPooled

GRAPH = random_collection()


def twin(run, model, seed):
    network = PyGPooled(run.graph, run.model(model).arm).requires_grad_(False)
    network.load_state_dict(load(weights_bytes(run, run.replica(run.model(model), seed))))
    return network


def by_tested_graph(graph, *values):
    for number in graph.task.examples_in(TEST):
        yield [np.asarray(x)[graph.graphs.nodes_of(number)] for x in values]


def auc(scores, truth):
    return mannwhitneyu(scores[truth], scores[~truth]).statistic / truth.sum() / (~truth).sum()


def accuracy(graph, logits):
    return (logits.argmax(1).numpy() == graph.task.labels).mean()


@given(st.integers(0, 1000), st.integers(1, 9))
def test_the_auc_on_marks_is_scipys_within_each_graph_ties_included(seed, levels):
    scores = np.random.default_rng(seed).integers(levels, size=GRAPH.num_nodes).astype(np.float32)
    pairs = by_tested_graph(GRAPH, scores, GRAPH.marks)
    expected = [auc(*own) for own in pairs if own[1].any()]
    assert ranking.marks_aucs(GRAPH, scores).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("model", ["gat", "supergat"])
def test_the_summary_has_both_aucs_of_pygs_outputs(pooled, model):
    graph, rows = pooled.graph, []
    for seed in pooled.seeds:
        (logits, scores, _), test = twin(pooled, model, seed)(graph), graph.task.examples_in(TEST)
        own = [auc(*x) for x in by_tested_graph(graph, scores, graph.marks) if x[1].any()]
        second = logits.softmax(1)[test, 1].numpy()
        rows.append([auc(second, graph.task.labels[test] == 1), np.mean(own)])
    summary = supergat.summary(pooled).set_index("model").loc[model]
    assert summary[["roc_auc", "marks_auc"]].tolist() == pytest.approx(np.mean(rows, 0), abs=1e-4)


def test_the_public_table_has_pygs_weights_in_the_original_numbering(pooled):
    _, scores, weights = twin(pooled, "supergat", 1)(pooled.graph)
    table, graphs = supergat.pooling(pooled, "supergat", 1), pooled.graph.graphs
    assert " ".join(table) == "model seed graph node weight kept marked"
    np.testing.assert_allclose(table["weight"], scores.tanh(), atol=1e-5)
    assert (table["kept"] == ~weights.isnan().numpy()).all()
    assert (table["marked"] == graphs.marks).all()
    assert table.query("graph == 'g7'")["node"].tolist() == list(range(graphs.sizes[7]))


def test_stability_is_spearmans_within_each_graph(pooled):
    scores = [twin(pooled, "gat", seed)(pooled.graph)[1] for seed in pooled.seeds]
    expected = [
        np.mean([spearmanr(*x)[0] for x in by_tested_graph(pooled.graph, *pair) if len(x[0]) > 1])
        for pair in combinations(scores, 2)
    ]
    found = ranking.between_seeds(pooled, pooled.model("gat"), tuple(pooled.seeds), 1)
    assert found["raw"].tolist() == pytest.approx(expected)


def test_uniform_pooling_is_pygs_network_with_one_gate_for_each_graph(pooled):
    graph, rows = pooled.graph.subgraph(pooled.graph.nodes_in(TEST)), supergat.controls(pooled)
    batch = torch.tensor(graph.graphs.graph_of)
    for row in rows.query("control == 'uniform pooling'").itertuples():
        network, seen = twin(pooled, row.model, row.seed), []
        network.pool.register_forward_pre_hook(lambda _, inputs, seen=seen: seen.append(inputs[0]))
        weight = network(graph)[2]
        gates = global_mean_pool(weight[~weight.isnan(), None], batch[~weight.isnan()])
        h = seen[0] * gates[batch]
        logits = network.classifier(
            torch.cat([global_mean_pool(h, batch), global_max_pool(h, batch)], 1)
        )
        assert row.test_accuracy == pytest.approx(accuracy(graph, logits))
    assert len(rows) == 2 * 3 * 5


@given(st.integers(0, 1000))
def test_a_shuffle_keeps_each_graphs_own_weights_together_with_their_fate(seed):
    number, graphs = np.arange(GRAPH.num_nodes), GRAPH.graphs
    given = Pooling(number, -number, number % 3 == 0, True)
    score, weight, kept, _ = tampered_pooling(SHUFFLED_POOLING, seed, graphs, given)
    assert sorted(score) == list(number) != list(score)
    assert (graphs.graph_of[score] == graphs.graph_of).all()
    assert (weight == -score).all() and (kept == (score % 3 == 0)).all()


@pytest.mark.parametrize(("order", "sign"), [("most attended", -1), ("least attended", 1)])
def test_removing_nodes_is_pygs_network_on_what_remains(pooled, order, sign):
    graph, network = pooled.graph.subgraph(pooled.graph.nodes_in(TEST)), twin(pooled, "supergat", 0)
    logits, scores, _ = network(graph)
    table = deletion_table(pooled, [(pooled.model("supergat"), 0)])
    for row in table[table["order"] == order].itertuples():
        staying = []
        for own in np.split(np.arange(graph.num_nodes), graph.graphs.starts[1:-1]):
            lost = min(int(row.share * len(own) + 0.5), len(own) - 1)
            staying += sorted(own, key=lambda node: sign * scores[node])[lost:]
        after = network(graph.subgraph(np.sort(staying)))[0]
        changed = (after.argmax(1) != logits.argmax(1)).double().mean().item()
        assert (row.test_accuracy, row.changed) == pytest.approx((accuracy(graph, after), changed))


def test_a_graphs_layout_parts_its_nodes_and_depends_on_no_other_graph():
    points, graphs = layout.lay_out_graphs(GRAPH, np.arange(40)), GRAPH.graphs
    assert np.array_equal(layout.lay_out_graphs(GRAPH, np.array([9])), points[graphs.nodes_of(9)])
    assert min(pdist(own).min(initial=9) for own in np.split(points, graphs.starts[1:-1])) > 0.4
    lengths = np.hypot(*np.diff(points[GRAPH.edges], axis=1)[:, 0].T)
    assert np.median(lengths) == pytest.approx(layout.EDGE_LENGTH, rel=0.15)
