"""A run's settings are in sight, and true."""

from dataclasses import replace
from html import unescape

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import supergat
from supergat.analysis.statistics import estimate
from supergat.app.jobs import JOBS, Job
from supergat.core.metrics import ACCURACY
from supergat.core.words import percent
from supergat.data.catalogue import load_dataset
from supergat.present.export import tables
from supergat.present.headings import shown_columns
from supergat.runs.names import default_name, settings_line, told_apart
from supergat.runs.presets import make_spec
from supergat.runs.spec import SETTINGS
from supergat.store import runs
from tests.app.test_pages import opened, show
from tests.recorded import cosine_model


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "K · λ_E 1"),
        ({"heads": 2}, "K · λ_E 1 · 2 heads"),
        ({"layers": 3, "p_e": 0.5, "lambda_e": 4}, "K · λ_E 4 · p_e 0.5 · 3 layers"),
        ({"models": ["gcn"], "seeds": 1, "epochs": 9}, "K · GCN · 9 epochs · 1 seed"),
        (
            {"negatives": "two-hop", "split": "random"},
            "K · λ_E 1 · two-hop non-edges · split random",
        ),
        (
            {"models": ["gat", "supergat", "supergat-dc", "gcn"], "layers": 3},
            "K · GAT, SuperGAT, SuperGAT-DC and GCN · λ_E 1 · 3 layers",
        ),
    ],
)
def test_a_run_is_named_by_what_sets_it_apart(settings, name):
    assert (
        default_name(replace(load_dataset("karate"), title="K"), make_spec("karate", **settings))
        == name
    )


@pytest.mark.parametrize("save", [True, False])
def test_a_users_own_model_is_in_its_runs_name(save):
    run = supergat.compare("karate", own={"cosine": cosine_model}, seeds=1, epochs=2, save=save)
    named = supergat.open_run(run.id) if save else run
    assert named.name == "Karate Club · cosine, GAT and SuperGAT · λ_E 1 · 2 epochs · 1 seed"


def test_a_picker_drops_what_long_names_share_and_keeps_what_differs():
    start = "Karate Club · λ_E 4 · p_e 0.5 · 3 layers"
    names = [
        f"{start} · 2 heads",
        f"{start} · 4 heads",
        "Cora · λ_E 4 · p_e 0.5 · 3 layers · 2 heads",
    ]
    assert told_apart(names, 36) == [
        "Karate Club … · 3 layers · 2 heads",
        "Karate Club … · 3 layers · 4 heads",
        names[2],
    ]
    assert told_apart(names, 60) == names
    grid = [name.replace("λ_E 4", f"λ_E {value}") for value in (1, 4) for name in names[:2]]
    assert told_apart(grid, 36) == [
        f"Karate Club … · λ_E {value} · {heads} heads" for value in (1, 4) for heads in (2, 4)
    ]


def test_settings_that_differ_are_given_by_model():
    spec = make_spec("karate", ["gat", "supergat", "gcn"], layers=3)
    spec = spec.changed(arms=[spec.arms[0].changed(lambda_2=0.01), *spec.arms[1:]])
    assert settings_line("karate", spec, spec.arms) == (
        "λ_E 1 · p_e 0.9 · 8 heads · 3 layers in GAT and SuperGAT, 2 layers in GCN · "
        "λ_2 0.01 in GAT, λ_2 0.0005 in SuperGAT"
    )


def test_settings_show_on_compare_in_runs_and_in_exports(tmp_path):
    run = supergat.compare("karate", seeds=1, epochs=2, heads=2, layers=3)
    for page in ("compare", "runs"):
        assert "2 heads · 3 layers" in show(f"pages/{page}.py", {"run": run.id})
    for what, name in (("summary", "a.tex"), ("boxes", "a.svg"), ("neighbourhood", "b.svg")):
        supergat.export_run(run, what, tmp_path / name)
        assert "3 layers" in (tmp_path / name).read_text()


def test_runs_that_read_alike_are_told_apart_and_come_before_the_examples(tmp_path, command):
    supergat.export_run(supergat.open_run("example-karate"), "bundle", tmp_path / "a.supergat")
    ids = [command("runs", "--add", tmp_path / "a.supergat", "--json").json for _ in range(2)][-1]
    app = opened("pages/runs.py", {"run": ids[0]["id"]})
    picker = app.selectbox(key="choice-run")
    assert len(set(picker.options)) == 9 and picker.options[2].startswith("Example: FOLDOC")
    for place in (1, 0):
        app.selectbox(key="choice-run").set_value(ids[place]["id"]).run()
        assert app.session_state["query"]["run"] == ids[place]["id"]


@given(st.floats(1e-9, 1))
def test_a_form_reads_back_exactly_the_value_that_it_shows(value):
    setting = SETTINGS["lambda_2"]
    assert setting.read(setting.typed(value)) == value


def test_changing_the_seeds_keeps_each_models_tuned_values(monkeypatch):
    spec = make_spec("karate", seeds=1, epochs=2)
    tuned = [x.changed(lambda_2=(n + 1) / 7e3) for n, x in enumerate(spec.arms)]
    run = supergat.compare("karate", spec=spec.changed(arms=tuned).model_dump())
    asked = []
    monkeypatch.setattr("supergat.app.job_view.start_training", lambda *x: asked.append(x[1]))
    app = opened("pages/compare.py", {"run": run.id})
    app.text_input(key="training-seeds").set_value("3")
    next(x for x in app.button if x.label == "Train").click().run()
    assert asked == [run.spec.changed(seeds=(0, 1, 2))]


def test_runs_lists_a_job_once_and_a_run_that_could_not_be_saved(monkeypatch):
    run = supergat.compare("karate", seeds=1, epochs=2, save=False)
    monkeypatch.setattr(JOBS, "unsaved", {run.id: (run, "The disk is full.")})
    monkeypatch.setattr(JOBS, "_jobs", {"busy": Job("busy", "Under way", None)})
    with runs.training_marker("busy", "Under way", "Karate Club"):
        app = opened("pages/runs.py", {"run": "example", "job": "busy"})
    words = unescape(" ".join(x.proto.body for x in app.get("html")))
    assert words.count("Under way") == 1 and "(unsaved)" in words and "The disk is full." in words
    app.button(key=f"open-{run.id}").click().run()
    assert app.session_state["query"] == {"run": run.id}


def test_data_describes_the_open_runs_graph():
    from torch_geometric.datasets import KarateClub

    run = supergat.record({"mine": [([[1], [0]], [[1.0]])]}, KarateClub()[0])
    assert "has 34 nodes" in show("pages/data.py", {"run": run.id})


def test_a_link_to_a_chart_opens_its_tab():
    words = show("pages/attention.py", {"run": "example-karate", "chart": "deletion"})
    assert "Directed edges leave every layer" in words


def test_train_gives_the_apps_notices(command, diverge):
    diverge(lambda arm, seed: (arm.model, seed) == ("gcn", 0))
    arguments = ("train", "karate", "--models", "gat,supergat,gcn", "--seeds", 2, "--epochs", 4)
    out = command(*arguments).out
    assert "GCN diverged at epoch 3 of seed 0" in out and "are below always guessing" in out
    assert "still improved on validation" in out and "Two seeds are too few to rank" in out
    assert len(command(*arguments, "--json").json["notices"]) == 3


@pytest.mark.parametrize(
    ("differences", "words"),
    [
        ([0, 0], "+0.00 points (too few seeds for an interval)"),
        ([0, -0.25], "−12.50 points (too few seeds for an interval)"),
        ([0, 0, 0], "+0.00 points (the same in each seed, so no interval)"),
        ([0.5, -0.5, 0.3], "+10.00 points (its interval is wider than all that is possible)"),
        ([0.01, 0.02, 0.03], "+2.00 points (95% interval −0.48 to +4.48)"),
    ],
)
def test_an_interval_needs_enough_seeds(differences, words):
    assert estimate(differences).in_words(ACCURACY) == words


@given(st.integers(0, 1999), st.sampled_from([-3e-8, 0, 3e-8]))
def test_sentences_screen_and_latex_round_alike(halves, noise):
    table = pd.DataFrame({"val_accuracy": [halves / 2000 + noise]})
    (column,) = shown_columns(table)
    cell = percent(halves / 2000).removesuffix("%")
    assert column.values == [float(cell)] and f"\n{cell} " in tables.latex(table)
