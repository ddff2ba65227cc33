"""Experiments with diverged replicas, damaged files and replaced datasets."""

import json
import re
import shutil
from pathlib import Path
from threading import Event

import numpy as np
import optuna
import pandas as pd
import pytest

import supergat
from supergat.core.errors import StoreError, TrainingError
from supergat.data.catalogue import load_dataset, save_dataset
from supergat.experiments.catalogue import Experiment, list_experiments
from supergat.experiments.kinds import GRID, make_plan
from supergat.experiments.studies import local_url
from supergat.present.charts.of_experiments import experiment_chart
from supergat.present.charts.plotly_json import plotly_json

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def create(kind, **settings):
    where = {"datasets": ["karate"]} if kind == "reproduce" else {"dataset": "karate"}
    return Experiment.create(make_plan(kind, **{"seeds": 2, "epochs": 4, **where} | settings))


def finished(kind, **settings):
    experiment = create(kind, **settings)
    experiment.execute(device="cpu")
    return experiment


def stopped_at(experiment, phase):
    stop = Event()
    experiment.execute(watch=lambda p: p.phase.startswith(phase) and stop.set(), stop=stop)
    assert experiment.status == "unfinished"
    return experiment


def resplit(name):
    graph = load_dataset(name)
    save_dataset(graph.with_split(np.roll(graph.split, 1), "Another"), replace=True)
    assert load_dataset(name).fingerprint == graph.fingerprint


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("sweep", {"values": [1, 2]}),
        ("sweep", {"parameter": GRID, "values": [1], "p_e_values": [0.5, 1]}),
        ("links", {"models": ["gat", "supergat"]}),
        ("noise", {"shares": [0, 1]}),
        ("map", {"nodes": 100, "degrees": [2], "homophilies": [0.2, 0.9]}),
    ],
)
def test_an_outcome_invents_nothing_for_a_missing_pair_or_arm(kind, settings):
    experiment = finished(kind, **settings)
    plan, rows = experiment.plan, experiment.rows()
    is_gat, first = rows["model"].str.startswith("gat"), rows["seed"] == 0
    for name, kept in {
        "one pair missing": is_gat | first,
        "last task missing": rows["task"] == rows["task"][0],
        "only GAT": is_gat,
        "no GAT": ~is_gat,
        "no seed in common": is_gat == first,
    }.items():
        outcome = plan.outcome(rows[kept])
        sentence, table = outcome.sentence, outcome.table
        assert not re.search(r"\bnan\b", sentence), name
        if "missing" not in name:
            assert "points" not in sentence and table.get("minus_gat", pd.Series()).isna().all()
        if len(table):
            assert plotly_json(experiment_chart(plan, outcome))["data"], name


def test_a_sweep_goes_on_past_a_part_in_which_all_diverged(diverge):
    diverge(lambda arm, seed: arm.lambda_e == 8 or (arm.lambda_e, seed) == (1, 0))
    sweep = finished("sweep", values=[0.5, 1, 2, 8])
    outcome = sweep.outcome()
    sentence, table = outcome.sentence, outcome.table
    assert sweep.status == "finished" and table["lambda_e"].tolist() == ["0.5", "1", "2"]
    assert sentence.endswith("3 replicas of SuperGAT (λ_E 1), SuperGAT (λ_E 8).")
    series = sweep.plan.open_point(sweep.folder, table["model"][0])
    notes = [series.divergence_note(series.models[0], model) for model in series.series["uniform"]]
    assert len(series.diverged) == 1 and list(map(bool, notes)) == [False, True, False]


@pytest.mark.parametrize(("kind", "settings"), [("links", {}), ("tuning", {"trials": 2})])
def test_an_experiment_in_which_all_diverged_is_an_error(diverge, kind, settings):
    diverge(lambda *_: True)
    with pytest.raises(TrainingError, match=r"nothing to compare.*diverging"):
        finished(kind, **settings)


def test_in_tuning_a_diverged_seed_is_one_failed_trial(diverge):
    diverge(lambda arm, seed: (arm.name, seed) == ("supergat 1", 1000))
    tuning = finished("tuning", trials=4, batch=2)
    outcome = tuning.outcome()
    sentence, table = outcome.sentence, outcome.table
    assert table.groupby("model")["trial"].agg(list).tolist() == [[1, 2, 3, 4], [1, 3, 4]]
    assert tuning.status == "finished" and sentence.endswith("diverging: 1 trial of SuperGAT.")
    url, name = local_url(tuning.folder.path / "study.db"), tuning.plan.searches()[-1].study_name()
    states = [trial.state.name for trial in optuna.load_study(study_name=name, storage=url).trials]
    assert states == ["COMPLETE", "FAIL", "COMPLETE", "COMPLETE"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:40],
        lambda text: text.replace('"seed": 1', '"seed": 7'),
        lambda _: '{"format": 1, "rows": [{"model": "gat"}]}',
    ],
)
def test_a_damaged_part_leaves_the_rest_and_is_redone_alone(damage, command):
    experiment = finished("noise", shares=[0, 1])
    whole, (bad, good) = experiment.rows(), sorted(experiment.folder.path.glob("parts/*"))
    bad.write_text(damage(bad.read_text()))
    written = good.stat().st_mtime_ns
    shown = command("experiments", experiment.id, "--json").json
    assert [row["share"] for row in shown["table"]] == [1, 1] and "(share-0)" in shown["problem"]
    assert list_experiments()[0].status == "unfinished"
    experiment.execute(device="cpu")
    assert not experiment.problem and good.stat().st_mtime_ns == written
    pd.testing.assert_frame_equal(experiment.rows(), whole)


def test_a_part_from_a_newer_version_is_not_overwritten():
    experiment = finished("noise", shares=[0])
    (experiment.folder.path / "parts" / "share-0.json").write_text('{"format": 99}')
    with pytest.raises(StoreError, match="newer version"):
        experiment.execute()


@pytest.mark.parametrize(("ending", "status"), [(b"", "unfinished"), (b"\x7f", "finished")])
def test_resuming_trains_a_sweeps_damaged_run_again(ending, status):
    sweep = finished("sweep", values=[1])
    path = sweep.folder.path / "runs" / "arms-0" / "arrays.safetensors"
    path.write_bytes(path.read_bytes()[:-1] + ending)
    (name,) = sweep.outcome().table["model"]
    assert sweep.status == status  # a listing looks only at the sizes
    with pytest.raises(StoreError, match="--resume"):
        sweep.plan.open_point(sweep.folder, name)
    sweep.execute()
    assert len(sweep.plan.open_point(sweep.folder, name).replicas) == 4


@pytest.mark.parametrize("file", ["study.db", "parts/gat.json"])
def test_tuning_keeps_its_trials_if_either_copy_is_damaged(file):
    tuning = stopped_at(create("tuning", trials=3, batch=2, tune_features=True), "GAT, 2")
    before = tuning.rows()
    (tuning.folder.path / file).write_bytes(b"damaged" * 200)
    tuning.execute()
    assert len(before) == len(before.merge(tuning.rows())) == 4 and len(tuning.rows()) == 6


def test_the_study_stays_in_a_store_with_any_name(tmp_path, monkeypatch):
    store = tmp_path / "why? {100%41} #1"
    monkeypatch.setenv("SUPERGAT_HOME", str(store))
    tuning = finished("tuning", trials=1)
    assert list(tmp_path.iterdir()) == [store] and (tuning.folder.path / "study.db").stat().st_size


def test_another_split_is_refused_on_resuming_and_between_parts():
    original = supergat.import_graph("mine", load_dataset("karate"))
    experiment = stopped_at(create("sweep", dataset="mine", values=range(1, 9)), "Part 2")
    resplit("mine")
    with pytest.raises(StoreError, match="another split"):
        experiment.execute()
    save_dataset(original, replace=True)
    with pytest.raises(StoreError, match="another split"):
        experiment.execute(watch=lambda p: resplit("mine"))
    assert list(experiment.folder.parts()) == ["arms-0", "arms-4"]


def test_workers_with_other_splits_do_not_share_a_study(tmp_path):
    supergat.import_graph("mine", load_dataset("karate"))
    url = local_url(tmp_path / "shared.db")
    for studies in (1, 1, 2):
        if studies == 2:
            resplit("mine")
        create("tuning", dataset="mine", models=["gat"], trials=1, shared=True).execute(storage=url)
        assert len(optuna.get_all_study_names(url)) == studies


@pytest.mark.parametrize("replaced", [False, True])
def test_a_format_1_sweep_resumes_unless_its_runs_show_another_split(home, replaced):
    shutil.copytree(FORMAT_1, home)
    path = home / "experiments" / "sweep" / "experiment.json"
    header = json.loads(path.read_text()) | {
        "graphs": {"people": load_dataset("people").fingerprint}
    }
    header["plan"]["values"] = [1, 2, 3, 4]  # as if it had stopped after its first part
    path.write_text(json.dumps(header))
    sweep = Experiment.open("sweep")
    if replaced:
        resplit("people")
        with pytest.raises(StoreError, match="another split"):
            sweep.execute()
    else:
        before = sweep.rows()
        sweep.execute()
        assert sweep.status == "finished" and len(sweep.rows()) == len(before) + 1
        assert sweep.folder.header()["splits"]["people"] == load_dataset("people").split_fingerprint


def test_a_map_outlives_damage_to_the_dataset_that_it_marks(home):
    supergat.import_graph("mine", load_dataset("karate"))
    experiment = finished("map", dataset="mine", nodes=100, degrees=[2], homophilies=[0.5])
    (home / "datasets" / "mine.npz").write_bytes(b"")
    assert experiment_chart(experiment.plan, experiment.outcome()).panels
