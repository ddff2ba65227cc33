import numpy as np
import pytest
from scipy import stats

from supergat.analysis import finder, profiles, results
from supergat.analysis.embedding import embedding_map
from supergat.analysis.inspect import inspect
from supergat.analysis.statistics import estimate
from supergat.graph import TEST, TRAIN
from tests.graphs import random_graph


def test_the_verdict_is_a_paired_t_interval(run):
    left, right = run.spec.arm("mlp"), run.spec.arm("supergat")
    before, after = (
        [x.kept("test_accuracy") for x in run.replicas_of(arm)] for arm in (left, right)
    )
    result = results.verdict(run, left, right)
    assert result.difference[1:3] == pytest.approx(
        stats.ttest_rel(after, before).confidence_interval()
    )
    assert (
        "AUC" not in result.sentence
        and "fitted probe" in results.verdict(run, *run.default_pair()).sentence
    )


@pytest.mark.parametrize(
    ("differences", "words"),
    [
        ([0.01, 0.011, 0.012], "B is more accurate than A: +1.10 points"),
        ([-0.01, -0.011, -0.012], "B is less accurate than A: −1.10 points"),
        ([0.03, -0.01, 0.02], "No detectable difference"),
        ([0, 0], "No detectable difference"),
        ([0.07, 0.07], "No detectable difference"),
        ([0.07] * 6, "B is more accurate"),
        ([0.2], "One seed cannot rank"),
    ],
)
def test_the_verdicts_wording(differences, words):
    assert results.compare_words("B", "A", estimate(differences)).startswith(words)


def test_curves_average_the_seeds_still_training():
    table = results.curve([np.full((2, 6), 1.0), np.full((3, 6), 3.0)], "loss_v")
    assert table["mean"].tolist() == [2, 2, 3] and table["sd"].tolist() == [2**0.5, 2**0.5, 0]
    assert results.curve([np.zeros((1000, 6))], "loss_v")["x"].iloc[-1] == 1000


def test_observations_follow_the_paired_test(run):
    arms = run.default_pair()
    row = results.observations(run, *arms, layer=1).set_index("measure").loc["spread"]
    before, after = ([x.measure("spread") for x in run.replicas_of(arm)] for arm in arms)
    assert (row["left"], row["right"]) == pytest.approx((np.mean(before), np.mean(after)))
    wider = stats.ttest_rel(after, before, alternative="greater").pvalue < 0.025
    assert (row["finding"] == "holds") == wider


def test_fixes_breaks_and_gains_add_up_to_the_difference_in_accuracy(run):
    arms = run.spec.arm("mlp"), run.spec.arm("gat")
    difference, table = (
        results.verdict(run, *arms).difference.mean,
        finder.node_table(run, *arms, 0),
    )
    net = table["fixed_in_seeds"] - table["broken_in_seeds"]
    assert net[run.graph.split == TEST].mean() / 3 == pytest.approx(difference, abs=1e-6)
    assert difference and not net[run.graph.split == TRAIN].any()
    gains = profiles.accuracy_gain(run, *arms, "degree")
    assert profiles.overall(gains) == pytest.approx(difference, abs=1e-6)
    assert finder.ranked(table, "hubs").index[0] == 0
    assert 4 <= run.graph.degrees[finder.telling_node(run, *arms, 0)] <= 12


def test_search_puts_exact_matches_first():
    graph = random_graph(
        4, node_ids=["17", "007", "7", "x"], node_names=["a", "Bob (7", "c", "BOB"]
    )
    assert finder.search(graph, "7") == [2, 0, 1] and finder.search(graph, " bob") == [3, 1]


def test_the_embedding_map_is_pca(run):
    from sklearn.decomposition import PCA

    snapshot = inspect(run, run.arms[0], 0)
    expected = PCA(2).fit_transform(snapshot.embeddings)
    np.testing.assert_allclose(abs(embedding_map(snapshot)[["x", "y"]]), abs(expected), atol=1e-3)
    assert np.isfinite(embedding_map(snapshot, "t-SNE")).all(axis=None)
