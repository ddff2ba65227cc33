"""A benchmark's searches: equal budgets, validation alone, and fresh seeds afterwards."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import supergat
from supergat.core.errors import SpecError
from supergat.core.split import TEST
from supergat.data.catalogue import save_dataset
from supergat.experiments import execution
from supergat.experiments.benchmark.protocol import protocol
from supergat.experiments.catalogue import Experiment
from supergat.experiments.kinds import make_plan
from supergat.experiments.ranges import SearchRange
from tests.experiments.own import Linear, Net


def tuned(datasets="karate", **settings):
    quick = {"seeds": 1, "epochs": 3, "tune": 2, "tune_seeds": 1}
    return supergat.experiment("benchmark", datasets, **quick | settings)


def trials_of(result):
    rows = pd.DataFrame(Experiment.open(result.id).folder.rows())
    return rows[rows["trial"].notna()]


def test_all_models_get_the_same_trials_and_finish_with_their_best_on_other_seeds(monkeypatch):
    seeds, train = [], execution.Execution.train

    def listing(self, graph, spec, own, watch, measure=True):
        seeds.append((measure, spec.seeds))
        return train(self, graph, spec, own, watch, measure)

    monkeypatch.setattr(execution.Execution, "train", listing)
    search = "learning-rate,dropout,layers,hidden"
    result = tuned(models=["supergat", "gcn"], own={"mine": Net}, tune=7, search=search)
    trials = trials_of(result)
    assert trials.groupby("model").size().to_dict() == dict.fromkeys(result.table["model"], 7)
    assert set(seeds) == {(False, (1_000_000,)), (True, (0,))}
    first_decays = trials[trials["trial"] <= 6].pivot(index="trial", columns="model")["lambda_2"]
    assert (first_decays.nunique(axis=1) == 1).all() and first_decays["gat"].nunique() == 6

    counts = trials.groupby("model")[["lambda_e", "layers", "own_slope", "learning_rate"]].count()
    assert (counts // 7).T.to_dict("list") == {
        "gat": [0, 1, 0, 1],
        "gcn": [0, 1, 0, 1],
        "mine": [1, 0, 1, 1],
        "mine (λ_E 0)": [0, 0, 1, 1],
        "supergat": [1, 1, 0, 1],
    }
    best = trials.reset_index().loc[lambda x: x.groupby("model")["val_accuracy"].idxmax()]
    best = best.set_index("model")
    arm = result.open_run("karate", "supergat").spec.arm("supergat")
    for name in ("lambda_2", "lambda_e", "learning_rate", "dropout", "layers", "hidden"):
        assert getattr(arm, name) == best.loc["supergat", name]
    mine = result.open_run("karate", "mine").model("mine")
    assert mine.heads_in(1) == best.loc["mine", "own_heads"]


def test_no_split_is_tuned_on_its_test_labels(folds):
    """Those are validation labels in the other splits, whose searches must not reach this one."""
    labels = folds.labels.copy()
    is_tested = folds.splits[0] == TEST
    labels[is_tested] = (labels[is_tested] + 1) % 3
    save_dataset(replace(folds, name="spoilt", labels=labels))
    result = tuned(["folds", "spoilt"], models=["gat"], splits=2, tune=4, search="learning_rate")
    by_place = trials_of(result).groupby(["split", "dataset"])["val_accuracy"].agg(list)
    assert by_place[0, "folds"] == by_place[0, "spoilt"]
    assert by_place[1, "folds"] != by_place[1, "spoilt"]
    chosen = result.runs.set_index(["split", "dataset"])["learning_rate"]
    assert chosen[0, "folds"] == chosen[0, "spoilt"]


def test_a_value_that_the_user_gives_is_not_searched():
    plan = make_plan("benchmark", datasets=["karate"], tune=2, lambda_e=3)
    assert [list(cell.ranges) for cell in plan.cells] == [["lambda_2"], ["lambda_2"]]
    assert [cell.entrant.arm.lambda_e for cell in plan.cells] == [0, 3]


def test_a_setting_reaches_an_own_keyword_of_its_name_and_the_protocol_names_who_lacks_it():
    def wide(in_channels, out_channels, hidden=4):
        return Linear(in_channels, out_channels)

    settings = {"tune": 2, "search": ["hidden"], "heads": 3, "lambda_2": 0.0, "epochs": 300}
    own = {"mine": Net, "wide": wide}
    plan = make_plan("benchmark", datasets=["karate"], models=["gcn"], own=own, **settings)
    gcn, _, mine, of_wide = plan.cells
    assert list(gcn.ranges) == ["lambda_2", "hidden"] and list(of_wide.ranges) == ["own_hidden"]
    assert mine.entrant.keywords == {"heads": 3} and list(mine.ranges) == ["lambda_e", "own_slope"]
    words = " ".join(protocol(plan))
    assert "λ_2 0.0 (not for GCN), heads 3 (not for GCN and wide)" in words
    assert "300 epochs (200 for GCN)" in words and "is tuned separately" in words


def test_a_second_machine_takes_the_trials_from_the_shared_storage(tmp_path, monkeypatch):
    storage = f"sqlite:///{tmp_path}/shared.db"
    first = tuned(storage=storage)
    measured, train = [], execution.train

    def listing(*given, measure):
        measured.append(measure)
        return train(*given, measure=measure)

    monkeypatch.setattr(execution, "train", listing)
    second = tuned(storage=storage)
    assert measured == [True, True] and second.table.equals(first.table)
    tuned(storage=storage, epochs=2)  # whose trials would score differently
    assert False in measured


def test_a_cell_whose_trials_all_diverge_fails_alone(diverge):
    diverge(lambda arm, seed: arm.model == "supergat")
    with pytest.warns(UserWarning, match="SuperGAT on Karate.*every trial of its search diverged"):
        assert tuned(epochs=4).table["runs"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("declared", "quarters"),
    [
        ((0.01, 100.0), [0.01, 0.1, 1, 10]),
        ((0, 0.8), [0, 0.2, 0.4, 0.6]),
        ((1, 4), [1, 2, 3, 4]),
        ((np.int64(1), np.int64(4)), [1, 2, 3, 4]),
        ([8, 16], [8, 8, 16, 16]),
    ],
)
def test_a_declared_range(declared, quarters):
    values = SearchRange.declared("x", declared)
    assert [values.at(quarter / 4) for quarter in range(4)] == pytest.approx(quarters)


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        ({"heads": (1, 2, 4)}, "heads must be a list"),
        ({"heads": (4, 1)}, "rising pair"),
        ({"heads": [print]}, "numbers or words"),
        ({"width": [1, 2]}, "width, but it takes no such keyword"),
        (["heads"], "must map keywords"),
    ],
)
def test_a_search_that_cannot_be_read_is_refused(search, cause):
    with pytest.raises(SpecError, match=cause):
        tuned(own={"mine": type("Mine", (Net,), {"search": search})})
