"""Experiments under ROC AUC and RMSE, and the defaults that a plan keeps."""

import json
from dataclasses import replace

import numpy as np
import optuna
import pandas as pd
import pytest

import supergat
from supergat.core.errors import SpecError
from supergat.core.files import dataset_file
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data.catalogue import load_dataset, save_dataset
from supergat.data.synthetic import synthetic_graph
from supergat.experiments.benchmark.report import Report
from supergat.experiments.catalogue import Experiment
from supergat.experiments.kinds import GRID, make_plan
from supergat.experiments.studies import local_url
from supergat.present.benchmark_tables import paper_table
from supergat.present.charts.of_experiments import experiment_chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.export import paper
from supergat.present.headings import as_lines
from tests.graphs import measured, random_collection

KINDS = [
    ("reproduce", {"models": ["gat", "supergat"]}),
    ("tuning", {"trials": 2}),
    ("sweep", {"parameter": "residual"}),
    ("sweep", {"parameter": GRID, "values": [1], "p_e_values": [0.5]}),
    ("splits", {"splits": 2}),
    ("noise", {"shares": [0.5]}),
]


@pytest.fixture(autouse=True)
def datasets(home):
    """Store "two", with many labels of two classes, and "number", with a measurement."""
    graph = synthetic_graph("two", 200, classes=2, features=4)
    split = np.random.default_rng(0).choice([TRAIN, VALIDATION, TEST], 200, p=[0.6, 0.2, 0.2])
    graph = graph.with_split(split.astype(np.int8), "Random")
    save_dataset(graph)
    save_dataset(measured(replace(graph, name="number"), factor=700))


def plan_of(kind, dataset, **settings):
    where = {"datasets": [dataset]} if kind == "reproduce" else {"dataset": dataset}
    return make_plan(kind, **{"seeds": 2, "epochs": 4, **where} | settings)


def finished(kind, dataset, **settings):
    experiment = Experiment.create(plan_of(kind, dataset, **settings))
    experiment.execute(device="cpu")
    return experiment


def all_that_is_shown(experiment):
    outcome = experiment.outcome()
    sentence, table = outcome.sentence, outcome.table
    chart = experiment_chart(experiment.plan, outcome)
    lines = paper.as_lines(paper_table(outcome)) if isinstance(outcome, Report) else as_lines(table)
    return "\n".join([sentence, lines, chart.caption, str(plotly_json(chart))])


@pytest.mark.parametrize(("kind", "settings"), KINDS)
def test_a_measurement_is_told_in_rmse_even_once_its_dataset_is_gone(kind, settings):
    graph = load_dataset("two") if kind == "noise" else random_collection(marks=False)
    save_dataset(measured(replace(graph, name="yields"), factor=700))
    experiment = finished(kind, "yields", **settings)
    shown = all_that_is_shown(experiment)
    assert "A lower RMSE is better." in shown
    assert "accura" not in shown.lower() and "points" not in shown.lower().split("{")[0]
    dataset_file("yields").unlink()
    reopened = Experiment.open(experiment.id)
    assert reopened.status == "finished" and all_that_is_shown(reopened) == shown


@pytest.mark.parametrize(("kind", "settings"), KINDS)
def test_two_classes_are_told_in_roc_auc_and_accuracy_stays_in_the_table(kind, settings):
    experiment = finished(kind, "two", **settings)
    outcome = experiment.outcome()
    sentence, table = outcome.sentence, outcome.table
    assert "points" not in sentence and "ROC AUC" in all_that_is_shown(experiment)
    if isinstance(outcome, Report):  # its table has one metric for each dataset
        table = outcome.runs()
    accuracies = table.filter(regex="accuracy$")
    assert accuracies.size and accuracies.notna().all(axis=None)


@pytest.mark.parametrize(
    ("dataset", "metric", "column"),
    [("two", None, "roc_auc"), ("two", "accuracy", "test_accuracy"), ("number", None, "rmse")],
)
def test_a_table_holds_the_results_of_the_same_run_trained_alone(dataset, metric, column):
    table = (
        finished("reproduce", dataset, models=["gat", "supergat"], metric=metric).outcome().table
    )
    run = supergat.compare(dataset, seeds=2, epochs=4, metric=metric, save=False)
    alone = supergat.summary(run)
    assert table["mean"].tolist() == pytest.approx(alone[column].tolist())
    assert table["sd"].tolist() == pytest.approx(alone[f"{column}_sd"].tolist())
    assert table["minus_baseline"][1] == pytest.approx(alone[column][1] - alone[column][0])


def rmse_rows(errors, **columns):
    """Three seeds of each model, around its error."""
    return pd.DataFrame(
        {"model": model, "seed": seed, "rmse": error * factor, "val_rmse": error, **columns}
        for model, error in errors.items()
        for seed, factor in enumerate([0.99, 1, 1.01])
    )


def test_the_model_with_the_lower_rmse_is_ahead():
    errors = {"gat": 300, "supergat": 200}
    rows = rmse_rows(errors, kept_epoch=1).to_dict("records")
    report = plan_of("benchmark", "number", seeds=3).summed_up(rows)
    assert report.sentence.startswith("SuperGAT has a lower RMSE than GAT: −100")
    assert report.table["best"].tolist() == [False, True]
    noise = plan_of("noise", "number").outcome(rmse_rows(errors, share=1))
    assert noise.sentence.startswith("SuperGAT has a lower RMSE than GAT: −100")
    by_split = [rmse_rows({"gat": 300, "supergat": 200 + n}, split=n) for n in (0, 10, 150)]
    rows = pd.concat(by_split).assign(kept_epoch=1).to_dict("records")
    assert "ahead on 2 of them" in plan_of("splits", "number").summed_up(rows).sentence


def test_a_sweep_picks_the_lowest_rmse_and_gives_it_the_colour_of_a_gain():
    plan = plan_of("sweep", "number", values=[1, 2], p_e_values=[0.5])
    better, worse = (point.name for point in plan.points())
    rows = rmse_rows({"gat": 1000, better: 100, worse: 1900})
    outcome = plan.outcome(rows)
    sentence = outcome.sentence
    assert "has a lower RMSE than GAT" in sentence and "validation (λ_E 1, p_e 0.5)" in sentence
    in_rmse = experiment_chart(plan, outcome).panels[0].elements[0]

    plan = plan_of("sweep", "karate", values=[1, 2], p_e_values=[0.5])
    accuracies = 1 - rows["rmse"] / 2000
    outcome = plan.outcome(rows.assign(test_accuracy=accuracies, val_accuracy=accuracies))
    in_accuracy = experiment_chart(plan, outcome).panels[0].elements[0]
    colours = [list(map(heat.scale.colour, heat.z.iloc[0])) for heat in (in_rmse, in_accuracy)]
    assert colours[0] == colours[1] and len(set(colours[0])) == 2


def test_tuning_minimises_rmse():
    tuning = finished("tuning", "number", models=["gat"], trials=4)
    outcome = tuning.outcome()
    sentence, table = outcome.sentence, outcome.table
    url = local_url(tuning.folder.path / "study.db")
    study = optuna.load_study(study_name=tuning.plan.searches()[0].study_name(), storage=url)
    assert table["val_rmse"].nunique() > 1 and study.best_value == table["val_rmse"].min()
    assert table["best_so_far"].tolist() == np.minimum.accumulate(table["val_rmse"]).tolist()
    best = tuning.plan.best_spec(tuning.rows())
    assert best.metric == "rmse" and best.arms[0].lambda_2 == study.best_params["lambda_2"]
    assert (
        f"lowest validation RMSE is {tuning.plan.main_metric.format(study.best_value)}" in sentence
    )


def test_a_lost_study_is_restored_with_the_accuracy_beside_its_roc_auc():
    tuning = finished("tuning", "two", models=["gat"], trials=2)
    before = tuning.rows()
    (tuning.folder.path / "study.db").unlink()
    replace(tuning, plan=tuning.plan.changed(trials=3)).execute()
    pd.testing.assert_frame_equal(tuning.rows()[:2], before)


def test_workers_share_a_study_only_if_they_score_trials_alike():
    plan = plan_of("tuning", "two")
    plans = [plan, plan.changed(metric="accuracy"), plan.changed(bases=[])]
    assert len({each.searches()[0].study_name() for each in plans}) == 3
    # The name that this study had in formats 1 to 3.
    assert plan_of("tuning", "karate").searches()[0].study_name() == "karate-gat-0e8a4265"


def test_an_older_experiment_resumes_with_the_settings_that_it_began_with():
    experiment = Experiment.create(plan_of("sweep", "two", values=[1]))
    assert all(arm.residual for arm in experiment.plan.parts()[0].spec.arms)
    path = experiment.folder.path / "experiment.json"
    header = json.loads(path.read_text()) | {"format": 3}
    del header["plan"]["bases"], header["plan"]["metric"]
    path.write_text(json.dumps(header))

    older = Experiment.open(experiment.id)
    older.execute(device="cpu")
    of_format_3 = {
        "residual": False,
        "scale_features": True,
        "layers": 2,
        "heads": 8,
        "hidden": 8,
        "dropout": 0.6,
        "learning_rate": 0.005,
        "lambda_2": 5e-4,
        "metric": "accuracy",
        "stopping": "both",
    }
    alone = supergat.compare("two", 1, seeds=2, epochs=4, save=False, **of_format_3)
    point = older.plan.open_point(older.folder, "supergat (λ_E 1)")
    assert [x.history for x in point.replicas] == [x.history for x in alone.replicas]
    outcome = older.outcome()
    sentence, table = outcome.sentence, outcome.table
    assert "points" in sentence and table.filter(like="roc_auc").empty
    assert table["test_accuracy"][0] == pytest.approx(supergat.summary(alone)["test_accuracy"][1])


def test_a_sweep_varies_skips_and_depth_in_gat_too():
    for parameter, values in (("residual", [False, True]), ("layers", [1, 12])):
        (part,) = plan_of("sweep", "karate", parameter=parameter, values=values).parts()
        swept = [(arm.model, getattr(arm, parameter)) for arm in part.spec.arms]
        assert swept == [(model, value) for value in values for model in ("gat", "supergat")]


def test_the_map_stays_in_accuracy_whatever_dataset_it_places():
    save_dataset(replace(load_dataset("two"), name="synthetic"))
    (spec,) = {part.spec for part in plan_of("map", "two").parts()}
    assert spec.metric == "accuracy" and not spec.arms[0].residual


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        ("map", {"dataset": "number"}, "needs classes, and number has a measurement"),
        ("map", {"dataset": "two", "metric": "roc_auc"}, "their metric is accuracy"),
        ("benchmark", {"datasets": ["number", "two"], "metric": "rmse"}, "accuracy or roc_auc"),
        ("sweep", {"dataset": "number", "metric": "accuracy"}, "its metric is rmse"),
        ("links", {"dataset": "two", "metric": "rmse"}, "its metric is accuracy or roc_auc"),
        ("splits", {"dataset": "two", "metric": "f1"}, "accuracy"),
    ],
)
def test_what_does_not_suit_the_dataset_is_refused_before_it_starts(kind, settings, cause):
    with pytest.raises(SpecError, match=cause):
        make_plan(kind, **settings)


def test_the_commands_take_a_metric_and_report_each_tracked_one(command):
    quick = ("--seeds", 2, "--epochs", 3, "--json")
    splits = command("splits", "two", "--splits", 2, "--metric", "accuracy", *quick).json
    assert splits["metric"] == "accuracy" and "points" in splits["sentence"]
    for dataset, columns in (
        ("two", ["test_accuracy", "val_accuracy", "roc_auc", "val_roc_auc"]),
        ("number", ["rmse", "val_rmse", "mae", "r2"]),
    ):
        trained = command("train", dataset, *quick).json
        summary = supergat.summary(supergat.open_run(trained["run"])).set_index("model")
        for column in columns:
            by_seed = trained["models"]["gat"][column]
            assert len(by_seed) == 2 and np.mean(by_seed) == pytest.approx(summary[column]["gat"])
