import re
import shutil

import numpy as np
import pytest

import supergat
from supergat.analysis.attention import profiles
from supergat.analysis.views import View
from supergat.core.errors import StoreError
from supergat.core.split import TEST
from supergat.present import story
from supergat.present.findings import lesson
from supergat.present.story import slides
from supergat.store import runs
from tests.app.test_pages import opened


def test_the_examples_are_small():
    files = [path for name in runs.EXAMPLES for path in runs.run_folder(name).iterdir()]
    assert sum(path.stat().st_size for path in files) <= 30_000_000


@pytest.mark.parametrize("name", runs.EXAMPLES)
def test_an_example_is_labelled_protected_and_teaches_what_its_numbers_say(name):
    run = runs.open_run(name)
    assert run.name.startswith("Example: ") and runs.lesson(name) == story.lesson(View.of(run))
    assert ("synthetic" in run.name) == (run.graph.name in ("experts", "spam"))
    with pytest.raises(StoreError, match="cannot be renamed or deleted"):
        runs.delete_run(name)


@pytest.mark.parametrize("name", runs.EXAMPLES)
def test_an_example_is_what_its_settings_train(name):
    run = runs.open_run(name)
    arm = run.trained_pair()[1]
    spec = run.spec.changed(arms=[arm], seeds=[1], epochs=10).model_dump()
    (again,) = supergat.compare(run.graph, spec=spec, save=False).replicas
    np.testing.assert_allclose(
        again.history.values[:, :2], run.replica(arm, 1).history.values[:10, :2], atol=1e-3
    )


def test_the_default_example_shows_attention_along_lambda_e_from_zero():
    view = View.of(runs.open_run(runs.EXAMPLES[0]))
    low, high = profiles.spread(view.snapshot(view.right).layer(1), None)
    assert high >= 1.5 * low and view.run.graph.node_ids[view.centre] == "route"
    assert [arm.lambda_e for arm in view.run.series["uniform"]] == [0, 1, 4, 16]
    gat, unsupervised = (
        view.run.replica(arm, 0) for arm in (view.left, view.run.series["uniform"][0])
    )
    assert np.array_equal(gat.history.values, unsupervised.history.values)
    assert runs.open_run("example").graph.name == "cora-linqs"


@pytest.mark.parametrize("right", ["supergat", "supergat-mx"])
def test_the_form_starts_on_the_two_models_in_view(right):
    app = opened("pages/compare.py", {"right": right})
    assert app.multiselect[0].value == ["gat", right]


def test_a_missing_or_damaged_example_leaves_the_others_working(tmp_path, monkeypatch):
    for name in runs.EXAMPLES[1:4]:
        shutil.copytree(runs.run_folder(name), tmp_path / "assets" / name)
    (tmp_path / "assets/example-experts/arrays.safetensors").write_bytes(b"cut")
    monkeypatch.setattr(runs, "app_folder", lambda: tmp_path)
    app = opened("pages/compare.py", {})
    said = " ".join(app.session_state["flash"])
    assert "example-foldoc is missing" in said and "example-experts is damaged" in said
    assert not app.exception and app.query_params["run"] in ("example-spam", ["example-spam"])
    opening = {line.id for line in runs.list_runs() if line.status == "saved"}
    assert opening == set(runs.EXAMPLES[2:4])


def test_the_default_example_opens_on_a_node_that_shows_the_harm_and_its_cure():
    run = runs.open_run(runs.EXAMPLES[0])
    node = View.of(run).centre
    models = map(run.model, ("gat", "supergat", "supergat (degree-matched)"))
    correct = [run.graph.task.correct(run.replica(x, 0).predictions)[node] for x in models]
    assert correct == [True, False, True] and node not in run.graph.nodes_in(TEST)
    assert [x.lambda_e for x in run.series["degree"]] == [1, 4, 16]


def test_the_tour_ends_on_three_cases_and_on_molecules_within_ten_slides():
    run = runs.open_run(runs.EXAMPLES[0])
    told = slides(View.of(run))
    assert len(told) == 10
    three = told[-3][1]()
    assert re.search(r"paper's supervision hurts.* no detectable difference.* helps", three.words)
    accuracies = supergat.summary(run).set_index("model")["test_accuracy"]
    models = ("gat", "supergat", "supergat (degree-matched)", "supergat-mx")
    drawn = [np.mean(dots.y) for dots in three.picture.panels[0].elements]
    assert drawn == pytest.approx(accuracies[list(models)].tolist())
    for model, (_, case) in zip(models[1:], three.cases, strict=True):
        assert f"{accuracies[model]:.1%}" in case().words
    drugs = supergat.summary(runs.open_run("example-drugs")).set_index("model")["test_accuracy"]
    assert all(f"{drugs[name]:.1%}" in told[-2][1]().note for name in ("gat", "supergat"))


def test_a_gain_is_said_to_outlast_uniform_attention_only_where_the_control_shows_it(monkeypatch):
    view = View.of(runs.open_run(runs.EXAMPLES[0]), right="supergat-mx")
    assert [x.lambda_e for x in view.run.series_of(view.right)] == [0, 1, 4, 16]
    controls = lesson.attention_results(view)
    uniform = controls[view.right]["uniform"]
    assert story.lesson(view).endswith(f"{uniform.mean():.1%} with its attention switched off.")
    lost = {view.right: controls[view.right].assign(uniform=uniform - 0.04)}
    monkeypatch.setattr(lesson, "attention_results", lambda _: lost)
    assert "it beats GAT" in story.lesson(view) and "switched off" not in story.lesson(view)


def test_the_drugs_example_varies_only_the_supervision_of_pooling():
    run = runs.open_run("example-drugs")
    (series,), gat = run.series.values(), run.model("gat").arm
    assert [x.lambda_p for x in series] == [0, 0.03, 0.3, 3]
    assert {x.arm.changed(model="gat", variant="", lambda_p=0) for x in series} == {gat}
    before, after = supergat.summary(run).set_index("model").loc[["gat", "supergat"]].iloc
    assert after["test_accuracy"] >= before["test_accuracy"] + 0.08 and after["marks_auc"] >= 0.9
