import numpy as np
import pytest
from scipy import stats

import supergat
from supergat.core.words import points
from supergat.experiments.catalogue import Experiment, make_plan
from supergat.present.charts.of_experiments import experiment_chart


def test_the_interval_is_across_splits_that_each_have_their_own_seeds():
    assert len(make_plan("splits", dataset="karate").parts()) == 10
    plan = make_plan("splits", dataset="karate", models=["mlp", "gat"], splits=3, seeds=2, epochs=9)
    experiment = Experiment.create(plan)
    experiment.execute()
    alone = [
        supergat.compare(
            "karate", models=plan.models, seeds=[2 * n, 2 * n + 1], epochs=9, split="random",
            split_number=n, save=False,
        )
        for n in range(3)
    ]  # fmt: skip
    assert len({run.graph.split.tobytes() for run in alone}) == 3
    before, after = np.array([supergat.summary(run)["test_accuracy"] for run in alone]).T
    sentence, table = experiment.outcome()
    assert table["difference"].tolist() == pytest.approx(after - before)
    low, high = stats.ttest_rel(after, before).confidence_interval()
    assert f"{points(low)} to {points(high)}) over 3 random splits" in sentence
    band = experiment_chart(plan, table).panels[1].elements[1]
    assert band.y[0] + band.sd[0] == pytest.approx(100 * high)
