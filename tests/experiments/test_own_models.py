"""Users' models in tuning, sweeps and false edges, and on the command line."""

import csv

import pytest

import supergat
from supergat.core.errors import SpecError
from supergat.experiments.catalogue import Experiment
from tests.experiments import own
from tests.experiments.own import Linear, Net

QUICK = {"seeds": 1, "epochs": 3}


def names_in(chart):
    return {trace.name for trace in chart.data}


def test_tuning_gives_an_own_model_the_same_budget_and_searches_its_keywords():
    search = {"trials": 3, "search": ["learning_rate"]}
    result = supergat.experiment(
        "tune", "karate", models="gat", own={"mine": Net}, **search, **QUICK
    )
    counts = result.table.groupby("model")[["learning_rate", "lambda_e", "own_slope"]].nunique()
    assert counts.T.to_dict("list") == {"gat": [3, 0, 0], "mine": [3, 3, 3]}
    assert "for mine (λ_E " in result.sentence and "mine" in names_in(result.chart)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_sweep_trains_an_own_model_at_each_point():
    result = supergat.experiment("sweep", "karate", values=[1, 9], own={"mine": Net}, **QUICK)
    assert result.table["model"].tolist()[2:] == ["mine (λ_E 1)", "mine (λ_E 9)"]
    assert {"GAT", "SuperGAT", "mine"} <= names_in(result.chart)
    saved = Experiment.open(result.id)
    point = saved.plan.open_point(saved.folder, "mine (λ_E 9)")
    same = supergat.compare("karate", 9, own={"mine": Net}, save=False, **QUICK)
    assert point.replicas[-1].history == same.replicas[-1].history


def test_a_sweep_hands_any_other_setting_to_an_own_model_as_a_keyword():
    heads = {"parameter": "heads", "values": [3]}
    saved = Experiment.open(
        supergat.experiment("sweep", "karate", own={"a": Net}, **heads, **QUICK).id
    )
    assert saved.plan.open_point(saved.folder, "a (heads 3)").models[-1].heads == (3, 1)
    with pytest.raises(SpecError, match="the function of b needs a keyword"):
        supergat.experiment("sweep", "karate", own={"b": Linear}, **heads)
    with pytest.raises(SpecError, match="b has no loss for λ_E"):
        supergat.experiment("sweep", "karate", own={"b": Linear})


def test_false_edges_measure_an_own_models_attention_if_it_has_any():
    models = {"mine": Net, "plain": Linear}
    result = supergat.experiment("false-edges", "karate", shares=[0, 1], own=models, **QUICK)
    noisy = result.table[result.table["share"] == 1].set_index("model")
    assert noisy["false_to_true_attention"].isna().to_dict() == {
        "gat": False,
        "mine": False,
        "plain": True,
        "supergat": False,
    }
    ignoring_edges = result.table[result.table["model"] == "plain"]
    assert ignoring_edges["test_accuracy"].nunique() == 1
    assert "in mine's first layer" in result.sentence and "plain" in names_in(result.chart)
    with pytest.raises(SpecError, match="Only benchmark"):
        supergat.experiment("links", "karate", own=models)


def test_the_command_line_loads_an_own_model_and_exports_its_benchmark(command, tmp_path):
    flags = ("--models", "gat", "--seeds", 1, "--epochs", 3, "--heads", 2, "--json")
    result = command("benchmark", "karate", "--own", f"mine={own.__file__}:Net", *flags).json
    same = supergat.experiment(
        "benchmark", "karate", models="gat", own={"mine": Net}, heads=2, **QUICK
    )
    assert [row["mean"] for row in result["table"]] == pytest.approx(same.table["mean"].tolist())

    saved = ("experiments", result["experiment"])
    for details in ((), ("--details",)):
        assert not command(*saved, "--table", tmp_path / "t.csv", *details).status
        rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8").splitlines()))
        assert len(rows) == 3 and ("edge_auc" in rows[0]) == bool(details)
    run = command(*saved, "--open", "karate:mine", "--json").json["run"]
    assert len(supergat.open_run(run).models) == 3


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("Net", "must read like"),
        ("missing.py:Net", "no file missing.py"),
        (f"{own.__file__}:Nett", "does not define Nett"),
    ],
)
def test_an_own_model_that_cannot_be_loaded_is_named(command, flag, cause):
    assert cause in command("benchmark", "karate", "--own", flag).err
