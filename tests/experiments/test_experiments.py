from threading import Event

import numpy as np
import pandas as pd
import pytest

import supergat
from supergat.core.errors import SpecError, StoreError
from supergat.data.edits import hide_edges
from supergat.experiments import execution
from supergat.experiments.catalogue import Experiment, list_experiments
from supergat.experiments.kinds import GRID, SIZES, make_plan
from supergat.present.charts.of_experiments import experiment_chart
from supergat.present.export.images import chart_bytes
from supergat.store.experiments import EXAMPLES
from tests.graphs import random_collection


def create(kind, **settings):
    where = {"datasets": ["karate"]} if kind == "reproduce" else {"dataset": "karate"}
    return Experiment.create(make_plan(kind, **{"seeds": 2, "epochs": 6, **where} | settings))


def finished(kind, **settings):
    experiment = create(kind, **settings)
    experiment.execute(device="cpu")
    return Experiment.open(experiment.id)


@pytest.fixture
def trained(monkeypatch):
    """The runs that experiments train."""
    runs, train = [], execution.train

    def listing(*given, **keywords):
        runs.append(train(*given, **keywords))
        return runs[-1]

    monkeypatch.setattr(execution, "train", listing)
    return runs


@pytest.mark.parametrize(
    ("kind", "settings", "rows"),
    [
        ("reproduce", {}, 12),
        ("tuning", {"trials": 5, "tune_p_e": True, "tune_features": True}, 10),
        ("sweep", {"parameter": "heads"}, 3),
        ("sweep", {"parameter": "negatives"}, 3),
        ("sweep", {"parameter": "inductive", "seeds": 1}, 2),
        ("sweep", {"parameter": GRID, "values": [1, 2]}, 6),
        ("links", {}, 18),
        ("noise", {}, 6),
        ("map", {"nodes": 100, "degrees": [2, 4]}, 6),
    ],
)
def test_each_ends_in_a_sentence_a_table_and_a_picture(kind, settings, rows):
    experiment = finished(kind, **settings)
    outcome = experiment.outcome()
    sentence, table = outcome.sentence, outcome.table
    assert experiment.status == "finished" and len(table) == rows and "nan" not in sentence
    assert b"<svg" in chart_bytes(experiment_chart(experiment.plan, outcome), "svg")


def test_attention_on_false_edges_is_told_beside_gats():
    rows = pd.DataFrame(
        {"share": 1.0, "model": model, "seed": seed, "test_accuracy": 0.7, "false_1": ratio}
        for model, ratios in [("gat", [0.94, 0.96, 0.95]), ("supergat", [0.899, 0.901, 0.9])]
        for seed, ratio in enumerate(ratios)
    )
    sentence = make_plan("noise", dataset="karate").outcome(rows).sentence
    assert "less attention than true ones (0.900×, against GAT's 0.950×)" in sentence


def test_every_size_is_valid():
    for kind, sizes in SIZES.items():
        where = {} if kind == "reproduce" else {"dataset": "karate"}
        assert (
            make_plan(kind, "full", **where).replicas > make_plan(kind, "quick", **where).replicas
        )
        assert {"quick", "full"} <= set(sizes)
    assert make_plan("tuning", "paper", dataset="cora").replicas == 2 * 800 * 30
    with pytest.raises(SpecError, match="heads"):
        make_plan("sweep", dataset="karate", parameter="heads", values=["2.5"])


def test_resuming_repeats_no_finished_part_and_changes_no_result(trained):
    experiment, stop = create("noise"), Event()
    experiment.execute(watch=lambda p: stop.set() if p.phase == "Part 2 of 3" else None, stop=stop)
    assert experiment.status == "unfinished" and len(experiment.folder.parts()) == 1
    assert experiment.outcome().table["share"].tolist() == [0, 0]
    trained.clear()
    experiment.execute()
    assert len(trained) == 2
    pd.testing.assert_frame_equal(experiment.rows(), finished("noise").rows())


def test_a_sweep_point_opens_as_the_run_that_it_was():
    sweep = finished("sweep", values=[0.5, 1, 2, 4, 8])
    point = sweep.plan.open_point(sweep.folder, sweep.outcome().table["model"][4])
    alone = supergat.compare("karate", 8, seeds=2, epochs=6, save=False)
    assert [arm.lambda_e for arm in point.series["uniform"]] == [0.5, 1, 2, 4, 8]
    pair = [
        *point.replicas_of(point.models[0]),
        *point.replicas_of(point.series["uniform"][-1]),
    ]
    for first, second in zip(pair, alone.replicas, strict=True):
        assert np.array_equal(first.history.values, second.history.values)


def test_hidden_edges_never_reach_training(trained):
    finished("links", seeds=1)
    hidden = np.concatenate(list(hide_edges(supergat.load_dataset("karate"), 0).edges.values()))
    assert (
        trained[0].graph.num_edges == 66 and not trained[0].graph.adjacency[tuple(hidden.T)].any()
    )


def test_tuning_scores_on_validation_with_equal_budgets_and_resumes():
    experiment, stop = create("tuning", trials=6, random_trials=3, batch=2), Event()
    experiment.execute(
        watch=lambda p: stop.set() if p.phase.startswith("GAT, 2") else None, stop=stop
    )
    before = experiment.rows()
    experiment.execute()
    rows = experiment.rows()
    assert len(before) == 4 and len(before.merge(rows)) == 4
    assert rows.groupby("model")["random"].agg(list).tolist() == [[True] * 3 + [False] * 3] * 2
    best = experiment.plan.best_spec(rows).changed(seeds=[1000, 1001])
    again = supergat.summary(supergat.compare("karate", spec=best.model_dump(), save=False))
    assert again["val_accuracy"].tolist() == pytest.approx(
        rows.groupby("model")["val_accuracy"].max().tolist()
    )


def test_a_replaced_dataset_cannot_be_mixed_into_an_experiment():
    supergat.import_graph("mine", supergat.load_dataset("karate"))
    experiment = create("noise", dataset="mine")
    supergat.import_graph("mine", supergat.load_dataset("citeseer"), replace=True)
    with pytest.raises(StoreError, match="has been replaced"):
        experiment.execute()


def test_one_process_at_a_time_and_a_damaged_experiment_hides_no_other():
    first, second = create("links"), create("noise")
    with first.folder.claimed(), pytest.raises(StoreError, match="already running"):
        first.execute()
    (second.folder.path / "experiment.json").write_text("{")
    found = {line.id: line.status for line in list_experiments()}
    assert found == {first.id: "unfinished", second.id: "unreadable"} | dict.fromkeys(
        EXAMPLES, "finished"
    )


def test_a_sweep_of_lambda_p_reports_its_runs_on_a_collection(trained):
    supergat.import_graph("graphs", random_collection())
    experiment = finished("sweep", dataset="graphs", parameter="lambda_p", values=[0.5, 4])
    outcome = experiment.outcome()
    table = outcome.table
    summary = pd.concat(map(supergat.summary, trained)).drop_duplicates("model").set_index("model")
    assert [x.lambda_p for run in trained for x in run.models if x.lambda_p] == [0.5, 4]
    own = summary.loc[table["model"]]
    for column in ("test_accuracy", "marks_auc"):
        assert table[column].tolist() == pytest.approx(own[column].tolist())
    assert table["gat_marks_auc"].tolist() == pytest.approx([summary["marks_auc"]["gat"]] * 2)
    assert experiment_chart(experiment.plan, outcome).panels[1].y.title == "AUC on the marks"


@pytest.mark.parametrize("kind", ["links", "noise", "map"])
def test_what_needs_one_graph_refuses_a_collection_before_it_stores_anything(kind):
    with pytest.raises(SpecError, match="needs one graph, and drugs is a collection"):
        create(kind, dataset="drugs")
    assert [x.id for x in list_experiments()] == list(EXAMPLES)
