"""A form submits what it shows, and a job is never out of reach."""

from playwright.sync_api import expect

import supergat
from supergat.experiments.catalogue import Experiment, list_experiments
from supergat.store import runs
from tests.app.browser.test_training import start_endless

SUPERVISION = "Edge supervision"


def test_a_bad_value_is_marked_beside_its_box_and_trains_nothing(server, visit):
    run = supergat.compare("karate", 3, seeds=2, epochs=7, heads=2, layers=3)
    viewer, saved = visit(server, f"/?run={run.id}"), len(runs.list_runs())
    expect(viewer.box(SUPERVISION)).to_have_value("3")
    viewer.type(SUPERVISION, 500).press("Train")
    problems = viewer.page.get_by_test_id("stSidebar").locator(".problem")
    expect(problems.first).to_have_text("Edge supervision λE must be a number from 0 to 100.")
    expect(problems.last).to_contain_text("Nothing was done")
    assert len(runs.list_runs()) == saved and viewer.query("job") is None

    viewer.box(SUPERVISION).fill("0,5")
    again = supergat.open_run(viewer.train().query("run"))  # with no Enter first
    assert again.spec.arms == (run.spec.arms[0], run.spec.arms[1].changed(lambda_e=0.5))
    assert again.spec.changed(arms=run.spec.arms) == run.spec


def test_the_form_says_what_each_model_gets(server, visit):
    viewer = visit(server, "/?run=example&dataset=citeseer").expand("Advanced")
    expect(viewer.text("so that supervision shows; tuning chose 0.0123")).to_be_visible()
    viewer.select("Models", "SuperGAT-MX").page.keyboard.press("Escape")
    expect(viewer.text("SuperGAT-MX gets")).to_contain_text("λ2 0.0416")
    viewer.type("Epochs", 2).type("Seeds", 1)
    mixed = supergat.open_run(viewer.train().query("run")).spec.arm("supergat-mx")
    assert (mixed.lambda_e, mixed.lambda_2) == (1, 0.0416)
    expect(viewer.text("still improved on validation")).to_be_visible()


def test_a_value_typed_just_before_a_double_click_starts_one_experiment(server, visit):
    viewer = visit(server, "/experiments?dataset=karate").expand("Advanced")
    before = {line.id for line in list_experiments()}
    viewer.box("Epochs").fill("123")
    viewer.button("Start").dblclick(delay=60)
    expect(viewer.finding).to_contain_text("best on validation")
    expect(viewer.button("Stop")).to_have_count(0)
    (started,) = {line.id for line in list_experiments()} - before
    assert Experiment.open(started).plan.epochs == 123


def test_another_tab_can_watch_and_stop_a_job(server, visit):
    starter = visit(server)
    start_endless(starter)
    job = starter.query("job")
    starter.page.close()
    viewer = visit(server, "/runs")
    viewer.button("Watch").click()
    expect(viewer.finding).to_contain_text("Training on CiteSeer")
    assert viewer.query("job") == job
    expect(viewer.page.locator(".sg-stage")).to_be_visible()
    viewer.page.goto(f"{server.url}/runs")
    viewer.page.locator(f".st-key-job-{job}").get_by_role("button", name="Stop").click()
    expect(viewer.page.locator(f".st-key-run-{job}")).to_contain_text("stopped early")


def test_two_runs_of_one_minute_keep_their_own_settings_and_files(server, visit, tmp_path):
    viewer = visit(server, "/?dataset=karate").type("Seeds", 1).expand("Advanced").type("Epochs", 3)
    first = viewer.train().query("run")
    expect(viewer.type("Heads", 2).text("edited, was 8")).to_be_visible()
    second = viewer.train().query("run")
    for run_id in (first, second):
        runs.rename_run(run_id, "Alike")
    viewer.go("Attention").go("Compare")
    for run_id, heads in ((first, 8), (second, 2), (first, 8)):
        viewer.settle().page.get_by_role("combobox", name="Run").first.click()
        viewer.page.get_by_role("option").filter(has_text="Alike").nth(int(heads == 8)).click()
        expect(viewer.settle().box("Heads")).to_have_value(str(heads))
        expect(viewer.text("edited")).to_have_count(0)
        (tmp_path / "run.supergat").write_bytes(viewer.press("Export").download("Run file"))
        viewer.page.keyboard.press("Escape")
        assert viewer.query("run") == run_id
        assert supergat.open_run(tmp_path / "run.supergat").spec.arms[0].heads == heads


def test_the_slider_of_an_example_keeps_what_was_typed(server, visit):
    viewer = visit(server).type("Heads", 3).slide("Trained supervision", "Home")
    expect(viewer.box("Heads")).to_have_value("3")
    expect(viewer.box(SUPERVISION)).to_have_value("0")
    viewer.type(SUPERVISION, 7).slide("Trained supervision", "End")
    expect(viewer.box(SUPERVISION)).to_have_value("7")
