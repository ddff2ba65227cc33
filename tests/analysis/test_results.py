from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import supergat
from supergat.analysis import finder
from supergat.analysis.attention import profiles
from supergat.analysis.baselines import floors
from supergat.analysis.results.curves import curve
from supergat.analysis.results.notices import below_floors, still_improving
from supergat.analysis.results.observations import observations
from supergat.analysis.results.verdict import compare_words, verdict_of
from supergat.analysis.statistics import estimate
from supergat.core.metrics import ACCURACY
from supergat.core.split import TEST, TRAIN
from supergat.runs.replica import History


def test_the_verdict_is_a_paired_t_interval(run):
    left, right = run.model("mlp"), run.model("supergat")
    before, after = (
        [x.kept("test_accuracy") for x in run.replicas_of(arm)] for arm in (left, right)
    )
    result = verdict_of(run, left, right)
    assert result.difference[1:3] == pytest.approx(
        stats.ttest_rel(after, before).confidence_interval()
    )
    assert "AUC" not in verdict_of(run, *run.default_pair()).sentence


@pytest.mark.parametrize(
    ("differences", "words"),
    [
        ([0.01, 0.011, 0.012], "B is more accurate than A: +1.10 points"),
        ([-0.01, -0.011, -0.012], "B is less accurate than A: −1.10 points"),
        ([0.03, -0.01, 0.02], "No detectable difference"),
        ([0, 0, 0], "No detectable difference"),
        ([0, 0.25], "Two seeds are too few"),
        ([0.07, 0.07, 0.07], "So few seeds cannot rank"),
        ([0.07] * 6, "B is more accurate"),
        ([0.2], "One seed cannot rank"),
    ],
)
def test_the_verdicts_wording(differences, words):
    assert compare_words("B", "A", estimate(differences), ACCURACY).startswith(words)


def test_curves_average_the_seeds_still_training():
    def constant(epochs, value=0.0):
        return History(("loss_v",), np.full((epochs, 1), value))

    table = curve([constant(2, 1.0), constant(3, 3.0)], "loss_v")
    assert table["mean"].tolist() == [2, 2, 3] and table["sd"].tolist() == [2**0.5, 2**0.5, 0]
    assert curve([constant(1000)], "loss_v")["x"].iloc[-1] == 1000
    lengths = [constant(n) for n in (9, 2, 4)]
    assert curve(lengths, "loss_v")["seeds"].tolist() == [3, 3, 2, 2]


def with_gaps(run, before, after):
    gaps = dict(zip(run.default_pair(), (before, after), strict=True))
    replicas = [
        replace(x, measures=({**x.measures[0], "gap": gaps[x.model][x.seed]},))
        for x in run.replicas
        if x.model in gaps
    ]
    return replace(run, replicas=tuple(replicas))


def test_one_seeds_scale_cannot_swamp_an_observation(run):
    before, after = np.array([0.01, -0.012, 0.5]), np.array([0.04, 0.05, 2.1])
    gap = observations(with_gaps(run, before, after), *run.default_pair(), layer=1)[0]
    logs = np.log(abs(after / before))
    interval = np.exp(stats.ttest_1samp(logs, 0).confidence_interval())
    assert gap.figure == f"{stats.gmean(abs(after)):.2g} against {stats.gmean(abs(before)):.2g}"
    assert np.exp(gap.value[:3]) == pytest.approx([stats.gmean(abs(after / before)), *interval])
    assert stats.ttest_rel(abs(after), abs(before)).pvalue > 0.05 and gap.finding == "holds"
    findings = [
        observations(with_gaps(run, *gaps), *run.default_pair(), layer=1)[0].finding
        for gaps in ((after, before), (before, [0.02, 0.006, 0.5]))
    ]
    assert findings == ["does not hold", "not detectable"]
    assert observations(run, run.model("uniform"), run.model("gat"), 1) == []


def test_a_short_run_and_a_model_below_a_floor_are_named():
    short, long = (
        supergat.compare("karate", seeds=2, epochs=n, patience=20, save=False) for n in (10, 2000)
    )
    assert still_improving(short, short.models[0])
    assert not still_improving(long, long.models[0])
    majority, propagation = floors(short.graph).values()
    gat, other = short.models
    assert below_floors(short, {gat: propagation, other: 1}) == ""
    assert below_floors(short, {gat: majority, other: 1}).startswith("GAT is below label")
    drugs = supergat.open_run("example-drugs")  # half of whose test molecules are of each class
    assert below_floors(drugs, {gat: 0.5, other: 0.51}).startswith("GAT is no better than always")
    assert "GAT and SuperGAT are below always" in below_floors(short, {gat: 0, other: 0})


@pytest.mark.parametrize("seed", [0, 2])
def test_a_listed_fix_or_break_holds_in_the_seed_that_it_opens(run, seed):
    arms = run.model("mlp"), run.model("gat")
    before, after = (run.replica(arm, seed).predictions == run.graph.labels for arm in arms)
    table, scored = finder.node_table(run, *arms, seed), run.graph.split != TRAIN
    for ranking, expected in (("fixes", ~before & after), ("breaks", before & ~after)):
        assert set(finder.ranked(table, ranking).index) == set(np.flatnonzero(expected & scored))


def test_fixes_breaks_and_gains_add_up_to_the_difference_in_accuracy(run):
    arms = run.model("mlp"), run.model("gat")
    difference, table = (
        verdict_of(run, *arms).difference.mean,
        finder.node_table(run, *arms, 0),
    )
    net = table["fixed_in_seeds"] - table["broken_in_seeds"]
    assert net[run.graph.split == TEST].mean() / 3 == pytest.approx(difference, abs=1e-6)
    assert difference and not net[run.graph.split == TRAIN].any()
    gains = profiles.accuracy_gain(run, *arms, "degree", run.seeds)
    assert profiles.overall(gains) == pytest.approx(difference, abs=1e-6)
    assert finder.ranked(table, "hubs").index[0] == 0
    assert 4 <= run.graph.degrees[finder.telling_node(run, *arms, 0)] <= 12
